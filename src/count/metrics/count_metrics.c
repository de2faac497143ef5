/* Counts a set of metrics, with the public calls alone. */
#include "base/error.h"
#include "base/sized.h"

#include <math.h>
#include <pmukit/metric.h>
#include <stdlib.h>

/* The events that are to be counted come first in a set. */
static size_t counted_events(const pmk_metrics *metrics)
{
    pmk_metric_event event = {.size = sizeof event};
    int count = 0;
    while (!pmk_metrics_event(metrics, count, &event) && event.pass >= 0)
        count++;
    return (size_t)count;
}

static pmk_status check_target(const pmk_metrics_info *set, const pmk_count_options *options,
                               pmk_error *error)
{
    bool is_wide = set->scope != PMK_SCOPE_THREAD;
    if (set->scope == PMK_SCOPE_UNKNOWN || (is_wide && options->target != PMK_TARGET_CPUS) ||
        (set->scope == PMK_SCOPE_MACHINE && options->cpus))
        return pmk_fail(error, PMK_ERR_ARGUMENT,
                        "the set was made for a wider scope than this target has");
    if (options->groups || options->filters)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a set of metrics takes no groups or filters");
    return PMK_OK;
}

static pmk_status fail_with_no_event(const pmk_metrics *metrics, pmk_error *error)
{
    pmk_status status = pmk_metrics_explain(metrics, 0, NULL, error);
    return status ? status : pmk_fail(error, PMK_ERR_ARGUMENT, "the set has no event to count");
}

pmk_status pmk_metrics_open(const pmk_metrics *metrics, const pmk_count_options *options,
                            pmk_counters **counters, pmk_error *error)
{
    pmk_metrics_info set = {.size = sizeof set};
    pmk_count_options ours;
    if (pmk_metrics_get(metrics, &set))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    pmk_status status = pmk_sized_read(&ours, sizeof ours, options, error);
    if (status || (status = check_target(&set, &ours, error)))
        return status;
    size_t count = counted_events(metrics);
    if (!count)
        return fail_with_no_event(metrics, error);
    const char **names = malloc(count * (sizeof *names + sizeof(int)));
    if (!names)
        return pmk_fail_memory(error);
    int *groups = (int *)(names + count);
    for (size_t i = 0; i < count; i++) {
        pmk_metric_event event = {.size = sizeof event};
        pmk_metrics_event(metrics, (int)i, &event);
        names[i] = event.name;
        groups[i] = event.group;
    }
    ours.size = sizeof ours;
    ours.groups = groups;
    ours.flags |= PMK_COUNT_PARTIAL;
    ours.levels = ours.levels ? ours.levels : set.levels;
    status = pmk_counters_open(set.context, names, count, &ours, counters, error);
    free(names);
    return status;
}

pmk_status pmk_metrics_evaluate_counts(pmk_metrics *metrics, const pmk_value *counts, size_t count,
                                       pmk_metric_value *values, size_t capacity, pmk_error *error)
{
    pmk_metrics_info set = {.size = sizeof set};
    if (pmk_metrics_get(metrics, &set) || !values || (!counts && count))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    if (count != counted_events(metrics))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "these are not the counts of the set's events");
    if (capacity < (size_t)set.metric_count)
        return pmk_fail(error, PMK_ERR_TOO_SMALL, "the set has %d metrics", set.metric_count);
    size_t total = (size_t)set.event_count;
    double *amounts = malloc((2 * total + 1) * sizeof *amounts);
    if (!amounts)
        return pmk_fail_memory(error);
    double *percents = amounts + total;
    for (size_t i = 0; i < total; i++) {
        const pmk_value *it = i < count && counts[i].state == PMK_VALUE_COUNTED ? &counts[i] : NULL;
        amounts[i] = it ? (double)it->count * it->scale : NAN;
        percents[i] = it && it->running_ns < it->enabled_ns
                          ? 100 * (double)it->running_ns / (double)it->enabled_ns
                          : 100;
    }
    pmk_status status = pmk_metrics_evaluate(metrics, amounts, percents, values, capacity);
    free(amounts);
    return status;
}

pmk_status pmk_metrics_read(pmk_metrics *metrics, pmk_counters *counters, pmk_metric_value *values,
                            size_t capacity, pmk_error *error)
{
    size_t count = counted_events(metrics);
    pmk_counters_info info = {.size = sizeof info};
    if (!count || pmk_counters_get(counters, &info) || (size_t)info.event_count != count)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the counters were not opened for this set");
    pmk_value *counts = malloc(count * sizeof *counts);
    if (!counts)
        return pmk_fail_memory(error);
    pmk_status status = pmk_counters_read(counters, counts, count, error);
    if (!status)
        status = pmk_metrics_evaluate_counts(metrics, counts, count, values, capacity, error);
    free(counts);
    return status;
}
