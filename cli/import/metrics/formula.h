/* Rewrites a vendor's formula in our grammar: with our names, without needless brackets, and
 * without the branches that a constant test rules out. The order of operations does not change. */
#ifndef PMK_CLI_IMPORT_METRICS_FORMULA_H
#define PMK_CLI_IMPORT_METRICS_FORMULA_H

#include "import/metrics/set.h"

/* What a vendor's name stands for: a name, a number, or a formula in brackets. The caller frees
 * it. NULL if it means nothing. */
typedef char *import_resolver(void *state, const char *name);

/* Gives the formula, or NULL after rejecting `metric` with the cause. If its value is the same on
 * every machine, and `constant` is not NULL, that is set to the value; otherwise to NaN. */
char *import_translate(const char *text, import_resolver *resolve, void *state,
                       struct import_metric *metric, double *constant);

/* An event as a formula names it: in quotes if it has a slash or a comma. The caller frees it. */
char *import_event_operand(const char *event);

/* A copy of the next metric or event that a translated formula names; NULL at the end. */
char *import_next_operand(const char **formula);

#endif
