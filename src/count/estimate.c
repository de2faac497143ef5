#include "count/estimate.h"

/* The slots of one thread are read one after another, so their times disagree a little. A gap of
 * less than one part in this many is not taken for time spent waiting for a counter. */
enum { SKEW_PARTS = 1000 };

static uint64_t scaled(uint64_t count, uint64_t whole_ns, uint64_t part_ns)
{
    if (part_ns >= whole_ns || !part_ns)
        return count;
    double estimate = (double)count * ((double)whole_ns / (double)part_ns) + 0.5;
    return estimate < 0x1p64 ? (uint64_t)estimate : UINT64_MAX;
}

/* A thread is on one core type or CPU at a time. Its slots are all enabled throughout, and each
 * runs for its share: scaling them one by one would invent counts for the others' shares. */
static struct pmk_reading join_shares(const struct pmk_slot *const *slots, size_t count)
{
    struct pmk_reading sum = pmk_slot_gain(slots[0]);
    for (size_t i = 1; i < count; i++) {
        struct pmk_reading share = pmk_slot_gain(slots[i]);
        sum.raw += share.raw;
        sum.running_ns += share.running_ns;
        if (share.enabled_ns < sum.enabled_ns)
            sum.enabled_ns = share.enabled_ns;
    }
    uint64_t skew = count > 1 ? sum.enabled_ns / SKEW_PARTS : 0;
    if (sum.running_ns + skew >= sum.enabled_ns)
        sum.enabled_ns = sum.running_ns;
    return sum;
}

static size_t share_count(const struct pmk_slot *const *slots, size_t count)
{
    size_t shares = 1;
    while (shares < count && slots[0]->thread >= 0 && slots[shares]->thread == slots[0]->thread)
        shares++;
    return shares;
}

void pmk_estimate(pmk_value *value, const struct pmk_slot *const *slots, size_t count,
                  uint64_t on_cores_ns)
{
    struct pmk_reading total = {0};
    uint64_t estimate = 0, covered_ns = 0;
    for (size_t at = 0, shares; at < count; at += shares) {
        shares = share_count(slots + at, count - at);
        struct pmk_reading one = join_shares(slots + at, shares);
        total.raw += one.raw;
        total.enabled_ns += one.enabled_ns;
        total.running_ns += one.running_ns;
        /* Threads, CPUs and boxes differ in rate, so each is scaled by its own times. */
        estimate += scaled(one.raw, one.enabled_ns, one.running_ns);
        covered_ns += one.running_ns ? one.enabled_ns : 0;
    }
    if (value->flags & PMK_VALUE_SOME_CORES) {
        estimate = total.raw;
        covered_ns = total.running_ns;
        total.enabled_ns = on_cores_ns > covered_ns ? on_cores_ns : covered_ns;
    }
    value->count = scaled(estimate, total.enabled_ns, covered_ns);
    value->raw = total.raw;
    value->enabled_ns = total.enabled_ns;
    value->running_ns = total.running_ns;
    value->state = total.running_ns || total.raw ? PMK_VALUE_COUNTED : PMK_VALUE_NOT_COUNTED;
    if (total.running_ns && total.running_ns < total.enabled_ns)
        value->flags |= PMK_VALUE_SCALED;
}
