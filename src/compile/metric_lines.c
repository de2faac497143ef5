/* The lines of a `metrics` block that define, change and remove metrics. */
#include "compile/metrics.h"
#include "metric/formula.h"

#include <pmukit/metric.h>

static const struct pmk_keyword text_terms[] = {
    {"formula", PMK_TEXT_FORMULA},
    {"unit", PMK_TEXT_UNIT},
    {"parent", PMK_TEXT_PARENT},
    {"threshold", PMK_TEXT_THRESHOLD},
    {"our_threshold", PMK_TEXT_OUR_THRESHOLD},
    {"sample", PMK_TEXT_SAMPLE},
    {"source", PMK_TEXT_SOURCE},
    {"note", PMK_TEXT_NOTE},
    {"advice", PMK_TEXT_ADVICE},
    {"", 0},
};

static const struct pmk_keyword scopes[] = {{"thread", PMK_SCOPE_THREAD},
                                            {"core", PMK_SCOPE_CORE},
                                            {"package", PMK_SCOPE_PACKAGE},
                                            {"machine", PMK_SCOPE_MACHINE},
                                            {"", 0}};

struct pmk_draft_metric *pmk_draft_metric_named(const struct pmk_draft_metrics *metrics,
                                                const char *name)
{
    struct pmk_draft_metric *metric = pmk_map_get(&metrics->by_name, name);
    return metric && !metric->dropped ? metric : NULL;
}

static const char *joined(struct pmk_arena *arena, const char *a, const char *between,
                          const char *b)
{
    size_t size = strlen(a) + strlen(between) + strlen(b) + 1;
    struct pmk_text text = pmk_text_start(pmk_allocate(arena, size), size);
    pmk_text_addf(&text, "%s%s%s", a, between, b);
    return text.buffer;
}

void pmk_add_to_groups(struct pmk_arena *arena, struct pmk_draft_metric *metric, const char *groups)
{
    struct pmk_list names = pmk_split(arena, groups, ',');
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.at[i], *old = metric->texts[PMK_TEXT_GROUPS];
        if (name[0] && !pmk_has_group(old, name))
            metric->texts[PMK_TEXT_GROUPS] = joined(arena, old, old[0] ? "," : "", name);
    }
}

static double read_decimal(const struct pmk_source *source, const struct pmk_line *line,
                           const char *text)
{
    double value;
    if (!pmk_parse_decimal(text, strlen(text), &value))
        pmk_fault(source, line, "\"%s\" is not a number", text);
    return value;
}

static void read_term(const struct pmk_source *source, const struct pmk_line *line,
                      const struct pmk_term *term, struct pmk_draft_metric *metric)
{
    const struct pmk_keyword *text = term->value ? pmk_find_keyword(text_terms, term->key) : NULL;
    if (text)
        metric->texts[text->value] =
            term->value[0] || text->value < PMK_TEXT_PARENT ? term->value : NULL;
    else if (term->quoted && !term->value)
        metric->texts[PMK_TEXT_DESCRIPTION] = term->key;
    else if (pmk_term_sets(term, "groups"))
        pmk_add_to_groups(source->arena, metric, term->value);
    else if (pmk_term_sets(term, "scale"))
        metric->scale = read_decimal(source, line, term->value);
    else if (pmk_term_sets(term, "sum"))
        metric->scope = (uint8_t)pmk_line_keyword(source, line, scopes, term->value);
    else if (pmk_term_is_flag(term, "root"))
        metric->is_root = true;
    else if (pmk_term_is_flag(term, "hidden"))
        metric->flags |= PMK_METRIC_HIDDEN;
    else if (pmk_term_is_flag(term, "portable"))
        metric->flags |= PMK_METRIC_PORTABLE;
    else if (pmk_term_sets(term, "portable") && !term->value[0])
        metric->flags &= (uint16_t)~PMK_METRIC_PORTABLE;
    else
        pmk_unknown_term(source, line, term);
}

