/* JSON, taken apart where it lies. Jansson does not serve here: it needs many seconds for a million
 * rows, and it refuses the decimal commas and the `nan` that perf prints. */
#ifndef PMK_CLI_REPORT_JSON_SCAN_H
#define PMK_CLI_REPORT_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { REPORT_JSON_MAX_DEPTH = 32, REPORT_JSON_MAX_KEYS = 2000 };

enum report_json_kind {
    REPORT_JSON_OBJECT,
    REPORT_JSON_ARRAY,
    REPORT_JSON_STRING,
    REPORT_JSON_NUMBER,
    REPORT_JSON_TRUE,
    REPORT_JSON_FALSE,
    REPORT_JSON_NULL
};

/* One value. The members of an object or an array follow it in memory. */
struct report_json {
    const char *key;  /* "" in an array */
    const char *text; /* a string's is decoded and terminated; a number's is not terminated */
    uint32_t key_length, length;
    uint32_t size; /* how many values it takes, itself and all inside it */
    enum report_json_kind kind;
};

/* Starts as {0}, and can be used again. The caller frees `values`. */
struct report_json_scan {
    struct report_json *values;
    size_t count, capacity;
    const char *fault; /* after a failure, its cause */
    size_t line;       /* and the number of line ends before it */
};

/* Reads the value at the start of `text`, which it changes and which must be under 4 GiB. NULL
 * after a failure. The result lasts until the text or the scan is used again. */
const struct report_json *report_json_scan(struct report_json_scan *scan, char *text,
                                           bool is_from_perf);

static inline bool report_json_is(const struct report_json *value, enum report_json_kind kind)
{
    return value && value->kind == kind;
}

/* The first member after NULL, and NULL after the last or if `outer` is NULL. */
static inline const struct report_json *report_json_next(const struct report_json *outer,
                                                         const struct report_json *member)
{
    if (!outer)
        return NULL;
    member = member ? member + member->size : outer + 1;
    return member < outer + outer->size ? member : NULL;
}

/* The member with this key, or NULL. `object` may be any value, or NULL. */
static inline const struct report_json *report_json_get(const struct report_json *object,
                                                        const char *key)
{
    size_t length = strlen(key);
    for (const struct report_json *it = NULL; (it = report_json_next(object, it));)
        if (it->key_length == length && memcmp(it->key, key, length) == 0)
            return it;
    return NULL;
}

#endif
