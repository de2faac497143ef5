/* The fewest passes for a problem. */
#ifndef PMK_PLAN_PASSES_H
#define PMK_PLAN_PASSES_H

#include "plan/problem.h"
#include "plan/scratch.h"

#include <pmukit/base.h>

struct pmk_passes {
    int *of;      /* the pass of each event */
    int *leaders; /* the first event of each event's group */
    int count;
    int least;  /* no plan has fewer */
    int misfit; /* after PMK_ERR_NO_FIT, the first event of a group that fits in no pass */
};

/* Finds the groups, and puts every event in one pass. False if memory is short. */
bool pmk_start_passes(const struct pmk_plan_problem *problem, struct pmk_scratch *scratch,
                      struct pmk_passes *passes);

/* Then, if they do not fit, spreads them over as many as they need. Passes are numbered in the
 * order of their first events. An event that needs no counter is in the pass of its group, or else
 * in the first. Gives PMK_ERR_NO_FIT or PMK_ERR_NO_MEMORY. */
pmk_status pmk_find_passes(const struct pmk_plan_problem *problem, struct pmk_scratch *scratch,
                           struct pmk_passes *passes);

#endif
