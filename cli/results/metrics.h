/* The metrics of a table: choosing them, finding their events among the table's, and working them
 * out for each part. The functions that give an int give an exit status. */
#ifndef PMK_CLI_RESULTS_METRICS_H
#define PMK_CLI_RESULTS_METRICS_H

#include "results/binding.h"

#define RESULTS_METRIC_OPTIONS                                                              \
    {"metrics", 'M', "METRICS", "metrics, groups, NAME=FORMULA or @FILE; may be repeated"}, \
    {                                                                                       \
        "const", 0, "NAME=VALUE", "set a constant of the formulas; may be repeated"         \
    }

struct results_metric {
    pmk_metric_info info;
    const char *pmu;
    char *name;     /* for people: with its PMU, where the set spans several core types */
    size_t binding; /* the one that it is computed from */
    struct results_reason *reason; /* why it last had no value, or NULL */
};

/* Starts as {0}, which is a set of no metrics. */
struct results_metrics {
    struct results_formulas formulas;
    struct results_metric *items;
    size_t count;
    bool has_noted_causes; /* notes say why events were not counted, so the rows need not */
};

/* Sets `list` to the text of every -M, one a line, or to NULL if there is none. The caller frees
 * it. */
int results_read_metrics(const struct cli *cli, char **list);

/* Whether a formula could name such a constant. The writers rely on this. */
bool results_is_constant_name(const char *name);

/* Sets one constant from NAME=VALUE. Gives false if the text is not of that form. */
bool results_read_constant(const char *text, struct results_constants *constants);

/* Sets the constants that --const gives. */
int results_read_constants(const struct cli *cli, struct results_constants *constants);

/* Adds the constants that are not set yet: those that the context's machine gives, and the others
 * as NaN. */
void results_take_host_constants(const pmk_context *context, struct results_constants *constants);

/* Compiles `list`, as pmk_metrics_new() takes it, or shows what is wrong with it. */
int results_metrics_new(struct results_metrics *metrics, const pmk_context *context,
                        const char *list, const pmk_metrics_options *options);
void results_metrics_free(struct results_metrics *metrics);

/* For counts that exist already: finds the set's events in the table by their names. Each metric is
 * computed from one pass and one set of privilege levels, if there is one with all its events. */
int results_metrics_match(struct results_metrics *metrics, const struct results *results);

/* After that, whether the table has all the events that a metric names. */
bool results_has_inputs(const struct results_metrics *metrics, const struct results *results,
                        size_t metric);

/* Sets the values of every part. The metrics must outlive the table's use of them. */
void results_evaluate(struct results_metrics *metrics, struct results *results);

/* Says why a value is missing. Gives false, and leaves `error` alone, if it is not. */
bool results_explain(const struct results *results, size_t metric,
                     const struct results_value *value, pmk_error *error);

static inline size_t results_metric_count(const struct results *results)
{
    return results->metrics ? results->metrics->count : 0;
}

/* A metric's value in a part; NULL where it is not present. */
static inline const struct results_value *results_value(const struct results_part *part,
                                                        size_t metric)
{
    return part->values && part->values[metric].present ? &part->values[metric] : NULL;
}

#endif
