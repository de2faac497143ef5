#include "plan/bound.h"

#include "base/bits.h"
#include "plan/sort.h"

/* Leaving out a kind or a set weakens the bound, but keeps it true. */
enum { MAX_KINDS = 64, MAX_SETS = 256, MAX_POOLS = 16 };

/* Demands that look alike to these bounds. */
struct kind {
    uint64_t span; /* every counter that they may take or block */
    int most;      /* general counters that their pass may use */
    bool wide;     /* each costs two counters */
    int count;
};

struct summary {
    struct kind kinds[MAX_KINDS];
    int kind_count;
    int alone; /* demands that leave their pass no other general counter; in no kind */
    uint64_t watchdog;
};

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int divide_up(int a, int b)
{
    return a > 0 && b > 0 ? (a + b - 1) / b : 0;
}

static struct kind classify(const struct pmk_demand *demand)
{
    struct kind kind = {.wide = true, .count = 1};
    for (int i = 0; i < demand->way_count; i++) {
        const struct pmk_way *way = &demand->ways[i];
        kind.span |= way->counters | way->blocks;
        kind.most = larger(kind.most, way->most);
        kind.wide = kind.wide && way->blocks;
    }
    if (kind.span & ~PMK_GENERAL)
        kind.most = PMK_NO_LIMIT;
    return kind;
}

static void count_in(struct summary *summary, struct kind kind)
{
    if (kind.most == 1) {
        summary->alone++;
        return;
    }
    for (int i = summary->kind_count; i-- > 0;) {
        struct kind *known = &summary->kinds[i];
        if (known->span == kind.span && known->most == kind.most && known->wide == kind.wide) {
            known->count += kind.count;
            return;
        }
    }
    if (summary->kind_count < MAX_KINDS)
        summary->kinds[summary->kind_count++] = kind;
}

/* The passes that the demands confined to `set` need between them (Hall's condition). */
static int passes_for_set(const struct summary *summary, uint64_t set)
{
    int held =
        summary->watchdog && !(summary->watchdog & ~set) && !(summary->watchdog & ~PMK_GENERAL);
    int general = pmk_bit_count(set & PMK_GENERAL) - held;
    int fixed = pmk_bit_count(set & ~PMK_GENERAL);
    int count = 0, wide = 0, limited = 0, most = 0;
    for (int i = 0; i < summary->kind_count; i++) {
        const struct kind *kind = &summary->kinds[i];
        if (kind->span & ~set)
            continue;
        count += kind->count;
        wide += kind->wide ? kind->count : 0;
        if (kind->most - held < general) {
            limited += kind->count;
            most = larger(most, kind->most - held);
        }
    }
    /* The passes of the events that count alone still have their fixed counters. */
    int served = summary->alone * fixed;
    int by_width = divide_up(count + wide - served, general + fixed);
    int by_pairs = fixed ? 0 : divide_up(wide, general / 2);
    int narrow = divide_up(limited, most);
    int by_limit = narrow + divide_up(count - served - narrow * (most + fixed), general + fixed);
    return summary->alone + larger(by_width, larger(by_pairs, by_limit));
}

int pmk_add_set(uint64_t *sets, int count, int room, uint64_t set)
{
    for (int i = 0; i < count; i++)
        if (sets[i] == set)
            return count;
    if (count < room)
        sets[count++] = set;
    return count;
}

/* Takes the worst case over sets of counters. A union of disjoint spans needs no more passes than
 * its parts do, so only unions of overlapping spans are tried. */
static int passes_for_counters(const struct summary *summary)
{
    uint64_t sets[MAX_SETS];
    int count = 0, passes = summary->alone;
    for (int i = 0; i < summary->kind_count; i++)
        count = pmk_add_set(sets, count, MAX_SETS, summary->kinds[i].span);
    for (int at = 0; at < count; at++) {
        passes = larger(passes, passes_for_set(summary, sets[at]));
        for (int i = 0; i < summary->kind_count; i++) {
            uint64_t span = summary->kinds[i].span;
            if ((span & sets[at]) && (span & ~sets[at]))
                count = pmk_add_set(sets, count, MAX_SETS, sets[at] | span);
        }
    }
    return passes;
}

