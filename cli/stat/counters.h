/* The counters of one run: a set for each of the target's pids, read as one. The functions that
 * give an int give an exit status. */
#ifndef PMK_CLI_STAT_COUNTERS_H
#define PMK_CLI_STAT_COUNTERS_H

#include "stat/stat.h"

enum { STAT_EVERY_PASS = -1 };

struct stat_set {
    pmk_counters *counters;
    size_t event_count; /* the rows, and perhaps one event more */
    size_t part_count;  /* 0 where only the total is read */
    size_t *parts;      /* for each of the library's parts, or for the total: the table's part */
};

struct stat_counters {
    struct stat_job *job;
    struct stat_set *sets;
    size_t set_count;
    size_t *rows; /* those that are counted */
    bool
        *is_machines; /* for each of those: it is the whole machine's, so the first set counts it */
    size_t count;
    pmk_value *values; /* as last read: for each part of the table, one for each of `rows` */
    size_t part_count;
};

/* Opens the rows of one pass, and notes in the table what cannot be counted. `child` is the command
 * if that is being held, else 0. Close the counters after a failure too. */
int stat_counters_open(struct stat_counters *counters, struct stat_job *job, int pass, int child);
void stat_counters_close(struct stat_counters *counters);

int stat_counters_start(struct stat_counters *counters);
int stat_counters_stop(struct stat_counters *counters);

/* Sets `values`. With `lap`, the next read starts from zero. */
int stat_counters_read(struct stat_counters *counters, bool lap);

/* Adds one run to the job's tallies. `values` is laid out as those of the counters. */
void stat_counters_tally(const struct stat_counters *counters, const pmk_value *values);

/* A metric's group that needs a counter which another program holds would never count. This splits
 * such groups into those that do fit. */
void stat_fit_groups(struct stat_job *job);

/* Sorts the rows into passes that the kernel accepts. */
int stat_find_passes(struct stat_job *job);

#endif
