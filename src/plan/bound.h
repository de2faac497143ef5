/* Lower bounds on the number of passes, by counting. */
#ifndef PMK_PLAN_BOUND_H
#define PMK_PLAN_BOUND_H

#include "plan/problem.h"

/* No plan of these demands, which are all of one unit, has fewer passes. The bound is exact if
 * they restrict nothing but counters. `values` is room for `count` numbers. */
int pmk_least_passes(const struct pmk_unit_terms *unit, const struct pmk_demand *const *demands,
                     int count, uint64_t *values);

#endif
