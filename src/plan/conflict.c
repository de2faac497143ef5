#include "plan/conflict.h"

#include "base/bits.h"
#include "plan/sort.h"

/* Trial fits to spend on a smaller conflict: enough for every subset of 17 events. */
enum { STEPS = 1 << 17 };

struct search {
    const struct pmk_solver_pmu *pmu;
    const struct pmk_demand **demands;
    int count;
    long steps;
    struct pmk_fit fit;
};

static int compare_addresses(const void *a, const void *b)
{
    PMK_ORDER_BY(*(const struct pmk_demand *const *)a, *(const struct pmk_demand *const *)b);
    return 0;
}

static int compare_demands(const void *a, const void *b)
{
    int order = pmk_demand_compare(*(const struct pmk_demand *const *)a,
                                   *(const struct pmk_demand *const *)b, true);
    return order ? order : compare_addresses(a, b);
}

static void load(struct pmk_fit *fit, const struct pmk_solver_pmu *pmu,
                 const struct pmk_conflict *conflict, int left_out)
{
    pmk_fit_start(fit, pmu);
    for (int i = 0; i < conflict->count; i++)
        if (i != left_out)
            pmk_fit_add(fit, conflict->members[i]);
}

static void keep(struct pmk_conflict *conflict, const struct pmk_fit *fit)
{
    conflict->count = 0;
    for (int i = fit->watchdogs; i < fit->count; i++)
        conflict->members[conflict->count++] = fit->demands[i];
}

/* Adds demands until they no longer fit, then leaves out each that is not part of the trouble. */
static bool find_any(struct search *search, struct pmk_conflict *conflict)
{
    struct pmk_fit *fit = &search->fit;
    pmk_fit_start(fit, search->pmu);
    int added = 0;
    do {
        if (added == search->count)
            return false;
        pmk_fit_add(fit, search->demands[added++]);
    } while (pmk_fits(fit));
    keep(conflict, fit);
    for (int i = conflict->count; i-- > 0 && conflict->count > 1;) {
        load(fit, search->pmu, conflict, i);
        if (!pmk_fits(fit))
            keep(conflict, fit);
    }
    return true;
}

/* Adds `missing` more demands, from number `from` on, so that the set does not fit. */
static bool extend(struct search *search, int from, int missing)
{
    if (missing == 0) {
        search->steps--;
        return !pmk_fits(&search->fit);
    }
    for (int i = from; i + missing <= search->count && search->steps > 0; i++) {
        if (i > from && !pmk_demand_compare(search->demands[i - 1], search->demands[i], true))
            continue;
        pmk_fit_add(&search->fit, search->demands[i]);
        if (extend(search, i + 1, missing - 1))
            return true;
        search->fit.count--;
    }
    return false;
}

/* More equal demands than they have counters for add nothing but time to the search. */
static void drop_surplus(struct search *search)
{
    int kept = 0, run = 0;
    for (int i = 0; i < search->count; i++) {
        const struct pmk_demand *demand = search->demands[i];
        bool same = kept > 0 && !pmk_demand_compare(search->demands[kept - 1], demand, true);
        run = same ? run + 1 : 0;
        if (run <= pmk_bit_count(demand->counters))
            search->demands[kept++] = demand;
    }
    search->count = kept;
}

static void blame_limit(struct pmk_conflict *conflict)
{
    conflict->cause = PMK_CAUSE_LIMIT;
    conflict->most = PMK_NO_LIMIT;
    for (int i = 0; i < conflict->count; i++) {
        const struct pmk_demand *member = conflict->members[i];
        for (int way = 0; way < member->way_count; way++) {
            if (member->ways[way].most < conflict->most) {
                conflict->most = member->ways[way].most;
                conflict->culprit = member;
            }
        }
    }
}

/* Waives every resource that the set still fails without, and blames the others. */
static void blame_resources(struct pmk_fit *fit, struct pmk_conflict *conflict)
{
    conflict->cause = PMK_CAUSE_RESOURCES;
    for (int resource = PMK_RESOURCES; resource-- > 0;) {
        uint64_t bit = (uint64_t)1 << resource;
        fit->waived_resources |= bit;
        if (pmk_fits(fit))
            fit->waived_resources &= ~bit;
    }
    conflict->resources = ~fit->waived_resources;
}

static void blame_anchors(struct pmk_conflict *conflict)
{
    conflict->cause = PMK_CAUSE_ANCHORS;
    conflict->counters = 0;
    for (int i = 0; i < conflict->count; i++)
        for (int way = 0; way < conflict->members[i]->way_count; way++)
            conflict->counters |= conflict->members[i]->ways[way].needs;
}

static bool fails_with(struct pmk_fit *fit, unsigned rule)
{
    fit->waived &= ~rule;
    return !pmk_fits(fit);
}

/* Starts with no rule but the counters, and blames the first rule that the set fails with. */
static void explain(const struct pmk_solver_pmu *pmu, struct pmk_conflict *conflict)
{
    struct pmk_fit fit;
    load(&fit, &(struct pmk_solver_pmu){.greedy = pmu->greedy}, conflict, -1);
    conflict->watchdog = pmk_fits(&fit);
    conflict->counters = 0;
    for (int i = 0; i < conflict->count; i++)
        for (int way = 0; way < conflict->members[i]->way_count; way++)
            conflict->counters |=
                conflict->members[i]->ways[way].counters | conflict->members[i]->ways[way].blocks;

    load(&fit, pmu, conflict, -1);
    fit.waived = PMK_WAIVE_ALL;
    fit.waived_resources = UINT64_MAX;
    conflict->cause = PMK_CAUSE_COUNTERS;
    if (!pmk_fits(&fit))
        return;
    if (fails_with(&fit, PMK_WAIVE_LIMITS)) {
        blame_limit(conflict);
        return;
    }
    fit.waived_resources = 0;
    if (!pmk_fits(&fit))
        blame_resources(&fit, conflict);
    else if (fails_with(&fit, PMK_WAIVE_BLOCKS))
        conflict->cause = PMK_CAUSE_PAIRS;
    else if (fails_with(&fit, PMK_WAIVE_ANCHORS))
        blame_anchors(conflict);
    else
        conflict->cause = PMK_CAUSE_GREEDY;
}

bool pmk_find_conflict(const struct pmk_solver_pmu *pmu, const struct pmk_demand **demands,
                       int count, struct pmk_conflict *conflict)
{
    struct search search = {.pmu = pmu, .demands = demands, .count = count, .steps = STEPS};
    pmk_sort(demands, count, sizeof(struct pmk_demand *), compare_demands);
    drop_surplus(&search);
    if (!find_any(&search, conflict))
        return false;
    for (int size = 1; size < conflict->count; size++) {
        pmk_fit_start(&search.fit, pmu);
        if (extend(&search, 0, size))
            keep(conflict, &search.fit);
    }
    pmk_sort(conflict->members, conflict->count, sizeof(struct pmk_demand *), compare_addresses);
    explain(pmu, conflict);
    return true;
}
