#include "topdown/tree.h"

#include <math.h>
#include <stdlib.h>

static struct topdown_node *find_node(const struct topdown_tree *tree, const char *name)
{
    for (size_t i = 0; name && i < tree->count; i++)
        if (pmk_same_name(tree->nodes[i].info.name, name))
            return &tree->nodes[i];
    return NULL;
}

static struct topdown_tree *find_tree(const struct topdown_trees *trees, int pmu)
{
    for (size_t i = 0; i < trees->count; i++)
        if (trees->items[i].pmu == pmu)
            return &trees->items[i];
    return NULL;
}

static void add_node(struct topdown_trees *trees, const pmk_context *context,
                     const pmk_metric_info *info)
{
    struct topdown_tree *tree = find_tree(trees, info->pmu);
    if (!tree) {
        trees->items = cli_grow(trees->items, &trees->capacity, trees->count + 1, sizeof *tree);
        tree = &trees->items[trees->count++];
        *tree = (struct topdown_tree){info->pmu, .name = cli_pmu_info(context, info->pmu).model};
    }
    tree->nodes = cli_grow(tree->nodes, &tree->capacity, tree->count + 1, sizeof *tree->nodes);
    tree->nodes[tree->count++] = (struct topdown_node){*info, .value = NAN};
}

/* A node whose parent the CPU cannot measure hangs from the nearest listed node above it. */
static void link_parents(struct topdown_tree *tree)
{
    for (struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        struct topdown_node *parent = find_node(tree, node->info.parent);
        if (!parent && node > tree->nodes)
            parent = node - 1;
        while (parent && parent->info.level >= node->info.level)
            parent = parent->parent;
        node->parent = parent;
    }
}

void topdown_read_trees(struct topdown_trees *trees, const pmk_context *context)
{
    pmk_metric_info info = {.size = sizeof info};
    for (uint64_t cursor = 0; pmk_metric_next(context, &cursor, &info) == PMK_OK;)
        if (info.level)
            add_node(trees, context, &info);
    for (size_t i = 0; i < trees->count; i++)
        link_parents(&trees->items[i]);
}

void topdown_free_trees(struct topdown_trees *trees)
{
    for (struct topdown_tree *tree = trees->items; tree < trees->items + trees->count; tree++) {
        for (size_t i = 0; i < tree->count; i++)
            json_decref(tree->nodes[i].row);
        free(tree->nodes);
    }
    free(trees->items);
    *trees = (struct topdown_trees){0};
}

/* A count's times are those that the target spent on the cores which have its event. */
static double time_of(const struct results *results, size_t metric)
{
    const struct results_formulas *formulas = &results->metrics->formulas;
    const int *events = formulas->bindings[results->metrics->items[metric].binding].events;
    int input = pmk_metrics_input(formulas->set, (int)metric, 0);
    const struct results_count *count = input < 0 || events[input] < 0
                                            ? NULL
                                            : results_count(results->parts, (size_t)events[input]);
    return count ? (double)count->enabled_ns : 0;
}

void topdown_take_values(struct topdown_trees *trees, const struct results *results)
{
    json_t *report = results_to_json(results), *rows = json_object_get(report, "metrics");
    for (size_t i = 0, row = 0; results->part_count && i < results_metric_count(results); i++) {
        const pmk_metric_info *info = &results->metrics->items[i].info;
        const struct results_value *value = results_value(results->parts, i);
        struct topdown_tree *tree = find_tree(trees, info->pmu);
        struct topdown_node *node = tree ? find_node(tree, info->name) : NULL;
        row += value != NULL;
        if (!node || !value || node->row)
            continue;
        node->row = json_incref(json_array_get(rows, row - 1));
        node->value = value->result.value;
        node->counted_percent = value->result.counted_percent;
        if (!node->parent)
            tree->time_ns = fmax(tree->time_ns, time_of(results, i));
    }
    json_decref(report);
}

/* A threshold is a formula over nodes, which may have been measured in different runs. So it is
 * evaluated on their values, given as formulas of our own, and not on counts. A node that has not
 * been measured is no reason to flag another, and stands as 0. */
static void write_tests(struct buffer *list, const struct topdown_tree *tree)
{
    for (const struct topdown_node *it = tree->nodes; it < tree->nodes + tree->count; it++) {
        buffer_add(list, it->info.name);
        buffer_addf(list, " = %.17g\n", isnan(it->value) ? 0 : it->value / it->info.scale);
    }
    for (size_t i = 0; i < tree->count; i++) {
        const struct topdown_node *it = &tree->nodes[i];
        buffer_addf(list, "test.%zu = ", i);
        buffer_add(list, it->info.threshold && !isnan(it->value) ? it->info.threshold : "0");
        buffer_add(list, "\n");
    }
}

static void take_flags(struct topdown_tree *tree, pmk_metrics *tests)
{
    pmk_metrics_info info = {.size = sizeof info};
    pmk_metrics_get(tests, &info);
    double *amounts = cli_allocate((size_t)info.event_count + 1, sizeof *amounts);
    pmk_metric_value *values = cli_allocate((size_t)info.metric_count, sizeof *values);
    for (int i = 0; i < info.event_count; i++)
        amounts[i] = NAN;
    pmk_metrics_evaluate(tests, amounts, NULL, values, (size_t)info.metric_count);
    for (int i = (int)tree->count; i < info.metric_count; i++) {
        pmk_metric_info test = {.size = sizeof test};
        pmk_metrics_metric(tests, i, &test);
        size_t node = strtoul(strchr(test.name, '.') + 1, NULL, 10);
        tree->nodes[node].flagged |= values[i].value > 0;
    }
    free(amounts);
    free(values);
}

static const struct topdown_node *largest_flagged_child(const struct topdown_tree *tree,
                                                        const struct topdown_node *parent)
{
    const struct topdown_node *largest = NULL;
    for (const struct topdown_node *it = tree->nodes; it < tree->nodes + tree->count; it++)
        if (it->parent == parent && it->flagged &&
            (!largest || topdown_percent(it) > topdown_percent(largest)))
            largest = it;
    return largest;
}

int topdown_judge(struct topdown_tree *tree, const pmk_context *context)
{
    struct buffer list = {0};
    pmk_metrics_options options = {.size = sizeof options,
                                   .scope = PMK_SCOPE_UNKNOWN,
                                   .flags = PMK_METRICS_NO_PLAN | PMK_METRICS_NO_HOST_CONSTANTS};
    pmk_metrics *tests;
    pmk_error error;
    write_tests(&list, tree);
    pmk_status status = pmk_metrics_new(context, buffer_text(&list), &options, &tests, &error);
    free(list.bytes);
    if (status != PMK_OK)
        return cli_report(&error, NULL);
    for (size_t i = 0; i < tree->count; i++)
        tree->nodes[i].flagged = false;
    take_flags(tree, tests);
    pmk_metrics_free(tests);
    tree->bottleneck = NULL;
    for (const struct topdown_node *next; (next = largest_flagged_child(tree, tree->bottleneck));)
        tree->bottleneck = next;
    return CLI_OK;
}

bool topdown_is_open(const struct topdown_node *node)
{
    while (node && node->flagged)
        node = node->parent;
    return !node;
}

bool topdown_has_children(const struct topdown_tree *tree, const struct topdown_node *node)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].parent == node)
            return true;
    return false;
}

bool topdown_has_values(const struct topdown_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (!tree->nodes[i].parent && !isnan(tree->nodes[i].value))
            return true;
    return false;
}

double topdown_percent(const struct topdown_node *node)
{
    return node->info.unit[0] ? node->value : 100 * node->value;
}
