#include "results/metrics.h"

#include "results/buffer.h"

#include <stdlib.h>

struct results_reason {
    pmk_metric_state state;
    int cause;
    pmk_error error;
};

/* Any set lists all the constants, so the smallest will do. */
void results_take_host_constants(const pmk_context *context, struct results_constants *constants)
{
    pmk_metrics_options options = {.size = sizeof options,
                                   .constants = constants->items,
                                   .constant_count = constants->count,
                                   .flags = PMK_METRICS_NO_PLAN};
    pmk_metrics_info info = {.size = sizeof info};
    pmk_metrics *set;
    if (pmk_metrics_new(context, "one = 1", &options, &set, NULL) != PMK_OK)
        cli_out_of_memory();
    pmk_metrics_get(set, &info);
    for (int i = 0; i < info.constant_count; i++)
        results_set_constant(constants, info.constants[i].name, info.constants[i].value);
    pmk_metrics_free(set);
}

/* Shows only the line of the list that holds the fault. */
static int refuse_list(pmk_error *error, const char *list)
{
    size_t start = error->length ? error->start : 0;
    while (start && list[start - 1] != '\n')
        start--;
    char *line = cli_copy(list + start, strcspn(list + start, "\n"));
    error->start -= start;
    cli_report(error, error->length ? line : NULL);
    free(line);
    return CLI_FAILED;
}

static bool spans_core_types(const struct results_metrics *metrics, const pmk_context *context)
{
    int seen = -1;
    for (size_t m = 0; m < metrics->count; m++) {
        int pmu = metrics->items[m].info.pmu;
        if (pmu == seen || cli_pmu_info(context, pmu).kind != PMK_KIND_CORE)
            continue;
        if (seen >= 0)
            return true;
        seen = pmu;
    }
    return false;
}

static bool has_namesake(const struct results_metrics *metrics, size_t metric)
{
    for (size_t m = 0; m < metrics->count; m++)
        if (m != metric &&
            pmk_same_name(metrics->items[m].info.name, metrics->items[metric].info.name))
            return true;
    return false;
}

/* The package's power is listed with one type of core, but it is not that type's power. */
static void name_metrics(struct results_metrics *metrics, const pmk_context *context)
{
    bool is_hybrid = spans_core_types(metrics, context);
    for (size_t m = 0; m < metrics->count; m++) {
        struct results_metric *metric = &metrics->items[m];
        pmk_pmu_info pmu = cli_pmu_info(context, metric->info.pmu);
        struct buffer name = {0};
        if (is_hybrid && pmu.kind == PMK_KIND_CORE &&
            (metric->info.scope != PMK_SCOPE_PACKAGE || has_namesake(metrics, m)))
            buffer_addf(&name, "%s::", pmu.name);
        buffer_add(&name, metric->info.name);
        metric->name = buffer_text(&name);
        metric->pmu = pmu.name;
    }
}

int results_metrics_new(struct results_metrics *metrics, const pmk_context *context,
                        const char *list, const pmk_metrics_options *options)
{
    pmk_metrics *set;
    pmk_error error;
    *metrics = (struct results_metrics){0};
    if (pmk_metrics_new(context, list, options, &set, &error) != PMK_OK)
        return refuse_list(&error, list);
    results_formulas_start(&metrics->formulas, set);
    metrics->count = (size_t)metrics->formulas.info.metric_count;
    metrics->items = cli_allocate(metrics->count, sizeof *metrics->items);
    for (size_t m = 0; m < metrics->count; m++) {
        metrics->items[m].info.size = sizeof(pmk_metric_info);
        pmk_metrics_metric(set, (int)m, &metrics->items[m].info);
    }
    name_metrics(metrics, context);
    return CLI_OK;
}

