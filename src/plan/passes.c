/* Counting gives a lower bound and first fit an upper one. They nearly always meet; if not, a
 * better bound and then a full search close the gap. */
#include "plan/passes.h"

#include "plan/bound.h"
#include "plan/packing.h"
#include "plan/sort.h"

#include <limits.h>

/* Trial fits that each step may spend on closing the gap. Counting them, rather than time, gives
 * the same plan on every machine. */
enum { STEPS = 100000, STEPS_PER_ITEM = 100 };

struct work {
    const struct pmk_plan_problem *problem;
    struct pmk_packing packing;
    const struct pmk_demand **demands; /* room for all, for the bounds */
    uint64_t *values;                  /* the same */
    int *parts;                        /* of each unit, as a union-find forest */
};

struct membership {
    int group, event;
};

static int compare_memberships(const void *left, const void *right)
{
    const struct membership *a = left, *b = right;
    PMK_ORDER_BY(a->group, b->group);
    PMK_ORDER_BY(a->event, b->event);
    return 0;
}

bool pmk_start_passes(const struct pmk_plan_problem *problem, struct pmk_scratch *scratch,
                      struct pmk_passes *passes)
{
    int *leaders = PMK_TAKE(scratch, int, 2 * (size_t)problem->count);
    struct membership *members = PMK_TAKE(scratch, struct membership, problem->count);
    if (!leaders || !members)
        return false;
    *passes = (struct pmk_passes){leaders + problem->count, leaders, .count = 1, .least = 1};
    int count = 0;
    for (int event = 0; event < problem->count; event++) {
        leaders[event] = event;
        passes->of[event] = 0;
        if (problem->groups && problem->groups[event])
            members[count++] = (struct membership){problem->groups[event], event};
    }
    pmk_sort(members, count, sizeof *members, compare_memberships);
    for (int i = 1; i < count; i++)
        if (members[i].group == members[i - 1].group)
            leaders[members[i].event] = leaders[members[i - 1].event];
    return true;
}

static int compare_demands(const void *a, const void *b)
{
    return pmk_demand_compare(*(const struct pmk_demand *const *)a,
                              *(const struct pmk_demand *const *)b, true);
}

/* Makes an item of each group that needs a counter, in the order of their first events. */
static int make_items(const struct pmk_plan_problem *problem, const int *leaders,
                      struct pmk_item *items, const struct pmk_demand **members)
{
    for (int event = 0; event < problem->count; event++) {
        items[event] = (struct pmk_item){.first_event = event};
        items[leaders[event]].count += problem->demands[event].way_count > 0;
    }
    for (int event = 0; event < problem->count; event++) {
        items[event].demands = members;
        members += items[event].count;
        items[event].count = 0;
        struct pmk_item *item = &items[leaders[event]];
        if (problem->demands[event].way_count > 0)
            item->demands[item->count++] = &problem->demands[event];
    }
    int count = 0;
    for (int event = 0; event < problem->count; event++) {
        struct pmk_item item = items[event];
        pmk_sort(item.demands, item.count, sizeof(struct pmk_demand *), compare_demands);
        if (item.count > 0)
            items[count++] = item;
    }
    return count;
}

static int part_of(const int *parts, int unit)
{
    while (parts[unit] != unit)
        unit = parts[unit];
    return unit;
}

/* PMUs are planned apart, unless a group ties them together. */
static void find_parts(struct work *work, struct pmk_item *items, int count)
{
    int *parts = work->parts;
    for (int unit = 0; unit < work->problem->unit_count; unit++)
        parts[unit] = unit;
    for (int i = 0; i < count; i++)
        for (int member = 1; member < items[i].count; member++)
            parts[part_of(parts, items[i].demands[member]->unit)] =
                part_of(parts, items[i].demands[0]->unit);
    for (int unit = 0; unit < work->problem->unit_count; unit++)
        parts[unit] = part_of(parts, unit);
    for (int i = 0; i < count; i++)
        items[i].part = parts[items[i].demands[0]->unit];
}

static int compare_items(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    PMK_ORDER_BY(a->part, b->part);
    int order = pmk_item_compare(a, b, true);
    return order ? order : a->first_event - b->first_event;
}

/* The bound for the `count` items listed in the packing's queue. */
static int count_passes(const struct work *work, int count)
{
    const struct pmk_packing *packing = &work->packing;
    int least = 0;
    for (int unit = 0; unit < work->problem->unit_count; unit++) {
        if (work->parts[unit] != packing->items->part)
            continue;
        int found = 0;
        for (int i = 0; i < count; i++) {
            const struct pmk_item *item = &packing->items[packing->queue[i]];
            for (int member = 0; member < item->count; member++)
                if (item->demands[member]->unit == unit)
                    work->demands[found++] = item->demands[member];
        }
        int passes = pmk_least_passes(&packing->units[unit], work->demands, found, work->values);
        least = passes > least ? passes : least;
    }
    return least;
}

static void list_all(struct pmk_packing *packing)
{
    for (int i = 0; i < packing->count; i++)
        packing->queue[i] = i;
}

