/* What the solver sees: plain values that name no event, register or model.
 *
 * An event can count in one of several ways. A way offers a set of counters, and may make claims
 * on resources that the pass shares. Matching gives out the counters; search is over ways alone. */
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
    /* Anchors: counters that set up wiring for other counters. */
    uint64_t needs;  /* each must hold an event that serves there */
    uint64_t vacant; /* those of `needs` that may stay empty, as the planner can add the event */
    uint64_t serves;
    uint64_t kernel; /* the counters that Linux's scheduler offers it; pairs if it blocks any */
    const struct pmk_claim *claims;
    uint8_t claim_count;
    uint8_t most;     /* general counters that its pass may use */
    bool retried;     /* Linux tries its next counter if a later event does not fit */
    bool named_fixed; /* its name is not a general counter's, so it has first call on a fixed one */
    uint8_t variant;  /* for the caller: which of the event's codes this is */
};

/* One event. One with no ways needs no counter. */
struct pmk_demand {
    const struct pmk_way *ways; /* the preferred one first */
    uint64_t counters;          /* of all its ways */
    uint64_t rank;              /* from pmk_demand_finish() */
    int way_count;
    int unit;
    bool claims; /* some way makes one */
    bool plain;  /* it has one way, which asks for a counter and nothing else */
};

/* Fills in what follows from the ways. */
void pmk_demand_finish(struct pmk_demand *demand);

/* One PMU. */
struct pmk_unit_terms {
    const struct pmk_demand *resident; /* an event that is there in every pass, or NULL */
    bool greedy;                       /* a pass counts only if Linux's scheduler can place it */
};

struct pmk_plan_problem {
    const struct pmk_demand *demands;
    const struct pmk_unit_terms *units;
    const int *groups; /* as in pmk_plan_options, or NULL */
    int count;
    int unit_count;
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
