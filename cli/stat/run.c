#ifdef __linux__
#include "stat/run.h"

#include "stat/control.h"
#include "stat/counters.h"
#include "stat/stall.h"
#include "stat/tally.h"

#include <stdlib.h>
#include <time.h>

struct run {
    struct stat_job *job;
    struct stat_watch *watch;
    struct stat_counters counters;
    bool is_held;        /* the command waits until its counters are open */
    uint64_t start_ns;   /* after the delay */
    uint64_t since_ns;   /* when the counters were last started; 0 while they are stopped */
    uint64_t counted_ns; /* how long they ran before that */

    /* Under -I. */
    uint64_t reports;
    uint64_t reported_ns; /* the time counted up to the last report */
    pmk_value *earlier;   /* the last report's totals, in a cumulative format */
    uint64_t *highest;    /* the highest count that each has shown */
};

static double seconds(uint64_t ns)
{
    return (double)ns / RESULTS_NS_PER_S;
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * RESULTS_NS_PER_S + (uint64_t)time.tv_usec * 1000;
}

static void note_exit(struct stat_job *job, const struct stat_watch *watch)
{
    struct results *results = &job->results;
    job->timed_out |= watch->timed_out;
    if (!job->target->command)
        return;
    int status = stat_exit_status(watch, &results->signal);
    results->ended = true;
    if (results->signal || !results->exit_status)
        results->exit_status = status;
}

bool stat_end_run(struct stat_job *job, const struct stat_watch *watch, uint64_t elapsed_ns)
{
    struct results *results = &job->results;
    note_exit(job, watch);
    if ((results->signal || watch->interrupted_by) && results->elapsed.n)
        return false;
    results->run_times = cli_grow(results->run_times, &job->run_capacity,
                                  (size_t)results->elapsed.n + 1, sizeof *results->run_times);
    results->run_times[results->elapsed.n] = seconds(elapsed_ns);
    results_series_add(&results->elapsed, seconds(elapsed_ns));
    if (job->target->options.target == PMK_TARGET_COMMAND) {
        results_series_add(&results->user, seconds(nanoseconds_of(watch->usage.ru_utime)));
        results_series_add(&results->system, seconds(nanoseconds_of(watch->usage.ru_stime)));
    }
    return true;
}

bool stat_is_cancelled(struct stat_job *job, struct stat_watch *watch)
{
    if (!job->target->command || !stat_is_interrupted(watch))
        return false;
    job->results.signal = watch->interrupted_by;
    job->results.exit_status = STAT_SIGNAL_STATUS + watch->interrupted_by;
    return true;
}

void stat_start_timeout(const struct stat_job *job, struct stat_watch *watch)
{
    watch->timed_out = false;
    watch->timeout_ns =
        job->timeout_ms ? stat_now_ns() + (job->delay_ms + job->timeout_ms) * RESULTS_NS_PER_MS : 0;
}

/* A task that is being forked copies its parent's state, on or off, a moment before the kernel
 * lists it among those to switch. So it may miss one switch, and gets a second after a pause. */
static int switch_again(struct run *run, int (*action)(struct stat_counters *))
{
    nanosleep(&(struct timespec){.tv_nsec = RESULTS_NS_PER_MS}, NULL);
    return action(&run->counters);
}

/* As in perf and in duration_time, the time leaves out the starting and stopping of the
 * counters. */
static int enable(struct run *run)
{
    if (run->since_ns)
        return CLI_OK;
    int status = stat_counters_start(&run->counters);
    run->since_ns = stat_now_ns();
    return status;
}

static int disable(struct run *run)
{
    if (!run->since_ns)
        return CLI_OK;
    run->counted_ns += stat_now_ns() - run->since_ns;
    run->since_ns = 0;
    return stat_counters_stop(&run->counters);
}

