/* The search over ways. Most events have one, and then this is a single matching. */
#include "plan/fit.h"

#include "base/bits.h"

struct search {
    struct pmk_fit *fit;
    uint64_t values[PMK_RESOURCES]; /* of the resources that are held */
    uint8_t open[PMK_FIT_ROOM];     /* the demands that have a choice */
    int open_count;
};

/* Adds the way's claims to `held`, unless one disagrees. */
static inline bool claim(struct search *search, const struct pmk_way *way, uint64_t *held)
{
    for (int i = 0; i < way->claim_count; i++) {
        const struct pmk_claim *wanted = &way->claims[i];
        uint64_t bit = (uint64_t)1 << wanted->resource & ~search->fit->waived_resources;
        if (!(*held & bit))
            search->values[wanted->resource] = wanted->value;
        else if (wanted->exclusive || search->values[wanted->resource] != wanted->value)
            return false;
        *held |= bit;
    }
    return true;
}

static bool choose(struct search *search, int depth, uint64_t held)
{
    struct pmk_fit *fit = search->fit;
    if (depth == search->open_count)
        return pmk_match(fit, 0) && ((fit->waived & PMK_WAIVE_GREEDY) || pmk_greedy_order(fit));

    int event = search->open[depth];
    const struct pmk_demand *demand = fit->demands[event];
    bool checked = false;
    for (int i = 0; i < demand->way_count; i++) {
        uint64_t now_held = held;
        if (!claim(search, &demand->ways[i], &now_held))
            continue;
        fit->ways[event] = &demand->ways[i];
        if (choose(search, depth + 1, now_held))
            return true;
        fit->ways[event] = 0;
        /* If counters are what is short, no other way will help. */
        if (!checked && !pmk_match_is_possible(fit))
            return false;
        checked = true;
    }
    return false;
}

/* Whether more demands are confined to the last one's counters than there are of those. When the
 * harder demands were added first, that is why most sets do not fit. */
static bool is_crowded(const struct pmk_fit *fit)
{
    uint64_t set = fit->count ? fit->demands[fit->count - 1]->counters : 0;
    int confined = 0;
    for (int i = 0; i < fit->count; i++)
        confined += !(fit->demands[i]->counters & ~set);
    return confined > 1 && confined > pmk_bit_count(set);
}

bool pmk_fits(struct pmk_fit *fit)
{
    if (fit->count == PMK_FIT_ROOM || is_crowded(fit))
        return false;
    struct search search;
    search.fit = fit;
    search.open_count = 0;
    uint64_t held = 0;
    for (int i = 0; i < fit->count; i++) {
        const struct pmk_demand *demand = fit->demands[i];
        fit->ways[i] = demand->way_count == 1 ? demand->ways : 0;
        if (!fit->ways[i])
            search.open[search.open_count++] = (uint8_t)i;
        else if (demand->claims && !claim(&search, demand->ways, &held))
            return false;
    }
    return choose(&search, 0, held);
}

/* Holds each demand in turn to the lowest counter that leaves room for the rest. */
static void pin_lowest(struct pmk_fit *fit)
{
    uint64_t taken = 0;
    for (int i = fit->watchdogs; i < fit->count; i++) {
        for (uint64_t left = fit->demands[i]->counters & ~taken; left; left &= left - 1) {
            fit->only[i] = (uint64_t)1 << pmk_lowest_bit(left);
            if (pmk_fits(fit))
                break;
        }
        taken |= fit->only[i];
    }
}

bool pmk_fit_place(struct pmk_fit *fit, bool lowest)
{
    if (!pmk_fits(fit))
        return false;
    if (lowest)
        pin_lowest(fit);
    if (fit->waived & PMK_WAIVE_GREEDY)
        pmk_greedy_order(fit);
    return pmk_match(fit, fit->order);
}
