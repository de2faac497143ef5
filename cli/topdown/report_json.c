/* The report for programs: that of `stat --json`, with the tree's nodes as its metrics. */
#include "topdown/topdown.h"

#include <math.h>
#include <stdlib.h>

static json_t *node_row(const struct topdown_tree *tree, const struct topdown_node *node)
{
    json_t *row = json_copy(node->row);
    bool is_judged = node->info.threshold && !isnan(node->value);
    json_object_update_new(row,
                           json_pack("{so so si sb}", "flagged",
                                     is_judged ? json_boolean(node->flagged) : json_null(),
                                     "parent", cli_json_text(node->info.parent), "level",
                                     node->info.level, "bottleneck", node == tree->bottleneck));
    return row;
}

static json_t *core_type(const struct topdown *it, const struct topdown_tree *tree)
{
    const struct topdown_node *adviser = topdown_adviser(tree->bottleneck);
    double percent = topdown_time_percent(it, tree);
    json_t *path = json_array();
    for (const struct topdown_node *node = tree->bottleneck; node; node = node->parent)
        json_array_insert_new(path, 0, cli_json_text(node->info.name));
    struct buffer line = {0};
    json_t *profile =
        cli_json_text(topdown_write_profile_line(&line, it, tree) ? buffer_text(&line) : NULL);
    free(line.bytes);
    return json_pack("{so so so so so}", "pmu", cli_json_text(tree->name), "time_percent",
                     isnan(percent) ? json_null() : json_real(percent), "path", path, "advice",
                     cli_json_text(adviser ? adviser->info.advice : NULL), "profile", profile);
}

void topdown_write_json(struct buffer *out, const struct topdown *it)
{
    json_t *report = results_to_json(&it->first.results);
    json_t *rows = json_array(), *bottlenecks = json_array(), *core_types = json_array();
    for (const struct topdown_tree *tree = it->trees.items;
         tree < it->trees.items + it->trees.count; tree++) {
        for (size_t i = 0; i < tree->count; i++)
            if (tree->nodes[i].row)
                json_array_append_new(rows, node_row(tree, &tree->nodes[i]));
        if (tree->bottleneck)
            json_array_append_new(bottlenecks, cli_json_text(tree->bottleneck->info.name));
        json_array_append_new(core_types, core_type(it, tree));
    }
    json_object_update_new(
        report, json_pack("{si so so sO so}", "passes", it->runs, "bottlenecks", bottlenecks,
                          "core_types", core_types, "events", it->events, "error",
                          cli_json_text(topdown_has_tree(it) ? NULL : topdown_why_no_tree(it))));
    if (it->trees.count)
        json_object_set(report, "metrics", rows);
    if (it->target->command)
        json_object_set_new(report, "exit_status", json_integer(it->exit_status));
    char *text = json_dumps(report, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    buffer_add(out, text);
    buffer_add(out, "\n");
    free(text);
    json_decref(rows);
    json_decref(report);
}
