/* What the files of `pmukit info` share. */
#ifndef PMK_CLI_INFO_H
#define PMK_CLI_INFO_H

#include "cli.h"

/* An event that the user asked about. */
struct info_event {
    const pmk_context *context;
    const char *typed;
    int pmu, number;
    pmk_pmu_info pmu_info;
    pmk_event_info info;
    const pmk_encoding *encoding; /* of the string as typed; NULL if that is incomplete */
};

void info_print_event(const struct info_event *event);
json_t *info_json_event(const struct info_event *event);

#endif
