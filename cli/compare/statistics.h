/* Whether two series of measurements differ by more than chance. */
#ifndef PMK_CLI_COMPARE_STATISTICS_H
#define PMK_CLI_COMPARE_STATISTICS_H

#include "results/results.h"

/* How a mean differs from that of the baseline, in the unit of both. */
struct compare_change {
    double difference;
    double margin; /* half the width of its confidence interval; NaN if no spread is known */
};

/* Welch's interval, which lets the two series have different spreads. The chance that it misses
 * the true difference is `risk`. `step` is 1 for whole counts, and 0 for what can take any value.
 * Both series need a value. */
struct compare_change compare_means(const struct results_series *baseline,
                                    const struct results_series *other, double step, double risk);

#endif
