#include "report/own_keys.h"

#include "base/bits.h"
#include "results/results.h"

static const char *const names[FIRST_MARK] = {
    [TARGET] = "target",
    [KIND] = "kind",
    [NAME] = "name",
    [COMMAND] = "command",
    [PROCESS] = "process",
    [EVENTS] = "events",
    [REGIONS] = "regions",
    [REGION] = "region",
    [THREAD] = "thread",
    [CALLS] = "calls",
    [TIME_S] = "time_s",
    [ELAPSED_S] = "elapsed_s",
    [ELAPSED_STDDEV_S] = "elapsed_stddev_s",
    [USER_S] = "user_s",
    [SYSTEM_S] = "system_s",
    [PASSES] = "passes",
    [EXIT_STATUS] = "exit_status",
    [SPLIT_BY] = "split_by",
    [SCOPE] = "scope",
    [CPUID] = "cpuid",
    [METRIC_LIST] = "metric_list",
    [CONSTANTS] = "constants",
    [NOTES] = "notes",
    [MESSAGE] = "message",
    [HINT] = "hint",
    [EVENT] = "event",
    [STATE] = "state",
    [COUNT] = "count",
    [UNIT] = "unit",
    [RAW] = "raw",
    [SCALE] = "scale",
    [ENABLED_NS] = "enabled_ns",
    [RUNNING_NS] = "running_ns",
    [COUNTED_PERCENT] = "counted_percent",
    [MARGIN] = "margin",
    [RUNS] = "runs",
    [STDDEV] = "stddev",
    [ERROR] = "error",
    [EVENT_STRING] = "event_string",
    [PASS] = "pass",
    [PART] = "part",
    [CGROUP] = "cgroup",
    [PART_CPUS] = "part_cpus",
};

/* These are not read, but known keys are quicker to pass over. */
static const char *const other_keys[] = {"metrics",         "metric", "pmu",   "value", "flagged",
                                         "default_latency", "ratio",  "least", "most",  "merged"};

_Static_assert(FIRST_MARK + RESULTS_MARK_COUNT + PMK_COUNT_OF(other_keys) <= REPORT_JSON_MAX_KNOWN,
               "too many keys");

void report_add_own_keys(struct report_json_keys *keys)
{
    report_json_add_keys(keys, names + 1, FIRST_MARK - 1, ": ");
    for (size_t m = 0; m < RESULTS_MARK_COUNT; m++)
        report_json_add_keys(keys, &results_marks[m].key, 1, ": ");
    report_json_add_keys(keys, other_keys, PMK_COUNT_OF(other_keys), ": ");
}
