/* Packs lists of events into passes. The events of one list must share a pass, and lists that
 * overlap may share their common events. The planner says what fits in a pass.
 *
 * This is bin packing with overlaps, for which no fast exact method is known. The lists are placed
 * greedily, longest first. Then a few passes at a time are emptied and their lists placed again in
 * another order, and the result is kept unless it is worse. The order is pseudo-random with a fixed
 * seed, so one set always gets the same passes. */
#include "api/metrics/metric_set.h"

#include <stdlib.h>

enum {
    MAX_PASS_EVENTS = 256,
    MAX_CANDIDATES = 48, /* the passes that one list is tried in */
    EMPTIED_PASSES = 3,  /* in one round */
    ROUNDS_PER_PASS = 24,
    MAX_ROUNDS = 1200,
    MAX_PLANS = 60000 /* the rounds stop once the planner has been asked this often */
};

struct pass {
    uint32_t count;
    uint16_t events[MAX_PASS_EVENTS]; /* ascending */
};

/* Events that must share a pass. */
struct item {
    struct pass events;
    size_t order; /* among the items at first; later, the pass that it was taken out of */
    size_t pass;
};

struct candidate {
    size_t pass;
    uint32_t added, size; /* the events that the pass would gain, and those that it has */
};

struct packer {
    struct pmk_set_builder *builder;
    struct item **items;
    size_t item_count;
    struct pass *passes; /* an empty one is free */
    size_t pass_count;
    struct candidate *candidates;
    struct pmk_map answers;  /* from one PMU's events to whether they fit */
    struct pmk_map distinct; /* the items, by their events */
    size_t plans;
    uint64_t random;
};

static const struct pmk_input_event *input_at(const struct packer *packer, uint16_t id)
{
    return packer->builder->inputs.at[id];
}

static size_t random_below(struct packer *packer, size_t limit)
{
    packer->random = packer->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (size_t)((packer->random >> 33) % limit);
}

/* False if the union has too many events. */
static bool unite(const struct pass *a, const struct pass *b, struct pass *sum)
{
    sum->count = 0;
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && a->events[i] <= b->events[j]);
        uint16_t id = from_a ? a->events[i] : b->events[j];
        if (sum->count == MAX_PASS_EVENTS)
            return false;
        sum->events[sum->count++] = id;
        i += i < a->count && a->events[i] == id;
        j += j < b->count && b->events[j] == id;
    }
    return true;
}

static bool ask_planner(struct packer *packer, const uint16_t *events, size_t count)
{
    struct pmk_set_builder *builder = packer->builder;
    pmk_plan_options options = builder->plan;
    options.flags |= PMK_PLAN_ONE_PASS;
    for (size_t i = 0; i < count; i++)
        memcpy(&builder->encodings[i], input_at(packer, events[i])->encoding,
               offsetof(pmk_encoding, name));
    pmk_plan *plan;
    pmk_status status =
        pmk_plan_new(builder->context, builder->encodings, count, &options, &plan, NULL);
    packer->plans++;
    if (status == PMK_ERR_NO_MEMORY || status == PMK_ERR_SYSTEM)
        pmk_arena_jump(builder->arena, pmk_fail(builder->error, status,
                                                "out of memory or descriptors while planning"));
    if (!status)
        pmk_plan_free(plan);
    return !status;
}

static bool fits_on(struct packer *packer, const struct pass *pass, int pmu)
{
    static const bool answers[] = {false, true};
    uint16_t events[MAX_PASS_EVENTS] = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < pass->count; i++)
        if (input_at(packer, pass->events[i])->counting_pmu == pmu)
            events[count++] = pass->events[i];
    size_t size = count * sizeof *events;
    const bool *answer = pmk_map_find(&packer->answers, events, size);
    if (!answer) {
        struct pmk_arena *arena = packer->builder->arena;
        answer = &answers[ask_planner(packer, events, count)];
        pmk_map_store(arena, &packer->answers, pmk_copy_string(arena, (char *)events, size), size,
                      answer);
    }
    return *answer;
}

/* Whether `pass` fits, given that it did before the events of `added` joined it. */
static bool fits(struct packer *packer, const struct pass *pass, const struct pass *added)
{
    int last = -1;
    for (uint32_t i = 0; i < added->count; i++) {
        int pmu = input_at(packer, added->events[i])->counting_pmu;
        if (pmu >= 0 && pmu != last && !fits_on(packer, pass, last = pmu))
            return false;
    }
    return true;
}

