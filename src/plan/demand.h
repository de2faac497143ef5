/* From an event and its PMU's rules to the plain values that the solver takes. */
#ifndef PMK_PLAN_DEMAND_H
#define PMK_PLAN_DEMAND_H

#include "plan/problem.h"
#include "plan/rules.h"
#include "plan/scratch.h"

/* Fills in the last fields of `setup`: which counters the PMU has, and which events may use. */
void pmk_find_usable_counters(struct pmk_pmu_setup *setup, uint64_t unavailable);

/* The counters of a model whose cores run several threads, with no machine or system. */
uint64_t pmk_model_counters(const struct pmk_model *model);

/* Lists the ways in which an event can count. `encoding` may be NULL; if it is not of this PMU's
 * model, only `words` are used. If there is no way, gives PMK_ERR_NO_FIT, and sets
 * `refusal` to the schedule's reason or to NULL. Leaves `pmu` to the caller. */
pmk_status pmk_make_demand(const struct pmk_pmu_setup *setup, const pmk_encoding *encoding,
                           const struct pmk_words *words, struct pmk_scratch *scratch,
                           struct pmk_demand *demand, const char **refusal);

/* Turns an event's words into those of one of its ways. */
void pmk_take_variant(const struct pmk_pmu_setup *setup, const struct pmk_way *way,
                      struct pmk_words *words);

/* What to call a resource that the PMU's events claim. */
const char *pmk_resource_name(const struct pmk_pmu_setup *setup, int resource);

#endif
