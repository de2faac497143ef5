/* One run of a job: its counters, its command, and the waiting in between. */
#ifndef PMK_CLI_STAT_RUN_H
#define PMK_CLI_STAT_RUN_H

#include "stat/process.h"
#include "stat/stat.h"

/* Counts one pass, or STAT_EVERY_PASS, and adds it to the tallies. Under -I it writes each interval
 * instead. Gives an exit status. */
int stat_run(struct stat_job *job, struct stat_watch *watch, int pass);

/* A command that starts now would never hear of an earlier Ctrl-C. If one came, this ends the
 * job. */
bool stat_is_cancelled(struct stat_job *job, struct stat_watch *watch);

/* Starts the timeout, if the job has one. */
void stat_start_timeout(const struct stat_job *job, struct stat_watch *watch);

/* Notes how the command ended, and its times. Gives false, and notes no times, for a run that was
 * cut short and would spoil those that were not. */
bool stat_end_run(struct stat_job *job, const struct stat_watch *watch, uint64_t elapsed_ns);

#endif
