/* The metrics of one model, between a reader and the writer. */
#ifndef PMK_CLI_IMPORT_METRICS_SET_H
#define PMK_CLI_IMPORT_METRICS_SET_H

#include "import/import.h"

/* The strings are the terms of docs/metric-format.md. The metric owns them; NULL means none. */
struct import_metric {
    char *name, *formula, *threshold, *parent, *unit, *scale, *groups, *sample;
    pmk_scope scope;
    bool root, hidden;
    char *fault; /* why it is left out, or NULL */
};

struct import_metric_set {
    struct import_metric **items; /* in the vendor's order */
    size_t count, capacity;
    json_t *index; /* from a name in lower case to its place in `items` */
    char *source;
    struct import_text latencies; /* whole `latency` lines */
};

/* Adds an empty metric. Gives NULL if the set has that name already, or is full. */
struct import_metric *import_new_metric(struct import_metric_set *set, const char *name);

/* The place in `items` of the metric of this name, in any letter case; or -1. */
long import_metric_number(const struct import_metric_set *set, const char *name);
struct import_metric *import_find_metric(const struct import_metric_set *set, const char *name);

/* Records why a metric is left out, unless there is a reason already. */
PMK_PRINTF(2, 3) void import_reject_metric(struct import_metric *metric, const char *format, ...);

/* These take a vendor's text, which may be NULL. Its lists have semicolons between the items. */
void import_set_unit(struct import_metric *metric, const char *unit);
void import_add_groups(struct import_metric *metric, const char *list);
void import_add_samples(struct import_metric *metric, const char *list);

/* Makes it a percentage whose formula gives a fraction, as Intel's top-down nodes are. */
void import_make_percentage(struct import_metric *metric);

/* Whether it has only letters, digits and `_-.`, and so needs no quotes in the data. */
bool import_is_plain_name(const char *name);

/* A copy of the next item of a list with semicolons, without its spaces; NULL at the end. */
char *import_next_item(const char **list);

/* The string under `key`, or "" if there is none. */
const char *import_json_text(const json_t *object, const char *key);

void import_free_metric_set(struct import_metric_set *set);

#endif
