/* From the readings of an event's slots to its value. No system calls. */
#ifndef PMK_COUNT_ESTIMATE_H
#define PMK_COUNT_ESTIMATE_H

#include "count/counters.h"

/* Sets the counts, times and state of `value`, and its flag PMK_VALUE_SCALED, from slots that are
 * sorted by thread. For an event with PMK_VALUE_SOME_CORES, `on_cores_ns` is the time that its
 * threads spent on those cores, or 0 if it never had to wait there. */
void pmk_estimate(pmk_value *value, const struct pmk_slot *const *slots, size_t count,
                  uint64_t on_cores_ns);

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
