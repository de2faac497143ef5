/* The terms that set bits of perf_event_attr's `config` words, typed or from a file of sysfs. */
#ifndef PMK_PERF_FIELDS_H
#define PMK_PERF_FIELDS_H

#include "context/device_bits.h"

struct pmk_words {
    uint64_t values[PMK_CONFIG_WORDS];
    uint64_t masks[PMK_CONFIG_WORDS]; /* the bits that terms have named */
    unsigned registers;               /* of the model, for the fields that are not 0 */
};

/* Whether the key is a field of the device, or a whole word such as config1. */
bool pmk_is_field(const struct pmk_device *device, struct pmk_input key);

/* ORs the term's value into such a field, as perf does. An error points at `blamed`. */
pmk_status pmk_set_field(const struct pmk_device *device, const struct pmk_token *term,
                         struct pmk_words *words, struct pmk_span blamed, pmk_error *error);

/* The same for each term in the file of the device's event number `event`, but for those such as
 * `core=?`, which leave the value to the user. */
pmk_status pmk_set_sysfs_event(const struct pmk_device *device, int event, struct pmk_words *words,
                               struct pmk_span blamed, pmk_error *error);

static inline bool pmk_is_left_to_user(const struct pmk_token *term)
{
    return pmk_spells(term->value.bytes, term->value.length, "?");
}

#endif
