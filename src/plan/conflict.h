/* Why events do not fit in one pass. */
#ifndef PMK_PLAN_CONFLICT_H
#define PMK_PLAN_CONFLICT_H

#include "plan/fit.h"

enum pmk_cause {
    PMK_CAUSE_COUNTERS,  /* they can use only `counters` */
    PMK_CAUSE_LIMIT,     /* the culprit lets its pass use only `most` general counters */
    PMK_CAUSE_RESOURCES, /* they disagree about `resources` */
    PMK_CAUSE_PAIRS,     /* some take two of `counters` */
    PMK_CAUSE_ANCHORS,   /* they need a certain event on one of `counters` */
    PMK_CAUSE_GREEDY     /* there is a placement, but Linux would not find it */
};

struct pmk_conflict {
    const struct pmk_demand *members[PMK_FIT_ROOM]; /* in the order of their addresses */
    int count;
    enum pmk_cause cause;
    const struct pmk_demand *culprit;
    uint64_t counters, resources;
    int most;
    bool watchdog; /* they would fit but for the PMU's watchdog */
};

/* Finds a smallest subset of `demands` that does not fit, and returns false if they all do. They
 * are of one PMU, and are sorted in place. A search of too many different events is cut short;
 * the conflict is then still one that no member can be left out of. */
bool pmk_find_conflict(const struct pmk_solver_pmu *pmu, const struct pmk_demand **demands,
                       int count, struct pmk_conflict *conflict);

#endif