/* The best pass gains the fewest events and, among those, is the fullest. */
static int by_promise(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->added != b->added)
        return a->added < b->added ? -1 : 1;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : a->pass < b->pass ? -1 : 1;
}

static size_t find_candidates(struct packer *packer, const struct item *item)
{
    size_t count = 0;
    struct pass sum;
    for (size_t i = 0; i < packer->pass_count; i++) {
        const struct pass *pass = &packer->passes[i];
        if (pass->count && unite(pass, &item->events, &sum))
            packer->candidates[count++] =
                (struct candidate){i, sum.count - pass->count, pass->count};
    }
    qsort(packer->candidates, count, sizeof *packer->candidates, by_promise);
    /* Of too many, keep the best and the emptiest. */
    if (count > MAX_CANDIDATES) {
        memmove(packer->candidates + MAX_CANDIDATES / 2,
                packer->candidates + count - MAX_CANDIDATES / 2,
                MAX_CANDIDATES / 2 * sizeof *packer->candidates);
        count = MAX_CANDIDATES;
    }
    return count;
}

static void place(struct packer *packer, struct item *item)
{
    size_t count = find_candidates(packer, item);
    struct pass sum;
    for (const struct candidate *it = packer->candidates; it < packer->candidates + count; it++) {
        unite(&packer->passes[it->pass], &item->events, &sum);
        if (!it->added || fits(packer, &sum, &item->events)) {
            packer->passes[item->pass = it->pass] = sum;
            return;
        }
    }
    for (item->pass = 0; item->pass < packer->pass_count && packer->passes[item->pass].count;)
        item->pass++;
    packer->pass_count += item->pass == packer->pass_count;
    packer->passes[item->pass] = item->events;
}

