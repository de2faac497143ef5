/* The rows of a listing: which names are shown, and in what order. */
#include "list/list.h"

#include <stdlib.h>

enum {
    MOST_METRICS = 4, /* so that a search's first ten lines have events too */
    /* What a name loses for being less likely to be the one that is wanted. */
    FOR_UNCORE = 60,
    FOR_NEEDING_MORE = 80,
    FOR_OLD_OR_UNTRIED = 150,
    FOR_VENDORS_METRIC = 300
};

static int rank_of(const struct list_section *section, const struct list_name *name)
{
    return name->score - (section->pmu.kind == PMK_KIND_UNCORE ? FOR_UNCORE : 0) -
           (name->status ? FOR_NEEDING_MORE : 0) -
           (name->flags & (PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL) ? FOR_OLD_OR_UNTRIED : 0);
}

void list_add_rows(struct listing *it, const struct list_section *section)
{
    for (size_t i = 0; i < section->names.count; i++) {
        const struct list_name *name = &section->names.items[i];
        if (!name->score || name->flags & it->hidden_flags) {
            it->hidden += name->score != 0;
            continue;
        }
        it->rows = cli_grow(it->rows, &it->row_capacity, it->row_count + 1, sizeof *it->rows);
        it->rows[it->row_count] = (struct list_row){
            section, name, it->searching ? rank_of(section, name) : 0, it->row_count};
        it->row_count++;
    }
}

static int compare_names(const char *a, const char *b)
{
    while (*a && pmk_upper(*a) == pmk_upper(*b))
        a++, b++;
    return pmk_upper(*a) - pmk_upper(*b);
}

static int compare_rows(const void *left, const void *right)
{
    const struct list_row *a = left, *b = right;
    int order = a->name->uncountable - b->name->uncountable;
    if (a->name->topic != b->name->topic)
        return a->name->topic - b->name->topic;
    order = order ? order : b->rank - a->rank;
    if (!order && a->name->topic)
        order = compare_names(a->name->event, b->name->event);
    return order ? order : a->arrival < b->arrival ? -1 : 1;
}

void list_sort_rows(struct listing *it)
{
    if (it->row_count)
        qsort(it->rows, it->row_count, sizeof *it->rows, compare_rows);
}

static int score_metric(const struct listing *it, const pmk_metric_info *metric)
{
    const char *texts[] = {metric->name, metric->description, metric->groups, NULL};
    int best = 0;
    for (size_t i = 0; i < it->pattern_count; i++) {
        int score = it->patterns[i].pmu < 0 ? list_score(&it->patterns[i].query, texts) : 0;
        best = score > best ? score : best;
    }
    return best;
}

/* A hybrid CPU has a metric for each type of core, and a vendor's may have a portable one's
 * name. */
static void keep_if_among_best(struct list_metric_row best[MOST_METRICS], size_t *count,
                               struct list_metric_row row)
{
    for (size_t i = 0; i < *count; i++) {
        if (!pmk_same_name(best[i].metric.name, row.metric.name))
            continue;
        if (best[i].rank >= row.rank)
            return;
        memmove(best + i, best + i + 1, (--*count - i) * sizeof *best);
    }
    size_t at = *count < MOST_METRICS ? (*count)++ : MOST_METRICS;
    for (; at && best[at - 1].rank < row.rank; at--)
        if (at < MOST_METRICS)
            best[at] = best[at - 1];
    if (at < MOST_METRICS)
        best[at] = row;
}

void list_choose_metrics(struct listing *it)
{
    it->metrics = cli_allocate(MOST_METRICS, sizeof *it->metrics);
    pmk_metric_info metric = {.size = sizeof metric};
    for (uint64_t cursor = 0; !pmk_metric_next(it->cli->context, &cursor, &metric);) {
        int score = score_metric(it, &metric);
        it->matching_metrics += score != 0;
        if (!score || (score < LIST_GOOD_SCORE && it->row_count))
            continue;
        score -= metric.flags & PMK_METRIC_PORTABLE ? 0 : FOR_VENDORS_METRIC;
        keep_if_among_best(it->metrics, &it->metric_count, (struct list_metric_row){metric, score});
    }
}
