/* Says what each name in a formula means, and so reads the formulas into the draft program. */
#include "api/metrics/metric_set.h"
#include "base/guess.h"

#include <math.h>

/* One formula, while it is being read. */
struct reading {
    struct pmk_set_builder *builder;
    const struct pmk_metric_pmu *pmu;
    bool is_own;     /* it is the caller's, so an unknown name is a mistake */
    bool needs_core; /* it has named an event or a metric of the core */
    pmk_scope scope; /* the widest that the metrics which it names need */
};

static pmk_status resolve(void *state, const struct pmk_formula_name *name, uint32_t *operation,
                          pmk_error *error);

static uint32_t add_missing(struct pmk_set_builder *builder, const pmk_error *error)
{
    pmk_list_add(builder->arena, &builder->reasons, pmk_keep_error(builder->arena, error));
    return pmk_add_leaf(&builder->draft, PMK_OP_MISSING, (uint32_t)builder->reasons.count - 1);
}

static uint32_t with_number(struct pmk_program *program, uint32_t operation, uint32_t code,
                            double number)
{
    if (number == 1)
        return operation;
    struct pmk_operation scaled = {code, {{operation, pmk_add_number(program, number)}}};
    return pmk_add_operation(program, scaled);
}

/* A formula of the data that cannot be read becomes an operation that says why. */
static uint32_t read_stored(struct reading *reading, const char *formula, int depth)
{
    struct pmk_set_builder *builder = reading->builder;
    struct pmk_formula_reader reader = {&builder->draft, resolve, NULL, reading, depth};
    uint32_t operation;
    return pmk_read_whole_formula(&reader, formula, &operation, builder->error)
               ? add_missing(builder, builder->error)
               : operation;
}

/* The operation for a metric's value before its scale. */
static uint32_t stored_value(struct pmk_set_builder *builder, const struct pmk_metric_pmu *pmu,
                             struct pmk_found_metric metric, int depth)
{
    struct pmk_map *known = &builder->formulas[pmu - builder->pmus];
    const char *name = pmk_found_text(metric, PMK_TEXT_NAME);
    const char *reason = pmk_found_text(metric, PMK_TEXT_UNAVAILABLE);
    uint32_t *operation = pmk_map_get(known, name);
    if (operation)
        return *operation;
    operation = PMK_NEW(builder->arena, uint32_t, 1);
    if (reason) {
        pmk_error_set(builder->error, PMK_ERR_UNSUPPORTED, (struct pmk_span){0}, 0, "%s", reason);
        *operation = add_missing(builder, builder->error);
    } else {
        *operation = read_stored(&(struct reading){.builder = builder, .pmu = pmu},
                                 pmk_found_text(metric, PMK_TEXT_FORMULA), depth);
    }
    pmk_map_put(builder->arena, known, name, operation);
    return *operation;
}

/* The core's own PMU, then `perf`. */
static const struct pmk_metric_pmu *next_to_search(const struct reading *reading,
                                                   const struct pmk_metric_pmu *previous)
{
    const struct pmk_metric_pmu *last = reading->builder->pmus + reading->builder->pmu_count - 1;
    return !previous ? reading->pmu : previous == last ? NULL : last;
}

static const struct pmk_set_metric *own_metric(const struct reading *reading,
                                               const struct pmk_metric_pmu *pmu, const char *name)
{
    const struct pmk_set_builder *builder = reading->builder;
    const struct pmk_set_metric *it = pmk_map_get(&builder->chosen[pmu - builder->pmus], name);
    return reading->is_own && it && it->info.flags & PMK_METRIC_USER ? it : NULL;
}

static struct pmk_found_metric stored_metric(const struct reading *reading,
                                             const struct pmk_metric_pmu *pmu, const char *name)
{
    const pmk_context *context = reading->builder->context;
    struct pmk_found_metric found = pmk_metric_named(context, pmu, name);
    if (!found.record && reading->is_own)
        found = pmk_metric_named(context, pmu, pmk_without_perf_prefix(name));
    return pmk_is_latency(name) ? (struct pmk_found_metric){0} : found;
}

static uint32_t note_use(struct reading *reading, const struct pmk_metric_pmu *pmu, pmk_scope scope,
                         uint32_t operation)
{
    reading->needs_core |= pmu->is_core;
    reading->scope = scope > reading->scope ? scope : reading->scope;
    return operation;
}

/* The caller's own metrics hide the data's. */
static uint32_t resolve_metric(struct reading *reading, const struct pmk_formula_name *name)
{
    for (const struct pmk_metric_pmu *pmu = NULL; (pmu = next_to_search(reading, pmu));) {
        const struct pmk_set_metric *own = own_metric(reading, pmu, name->text);
        if (own)
            return note_use(reading, pmu, own->info.scope, own->value);
    }
    for (const struct pmk_metric_pmu *pmu = NULL; (pmu = next_to_search(reading, pmu));) {
        struct pmk_found_metric found = stored_metric(reading, pmu, name->text);
        if (!found.record)
            continue;
        uint32_t value = stored_value(reading->builder, pmu, found, name->depth);
        double scale = reading->is_own ? pmk_describe_metric(found, 0, false).scale : 1;
        return note_use(reading, pmu, found.record->scope,
                        with_number(&reading->builder->draft, value, PMK_OP_MULTIPLY, scale));
    }
    return PMK_NO_OPERATION;
}

