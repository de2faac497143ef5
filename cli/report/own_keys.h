/* The keys of our own JSON, by number. */
#ifndef PMK_CLI_REPORT_OWN_KEYS_H
#define PMK_CLI_REPORT_OWN_KEYS_H

#include "report/json_keys.h"

/* The keys of results_marks[] follow the last, in their order. */
enum {
    TARGET = 1,
    KIND,
    NAME,
    COMMAND,
    PROCESS,
    EVENTS,
    REGIONS,
    REGION,
    THREAD,
    CALLS,
    TIME_S,
    ELAPSED_S,
    ELAPSED_STDDEV_S,
    USER_S,
    SYSTEM_S,
    PASSES,
    EXIT_STATUS,
    SPLIT_BY,
    SCOPE,
    CPUID,
    METRIC_LIST,
    CONSTANTS,
    NOTES,
    MESSAGE,
    HINT,
    EVENT,
    STATE,
    COUNT,
    UNIT,
    RAW,
    SCALE,
    ENABLED_NS,
    RUNNING_NS,
    COUNTED_PERCENT,
    MARGIN,
    RUNS,
    STDDEV,
    ERROR,
    EVENT_STRING,
    PASS,
    PART,
    CGROUP,
    PART_CPUS,
    FIRST_MARK
};

/* `keys` must have none yet. */
void report_add_own_keys(struct report_json_keys *keys);

#endif
