/* What a reader of the counts must know. */
#include "stat/stat.h"

static uint32_t flags_of_any(const struct stat_job *job)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < job->row_count; i++)
        flags |= job->rows[i].sum.flags;
    return flags;
}

static void note_errors(const struct stat_job *job, stat_note_taker *note, void *state)
{
    bool told_of_hidden = false;
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        if (!row->error || (told_of_hidden && !stat_is_shown(row)))
            continue;
        told_of_hidden |= !stat_is_shown(row);
        note(state, row->error->message, row->error->hint);
    }
}

static bool has_starved(const struct stat_job *job)
{
    for (size_t i = 0; i < job->row_count; i++)
        if (job->rows[i].sum.state == PMK_VALUE_NOT_COUNTED && job->rows[i].sum.enabled_ns)
            return true;
    return false;
}

static bool is_clock_at_one_level(const struct stat_job *job)
{
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        if (!row->error && stat_is_clock(row) &&
            row->perf.flags & (PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL))
            return true;
    }
    return false;
}

/* Counters are enabled while their tasks run, so they should have seen about all of the CPU time.
 * The margins leave room for the start and the end of a process, which they do not see. */
static bool has_missed_time(const struct stat_job *job)
{
    const double least_missed_s = 0.1;
    double used_s = job->user.mean + job->system.mean, seen_s = -1;
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        double enabled_s = (double)stat_mean(row, row->sum.enabled_ns) / STAT_NS_PER_S;
        if (stat_is_counted(row) && enabled_s > seen_s &&
            !(row->sum.flags & (PMK_VALUE_MACHINE | PMK_VALUE_SOME_CORES)))
            seen_s = enabled_s;
    }
    return seen_s >= 0 && seen_s < used_s / 2 && used_s - seen_s > least_missed_s;
}

void stat_notes(const struct stat_job *job, stat_note_taker *note, void *state)
{
    uint32_t flags = flags_of_any(job);
    const char *warning;
    for (size_t i = 0; job->cli->quiet && (warning = pmk_context_warning(job->cli->context, i));
         i++)
        note(state, warning, "");
    note_errors(job, note, state);
    if (flags & PMK_VALUE_USER_ONLY)
        note(state, "counts marked \"user only\" lack the kernel's share: this user may not see it",
             "run `sysctl kernel.perf_event_paranoid=1` as root, or get CAP_PERFMON");
    if (has_starved(job))
        note(state, "some events never got a counter",
             "the run was too short for their turn, or another program holds the counters");
    if (flags & PMK_VALUE_SCALED)
        note(state, "events took turns on the counters, so some counts are estimates",
             job->exact     ? "another program or the NMI watchdog holds counters"
             : job->command ? "--exact runs the command once for each pass"
                            : "`pmukit plan` shows which events fit together");
    if (is_clock_at_one_level(job))
        note(state, "task-clock and cpu-clock ignore privilege levels, and count all the time", "");
    if (has_missed_time(job))
        note(state, "the counts lack most of the command's CPU time",
             "the kernel stops counting in a program that gains rights, such as sudo");
}
