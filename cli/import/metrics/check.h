#ifndef PMK_CLI_IMPORT_METRICS_CHECK_H
#define PMK_CLI_IMPORT_METRICS_CHECK_H

#include "import/metrics/set.h"

typedef bool import_event_test(const void *state, const char *event);

/* Rejects each metric that depends on itself, on a rejected metric, or on an event for which
 * `exists` gives false, and warns of all that are rejected. The others lose a parent or a
 * threshold that is of no use without those. With a NULL `exists`, every event is taken on
 * trust. */
void import_check_metrics(struct import_metric_set *set, const char *path,
                          import_event_test *exists, const void *state);

#endif