static int longest_first(const void *left, const void *right)
{
    const struct item *a = *(struct item *const *)left, *b = *(struct item *const *)right;
    if (a->events.count != b->events.count)
        return a->events.count > b->events.count ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Fewer passes are better; then fewer events; then full passes beside nearly empty ones, which a
 * later round may get rid of. */
static int64_t cost(const struct packer *packer)
{
    int64_t total = 0;
    for (size_t i = 0; i < packer->pass_count; i++) {
        int64_t size = packer->passes[i].count;
        total += size ? (INT64_C(1) << 32) + size * 2 * MAX_PASS_EVENTS / 16 - size * size : 0;
    }
    return total;
}

static void refill_passes(struct packer *packer)
{
    for (size_t i = 0; i < packer->pass_count; i++)
        packer->passes[i].count = 0;
    for (size_t i = 0; i < packer->item_count; i++) {
        const struct item *item = packer->items[i];
        struct pass sum;
        if (item->pass != SIZE_MAX && unite(&packer->passes[item->pass], &item->events, &sum))
            packer->passes[item->pass] = sum;
    }
}

/* Empties a few passes, and lists their items in `moved`, in a random order. */
static size_t take_out(struct packer *packer, struct item **moved)
{
    size_t count = 0;
    for (int turn = 0; turn < EMPTIED_PASSES; turn++) {
        size_t pass = random_below(packer, packer->pass_count);
        packer->passes[pass].count = 0;
        for (size_t i = 0; i < packer->item_count; i++) {
            if (packer->items[i]->pass != pass)
                continue;
            size_t at = random_below(packer, count + 1);
            moved[count] = at < count ? moved[at] : NULL;
            moved[at] = packer->items[i];
            moved[at]->order = moved[at]->pass;
            moved[at]->pass = SIZE_MAX;
            count++;
        }
    }
    return count;
}

static void improve(struct packer *packer)
{
    struct item **moved = PMK_NEW(packer->builder->arena, struct item *, packer->item_count);
    size_t rounds = packer->pass_count > 2 ? ROUNDS_PER_PASS * packer->pass_count : 0;
    for (size_t round = 0; round < rounds && round < MAX_ROUNDS && packer->plans < MAX_PLANS;
         round++) {
        int64_t before = cost(packer);
        size_t count = take_out(packer, moved);
        for (size_t i = 0; i < count; i++)
            place(packer, moved[i]);
        if (cost(packer) <= before)
            continue;
        for (size_t i = 0; i < count; i++)
            moved[i]->pass = moved[i]->order;
        refill_passes(packer);
    }
}

static void add_item(struct packer *packer, struct pmk_list *items, const struct pass *events)
{
    struct pmk_arena *arena = packer->builder->arena;
    size_t size = events->count * sizeof *events->events;
    if (!size || pmk_map_find(&packer->distinct, events->events, size))
        return;
    struct item *item = PMK_NEW(arena, struct item, 1);
    *item = (struct item){*events, items->count, SIZE_MAX};
    pmk_map_store(arena, &packer->distinct, item->events.events, size, item);
    pmk_list_add(arena, items, item);
}

/* Adds the events of `list` that are counted. False if that makes too many. */
static bool gather(const struct packer *packer, struct pass *all, const struct pmk_ids *list)
{
    struct pass sum;
    for (size_t i = 0; i < list->count; i++) {
        if (input_at(packer, (uint16_t)list->at[i])->is_latency)
            continue;
        if (!unite(all, &(struct pass){1, {(uint16_t)list->at[i]}}, &sum))
            return false;
        *all = sum;
    }
    return true;
}

/* A list that does not fit in one pass becomes an item for each of its events. */
static void add_list(struct packer *packer, struct pmk_list *items, const struct pmk_ids *list)
{
    struct pass all = {0};
    if (gather(packer, &all, list) && fits(packer, &all, &all)) {
        add_item(packer, items, &all);
        return;
    }
    for (size_t i = 0; i < list->count; i++)
        if (!input_at(packer, (uint16_t)list->at[i])->is_latency)
            add_item(packer, items, &(struct pass){1, {(uint16_t)list->at[i]}});
}

/* The passes, in the order of the first list that each one serves. */
static struct pmk_list list_passes(struct packer *packer, const struct pmk_list *items)
{
    struct pmk_arena *arena = packer->builder->arena;
    struct pmk_list passes = {0};
    for (size_t i = 0; i < items->count; i++) {
        struct pass *pass = &packer->passes[((const struct item *)items->at[i])->pass];
        if (!pass->count)
            continue;
        struct pmk_ids *events = PMK_NEW(arena, struct pmk_ids, 1);
        events->at = PMK_NEW(arena, uint32_t, pass->count);
        for (; events->count < pass->count; events->count++)
            events->at[events->count] = pass->events[events->count];
        pmk_list_add(arena, &passes, events);
        pass->count = 0;
    }
    return passes;
}

static struct packer start_packer(struct pmk_set_builder *builder)
{
    size_t most = builder->inputs.count < MAX_PASS_EVENTS ? builder->inputs.count : MAX_PASS_EVENTS;
    if (!builder->encodings)
        builder->encodings = PMK_NEW(builder->arena, pmk_encoding, most);
    return (struct packer){
        .builder = builder, .answers = {.exact = true}, .distinct = {.exact = true}};
}

bool pmk_fit_one_pass(struct pmk_set_builder *builder, const struct pmk_list *lists)
{
    struct packer packer = start_packer(builder);
    struct pass all = {0};
    for (size_t i = 0; i < lists->count; i++)
        if (!gather(&packer, &all, lists->at[i]))
            return false;
    return fits(&packer, &all, &all);
}

struct pmk_list pmk_pack_passes(struct pmk_set_builder *builder, const struct pmk_list *together)
{
    struct pmk_arena *arena = builder->arena;
    struct packer packer = start_packer(builder);
    struct pmk_list items = {0};
    for (size_t i = 0; i < together->count; i++)
        add_list(&packer, &items, together->at[i]);
    packer.items = PMK_NEW(arena, struct item *, items.count);
    packer.passes = PMK_NEW(arena, struct pass, items.count);
    packer.candidates = PMK_NEW(arena, struct candidate, items.count);
    for (; packer.item_count < items.count; packer.item_count++)
        packer.items[packer.item_count] = items.at[packer.item_count];
    qsort(packer.items, packer.item_count, sizeof(struct item *), longest_first);
    for (size_t i = 0; i < packer.item_count; i++)
        place(&packer, packer.items[i]);
    improve(&packer);
    return list_passes(&packer, &items);
}
