/* Metrics: formulas that turn counts into answers, such as instructions per cycle.
 *
 * Compile the metrics that you want into a set. The set says which events to count, and evaluates
 * the formulas on their counts. Only pmk_metrics_open() and pmk_metrics_read() need a kernel. */
#ifndef PMUKIT_METRIC_H
#define PMUKIT_METRIC_H

#include <pmukit/count.h>
#include <pmukit/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_FORMULA 65536     /* bytes in a formula, or in a list of metrics */
#define PMK_MAX_FORMULA_DEPTH 100 /* nested brackets, or metrics that name one another */
#define PMK_MAX_CONSTANTS 1000    /* that a caller gives */
#define PMK_MAX_METRICS 10000     /* in a set */

/* How much of the machine some counts cover. */
typedef enum pmk_scope {
    PMK_SCOPE_THREAD = 0,  /* tasks, a cgroup, or CPUs that need not make up whole cores */
    PMK_SCOPE_CORE = 1,    /* whole cores, with all their threads */
    PMK_SCOPE_PACKAGE = 2, /* whole packages */
    PMK_SCOPE_MACHINE = 3,
    PMK_SCOPE_UNKNOWN = 4 /* as in a saved file that does not say; no metric is refused for it */
} pmk_scope;

enum {
    PMK_METRIC_PORTABLE = 1 << 0,      /* it means the same on every CPU */
    PMK_METRIC_CORRECTED = 1 << 1,     /* the formula differs from the vendor's; `note` says why */
    PMK_METRIC_OUR_THRESHOLD = 1 << 2, /* the threshold is not the vendor's */
    PMK_METRIC_SPELLED_OUT = 1 << 3,   /* the description is only the name in words */
    PMK_METRIC_USER = 1 << 4,          /* the caller's own formula */
    PMK_METRIC_MACHINE = 1 << 5        /* in a set: it measures the whole machine, not the target */
};

/* The strings last as long as the context or, for the caller's own formula, as the set. */
typedef struct pmk_metric_info {
    size_t size;
    const char *name;
    int pmu;         /* the core PMU that it belongs to, or `perf` if it needs none */
    int level;       /* in the top-down tree, from 1; 0 if it is no node of it */
    pmk_scope scope; /* the least that its counts must cover */
    uint32_t flags;  /* PMK_METRIC_* */
    double scale;    /* the formula's value times this is the metric's, in `unit` */
    const char *formula;
    const char *unit; /* "" if it has none */
    const char *description;
    const char *groups;    /* separated by commas; "" if there are none */
    const char *parent;    /* this and the following are NULL where it has none */
    const char *threshold; /* a formula that holds when the value is worth attention */
    const char *sample;    /* the events to sample next, separated by spaces */
    const char *source;    /* where the formula comes from */
    const char *note;      /* where it only approximates, or why it was corrected */
    const char *advice;    /* what to try if this is a program's bottleneck */
} pmk_metric_info;

/* Walks the metrics of the context's machine. Set `cursor` to 0 first; each call moves it on, and
 * gives PMK_ERR_ARGUMENT past the last. A hybrid CPU has a set for each core type. */
PMK_API pmk_status pmk_metric_next(const pmk_context *context, uint64_t *cursor,
                                   pmk_metric_info *info);

/* One thread at a time may evaluate a set. It must not outlive its context. */
typedef struct pmk_metrics pmk_metrics;

typedef struct pmk_constant {
    const char *name; /* as in a formula, without the # */
    double value;     /* NaN if it is unknown */
} pmk_constant;

enum {
    /* The counts exist already. Each event is listed once, none is refused, and none is planned. */
    PMK_METRICS_NO_PLAN = 1 << 0,
    /* Flag nothing, and so save the events that only thresholds need. */
    PMK_METRICS_NO_THRESHOLDS = 1 << 1,
    /* Use our thresholds for the top-down nodes for which the vendor has none. */
    PMK_METRICS_OUR_THRESHOLDS = 1 << 2,
    /* The counts are another machine's, so take no constant from this one. */
    PMK_METRICS_NO_HOST_CONSTANTS = 1 << 3
};

/* Zero means the default in every field. */
typedef struct pmk_metrics_options {
    size_t size;                   /* sizeof(pmk_metrics_options) */
    const pmk_constant *constants; /* these overrule the machine's, and may add new names */
    size_t constant_count;
    pmk_scope scope; /* what the counts will cover */
    uint32_t flags;  /* PMK_METRICS_* */
    uint32_t levels; /* PMK_LEVEL_*, for events that name none. Default: user and kernel */
    uint32_t reserved;
    /* For the passes: its `flags` and `unavailable` are used. PMK_PLAN_SMT_ON and _OFF also set the
     * constant smt_on. May be NULL. */
    const pmk_plan_options *plan;
} pmk_metrics_options;

/* Compiles the metrics of `list`, whose items are separated by commas or line ends. An item is
 *
 *   - a metric, also by perf's name (tma_retiring); a group, such as TopdownL2; or `*` for all;
 *   - any of these after `PMU::`, for one core type of a hybrid CPU;
 *   - `NAME = FORMULA`, which later items may name in turn.
 *
 * A comment runs from "# " to the end of its line. A metric that is named twice is kept once. An
 * unknown name or a bad formula fails the call, and the error's span lies in `list`. A metric that
 * cannot be had on this machine, or in this scope, stays in the set, with the reason. `options` may
 * be NULL. */