/* A metric that replaces an earlier layer's keeps that one's groups and its portable mark. */
static struct pmk_draft_metric *define(const struct pmk_source *source,
                                       struct pmk_draft_metrics *metrics,
                                       const struct pmk_metric_block *block,
                                       const struct pmk_line *line, const char *name)
{
    struct pmk_draft_metric *metric = pmk_map_get(&metrics->by_name, name);
    if (!metric) {
        metric = pmk_allocate(source->arena, sizeof *metric);
        metric->dropped = true;
        pmk_list_add(source->arena, &metrics->metrics, metric);
        pmk_map_put(source->arena, &metrics->by_name, name, metric);
    }
    struct pmk_draft_metric old = *metric;
    bool overrules = !old.dropped && old.layer < block->layer;
    *metric = (struct pmk_draft_metric){.line = line, .scale = 1, .layer = block->layer};
    for (int text = 0; text < PMK_TEXT_PARENT; text++)
        metric->texts[text] = "";
    metric->texts[PMK_TEXT_NAME] = name;
    metric->texts[PMK_TEXT_SOURCE] = block->source;
    if (overrules && !(old.flags & PMK_METRIC_HIDDEN)) {
        metric->texts[PMK_TEXT_GROUPS] = old.texts[PMK_TEXT_GROUPS];
        metric->flags = old.flags & PMK_METRIC_PORTABLE;
    }
    if (overrules && old.layer == PMK_LAYER_VENDOR)
        metric->flags |= PMK_METRIC_CORRECTED;
    return metric;
}

static void read_metric(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                        const struct pmk_metric_block *block, const struct pmk_line *line)
{
    struct pmk_draft_metric *metric =
        define(source, metrics, block, line, pmk_line_name(source, line, 1, true));
    metric->texts[PMK_TEXT_FORMULA] = pmk_line_word(source, line, 2, "a formula in quotes");
    metric->flags |= block->layer == PMK_LAYER_PORTABLE ? PMK_METRIC_PORTABLE : 0;
    for (size_t i = 3; i < line->count; i++)
        read_term(source, line, &line->terms[i], metric);
    if (metric->flags & PMK_METRIC_HIDDEN)
        metric->flags &= (uint16_t)~PMK_METRIC_PORTABLE;
}

static void read_unavailable(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                             const struct pmk_metric_block *block, const struct pmk_line *line)
{
    const struct pmk_term *reason = &line->terms[line->count - 1];
    if (line->count < 3 || !reason->quoted)
        pmk_fault(source, line, "unavailable needs names, and then a reason in quotes");
    for (size_t i = 1; i + 1 < line->count; i++) {
        const char *name = pmk_line_name(source, line, i, true);
        struct pmk_draft_metric *metric = define(source, metrics, block, line, name);
        metric->texts[PMK_TEXT_UNAVAILABLE] = reason->key;
        metric->flags |= block->layer == PMK_LAYER_PORTABLE ? PMK_METRIC_PORTABLE : 0;
    }
}

static void read_latency(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                         const struct pmk_metric_block *block, const struct pmk_line *line)
{
    const char *name =
        joined(source->arena, pmk_line_word(source, line, 1, "an event"), "", PMK_LATENCY_SUFFIX);
    struct pmk_draft_metric *metric = define(source, metrics, block, line, name);
    metric->scale = read_decimal(source, line, pmk_line_word(source, line, 2, "a number"));
    metric->texts[PMK_TEXT_FORMULA] = "1";
    metric->flags |= PMK_METRIC_HIDDEN;
}

static void read_names(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                       const struct pmk_line *line)
{
    for (size_t i = 1; i < line->count; i++) {
        const char *name = pmk_line_word(source, line, i, "a name");
        struct pmk_draft_metric *metric = pmk_map_get(&metrics->by_name, name);
        if (pmk_line_is(line, "external"))
            pmk_map_put(source->arena, &metrics->external, name, name);
        else if (metric)
            metric->dropped = true;
    }
}

void pmk_define_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                        const struct pmk_metric_block *block)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "metric"))
            read_metric(source, metrics, block, line);
        else if (pmk_line_is(line, "unavailable"))
            read_unavailable(source, metrics, block, line);
        else if (pmk_line_is(line, "latency"))
            read_latency(source, metrics, block, line);
        else if (pmk_line_is(line, "drop") || pmk_line_is(line, "external"))
            read_names(source, metrics, line);
        else if (!pmk_line_is(line, "amend"))
            pmk_fault(source, line, "a metrics block has no line \"%s\"", line->terms[0].key);
    }
}

void pmk_amend_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                       const struct pmk_metric_block *block, struct pmk_map *used)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        struct pmk_draft_metric *metric =
            pmk_line_is(line, "amend")
                ? pmk_draft_metric_named(metrics, pmk_line_word(source, line, 1, "a name"))
                : NULL;
        if (!metric)
            continue;
        pmk_map_store(source->arena, used, line, sizeof *line, line);
        const char *formula = metric->texts[PMK_TEXT_FORMULA];
        for (size_t j = 2; j < line->count; j++)
            read_term(source, line, &line->terms[j], metric);
        if (formula != metric->texts[PMK_TEXT_FORMULA]) {
            metric->line = line;
            metric->flags |= metric->layer == PMK_LAYER_VENDOR ? PMK_METRIC_CORRECTED : 0;
        }
    }
}
