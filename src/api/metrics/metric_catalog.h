/* The metrics of a context's machine: the built-in ones, under those of the packs. */
#ifndef PMK_API_METRIC_CATALOG_H
#define PMK_API_METRIC_CATALOG_H

#include "catalog/metrics.h"
#include "context/context.h"

#include <pmukit/metric.h>

enum { PMK_MAX_METRIC_PMUS = PMK_MAX_CORE_TYPES + 1 };

/* A PMU that has metrics: a type of core or, for the metrics that need no core, `perf`. */
struct pmk_metric_pmu {
    const char *model;
    int pmu;
    bool is_core;
};

/* Fills `pmus`, the cores first, and gives their number. */
int pmk_metric_pmus(const pmk_context *context, struct pmk_metric_pmu pmus[PMK_MAX_METRIC_PMUS]);

struct pmk_found_metric {
    const struct pmk_table *table;
    const struct pmk_metric *record;   /* NULL if there is none */
    const struct pmk_metric *built_in; /* the one that a pack's record replaces, or NULL */
};

struct pmk_found_metric pmk_metric_named(const pmk_context *context,
                                         const struct pmk_metric_pmu *pmu, const char *name);

/* The next of a PMU's metrics, whether listed or not. `cursor` starts at 0, and stays below
 * 2^48. */
struct pmk_found_metric pmk_next_metric(const pmk_context *context,
                                        const struct pmk_metric_pmu *pmu, uint64_t *cursor);

static inline const char *pmk_found_text(struct pmk_found_metric metric, enum pmk_metric_text text)
{
    return pmk_metric_text(metric.table, metric.record, text);
}

static inline bool pmk_is_listed(struct pmk_found_metric metric)
{
    return !(metric.record->flags & PMK_METRIC_HIDDEN) &&
           !metric.record->texts[PMK_TEXT_UNAVAILABLE];
}

/* What perf puts before the names of Intel's metrics. */
#define PMK_PERF_PREFIX "tma_"

static inline const char *pmk_without_perf_prefix(const char *name)
{
    size_t length = sizeof PMK_PERF_PREFIX - 1;
    return strlen(name) > length && pmk_spells(name, length, PMK_PERF_PREFIX) ? name + length
                                                                              : name;
}

/* With `our_threshold`, ours stands in where the vendor has none. */
pmk_metric_info pmk_describe_metric(struct pmk_found_metric metric, int pmu, bool our_threshold);

#endif
