/* Making a plan, once the context has said which PMU each event counts on. */
#ifndef PMK_PLAN_PLAN_H
#define PMK_PLAN_PLAN_H

#include "plan/conflict.h"
#include "plan/passes.h"
#include "plan/rules.h"

#include <pmukit/plan.h>

struct pmk_plan_request {
    const pmk_encoding *events;
    const int *setup_of; /* each event's index in `setups` */
    struct pmk_pmu_setup *setups;
    int count, setup_count;
    pmk_plan_options options;
    struct pmk_scratch *scratch;
};

struct pmk_placed {
    struct pmk_words words; /* of the way that it took */
    const struct pmk_model *model;
    const struct pmk_schedule *schedule;
    const pmk_encoding *encoding;
    int event, pass, pmu, counter;
    int leader; /* the index of its kernel group's first placement */
    uint32_t flags;
    bool exact; /* the words are what the hardware is given */
    bool holds; /* `counter` is one of a set of counters */
};

/* One block, with the encodings after the placements. */
struct pmk_plan {
    int pass_count, least_passes, count;
    struct pmk_placed placed[];
};

pmk_status pmk_make_plan(const struct pmk_plan_request *request, pmk_plan **plan, pmk_error *error);

/* arrange.c: puts each pass's events on their counters and in their kernel groups. */
pmk_status pmk_arrange(const struct pmk_plan_request *request,
                       const struct pmk_plan_problem *problem, const struct pmk_passes *passes,
                       pmk_plan **plan);

/* explain.c: these set the error and the caller's list of the conflict, and give PMK_ERR_NO_FIT. */
pmk_status pmk_refuse_event(const struct pmk_plan_request *request, int event, const char *reason,
                            pmk_error *error);
pmk_status pmk_refuse_conflict(const struct pmk_plan_request *request,
                               const struct pmk_plan_problem *problem,
                               const struct pmk_conflict *conflict, pmk_error *error);

#endif
