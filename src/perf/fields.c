/* Places the values of terms in perf_event_attr's words, by the device's formats. */
#include "perf/fields.h"

#include <inttypes.h>

static bool find_field(const struct pmk_device *device, struct pmk_input key,
                       struct pmk_sysfs_format *format, unsigned *registers)
{
    for (int word = 0; word < PMK_CONFIG_WORDS; word++) {
        if (pmk_spells(key.bytes, key.length, pmk_config_names[word])) {
            *format = (struct pmk_sysfs_format){word, UINT64_MAX};
            *registers = 0;
            return true;
        }
    }
    return pmk_device_field(device, key, format, registers);
}

bool pmk_is_field(const struct pmk_device *device, struct pmk_input key)
{
    return find_field(device, key, &(struct pmk_sysfs_format){0}, &(unsigned){0});
}

pmk_status pmk_set_field(const struct pmk_device *device, const struct pmk_token *term,
                         struct pmk_words *words, struct pmk_span blamed, pmk_error *error)
{
    struct pmk_sysfs_format format;
    unsigned registers;
    if (!find_field(device, term->key, &format, &registers) || !format.mask)
        return pmk_fail_at(error, PMK_ERR_DATA, blamed,
                           "the kernel's description of %.*s is missing or cannot be read",
                           PMK_QUOTE(term->key));
    uint64_t value = 1, max = pmk_field_max(format.mask);
    bool number = !term->has_value || pmk_read_perf_number(term->value, &value);
    if (!number || value > max) {
        pmk_error_set(error, PMK_ERR_VALUE, blamed, 0,
                      number ? "%.*s is out of range" : "%.*s needs a number",
                      PMK_QUOTE(term->key));
        pmk_hint(error, "the range is 0 to %" PRIu64, max);
        return PMK_ERR_VALUE;
    }
    words->values[format.word] |= pmk_field_put(format.mask, value);
    words->masks[format.word] |= format.mask;
    words->registers |= value ? registers : 0;
    return PMK_OK;
}

pmk_status pmk_set_sysfs_event(const struct pmk_device *device, int event, struct pmk_words *words,
                               struct pmk_span blamed, pmk_error *error)
{
    const char *file = device->kernel->sysfs.events[event].terms;
    if (!file)
        return pmk_fail_at(error, PMK_ERR_DATA, blamed,
                           "the kernel's description of this event cannot be read");
    struct pmk_tokens terms = pmk_tokens_of((struct pmk_input){file, strlen(file)});
    pmk_status status = PMK_OK;
    for (struct pmk_token term; !status && pmk_next_token(&terms, &term);)
        if (!pmk_is_left_to_user(&term) && !pmk_is_key(&term, "period"))
            status = pmk_set_field(device, &term, words, blamed, error);
    return status;
}
