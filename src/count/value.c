/* Arithmetic on values. It needs no kernel. */
#include "count/estimate.h"

/* A margin of less than one part in this many is not worth a reader's attention. */
enum { NEGLIGIBLE_PARTS = 1000 };

void pmk_classify(pmk_value *value)
{
    value->state = value->running_ns || value->raw ? PMK_VALUE_COUNTED : PMK_VALUE_NOT_COUNTED;
    value->flags &= ~(uint32_t)(PMK_VALUE_SCALED | PMK_VALUE_UNCERTAIN);
    if (!value->running_ns || value->running_ns >= value->enabled_ns)
        return;
    value->flags |= PMK_VALUE_SCALED;
    if (value->reserved[PMK_MARGIN] > value->count / NEGLIGIBLE_PARTS)
        value->flags |= PMK_VALUE_UNCERTAIN;
}

uint64_t pmk_value_margin(const pmk_value *value)
{
    return value && value->flags & PMK_VALUE_UNCERTAIN ? value->reserved[PMK_MARGIN] : 0;
}

static bool has_counters(const pmk_value *value)
{
    return value->state == PMK_VALUE_COUNTED || value->state == PMK_VALUE_NOT_COUNTED;
}

pmk_value pmk_value_difference(const pmk_value *later, const pmk_value *earlier)
{
    if (!later || !earlier)
        return (pmk_value){.state = PMK_VALUE_NOT_COUNTED, .scale = 1, .unit = ""};
    pmk_value gain = *later;
    if (!has_counters(later) || later->flags & PMK_VALUE_SNAPSHOT)
        return gain;
    gain.raw = pmk_gain(later->raw, earlier->raw);
    gain.running_ns = pmk_gain(later->running_ns, earlier->running_ns);
    gain.enabled_ns =
        gain.running_ns + pmk_gain(pmk_gain(later->enabled_ns, later->running_ns),
                                   pmk_gain(earlier->enabled_ns, earlier->running_ns));
    gain.count = pmk_scaled(gain.raw, gain.enabled_ns, gain.running_ns);
    /* A sum no longer shows which of its counters waited, so all that was filled in is in doubt. */
    bool mixed = later->reserved[PMK_SOURCES] > 1 || later->flags & PMK_VALUE_UNCERTAIN;
    gain.reserved[PMK_MARGIN] = mixed ? pmk_gain(gain.count, gain.raw) : 0;
    pmk_classify(&gain);
    return gain;
}

void pmk_value_add(pmk_value *sum, const pmk_value *part)
{
    if (!sum || !part || part->state == PMK_VALUE_ABSENT)
        return;
    /* A sum that lacks one part's share would be false, so a refusal stands for all. */
    if (sum->state == PMK_VALUE_ABSENT || !has_counters(part)) {
        *sum = *part;
    } else if (part->flags & PMK_VALUE_WALL_TIME) {
        *sum = part->count > sum->count ? *part : *sum;
    } else if (has_counters(sum)) {
        sum->count += part->count;
        sum->raw += part->raw;
        sum->enabled_ns += part->enabled_ns;
        sum->running_ns += part->running_ns;
        sum->flags |= part->flags;
        sum->reserved[PMK_MARGIN] += part->reserved[PMK_MARGIN];
        sum->reserved[PMK_SOURCES] += part->reserved[PMK_SOURCES];
        pmk_classify(sum);
    }
}
