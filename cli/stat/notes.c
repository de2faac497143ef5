/* What a reader of the counts must know about how they were measured. */
#include "results/notes.h"
#include "stat/tally.h"

#include <inttypes.h>

static bool has_starved(const struct results *results)
{
    for (size_t p = 0; p < results->part_count; p++) {
        for (size_t e = 0; e < results->event_count; e++) {
            const struct results_count *count = results_count(&results->parts[p], e);
            if (count && count->state == PMK_VALUE_NOT_COUNTED && count->enabled_ns)
                return true;
        }
    }
    return false;
}

static bool has_clock_at_one_level(const struct stat_job *job)
{
    enum { TYPE_SOFTWARE = 1, LAST_CLOCK = 1 };
    for (size_t i = 0; i < job->row_count; i++) {
        const pmk_perf *perf = &job->rows[i].perf;
        if (!job->results.events[i].error && perf->type == TYPE_SOFTWARE &&
            perf->config <= LAST_CLOCK &&
            perf->flags & (PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL))
            return true;
    }
    return false;
}

/* Counters are enabled while their tasks run, so they should have seen about all of the CPU time.
 * The margins leave room for the start and the end of a process, which they do not see. */
static bool has_missed_time(const struct stat_job *job)
{
    const double least_missed_s = 0.1;
    const struct results *results = &job->results;
    if (job->regions || job->no_inherit || job->delay_ms || job->control)
        return false;
    double used_s = results->user.mean + results->system.mean, seen_s = -1;
    for (size_t e = 0; e < results->event_count; e++) {
        const struct results_count *count = results_count(&results->parts[0], e);
        if (results_is_counted(count) && (double)count->enabled_ns / RESULTS_NS_PER_S > seen_s &&
            !(count->marks & (PMK_VALUE_MACHINE | PMK_VALUE_SOME_CORES | PMK_VALUE_WALL_TIME)))
            seen_s = (double)count->enabled_ns / RESULTS_NS_PER_S;
    }
    return seen_s >= 0 && seen_s < used_s / 2 && used_s - seen_s > least_missed_s;
}

static void note_marks(struct stat_job *job)
{
    struct results *results = &job->results;
    uint32_t marks = results_all_marks(results);
    if (marks & PMK_VALUE_USER_ONLY)
        results_note(results,
                     "run `sysctl kernel.perf_event_paranoid=1` as root, or get CAP_PERFMON",
                     "counts marked \"user only\" lack the kernel's share: this user may not see "
                     "it");
    if (has_starved(results))
        results_note(results,
                     "the run was too short for their turn, or another program holds the counters",
                     "some events never got a counter");
    if (marks & PMK_VALUE_SCALED)
        results_note(results,
                     job->exact             ? "another program or the NMI watchdog holds counters"
                     : job->target->command ? "--exact runs the command once for each pass"
                                            : "`pmukit plan` shows which events fit together",
                     "events took turns on the counters, so some counts are estimates");
    if (marks & PMK_VALUE_UNCERTAIN)
        results_note(results, "the margin beside each says how far off that may put it",
                     "some estimates assume that every core type, CPU or thread counts as fast");
    if (marks & PMK_VALUE_INCOMPLETE)
        results_note(results, "count for its cgroup with -G, or start it under `pmukit stat`",
                     "the process made threads while it was being attached, and up to %d of them "
                     "may be left out",
                     job->missed_threads);
}

void stat_add_notes(struct stat_job *job)
{
    struct results *results = &job->results;
    const char *warning;
    for (size_t i = 0; job->cli->quiet && (warning = pmk_context_warning(job->cli->context, i));
         i++)
        results_note(results, "", "%s", warning);
    results_note_errors(results);
    job->metrics.has_noted_causes = job->output && job->output->format == &results_table;
    note_marks(job);
    if (has_clock_at_one_level(job))
        results_note(results, "",
                     "task-clock and cpu-clock ignore privilege levels, and count all the time");
    if (has_missed_time(job))
        results_note(results,
                     "the kernel stops counting in a program that gains rights, such as sudo",
                     "the counts lack most of the command's CPU time");
    if (job->timed_out && job->target->command)
        results_note(results, "", "the command was stopped after %" PRIu64 " ms", job->timeout_ms);
    if (job->split_groups)
        results_note(results, "they are true only if the program behaves the same throughout",
                     "another program holds counters, so some metrics combine the counts of "
                     "different passes");
    if (job->regions && !results->part_count)
        results_note(results,
                     "it must call pmk_region_begin() and pmk_region_end(), and exit normally",
                     "the command ended no region");
    if (job->regions_differ)
        results_note(results, "threads are paired in the order in which they were made",
                     "some regions had another number of calls in each run, so their counts may "
                     "not fit together");
    results_note_metrics(results, job->output ? job->output->format : NULL);
}
