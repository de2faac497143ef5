#include "report/json_keys.h"

#include "base/bits.h"

#include <stdio.h>

/* A spelling that does not fit is left out, and its key is then found by name. */
static void spell(struct report_json_key *key, const char *colon)
{
    char text[sizeof key->chunks + 1] = {0};
    size_t length = (size_t)snprintf(text, sizeof text, "\"%s\"%s", key->name, colon);
    key->length = length < sizeof text ? (uint16_t)length : 0;
    for (size_t i = 0; 8 * i < key->length; i++) {
        key->chunks[i] = pmk_load(text + 8 * i);
        key->masks[i] = pmk_first_bytes(UINT64_MAX, length - 8 * i);
    }
}

static size_t initial_of(const char *name)
{
    return (unsigned char)*name % 32;
}

void report_json_add_keys(struct report_json_keys *keys, const char *const *names, size_t count,
                          const char *colon)
{
    for (size_t i = 0; i < count; i++) {
        struct report_json_key *key = &keys->items[++keys->last];
        key->name = names[i];
        spell(key, colon);
        keys->by_initial[initial_of(key->name)] |= (uint64_t)1 << keys->last;
    }
}

uint16_t report_json_find_key(const struct report_json_keys *keys, const char *name)
{
    for (uint64_t left = keys->by_initial[initial_of(name)]; left; left &= left - 1) {
        const char *known = keys->items[pmk_lowest_bit(left)].name;
        if (strcmp(known, name) == 0)
            return (uint16_t)pmk_lowest_bit(left);
    }
    return 0;
}
