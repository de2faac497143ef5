/* One pass on one PMU: whether a set of events fits, and where. The answer is exact. */
#ifndef PMK_PLAN_FIT_H
#define PMK_PLAN_FIT_H

#include "plan/problem.h"

/* One more than can ever fit, so that a set that is too large is still seen to be. */
enum { PMK_FIT_ROOM = PMK_COUNTERS + 1 };

/* Rules to leave out, to learn which of them is to blame. */
enum {
    PMK_WAIVE_LIMITS = 1 << 0,
    PMK_WAIVE_BLOCKS = 1 << 1,
    PMK_WAIVE_ANCHORS = 1 << 2,
    PMK_WAIVE_GREEDY = 1 << 3,
    PMK_WAIVE_ALL = (1 << 4) - 1
};

struct pmk_fit {
    int count;
    int watchdogs; /* 1 if the first demand is the PMU's watchdog */
    unsigned waived;
    uint64_t waived_resources;
    const struct pmk_demand *demands[PMK_FIT_ROOM];
    uint64_t only[PMK_FIT_ROOM]; /* narrows each demand's counters */

    /* The result. */
    const struct pmk_way *ways[PMK_FIT_ROOM];
    uint8_t counters[PMK_FIT_ROOM];
    uint8_t order[PMK_FIT_ROOM]; /* the demands, as Linux must be given them */
    uint64_t anchors;            /* that the ways need */
    uint64_t vacant;             /* those that no event took */
};

static inline void pmk_fit_add(struct pmk_fit *fit, const struct pmk_demand *demand)
{
    if (fit->count == PMK_FIT_ROOM)
        return;
    fit->only[fit->count] = UINT64_MAX;
    fit->demands[fit->count++] = demand;
}

static inline void pmk_fit_start(struct pmk_fit *fit, const struct pmk_solver_pmu *pmu)
{
    fit->count = 0;
    fit->watchdogs = pmu->watchdog != 0;
    fit->waived = pmu->greedy ? 0 : PMK_WAIVE_GREEDY;
    fit->waived_resources = 0;
    if (pmu->watchdog)
        pmk_fit_add(fit, pmu->watchdog);
}

/* Whether the demands fit. If so, sets all of the result but `order`. */
bool pmk_fits(struct pmk_fit *fit);

/* The same, with the whole result, and the counters that Linux would choose where they are valid.
 * With `lowest`, the list of counters is instead the one that sorts first. */
bool pmk_fit_place(struct pmk_fit *fit, bool lowest);

/* Gives out counters once every demand has its way, visiting the demands in `order` (or NULL). */
bool pmk_match(struct pmk_fit *fit, const uint8_t *order);

/* Whether each demand could have a counter, if those with no way yet may use any of theirs. */
bool pmk_match_is_possible(const struct pmk_fit *fit);

/* Sets `order`, and returns whether Linux's scheduler accepts it. If it accepts any, it does. */
bool pmk_greedy_order(struct pmk_fit *fit);

#endif
