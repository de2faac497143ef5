/* The figure beside each count: a metric of the group `ratios`, or else the amount per second. */
#ifndef PMK_CLI_RESULTS_RATIOS_H
#define PMK_CLI_RESULTS_RATIOS_H

#include "results/binding.h"

/* Finds the ratios' events in the table. `ratios` starts as {0}; call this again when the table has
 * other events, and end with results_formulas_free(). Gives an exit status. */
int results_bind_ratios(struct results_formulas *ratios, const pmk_context *context,
                        const struct results *results);

void results_set_ratios(struct results_formulas *ratios, struct results *results);

#endif