/* The resources among which the demand's ways choose for this claim, or 0 if they differ in
 * more. */
static inline uint64_t pool_of(const struct pmk_demand *demand, int claim)
{
    const struct pmk_claim *first = &demand->ways->claims[claim];
    uint64_t pool = (uint64_t)1 << first->resource;
    for (int i = 1; i < demand->way_count; i++) {
        const struct pmk_way *way = &demand->ways[i];
        if (claim >= way->claim_count || way->claims[claim].value != first->value ||
            way->claims[claim].exclusive != first->exclusive)
            return 0;
        pool |= (uint64_t)1 << way->claims[claim].resource;
    }
    return pool;
}

static bool shares_general_counters(const struct pmk_demand *demand)
{
    return !(demand->counters & ~PMK_GENERAL) && classify(demand).most > 1;
}

static int compare_numbers(const void *a, const void *b)
{
    PMK_ORDER_BY(*(const uint64_t *)a, *(const uint64_t *)b);
    return 0;
}

/* A pool is a set of interchangeable resources, such as the two offcore registers. One pass holds
 * no more different values than the pool has members. A value that more demands want than a pass
 * has counters for is counted once for each pass that it must appear in. */
static int passes_for_pool(const struct pmk_demand *const *demands, int count, uint64_t pool,
                           uint64_t *values)
{
    int distinct = 0, shared = 0;
    uint64_t counters = 0;
    for (int i = 0; i < count; i++) {
        const struct pmk_way *way = demands[i]->ways;
        for (int claim = 0; claim < way->claim_count; claim++) {
            uint64_t own = pool >> way->claims[claim].resource & 1 ? pool_of(demands[i], claim) : 0;
            if (!own || (own & ~pool) || !shares_general_counters(demands[i]))
                continue;
            counters |= demands[i]->counters;
            if (way->claims[claim].exclusive)
                distinct++;
            else
                values[shared++] = way->claims[claim].value;
            break;
        }
    }
    int sorted = 1;
    while (sorted < shared && values[sorted - 1] <= values[sorted])
        sorted++;
    if (sorted < shared)
        pmk_sort(values, shared, sizeof *values, compare_numbers);
    int room = larger(1, pmk_bit_count(counters) - pmk_bit_count(pool) + 1);
    for (int start = 0, end = 0; start < shared; start = end) {
        while (end < shared && values[end] == values[start])
            end++;
        distinct += divide_up(end - start, room);
    }
    return divide_up(distinct, pmk_bit_count(pool));
}

static void summarize(struct summary *summary, const struct pmk_solver_pmu *pmu,
                      const struct pmk_demand *const *demands, int count)
{
    summary->kind_count = summary->alone = 0;
    summary->watchdog = pmu->watchdog ? pmu->watchdog->counters : 0;
    for (int i = 0; i < count; i++)
        count_in(summary, classify(demands[i]));
}

int pmk_least_passes_with(const struct pmk_solver_pmu *pmu, const struct pmk_demand *const *demands,
                          int count, uint64_t at, int extra)
{
    struct summary summary;
    summarize(&summary, pmu, demands, count);
    count_in(&summary, (struct kind){at, PMK_NO_LIMIT, false, extra});
    return passes_for_counters(&summary);
}

int pmk_least_passes(const struct pmk_solver_pmu *pmu, const struct pmk_demand *const *demands,
                     int count, uint64_t *values)
{
    struct summary summary;
    summarize(&summary, pmu, demands, count);
    uint64_t pools[MAX_POOLS];
    int pool_count = 0;
    for (int i = 0; i < count; i++)
        for (int claim = 0; claim < demands[i]->ways->claim_count; claim++)
            pool_count = pmk_add_set(pools, pool_count, MAX_POOLS, pool_of(demands[i], claim));
    int passes = passes_for_counters(&summary);
    for (int i = 0; i < pool_count; i++)
        passes = larger(passes, summary.alone + passes_for_pool(demands, count, pools[i], values));
    return passes;
}
