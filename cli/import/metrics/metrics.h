/* The importer of metrics. A reader turns one vendor's file into a set of metrics whose formulas
 * are in our grammar, and the writer turns a set into a `metrics` block:
 *
 *     intel.c, intel_sheet.c, arm.c, linux.c   the readers (readers.h), which share formula.c
 *     check.c                                  leaves out the metrics that would not compile
 *     writer.c                                 writes a set, or what it changes in its parent's
 *     curated.c                                copies our own words for a pack's metrics
 *     data.c, pack.c                           find the files, for data/vendor and for a pack */
#ifndef PMK_CLI_IMPORT_METRICS_H
#define PMK_CLI_IMPORT_METRICS_H

#include "import/import.h"

/* Writes FOLDER/FORMAT-metrics.pmu from the archives at `paths`, by the `metrics` lines of
 * data/sources.txt. Gives an exit status. */
int import_write_metrics_data(const char *const *paths, size_t count, const char *folder);

/* Adds to a pack's text a block for each core model whose metrics are at or under `paths`. What
 * is faulty is left out with a warning, so that the events are imported all the same. */
void import_add_metrics(struct import_text *text, const char *const *paths, size_t count,
                        const struct import_models *models);

#endif
