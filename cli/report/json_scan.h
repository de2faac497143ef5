/* JSON, taken apart in one pass. Jansson does not serve here: it needs many seconds for a million
 * rows, and it refuses the decimal commas and the `nan` that perf prints. */
#ifndef PMK_CLI_REPORT_JSON_SCAN_H
#define PMK_CLI_REPORT_JSON_SCAN_H

#include "report/json_keys.h"
#include "report/json_lines.h"

#include <stdbool.h>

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
    const char *key; /* NULL in an array */
    char *text;      /* a string's is decoded and terminated; a number's is not terminated */
    uint32_t length; /* of `text` */
    uint32_t size;   /* how many values it takes, itself and all inside it */
    uint32_t number; /* that of its key among the known ones, or 0 */
    enum report_json_kind kind;
};

/* Starts as {0}, and reads any number of values. */
struct report_json_scan {
    /* The caller sets these. */
    struct report_json_keys keys;
    bool is_from_perf;
    const char *(*next_line)(void *state); /* gives NULL if there is none; may itself be NULL */
    void *state;

    char *at;          /* the rest of the line, after a value or from a fault on */
    const char *fault; /* after a failure, its cause */

    struct report_json *values;
    size_t count, capacity;
    struct report_json_lines lines;
};

void report_json_free(struct report_json_scan *scan);

/* Sets `at` to a copy of a line, which must be under 4 GiB. */
void report_json_start(struct report_json_scan *scan, const char *line);

/* Reads the value that `at` points to, with as many further lines as it takes. NULL after a
 * failure. The result lasts until the scan is used again. */
const struct report_json *report_json_scan(struct report_json_scan *scan);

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
    /* With a branch here, the CPU need not wait for each member's size to find the next. */
    if (member && PMK_RARELY(member->kind <= REPORT_JSON_ARRAY))
        member += member->size;
    else
        member = (member ? member : outer) + 1;
    return member < outer + outer->size ? member : NULL;
}

/* The member with the known key of this number, or NULL. `object` may be any value, or NULL. */
static inline const struct report_json *report_json_get(const struct report_json *object,
                                                        uint32_t number)
{
    const struct report_json *member = NULL;
    while ((member = report_json_next(object, member)) && member->number != number)
        continue;
    return member;
}

/* Puts each member of an object at its key's number in `members`, and leaves the rest alone. */
static inline void report_json_index(const struct report_json *object,
                                     const struct report_json **members)
{
    for (const struct report_json *it = NULL; (it = report_json_next(object, it));)
        members[it->number] = it;
}

#endif
