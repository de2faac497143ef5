/* The steps of event.h for a scanned string, which may use the words of other tools: perf's letters
 * and terms, the names of fields, and the suffixes of Intel's metrics. Each of these becomes a
 * modifier of the request, or one of its `extras`. */
#ifndef PMK_EVENT_SPELLED_H
#define PMK_EVENT_SPELLED_H

#include "event/event.h"

/* A request's `rules`. */
enum {
    /* A word that is no unit mask or modifier may be a field, a suffix or a set of letters. */
    PMK_READ_OTHER_WORDS = 1 << 0,
    /* Where both grammars have a meaning for the letters after a name, perf's may hold. */
    PMK_READ_PERFS_LETTERS = 1 << 1,
    /* The kernel's own events count at every level by default, as they do in perf. */
    PMK_READ_PERFS_LEVELS = 1 << 2,
    /* The machine's sysfs is unknown, so the data's copies of the kernel's names stand in. */
    PMK_READ_WITHOUT_SYSFS = 1 << 3,
    /* A name in both letter cases may leave out its underscores. */
    PMK_READ_CAMEL_CASE = 1 << 4
};

enum { PMK_PERF_SIDES = PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST };

/* spelled.c. The first reads what follows the event's name in the request's `syntax`, and the
 * second one further term. Both give false if a word is unknown or malformed. */
bool pmk_parse_spelled(struct pmk_request *request);
bool pmk_parse_term(struct pmk_request *request, const struct pmk_token *term);
/* `beside` may be NULL. */
bool pmk_resolve_spelled(struct pmk_request *request, uint32_t levels,
                         const struct pmk_preset *beside);
/* After pmk_fill() and pmk_format(). False if the qualified string grows too long. */
bool pmk_fill_extras(struct pmk_request *request, pmk_encoding *encoding);

/* suffixes.c. Reads `word`, which grows to cover a value. False if it is no suffix. */
bool pmk_parse_suffix(struct pmk_request *request, struct pmk_word *word);

/* camel_case.c. The second looks among the `count` entries from number `first` on. It gives NULL
 * if none fits, or if several with different bits do. */
bool pmk_is_camel_case(struct pmk_input text);
const struct pmk_entry *pmk_find_camel_case(const struct pmk_model *model, struct pmk_input text,
                                            uint32_t first, uint32_t count);

/* letters.c */
bool pmk_letters_come_first(const struct pmk_request *request, struct pmk_input letters);
bool pmk_letters_suit(const struct pmk_request *request, const struct pmk_letters *letters);
/* Turns the letters of `extras` into modifiers, but for I and P, which have none. */
void pmk_merge_letters(struct pmk_request *request);

/* With no G or H among its letters, perf counts in guests too, unless it is asked for user level or
 * for precision. This gives the PMK_PERF_SIDES for that. */
static inline uint32_t pmk_implied_sides(bool has_letters, bool user, bool precise)
{
    return !has_letters || user || precise ? PMK_PERF_EXCLUDE_GUEST : 0;
}

/* Whether the event was named as its vendor does, with a dot before the unit mask. */
static inline bool pmk_is_dotted(const struct pmk_request *request)
{
    return request->input.bytes[request->span.start + request->span.length] == '.';
}

static inline bool pmk_has_umask(const struct pmk_request *request, struct pmk_input name)
{
    return pmk_find_umask(request->model, request->event, name, pmk_whole_word(name));
}

#endif
