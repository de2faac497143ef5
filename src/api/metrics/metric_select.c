/* Reads a list of metrics, and adds what each item names to the set. */
#include "api/metrics/metric_set.h"
#include "metric/tokens.h"

#define CHILDREN_SUFFIX "_group" /* after a node's name, perf's group of its children */

/* One item of the list. */
struct item {
    const char *name;
    struct pmk_span span;
    const char *pmu; /* from a prefix, or NULL */
};

static struct pmk_set_metric *new_metric(struct pmk_set_builder *builder, int pmu)
{
    struct pmk_set_metric *metric = PMK_NEW(builder->arena, struct pmk_set_metric, 1);
    *metric = (struct pmk_set_metric){
        .pmu = &builder->pmus[pmu], .value = PMK_NO_OPERATION, .threshold = PMK_NO_OPERATION};
    return metric;
}

static void keep(struct pmk_set_builder *builder, int pmu, struct pmk_set_metric *metric)
{
    if (builder->set->metrics.count == PMK_MAX_METRICS)
        pmk_arena_jump(builder->arena, pmk_fail(builder->error, PMK_ERR_LIMIT,
                                                "a set has at most %d metrics", PMK_MAX_METRICS));
    pmk_list_add(builder->arena, &builder->set->metrics, metric);
    pmk_map_put(builder->arena, &builder->chosen[pmu], metric->info.name, metric);
}

static void choose(struct pmk_set_builder *builder, int pmu, struct pmk_found_metric found)
{
    if (pmk_map_get(&builder->chosen[pmu], pmk_found_text(found, PMK_TEXT_NAME)))
        return;
    struct pmk_set_metric *metric = new_metric(builder, pmu);
    metric->info = pmk_describe_metric(found, metric->pmu->pmu,
                                       builder->set->options.flags & PMK_METRICS_OUR_THRESHOLDS);
    pmk_resolve_metric(builder, metric, found);
    keep(builder, pmu, metric);
}

static bool is_meant(const struct pmk_set_builder *builder, const struct item *item, int pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    return !item->pmu || pmk_same_name(item->pmu, builder->pmus[pmu].model) ||
           (!pmk_pmu_get(builder->context, builder->pmus[pmu].pmu, &info) && info.kernel_pmu &&
            pmk_same_name(item->pmu, info.kernel_pmu));
}

static bool choose_by_name(struct pmk_set_builder *builder, const struct item *item,
                           const char *name)
{
    bool any = false;
    for (int pmu = 0; pmu < builder->pmu_count; pmu++) {
        if (!is_meant(builder, item, pmu))
            continue;
        struct pmk_found_metric found =
            pmk_metric_named(builder->context, &builder->pmus[pmu], name);
        if (found.record)
            choose(builder, pmu, found);
        any |= pmk_map_get(&builder->chosen[pmu], name) != NULL;
    }
    return any;
}

/* The level that TopdownL2 or perf's tma_L2_group stands for, or 0. */
static int level_named(const char *name)
{
    const char *number = name + strcspn(name, "123456789");
    size_t head = (size_t)(number - name);
    bool fits = number[0] && (number[1] ? pmk_spells(name, head, PMK_PERF_PREFIX "L") &&
                                              pmk_same_name(number + 1, CHILDREN_SUFFIX)
                                        : pmk_spells(name, head, PMK_LEVEL_GROUP));
    return fits ? number[0] - '0' : 0;
}

static bool is_child_group(const char *name, const char *parent)
{
    name = pmk_without_perf_prefix(name);
    size_t length = strlen(parent);
    return strlen(name) > length && pmk_spells(name, length, parent) &&
           pmk_same_name(name + length, CHILDREN_SUFFIX);
}

static bool is_in_group(struct pmk_found_metric metric, const char *name)
{
    const char *parent = pmk_found_text(metric, PMK_TEXT_PARENT);
    if (strchr(name, '*'))
        return pmk_is_listed(metric) &&
               pmk_matches(pmk_without_perf_prefix(name), pmk_found_text(metric, PMK_TEXT_NAME));
    return !pmk_found_text(metric, PMK_TEXT_UNAVAILABLE) &&
           (pmk_has_group(pmk_found_text(metric, PMK_TEXT_GROUPS), name) ||
            (metric.record->level && metric.record->level == level_named(name)) ||
            (parent && is_child_group(name, parent)));
}

/* A level that lies below the CPU's tree is empty, not unknown, so one list serves every CPU. */
static bool choose_by_group(struct pmk_set_builder *builder, const struct item *item)
{
    bool any = false;
    for (int pmu = 0; pmu < builder->pmu_count; pmu++) {
        uint64_t cursor = 0;
        for (struct pmk_found_metric it;
             is_meant(builder, item, pmu) &&
             (it = pmk_next_metric(builder->context, &builder->pmus[pmu], &cursor)).record;) {
            bool member = is_in_group(it, item->name);
            if (member)
                choose(builder, pmu, it);
            any |= member || (it.record->level && level_named(item->name));
        }
    }
    return any;
}

