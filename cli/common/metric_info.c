#include "common/metric_info.h"

#include "common/memory.h"

#include <stdlib.h>

json_t *cli_json_split(const char *text, char separator)
{
    json_t *array = json_array();
    for (size_t length; text && *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, (char[]){separator, '\0'});
        char *item = cli_copy(text, length);
        json_array_append_new(array, cli_json_text(item));
        free(item);
    }
    return array;
}

json_t *cli_json_metric(const pmk_context *context, const pmk_metric_info *metric)
{
    return json_pack("{so so so so so so sb so}", "metric", cli_json_text(metric->name), "pmu",
                     cli_json_text(cli_pmu_info(context, metric->pmu).model), "unit",
                     cli_json_text(metric->unit), "parent", cli_json_text(metric->parent), "groups",
                     cli_json_split(metric->groups, ','), "description",
                     cli_json_text(metric->description), "portable",
                     (metric->flags & PMK_METRIC_PORTABLE) != 0, "level",
                     metric->level ? json_integer(metric->level) : json_null());
}