static int obey_control(struct run *run)
{
    struct stat_control *control = run->job->control;
    enum stat_order order = control ? stat_control_next(control) : STAT_NO_ORDER;
    int status = order == STAT_ENABLE ? enable(run) : order == STAT_DISABLE ? disable(run) : CLI_OK;
    if (status == CLI_OK && (order == STAT_ENABLE || order == STAT_DISABLE))
        status = switch_again(run, order == STAT_ENABLE ? stat_counters_start : stat_counters_stop);
    if (order != STAT_NO_ORDER)
        stat_control_acknowledge(control);
    run->watch->other_fd = control && !control->at_end ? control->command_fd : -1;
    return status;
}

static int fill_table(struct run *run, const pmk_value *values, uint64_t elapsed_ns)
{
    struct stat_job *job = run->job;
    stat_tally_clear(job);
    stat_counters_tally(&run->counters, values);
    results_clear_notes(&job->results);
    job->results.elapsed = (struct results_series){1, seconds(elapsed_ns), 0};
    return stat_fill_table(job);
}

/* Prometheus wants counts since the start, but the metrics of the last interval. */
static int fill_cumulative(struct run *run, uint64_t counted_ns)
{
    pmk_value *values = run->counters.values;
    size_t count = run->counters.part_count * run->counters.count;
    if (!run->earlier) {
        run->earlier = cli_allocate(count, sizeof *run->earlier);
        run->highest = cli_allocate(count, sizeof *run->highest);
    }
    for (size_t i = 0; i < count; i++)
        run->earlier[i] = run->reports && values[i].state <= PMK_VALUE_NOT_COUNTED
                              ? pmk_value_difference(&values[i], &run->earlier[i])
                              : values[i];
    int status = fill_table(run, run->earlier, counted_ns - run->reported_ns);
    for (size_t i = 0; i < count; i++) {
        run->earlier[i] = values[i];
        /* An estimate can shrink, which Prometheus would take for a restart. */
        if (values[i].count < run->highest[i] && !(values[i].flags & PMK_VALUE_SNAPSHOT))
            values[i].count = run->highest[i];
        run->highest[i] = values[i].count;
    }
    stat_tally_clear(run->job);
    stat_counters_tally(&run->counters, values);
    stat_fill_counts(run->job);
    run->job->results.elapsed.mean = seconds(counted_ns);
    return status;
}

static int report_interval(struct run *run, bool is_last)
{
    struct stat_job *job = run->job;
    bool cumulative = job->output->format->cumulative;
    uint64_t now_ns = stat_now_ns();
    int status = is_last && run->since_ns ? stat_counters_stop(&run->counters) : CLI_OK;
    uint64_t counted_ns = run->counted_ns + (run->since_ns ? now_ns - run->since_ns : 0);
    if (status != CLI_OK || stat_counters_read(&run->counters, !cumulative) != CLI_OK)
        return CLI_FAILED;
    job->results.time_s = seconds(now_ns - run->start_ns);
    status = cumulative ? fill_cumulative(run, counted_ns)
                        : fill_table(run, run->counters.values, counted_ns - run->reported_ns);
    run->reported_ns = counted_ns;
    run->reports++;
    return status == CLI_OK ? stat_write(run->watch, job->output, &job->results) : status;
}

/* Counted from the start, so that reports do not drift. 0 without -I. */
static uint64_t next_report_ns(const struct run *run)
{
    uint64_t step_ns = run->job->interval_ms * RESULTS_NS_PER_MS;
    return step_ns ? run->start_ns + ((stat_now_ns() - run->start_ns) / step_ns + 1) * step_ns : 0;
}

/* Waits as stat_wait() does, and meanwhile obeys --control. */
static int wait_until(struct run *run, uint64_t deadline_ns, bool *ended)
{
    int status;
    do
        status = obey_control(run);
    while (status == CLI_OK && !(*ended = stat_wait(run->watch, deadline_ns)) &&
           (!deadline_ns || stat_now_ns() < deadline_ns));
    return status;
}

