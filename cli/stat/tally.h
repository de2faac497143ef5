/* Adding up the runs of a job, and making its table from them. */
#ifndef PMK_CLI_STAT_TALLY_H
#define PMK_CLI_STAT_TALLY_H

#include "stat/stat.h"

/* What one event has counted in one part. */
struct stat_tally {
    bool present;
    pmk_value sum; /* over the runs that counted it */
    double margin;
    struct results_series amounts;
    uint64_t idle_runs; /* which join `amounts` as zeros, once a run has counted */
};

/* Adds one run's value. `part` and `row` are numbers in the job's table, and `margin` is as
 * pmk_value_margin() gives it. */
void stat_tally_add(struct stat_job *job, size_t part, size_t row, const pmk_value *value,
                    double margin);
void stat_tally_clear(struct stat_job *job);

/* Sets the table's counts. */
void stat_fill_counts(struct stat_job *job);

/* Does that, and works out the ratios, the metrics and the notes. Gives an exit status. */
int stat_fill_table(struct stat_job *job);

/* In notes.c. */
void stat_add_notes(struct stat_job *job);

#endif
