/* First fit gives a plan and counting a lower bound, and they nearly always meet. If not, slower
 * bounds, other orders and at last a full search close the gap. */
#include "base/bits.h"
#include "plan/bound.h"
#include "plan/fit.h"
#include "plan/packing.h"
#include "plan/sort.h"

#include <limits.h>

/* Up to the first of these numbers of items the full search runs to its end, and past the second
 * it would find nothing in the time that it has. */
enum { PROVED_ITEMS = 12, SEARCHED_ITEMS = 64 };

/* Trial fits that each step may spend on closing the gap. Counting them, rather than time, gives
 * the same plan on every machine. */
enum { STEPS = 10000, STEPS_PER_ITEM = 25, SEARCH_STEPS = 50000 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The lowest PMU above `after` of the `count` items in the queue, or INT_MAX. */
static int next_unit(const struct pmk_packing *packing, int count, int after)
{
    int next = INT_MAX;
    for (int i = 0; i < count; i++) {
        const struct pmk_item *item = &packing->items[packing->queue[i]];
        for (int member = 0; member < item->count; member++)
            if (item->demands[member]->pmu > after && item->demands[member]->pmu < next)
                next = item->demands[member]->pmu;
    }
    return next;
}

/* Each is slower than the one before, and can be higher. */
enum bound { BY_COUNTERS, BY_CLAIMS, BY_GAPS };

/* The bound for the `count` items in the queue. */
static int count_passes(const struct pmk_packing *packing, int count, enum bound bound)
{
    int least = 0;
    for (int pmu = -1; (pmu = next_unit(packing, count, pmu)) != INT_MAX;) {
        int found = 0;
        for (int i = 0; i < count; i++) {
            const struct pmk_item *item = &packing->items[packing->queue[i]];
            for (int member = 0; member < item->count; member++)
                if (item->demands[member]->pmu == pmu)
                    packing->demands[found++] = item->demands[member];
        }
        const struct pmk_solver_pmu *terms = &packing->pmus[pmu];
        int passes = bound == BY_COUNTERS
                         ? pmk_least_passes(terms, packing->demands, found, packing->values)
                         : pmk_least_passes_by_claims(terms, packing->demands, found,
                                                      packing->values, bound == BY_GAPS);
        least = larger(least, passes);
    }
    return least;
}

static int list_all(struct pmk_packing *packing)
{
    for (int i = 0; i < packing->count; i++)
        packing->queue[i] = i;
    return packing->count;
}

/* A pass has room for only so many groups that each need `size` general counters or more. */
static int count_large_groups(const struct pmk_packing *packing, int pmu)
{
    int of_size[PMK_FIT_ROOM + 1] = {0}, least = 0;
    uint64_t counters = 0;
    for (const struct pmk_item *item = packing->items; item < packing->items + packing->count;
         item++) {
        int size = 0;
        for (int i = 0; i < item->count; i++) {
            if (item->demands[i]->pmu != pmu || item->demands[i]->counters & ~PMK_GENERAL)
                continue;
            counters |= item->demands[i]->counters;
            size++;
        }
        of_size[size]++;
    }
    for (int size = pmk_bit_count(counters), groups = 0; size > 1; size--) {
        int room = pmk_bit_count(counters) / size;
        groups += of_size[size];
        least = larger(least, (groups + room - 1) / room);
    }
    return least;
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
static int count_rivals(struct pmk_packing *packing)
{
    int least = 0, left = list_all(packing);
    for (int chosen = 1; left > 0 && packing->steps > 0; chosen++) {
        int shape = packing->items[packing->queue[0]].shape;
        left = keep_rivals(packing, left);
        bool changes = left > 0 && packing->items[packing->queue[0]].shape != shape;
        least = larger(least, chosen + (changes ? count_passes(packing, left, BY_COUNTERS) : 0));
    }
    return least;
}

/* Whether the best plan is still above the bound. If so, sets the next step's budget of trials. */
static bool goes_on(struct pmk_packing *packing, int least)
{
    packing->steps = STEPS + (long)STEPS_PER_ITEM * packing->count;
    return packing->best_count > least;
}

static int by_claims(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    int order = pmk_claims_compare(a->demands[0], b->demands[0]);
    return order ? order : pmk_hardest_first(a, b);
}

/* Events with few claims go with most others, but may find no gap if they come last. */
static int by_fewest_claims(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    int order = pmk_claims_compare(b->demands[0], a->demands[0]);
    return order ? order : pmk_hardest_first(a, b);
}

static void reorder(struct pmk_packing *packing, int (*compare)(const void *, const void *))
{
    pmk_sort(packing->items, packing->count, sizeof *packing->items, compare);
    pmk_mark_kinds(packing);
}

static int by_sharers(const void *left, const void *right)
{
    const struct pmk_item *a = left, *b = right;
    PMK_ORDER_BY(a->demands[0]->ways->most, b->demands[0]->ways->most);
    PMK_ORDER_BY(b->sharers, a->sharers);
    return by_claims(a, b);
}

/* Events that want one value in a register take one register if they share a pass, and two if not.
 * So they go in together, the most numerous first. */
static void pack_in_clusters(struct pmk_packing *packing, int goal)
{
    struct pmk_item *items = packing->items;
    reorder(packing, by_claims);
    for (int start = 0, end = 0; start < packing->count; start = end) {
        while (end < packing->count &&
               !pmk_claims_compare(items[start].demands[0], items[end].demands[0]))
            end++;
        for (int i = start; i < end; i++)
            items[i].sharers = items[i].demands[0]->claims ? end - start : 0;
    }
    reorder(packing, by_sharers);
    pmk_pack_in_order(packing, goal, PMK_CLUSTERED);
}

static int search(struct pmk_packing *packing, int least)
{
    reorder(packing, pmk_hardest_first);
    packing->steps = packing->count <= PROVED_ITEMS ? LONG_MAX : SEARCH_STEPS;
    while (packing->best_count > least && pmk_pack_exactly(packing))
        ;
    return packing->steps > 0 ? larger(least, packing->best_count) : least;
}

int pmk_pack(struct pmk_packing *packing, int least)
{
    pmk_mark_kinds(packing);
    packing->best_count = INT_MAX;
    pmk_pack_in_order(packing, INT_MAX, PMK_SKIP_FULL);
    if (goes_on(packing, least))
        least = larger(least, count_passes(packing, list_all(packing), BY_COUNTERS));
    if (goes_on(packing, least))
        least = larger(least, count_rivals(packing));
    if (goes_on(packing, least))
        least = larger(least, count_passes(packing, list_all(packing), BY_CLAIMS));
    if (goes_on(packing, least))
        least = larger(least, count_large_groups(packing, packing->items->demands[0]->pmu));
    if (goes_on(packing, least))
        least = larger(least, count_passes(packing, list_all(packing), BY_GAPS));
    if (goes_on(packing, least))
        pack_in_clusters(packing, least);
    if (goes_on(packing, least)) {
        reorder(packing, pmk_hardest_first);
        pmk_pack_in_order(packing, least, PMK_FIRST_FIT);
    }
    if (goes_on(packing, least))
        pmk_pack_in_order(packing, least, PMK_SPREAD);
    if (goes_on(packing, least)) {
        reorder(packing, by_claims);
        pmk_pack_in_order(packing, least, PMK_FIRST_FIT);
    }
    if (goes_on(packing, least)) {
        reorder(packing, by_fewest_claims);
        pmk_pack_in_order(packing, least, PMK_FIRST_FIT);
    }
    return goes_on(packing, least) && packing->count <= SEARCHED_ITEMS ? search(packing, least)
                                                                       : least;
}
