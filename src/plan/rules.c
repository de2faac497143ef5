#include "plan/rules.h"

#include <pmukit/plan.h>

static uint64_t transferred(const struct pmk_transfer *transfer, const struct pmk_words *words)
{
    if (transfer->is_constant)
        return transfer->constant & transfer->mask;
    uint64_t word = words->at[transfer->from];
    return (word << transfer->rotation | word >> (-transfer->rotation & 63)) & transfer->mask;
}

int64_t pmk_rule_address(const struct pmk_rule *rule, const struct pmk_words *words, int distance)
{
    if (rule->address == PMK_ADDRESS_UNKNOWN)
        return PMK_ADDRESS_UNKNOWN;
    uint64_t box = (words->at[PMK_WORD_STATE] & PMK_STATE_BOX) >> pmk_lowest_bit(PMK_STATE_BOX);
    return rule->address + (int64_t)distance * rule->step + (int64_t)(box * rule->box_step);
}

uint64_t pmk_rule_value(const struct pmk_schedule *schedule, const struct pmk_rule *rule,
                        const struct pmk_words *words)
{
    const struct pmk_transfer *transfers = pmk_at(schedule, rule->transfers);
    uint64_t value = 0;
    for (int i = 0; i < rule->transfer_count; i++)
        value |= transferred(&transfers[i], words);
    return value;
}

void pmk_rule_assign(const struct pmk_schedule *schedule, const struct pmk_rule *rule,
                     const struct pmk_words *from, struct pmk_words *to)
{
    const struct pmk_transfer *transfers = pmk_at(schedule, rule->transfers);
    for (int i = 0; i < rule->transfer_count; i++) {
        uint64_t *word = &to->at[transfers[i].to];
        *word = (*word & ~transfers[i].mask) | transferred(&transfers[i], from);
    }
}

/* A raw event's bits go back the way that the layout sends them to the kernel. That gives the
 * hardware's registers, unless the kernel takes something else in their place. */
static bool unpack_raw(const struct pmk_model *model, struct pmk_words *words)
{
    for (const struct pmk_move *move = pmk_at(model, model->moves[0]); move->mask; move++) {
        uint64_t word = move->to == PMK_TO_TYPE ? 0 : words->at[PMK_WORD_CONFIG + move->to];
        words->at[move->code] |=
            (word >> move->rotation | word << (-move->rotation & 63)) & move->mask;
    }
    for (int i = 0; i < model->register_count; i++)
        if (pmk_register(model, i)->hidden)
            return false;
    return true;
}

static bool translate(const struct pmk_pmu_setup *setup, bool raw, struct pmk_words *words)
{
    if (!setup->model) /* a core PMU that only the kernel describes */
        return false;
    struct pmk_words generic = *words;
    for (int word = 0; word < (raw ? PMK_WORDS : PMK_WORD_STATE); word++)
        words->at[word] = word < PMK_WORDS ? setup->model->always[word] : 0;
    bool exact = false;
    if (raw) {
        exact = unpack_raw(setup->model, words);
    } else {
        PMK_EACH_RULE(rule, setup->schedule, PMK_ON_GENERIC, &generic)
        {
            pmk_rule_assign(setup->schedule, rule, &generic, words);
            exact |= (rule->flags & PMK_SCHEDULE_EXACT) != 0;
        }
    }
    for (int level = 0; level < PMK_LEVEL_COUNT; level++) {
        uint64_t bits = setup->model->level_bits[level];
        uint64_t counted = generic.at[PMK_WORD_STATE] >> level & 1 ? bits : 0;
        words->at[0] = (words->at[0] & ~bits) | (counted ^ (bits & setup->model->inverted[0]));
    }
    return exact;
}

/* The privilege levels that the PMU is told to count. Generic and raw events name the hypervisor
 * level on every CPU, and must still agree with the model's own events where it has no such level.
 * Linux counts that level unless the attr excludes it, whatever the encoding's default. */
static uint32_t counted_levels(const struct pmk_pmu_setup *setup, const pmk_encoding *encoding)
{
    uint32_t levels = encoding->levels;
    if (setup->state & PMK_STATE_LINUX && !(encoding->perf.flags & PMK_PERF_EXCLUDE_HV))
        levels |= PMK_LEVEL_HYPERVISOR;
    if (setup->model && !(setup->model->levels & PMK_LEVEL_HYPERVISOR))
        levels &= ~(uint32_t)PMK_LEVEL_HYPERVISOR;
    return levels & PMK_STATE_LEVELS;
}

bool pmk_read_words(const struct pmk_pmu_setup *setup, const pmk_encoding *encoding,
                    struct pmk_words *words)
{
    const pmk_perf *perf = &encoding->perf;
    for (uint32_t code = 0; code < PMK_WORDS; code++)
        words->at[code] = code < encoding->code_count ? encoding->codes[code] : 0;
    words->at[PMK_WORD_CONFIG] = perf->config;
    words->at[PMK_WORD_CONFIG + 1] = perf->config1;
    words->at[PMK_WORD_CONFIG + 2] = perf->config2;
    words->at[PMK_WORD_STATE] = setup->state | counted_levels(setup, encoding) |
                                (perf->flags & PMK_PERF_EXCLUDE_HOST ? PMK_STATE_NO_HOST : 0) |
                                (perf->cpu >= 0 ? PMK_STATE_ONE_CPU : 0) |
                                pmk_field_put(PMK_STATE_PRECISE, perf->precise) |
                                (uint64_t)perf->type << pmk_lowest_bit(PMK_STATE_TYPE);
    if (encoding->flags & PMK_ENCODING_GENERIC) {
        /* Its type is unknown where the kernel has yet to number its core PMU. */
        words->at[PMK_WORD_STATE] &= ~(uint64_t)PMK_STATE_TYPE;
        words->at[PMK_WORD_STATE] |= encoding->codes[1] << pmk_lowest_bit(PMK_STATE_TYPE);
        return translate(setup, false, words);
    }
    return encoding->pmu == setup->pmu || translate(setup, !pmk_is_generic(perf), words);
}

void pmk_watchdog_words(const struct pmk_pmu_setup *setup, struct pmk_words *words)
{
    *words = (struct pmk_words){0};
    words->at[PMK_WORD_STATE] = setup->state | PMK_LEVEL_KERNEL | PMK_LEVEL_USER;
    translate(setup, false, words);
}

static bool update(uint64_t *value, uint64_t word)
{
    bool differs = *value != word;
    *value = word;
    return differs;
}

bool pmk_write_words(const struct pmk_words *words, pmk_encoding *encoding)
{
    bool changed = update(&encoding->perf.config, words->at[PMK_WORD_CONFIG]);
    changed |= update(&encoding->perf.config1, words->at[PMK_WORD_CONFIG + 1]);
    changed |= update(&encoding->perf.config2, words->at[PMK_WORD_CONFIG + 2]);
    for (uint32_t code = 0; code < PMK_WORDS && code < encoding->code_count; code++)
        changed |= update(&encoding->codes[code], words->at[code]);
    return changed;
}
