/* `pmukit profile`, whose steps are:
 *
 *   command.c    reads the options, and runs the command or waits for the target
 *   samplers.c   opens the event as precisely as the machine allows
 *   collect.c    takes the records, and puts them in the order of their times
 *   tally.c      adds the samples up, by the mappings that processes.c follows
 *   rows.c       names the functions and lines, from the symbols of modules.c
 *   report.c     writes them
 *
 * The functions that give an int give an exit status. */
#ifndef PMK_CLI_PROFILE_PROFILE_H
#define PMK_CLI_PROFILE_PROFILE_H

#include "profile/tally.h"
#include "results/buffer.h"
#include "stat/target.h"

/* The records about tasks have a sampler of their own. It runs on every type of core, and a flood
 * of samples cannot crowd them out. */
struct profile_samplers {
    pmk_sampler *samples, *tasks;
};

struct profile {
    const struct cli *cli;
    struct stat_target target;
    const char *event; /* as typed, or the default that was taken */
    pmk_sample_options options;
    uint64_t top; /* rows of a table for people */
    bool lines, folded;

    struct profile_samplers *samplers; /* for each pid, or one */
    size_t sampler_count;
    int added_precision; /* from 1 to 3, or 0 if none was added to the event */
    bool fell_back;      /* from cycles to the clock */

    /* Records that wait for those of other CPUs. Each owns its `chain` and `name`. */
    pmk_record *waiting;
    size_t waiting_count, waiting_capacity;

    struct profile_tally tally;
    uint64_t lost, lost_task_records, throttled;
    uint32_t value_flags; /* the PMK_VALUE_* of the event's count */
};

/* samplers.c */
int profile_open(struct profile *profile);
int profile_start(struct profile *profile);
/* Also reads what was lost. */
int profile_stop(struct profile *profile);
void profile_close(struct profile *profile);

/* collect.c. Adds the records from before `until_ns` to the tally. */
int profile_collect(struct profile *profile, uint64_t until_ns);

/* rows.c */
struct profile_row {
    const struct profile_module *module;
    const char *function, *file; /* or NULL */
    int line;
    struct profile_share share;
};

/* One row for each function, or for each line, with the largest share first. Free `*rows`. */
size_t profile_rows(const struct profile_tally *tally, bool by_line, struct profile_row **rows);

/* folded.c */
void profile_write_folded(const struct profile_tally *tally, struct buffer *text);

/* report.c. Folded stacks have no room for notes, which then are warnings. */
void profile_write_report(const struct profile *profile, struct buffer *text);

#endif
