/* The modifiers that act through perf_event_attr. They are the same on every PMU that has them. */
#include "catalog/catalog.h"

#define SWITCH .max = 1, .flags = PMK_MOD_BOOLEAN
#define AT(id) [(id)-PMK_MOD_U]

const struct pmk_modifier pmk_perf_modifiers[PMK_MOD_END - PMK_MOD_U] = {
    AT(PMK_MOD_U) = {"u", SWITCH, .level = PMK_LEVEL_USER},
    AT(PMK_MOD_K) = {"k", SWITCH, .level = PMK_LEVEL_KERNEL},
    AT(PMK_MOD_H) = {"h", SWITCH, .level = PMK_LEVEL_HYPERVISOR},
    AT(PMK_MOD_PERIOD) = {"period", .min = 1, .max = INT64_MAX},
    AT(PMK_MOD_FREQ) = {"freq", .min = 1, .max = INT64_MAX},
    AT(PMK_MOD_PRECISE) = {"precise", .max = 3},
    AT(PMK_MOD_EXCL) = {"excl", SWITCH},
    AT(PMK_MOD_MG) = {"mg", SWITCH},
    AT(PMK_MOD_MH) = {"mh", SWITCH},
    AT(PMK_MOD_CPU) = {"cpu", .max = INT32_MAX},
    AT(PMK_MOD_PINNED) = {"pinned", SWITCH},
    AT(PMK_MOD_HW_SMPL) = {"hw_smpl", SWITCH},
};

static const char descriptions[PMK_MOD_END - PMK_MOD_U][64] = {
    AT(PMK_MOD_U) = "count at user level",
    AT(PMK_MOD_K) = "count at kernel level",
    AT(PMK_MOD_H) = "count at hypervisor level",
    AT(PMK_MOD_PERIOD) = "take a sample after this many events",
    AT(PMK_MOD_FREQ) = "take this many samples a second",
    AT(PMK_MOD_PRECISE) = "how little skid a sample may have, from 0 (any) to 3",
    AT(PMK_MOD_EXCL) = "share the PMU with no other group",
    AT(PMK_MOD_MG) = "count while a virtual machine runs",
    AT(PMK_MOD_MH) = "count while the host runs",
    AT(PMK_MOD_CPU) = "the CPU to open the event on",
    AT(PMK_MOD_PINNED) = "keep the event on a counter at all times",
    AT(PMK_MOD_HW_SMPL) = "let the hardware collect the samples",
};

static const char with_range[PMK_MOD_END - PMK_MOD_U][64] = {
    AT(PMK_MOD_PERIOD) = "take a sample after this many events [1-2^63)",
    AT(PMK_MOD_FREQ) = "take this many samples a second [1-2^63)",
    AT(PMK_MOD_PRECISE) = "how little skid a sample may have [0-3]",
    AT(PMK_MOD_CPU) = "the CPU to open the event on [0-2^31)",
};

const char *pmk_modifier_with_range(const struct pmk_model *model, int id)
{
    if (id < PMK_MOD_U)
        return pmk_at(model, pmk_modifier(model, id)->with_range);
    return with_range[id - PMK_MOD_U][0] ? with_range[id - PMK_MOD_U]
                                         : descriptions[id - PMK_MOD_U];
}

const char *pmk_modifier_description(const struct pmk_model *model, int id)
{
    return id >= PMK_MOD_U ? descriptions[id - PMK_MOD_U]
                           : pmk_at(model, pmk_modifier(model, id)->description);
}
