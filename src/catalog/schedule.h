/* A model's schedule in the compiled table: the rules that say where its events can count, and
 * which registers they then set. Offsets count from the schedule. */
#ifndef PMK_CATALOG_SCHEDULE_H
#define PMK_CATALOG_SCHEDULE_H

#include "catalog/catalog.h"

/* Rules see an event as these words. The codes come first. */
enum {
    PMK_WORD_CONFIG = PMK_WORDS, /* then config1 and config2 */
    PMK_WORD_STATE = PMK_WORD_CONFIG + 3,
    PMK_RULE_WORDS
};

/* The fields of the state word. */
#define PMK_STATE_LEVELS UINT64_C(0x1f)
#define PMK_STATE_NO_HOST UINT64_C(0x20)
#define PMK_STATE_ONE_CPU UINT64_C(0x40)
#define PMK_STATE_PRECISE UINT64_C(0x300)
#define PMK_STATE_SMT UINT64_C(0x400)
#define PMK_STATE_LINUX UINT64_C(0x800)
#define PMK_STATE_CHOICE UINT64_C(0xf000)
#define PMK_STATE_BOX UINT64_C(0xffff0000)
#define PMK_STATE_TYPE UINT64_C(0xffffffff00000000)

/* In a set of counters, where the fixed ones and Intel's top-down metrics start. */
enum { PMK_FIRST_FIXED = 32, PMK_FIRST_METRIC = 48 };

/* The most names in `share` rules, and the most `also` rules, that a schedule can have. */
enum { PMK_MAX_SHARED = 64, PMK_MAX_VARIANTS = 255 };

enum pmk_rule_kind {
    PMK_ON_COUNTERS,
    PMK_ON_WATCHDOG,
    PMK_ON_GENERIC,
    PMK_ON_ALSO,
    PMK_ON_REFUSE,
    PMK_ON_FIXED,
    PMK_ON_ALLOW,
    PMK_ON_RESTRICT,
    PMK_ON_LIMIT,
    PMK_ON_ANCHOR,
    PMK_ON_SHARE,
    PMK_ON_DEDICATED,
    PMK_ON_REGISTER,
    PMK_ON_COUNT,
    PMK_ON_NEEDS,
    PMK_RULE_KINDS
};

struct pmk_schedule {
    uint32_t starts[PMK_RULE_KINDS + 1]; /* of each kind's rules, which lie in the order of kinds */
    uint64_t unused;                     /* aligns the rules, which follow */
};

enum {
    PMK_SCHEDULE_ONLY = 1 << 0,        /* fixed: no general counter will do */
    PMK_SCHEDULE_PAIR = 1 << 1,        /* allow: it takes the next counter too */
    PMK_SCHEDULE_RETRIED = 1 << 2,     /* allow: Linux backtracks over its counters */
    PMK_SCHEDULE_IF_POSSIBLE = 1 << 3, /* restrict: unless that would leave nothing */
    PMK_SCHEDULE_EXCLUSIVE = 1 << 4,   /* share: not even equal values may share it */
    PMK_SCHEDULE_NEXT = 1 << 5,        /* register: of the counter after the event's */
    PMK_SCHEDULE_EXACT = 1 << 6,       /* generic: these are the very bits that Linux uses */
    PMK_SCHEDULE_HARDWARE = 1 << 7     /* restrict: Linux does not know of it */
};

struct pmk_rule {
    /* Bit n is clear if the rule matches no event whose first code ends in the six bits n. */
    uint64_t sieve;
    uint64_t counters;
    uint64_t on;     /* it holds for an event on one of these counters */
    int64_t address; /* for the first counter of `on` */
    uint32_t name;
    uint32_t tests, transfers;
    uint16_t test_count, transfer_count;
    uint16_t flags;
    int16_t step, stride; /* from one counter to the next, in addresses and in bits */
    uint16_t number;      /* a limit, a resource, or what stands for % on the first counter */
    uint32_t box_step;    /* from one box to the next, in addresses */
    uint32_t unused;
};

/* A condition is a run of ranges, of which the masked word must be in one; or, negated, in none. */
struct pmk_test {
    uint64_t mask, low, span;
    uint16_t word, negated;
    uint32_t run; /* in a condition's first range: how many it has */
};

/* Sets the bits `mask` of a word to those of `constant`, or else of another word rotated left. */
struct pmk_transfer {
    uint64_t mask, constant;
    uint16_t to, from, rotation, is_constant;
};

/* A model with no schedule has one with no rules. */
static inline const struct pmk_schedule *pmk_schedule_of(const struct pmk_model *model)
{
    static const struct pmk_schedule empty;
    return model && model->schedule ? pmk_at(model, model->schedule) : &empty;
}

/* The first rule of a kind. Those of the next kind start where they end. */
static inline const struct pmk_rule *pmk_rules(const struct pmk_schedule *schedule, int kind)
{
    return pmk_at(schedule, schedule->starts[kind]);
}

static inline bool pmk_has_rules(const struct pmk_schedule *schedule, int kind)
{
    return schedule->starts[kind] != schedule->starts[kind + 1];
}

#endif
