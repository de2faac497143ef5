/* Lower bounds on the number of passes, by counting. */
#ifndef PMK_PLAN_BOUND_H
#define PMK_PLAN_BOUND_H

#include "plan/problem.h"

/* No plan of these demands, which are all of one PMU, has fewer passes. The bound is exact if
 * they restrict nothing but counters. `values` is room for `count` numbers. */
int pmk_least_passes(const struct pmk_solver_pmu *pmu, const struct pmk_demand *const *demands,
                     int count, uint64_t *values);

/* The bound by counters alone, if `extra` more events each take one of the counters `at`. */
int pmk_least_passes_with(const struct pmk_solver_pmu *pmu, const struct pmk_demand *const *demands,
                          int count, uint64_t at, int extra);

/* A slower bound, which adds up the passes of demands that disagree about a resource. It reorders
 * the demands. `thorough` also checks that those passes have room for the other demands. */
int pmk_least_passes_by_claims(const struct pmk_solver_pmu *pmu, const struct pmk_demand **demands,
                               int count, uint64_t *values, bool thorough);

/* Adds `set` to `count` others, if it is new and there is room. Returns their new number. */
int pmk_add_set(uint64_t *sets, int count, int room, uint64_t set);

#endif
