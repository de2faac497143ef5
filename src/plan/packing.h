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
    int part;  /* items of different parts share no PMU */
    int kind;  /* equal for items that can stand in for each other */
    int pass;  /* or PMK_NONE */
    int next;  /* in its pass */
    int cause; /* in a chain of moves, the item that takes its place */
    int best;  /* its pass in the best plan so far */
};

struct pmk_packing {
    const struct pmk_unit_terms *units;
    struct pmk_item *items; /* hardest first, and equal ones together */
    int count;
    int *heads; /* the first item of each pass; room for `count` */
    int pass_count;
    int *queue; /* room for `count` */
    int *marks; /* the same */
    long steps; /* how many more trial fits the present step may make */
};

/* Whether `item` could join the list of items from `first`, once `leaving` is gone. */
bool pmk_item_fits(struct pmk_packing *packing, int first, int item, int leaving);

/* Orders items as pmk_demand_compare() does demands. */
int pmk_item_compare(const struct pmk_item *a, const struct pmk_item *b, bool values);

/* Puts each item in the first pass with room. Opens more than `goal` passes only for an item that
 * no chain of moves makes room for. Sets each `best`, and returns the number of passes. */
int pmk_pack_first_fit(struct pmk_packing *packing, int goal);

/* Tries every way to use at most `goal` passes, while steps last. If one works, sets each `best`
 * and returns its number of passes; otherwise returns 0. */
int pmk_pack_exactly(struct pmk_packing *packing, int goal);

#endif
