/* Threads, CPUs, boxes and core types differ in rate, so each is scaled by its own times. One that
 * never had a counter is taken to count at the mean rate of the others. */
#include "count/estimate.h"

/* The slots of one thread are read one after another, so their times disagree a little. A gap of
 * less than one part in this many is not taken for time spent waiting for a counter. */
enum { SKEW_PARTS = 1000 };

/* What one thread, CPU or box adds to a value. */
struct share {
    struct pmk_reading gain;
    uint64_t count, margin;
    uint64_t blind_ns; /* enabled where it never ran, so that `count` has nothing for this time */
    uint64_t sources;
};

static void add_slot(struct share *share, struct pmk_reading gain)
{
    share->gain.raw += gain.raw;
    share->gain.enabled_ns += gain.enabled_ns;
    share->gain.running_ns += gain.running_ns;
    share->count += pmk_scaled(gain.raw, gain.enabled_ns, gain.running_ns);
    share->blind_ns += gain.running_ns ? 0 : gain.enabled_ns;
    share->sources += gain.running_ns > 0;
}

/* A slot's gain, with only the time in which it waited for a counter added to its running time. For
 * a thread's slot that has no clock, that time is unknown. */
static struct pmk_reading own_gain(const struct pmk_slot *slot, bool only_times_tell)
{
    struct pmk_reading gain = pmk_slot_gain(slot);
    const struct pmk_clock *clock = slot->clock;
    /* A clock starts after its events and is read before them, so it never leads one that has had a
     * counter all along. */
    if (clock && clock->now_ns > slot->now.running_ns) {
        gain.enabled_ns = pmk_gain(clock->now_ns, clock->base_ns);
        if (gain.enabled_ns < gain.running_ns + gain.running_ns / SKEW_PARTS)
            gain.enabled_ns = gain.running_ns;
    } else if (clock || !only_times_tell || gain.enabled_ns < gain.running_ns) {
        gain.enabled_ns = gain.running_ns;
    }
    return gain;
}

/* A thread is on one core type or CPU at a time. Its slots are all enabled throughout and each runs
 * for its share, so it has waited only for the time that none of them ran. */
static uint64_t waiting_time(const struct pmk_slot *const *slots, size_t count)
{
    uint64_t enabled_ns = UINT64_MAX, ever_enabled_ns = UINT64_MAX;
    uint64_t running_ns = 0, ever_running_ns = 0;
    for (size_t i = 0; i < count; i++) {
        struct pmk_reading gain = pmk_slot_gain(slots[i]);
        enabled_ns = gain.enabled_ns < enabled_ns ? gain.enabled_ns : enabled_ns;
        if (slots[i]->now.enabled_ns < ever_enabled_ns)
            ever_enabled_ns = slots[i]->now.enabled_ns;
        running_ns += gain.running_ns;
        ever_running_ns += slots[i]->now.running_ns;
    }
    uint64_t waiting_ns = ever_running_ns < ever_enabled_ns ? pmk_gain(enabled_ns, running_ns) : 0;
    return waiting_ns > enabled_ns / SKEW_PARTS ? waiting_ns : 0;
}

/* With no clocks, the thread may have waited on any of its core types. The estimate takes their
 * mean rate, and the margin reaches to the rate that is furthest from it. */
static void fill_in(struct share *share, const struct pmk_slot *const *slots, size_t count,
                    uint64_t waiting_ns)
{
    share->gain.enabled_ns += waiting_ns;
    if (!share->gain.running_ns) {
        share->blind_ns = waiting_ns;
        return;
    }
    uint64_t filled = pmk_scaled(share->gain.raw, waiting_ns, share->gain.running_ns);
    share->count += filled;
    for (size_t i = 0; i < count; i++) {
        struct pmk_reading gain = pmk_slot_gain(slots[i]);
        uint64_t there = gain.running_ns ? pmk_scaled(gain.raw, waiting_ns, gain.running_ns) : 0;
        uint64_t distance = there > filled ? there - filled : filled - there;
        share->margin = distance > share->margin ? distance : share->margin;
    }
}

static struct share share_of(const struct pmk_slot *const *slots, size_t count, uint32_t flags)
{
    struct share share = {0};
    bool scalable = !(flags & PMK_VALUE_SNAPSHOT);
    /* A thread's event that misses some CPUs also stands still while the thread is on those. */
    bool misses_cpus = slots[0]->thread >= 0 && flags & PMK_VALUE_SOME_CORES;
    bool times_tell = scalable && !misses_cpus;
    uint64_t waiting_ns = times_tell && count > 1 ? waiting_time(slots, count) : 0;
    for (size_t i = 0; i < count; i++) {
        struct pmk_reading gain = own_gain(slots[i], times_tell && count == 1);
        if (!scalable || (times_tell && count > 1 && !waiting_ns))
            gain.enabled_ns = gain.running_ns;
        add_slot(&share, gain);
    }
    if (waiting_ns && !slots[0]->clock)
        fill_in(&share, slots, count, waiting_ns);
    return share;
}

static size_t slots_in_share(const struct pmk_slot *const *slots, size_t count)
{
    size_t taken = 1;
    while (taken < count && slots[0]->thread >= 0 && slots[taken]->thread == slots[0]->thread)
        taken++;
    return taken;
}

static bool any_evicted(const struct pmk_slot *const *slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slots[i]->evicted)
            return true;
    return false;
}

void pmk_estimate(pmk_value *value, const struct pmk_slot *const *slots, size_t count,
                  pmk_value *parts, size_t stride)
{
    const pmk_value blank = *value;
    /* An evicted slot has no times either, so nothing can stand in for it, and the sum has no
     * value. */
    bool evicted = any_evicted(slots, count);
    uint64_t seen = 0, seen_ns = 0;
    for (size_t at = 0, taken; at < count && !evicted; at += taken) {
        taken = slots_in_share(slots + at, count - at);
        struct share share = share_of(slots + at, taken, blank.flags);
        seen += share.count;
        seen_ns += share.gain.enabled_ns - share.blind_ns;
    }
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = slots_in_share(slots + at, count - at);
        struct share share = share_of(slots + at, taken, blank.flags);
        if (evicted)
            share = (struct share){.gain.enabled_ns = share.gain.enabled_ns};
        uint64_t assumed = seen_ns ? pmk_scaled(seen, share.blind_ns, seen_ns) : 0;
        pmk_value one = blank;
        one.count = share.count + assumed;
        one.raw = share.gain.raw;
        one.enabled_ns = share.gain.enabled_ns;
        one.running_ns = share.gain.running_ns;
        one.reserved[PMK_MARGIN] = share.margin + assumed;
        one.reserved[PMK_SOURCES] = share.sources;
        pmk_classify(&one);
        if (at)
            pmk_value_add(value, &one);
        else
            *value = one;
        if (parts)
            pmk_value_add(&parts[(size_t)slots[at]->part * stride], &one);
    }
}
