#include "plan/packing.h"

#include "base/bits.h"
#include "plan/fit.h"

int pmk_item_compare(const struct pmk_item *a, const struct pmk_item *b, bool values)
{
    PMK_ORDER_BY(b->count, a->count);
    int order = 0;
    for (int i = 0; i < a->count && !order; i++)
        order = pmk_demand_compare(a->demands[i], b->demands[i], values);
    return order;
}

int pmk_hardest_first(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    int order = pmk_item_compare(a, b, true);
    return order ? order : a->first_event - b->first_event;
}

void pmk_mark_kinds(struct pmk_packing *packing)
{
    struct pmk_item *items = packing->items;
    for (int i = 0; i < packing->count; i++) {
        bool alike = i > 0 && !pmk_item_compare(&items[i - 1], &items[i], false);
        bool plain = items[i].count == 1 && !items[i].demands[0]->claims;
        bool same = alike && (plain || !pmk_item_compare(&items[i - 1], &items[i], true));
        items[i].shape = alike ? items[i - 1].shape : i;
        items[i].kind = same ? items[i - 1].kind : i;
    }
}

static void add_demands(struct pmk_fit *fit, const struct pmk_item *item, int pmu)
{
    for (int i = 0; i < item->count; i++)
        if (item->demands[i]->pmu == pmu)
            pmk_fit_add(fit, item->demands[i]);
}

bool pmk_item_fits(struct pmk_packing *packing, int first, int item, int leaving)
{
    const struct pmk_item *items = packing->items, *joining = &items[item];
    for (int i = 0; i < joining->count; i++) {
        int pmu = joining->demands[i]->pmu;
        if (i > 0 && pmu == joining->demands[i - 1]->pmu)
            continue;
        struct pmk_fit fit;
        pmk_fit_start(&fit, &packing->pmus[pmu]);
        for (int member = first; member != PMK_NONE; member = items[member].next)
            if (member != leaving && member != item)
                add_demands(&fit, &items[member], pmu);
        add_demands(&fit, joining, pmu);
        packing->steps--;
        if (!pmk_fits(&fit))
            return false;
    }
    return true;
}

static void leave(struct pmk_packing *packing, int item)
{
    struct pmk_item *items = packing->items;
    if (items[item].pass == PMK_NONE)
        return;
    int *link = &packing->heads[items[item].pass];
    while (*link != item)
        link = &items[*link].next;
    *link = items[item].next;
    items[item].pass = PMK_NONE;
}

static void join(struct pmk_packing *packing, int item, int pass)
{
    if (pass == packing->pass_count)
        packing->heads[packing->pass_count++] = PMK_NONE;
    packing->items[item].pass = pass;
    packing->items[item].next = packing->heads[pass];
    packing->heads[pass] = item;
}

static void empty(struct pmk_packing *packing)
{
    packing->pass_count = 0;
    for (int i = 0; i < packing->count; i++)
        packing->items[i].pass = PMK_NONE;
}

static void keep_if_best(struct pmk_packing *packing)
{
    if (packing->pass_count >= packing->best_count)
        return;
    packing->best_count = packing->pass_count;
    for (int i = 0; i < packing->count; i++)
        packing->items[i].best = packing->items[i].pass;
}

/* The first pass from `pass` on, other than the item's own, that has room for it. */
static int find_room(struct pmk_packing *packing, int item, int pass)
{
    for (; pass < packing->pass_count; pass++)
        if (pass != packing->items[item].pass &&
            pmk_item_fits(packing, packing->heads[pass], item, PMK_NONE))
            return pass;
    return PMK_NONE;
}

/* Moves `last` to `pass`, its cause to where it was, and so on. One chain can change a pass twice,
 * so the moves are checked together and undone if they fail. */
static bool make_moves(struct pmk_packing *packing, int last, int pass)
{
    struct pmk_item *items = packing->items;
    for (int item = last; item != PMK_NONE; item = items[item].cause) {
        items[item].was = items[item].pass;
        leave(packing, item);
        join(packing, item, pass);
        pass = items[item].was;
    }
    bool valid = true;
    for (int item = last; item != PMK_NONE && valid; item = items[item].cause)
        valid = pmk_item_fits(packing, packing->heads[items[item].pass], item, PMK_NONE);
    for (int item = last; item != PMK_NONE && !valid; item = items[item].cause) {
        leave(packing, item);
        if (items[item].was != PMK_NONE)
            join(packing, item, items[item].was);
    }
    return valid;
}

