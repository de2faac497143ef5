/* From the text after a PMU's prefix to bits. No heap, no I/O, no globals.
 *
 *     pmk_parse   reads the unit masks and modifiers into a request
 *     pmk_resolve adds the defaults, checks what is missing, and sets the registers
 *     pmk_fill    writes the encoding, and pmk_format the qualified string
 *
 * spelled.h has the same steps for a string with perf's letters or terms, or Intel's suffixes.
 * None of them builds a message: they note a problem, which pmk_explain puts into words. */
#ifndef PMK_EVENT_EVENT_H
#define PMK_EVENT_EVENT_H

#include "catalog/catalog.h"
#include "event/dialect.h"
#include "syntax/scan.h"

enum { PMK_MAX_UMASKS = 64 }; /* different ones in a string, aliases expanded */

/* Where a string has several problems, the one of the earliest stage is reported, and within a
 * stage the first. libpfm4's error codes follow that order. */
enum pmk_problem_kind {
    PMK_PROBLEM_NONE,

    PMK_STAGE_WORDS = 0x10, /* these end the parse */
    PMK_PROBLEM_UNKNOWN_ATTRIBUTE,
    PMK_PROBLEM_MALFORMED_VALUE,
    PMK_PROBLEM_UMASK_WITH_VALUE,
    PMK_PROBLEM_SECOND_NUMBER,
    PMK_PROBLEM_TOO_MANY,
    PMK_PROBLEM_LETTERS,
    PMK_PROBLEM_NO_BOXES,
    PMK_PROBLEM_FIELD_VALUE,

    PMK_STAGE_REPEATS = 0x20,
    PMK_PROBLEM_REPEATED,
    PMK_PROBLEM_FIELD_REPEATED,

    PMK_STAGE_REGISTERS = 0x30,
    PMK_PROBLEM_CONFLICT,
    PMK_PROBLEM_RANGE,
    PMK_PROBLEM_NUMBER_TOO_WIDE,
    PMK_PROBLEM_FIXED,
    PMK_PROBLEM_NEEDS_UMASK,
    PMK_PROBLEM_NEEDS_GROUP,
    PMK_PROBLEM_NEEDS_MODIFIER,
    PMK_PROBLEM_EDGE_NEEDS_CMASK,
    PMK_PROBLEM_UNUSED_MODIFIER,
    PMK_PROBLEM_REFUSED,

    PMK_STAGE_PERF = 0x40,
    PMK_PROBLEM_PERF_RANGE,
    PMK_PROBLEM_PERIOD_AND_FREQ,
    PMK_PROBLEM_NAME_TOO_LONG
};

struct pmk_problem {
    enum pmk_problem_kind kind;
    struct pmk_span span;
    int id;                                /* the modifier or group that it concerns */
    const struct pmk_entry *umask, *other; /* the unit masks that it concerns */
};

struct pmk_choice {
    const struct pmk_entry *umask;
    const struct pmk_entry *typed; /* itself, the alias that brought it, or NULL for the event's */
    struct pmk_span span;
};

/* The fields that perf's terms set beside a name, as in cha/NAME,filter_opc0=0x202/. Whoever reads
 * the terms adds these bits; here they only stand in for defaults and for what is required. */
struct pmk_preset {
    uint64_t mask[PMK_WORDS], bits[PMK_WORDS];
};

enum { PMK_MAX_SUFFIXES = 8 };

/* What a string says that is neither a unit mask nor a modifier. */
struct pmk_extras {
    struct pmk_letters letters;
    uint32_t flags;           /* PMK_ENCODING_*, from suffixes such as :percore */
    struct pmk_preset fields; /* set by suffixes such as :opc=0x182, in place of the event's bits */
    unsigned registers;       /* of those fields */
    size_t suffix_count;
    struct pmk_span suffixes[PMK_MAX_SUFFIXES]; /* for the qualified string to repeat */
};

struct pmk_request {
    /* Set by the caller. */
    const struct pmk_model *model;
    struct pmk_input input;
    pmk_dialect dialect;
    const struct pmk_entry *named;   /* the event as typed */
    struct pmk_span span;            /* of its name */
    uint64_t raw_code;               /* from a name such as r1a8, else 0 */
    const struct pmk_syntax *syntax; /* only for the calls of spelled.h, */
    unsigned rules;                  /* with its PMK_READ_* */

    /* Set by pmk_parse. */
    const struct pmk_entry *event; /* no alias */
    uint32_t accepted;             /* modifiers */
    uint32_t given, typed;         /* by the string, and by the user rather than an alias */
    uint32_t umask_flags;          /* of all its unit masks */
    uint8_t groups;
    bool has_number; /* in place of unit masks */
    uint64_t number;
    size_t count;
    struct pmk_problem problem;
    const struct pmk_preset *preset; /* NULL, until the caller sets it for pmk_resolve */

    /* Set by pmk_resolve. */
    uint64_t bits[PMK_WORDS];
    unsigned registers;
    uint32_t levels;          /* to count */
    uint32_t register_levels; /* the same, but libpfm4's perf layers leave the default here */
    bool levels_named;

