/* The runs and passes of a job. */
#ifdef __linux__
#include "stat/counters.h"
#include "stat/regions.h"
#include "stat/run.h"
#include "stat/stall.h"
#include "stat/tally.h"

#include <inttypes.h>

static void show_progress(const struct stat_job *job, struct stat_watch *watch, uint64_t repeat,
                          int pass)
{
    if (job->results.pass_count == 1 || !job->output || !results_may_remark(job->output))
        return;
    struct stat_stall_guard guard;
    stat_guard_writes(&guard, watch, job->output);
    if (job->repeats > 1)
        fprintf(stderr, "run %" PRIu64 " of %" PRIu64 ", ", repeat + 1, job->repeats);
    fprintf(stderr, "pass %d of %d\n", pass + 1, job->results.pass_count);
    stat_end_guard(&guard);
}

/* Runs the script of --pre or --post, whose work is not counted. */
static int run_script(struct stat_job *job, struct stat_watch *watch, const char *option,
                      const char *script)
{
    if (!script || stat_is_interrupted(watch))
        return CLI_OK;
    char *command[] = {"/bin/sh", "-c", (char *)script, NULL};
    watch->timed_out = false;
    int signal, status = stat_spawn(watch, command);
    if (status != CLI_OK)
        return status;
    stat_wait(watch, 0);
    status = stat_exit_status(watch, &signal);
    if (watch->interrupted_by)
        job->results.signal = watch->interrupted_by;
    else if (status != CLI_OK)
        cli_show_message(CLI_FAILED, "the command of --%s failed with status %d", option, status);
    return status;
}

static int run_pass(struct stat_job *job, struct stat_watch *watch, int pass)
{
    int status = run_script(job, watch, "pre", job->before);
    if (status == CLI_OK)
        status = (job->regions ? stat_run_regions : stat_run)(job, watch,
                                                              job->exact ? pass : STAT_EVERY_PASS);
    return status == CLI_OK ? run_script(job, watch, "post", job->after) : status;
}

static void start_anew(struct stat_job *job)
{
    struct results *results = &job->results;
    stat_tally_clear(job);
    results_clear(results);
    results->elapsed = results->user = results->system = (struct results_series){0};
    results->ended = job->timed_out = job->regions_differ = false;
    results->exit_status = results->signal = 0;
}

int stat_measure(struct stat_job *job, struct stat_watch *watch)
{
    struct results *results = &job->results;
    start_anew(job);
    int status = stat_check_command(job->target);
    if (status == CLI_OK && !results->pass_count)
        stat_fit_groups(job);
    if (status == CLI_OK && (job->exact || job->regions) && !results->pass_count)
        status = stat_find_passes(job);
    if (!results->pass_count)
        results->pass_count = 1;
    uint64_t passes = (uint64_t)results->pass_count;
    uint64_t runs = (job->repeats ? job->repeats : 1) * passes;
    for (uint64_t n = 0; n < runs && status == CLI_OK && !results->signal; n++) {
        show_progress(job, watch, n / passes, (int)(n % passes));
        status = run_pass(job, watch, (int)(n % passes));
    }
    if (!job->interval_ms && results->elapsed.n && stat_fill_table(job) != CLI_OK) {
        results->elapsed.n = 0;
        return CLI_FAILED;
    }
    return status;
}
#endif
