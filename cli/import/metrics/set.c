#include "import/metrics/set.h"

#include <stdarg.h>

static char *lower_case(const char *name)
{
    char *copy = import_format("%s", name);
    for (char *c = copy; *c; c++)
        *c = pmk_lower(*c);
    return copy;
}

long import_metric_number(const struct import_metric_set *set, const char *name)
{
    char *key = lower_case(name);
    const json_t *place = json_object_get(set->index, key);
    free(key);
    return place ? (long)json_integer_value(place) : -1;
}

struct import_metric *import_find_metric(const struct import_metric_set *set, const char *name)
{
    long number = import_metric_number(set, name);
    return number < 0 ? NULL : set->items[number];
}

bool import_is_plain_name(const char *name)
{
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.");
    return length && length <= IMPORT_MAX_NAME && !name[length];
}

struct import_metric *import_new_metric(struct import_metric_set *set, const char *name)
{
    if (import_find_metric(set, name))
        return NULL;
    if (set->count == PMK_MAX_METRICS) {
        import_reject_metric(set->items[set->count - 1],
                             "the file has over %d metrics, and the "
                             "rest are left out too",
                             PMK_MAX_METRICS);
        return NULL;
    }
    char *key = lower_case(name);
    set->index = set->index ? set->index : json_object();
    if (json_object_set_new_nocheck(set->index, key, json_integer((json_int_t)set->count)) != 0)
        cli_out_of_memory();
    free(key);
    struct import_metric *metric = cli_allocate(1, sizeof *metric);
    set->items =
        cli_grow(set->items, &set->capacity, set->count + 1, sizeof(struct import_metric *));
    set->items[set->count++] = metric;
    metric->name = import_format("%s", name);
    if (!import_is_plain_name(name) || strchr(name, '.'))
        import_reject_metric(metric, "a name has 1 to %d letters, digits, _ and -",
                             IMPORT_MAX_NAME);
    return metric;
}

void import_reject_metric(struct import_metric *metric, const char *format, ...)
{
    if (metric->fault)
        return;
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    metric->fault = import_format("%s", reason);
}

/* The sources have several spellings for one unit. */
static const struct {
    const char *pattern, *unit;
} units[] = {
    {"percent*", "%"},
    {"%*", "%"},
    {"MB/sec", "MB/s"},
    {"Bytes/sec", "B/s"},
    {"count", ""},
    {"CPU cycles", "cycles"},
    {"per_1k_instr", "per 1000 instructions"},
    {"per_branch", "per branch"},
    {"per_memclk", "per memory clock"},
};

void import_set_unit(struct import_metric *metric, const char *unit)
{
    unit = unit ? unit + strspn(unit, " ") : NULL;
    for (size_t i = 0; unit && i < PMK_COUNT_OF(units); i++) {
        if (pmk_matches(units[i].pattern, unit)) {
            unit = units[i].unit;
            break;
        }
    }
    free(metric->unit);
    metric->unit = unit && *unit ? import_format("%.40s", unit) : NULL;
}

void import_make_percentage(struct import_metric *metric)
{
    import_set_unit(metric, "%");
    metric->scale = import_format("100");
}

char *import_next_item(const char **list)
{
    const char *item = *list ? *list + strspn(*list, "; ") : "";
    size_t length = strcspn(item, ";");
    *list = item + length;
    while (length && item[length - 1] == ' ')
        length--;
    return length ? cli_copy(item, length) : NULL;
}

static void append(char **list, char separator, const char *item)
{
    if (*list && strlen(*list) > IMPORT_MAX_DESCRIPTION)
        return;
    char *longer =
        *list ? import_format("%s%c%s", *list, separator, item) : import_format("%s", item);
    free(*list);
    *list = longer;
}

void import_add_groups(struct import_metric *metric, const char *list)
{
    for (char *group; (group = import_next_item(&list)); free(group))
        if (import_is_plain_name(group))
            append(&metric->groups, ',', group);
}

/* Intel writes #NA for no event. */
void import_add_samples(struct import_metric *metric, const char *list)
{
    for (char *event; (event = import_next_item(&list)); free(event))
        if (event[0] != '#' && !strchr(event, ' '))
            append(&metric->sample, ' ', event);
}

const char *import_json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void import_free_metric_set(struct import_metric_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        struct import_metric *metric = set->items[i];
        char *strings[] = {metric->name,   metric->formula, metric->threshold,
                           metric->parent, metric->unit,    metric->scale,
                           metric->groups, metric->sample,  metric->fault};
        for (size_t n = 0; n < PMK_COUNT_OF(strings); n++)
            free(strings[n]);
        free(metric);
    }
    free(set->items);
    json_decref(set->index);
    free(set->source);
    free(set->latencies.bytes);
    *set = (struct import_metric_set){0};
}
