/* From an event and its PMU's rules to the plain values that the solver takes. */
#ifndef PMK_PLAN_DEMAND_H
#define PMK_PLAN_DEMAND_H

#include "plan/problem.h"
#include "plan/rules.h"
#include "plan/scratch.h"

/* Works out which counters the site has. */
void pmk_site_prepare(struct pmk_site *site, uint64_t unavailable);

/* Lists the ways in which an event can count. `encoding` may be NULL; of one that the site did
 * not make, only `words` are used. If there is no way, gives PMK_ERR_NO_FIT, and sets
 * `refusal` to the schedule's reason or to NULL. Leaves `unit` to the caller. */
pmk_status pmk_make_demand(const struct pmk_site *site, const pmk_encoding *encoding,
                           const struct pmk_words *words, struct pmk_scratch *scratch,
                           struct pmk_demand *demand, const char **refusal);

/* Turns an event's words into those of one of its ways. */
void pmk_take_variant(const struct pmk_site *site, const struct pmk_way *way,
                      struct pmk_words *words);

/* What to call a resource that the site's events claim. */
const char *pmk_resource_name(const struct pmk_site *site, int resource);

#endif
