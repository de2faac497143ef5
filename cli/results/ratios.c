#include "results/ratios.h"

int results_bind_ratios(struct results_formulas *ratios, const pmk_context *context,
                        const struct results *results)
{
    if (!ratios->set) {
        pmk_metrics_options options = {.size = sizeof options,
                                       .scope = PMK_SCOPE_UNKNOWN,
                                       .flags = PMK_METRICS_NO_PLAN | PMK_METRICS_NO_THRESHOLDS |
                                                PMK_METRICS_NO_HOST_CONSTANTS};
        pmk_metrics *set;
        pmk_error error;
        /* With its PMU named, the CPU's own metrics need not be searched. */
        if (pmk_metrics_new(context, "perf::ratios", &options, &set, &error) != PMK_OK)
            return cli_report(&error, NULL);
        results_formulas_start(ratios, set);
    }
    return results_bind(ratios, results, true);
}

static void set_rates(const struct results *results, struct results_part *part)
{
    double seconds = part->key.region ? part->elapsed_s : results->elapsed.mean;
    for (size_t e = 0; e < part->count_capacity; e++) {
        struct results_count *count = &part->counts[e];
        bool has_rate = count->present && results_is_counted(count) && seconds > 0 &&
                        !(count->marks & PMK_VALUE_SNAPSHOT) &&
                        !results_is_time(&results->events[e]);
        count->ratio =
            has_rate ? (struct results_ratio){"per second", count->amount.mean / seconds, true}
                     : (struct results_ratio){0};
    }
}

/* A count of one core type's cycles, over the time spent on all cores, is no frequency. */
static bool saw_same_cores(const struct results_formulas *ratios,
                           const struct results_binding *binding, const struct results_part *part,
                           int metric, uint32_t marks)
{
    for (int n = 1, input; (input = pmk_metrics_input(ratios->set, metric, n)) >= 0; n++) {
        if (ratios->times[input] >= 0 || binding->events[input] < 0)
            continue;
        const struct results_count *count = results_count(part, (size_t)binding->events[input]);
        if (count && (count->marks ^ marks) & PMK_VALUE_SOME_CORES)
            return false;
    }
    return true;
}

/* A ratio stands beside the first event that its formula names. */
static void place_ratios(const struct results_formulas *ratios,
                         const struct results_binding *binding, struct results_part *part)
{
    for (int m = 0; m < ratios->info.metric_count; m++) {
        if (ratios->values[m].state != PMK_METRIC_OK)
            continue;
        int first = pmk_metrics_input(ratios->set, m, 0);
        int event = first < 0 ? -1 : binding->events[first];
        if (event < 0 || !results_is_counted(results_count(part, (size_t)event)))
            continue;
        struct results_count *count = &part->counts[event];
        if ((count->ratio.unit && !count->ratio.is_rate) ||
            !saw_same_cores(ratios, binding, part, m, count->marks))
            continue;
        pmk_metric_info info = {.size = sizeof info};
        pmk_metrics_metric(ratios->set, m, &info);
        count->ratio = (struct results_ratio){info.unit, ratios->values[m].value, false};
    }
}

void results_set_ratios(struct results_formulas *ratios, struct results *results)
{
    for (size_t p = 0; p < results->part_count; p++) {
        struct results_part *part = &results->parts[p];
        set_rates(results, part);
        for (size_t b = 0; b < ratios->binding_count; b++) {
            results_apply(ratios, &ratios->bindings[b], results, part);
            place_ratios(ratios, &ratios->bindings[b], part);
        }
    }
}
