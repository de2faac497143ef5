/* `pmukit list --metrics`. */
#ifndef PMK_CLI_LIST_METRICS_H
#define PMK_CLI_LIST_METRICS_H

#include "cli.h"

/* Prints the metrics that the arguments match, and gives the exit status. */
int list_metrics(const struct cli *cli);

/* One line of that listing, for people. */
void list_print_metric(const pmk_metric_info *metric, size_t indent);

#endif
