/* Bipartite matching of events to counters, by augmenting paths. */
#include "base/bits.h"
#include "plan/fit.h"

#include <string.h>

struct matching {
    uint64_t allowed[PMK_FIT_ROOM];
    uint8_t owners[PMK_COUNTERS]; /* of the counters in `used` */
    uint8_t counters[PMK_FIT_ROOM];
    uint64_t used, visited;
    int count;
};

static void seat(struct matching *matching, int event, int counter)
{
    matching->owners[counter] = (uint8_t)event;
    matching->counters[event] = (uint8_t)counter;
    matching->used |= (uint64_t)1 << counter;
}

static inline bool take_free(struct matching *matching, int event)
{
    uint64_t free = matching->allowed[event] & ~matching->used;
    if (free)
        seat(matching, event, pmk_lowest_bit(free & ~PMK_GENERAL ? free & ~PMK_GENERAL : free));
    return free != 0;
}

/* Finds `event` a counter, moving others if it must. A fixed counter goes first and, once used,
 * stays used; so the matching takes as few general counters as any. */
static bool augment(struct matching *matching, int event)
{
    if (take_free(matching, event))
        return true;
    for (uint64_t left; (left = matching->allowed[event] & ~matching->visited) != 0;) {
        int counter = pmk_lowest_bit(left);
        matching->visited |= (uint64_t)1 << counter;
        if (augment(matching, matching->owners[counter])) {
            seat(matching, event, counter);
            return true;
        }
    }
    return false;
}

static bool seat_all(struct matching *matching, const uint8_t *order)
{
    matching->used = 0;
    for (int i = 0; i < matching->count; i++) {
        int event = order ? order[i] : i;
        if (take_free(matching, event))
            continue;
        matching->visited = 0;
        if (!augment(matching, event))
            return false;
    }
    return true;
}

/* Moves an event onto `counter`, and refills any counter of `keep` that this empties. */
static bool pull(struct matching *matching, int counter, uint64_t keep)
{
    matching->visited |= (uint64_t)1 << counter;
    for (int event = 0; event < matching->count; event++) {
        int from = matching->counters[event];
        uint64_t bit = (uint64_t)1 << from;
        if (!(matching->allowed[event] >> counter & 1) || (matching->visited & bit))
            continue;
        if (!(keep & bit))
            matching->used &= ~bit;
        else if (!pull(matching, from, keep))
            continue;
        seat(matching, event, counter);
        return true;
    }
    return false;
}

/* Puts an event on as many of `wanted` as it can, and returns the rest. */
static inline uint64_t fill(struct matching *matching, uint64_t wanted, uint64_t keep)
{
    for (uint64_t left = wanted & ~matching->used; left; left &= left - 1) {
        matching->visited = 0;
        pull(matching, pmk_lowest_bit(left), keep);
    }
    return wanted & ~matching->used;
}

bool pmk_match(struct pmk_fit *fit, const uint8_t *order)
{
    uint64_t blocked = 0, anchors = 0, required = 0;
    int most = PMK_NO_LIMIT;
    for (int i = 0; i < fit->count; i++) {
        const struct pmk_way *way = fit->ways[i];
        blocked |= way->blocks;
        anchors |= way->needs;
        required |= way->needs & ~way->vacant;
        most = way->most < most ? way->most : most;
    }
    if (fit->waived & PMK_WAIVE_BLOCKS)
        blocked = 0;
    if (fit->waived & PMK_WAIVE_ANCHORS)
        anchors = required = 0;

    struct matching matching;
    matching.count = fit->count;
    for (int i = 0; i < fit->count; i++) {
        const struct pmk_way *way = fit->ways[i];
        matching.allowed[i] = way->counters & fit->only[i] & ~blocked & ~(anchors & ~way->serves);
    }
    if ((anchors & blocked) || !seat_all(&matching, order) || fill(&matching, required, required))
        return false;
    fit->anchors = anchors;
    fit->vacant = fill(&matching, anchors, anchors);
    memcpy(fit->counters, matching.counters, sizeof fit->counters);
    return most == PMK_NO_LIMIT || (fit->waived & PMK_WAIVE_LIMITS) ||
           pmk_bit_count(matching.used & PMK_GENERAL) <= most;
}

bool pmk_match_is_possible(const struct pmk_fit *fit)
{
    struct matching matching;
    matching.count = fit->count;
    for (int i = 0; i < fit->count; i++)
        matching.allowed[i] =
            fit->only[i] & (fit->ways[i] ? fit->ways[i]->counters : fit->demands[i]->counters);
    return seat_all(&matching, 0);
}
