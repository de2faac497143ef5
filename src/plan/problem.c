#include "plan/problem.h"

#include "base/bits.h"

static int compare_ways(const struct pmk_way *a, const struct pmk_way *b)
{
    PMK_ORDER_BY(b->claim_count, a->claim_count);
    PMK_ORDER_BY(a->counters, b->counters);
    PMK_ORDER_BY(b->needs, a->needs);
    PMK_ORDER_BY(a->blocks, b->blocks);
    PMK_ORDER_BY(a->vacant, b->vacant);
    PMK_ORDER_BY(a->serves, b->serves);
    PMK_ORDER_BY(a->kernel, b->kernel);
    PMK_ORDER_BY(a->most, b->most);
    PMK_ORDER_BY(a->retried, b->retried);
    for (int i = 0; i < a->claim_count; i++)
        PMK_ORDER_BY(a->claims[i].resource, b->claims[i].resource);
    return 0;
}

static int compare_values(const struct pmk_way *a, const struct pmk_way *b)
{
    for (int i = 0; i < a->claim_count; i++)
        PMK_ORDER_BY(a->claims[i].value, b->claims[i].value);
    return 0;
}

void pmk_demand_finish(struct pmk_demand *demand)
{
    const struct pmk_way *first = demand->ways;
    for (int i = 0; i < demand->way_count; i++) {
        demand->counters |= demand->ways[i].counters;
        demand->claims |= demand->ways[i].claim_count > 0;
    }
    demand->plain = demand->way_count == 1 && !demand->claims && !first->blocks && !first->needs &&
                    first->most == PMK_NO_LIMIT && !first->retried;
    demand->rank = (uint64_t)first->most << 40 | (uint64_t)!first->blocks << 32 |
                   (uint64_t)pmk_bit_count(demand->counters) << 24 |
                   (uint64_t)!first->claim_count << 16 | (uint64_t)demand->way_count << 8 |
                   demand->plain;
}

int pmk_demand_compare(const struct pmk_demand *a, const struct pmk_demand *b, bool values)
{
    PMK_ORDER_BY(a->pmu, b->pmu);
    PMK_ORDER_BY(a->rank, b->rank);
    if (a->plain) {
        PMK_ORDER_BY(a->counters, b->counters);
        PMK_ORDER_BY(a->ways->kernel, b->ways->kernel);
        return 0;
    }
    int order = 0;
    for (int i = 0; i < a->way_count && !order; i++)
        order = compare_ways(&a->ways[i], &b->ways[i]);
    for (int i = 0; i < a->way_count && values && !order; i++)
        order = compare_values(&a->ways[i], &b->ways[i]);
    return order;
}

/* The same way for two demands that differ only in which of their registers they prefer. */
static const struct pmk_way *lowest_way(const struct pmk_demand *demand)
{
    const struct pmk_way *lowest = demand->ways;
    for (const struct pmk_way *way = lowest + 1; way < demand->ways + demand->way_count; way++)
        if (way->claim_count && lowest->claim_count &&
            way->claims->resource < lowest->claims->resource)
            lowest = way;
    return lowest;
}

int pmk_claims_compare(const struct pmk_demand *a, const struct pmk_demand *b)
{
    const struct pmk_way *x = lowest_way(a), *y = lowest_way(b);
    PMK_ORDER_BY(x->most, y->most);
    PMK_ORDER_BY(y->needs, x->needs);
    PMK_ORDER_BY(y->claim_count, x->claim_count);
    for (int i = 0; i < x->claim_count; i++) {
        PMK_ORDER_BY(x->claims[i].resource, y->claims[i].resource);
        PMK_ORDER_BY(y->claims[i].value, x->claims[i].value);
    }
    return 0;
}
