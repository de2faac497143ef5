/* Items in passes: what the steps of passes.c share. */
#ifndef PMK_PLAN_PACKING_H
#define PMK_PLAN_PACKING_H

#include "plan/problem.h"

enum { PMK_NONE = -1 };

/* Demands that must share a pass: a group, or an event by itself. */
struct pmk_item {
    const struct pmk_demand **demands; /* in the order of pmk_demand_compare() */
    int count;
    int first_event;
    int part;    /* items of different parts share no PMU */
    int kind;    /* equal for items that can stand in for each other */
    int shape;   /* the same, but for the values of their claims */
    int sharers; /* items with its claims, itself included; 0 if it has none */
    int pass;    /* or PMK_NONE */
    int next;    /* in its pass */
    int cause;   /* in a chain of moves, the item that takes its place */
    int was;     /* and the pass that it came from */
    int best;    /* its pass in the best plan so far */
};

struct pmk_packing {
    const struct pmk_solver_pmu *pmus;
    struct pmk_item *items; /* equal ones together */
    int count;
    int *heads; /* the first item of each pass; room for `count` */
    int pass_count;
    int best_count;                    /* of passes in the best plan so far */
    int *queue;                        /* room for `count` */
    int *marks;                        /* the same */
    const struct pmk_demand **demands; /* the same, for each demand */
    uint64_t *values;                  /* the same */
    long steps;                        /* how many more trial fits the present step may make */
};

/* Numbers the kinds and shapes, once the items are in order. */
void pmk_mark_kinds(struct pmk_packing *packing);

/* Whether `item` could join the list of items from `first`, once `leaving` is gone. */
bool pmk_item_fits(struct pmk_packing *packing, int first, int item, int leaving);

/* Orders items as pmk_demand_compare() does demands. */
int pmk_item_compare(const struct pmk_item *a, const struct pmk_item *b, bool values);

/* The same with the values, and as a total order for pmk_sort(). */
int pmk_hardest_first(const void *left, const void *right);

/* fewest.c: finds the best plan that it can for items that are hardest first, and may reorder them.
 * Returns a number of passes that no plan is below. One such number, `least`, is known already. */
int pmk_pack(struct pmk_packing *packing, int least);

/* Each of these makes a plan, and keeps it in `best` and `best_count` if it has fewer passes. */

enum pmk_strategy {
    PMK_FIRST_FIT, /* the first pass with room */
    PMK_SKIP_FULL, /* the same, but not one that had no room for the last item of its shape */
    PMK_SPREAD,    /* the next of `goal` passes in turn */
    PMK_CLUSTERED  /* the same for each run of equal claims; with no claims, the first with room */
};

/* Puts each item in the pass that `strategy` says. Opens more than `goal` passes only for an item
 * that no chain of moves makes room for. */
void pmk_pack_in_order(struct pmk_packing *packing, int goal, enum pmk_strategy strategy);

/* Tries every way to use fewer passes than the best, while steps last. Returns whether one
 * works. */
bool pmk_pack_exactly(struct pmk_packing *packing);

#endif
