/* Writes each model's metrics. Equal texts, records and lists are written once. */
#include "compile/metrics.h"

#include <pmukit/metric.h>
#include <stdlib.h>

struct listed {
    const struct pmk_draft_metric *metric;
    uint32_t offset;
};

static const char *spelled_out(struct pmk_arena *arena, const char *name)
{
    char *text = pmk_copy_string(arena, name, strlen(name));
    for (char *at = text; (at = strchr(at, '_'));)
        *at = ' ';
    text[0] = pmk_upper(text[0]);
    return text;
}

static uint32_t put_metric(struct pmk_output *output, const struct pmk_draft_metric *draft)
{
    struct pmk_metric record = {
        .flags = draft->flags, .level = draft->level, .scope = draft->scope};
    memcpy(&record.scale, &draft->scale, sizeof record.scale);
    const char *description = draft->texts[PMK_TEXT_DESCRIPTION];
    if (!*description) {
        description = spelled_out(output->arena, draft->texts[PMK_TEXT_NAME]);
        record.flags |= PMK_METRIC_SPELLED_OUT;
    }
    for (int i = 0; i < PMK_TEXT_COUNT; i++) {
        const char *text = i == PMK_TEXT_DESCRIPTION ? description : draft->texts[i];
        record.texts[i] = text ? pmk_share_string(output, text) : 0;
    }
    uint32_t offset = pmk_reserve(output, sizeof record);
    pmk_write_record(output, offset, &record, pmk_metric_shape);
    return pmk_share_block(output, offset);
}

static int by_name(const void *left, const void *right)
{
    const struct listed *a = left, *b = right;
    return pmk_compare_names(a->metric->texts[PMK_TEXT_NAME], b->metric->texts[PMK_TEXT_NAME]);
}

static int section_of(const struct pmk_draft_metric *metric)
{
    return metric->level ? 1 : metric->flags & PMK_METRIC_PORTABLE ? 0 : 2;
}

static const struct pmk_draft_metric *ancestor_at(const struct pmk_draft_metric *node, int level)
{
    while (node->level > level)
        node = node->parent;
    return node;
}

/* The portable metrics come first, then the top-down tree with each node before its children, then
 * the others. Otherwise they keep the order in which they were defined. */
static int as_listed(const void *left, const void *right)
{
    const struct pmk_draft_metric *a = ((const struct listed *)left)->metric;
    const struct pmk_draft_metric *b = ((const struct listed *)right)->metric;
    if (section_of(a) != section_of(b))
        return section_of(a) - section_of(b);
    for (int level = 1; level <= a->level && level <= b->level; level++)
        if (ancestor_at(a, level) != ancestor_at(b, level))
            return ancestor_at(a, level)->place < ancestor_at(b, level)->place ? -1 : 1;
    return a->level ? a->level - b->level : (a->place > b->place) - (a->place < b->place);
}

static uint32_t put_sorted(struct pmk_output *output, struct listed *listed, size_t count,
                           int (*compare)(const void *, const void *))
{
    qsort(listed, count, sizeof *listed, compare);
    uint32_t array = pmk_reserve_words(output, count * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        pmk_write_word(output, array + i * sizeof(uint32_t), listed[i].offset);
    return pmk_share_block(output, array);
}

static struct pmk_metric_list put_list(struct pmk_output *output,
                                       const struct pmk_draft_metrics *draft)
{
    size_t count = draft->metrics.count;
    struct listed *listed = pmk_allocate(output->arena, count * sizeof *listed);
    for (size_t i = 0; i < count; i++) {
        struct pmk_draft_metric *metric = draft->metrics.at[i];
        metric->place = i;
        listed[i] = (struct listed){metric, put_metric(output, metric)};
    }
    struct pmk_metric_list list = {pmk_share_string(output, draft->name), (uint32_t)count, 0, 0};
    list.in_order = put_sorted(output, listed, count, as_listed);
    list.by_name = put_sorted(output, listed, count, by_name);
    return list;
}

void pmk_emit_metrics(const struct pmk_list *lists, struct pmk_output *output,
                      struct pmk_table *table)
{
    table->metric_list_count = (uint32_t)lists->count;
    table->metric_lists = pmk_reserve(output, lists->count * sizeof(struct pmk_metric_list));
    for (size_t i = 0; i < lists->count; i++) {
        struct pmk_metric_list list = put_list(output, lists->at[i]);
        PMK_WRITE(output, table->metric_lists, i, list, pmk_metric_list_shape);
    }
}