void results_metrics_free(struct results_metrics *metrics)
{
    for (size_t m = 0; m < metrics->count; m++) {
        free(metrics->items[m].name);
        free(metrics->items[m].reason);
    }
    free(metrics->items);
    results_formulas_free(&metrics->formulas);
    *metrics = (struct results_metrics){0};
}

static int input_of(const struct results_metrics *metrics, size_t metric, int n)
{
    return pmk_metrics_input(metrics->formulas.set, (int)metric, n);
}

static int count_missing(const struct results_metrics *metrics, const struct results *results,
                         size_t metric, size_t binding)
{
    const struct results_formulas *formulas = &metrics->formulas;
    int missing = 0;
    for (int n = 0, input; (input = input_of(metrics, metric, n)) >= 0; n++)
        missing += !results_has_input(formulas, &formulas->bindings[binding], results, input);
    return missing;
}

bool results_has_inputs(const struct results_metrics *metrics, const struct results *results,
                        size_t metric)
{
    return !count_missing(metrics, results, metric, metrics->items[metric].binding);
}

/* The event of the same name as `event` that was counted in `pass`, or -1. */
static int copy_in_pass(const struct results *results, int event, int pass)
{
    int copy = results_find_event(results, results->events[event].name);
    while (copy >= 0 && results->events[copy].pass != pass)
        copy = results->events[copy].next_copy;
    return copy;
}

static bool fits_pass(const struct results_metrics *metrics, const struct results *results,
                      size_t metric, int pass)
{
    const int *events = metrics->formulas.bindings[metrics->items[metric].binding].events;
    for (int n = 0, input; (input = input_of(metrics, metric, n)) >= 0; n++)
        if (events[input] >= 0 && copy_in_pass(results, events[input], pass) < 0)
            return false;
    return true;
}

/* The binding that is like number `base`, but takes the events of `pass` where there are some. */
static size_t binding_for_pass(struct results_formulas *formulas, const struct results *results,
                               size_t base, int pass)
{
    for (size_t b = 0; b < formulas->binding_count; b++)
        if (formulas->bindings[b].pass == pass &&
            strcmp(formulas->bindings[b].filter, formulas->bindings[base].filter) == 0)
            return b;
    struct results_binding *binding = results_add_binding(formulas);
    const struct results_binding *like = &formulas->bindings[base];
    memcpy(binding->filter, like->filter, sizeof like->filter);
    binding->pass = pass;
    for (int e = 0; e < formulas->info.event_count; e++) {
        int copy = like->events[e] < 0 ? -1 : copy_in_pass(results, like->events[e], pass);
        binding->events[e] = copy < 0 ? like->events[e] : copy;
    }
    return formulas->binding_count - 1;
}

static void prefer_one_pass(struct results_metrics *metrics, const struct results *results,
                            size_t metric)
{
    size_t *binding = &metrics->items[metric].binding;
    int first = input_of(metrics, metric, 0);
    int copy = first < 0 ? -1 : metrics->formulas.bindings[*binding].events[first];
    for (; copy >= 0; copy = results->events[copy].next_copy) {
        int pass = results->events[copy].pass;
        if (pass >= 0 && fits_pass(metrics, results, metric, pass)) {
            *binding = binding_for_pass(&metrics->formulas, results, *binding, pass);
            return;
        }
    }
}

int results_metrics_match(struct results_metrics *metrics, const struct results *results)
{
    if (!metrics->count)
        return CLI_OK;
    if (results_bind(&metrics->formulas, results, false) != CLI_OK)
        return CLI_FAILED;
    size_t filters = metrics->formulas.binding_count;
    for (size_t m = 0; m < metrics->count; m++) {
        size_t *best = &metrics->items[m].binding;
        *best = 0;
        for (size_t b = 1; b < filters; b++)
            if (count_missing(metrics, results, m, b) < count_missing(metrics, results, m, *best))
                *best = b;
        prefer_one_pass(metrics, results, m);
    }
    return CLI_OK;
}

