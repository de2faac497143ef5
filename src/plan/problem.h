/* What the solver sees: plain values that name no event, register or model.
 *
 * A demand is what one event needs. It can be met in one or more ways, such as one for each offcore
 * register. A way offers a set of counters, and may claim resources: things that all events of a
 * pass share, such as a filter register, and on whose value they must agree. An anchor is a counter
 * that must hold a certain event before others can count, as top-down's metrics need the slots.
 *
 * The steps are these. demand.c turns events into demands. fit.c tells whether some demands fit in
 * one pass: it searches over their ways, and match.c gives out the counters. If they do not all
 * fit, passes.c and fewest.c spread them over passes, and bound.c proves that no fewer will do.
 * arrange.c then writes the plan. */
#ifndef PMK_PLAN_PROBLEM_H
#define PMK_PLAN_PROBLEM_H

#include <stdbool.h>
#include <stdint.h>

enum { PMK_COUNTERS = 64, PMK_RESOURCES = 64, PMK_NO_LIMIT = PMK_COUNTERS };

/* The general counters. The rest are bound to one event each, and a way offers at most one. */
#define PMK_GENERAL ((uint64_t)UINT32_MAX)

/* Claims on one resource agree if their values are equal and the resource is not exclusive. */
struct pmk_claim {
    uint64_t value;
    uint8_t resource;
    bool exclusive;
};

struct pmk_way {
    uint64_t counters; /* it takes one of these */
    uint64_t blocks;   /* and keeps all of these from the other events */
    uint64_t needs;    /* the anchors that must hold an event which serves them */
    uint64_t vacant;   /* those of `needs` that may stay empty, as the planner can add the event */
    uint64_t serves;   /* the anchors that this event satisfies if it is on them */
    uint64_t kernel;   /* the counters that Linux's scheduler offers it; pairs if it blocks any */
    const struct pmk_claim *claims;
    uint8_t claim_count;
    uint8_t most;     /* general counters that its pass may use */
    bool retried;     /* Linux tries its next counter if a later event does not fit */
    bool named_fixed; /* the vendor names it for a fixed counter, so it gets that first */
    uint8_t variant;  /* for the caller: which of the event's codes this is */
};

/* One event. One with no ways needs no counter. */
struct pmk_demand {
    const struct pmk_way *ways; /* the preferred one first */
    uint64_t counters;          /* of all its ways */
    uint64_t rank;              /* from pmk_demand_finish() */
    int way_count;
    int pmu;     /* its index in the problem's `pmus` */
    bool claims; /* some way makes one */
    bool plain;  /* it has one way, which asks for a counter and nothing else */
};

/* Fills in what follows from the ways. */
void pmk_demand_finish(struct pmk_demand *demand);

/* What holds for every pass on one PMU. */
struct pmk_solver_pmu {
    const struct pmk_demand *watchdog; /* the NMI watchdog, if it takes a general counter */
    bool greedy;                       /* a pass counts only if Linux's scheduler can place it */
};

struct pmk_plan_problem {
    const struct pmk_demand *demands;
    const struct pmk_solver_pmu *pmus;
    const int *groups; /* as in pmk_plan_options, or NULL */
    int count;
    int pmu_count;
};

/* A total order in which the harder demand comes first. Without `values`, demands that differ only
 * in the values of their claims are equal. */
int pmk_demand_compare(const struct pmk_demand *a, const struct pmk_demand *b, bool values);

/* An order in which demands with the same claims are together, and the most claims come first. */
int pmk_claims_compare(const struct pmk_demand *a, const struct pmk_demand *b);

#define PMK_ORDER_BY(a, b)             \
    do {                               \
        if ((a) != (b))                \
            return (a) < (b) ? -1 : 1; \
    } while (0)

#endif
