/* Evaluates a set of metrics, and says why one has no value. */
#include "api/metrics/metric_set.h"

#include <math.h>

static void find_state(const struct pmk_program *program, uint32_t operation,
                       pmk_metric_value *value)
{
    const struct pmk_operation *cause = &program->operations[pmk_find_cause(program, operation)];
    bool is_leaf = cause->code == PMK_OP_EVENT || cause->code == PMK_OP_CONSTANT;
    value->value = NAN;
    value->cause = is_leaf ? (int)cause->id : -1;
    value->state = !is_leaf                      ? PMK_METRIC_ZERO_DIVISOR
                   : cause->code == PMK_OP_EVENT ? PMK_METRIC_NO_COUNT
                                                 : PMK_METRIC_NO_CONSTANT;
}

static void describe_inputs(const pmk_metrics *set, const struct pmk_set_metric *metric,
                            const double *amounts, const double *percents, pmk_metric_value *value)
{
    double least = 100;
    for (size_t i = 0; i < metric->inputs.count; i++) {
        uint32_t event = metric->inputs.at[i];
        if (amounts && !isnan(amounts[event]))
            least = percents && percents[event] < least ? percents[event] : least;
        else if (!isnan(set->amounts[event]))
            value->flags |= PMK_METRIC_VALUE_DEFAULT_LATENCY;
        else if (value->state)
            least = 0;
    }
    value->counted_percent = least;
}

pmk_status pmk_metrics_evaluate(pmk_metrics *metrics, const double *amounts, const double *percents,
                                pmk_metric_value *values, size_t capacity)
{
    if (!metrics || !values || (!amounts && metrics->event_count))
        return PMK_ERR_ARGUMENT;
    if (capacity < metrics->metrics.count)
        return PMK_ERR_TOO_SMALL;
    for (size_t i = 0; i < metrics->event_count; i++)
        metrics->amounts[i] =
            isnan(amounts[i]) ? metrics->events[i].input->default_amount : amounts[i];
    pmk_run_program(&metrics->program, metrics->amounts);
    const double *results = metrics->program.values;
    for (size_t i = 0; i < metrics->metrics.count; i++) {
        const struct pmk_set_metric *metric = metrics->metrics.at[i];
        pmk_metric_value *value = &values[i];
        *value = (pmk_metric_value){NAN, 0, PMK_METRIC_UNAVAILABLE, -1, -1, 0, {0}};
        if (metric->error)
            continue;
        value->state = PMK_METRIC_OK;
        value->value = results[metric->value] * metric->info.scale;
        if (!isfinite(value->value))
            find_state(&metrics->program, metric->value, value);
        if (metric->threshold != PMK_NO_OPERATION && !isnan(results[metric->threshold]))
            value->flagged = results[metric->threshold] != 0;
        describe_inputs(metrics, metric, amounts, percents, value);
    }
    return PMK_OK;
}

static pmk_status explain_missing(const pmk_metrics *set, const pmk_metric_value *value,
                                  pmk_error *error)
{
    size_t cause = (size_t)value->cause;
    if (value->state == PMK_METRIC_NO_COUNT && cause < set->event_count)
        return pmk_fail(error, PMK_ERR_NO_VALUE, "%s was not counted",
                        set->events[cause].input->name);
    if (value->state != PMK_METRIC_NO_CONSTANT || cause >= set->constant_count)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the value is not one of this set");
    const char *name = set->constants[cause].name;
    pmk_error_set(error, PMK_ERR_NO_VALUE, (struct pmk_span){0}, 0, "the constant %s is unknown",
                  name);
    pmk_hint(error, "give it with --const %s=VALUE", name);
    return PMK_ERR_NO_VALUE;
}

pmk_status pmk_metrics_explain(const pmk_metrics *metrics, int metric,
                               const pmk_metric_value *value, pmk_error *error)
{
    const struct pmk_set_metric *it = pmk_metric_of(metrics, metric);
    if (!it)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the set has no metric number %d", metric);
    if (it->error && error)
        *error = *it->error;
    if (it->error || !value || value->state == PMK_METRIC_OK)
        return it->error ? it->error->code : PMK_OK;
    return value->state == PMK_METRIC_ZERO_DIVISOR
               ? pmk_fail(error, PMK_ERR_NO_VALUE, "division by zero")
               : explain_missing(metrics, value, error);
}