/* Looks for the shortest chain in which `item` takes the place of one, which takes the place of
 * another, and so on to one that finds room. Where only counters are restricted, passes are the
 * independent sets of a matroid, and such a chain exists whenever any plan does. */
static bool make_room(struct pmk_packing *packing, int item)
{
    struct pmk_item *items = packing->items;
    int queued = 0;
    packing->queue[queued++] = item;
    packing->marks[items[item].kind] = item;
    items[item].cause = PMK_NONE;
    for (int at = 0; at < queued && packing->steps > 0; at++) {
        int mover = packing->queue[at];
        int pass = find_room(packing, mover, 0);
        if (pass != PMK_NONE && make_moves(packing, mover, pass))
            return true;
        for (int other = item; other-- > 0;) {
            if (packing->marks[items[other].kind] == item ||
                items[other].pass == items[mover].pass ||
                !pmk_item_fits(packing, packing->heads[items[other].pass], mover, other))
                continue;
            packing->marks[items[other].kind] = item;
            items[other].cause = mover;
            packing->queue[queued++] = other;
        }
    }
    return false;
}

static int next_with_room(struct pmk_packing *packing, int item, int goal)
{
    if (packing->pass_count < goal)
        return PMK_NONE;
    int pass = find_room(packing, item, packing->items[item - 1].pass + 1);
    return pass != PMK_NONE ? pass : find_room(packing, item, 0);
}

/* Whether the item joins others with its claims in the pass. Where it has a choice of registers,
 * they leave a counter for the user of each other one. */
static bool stays(struct pmk_packing *packing, int item, int pass)
{
    const struct pmk_item *items = packing->items;
    const struct pmk_demand *demand = items[item].demands[0];
    int alike = 0;
    for (int other = packing->heads[pass]; other != PMK_NONE; other = items[other].next)
        alike += !pmk_claims_compare(items[other].demands[0], demand);
    return alike > 0 && alike + demand->way_count <= pmk_bit_count(demand->counters) &&
           pmk_item_fits(packing, packing->heads[pass], item, PMK_NONE);
}

static int choose_pass(struct pmk_packing *packing, int item, int goal, enum pmk_strategy strategy)
{
    if (item == 0)
        return PMK_NONE;
    const struct pmk_item *it = &packing->items[item], *last = it - 1;
    if (strategy == PMK_SKIP_FULL)
        return find_room(packing, item, last->shape == it->shape ? last->pass : 0);
    if (strategy == PMK_FIRST_FIT || (strategy == PMK_CLUSTERED && !it->sharers))
        return find_room(packing, item, last->kind == it->kind ? last->pass : 0);
    if (strategy == PMK_CLUSTERED && stays(packing, item, last->pass))
        return last->pass;
    return next_with_room(packing, item, goal);
}

void pmk_pack_in_order(struct pmk_packing *packing, int goal, enum pmk_strategy strategy)
{
    empty(packing);
    for (int item = 0; item < packing->count; item++)
        packing->marks[item] = PMK_NONE;
    for (int item = 0; item < packing->count && packing->pass_count < packing->best_count; item++) {
        long steps = packing->steps;
        int pass = choose_pass(packing, item, goal, strategy);
        packing->steps = steps;
        if (pass != PMK_NONE)
            join(packing, item, pass);
        else if (packing->pass_count < goal || !make_room(packing, item))
            join(packing, item, packing->pass_count);
    }
    keep_if_best(packing);
}

/* Passes are interchangeable, and so are equal items. So an item opens only the next pass, and
 * never goes before an equal one. The loop stands in for a recursion as deep as the items. */
bool pmk_pack_exactly(struct pmk_packing *packing)
{
    int goal = packing->best_count - 1;
    const struct pmk_item *items = packing->items;
    empty(packing);
    int item = 0, from = 0;
    while (item < packing->count) {
        int pass = find_room(packing, item, from);
        if (pass == PMK_NONE && from <= packing->pass_count && packing->pass_count < goal)
            pass = packing->pass_count;
        if (pass != PMK_NONE) {
            join(packing, item++, pass);
            from = item < packing->count && items[item].kind == items[item - 1].kind ? pass : 0;
            continue;
        }
        if (item == 0 || packing->steps <= 0)
            return false;
        pass = items[--item].pass;
        leave(packing, item);
        if (packing->heads[pass] == PMK_NONE)
            packing->pass_count--;
        from = pass + 1;
    }
    keep_if_best(packing);
    return true;
}
