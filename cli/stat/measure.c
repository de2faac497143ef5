/* The runs, passes and intervals of a job. */
#ifdef __linux__
#include "stat/counters.h"
#include "stat/output.h"
#include "stat/process.h"

#include <inttypes.h>
#include <sys/wait.h>

enum { SIGNAL_STATUS = 128 };

struct run {
    struct stat_job *job;
    struct stat_watch *watch;
    struct stat_counters counters;
    uint64_t start_ns, lap_ns;
};

static double seconds(uint64_t ns)
{
    return (double)ns / STAT_NS_PER_S;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void note_end(struct stat_job *job, const struct stat_watch *watch)
{
    if (!job->command)
        return;
    int status = watch->wait_status;
    job->ended = true;
    job->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (job->signal)
        job->exit_status = SIGNAL_STATUS + job->signal;
    else if (!job->exit_status)
        job->exit_status = WEXITSTATUS(status);
}

static int report_interval(struct run *run)
{
    struct stat_job *job = run->job;
    bool cumulative = job->format->cumulative;
    uint64_t now_ns = stat_now_ns();
    if (stat_counters_read(&run->counters, !cumulative) != CLI_OK)
        return CLI_FAILED;
    for (size_t i = 0; i < run->counters.count; i++) {
        struct stat_row *row = run->counters.rows[i];
        pmk_value *value = &run->counters.values[i];
        /* An estimate can shrink, which Prometheus would take for a restart. */
        if (cumulative && value->count < row->sum.count)
            value->count = row->sum.count;
        row->counts = (struct stat_series){0};
        row->idle_runs = 0;
        stat_row_add(row, value);
    }
    job->time = seconds(now_ns - run->start_ns);
    job->elapsed =
        (struct stat_series){1, cumulative ? job->time : seconds(now_ns - run->lap_ns), 0};
    run->lap_ns = now_ns;
    return stat_report(job);
}

static int follow_intervals(struct run *run)
{
    uint64_t step_ns = run->job->interval_ms * STAT_NS_PER_MS;
    int status = CLI_OK;
    while (status == CLI_OK) {
        /* Counted from the start, so that reports do not drift. */
        uint64_t next = (stat_now_ns() - run->start_ns) / step_ns + 1;
        if (stat_wait(run->watch, run->start_ns + next * step_ns))
            break;
        status = report_interval(run);
    }
    /* The command's work is worth more than our reports, so it runs on. */
    if (status != CLI_OK && run->job->command)
        stat_wait(run->watch, 0);
    note_end(run->job, run->watch);
    if (status == CLI_OK)
        status = stat_counters_stop(&run->counters);
    return status == CLI_OK ? report_interval(run) : status;
}

static int follow_to_end(struct run *run)
{
    struct stat_job *job = run->job;
    stat_wait(run->watch, 0);
    int status = stat_counters_stop(&run->counters);
    double elapsed = seconds(stat_now_ns() - run->start_ns);
    note_end(job, run->watch);
    if (status != CLI_OK || stat_counters_read(&run->counters, false) != CLI_OK)
        return CLI_FAILED;
    /* A run that was cut short would spoil those that were not. */
    if ((job->signal || run->watch->interrupted_by) && job->elapsed.n)
        return CLI_OK;
    for (size_t i = 0; i < run->counters.count; i++)
        stat_row_add(run->counters.rows[i], &run->counters.values[i]);
    stat_series_add(&job->elapsed, elapsed);
    if (job->target.target == PMK_TARGET_COMMAND) {
        stat_series_add(&job->user, seconds_of(run->watch->usage.ru_utime));
        stat_series_add(&job->system, seconds_of(run->watch->usage.ru_stime));
    }
    return CLI_OK;
}

static int follow(struct run *run)
{
    struct stat_job *job = run->job;
    /* A command that starts now would never hear of an earlier Ctrl-C. */
    if (job->command && stat_is_interrupted(run->watch)) {
        job->signal = run->watch->interrupted_by;
        job->exit_status = SIGNAL_STATUS + job->signal;
        return CLI_OK;
    }
    run->start_ns = run->lap_ns = stat_now_ns();
    int status = stat_counters_start(&run->counters);
    if (status == CLI_OK && job->command)
        status = stat_spawn(run->watch);
    if (status != CLI_OK)
        return status;
    return job->interval_ms ? follow_intervals(run) : follow_to_end(run);
}

static int run_once(struct stat_job *job, struct stat_watch *watch, int pass)
{
    struct run run = {.job = job, .watch = watch};
    int status = stat_counters_open(&run.counters, job, pass);
    if (status == CLI_OK)
        status = follow(&run);
    stat_counters_close(&run.counters);
    return status;
}

static void show_progress(const struct stat_job *job, uint64_t repeat, int pass)
{
    if (job->pass_count == 1 || !stat_may_remark(job))
        return;
    if (job->repeats > 1)
        fprintf(stderr, "run %" PRIu64 " of %" PRIu64 ", ", repeat + 1, job->repeats);
    fprintf(stderr, "pass %d of %d\n", pass + 1, job->pass_count);
}

static int run_all(struct stat_job *job, struct stat_watch *watch)
{
    int status = job->exact ? stat_find_passes(job) : CLI_OK;
    uint64_t passes = (uint64_t)job->pass_count;
    for (uint64_t n = 0; n < job->repeats * passes && status == CLI_OK && !job->signal; n++) {
        show_progress(job, n / passes, (int)(n % passes));
        status = run_once(job, watch, job->exact ? (int)(n % passes) : STAT_EVERY_PASS);
    }
    return status;
}

int stat_measure(struct stat_job *job)
{
    struct stat_watch watch;
    int status = stat_watch_open(&watch, job);
    if (status == CLI_OK)
        status = stat_check_command(job);
    if (status == CLI_OK)
        status = run_all(job, &watch);
    if (!job->interval_ms && job->elapsed.n && stat_report(job) != CLI_OK && status == CLI_OK)
        status = CLI_FAILED;
    stat_watch_close(&watch);
    if (job->signal)
        stat_die_by(job->signal);
    return job->exit_status ? job->exit_status : status;
}
#endif