PMK_API pmk_status pmk_metrics_new(const pmk_context *context, const char *list,
                                   const pmk_metrics_options *options, pmk_metrics **metrics,
                                   pmk_error *error);

/* Frees a set and everything that it handed out. Accepts NULL. */
PMK_API void pmk_metrics_free(pmk_metrics *metrics);

typedef struct pmk_metrics_info {
    size_t size;
    int metric_count;
    int event_count;
    int pass_count; /* sets of events that fit on the counters together; 0 with no plan */
    /* The constants that formulas can use, the unknown ones too. Keep them with saved counts. */
    int constant_count;
    const pmk_constant *constants;
    const pmk_context *context; /* this and the following are as they were given */
    pmk_scope scope;
    uint32_t levels;
} pmk_metrics_info;

PMK_API pmk_status pmk_metrics_get(const pmk_metrics *metrics, pmk_metrics_info *info);

/* Metric number `metric` of the set, in the order asked for. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_metrics_metric(const pmk_metrics *metrics, int metric,
                                      pmk_metric_info *info);

/* Event number `n` of those that a metric's formula reads, in the order in which it first names
 * them, as a number among the set's events; -1 past the last. */
PMK_API int pmk_metrics_input(const pmk_metrics *metrics, int metric, int n);

/* An event is listed once for each pass that needs it. A metric whose events fit in one pass has
 * them all in one pass, and is computed from that pass alone. */
typedef struct pmk_metric_event {
    size_t size;
    const char *name; /* what to count; on a hybrid CPU, as in cpu_core/NAME/ */
    const char *unit; /* of the amount that the set expects: "ns" for a time, "" for a count */
    int pass;         /* from 0; or -1 if there is no plan, or it is not to be counted */
    int group;        /* for `groups` in pmk_count_options and pmk_plan_options */
} pmk_metric_event;

/* Event number `event` of the set. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_metrics_event(const pmk_metrics *metrics, int event, pmk_metric_event *info);

/* Finds the set's events among the `count` strings in `names`, such as the rows of a saved file.
 * Sets `sources[e]` to the index of the name that gives event e, or to -1. The same name in any
 * letter case comes first, then any string that counts the same, such as `cycles` for the vendor's
 * name of that event. `sources` has room for every event. */
PMK_API pmk_status pmk_metrics_match(const pmk_metrics *metrics, const char *const *names,
                                     size_t count, int *sources, pmk_error *error);

typedef enum pmk_metric_state {
    PMK_METRIC_OK = 0,
    PMK_METRIC_NO_COUNT = 1,     /* it needs an event that has no count */
    PMK_METRIC_ZERO_DIVISOR = 2, /* or its value is too large for a double */
    PMK_METRIC_NO_CONSTANT = 3,  /* it needs a constant that is unknown */
    PMK_METRIC_UNAVAILABLE = 4   /* it cannot be had on this machine, or in this scope */
} pmk_metric_state;

enum {
    /* The value rests on the vendor's typical retire latency, not on a measured one. */
    PMK_METRIC_VALUE_DEFAULT_LATENCY = 1 << 0
};

typedef struct pmk_metric_value {
    double value;           /* NaN unless `state` is PMK_METRIC_OK */
    double counted_percent; /* the least share of the time that any of its events was counted */
    pmk_metric_state state;
    int cause;      /* the event or the constant that is missing, by its number in the set; or -1 */
    int flagged;    /* 1 past its threshold, 0 within it, -1 with no threshold or no answer */
    uint32_t flags; /* PMK_METRIC_VALUE_* */
    uint64_t reserved[2];
} pmk_metric_value;

/* Writes one value for each metric, and allocates nothing. `amounts` has one number for each event:
 * its count, scaled up to the whole time and times pmk_encoding.scale, or NaN if there is none.
 * `percents` has the share of the time that each was counted; NULL means 100 for all. Gives
 * PMK_ERR_TOO_SMALL if `capacity` is less than the number of metrics. */
PMK_API pmk_status pmk_metrics_evaluate(pmk_metrics *metrics, const double *amounts,
                                        const double *percents, pmk_metric_value *values,
                                        size_t capacity);

/* Gives PMK_OK if `value`, that of metric number `metric`, is a number, else says why it is not.
 * With a NULL `value` it tells beforehand whether the metric is PMK_METRIC_UNAVAILABLE. */
PMK_API pmk_status pmk_metrics_explain(const pmk_metrics *metrics, int metric,
                                       const pmk_metric_value *value, pmk_error *error);

/* Opens the set's events, stopped, as pmk_counters_open() does with PMK_COUNT_PARTIAL. Start, stop
 * and close them as any counters. The set's scope must be no wider than the target. */
PMK_API pmk_status pmk_metrics_open(const pmk_metrics *metrics, const pmk_count_options *options,
                                    pmk_counters **counters, pmk_error *error);

/* Evaluates the set on a reading of such counters, or on a part or a difference of readings.
 * `count` is the number of its events that are to be counted; these come first in a set. */
PMK_API pmk_status pmk_metrics_evaluate_counts(pmk_metrics *metrics, const pmk_value *counts,
                                               size_t count, pmk_metric_value *values,
                                               size_t capacity, pmk_error *error);

/* Reads counters that pmk_metrics_open() made for this set, and evaluates it. */
PMK_API pmk_status pmk_metrics_read(pmk_metrics *metrics, pmk_counters *counters,
                                    pmk_metric_value *values, size_t capacity, pmk_error *error);

#ifdef __cplusplus
}
#endif
#endif
