#ifndef PMK_CLI_IMPORT_METRICS_WRITER_H
#define PMK_CLI_IMPORT_METRICS_WRITER_H

#include "import/metrics/set.h"

struct import_metrics_block {
    const char *name;
    const char *models; /* separated by spaces */
    const struct import_metric_set *set;
    const struct import_metrics_block *parent; /* or NULL */
};

/* Adds a `metrics` block that says only what differs from its parent. It has no rejected metric,
 * and no hidden one that nothing names. */
void import_write_metrics(struct import_text *text, const struct import_metrics_block *block);

#endif
