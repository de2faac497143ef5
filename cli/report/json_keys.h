/* The keys that a reader of JSON knows, by number. Rows mostly repeat their keys in one order and
 * one layout, so the text is first compared with the key that stood in its place the last time. */
#ifndef PMK_CLI_REPORT_JSON_KEYS_H
#define PMK_CLI_REPORT_JSON_KEYS_H

#include "base/chunk.h"

#include <stdbool.h>

/* A known key's number is from 1 to one below REPORT_JSON_MAX_KNOWN. */
enum { REPORT_JSON_MAX_KNOWN = 64, REPORT_JSON_KEY_CHUNKS = 3 };

struct report_json_key {
    const char *name;
    /* Its usual spelling, from its first quote up to its value, and the bytes that this fills. */
    uint64_t chunks[REPORT_JSON_KEY_CHUNKS], masks[REPORT_JSON_KEY_CHUNKS];
    uint16_t length;
    uint16_t next, first; /* the keys that last followed it, and last began an object inside it */
};

/* Starts as {0}. Number 0 stands for every other key. */
struct report_json_keys {
    struct report_json_key items[REPORT_JSON_MAX_KNOWN];
    uint64_t by_initial[32]; /* a bit for each key, under the low bits of its first letter */
    uint16_t last;           /* the highest number */
};

/* Gives the next numbers to some names, which must last. `colon` is what mostly follows them. */
void report_json_add_keys(struct report_json_keys *keys, const char *const *names, size_t count,
                          const char *colon);

uint16_t report_json_find_key(const struct report_json_keys *keys, const char *name);

/* Whether a text starts with a key's usual spelling. It reads REPORT_JSON_KEY_CHUNKS chunks. */
static inline bool report_json_starts_with(const char *text, const struct report_json_key *key)
{
    return key->length && !(((pmk_load(text) ^ key->chunks[0]) & key->masks[0]) |
                            ((pmk_load(text + 8) ^ key->chunks[1]) & key->masks[1]) |
                            ((pmk_load(text + 16) ^ key->chunks[2]) & key->masks[2]));
}

#endif
