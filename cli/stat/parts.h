/* The parts of a target: what they are called, and how much of the machine each covers. */
#ifndef PMK_CLI_STAT_PARTS_H
#define PMK_CLI_STAT_PARTS_H

#include "stat/stat.h"

struct stat_label {
    char text[96]; /* "" for the total */
};

/* The label under which `split` puts one of the library's parts. */
struct stat_label stat_label_of(const pmk_context *context, enum results_split split,
                                const pmk_part_info *part);

/* Sets the CPU, the scope and the constants of the job's table. */
void stat_describe_machine(struct stat_job *job);

#endif
