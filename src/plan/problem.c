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

int pmk_demand_compare(const struct pmk_demand *a, const struct pmk_demand *b, bool values)
{
    PMK_ORDER_BY(a->unit, b->unit);
    PMK_ORDER_BY(a->ways->most, b->ways->most);
    PMK_ORDER_BY(!a->ways->blocks, !b->ways->blocks);
    if (a->counters != b->counters)
        PMK_ORDER_BY(pmk_bit_count(a->counters), pmk_bit_count(b->counters));
    PMK_ORDER_BY(!a->ways->claim_count, !b->ways->claim_count);
    PMK_ORDER_BY(a->way_count, b->way_count);
    int order = 0;
    for (int i = 0; i < a->way_count && !order; i++)
        order = compare_ways(&a->ways[i], &b->ways[i]);
    for (int i = 0; i < a->way_count && values && !order; i++)
        order = compare_values(&a->ways[i], &b->ways[i]);
    return order;
}
