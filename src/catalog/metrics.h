/* The metrics in a compiled table. They lie apart from the models, and find theirs by its name, so
 * a pack can replace either without the other. All offsets here count from the table. */
#ifndef PMK_CATALOG_METRICS_H
#define PMK_CATALOG_METRICS_H

#include "catalog/catalog.h"

#define PMK_LEVEL_GROUP "TopdownL" /* with a number, the group of one level of the tree */
/* The name of the list for the core models that have none of their own. */
#define PMK_ANY_CORE "*"

/* The metrics of one model. */
struct pmk_metric_list {
    uint32_t model; /* its name */
    uint32_t count;
    uint32_t in_order; /* the offsets of its metrics, as they are listed */
    uint32_t by_name;  /* the same, sorted by pmk_compare_names() */
};

/* A metric's texts. Those from PMK_TEXT_PARENT on may be absent. */
enum pmk_metric_text {
    PMK_TEXT_NAME,
    PMK_TEXT_FORMULA,
    PMK_TEXT_UNIT,
    PMK_TEXT_DESCRIPTION,
    PMK_TEXT_GROUPS,
    PMK_TEXT_PARENT,
    PMK_TEXT_THRESHOLD,
    PMK_TEXT_OUR_THRESHOLD,
    PMK_TEXT_SAMPLE,
    PMK_TEXT_SOURCE,
    PMK_TEXT_NOTE,
    PMK_TEXT_ADVICE,
    PMK_TEXT_UNAVAILABLE, /* why this CPU cannot measure it */
    PMK_TEXT_COUNT
};

/* A metric's flags are the public PMK_METRIC_*, and this. */
enum { PMK_METRIC_HIDDEN = 1 << 15 };

/* A default retire latency is a hidden metric, whose name is the event's with its suffix. */
struct pmk_metric {
    uint64_t scale; /* the bits of a double */
    uint32_t texts[PMK_TEXT_COUNT];
    uint16_t flags;
    uint8_t level, scope;
};

static inline const char *pmk_metric_text(const struct pmk_table *table,
                                          const struct pmk_metric *metric,
                                          enum pmk_metric_text text)
{
    return pmk_string_or_null(table, metric->texts[text]);
}

/* `array` is a list's `in_order` or `by_name`. */
static inline const struct pmk_metric *pmk_metric_at(const struct pmk_table *table, uint32_t array,
                                                     uint32_t n)
{
    return pmk_at(table, ((const uint32_t *)pmk_at(table, array))[n]);
}

/* As strcmp(), but for letter case. */
int pmk_compare_names(const char *a, const char *b);

/* Whether `name` is one of these comma-separated groups. */
bool pmk_has_group(const char *groups, const char *name);

/* These give NULL if there is none of that name. */
const struct pmk_metric_list *pmk_find_metric_list(const struct pmk_table *table,
                                                   const char *model);
const struct pmk_metric *pmk_find_metric(const struct pmk_table *table,
                                         const struct pmk_metric_list *list, const char *name);

#endif