    /* Last, and not cleared by pmk_parse, since they are large. */
    struct pmk_extras extras;
    uint64_t values[PMK_MOD_END];
    struct pmk_span spans[PMK_MOD_END];
    struct pmk_choice umasks[PMK_MAX_UMASKS + PMK_MAX_GROUPS];
};

static inline struct pmk_span pmk_span_of(struct pmk_word word)
{
    return (struct pmk_span){(uint32_t)word.start, (uint32_t)word.length};
}

static inline uint64_t pmk_value_or_0(const struct pmk_request *request, int id)
{
    return request->given >> id & 1 ? request->values[id] : 0;
}

/* The modifiers that an event, which is no alias, takes in a dialect. */
static inline uint32_t pmk_accepted_modifiers(const struct pmk_model *model,
                                              const struct pmk_entry *event, pmk_dialect dialect)
{
    /* Which events a core can sample precisely is the kernel's to say, and it refuses loudly. */
    bool precise = pmk_takes_perfs_modifiers(dialect) && model->kind != PMK_KIND_UNCORE;
    /* perf takes every level on the kernel's own events. */
    uint32_t more = 1U << PMK_MOD_PRECISE | (uint32_t)(model->kind == PMK_KIND_OS) << PMK_MOD_H;
    return (pmk_usage_of(event)->modifiers | (precise ? more : 0)) & model->offered[dialect];
}

__attribute__((cold)) void pmk_note(struct pmk_request *request, struct pmk_problem problem);

/* Notes a problem with a stretch of the string, and gives false. */
static inline bool pmk_reject(struct pmk_request *request, enum pmk_problem_kind kind,
                              struct pmk_span span, int id)
{
    pmk_note(request, (struct pmk_problem){.kind = kind, .span = span, .id = id});
    return false;
}

/* Reads what follows the event's name. False if a word is unknown or malformed; other problems are
 * only noted. */
bool pmk_parse(struct pmk_request *request);

/* The steps of pmk_parse, for the other spellings. The first reads the attribute that starts with
 * `word` and the second a modifier's value; `word` grows to cover what they read. */
bool pmk_parse_attribute(struct pmk_request *request, struct pmk_word *word);
bool pmk_parse_modifier(struct pmk_request *request, int id, struct pmk_word *word);
bool pmk_add_umask(struct pmk_request *request, const struct pmk_entry *umask,
                   struct pmk_span span);

/* Every modifier comes through here, wherever it was typed: after a colon, between slashes, as one
 * of perf's letters or inside an alias. It may be repeated, but only with the same value. */
PMK_INLINE void pmk_merge_modifier(struct pmk_request *request, int id, uint64_t value,
                                   struct pmk_span span)
{
    const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
    enum pmk_problem_kind range = id < PMK_MOD_U ? PMK_PROBLEM_RANGE : PMK_PROBLEM_PERF_RANGE;
    if (request->given >> id & 1 && request->values[id] != value)
        pmk_reject(request, PMK_PROBLEM_REPEATED, span, id);
    else if (value < modifier->min || value > modifier->max)
        pmk_reject(request, range, span, id);
    request->given |= 1U << id;
    request->values[id] = value;
    request->spans[id] = span;
}

/* The same for one that the user typed, which the qualified string then shows. */
PMK_INLINE void pmk_merge_typed(struct pmk_request *request, int id, uint64_t value,
                                struct pmk_span span)
{
    pmk_merge_modifier(request, id, value, span);
    request->typed |= 1U << id;
}

/* `levels` apply if the string names none. False if there is a problem, old or new. */
bool pmk_resolve(struct pmk_request *request, uint32_t levels);

/* preset.c. The last two give the groups and the modifiers that the preset stands in for. */
bool pmk_preset_touches(const struct pmk_preset *preset, const struct pmk_entry *umask);
unsigned pmk_preset_groups(const struct pmk_request *request);
uint32_t pmk_preset_modifiers(const struct pmk_request *request);

/* Writes all of `encoding` but its `pmu` and `name`. `perf_type` is the PMU's. */
void pmk_fill(const struct pmk_request *request, int64_t perf_type, pmk_encoding *encoding);

/* The PMK_PERF_* flags of a resolved request. */
uint32_t pmk_perf_flags(const struct pmk_request *request);

/* The perf_event_attr words, indexed by PMK_TO_*, of these register values. */
void pmk_move_to_perf(const struct pmk_model *model, bool as_pfm4, const uint64_t *bits,
                      unsigned registers, uint64_t words[PMK_TO_COUNT]);

/* Writes the qualified string. False, with `name` untouched, if it is too long. */
bool pmk_format(struct pmk_request *request, const char *pmu, char name[PMK_MAX_NAME]);

/* The id of the accepted modifier of this name, or -1. */
int pmk_modifier_named(const struct pmk_model *model, uint32_t accepted, struct pmk_input name);
/* The same for the one that sets the field of this name. perf and the manuals call a modifier by
 * its field, as in cmask=2. */
int pmk_modifier_of_field(const struct pmk_model *model, uint32_t accepted, struct pmk_input name);

/* The status of the request's problem, and its message if `error` is not null. */
pmk_status pmk_explain(const struct pmk_request *request, pmk_error *error);

#endif