static bool has_all_reports(const struct run *run)
{
    return run->job->interval_count && run->reports == run->job->interval_count;
}

static int follow(struct run *run)
{
    struct stat_job *job = run->job;
    bool ended = false;
    int status = CLI_OK;
    if (job->delay_ms) {
        status = wait_until(run, run->start_ns + job->delay_ms * RESULTS_NS_PER_MS, &ended);
        if (status == CLI_OK && !ended)
            status = enable(run);
        if (status == CLI_OK && !ended)
            status = switch_again(run, stat_counters_start);
        run->start_ns = run->since_ns ? run->since_ns : stat_now_ns();
    }
    while (status == CLI_OK && !ended && !has_all_reports(run)) {
        status = wait_until(run, next_report_ns(run), &ended);
        if (status == CLI_OK && !ended)
            status = report_interval(run, false);
    }
    run->watch->other_fd = -1;
    /* The command's work is worth more than our reports, so it runs on. */
    if (!ended && job->target->command)
        stat_wait(run->watch, 0);
    return status;
}

/* The library cannot read the CPU times of a held child once that has been reaped. */
static void take_child_times(struct run *run)
{
    const struct rusage *usage = &run->watch->usage;
    for (size_t i = 0; i < run->counters.count; i++) {
        const char *text = run->job->rows[run->counters.rows[i]].text;
        bool is_user = pmk_same_name(text, "user_time");
        if (!is_user && !pmk_same_name(text, "system_time"))
            continue;
        pmk_value *value = &run->counters.values[i];
        value->count = value->raw = nanoseconds_of(is_user ? usage->ru_utime : usage->ru_stime);
        value->state = PMK_VALUE_COUNTED;
    }
}

static int finish(struct run *run, int status)
{
    struct stat_job *job = run->job;
    if (status != CLI_OK || job->interval_ms)
        note_exit(job, run->watch);
    if (status != CLI_OK || has_all_reports(run))
        return status;
    if (job->interval_ms)
        return report_interval(run, true);
    status = disable(run);
    if (!stat_end_run(job, run->watch, run->counted_ns))
        return status;
    if (status != CLI_OK || stat_counters_read(&run->counters, false) != CLI_OK)
        return CLI_FAILED;
    if (run->is_held && !job->delay_ms && !job->control)
        take_child_times(run);
    stat_counters_tally(&run->counters, run->counters.values);
    return CLI_OK;
}

static int start(struct run *run)
{
    struct stat_job *job = run->job;
    int status = job->delay_ms || job->starts_disabled ? CLI_OK : enable(run);
    if (status == CLI_OK && run->since_ns && job->target->pid_count)
        status = switch_again(run, stat_counters_start);
    run->start_ns = run->since_ns ? run->since_ns : stat_now_ns();
    stat_start_timeout(job, run->watch);
    if (status != CLI_OK || !job->target->command)
        return status;
    return run->is_held ? stat_release(run->watch) : stat_spawn(run->watch, job->target->command);
}

int stat_run(struct stat_job *job, struct stat_watch *watch, int pass)
{
    const struct stat_target *target = job->target;
    struct run run = {.job = job, .watch = watch};
    run.is_held = target->options.target == PMK_TARGET_COMMAND &&
                  (job->no_inherit || job->delay_ms || job->control);
    int status = run.is_held ? stat_hold(watch, target->command) : CLI_OK;
    if (status != CLI_OK)
        return status;
    status = stat_counters_open(&run.counters, job, pass, run.is_held ? watch->child : 0);
    if (status == CLI_OK && !stat_is_cancelled(job, watch)) {
        status = start(&run);
        if (status == CLI_OK)
            status = finish(&run, follow(&run));
    }
    stat_cancel(watch);
    watch->timeout_ns = 0;
    stat_counters_close(&run.counters);
    free(run.earlier);
    free(run.highest);
    return status;
}
#endif
