/* Which defaults give way to the fields that are set beside a name. */
#include "event/event.h"

bool pmk_preset_touches(const struct pmk_preset *preset, const struct pmk_entry *umask)
{
    uint64_t common = 0;
    for (int code = 0; code < PMK_WORDS; code++)
        common |= pmk_entry_bits(umask)[code] & preset->mask[code];
    return common;
}

static bool covers(const struct pmk_preset *preset, const struct pmk_entry *umask)
{
    uint64_t rest = 0;
    for (int code = 0; code < PMK_WORDS; code++)
        rest |= pmk_entry_bits(umask)[code] & ~preset->mask[code];
    return !rest && pmk_preset_touches(preset, umask);
}

unsigned pmk_preset_groups(const struct pmk_request *request)
{
    const struct pmk_entry *event = request->event;
    unsigned groups = 0;
    /* Under a mere heading, only a unit mask says which event it is. */
    for (uint32_t i = 0; event->flags & PMK_RULE_SETS_SELECT && i < event->umask_count; i++) {
        const struct pmk_entry *umask = pmk_entry(request->model, event->first_umask + i);
        if (!(umask->flags & PMK_RULE_WHOLE) && covers(request->preset, umask))
            groups |= 1U << pmk_usage_of(umask)->group;
    }
    return groups;
}

uint32_t pmk_preset_modifiers(const struct pmk_request *request)
{
    uint32_t set = 0;
    for (uint32_t rest = pmk_usage_of(request->event)->modifiers; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        const struct pmk_modifier *it = pmk_modifier(request->model, id);
        set |= (uint32_t) !!(request->preset->mask[it->code] & it->mask) << id;
    }
    return set;
}
