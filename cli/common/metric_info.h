/* A metric's description, as `list` and `info` both give it. */
#ifndef PMK_CLI_METRIC_INFO_H
#define PMK_CLI_METRIC_INFO_H

#include "common/describe.h"

/* An object with the keys "metric", "pmu", "unit", "parent", "groups", "description", "portable"
 * and "level". */
json_t *cli_json_metric(const pmk_context *context, const pmk_metric_info *metric);

/* The items of `text` between `separator`s, as an array. NULL gives an empty one. */
json_t *cli_json_split(const char *text, char separator);

#endif
