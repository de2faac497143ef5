/* The counters of one run: a set for each of the job's pids, read as one. */
#ifndef PMK_CLI_STAT_COUNTERS_H
#define PMK_CLI_STAT_COUNTERS_H

#include "stat/stat.h"

enum { STAT_EVERY_PASS = -1 };

struct stat_counters {
    pmk_counters **sets;
    size_t set_count;
    struct stat_row **rows; /* those that are counted */
    pmk_value *values;      /* one for each, as last read */
    size_t count;
};

/* Opens the rows of one pass, and notes in them what cannot be counted. Close the counters after
 * a failure too. Each of these gives an exit status. */
int stat_counters_open(struct stat_counters *counters, struct stat_job *job, int pass);
void stat_counters_close(struct stat_counters *counters);

int stat_counters_start(struct stat_counters *counters);
int stat_counters_stop(struct stat_counters *counters);

/* Sets `values`. With `lap`, the next read starts from zero. */
int stat_counters_read(struct stat_counters *counters, bool lap);

/* Sorts the rows into passes that the kernel accepts. */
int stat_find_passes(struct stat_job *job);

#endif
