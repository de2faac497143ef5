#include "api/metrics/metric_catalog.h"

#include "base/sized.h"

enum { TABLE_SHIFT = 32, PMU_SHIFT = 48 }; /* in a cursor, above the place in one table's list */

static bool is_core_type(const struct pmk_model *model)
{
    const uint32_t other = PMK_TRAIT_ARCHITECTURAL | PMK_TRAIT_DEPRECATED | PMK_TRAIT_IF_EXPORTED;
    return model->kind == PMK_KIND_CORE && !(model->traits & other);
}

int pmk_metric_pmus(const pmk_context *context, struct pmk_metric_pmu pmus[PMK_MAX_METRIC_PMUS])
{
    int count = 0;
    for (size_t i = 0; i < context->candidate_count && count < PMK_MAX_CORE_TYPES; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_model *model = candidate->unit.model;
        if (is_core_type(model) && pmk_box_is_present(context, candidate, 0))
            pmus[count++] = (struct pmk_metric_pmu){pmk_at(model, model->name),
                                                    candidate->unit.first_pmu, true};
    }
    /* The kernel's generic events may still count on a CPU that has no model. */
    int perf = pmk_unit_named_string(context, "perf").first_pmu;
    if (!count)
        pmus[count++] = (struct pmk_metric_pmu){PMK_ANY_CORE, perf, true};
    pmus[count] = (struct pmk_metric_pmu){"perf", perf, false};
    return count + 1;
}

static const struct pmk_metric_list *list_in(const pmk_context *context, size_t table,
                                             const struct pmk_metric_pmu *pmu)
{
    const struct pmk_table *it = context->tables[table].table;
    const struct pmk_metric_list *list = pmk_find_metric_list(it, pmu->model);
    return list || !pmu->is_core ? list : pmk_find_metric_list(it, PMK_ANY_CORE);
}

static const struct pmk_metric *record_in(const pmk_context *context, size_t table,
                                          const struct pmk_metric_pmu *pmu, const char *name)
{
    const struct pmk_metric_list *list = list_in(context, table, pmu);
    return list ? pmk_find_metric(context->tables[table].table, list, name) : NULL;
}

struct pmk_found_metric pmk_metric_named(const pmk_context *context,
                                         const struct pmk_metric_pmu *pmu, const char *name)
{
    const struct pmk_metric *built_in = record_in(context, 0, pmu, name);
    /* A newer file from the vendor is likely to have the error that we have corrected. */
    bool corrected = built_in && built_in->flags & PMK_METRIC_CORRECTED;
    for (size_t i = context->table_count; !corrected && --i;) {
        const struct pmk_metric *record = record_in(context, i, pmu, name);
        if (record)
            return (struct pmk_found_metric){context->tables[i].table, record, built_in};
    }
    return (struct pmk_found_metric){context->tables[0].table, built_in, NULL};
}

/* A pack's metric takes the place of the one that it replaces, so that the tree stays in order. */
struct pmk_found_metric pmk_next_metric(const pmk_context *context,
                                        const struct pmk_metric_pmu *pmu, uint64_t *cursor)
{
    for (size_t table; (table = (size_t)(*cursor >> TABLE_SHIFT)) < context->table_count;) {
        const struct pmk_metric_list *list = list_in(context, table, pmu);
        if (!list || (uint32_t)*cursor >= list->count) {
            *cursor = (uint64_t)(table + 1) << TABLE_SHIFT;
            continue;
        }
        struct pmk_found_metric found = {.table = context->tables[table].table};
        found.record = pmk_metric_at(found.table, list->in_order, (uint32_t)(*cursor)++);
        if (context->table_count == 1)
            return found;
        const char *name = pmk_found_text(found, PMK_TEXT_NAME);
        size_t first = 0;
        while (first < table && !record_in(context, first, pmu, name))
            first++;
        found = pmk_metric_named(context, pmu, name);
        if (first == table && found.record)
            return found;
    }
    return (struct pmk_found_metric){0};
}

/* The vendors' files lack what is ours to say, so a pack's metric keeps the built-in one's. */
static const char *own_or_built_in(struct pmk_found_metric metric, enum pmk_metric_text text)
{
    const char *own = pmk_found_text(metric, text);
    return own || !metric.built_in ? own
                                   : pmk_metric_text(pmk_builtin_table(), metric.built_in, text);
}

pmk_metric_info pmk_describe_metric(struct pmk_found_metric metric, int pmu, bool our_threshold)
{
    const struct pmk_metric *record = metric.record;
    pmk_metric_info info = {
        .name = pmk_found_text(metric, PMK_TEXT_NAME),
        .pmu = pmu,
        .level = record->level,
        .scope = record->scope,
        .flags = (record->flags & ~(uint32_t)PMK_METRIC_HIDDEN) |
                 (metric.built_in ? metric.built_in->flags & PMK_METRIC_PORTABLE : 0),
        .formula = pmk_found_text(metric, PMK_TEXT_FORMULA),
        .unit = pmk_found_text(metric, PMK_TEXT_UNIT),
        .description = pmk_found_text(metric, PMK_TEXT_DESCRIPTION),
        .groups = pmk_found_text(metric, PMK_TEXT_GROUPS),
        .parent = pmk_found_text(metric, PMK_TEXT_PARENT),
        .threshold = pmk_found_text(metric, PMK_TEXT_THRESHOLD),
        .sample = pmk_found_text(metric, PMK_TEXT_SAMPLE),
        .source = pmk_found_text(metric, PMK_TEXT_SOURCE),
        .note = pmk_found_text(metric, PMK_TEXT_NOTE),
        .advice = own_or_built_in(metric, PMK_TEXT_ADVICE),
    };
    memcpy(&info.scale, &record->scale, sizeof info.scale);
    if (!info.threshold && our_threshold) {
        info.threshold = own_or_built_in(metric, PMK_TEXT_OUR_THRESHOLD);
        info.flags |= info.threshold ? PMK_METRIC_OUR_THRESHOLD : 0;
    }
    return info;
}

pmk_status pmk_metric_next(const pmk_context *context, uint64_t *cursor, pmk_metric_info *info)
{
    struct pmk_metric_pmu pmus[PMK_MAX_METRIC_PMUS];
    if (!context || !cursor)
        return PMK_ERR_ARGUMENT;
    uint64_t count = (uint64_t)pmk_metric_pmus(context, pmus);
    uint64_t place = *cursor & pmk_low_bits(PMU_SHIFT);
    for (uint64_t i = *cursor >> PMU_SHIFT; i < count; i++, place = 0) {
        for (struct pmk_found_metric it;
             (it = pmk_next_metric(context, &pmus[i], &place)).record;) {
            if (!pmk_is_listed(it))
                continue;
            pmk_metric_info ours = pmk_describe_metric(it, pmus[i].pmu, true);
            *cursor = i << PMU_SHIFT | place;
            return pmk_sized_write(info, &ours, sizeof ours);
        }
    }
    return PMK_ERR_ARGUMENT;
}
