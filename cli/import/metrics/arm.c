/* Arm's telemetry specifications: formulas over events, groups, and a decision tree. */
#include "import/metrics/formula.h"
#include "import/metrics/readers.h"
#include "import/reader.h"

static char *resolve(void *state, const char *name)
{
    (void)state;
    return import_event_operand(name);
}

/* The metric that item `n` of a list names, or NULL. The tree's lists name groups too. */
static struct import_metric *listed(const struct import_metric_set *set, const json_t *list,
                                    size_t n)
{
    const char *name = json_string_value(json_array_get(list, n));
    return name ? import_find_metric(set, name) : NULL;
}

static void read_metrics(struct import_metric_set *set, json_t *entries)
{
    const char *name;
    json_t *entry;
    json_object_foreach(entries, name, entry)
    {
        struct import_metric *metric = import_new_metric(set, name);
        if (!metric)
            continue;
        metric->formula =
            import_translate(import_json_text(entry, "formula"), resolve, NULL, metric, NULL);
        import_set_unit(metric, import_json_text(entry, "units"));
        const json_t *samples = json_object_get(entry, "sample_events");
        for (size_t i = 0; i < json_array_size(samples); i++)
            import_add_samples(metric, json_string_value(json_array_get(samples, i)));
    }
}

static void read_groups(const struct import_metric_set *set, json_t *groups)
{
    const char *name;
    json_t *group;
    json_object_foreach(groups, name, group)
    {
        const json_t *members = json_object_get(group, "metrics");
        for (size_t i = 0; i < json_array_size(members); i++)
            if (listed(set, members, i))
                import_add_groups(listed(set, members, i), name);
    }
}

static void read_tree(const struct import_metric_set *set, const json_t *tree)
{
    const json_t *roots = json_object_get(tree, "root_nodes");
    const json_t *nodes = json_object_get(tree, "metrics");
    for (size_t i = 0; i < json_array_size(roots); i++)
        if (listed(set, roots, i))
            listed(set, roots, i)->root = true;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        const json_t *children = json_object_get(node, "next_items");
        for (size_t n = 0; n < json_array_size(children); n++) {
            struct import_metric *child = listed(set, children, n);
            if (child && !child->parent && !child->root)
                child->parent = import_format("%s", import_json_text(node, "name"));
        }
    }
}

int import_read_arm_metrics(const char *path, struct import_metric_set *set)
{
    json_t *document = import_load_json(path);
    if (!document)
        return CLI_FAILED;
    set->source =
        import_format("Arm's telemetry specification %s, commit %.8s", import_base_name(path),
                      import_json_text(json_object_get(document, "document"), "sha1"));
    read_metrics(set, json_object_get(document, "metrics"));
    read_groups(set, json_object_get(json_object_get(document, "groups"), "metrics"));
    const json_t *method =
        json_object_get(json_object_get(document, "methodologies"), "topdown_methodology");
    read_tree(set, json_object_get(method, "decision_tree"));
    json_decref(document);
    return CLI_OK;
}
