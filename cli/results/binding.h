/* Which of a table's events stand for the events of a set of metrics. */
#ifndef PMK_CLI_RESULTS_BINDING_H
#define PMK_CLI_RESULTS_BINDING_H

#include "results/results.h"

/* A formula may combine only counts that saw the same code. A table that has `cycles:u` and
 * `cycles:k` therefore has a binding for each of those filters, and one for the plain names. */
struct results_binding {
    char filter[32]; /* such as "u" or "cpu_atom/k"; "" for the names as they stand */
    int pass;        /* the pass whose events it prefers, or -1 */
    int *events;     /* for each event of the set: the table's event, or -1 */
};

/* A set of metrics, its bindings, and room to evaluate it. */
struct results_formulas {
    pmk_metrics *set;
    pmk_metrics_info info;
    struct results_binding *bindings;
    size_t binding_count, binding_capacity;
    int *times; /* for each event of the set: which of a run's times it is, or -1 */
    double *amounts, *percents;
    pmk_metric_value *values;
};

/* Takes the set over. */
void results_formulas_start(struct results_formulas *formulas, pmk_metrics *set);
void results_formulas_free(struct results_formulas *formulas);

/* Adds a binding with no events yet, which may move the others. */
struct results_binding *results_add_binding(struct results_formulas *formulas);

/* Replaces the bindings by one for each filter among the table's events, the plain names first.
 * With `by_core_type`, the PMU of `cpu_atom/cycles/` is a filter too. Gives an exit status. */
int results_bind(struct results_formulas *formulas, const struct results *results,
                 bool by_core_type);

/* Whether the set's event has a row, or is a time that the table gives. */
bool results_has_input(const struct results_formulas *formulas,
                       const struct results_binding *binding, const struct results *results,
                       int event);

/* Sets `values` from the counts of one part. */
void results_apply(struct results_formulas *formulas, const struct results_binding *binding,
                   const struct results *results, const struct results_part *part);

#endif
