/* Why a name is that of no metric here: a typo, an event's name, or another CPU's metric. */
#include "api/metrics/metric_set.h"
#include "base/guess.h"

static void guess_among_groups(struct pmk_arena *arena, struct pmk_guess *guess, const char *groups)
{
    for (size_t length; *groups; groups += length + (groups[length] == ',')) {
        length = strcspn(groups, ",");
        pmk_guess_try(guess, pmk_copy_string(arena, groups, length));
    }
}

const char *pmk_nearest_metric(const struct pmk_set_builder *builder, const char *name)
{
    struct pmk_guess guess = {.typed = name, .length = strlen(name)};
    for (int pmu = 0; pmu < builder->pmu_count; pmu++) {
        uint64_t cursor = 0;
        for (struct pmk_found_metric it;
             (it = pmk_next_metric(builder->context, &builder->pmus[pmu], &cursor)).record;) {
            if (!pmk_is_listed(it))
                continue;
            pmk_guess_try(&guess, pmk_found_text(it, PMK_TEXT_NAME));
            guess_among_groups(builder->arena, &guess, pmk_found_text(it, PMK_TEXT_GROUPS));
        }
    }
    return guess.best;
}

static bool list_has(const struct pmk_table *table, const struct pmk_metric_list *list,
                     const char *name)
{
    for (uint32_t i = 0; i < list->count; i++) {
        struct pmk_found_metric it = {table, pmk_metric_at(table, list->in_order, i), NULL};
        if (pmk_is_listed(it) && (pmk_same_name(pmk_found_text(it, PMK_TEXT_NAME), name) ||
                                  pmk_has_group(pmk_found_text(it, PMK_TEXT_GROUPS), name)))
            return true;
    }
    return false;
}

static const char *other_models(const char *name, struct pmk_name_list *models)
{
    const struct pmk_table *table = pmk_builtin_table();
    const struct pmk_metric_list *lists = pmk_at(table, table->metric_lists);
    for (uint32_t i = 0; i < table->metric_list_count; i++)
        if (list_has(table, &lists[i], name) ||
            list_has(table, &lists[i], pmk_without_perf_prefix(name)))
            pmk_name_list_add(models, pmk_at(table, lists[i].model));
    return models->count ? pmk_name_list_finish(models) : NULL;
}

pmk_status pmk_explain_unknown_metric(const struct pmk_set_builder *builder, const char *pmu,
                                      const char *name, struct pmk_span span)
{
    pmk_error *error = builder->error;
    struct pmk_name_list models = {0};
    const char *others = other_models(name, &models);
    if (others) {
        bool has_one_model =
            !pmk_is_hybrid(builder) && strcmp(builder->pmus[0].model, PMK_ANY_CORE) != 0;
        const char *cpu = has_one_model ? builder->pmus[0].model : "this CPU";
        pmk_error_set(error, PMK_ERR_UNKNOWN_METRIC, span, 0,
                      "%.80s has no metric or group \"%.80s\"", pmu ? pmu : cpu, name);
        pmk_hint(error, "these models have it: %s", others);
        return PMK_ERR_UNKNOWN_METRIC;
    }
    pmk_error_set(error, PMK_ERR_UNKNOWN_METRIC, span, 0, "no metric or group is named \"%.80s\"",
                  name);
    const char *nearest = pmk_nearest_metric(builder, pmk_without_perf_prefix(name));
    if (!pmk_encode(builder->context, name, NULL, &(pmk_encoding){0}, NULL))
        pmk_hint(error, "it is an event: count it with -e, or give it a formula, NAME = FORMULA");
    else if (nearest)
        pmk_hint(error, "did you mean %s?", nearest);
    else
        pmk_hint(error, "\"pmukit list --metrics PATTERN\" searches the metrics");
    return PMK_ERR_UNKNOWN_METRIC;
}
