/* What libpfm 3, whose callers load the registers themselves, asks about a model's schedule. */
#include "api/compat.h"

#include "event/event.h"
#include "plan/demand.h"

uint64_t pmk_counters_of_model(const struct pmk_model *model)
{
    return pmk_model_counters(model);
}

bool pmk_register_row(const struct pmk_model *model, int n, struct pmk_register_row *row)
{
    const struct pmk_schedule *schedule = pmk_schedule_of(model);
    const struct pmk_rule *first = pmk_rules(schedule, PMK_ON_REGISTER);
    if (n >= pmk_rules(schedule, PMK_ON_REGISTER + 1) - first)
        return false;
    *row = (struct pmk_register_row){first[n].on, first[n].address, first[n].step,
                                     !first[n].test_count};
    return true;
}

int pmk_shared_value(const struct pmk_model *model, const struct pmk_entry *event, const char *name)
{
    uint64_t perf[PMK_TO_COUNT];
    const uint64_t *bits = pmk_entry_bits(event);
    pmk_move_to_perf(model, false, bits, event->registers, perf);
    struct pmk_words words = {{0}};
    memcpy(words.at, bits, PMK_WORDS * sizeof *bits);
    memcpy(words.at + PMK_WORD_CONFIG, perf, PMK_TO_TYPE * sizeof *perf);
    const struct pmk_schedule *schedule = pmk_schedule_of(model);
    PMK_EACH_RULE(rule, schedule, PMK_ON_SHARE, &words)
    if (!strncmp(pmk_at(schedule, rule->name), name, strlen(name)))
        return (int)pmk_rule_value(schedule, rule, &words);
    return -1;
}
