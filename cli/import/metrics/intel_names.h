/* The constants and units that Intel's JSON files and spreadsheets share. */
#ifndef PMK_CLI_IMPORT_METRICS_INTEL_NAMES_H
#define PMK_CLI_IMPORT_METRICS_INTEL_NAMES_H

#include <stdbool.h>

/* Our text for one of Intel's constants, or NULL. The caller frees it. */
char *import_intel_constant(const char *name);

/* What TSC means in a top-down formula. A file that has the metric CPUs_Utilized means the ticks
 * of one CPU; the others mean the event, which is summed over the CPUs that are counted. */
char *import_intel_tsc(bool has_cpus_utilized);

/* The unit that a count domain implies, or NULL. */
const char *import_intel_unit(const char *domain);

#endif
