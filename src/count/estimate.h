/* From the readings of an event's slots to its value. No system calls. */
#ifndef PMK_COUNT_ESTIMATE_H
#define PMK_COUNT_ESTIMATE_H

#include "count/counters.h"

/* What the library keeps in pmk_value.reserved: the margin, and how many counters added to it. */
enum { PMK_MARGIN, PMK_SOURCES };

/* Fills in `value`, which holds what is known before a read, from slots that are sorted by thread.
 * Unless `parts` is NULL, also adds each slot's share to `parts[slot->part * stride]`. */
void pmk_estimate(pmk_value *value, const struct pmk_slot *const *slots, size_t count,
                  pmk_value *parts, size_t stride);

/* What a count that took `part_ns` would come to in `whole_ns`. */
static inline uint64_t pmk_scaled(uint64_t count, uint64_t whole_ns, uint64_t part_ns)
{
    if (whole_ns == part_ns || !part_ns)
        return count;
    double estimate = (double)count * ((double)whole_ns / (double)part_ns) + 0.5;
    return estimate < 0x1p64 ? (uint64_t)estimate : UINT64_MAX;
}

/* Sets the state, and the flags of an estimate, from the counts and times. */
void pmk_classify(pmk_value *value);

static inline uint64_t pmk_gain(uint64_t now, uint64_t base)
{
    return now > base ? now - base : 0;
}

/* What a slot gained since the last reset. Times can step back: one computed in user space may be
 * a little ahead of the kernel's next, and some kernels keep a cgroup's badly. */
static inline struct pmk_reading pmk_slot_gain(const struct pmk_slot *slot)
{
    const struct pmk_reading *now = &slot->now, *base = &slot->base;
    return (struct pmk_reading){pmk_gain(now->raw, base->raw),
                                pmk_gain(now->enabled_ns, base->enabled_ns),
                                pmk_gain(now->running_ns, base->running_ns)};
}

#endif