/* A metric has no row in a part that lacks its counters, as a small core lacks a big core's. */
static struct results_value value_of(const struct results_metrics *metrics,
                                     const struct results_part *part, size_t metric)
{
    const struct results_formulas *formulas = &metrics->formulas;
    const struct results_binding *binding = &formulas->bindings[metrics->items[metric].binding];
    struct results_value value = {
        .present = true, .missing = -1, .result = formulas->values[metric]};
    for (int n = 0, input; (input = input_of(metrics, metric, n)) >= 0; n++) {
        int event = binding->events[input];
        const struct results_count *count = event < 0 ? NULL : results_count(part, (size_t)event);
        if (count)
            value.marks |= count->marks & ~(uint32_t)(PMK_VALUE_WALL_TIME | PMK_VALUE_SNAPSHOT);
        else if (event >= 0 && value.result.state == PMK_METRIC_NO_COUNT)
            value.present = false;
    }
    if (strcmp(binding->filter, "u") == 0)
        value.marks |= PMK_VALUE_USER_ONLY;
    if (value.result.state == PMK_METRIC_NO_COUNT && value.result.cause >= 0)
        value.missing = binding->events[value.result.cause];
    return value;
}

static void evaluate_part(struct results_metrics *metrics, const struct results *results,
                          struct results_part *part)
{
    struct results_formulas *formulas = &metrics->formulas;
    free(part->values);
    part->values = cli_allocate(metrics->count, sizeof *part->values);
    for (size_t b = 0; b < formulas->binding_count; b++) {
        bool is_applied = false;
        for (size_t m = 0; m < metrics->count; m++) {
            if (metrics->items[m].binding != b)
                continue;
            if (!is_applied)
                results_apply(formulas, &formulas->bindings[b], results, part);
            is_applied = true;
            part->values[m] = value_of(metrics, part, m);
        }
    }
}

void results_evaluate(struct results_metrics *metrics, struct results *results)
{
    results->metrics = metrics;
    for (size_t p = 0; metrics->count && p < results->part_count; p++)
        evaluate_part(metrics, results, &results->parts[p]);
    /* A metric that no part can give must still say so. */
    for (size_t m = 0; results->part_count && m < metrics->count; m++) {
        size_t p = 0;
        while (p < results->part_count && !results->parts[p].values[m].present)
            p++;
        results->parts[0].values[m].present |= p == results->part_count;
    }
}

static void explain(const struct results *results, size_t metric, const struct results_value *value,
                    pmk_error *error)
{
    pmk_metrics_explain(results->metrics->formulas.set, (int)metric, &value->result, error);
    const struct results_event *event =
        value->missing < 0 ? NULL : &results->events[value->missing];
    if (!event || !event->error || results->metrics->has_noted_causes)
        return;
    /* A cause that names the event says all that there is to say. */
    size_t kept = strstr(event->error->message, event->name) ? 0 : strlen(error->message);
    struct pmk_text text = pmk_text_start(error->message + kept, sizeof error->message - kept);
    pmk_text_addf(&text, "%s%s", kept ? ": " : "", event->error->message);
    memcpy(error->hint, event->error->hint, sizeof error->hint);
}

/* A metric mostly fails in the same way in every part and interval, so its last reason is kept. */
bool results_explain(const struct results *results, size_t metric,
                     const struct results_value *value, pmk_error *error)
{
    if (value->result.state == PMK_METRIC_OK)
        return false;
    if (value->missing >= 0 && results->events[value->missing].error) {
        explain(results, metric, value, error);
        return true;
    }
    struct results_reason **last = &results->metrics->items[metric].reason;
    if (!*last)
        *last = cli_allocate(1, sizeof **last);
    if ((*last)->state != value->result.state || (*last)->cause != value->result.cause)
        explain(results, metric, value, &(*last)->error);
    (*last)->state = value->result.state;
    (*last)->cause = value->result.cause;
    *error = (*last)->error;
    return true;
}