/* Keeps in the queue only the items that cannot share a pass with its first, and counts them. */
static int keep_rivals(struct pmk_packing *packing, int count)
{
    int first = packing->queue[0], kept = 0, kind = PMK_NONE;
    bool rival = false;
    packing->items[first].next = PMK_NONE;
    for (int i = 1; i < count; i++) {
        int item = packing->queue[i];
        if (packing->items[item].kind != kind)
            rival = !pmk_item_fits(packing, first, item, PMK_NONE);
        kind = packing->items[item].kind;
        if (rival)
            packing->queue[kept++] = item;
    }
    return kept;
}

/* Items that exclude each other need a pass each, and those that fit with none of them need more
 * passes besides. This sees what counting misses, such as groups that fill over half a pass. */
static int count_rivals(struct work *work)
{
    struct pmk_packing *packing = &work->packing;
    list_all(packing);
    int least = 0, left = packing->count;
    for (int chosen = 1; left > 0 && packing->steps > 0; chosen++) {
        const struct pmk_item *last = &packing->items[packing->queue[0]];
        left = keep_rivals(packing, left);
        int passes = chosen;
        if (left > 0 && pmk_item_compare(last, &packing->items[packing->queue[0]], false))
            passes += count_passes(work, left);
        least = passes > least ? passes : least;
    }
    return least;
}

static void plan_part(struct work *work, struct pmk_passes *passes)
{
    struct pmk_packing *packing = &work->packing;
    struct pmk_item *items = packing->items;
    for (int i = 0; i < packing->count; i++) {
        bool same = i > 0 && !pmk_item_compare(&items[i - 1], &items[i], true);
        items[i].kind = same ? items[i - 1].kind : i;
    }
    list_all(packing);
    int least = count_passes(work, packing->count);
    least = least > passes->least ? least : passes->least;
    long steps = STEPS + (long)STEPS_PER_ITEM * packing->count;
    packing->steps = steps;
    int count = pmk_pack_first_fit(packing, least);

    if (count > least) {
        packing->steps = steps;
        int rivals = count_rivals(work);
        least = rivals > least ? rivals : least;
    }
    packing->steps = packing->count <= PMK_PROVED_ITEMS ? LONG_MAX : STEPS;
    while (count > least && packing->steps > 0) {
        int fewer = pmk_pack_exactly(packing, count - 1);
        if (fewer)
            count = fewer;
        else if (packing->steps > 0)
            least = count;
    }
    passes->least = least;
    passes->count = count > passes->count ? count : passes->count;
}

/* Renumbers a part's passes in the order of their first events, and notes each group's. */
static void number_passes(const struct pmk_packing *packing, int *of)
{
    int *firsts = packing->marks, *numbers = packing->heads, *sorted = packing->queue, count = 0;
    for (int i = 0; i < packing->count; i++)
        firsts[i] = INT_MAX;
    for (int i = 0; i < packing->count; i++) {
        const struct pmk_item *item = &packing->items[i];
        if (firsts[item->best] == INT_MAX)
            count++;
        if (item->first_event < firsts[item->best])
            firsts[item->best] = item->first_event;
    }
    for (int pass = 0; pass < count; pass++) {
        sorted[pass] = firsts[pass];
        of[firsts[pass]] = pass;
    }
    pmk_sort(sorted, count, sizeof *sorted, pmk_compare_ints);
    for (int number = 0; number < count; number++)
        numbers[of[sorted[number]]] = number;
    for (int i = 0; i < packing->count; i++)
        of[packing->items[i].first_event] = numbers[packing->items[i].best];
}

static bool take_room(struct work *work, struct pmk_scratch *scratch)
{
    size_t count = (size_t)work->problem->count;
    struct pmk_packing *packing = &work->packing;
    packing->items = PMK_TAKE(scratch, struct pmk_item, count);
    packing->heads = PMK_TAKE(scratch, int, 3 * count + (size_t)work->problem->unit_count);
    work->demands = PMK_TAKE(scratch, const struct pmk_demand *, 2 * count);
    work->values = PMK_TAKE(scratch, uint64_t, count);
    if (!packing->items || !packing->heads || !work->demands || !work->values)
        return false;
    packing->queue = packing->heads + count;
    packing->marks = packing->queue + count;
    work->parts = packing->marks + count;
    return true;
}

pmk_status pmk_find_passes(const struct pmk_plan_problem *problem, struct pmk_scratch *scratch,
                           struct pmk_passes *passes)
{
    struct work work = {.problem = problem, .packing.units = problem->units};
    if (!take_room(&work, scratch))
        return PMK_ERR_NO_MEMORY;
    struct pmk_item *items = work.packing.items;
    int count = make_items(problem, passes->leaders, items, work.demands + problem->count);
    for (int i = 0; i < count; i++) {
        passes->misfit = items[i].first_event;
        if (!pmk_item_fits(&work.packing, PMK_NONE, i, PMK_NONE))
            return PMK_ERR_NO_FIT;
    }
    find_parts(&work, items, count);
    pmk_sort(items, count, sizeof *items, compare_items);

    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].part == items[start].part)
            end++;
        work.packing.items = items + start;
        work.packing.count = end - start;
        plan_part(&work, passes);
        number_passes(&work.packing, passes->of);
    }
    for (int event = 0; event < problem->count; event++)
        passes->of[event] = passes->of[passes->leaders[event]];
    return PMK_OK;
}
