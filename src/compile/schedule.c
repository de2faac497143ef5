/* Finds each model's schedule, and writes it. */
#include "compile/schedule.h"

enum { MAX_LINES = 4096 }; /* in a schedule, with all that it uses */

struct binder {
    const struct pmk_source *source;
    struct pmk_output *output;
    struct pmk_list blocks;
    struct pmk_map by_name;
    struct pmk_map written; /* by struct use */
};

struct use {
    const struct pmk_block *schedule, *layout;
    uint32_t offset;
};

static void collect(struct binder *binder)
{
    const struct pmk_source *source = binder->source;
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (!pmk_line_is(block->head, "schedule"))
            continue;
        const char *name = pmk_line_name(source, block->head, 1, false);
        if (block->head->count > 2)
            pmk_unknown_term(source, block->head, &block->head->terms[2]);
        if (pmk_map_get(&binder->by_name, name))
            pmk_fault(source, block->head, "schedule %s is defined twice", name);
        pmk_map_put(source->arena, &binder->by_name, name, block);
        pmk_list_add(source->arena, &binder->blocks, block);
    }
}

static const struct pmk_block *closest(const struct binder *binder, const char *keyword,
                                       const char *name)
{
    const struct pmk_block *found = NULL, *rival = NULL;
    size_t best = 0;
    for (size_t i = 0; i < binder->blocks.count; i++) {
        const struct pmk_block *block = binder->blocks.at[i];
        size_t length = pmk_closeness(block, keyword, name);
        if (length && length >= best) {
            rival = length == best ? found : NULL;
            found = block;
            best = length;
        }
    }
    if (rival)
        pmk_fault(binder->source, found->head, "schedule %s also claims %s",
                  rival->head->terms[1].key, name);
    return found;
}

/* The schedule that names the youngest of a block and its ancestors. */
static const struct pmk_block *inherited(const struct binder *binder, const char *keyword,
                                         const struct pmk_list *lineage)
{
    const struct pmk_block *found = NULL;
    for (size_t i = lineage->count; i-- > 0 && !found;) {
        const struct pmk_block *ancestor = lineage->at[i];
        found = closest(binder, keyword, ancestor->head->terms[1].key);
    }
    return found;
}

static void read_block(const struct binder *binder, struct pmk_rule_reader *reader,
                       const struct pmk_block *block, int depth, size_t *line_count)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = reader->line = block->lines.at[i];
        if (++*line_count > MAX_LINES || depth > PMK_MAX_DEPTH)
            pmk_fault(binder->source, line, "a schedule uses itself, or has more than %d lines",
                      MAX_LINES);
        if (pmk_line_is(line, "models") || pmk_line_is(line, "layouts"))
            continue;
        if (!pmk_line_is(line, "use"))
            pmk_read_rule(reader);
        for (size_t j = 1; j < line->count && pmk_line_is(line, "use"); j++) {
            const struct pmk_block *used = pmk_map_get(&binder->by_name, line->terms[j].key);
            if (!used)
                pmk_fault(binder->source, line, "schedule %s is not defined", line->terms[j].key);
            read_block(binder, reader, used, depth + 1, line_count);
        }
    }
}

static uint32_t put_list(struct pmk_output *output, const struct pmk_list *list, size_t size,
                         const struct pmk_shape *shape)
{
    uint32_t array = pmk_reserve(output, list->count * size);
    for (size_t i = 0; i < list->count; i++)
        pmk_write_record(output, array + (uint32_t)(i * size), list->at[i], shape);
    return array;
}

static void put_rule(struct pmk_output *output, uint32_t base, uint32_t offset,
                     const struct pmk_draft_rule *rule)
{
    struct pmk_rule record = rule->record;
    record.test_count = (uint16_t)rule->tests.count;
    record.transfer_count = (uint16_t)rule->transfers.count;
    record.tests = put_list(output, &rule->tests, sizeof(struct pmk_test), pmk_test_shape) - base;
    record.transfers =
        put_list(output, &rule->transfers, sizeof(struct pmk_transfer), pmk_transfer_shape) - base;
    record.name = rule->name ? pmk_put_string(output, rule->name) - base : 0;
    pmk_write_record(output, base + offset, &record, pmk_rule_shape);
}

static uint32_t put_schedule(const struct binder *binder, const struct pmk_block *block,
                             const struct pmk_layout *layout)
{
    struct pmk_rule_reader reader = {.source = binder->source, .layout = layout};
    size_t line_count = 0;
    read_block(binder, &reader, block, 0, &line_count);
    struct pmk_schedule schedule = {.starts = {sizeof schedule}};
    for (int kind = 0; kind < PMK_RULE_KINDS; kind++)
        schedule.starts[kind + 1] =
            schedule.starts[kind] + (uint32_t)(reader.rules[kind].count * sizeof(struct pmk_rule));
    uint32_t base = pmk_reserve(binder->output, schedule.starts[PMK_RULE_KINDS]);
    pmk_write_record(binder->output, base, &schedule, pmk_schedule_shape);
    for (int kind = 0; kind < PMK_RULE_KINDS; kind++)
        for (size_t i = 0; i < reader.rules[kind].count; i++)
            put_rule(binder->output, base,
                     schedule.starts[kind] + (uint32_t)(i * sizeof(struct pmk_rule)),
                     reader.rules[kind].at[i]);
    return pmk_share_block(binder->output, base);
}

static void bind(struct binder *binder, const struct pmk_draft *draft)
{
    const struct pmk_source *source = binder->source;
    const struct pmk_line *setting = pmk_setting(draft, "layout");
    struct use *use = pmk_allocate(source->arena, sizeof *use);
    use->layout = setting ? pmk_map_get(&source->layouts, setting->terms[1].key) : NULL;
    use->schedule = inherited(binder, "models", &draft->lineage);
    if (!use->schedule && use->layout) {
        struct pmk_list lineage = pmk_lineage(source, &source->layouts, use->layout);
        use->schedule = inherited(binder, "layouts", &lineage);
    }
    if (!use->schedule)
        return;
    const struct use *earlier = pmk_map_find(&binder->written, use, offsetof(struct use, offset));
    use->offset = earlier ? earlier->offset : put_schedule(binder, use->schedule, draft->layout);
    pmk_map_store(source->arena, &binder->written, use, offsetof(struct use, offset), use);
    uint32_t distance = use->offset - draft->offset;
    pmk_write_word(binder->output, draft->offset + offsetof(struct pmk_model, schedule), distance);
}

void pmk_put_schedules(const struct pmk_source *source, const struct pmk_list *drafts,
                       struct pmk_output *output)
{
    struct binder binder = {.source = source, .output = output, .written = {.exact = true}};
    collect(&binder);
    for (size_t i = 0; i < drafts->count; i++)
        bind(&binder, drafts->at[i]);
}
