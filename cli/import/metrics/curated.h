#ifndef PMK_CLI_IMPORT_METRICS_CURATED_H
#define PMK_CLI_IMPORT_METRICS_CURATED_H

#include "import/metrics/set.h"

/* Adds a block that gives a model's imported metrics what the built-in data says of their names:
 * descriptions, advice, units, notes, parents and our own thresholds. */
void import_add_curated_terms(struct import_text *text, const char *model,
                              const struct import_metric_set *set);

#endif
