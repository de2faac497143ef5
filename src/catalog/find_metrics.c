#include "base/text.h"
#include "catalog/metrics.h"

int pmk_compare_names(const char *a, const char *b)
{
    for (; *a && pmk_lower(*a) == pmk_lower(*b); a++)
        b++;
    return (unsigned char)pmk_lower(*a) - (unsigned char)pmk_lower(*b);
}

const struct pmk_metric_list *pmk_find_metric_list(const struct pmk_table *table, const char *model)
{
    const struct pmk_metric_list *lists = pmk_at(table, table->metric_lists);
    /* This runs for each metric of a walk, so most lists are ruled out by their first letter, less
     * the bit that gives its case. */
    for (uint32_t i = 0; i < table->metric_list_count; i++) {
        const char *name = pmk_at(table, lists[i].model);
        if (!((*name ^ *model) & ~0x20) && !pmk_compare_names(name, model))
            return &lists[i];
    }
    return NULL;
}

const struct pmk_metric *pmk_find_metric(const struct pmk_table *table,
                                         const struct pmk_metric_list *list, const char *name)
{
    for (uint32_t low = 0, high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct pmk_metric *metric = pmk_metric_at(table, list->by_name, middle);
        int order = pmk_compare_names(name, pmk_metric_text(table, metric, PMK_TEXT_NAME));
        if (!order)
            return metric;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

bool pmk_has_group(const char *groups, const char *name)
{
    for (size_t length; *groups; groups += length + (groups[length] == ',')) {
        length = strcspn(groups, ",");
        if (pmk_spells(groups, length, name))
            return true;
    }
    return false;
}
