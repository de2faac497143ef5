/* --regions: the command counts in its own regions, and leaves a file for each of its processes. */
#ifndef PMK_CLI_STAT_REGIONS_H
#define PMK_CLI_STAT_REGIONS_H

#include "stat/process.h"
#include "stat/stat.h"

/* As stat_run(). Counters of our own would compete with the command's, so it opens none. */
int stat_run_regions(struct stat_job *job, struct stat_watch *watch, int pass);

#endif
