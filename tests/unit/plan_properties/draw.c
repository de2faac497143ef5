/* Random requests from all of a PMU's names. Most names are unconstrained, so a request first
 * picks a few sorts of event, and then events of those sorts. */
#include "../unit.h"
#include "oracle.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 200, MAX_SORTS = 128, PER_SORT = 12, SORTS_AT_ONCE = 4 };

struct sort {
    uint64_t counters, trait;
    int seen;
    char names[PER_SORT][NAME_SIZE];
};

struct pool {
    const pmk_context *context;
    const struct oracle *oracle;
    uint64_t state;
    int count;
    struct sort sorts[MAX_SORTS];
};

int pool_number(struct pool *pool, int below)
{
    pool->state = pool->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((pool->state >> 33) % (uint64_t)below);
}

static bool encode(const struct pool *pool, const char *name, const char *suffix,
                   pmk_encoding *encoding)
{
    char text[2 * NAME_SIZE];
    snprintf(text, sizeof text, "%s%s", name, suffix ? suffix : "");
    return pmk_encode(pool->context, text, NULL, encoding, NULL) == PMK_OK;
}

/* Keeps a fair sample of each sort's names. */
static bool offer(struct pool *pool, const char *event, const char *umask)
{
    const struct oracle *oracle = pool->oracle;
    char name[NAME_SIZE];
    pmk_encoding encoding;
    snprintf(name, sizeof name, "%s::%s%s%s", oracle->pmu, event, *umask ? ":" : "", umask);
    if (!encode(pool, name, NULL, &encoding))
        return false;
    uint64_t counters = oracle->allowed(oracle, &encoding, encoding.codes[0]);
    uint64_t trait = oracle->sort ? oracle->sort(&encoding) : 0;
    struct sort *sort = pool->sorts;
    while (sort->seen && (sort->counters != counters || sort->trait != trait))
        sort++;
    pool->count += !sort->seen;
    assert_true(pool->count < MAX_SORTS);
    sort->counters = counters;
    sort->trait = trait;
    int slot = sort->seen < PER_SORT ? sort->seen : pool_number(pool, sort->seen + 1);
    sort->seen++;
    if (slot < PER_SORT)
        snprintf(sort->names[slot], NAME_SIZE, "%s", name);
    return true;
}

struct pool *pool_new(const pmk_context *context, const struct oracle *oracle, uint64_t seed)
{
    struct pool *pool = test_calloc(1, sizeof *pool);
    pool->context = context;
    pool->oracle = oracle;
    pool->state = seed;
    int pmu;
    assert_int_equal(pmk_pmu_find(context, oracle->pmu, &pmu, NULL), PMK_OK);
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    for (int e = 0; !pmk_event_get(context, pmu, e, PMK_DIALECT_NATIVE, &event); e++) {
        offer(pool, event.name, "");
        for (int u = 0; !pmk_umask_get(context, pmu, e, u, &umask); u++)
            offer(pool, event.name, umask.name);
    }
    for (int i = 0; i < COUNT_OF(oracle->extras) && oracle->extras[i]; i++)
        if (!offer(pool, oracle->extras[i], ""))
            fail_msg("%s has no %s", oracle->pmu, oracle->extras[i]);
    assert_true(pool->count > 1);
    return pool;
}

void pool_free(struct pool *pool)
{
    test_free(pool);
}

void pool_draw(struct pool *pool, int count, struct request *request)
{
    const struct oracle *oracle = pool->oracle;
    const struct sort *sorts[SORTS_AT_ONCE];
    for (int i = 0; i < SORTS_AT_ONCE; i++)
        sorts[i] = &pool->sorts[pool_number(pool, pool->count)];
    request->oracle = oracle;
    request->count = count;
    request->unavailable = 0;
    for (int i = 0; i < count; i++) {
        const struct sort *sort = count > MAX_BRUTE * 2
                                      ? &pool->sorts[pool_number(pool, pool->count)]
                                      : sorts[pool_number(pool, SORTS_AT_ONCE)];
        const char *name =
            sort->names[pool_number(pool, sort->seen < PER_SORT ? sort->seen : PER_SORT)];
        int suffix = pool_number(pool, 3 * COUNT_OF(oracle->suffixes));
        if (suffix >= COUNT_OF(oracle->suffixes) ||
            !encode(pool, name, oracle->suffixes[suffix], &request->events[i]))
            assert_true(encode(pool, name, NULL, &request->events[i]));
        request->groups[i] = 0;
    }
}
