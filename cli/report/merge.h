/* Merging tables: those of a program's ranks, of the passes of a plan, or of several runs. */
#ifndef PMK_CLI_REPORT_MERGE_H
#define PMK_CLI_REPORT_MERGE_H

#include "results/metrics.h"

/* Fills `sum`, which is empty, with each region's counts added up over its threads. */
void report_sum_threads(struct results *sum, const struct results *results);

/* Adds a table's counts, and its metrics' values, to `merged`, which starts as {0}. The tables must
 * have the same list of metrics. */
void report_merge(struct results *merged, const struct results *results);

/* Turns the sums into means. A metric that no table gave by itself is worked out from the means,
 * for which `metrics` must be matched with `merged`. */
void report_finish_merge(struct results *merged, struct results_metrics *metrics);

#endif
