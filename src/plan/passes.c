/* Sorts the events into items, and the items into parts that can be planned apart. */
#include "plan/passes.h"

#include "plan/packing.h"
#include "plan/sort.h"

#include <limits.h>

struct work {
    const struct pmk_plan_problem *problem;
    struct pmk_packing packing;
    int *parts; /* of each PMU, as a union-find forest */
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
        if (item.count > 1)
            pmk_sort(item.demands, item.count, sizeof(struct pmk_demand *), compare_demands);
        if (item.count > 0)
            items[count++] = item;
    }
    return count;
}

static int part_of(const int *parts, int pmu)
{
    while (parts[pmu] != pmu)
        pmu = parts[pmu];
    return pmu;
}

/* PMUs are planned apart, unless a group ties them together. */
static void find_parts(struct work *work, struct pmk_item *items, int count)
{
    int *parts = work->parts;
    for (int pmu = 0; pmu < work->problem->pmu_count; pmu++)
        parts[pmu] = pmu;
    for (int i = 0; i < count; i++)
        for (int member = 1; member < items[i].count; member++)
            parts[part_of(parts, items[i].demands[member]->pmu)] =
                part_of(parts, items[i].demands[0]->pmu);
    for (int pmu = 0; pmu < work->problem->pmu_count; pmu++)
        parts[pmu] = part_of(parts, pmu);
    for (int i = 0; i < count; i++)
        items[i].part = parts[items[i].demands[0]->pmu];
}

static int compare_items(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    PMK_ORDER_BY(a->part, b->part);
    return pmk_hardest_first(a, b);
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

/* An event has only ways that are open to it, so only a watchdog or an anchor can be in its way. */
static bool surely_fits(const struct pmk_plan_problem *problem, const struct pmk_item *item)
{
    const struct pmk_demand *demand = item->demands[0];
    return item->count == 1 && !demand->ways->needs && demand->ways->most > 0 &&
           !problem->pmus[demand->pmu].watchdog;
}

static bool take_room(struct work *work, struct pmk_scratch *scratch)
{
    size_t count = (size_t)work->problem->count;
    struct pmk_packing *packing = &work->packing;
    packing->items = PMK_TAKE(scratch, struct pmk_item, count);
    packing->heads = PMK_TAKE(scratch, int, 3 * count + (size_t)work->problem->pmu_count);
    packing->demands = PMK_TAKE(scratch, const struct pmk_demand *, 2 * count);
    packing->values = PMK_TAKE(scratch, uint64_t, count);
    if (!packing->items || !packing->heads || !packing->demands || !packing->values)
        return false;
    packing->queue = packing->heads + count;
    packing->marks = packing->queue + count;
    work->parts = packing->marks + count;
    return true;
}

pmk_status pmk_find_passes(const struct pmk_plan_problem *problem, struct pmk_scratch *scratch,
                           struct pmk_passes *passes)
{
    struct work work = {.problem = problem, .packing.pmus = problem->pmus};
    if (!take_room(&work, scratch))
        return PMK_ERR_NO_MEMORY;
    struct pmk_item *items = work.packing.items;
    int count = make_items(problem, passes->leaders, items, work.packing.demands + problem->count);
    for (int i = 0; i < count; i++) {
        passes->misfit = items[i].first_event;
        if (!surely_fits(problem, &items[i]) &&
            !pmk_item_fits(&work.packing, PMK_NONE, i, PMK_NONE))
            return PMK_ERR_NO_FIT;
    }
    find_parts(&work, items, count);
    pmk_sort(items, count, sizeof *items, compare_items);
    passes->least = 2;

    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].part == items[start].part)
            end++;
        work.packing.items = items + start;
        work.packing.count = end - start;
        passes->least = pmk_pack(&work.packing, passes->least);
        if (work.packing.best_count > passes->count)
            passes->count = work.packing.best_count;
        number_passes(&work.packing, passes->of);
    }
    for (int event = 0; event < problem->count; event++)
        passes->of[event] = passes->of[passes->leaders[event]];
    return PMK_OK;
}
