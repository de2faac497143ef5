#include "import/metrics/writer.h"

#include "import/metrics/formula.h"

enum { LINE_WIDTH = 100 };

static const char *const scopes[] = {"thread", "core", "package", "machine"};

static void add_term(struct import_text *text, const char *key, const char *value)
{
    if (!value)
        return;
    import_add(text, " %s=", key);
    if (import_is_plain_name(value) || strcmp(value, "%") == 0 || strcmp(key, "groups") == 0)
        import_add(text, "%s", value);
    else
        import_write_quoted(text, value);
}

static char *line_of(const struct import_metric *metric)
{
    struct import_text line = {0};
    import_add(&line, "  metric %s ", metric->name);
    import_write_quoted(&line, metric->formula);
    import_add(&line, "%s%s", metric->hidden ? " hidden" : "", metric->root ? " root" : "");
    add_term(&line, "parent", metric->parent);
    add_term(&line, "unit", metric->unit);
    add_term(&line, "scale", metric->scale);
    add_term(&line, "sum", metric->scope && !metric->hidden ? scopes[metric->scope] : NULL);
    add_term(&line, "groups", metric->groups);
    add_term(&line, "threshold", metric->threshold);
    add_term(&line, "sample", metric->sample);
    return line.bytes;
}

static void add_line(const struct import_metric_set *set, long number, char **lines)
{
    if (number < 0 || lines[number] || set->items[number]->fault)
        return;
    lines[number] = line_of(set->items[number]);
    const char *formulas[] = {set->items[number]->formula, set->items[number]->threshold};
    for (size_t i = 0; i < PMK_COUNT_OF(formulas) && formulas[i]; i++) {
        for (char *name; (name = import_next_operand(&formulas[i])); free(name)) {
            long named = import_metric_number(set, name);
            if (named >= 0 && set->items[named]->hidden)
                add_line(set, named, lines);
        }
    }
}

/* The line of each metric, or NULL for one that is not written. */
static char **lines_of(const struct import_metric_set *set)
{
    char **lines = (char **)cli_allocate(set->count + 1, sizeof *lines);
    for (size_t i = 0; i < set->count; i++)
        if (!set->items[i]->hidden)
            add_line(set, (long)i, lines);
    return lines;
}

static void free_lines(char **lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(lines[i]);
    free((void *)lines);
}

static const char *line_named(const struct import_metric_set *set, char *const *lines,
                              const char *name)
{
    long number = import_metric_number(set, name);
    return number < 0 ? NULL : lines[number];
}

static void add_drops(struct import_text *text, const struct import_metric_set *set,
                      char *const *lines, const struct import_metric_set *old,
                      char *const *old_lines)
{
    size_t width = 0;
    for (size_t i = 0; i < old->count; i++) {
        const char *name = old->items[i]->name;
        if (!old_lines[i] || line_named(set, lines, name))
            continue;
        if (!width || width + 1 + strlen(name) > LINE_WIDTH) {
            import_add(text, "%s  drop", width ? "\n" : "");
            width = strlen("  drop");
        }
        import_add(text, " %s", name);
        width += 1 + strlen(name);
    }
    if (width)
        import_add(text, "\n");
}

void import_write_metrics(struct import_text *text, const struct import_metrics_block *block)
{
    static const struct import_metric_set none;
    const struct import_metric_set *set = block->set;
    const struct import_metric_set *old = block->parent ? block->parent->set : &none;
    char **lines = lines_of(set), **old_lines = lines_of(old);
    import_add(text, "\nmetrics %s%s%s\n  models %s\n  source ", block->name,
               block->parent ? " from " : "", block->parent ? block->parent->name : "",
               block->models);
    import_write_quoted(text, set->source);
    import_add(text, "\n");
    add_drops(text, set, lines, old, old_lines);
    for (size_t i = 0; i < set->count; i++) {
        const char *inherited = line_named(old, old_lines, set->items[i]->name);
        if (lines[i] && (!inherited || strcmp(lines[i], inherited) != 0))
            import_add(text, "%s\n", lines[i]);
    }
    if (set->latencies.length)
        import_add(text, "%s", set->latencies.bytes);
    free_lines(lines, set->count);
    free_lines(old_lines, old->count);
}
