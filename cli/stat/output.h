/* Where reports go. A file never holds half of one. */
#ifndef PMK_CLI_STAT_OUTPUT_H
#define PMK_CLI_STAT_OUTPUT_H

#include "stat/stat.h"

/* Refuses now what would fail only after the run. An existing file stays as it is. */
int stat_output_open(struct stat_job *job);
void stat_output_close(struct stat_job *job);

/* Prints the rows in the job's format. Gives an exit status. */
int stat_report(struct stat_job *job);

/* Whether a line for people on stderr would spoil no report. */
bool stat_may_remark(const struct stat_job *job);

#endif
