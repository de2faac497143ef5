/* A set of metrics, and the steps that make one:
 *
 *   metric_constants.c  gathers the machine's constants
 *   metric_select.c     reads the list, and picks the metrics that it names
 *   metric_resolve.c    turns their formulas into one draft program
 *   metric_events.c     keeps the distinct events that the formulas name
 *   metric_scope.c      refuses the metrics that would give a false answer
 *   metric_passes.c     packs the events into passes, keeping each metric's together
 *   metric_link.c       writes the final program, whose events are those of the passes
 *
 * All memory comes from the set's arena, which jumps out of pmk_metrics_new() if it has none. */
#ifndef PMK_API_METRIC_SET_H
#define PMK_API_METRIC_SET_H

#include "api/metrics/metric_catalog.h"
#include "metric/formula.h"

#define PMK_NO_OPERATION UINT32_MAX

/* A distinct event. */
struct pmk_input_event {
    uint32_t id;
    const char *name, *unit;
    const pmk_encoding *encoding; /* or NULL */
    const pmk_error *error;       /* why it cannot be counted, or NULL */
    double default_amount;        /* of a retire latency; else NaN */
    bool is_latency;
    /* What it counts: wall time; the target, on a core's counters or otherwise; or the machine. */
    enum { PMK_COUNTS_TIME, PMK_COUNTS_CORE, PMK_COUNTS_TARGET, PMK_COUNTS_MACHINE } counts;
    int counting_pmu; /* whose counters it takes, or -1 if it needs none */
};

/* An event in one pass. */
struct pmk_set_event {
    const struct pmk_input_event *input;
    int pass, group;
};

struct pmk_set_metric {
    pmk_metric_info info;
    const struct pmk_metric_pmu *pmu; /* while the set is being made */
    uint32_t value, threshold;        /* operations, or PMK_NO_OPERATION */
    pmk_scope threshold_scope;        /* the least that the metrics in its threshold need */
    const pmk_error *error;           /* why it is unavailable, or NULL */
    struct pmk_ids inputs;
};

struct pmk_metrics {
    const pmk_context *context;
    struct pmk_arena arena;
    pmk_metrics_options options; /* less its pointers */
    struct pmk_list metrics;     /* of pmk_set_metric */
    struct pmk_set_event *events;
    size_t event_count; /* those that are to be counted come first */
    int pass_count;
    pmk_constant *constants; /* first those of pmk_constant_id */
    size_t constant_count;
    struct pmk_program program;
    double *amounts; /* during an evaluation: the caller's, with the default latencies */
};

/* What is needed only while a set is being made. */
struct pmk_set_builder {
    pmk_metrics *set;
    const pmk_context *context;
    struct pmk_arena *arena;
    pmk_error *error; /* never NULL */
    pmk_plan_options plan;
    struct pmk_metric_pmu pmus[PMK_MAX_METRIC_PMUS];
    int pmu_count;
    struct pmk_program draft;        /* its events' ids are places in `inputs` */
    struct pmk_list inputs, reasons; /* a PMK_OP_MISSING's id is the place of its pmk_error */
    struct pmk_map inputs_by_name[PMK_MAX_METRIC_PMUS], inputs_by_bits;
    struct pmk_map formulas[PMK_MAX_METRIC_PMUS]; /* those already read, by name */
    struct pmk_map chosen[PMK_MAX_METRIC_PMUS];   /* the set's metrics, by name */
    struct pmk_walker walker;                     /* of the draft, once it is whole */
    pmk_encoding *encodings;                      /* room for one pass's, to show to the planner */
};

static inline bool pmk_is_planned(const pmk_metrics *set)
{
    return !(set->options.flags & PMK_METRICS_NO_PLAN);
}

static inline bool pmk_is_hybrid(const struct pmk_set_builder *builder)
{
    return builder->pmu_count > 2;
}

static inline const struct pmk_set_metric *pmk_metric_of(const pmk_metrics *set, int number)
{
    return set && number >= 0 && (size_t)number < set->metrics.count ? set->metrics.at[number]
                                                                     : NULL;
}

#define PMK_NEW(arena, type, count) ((type *)pmk_allocate(arena, (count) * sizeof(type)))

static inline const pmk_error *pmk_keep_error(struct pmk_arena *arena, const pmk_error *error)
{
    pmk_error *copy = PMK_NEW(arena, pmk_error, 1);
    *copy = *error;
    copy->start = copy->length = 0;
    return copy;
}

pmk_status pmk_gather_constants(struct pmk_set_builder *builder, const pmk_metrics_options *given);
/* The constant's place in the set, or -1. */
int pmk_find_constant(const pmk_metrics *set, const char *name);

pmk_status pmk_select_metrics(struct pmk_set_builder *builder, const char *list);
/* metric_unknown.c. The first gives the metric or group that `name` may be a typo for, or NULL. The
 * second's `pmu` is the prefix that the name had, or NULL. */
const char *pmk_nearest_metric(const struct pmk_set_builder *builder, const char *name);
pmk_status pmk_explain_unknown_metric(const struct pmk_set_builder *builder, const char *pmu,
                                      const char *name, struct pmk_span span);

/* Sets the operations of a metric of the data. */
void pmk_resolve_metric(struct pmk_set_builder *builder, struct pmk_set_metric *metric,
                        struct pmk_found_metric found);
/* The same for the caller's formula at `list[*at]`, as it reads on `metric->pmu`. Sets `needs_core`
 * if it would read otherwise on another type of core. */
pmk_status pmk_resolve_formula(struct pmk_set_builder *builder, struct pmk_set_metric *metric,
                               const char *list, size_t *at, bool *needs_core);

bool pmk_is_latency(const char *name);
/* The event that a formula of `pmu` means by `name`. It has an error if there is none. */
struct pmk_input_event *pmk_input_named(struct pmk_set_builder *builder,
                                        const struct pmk_metric_pmu *pmu, const char *name);
/* What its amounts are divided by to give the unit that formulas expect. */
double pmk_input_divisor(const struct pmk_input_event *input);

/* What is equal for two encodings that count the same. It has no padding. */
struct pmk_event_bits {
    int64_t pmu, type, cpu;
    uint64_t config[4], fixed_counters, flags, levels;
    double scale;
};
struct pmk_event_bits pmk_bits_of(const pmk_context *context, const pmk_encoding *encoding);

/* Sets the errors of the metrics that cannot be had, and drops the thresholds that cannot. */
void pmk_check_scopes(struct pmk_set_builder *builder);

/* Lists of inputs: each of `together` lies in one pass if it can. Gives the passes, as such
 * lists. */
struct pmk_list pmk_pack_passes(struct pmk_set_builder *builder, const struct pmk_list *together);
bool pmk_fit_one_pass(struct pmk_set_builder *builder, const struct pmk_list *lists);

pmk_status pmk_link_metrics(struct pmk_set_builder *builder);

#endif
