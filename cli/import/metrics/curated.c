/* A pack's metric replaces the built-in one whole, and the vendors' files have none of our words.
 * The pack therefore gets a copy of the `amend` lines that would apply to it. */
#include "import/metrics/curated.h"

#include "import/data.h"

static bool is_curated(const struct pmk_block *block)
{
    for (size_t i = 0; pmk_line_is(block->head, "metrics") && i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "layer"))
            return line->count == 2 && pmk_term_is_flag(&line->terms[1], "curated");
    }
    return false;
}

/* A corrected formula needs no copy, since the library keeps it in any case. */
static bool applies(const struct pmk_line *line, const struct import_metric_set *set)
{
    if (!pmk_line_is(line, "amend"))
        return false;
    for (size_t i = 2; i < line->count; i++)
        if (pmk_term_sets(&line->terms[i], "formula"))
            return false;
    const struct import_metric *metric = import_find_metric(set, line->terms[1].key);
    return metric && !metric->fault;
}

struct match {
    const struct pmk_block *block;
    size_t closeness, order;
};

/* The closest block applies last. */
static int by_closeness(const void *left, const void *right)
{
    const struct match *a = left, *b = right;
    if (a->closeness != b->closeness)
        return a->closeness < b->closeness ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

void import_add_curated_terms(struct import_text *text, const char *model,
                              const struct import_metric_set *set)
{
    const struct pmk_list *blocks = &import_built_in_data()->source.blocks;
    struct match *matches = cli_allocate(blocks->count + 1, sizeof *matches);
    size_t count = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct pmk_block *block = blocks->at[i];
        matches[count] = (struct match){block, 0, i};
        if (is_curated(block))
            matches[count].closeness = pmk_closeness(block, "models", model);
        count += matches[count].closeness != 0;
    }
    qsort(matches, count, sizeof *matches, by_closeness);
    import_add(text, "\nmetrics curated_for_%s\n  layer curated\n  models %s\n", model, model);
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < matches[i].block->lines.count; n++) {
            const struct pmk_line *line = matches[i].block->lines.at[n];
            if (applies(line, set))
                import_add(text, "  %.*s\n", (int)line->length, line->start);
        }
    }
    free(matches);
}
