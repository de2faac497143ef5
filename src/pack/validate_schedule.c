/* Checks that the planner can follow a schedule's rules without leaving the table. */
#include "pack/validate.h"

#include "catalog/schedule.h"

static bool are_tests(struct room room, const struct pmk_rule *rule)
{
    if (!HOLDS(room, rule->tests, rule->test_count, struct pmk_test))
        return false;
    const struct pmk_test *tests = pmk_at(room.base, rule->tests);
    for (uint32_t i = 0; i < rule->test_count; i += tests[i].run)
        if (tests[i].word >= PMK_RULE_WORDS || !tests[i].run || tests[i].run > rule->test_count - i)
            return false;
    return true;
}

static bool are_transfers(struct room room, const struct pmk_rule *rule)
{
    if (!HOLDS(room, rule->transfers, rule->transfer_count, struct pmk_transfer))
        return false;
    const struct pmk_transfer *it = pmk_at(room.base, rule->transfers);
    for (const struct pmk_transfer *end = it + rule->transfer_count; it < end; it++)
        if (it->to >= PMK_RULE_WORDS || it->from >= PMK_RULE_WORDS || it->rotation >= 64)
            return false;
    return true;
}

static bool is_rule(struct room room, int kind, const struct pmk_rule *rule)
{
    return rule->name < room.size && rule->on && rule->address >= -1 &&
           rule->address <= UINT32_MAX && (kind != PMK_ON_SHARE || rule->number < PMK_MAX_SHARED) &&
           are_tests(room, rule) && are_transfers(room, rule);
}

bool pmk_schedule_is_sound(struct room model, uint32_t offset)
{
    if (!HOLDS(model, offset, 1, struct pmk_schedule))
        return false;
    struct room room = {model.base + offset, model.size - offset};
    const struct pmk_schedule *schedule = pmk_at(room.base, 0);
    for (int kind = 0; kind < PMK_RULE_KINDS; kind++) {
        uint32_t start = schedule->starts[kind], size = schedule->starts[kind + 1] - start;
        size_t count = size / sizeof(struct pmk_rule);
        if (schedule->starts[kind + 1] < start || size % sizeof(struct pmk_rule) ||
            !HOLDS(room, start, count, struct pmk_rule) ||
            (kind == PMK_ON_ALSO && count > PMK_MAX_VARIANTS))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!is_rule(room, kind, pmk_rules(schedule, kind) + i))
                return false;
    }
    return true;
}