static pmk_status select_named(struct pmk_set_builder *builder, const struct item *item)
{
    if (choose_by_name(builder, item, item->name) ||
        choose_by_name(builder, item, pmk_without_perf_prefix(item->name)) ||
        choose_by_group(builder, item))
        return PMK_OK;
    return pmk_explain_unknown_metric(builder, item->pmu, item->name, item->span);
}

static struct pmk_set_metric *new_own_metric(struct pmk_set_builder *builder, int pmu,
                                             const char *name)
{
    struct pmk_set_metric *metric = new_metric(builder, pmu);
    metric->info = (pmk_metric_info){.name = name,
                                     .pmu = metric->pmu->pmu,
                                     .flags = PMK_METRIC_USER,
                                     .scale = 1,
                                     .unit = "",
                                     .description = "",
                                     .groups = ""};
    return metric;
}

static pmk_status check_new_name(const struct pmk_set_builder *builder, const struct item *item)
{
    if (item->pmu || strchr(item->name, '*'))
        return pmk_fail_at(builder->error, PMK_ERR_SYNTAX, item->span,
                           "a new metric's name cannot have a * or a PMU");
    for (int pmu = 0; pmu < builder->pmu_count; pmu++)
        if (pmk_map_get(&builder->chosen[pmu], item->name))
            return pmk_fail_at(builder->error, PMK_ERR_ALREADY_SET, item->span,
                               "the list already has a metric named \"%.80s\"", item->name);
    return PMK_OK;
}

/* A formula on core events gives a metric for each type of core that has them, since counts of two
 * types must not be mixed. Any other formula gives one, which belongs to `perf`. */
static pmk_status define(struct pmk_set_builder *builder, const struct item *item, const char *list,
                         size_t *at)
{
    pmk_status status = check_new_name(builder, item);
    pmk_error first = {0};
    size_t start = *at, defined = 0;
    int last = builder->pmu_count - 1;
    for (int pmu = 0; pmu < last && !status; pmu++) {
        struct pmk_set_metric *metric = new_own_metric(builder, pmu, item->name);
        size_t end = start;
        bool needs_core = false;
        if (pmk_resolve_formula(builder, metric, list, &end, &needs_core)) {
            first = first.code ? first : *builder->error;
            continue;
        }
        *at = end;
        defined++;
        if (!needs_core) {
            metric->pmu = &builder->pmus[last];
            metric->info.pmu = metric->pmu->pmu;
            pmu = last;
        }
        keep(builder, pmu, metric);
    }
    if (status || defined)
        return status;
    *builder->error = first;
    return first.code;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (pmk_is_name_byte(text[length]) || (text[length] && strchr("*-+%", text[length])))
        length++;
    return length;
}

static struct item read_name(struct pmk_set_builder *builder, const char *list, size_t *at)
{
    struct item item = {.span.start = (uint32_t)*at};
    size_t length = name_length(list + *at);
    if (length && !strncmp(list + *at + length, "::", 2)) {
        item.pmu = pmk_copy_string(builder->arena, list + *at, length);
        *at += length + 2;
        length = name_length(list + *at);
    }
    item.name = pmk_copy_string(builder->arena, list + *at, length);
    *at += length;
    item.span.length = (uint32_t)*at - item.span.start;
    *at += strspn(list + *at, " \t\r");
    return item;
}

static pmk_status read_item(struct pmk_set_builder *builder, const char *list, size_t *at)
{
    struct item item = read_name(builder, list, at);
    if (item.name[0] && list[*at] == '=' && list[*at + 1] != '=') {
        *at += 1 + strspn(list + *at + 1, " \t");
        return define(builder, &item, list, at);
    }
    if (item.name[0] && strchr(",\n#", list[*at]))
        return select_named(builder, &item);
    item.span.length = (uint32_t)strcspn(list + item.span.start, ",\r\n");
    pmk_error_set(builder->error, PMK_ERR_SYNTAX, item.span, 0,
                  "this is neither a metric's name nor NAME = FORMULA");
    pmk_hint(builder->error,
             "put commas between names, and name a formula, as in 'ipc = instructions / cycles'");
    return PMK_ERR_SYNTAX;
}

pmk_status pmk_select_metrics(struct pmk_set_builder *builder, const char *list)
{
    if (strnlen(list, PMK_MAX_FORMULA + 1) > PMK_MAX_FORMULA)
        return pmk_fail(builder->error, PMK_ERR_LIMIT, "a list of metrics has at most %d bytes",
                        PMK_MAX_FORMULA);
    pmk_status status = PMK_OK;
    size_t items = 0;
    for (size_t at = 0; !status && list[at += strspn(list + at, " \t\r\n,")];) {
        items += list[at] != '#';
        if (list[at] == '#')
            at += strcspn(list + at, "\n");
        else
            status = read_item(builder, list, &at);
    }
    if (status || builder->set->metrics.count)
        return status;
    return items ? pmk_fail(builder->error, PMK_ERR_UNKNOWN_METRIC,
                            "this CPU's top-down tree does not go that deep")
                 : pmk_fail(builder->error, PMK_ERR_SYNTAX, "the list names no metric");
}
