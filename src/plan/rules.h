/* Applying a schedule's rules to one event. */
#ifndef PMK_PLAN_RULES_H
#define PMK_PLAN_RULES_H

#include "base/perf_types.h"
#include "catalog/schedule.h"

/* Whether the encoding's codes are values of this PMU's registers. */
static inline bool pmk_is_own(const pmk_encoding *encoding, int pmu)
{
    return encoding->pmu == pmu && !(encoding->flags & PMK_ENCODING_GENERIC);
}

struct pmk_words {
    uint64_t at[PMK_RULE_WORDS];
};

/* One PMU, as the machine and the caller's options have set it up for this plan. */
struct pmk_pmu_setup {
    const struct pmk_model *model;
    const struct pmk_schedule *schedule;
    const char *name;
    int pmu;
    bool software;           /* its events may join any kernel group */
    bool in_sysfs;           /* the plan is for a machine, whose sysfs may describe the PMU */
    bool watchdog;           /* the NMI watchdog is on */
    uint64_t state;          /* PMK_STATE_SMT, PMK_STATE_LINUX and PMK_STATE_BOX */
    uint64_t reported;       /* the counters that the machine says it has, or 0 */
    uint64_t withheld;       /* those of them that Linux gives to no event */
    const int64_t *reserved; /* the addresses of shared registers that events may not use */
    size_t reserved_count;

    /* From pmk_find_usable_counters(). */
    uint64_t counters;    /* that events may use */
    uint64_t unavailable; /* that it has, but that they may not */
    uint64_t held;        /* the fixed counter that the watchdog took from them */
    bool counts;          /* it has counters to share out */
};

static inline bool pmk_rule_holds(const struct pmk_schedule *schedule, const struct pmk_rule *rule,
                                  const struct pmk_words *words)
{
    if (!(rule->sieve >> (words->at[0] & 63) & 1))
        return false;
    const struct pmk_test *test = pmk_at(schedule, rule->tests), *end = test + rule->test_count;
    while (test < end) {
        uint64_t value = words->at[test->word] & test->mask;
        bool found = false, wanted = !test->negated;
        for (const struct pmk_test *stop = test + test->run; test < stop; test++)
            found |= value - test->low <= test->span;
        if (found != wanted)
            return false;
    }
    return true;
}

/* The first rule of this kind after `previous` (or NULL) that holds for the event; or NULL. */
static inline const struct pmk_rule *pmk_next_rule(const struct pmk_schedule *schedule, int kind,
                                                   const struct pmk_rule *previous,
                                                   const struct pmk_words *words)
{
    const struct pmk_rule *end = pmk_rules(schedule, kind + 1);
    for (const struct pmk_rule *rule = previous ? previous + 1 : pmk_rules(schedule, kind);
         rule < end; rule++)
        if (pmk_rule_holds(schedule, rule, words))
            return rule;
    return NULL;
}

#define PMK_EACH_RULE(rule, schedule, kind, words) \
    for (const struct pmk_rule *(rule) = NULL;     \
         ((rule) = pmk_next_rule(schedule, kind, rule, words));)

/* Where a rule's register is, `distance` counters after its first; or PMK_ADDRESS_UNKNOWN. */
int64_t pmk_rule_address(const struct pmk_rule *rule, const struct pmk_words *words, int distance);

/* The value that a `share`, `register` or `dedicated` rule gathers from the event. */
uint64_t pmk_rule_value(const struct pmk_schedule *schedule, const struct pmk_rule *rule,
                        const struct pmk_words *words);

/* Makes the rule's assignments in `to`. */
void pmk_rule_assign(const struct pmk_schedule *schedule, const struct pmk_rule *rule,
                     const struct pmk_words *from, struct pmk_words *to);

/* Reads an encoding. One of the kernel's generic events becomes the PMU's event that it stands
 * for. Returns false if the schedule does not know that event's very bits. */
bool pmk_read_words(const struct pmk_pmu_setup *setup, const pmk_encoding *encoding,
                    struct pmk_words *words);

/* The same for the cycles that the NMI watchdog counts. */
void pmk_watchdog_words(const struct pmk_pmu_setup *setup, struct pmk_words *words);

/* Gives an encoding the codes of `words`, and returns whether they differ from its own. */
bool pmk_write_words(const struct pmk_words *words, pmk_encoding *encoding);

/* The register of the layout that is code number `code` of the encoding, or -1. */
static inline int pmk_code_register(const struct pmk_model *model, const pmk_encoding *encoding,
                                    uint32_t code)
{
    uint32_t registers = code < PMK_WORDS ? model->code_registers[code] & encoding->registers : 0;
    return registers ? pmk_lowest_bit(registers) : -1;
}

#endif
