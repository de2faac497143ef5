/* `pmukit info METRIC`. */
#ifndef PMK_CLI_INFO_METRIC_H
#define PMK_CLI_INFO_METRIC_H

#include "cli.h"

/* The metrics of this name, one for each core type, or those of this group; else NULL. The caller
 * frees them with pmk_metrics_free(). */
pmk_metrics *info_find_metrics(const pmk_context *context, const char *name);

void info_print_metric(const pmk_metrics *metrics, int number);
json_t *info_json_metric(const pmk_metrics *metrics, int number);

#endif
