/* Checks the metrics of a table from a file. Their formulas are text, and are read only when
 * used. */
#include "catalog/metrics.h"
#include "pack/validate.h"

#include <pmukit/metric.h>

static bool is_metric(struct room room, uint32_t offset)
{
    if (!HOLDS(room, offset, 1, struct pmk_metric))
        return false;
    const struct pmk_metric *metric = pmk_at(room.base, offset);
    for (int i = 0; i < PMK_TEXT_COUNT; i++)
        if (metric->texts[i] >= room.size || (!metric->texts[i] && i < PMK_TEXT_PARENT))
            return false;
    return metric->scope <= PMK_SCOPE_MACHINE;
}

static bool are_metrics(struct room room, uint32_t array, uint32_t count)
{
    bool sound = HOLDS(room, array, count, uint32_t);
    for (uint32_t i = 0; sound && i < count; i++)
        sound = is_metric(room, ((const uint32_t *)pmk_at(room.base, array))[i]);
    return sound;
}

bool pmk_metrics_are_sound(struct room room, const struct pmk_table *table)
{
    bool sound = HOLDS(room, table->metric_lists, table->metric_list_count, struct pmk_metric_list);
    for (uint32_t i = 0; sound && i < table->metric_list_count; i++) {
        const struct pmk_metric_list *list =
            (const struct pmk_metric_list *)pmk_at(table, table->metric_lists) + i;
        sound = is_string(room, list->model) && are_metrics(room, list->in_order, list->count) &&
                are_metrics(room, list->by_name, list->count);
    }
    return sound;
}
