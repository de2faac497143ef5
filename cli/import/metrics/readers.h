/* One reader for each source of metrics. A reader rejects a metric that it cannot translate, and
 * goes on. One that gives an int gives an exit status, and has reported its failure. */
#ifndef PMK_CLI_IMPORT_METRICS_READERS_H
#define PMK_CLI_IMPORT_METRICS_READERS_H

#include "import/metrics/set.h"
#include "import/reader.h"

/* A *_metrics*.json of Intel's, and the *_retire_latency.json beside it if there is one. */
int import_read_intel_metrics(const char *path, struct import_metric_set *set);

/* One CPU's column of one of Intel's top-down spreadsheets. */
int import_read_sheet_metrics(const char *path, const char *column, struct import_metric_set *set);

/* One of Arm's telemetry specifications. */
int import_read_arm_metrics(const char *path, struct import_metric_set *set);

/* The files of one folder of Linux's pmu-events. `release` and `kernel_pmu`, a hybrid's core type,
 * may be NULL. */
int import_read_linux_metrics(const struct import_paths *files, const char *release,
                              const char *kernel_pmu, struct import_metric_set *set);

#endif
