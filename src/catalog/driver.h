/* What Linux's driver for a model does with the bits of perf_event_attr, beyond what sysfs shows.
 * The rules come from the `driver` blocks of the data. */
#ifndef PMK_CATALOG_DRIVER_H
#define PMK_CATALOG_DRIVER_H

#include "catalog/catalog.h"

/* The kinds of pmk_driver_rule, and what their `bits` are. */
enum {
    PMK_DRIVER_FORMAT = 1,     /* of config: those in format/, for a machine with no sysfs */
    PMK_DRIVER_UNLISTED,       /* of config: harmless or passed on, though not in format/ */
    PMK_DRIVER_IGNORES,        /* of config: dropped, though in format/ */
    PMK_DRIVER_CONFIG1,        /* of config1: passed on */
    PMK_DRIVER_CONFIG2,        /* of config2: passed on */
    PMK_DRIVER_FORCES,         /* of config1: set even if the event leaves them clear */
    PMK_DRIVER_NEW_CONFIG,     /* to put in place of the `mask` of config */
    PMK_DRIVER_SHIFT_CONFIG1,  /* a number: how far to move config1 down */
    PMK_DRIVER_UNLISTED_EVENT, /* none: every CPU has this event, whatever events/ lists */
    PMK_DRIVER_ONLY_LISTED     /* none: the driver takes only the codes that events/ lists */
};

static inline const struct pmk_driver_rule *pmk_driver_rules(const struct pmk_model *model)
{
    static const struct pmk_driver_rule none;
    return model && model->driver_rules ? pmk_at(model, model->driver_rules) : &none;
}

static inline bool pmk_driver_rule_applies(const struct pmk_driver_rule *rule, uint64_t config)
{
    return (config & rule->mask) == rule->value;
}

/* Where the driver would mishandle an event's own bits and others count the same, takes those. */
static inline void pmk_substitute_for_driver(const struct pmk_model *model, pmk_perf *perf)
{
    uint64_t config = perf->config;
    for (const struct pmk_driver_rule *rule = pmk_driver_rules(model); rule->kind; rule++) {
        if (rule->kind == PMK_DRIVER_NEW_CONFIG && pmk_driver_rule_applies(rule, config))
            perf->config = (config & ~rule->mask) | rule->bits;
        else if (rule->kind == PMK_DRIVER_SHIFT_CONFIG1 && pmk_driver_rule_applies(rule, config))
            perf->config1 >>= rule->bits & 63;
    }
}

#endif
