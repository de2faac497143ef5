/* Finds the `metrics` blocks that serve each model, and applies them in order. */
#include "compile/metrics.h"

enum { MAX_LINES = 4000000 }; /* in all the models' blocks, with what they inherit */

struct binder {
    const struct pmk_source *source;
    bool strict;
    struct pmk_list blocks; /* of pmk_metric_block */
    struct pmk_list lists;
    struct pmk_map served, amendments; /* the models' names, and the `amend` lines that fitted */
    size_t line_count;
};

/* A block that fits a model. */
struct match {
    const struct pmk_metric_block *block;
    size_t closeness;
};

static const struct pmk_keyword layers[] = {{"generic", PMK_LAYER_GENERIC},
                                            {"portable", PMK_LAYER_PORTABLE},
                                            {"vendor", PMK_LAYER_VENDOR},
                                            {"curated", PMK_LAYER_CURATED},
                                            {"", 0}};

static void count_lines(struct binder *binder, const struct pmk_line *head, size_t count)
{
    binder->line_count += count;
    if (binder->line_count > MAX_LINES)
        pmk_fault(binder->source, head,
                  "with all that they inherit, the metrics are over the limit of %d lines",
                  MAX_LINES);
}

static void read_block(struct binder *binder, const struct pmk_map *family,
                       const struct pmk_block *block)
{
    const struct pmk_source *source = binder->source;
    struct pmk_metric_block *it = pmk_allocate(source->arena, sizeof *it);
    *it = (struct pmk_metric_block){.block = block, .layer = PMK_LAYER_VENDOR};
    struct pmk_list lineage = pmk_lineage(source, family, block);
    for (size_t i = 0; i < lineage.count; i++) {
        const struct pmk_list *lines = &((const struct pmk_block *)lineage.at[i])->lines;
        count_lines(binder, block->head, lines->count);
        for (size_t j = 0; j < lines->count; j++) {
            const struct pmk_line *line = lines->at[j];
            if (pmk_line_is(line, "layer"))
                it->layer = pmk_line_keyword(source, line, layers,
                                             pmk_line_word(source, line, 1, "a name"));
            else if (pmk_line_is(line, "source"))
                it->source = pmk_line_word(source, line, 1, "a text");
            else if (!pmk_line_is(line, "models"))
                pmk_list_add(source->arena, &it->lines, line);
        }
    }
    pmk_list_add(source->arena, &binder->blocks, it);
}

static void read_blocks(struct binder *binder)
{
    const struct pmk_source *source = binder->source;
    struct pmk_map family = {0};
    struct pmk_list found = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (!pmk_line_is(block->head, "metrics"))
            continue;
        const char *name = pmk_line_name(source, block->head, 1, false);
        if (pmk_map_get(&family, name))
            pmk_fault(source, block->head, "the metrics %s are defined twice", name);
        pmk_map_put(source->arena, &family, name, block);
        pmk_list_add(source->arena, &found, block);
    }
    for (size_t i = 0; i < found.count; i++)
        read_block(binder, &family, found.at[i]);
}

static bool applies_before(const struct match *a, const struct match *b)
{
    return a->block->layer != b->block->layer ? a->block->layer < b->block->layer
                                              : a->closeness < b->closeness;
}

/* The blocks that fit a model, in the order in which they apply. A pattern fits only core
 * models. */
static size_t find_matches(const struct binder *binder, const char *name, bool is_core,
                           struct match *matches)
{
    size_t count = 0;
    for (size_t i = 0; i < binder->blocks.count; i++) {
        const struct pmk_metric_block *block = binder->blocks.at[i];
        struct match match = {block, pmk_closeness(block->block, "models", name)};
        if (!match.closeness || (!is_core && match.closeness != SIZE_MAX))
            continue;
        size_t at = count++;
        for (; at && applies_before(&match, &matches[at - 1]); at--)
            matches[at] = matches[at - 1];
        matches[at] = match;
    }
    return count;
}

/* Of the portable blocks and of the vendors' blocks, only the closest applies. */
static size_t drop_rivals(const struct binder *binder, const char *name, struct match *matches,
                          size_t count)
{
    size_t kept = 0;
    for (const struct match *it = matches; it < matches + count; it++) {
        enum pmk_layer layer = it->block->layer;
        bool beaten = (layer == PMK_LAYER_PORTABLE || layer == PMK_LAYER_VENDOR) &&
                      it + 1 < matches + count && it[1].block->layer == layer;
        if (beaten && it[1].closeness == it->closeness)
            pmk_fault(binder->source, it[1].block->block->head, "the metrics %s also claim %s",
                      it->block->block->head->terms[1].key, name);
        if (!beaten)
            matches[kept++] = *it;
    }
    return kept;
}

static void serve(struct binder *binder, const char *name, const struct pmk_draft *model,
                  struct match *matches)
{
    const struct pmk_source *source = binder->source;
    pmk_map_put(source->arena, &binder->served, name, name);
    size_t count =
        find_matches(binder, name, !model || model->record.kind == PMK_KIND_CORE, matches);
    count = drop_rivals(binder, name, matches, count);
    struct pmk_draft_metrics *list = pmk_allocate(source->arena, sizeof *list);
    *list = (struct pmk_draft_metrics){.name = name, .model = model};
    for (size_t i = 0; i < count; i++) {
        count_lines(binder, matches[i].block->block->head, matches[i].block->lines.count);
        pmk_define_metrics(source, list, matches[i].block);
    }
    for (size_t i = 0; i < count; i++)
        pmk_amend_metrics(source, list, matches[i].block, &binder->amendments);
    if (list->metrics.count)
        pmk_list_add(source->arena, &binder->lists, list);
}

/* A pack may hold the metrics of a built-in model without the model. */
static void serve_named_models(struct binder *binder, const struct pmk_block *block,
                               struct match *matches)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        for (size_t j = 1; j < line->count && pmk_line_is(line, "models"); j++) {
            const char *name = line->terms[j].key;
            if (strchr(name, '*') || pmk_map_get(&binder->served, name))
                continue;
            if (binder->strict)
                pmk_fault(binder->source, line, "no model is named %s", name);
            serve(binder, name, NULL, matches);
        }
    }
}

static void check_amendments(const struct binder *binder, const struct pmk_metric_block *block)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "amend") && !pmk_map_find(&binder->amendments, line, sizeof *line))
            pmk_fault(binder->source, line, "no model that this block serves has that metric");
    }
}

struct pmk_list pmk_read_metrics(const struct pmk_source *source, const struct pmk_list *drafts,
                                 bool strict)
{
    struct binder binder = {.source = source, .strict = strict, .amendments = {.exact = true}};
    read_blocks(&binder);
    struct match *matches = pmk_allocate(source->arena, binder.blocks.count * sizeof *matches);
    struct pmk_list others = {0};
    serve(&binder, PMK_ANY_CORE, NULL, matches);
    for (size_t i = 0; i < drafts->count; i++) {
        const struct pmk_draft *draft = drafts->at[i];
        serve(&binder, draft->name, draft, matches);
        if (draft->record.kind != PMK_KIND_CORE)
            pmk_list_add(source->arena, &others, draft);
    }
    for (size_t i = 0; i < binder.blocks.count; i++) {
        const struct pmk_metric_block *block = binder.blocks.at[i];
        serve_named_models(&binder, block->block, matches);
        if (strict)
            check_amendments(&binder, block);
    }
    for (size_t i = 0; i < binder.lists.count; i++)
        pmk_check_metrics(source, binder.lists.at[i], &others, strict);
    return binder.lists;
}