/* Whether the error is the string's fault, and not that of the machine or of the user's rights. */
static bool is_mistake(const pmk_error *error)
{
    return error && error->code >= PMK_ERR_SYNTAX && error->code != PMK_ERR_ABSENT_PMU &&
           error->code != PMK_ERR_NO_FIT;
}

static pmk_status blame(const struct reading *reading, const struct pmk_formula_name *name,
                        const pmk_error *cause, pmk_error *error)
{
    bool unknown = cause->code == PMK_ERR_UNKNOWN_EVENT && name->kind == PMK_NAME_BARE;
    const char *nearest = unknown ? pmk_nearest_metric(reading->builder, name->text) : NULL;
    *error = *cause;
    if (unknown) {
        pmk_error_set(error, cause->code, name->span, 0, "no metric or event is named \"%.80s\"",
                      name->text);
        if (nearest && !strstr(cause->hint, "did you mean"))
            pmk_hint(error, "did you mean %s?", nearest);
        else
            pmk_hint(error, "%s", cause->hint);
    }
    error->start = name->span.start;
    error->length = name->span.length;
    return error->code;
}

/* Saved counts may have any name, so with no plan an event need not be one that we know. */
static pmk_status resolve_event(struct reading *reading, const struct pmk_formula_name *name,
                                uint32_t *operation, pmk_error *error)
{
    struct pmk_set_builder *builder = reading->builder;
    const struct pmk_input_event *input = pmk_input_named(builder, reading->pmu, name->text);
    if (name->kind == PMK_NAME_HAS_EVENT) {
        *operation = pmk_add_number(&builder->draft, input->encoding != NULL);
        return PMK_OK;
    }
    if (reading->is_own && pmk_is_planned(builder->set) && is_mistake(input->error))
        return blame(reading, name, input->error, error);
    reading->needs_core |= input->counts == PMK_COUNTS_CORE &&
                           !(pmk_is_hybrid(builder) && pmk_same_name(input->name, name->text));
    *operation =
        with_number(&builder->draft, pmk_add_leaf(&builder->draft, PMK_OP_EVENT, input->id),
                    PMK_OP_DIVIDE, pmk_input_divisor(input));
    return PMK_OK;
}

static pmk_status resolve_constant(struct pmk_set_builder *builder,
                                   const struct pmk_formula_name *name, uint32_t *operation,
                                   pmk_error *error)
{
    int at = pmk_find_constant(builder->set, name->text);
    if (at < 0) {
        struct pmk_name_list names = {0};
        for (size_t i = 0; i < builder->set->constant_count; i++)
            pmk_name_list_add(&names, builder->set->constants[i].name);
        pmk_error_set(error, PMK_ERR_UNKNOWN_METRIC, name->span, 0,
                      "no constant is named \"%.80s\"", name->text);
        pmk_hint(error, "there are %s; --const NAME=VALUE adds one", pmk_name_list_finish(&names));
        return PMK_ERR_UNKNOWN_METRIC;
    }
    double value = builder->set->constants[at].value;
    *operation = isnan(value) ? pmk_add_leaf(&builder->draft, PMK_OP_CONSTANT, (uint32_t)at)
                              : pmk_add_number(&builder->draft, value);
    return PMK_OK;
}

static pmk_status resolve(void *state, const struct pmk_formula_name *name, uint32_t *operation,
                          pmk_error *error)
{
    struct reading *reading = state;
    if (name->kind == PMK_NAME_CONSTANT)
        return resolve_constant(reading->builder, name, operation, error);
    *operation = name->kind == PMK_NAME_BARE ? resolve_metric(reading, name) : PMK_NO_OPERATION;
    return *operation == PMK_NO_OPERATION ? resolve_event(reading, name, operation, error) : PMK_OK;
}

static bool knows(void *state, const char *text)
{
    const struct reading *reading = state;
    for (const struct pmk_metric_pmu *pmu = NULL; (pmu = next_to_search(reading, pmu));)
        if (own_metric(reading, pmu, text) || stored_metric(reading, pmu, text).record)
            return true;
    return !pmk_encode(reading->builder->context, text, NULL, &(pmk_encoding){0}, NULL);
}

void pmk_resolve_metric(struct pmk_set_builder *builder, struct pmk_set_metric *metric,
                        struct pmk_found_metric found)
{
    metric->value = stored_value(builder, metric->pmu, found, 0);
    if (!metric->info.threshold || builder->set->options.flags & PMK_METRICS_NO_THRESHOLDS)
        return;
    struct reading reading = {.builder = builder, .pmu = metric->pmu};
    metric->threshold = read_stored(&reading, metric->info.threshold, 0);
    metric->threshold_scope = reading.scope;
}

pmk_status pmk_resolve_formula(struct pmk_set_builder *builder, struct pmk_set_metric *metric,
                               const char *list, size_t *at, bool *needs_core)
{
    struct reading reading = {builder, metric->pmu, true, false, 0};
    struct pmk_formula_reader reader = {&builder->draft, resolve, knows, &reading, 0};
    size_t start = *at;
    pmk_status status = pmk_read_formula(&reader, list, at, &metric->value, builder->error);
    size_t end = *at;
    while (end > start && strchr(" \t\r", list[end - 1]))
        end--;
    metric->info.formula = pmk_copy_string(builder->arena, list + start, end - start);
    metric->info.scope = reading.scope;
    *needs_core = reading.needs_core;
    return status;
}
