/* What the decoder seeks. Codes and perf_event_attr differ only in how they show the registers. */
#include "event/decode.h"

struct pmk_view pmk_view_of(const struct pmk_target *target, const uint64_t *bits,
                            unsigned registers)
{
    const struct pmk_model *model = target->model;
    struct pmk_view view = {0};
    if (target->perf)
        pmk_move_to_perf(model, false, bits, registers, view.words);
    else
        for (int code = 0; code < PMK_WORDS; code++)
            view.words[code] = registers & model->code_registers[code] ? bits[code] : 0;
    return pmk_view_less(view, target->ignored);
}

struct pmk_view pmk_view_of_word(const struct pmk_target *target, int code, uint64_t word,
                                 unsigned registers)
{
    uint64_t bits[PMK_WORDS] = {0};
    bits[code] = word;
    return pmk_view_of(target, bits, registers);
}

/* The bits of `mask` that have a place in the input's form, and whose place is among `among`. */
static uint64_t bits_among(const struct pmk_target *target, int code, uint64_t mask,
                           unsigned registers, struct pmk_view among)
{
    uint64_t found = 0;
    for (; mask; mask &= mask - 1) {
        struct pmk_view view = pmk_view_of_word(target, code, mask & -mask, registers);
        if (!pmk_view_within(view, (struct pmk_view){0}) && pmk_view_within(view, among))
            found |= mask & -mask;
    }
    return found;
}

uint64_t pmk_wanted_bits(const struct pmk_target *target, int code, uint64_t mask,
                         unsigned registers)
{
    struct pmk_view field = pmk_view_of_word(target, code, mask, registers);
    if (pmk_view_within(field, pmk_view_less(field, target->wanted)))
        return 0;
    return bits_among(target, code, mask, registers, target->wanted);
}

static uint64_t all_level_bits(const struct pmk_model *model)
{
    uint64_t bits = 0;
    for (int level = 0; level < PMK_LEVEL_COUNT; level++)
        bits |= model->level_bits[level];
    return bits;
}

struct pmk_view pmk_free_bits(const struct pmk_target *target, const struct pmk_entry *event)
{
    const struct pmk_model *model = target->model;
    struct pmk_view view =
        pmk_view_or(pmk_view_of(target, model->always, model->always_registers),
                    pmk_view_of_word(target, 0, all_level_bits(model), model->always_registers));
    for (uint32_t rest = pmk_usage_of(event)->modifiers; rest; rest &= rest - 1) {
        const struct pmk_modifier *it = pmk_modifier(model, pmk_lowest_bit(rest));
        view = pmk_view_or(view, pmk_view_of_word(target, it->code, it->mask, it->registers));
        view = pmk_view_or(view,
                           pmk_view_of_word(target, it->also_code, it->also_mask, it->registers));
    }
    for (int i = 0; i < model->register_count; i++) {
        const struct pmk_register *it = pmk_register(model, i);
        view = pmk_view_or(view, pmk_view_of_word(target, it->code, it->fallback, 1U << i));
    }
    return view;
}

static void finish(struct pmk_target *target)
{
    const struct pmk_model *model = target->model;
    struct pmk_view all = pmk_view_of_word(target, 0, model->select_mask, model->always_registers);
    target->wanted = pmk_view_less(target->wanted, target->ignored);
    target->select_mask = bits_among(target, 0, model->select_mask, model->always_registers, all);
    target->select = pmk_wanted_bits(target, 0, model->select_mask, model->always_registers);
}

static uint32_t levels_in_code(const struct pmk_model *model, uint64_t code)
{
    uint32_t levels = PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
    for (int level = 0; level < PMK_LEVEL_COUNT; level++) {
        uint64_t bits = model->level_bits[level];
        if (bits && ((code ^ model->inverted[0]) & bits) == bits)
            levels |= 1U << level;
        else if (bits)
            levels &= ~(1U << level);
    }
    return levels;
}

void pmk_target_codes(struct pmk_target *target, const struct pmk_model *model,
                      const uint64_t *codes, size_t count)
{
    *target = (struct pmk_target){.model = model, .code_count = count};
    memcpy(target->wanted.words, codes, count * sizeof *codes);
    memcpy(target->ignored.words, model->always, sizeof model->always);
    target->levels = levels_in_code(model, codes[0]);
    /* A code from a manual or from perf has neither the enable bits nor a privilege level. */
    if (pmk_view_count(target->ignored) && !(codes[0] & all_level_bits(model)) &&
        pmk_view_within(target->ignored, pmk_view_less(target->ignored, target->wanted))) {
        target->ignored.words[0] |= all_level_bits(model);
        target->levels = PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
    }
    finish(target);
}

/* Where `config` is the control register itself, people pass its enable and level bits along, and
 * the kernel drops them. */
static uint64_t dropped_from_config(const struct pmk_model *model)
{
    uint64_t control = model->always[0] | all_level_bits(model);
    bool in_place = false;
    for (const struct pmk_move *move = pmk_at(model, model->moves[0]); move->mask; move++) {
        if (move->to != PMK_TO_CONFIG)
            continue;
        in_place |= move->code == 0 && !move->rotation;
        control &= ~(move->mask << move->rotation | move->mask >> (-move->rotation & 63));
    }
    return in_place ? control : 0;
}

void pmk_target_perf(struct pmk_target *target, const struct pmk_model *model, const pmk_perf *perf)
{
    uint32_t excluded = (perf->flags & PMK_PERF_EXCLUDE_USER ? PMK_LEVEL_USER : 0) |
                        (perf->flags & PMK_PERF_EXCLUDE_KERNEL ? PMK_LEVEL_KERNEL : 0) |
                        (perf->flags & PMK_PERF_EXCLUDE_HV ? PMK_LEVEL_HYPERVISOR : 0);
    *target = (struct pmk_target){
        .model = model,
        .perf = perf,
        .wanted.words = {[PMK_TO_CONFIG] = perf->config,
                         [PMK_TO_CONFIG1] = perf->config1,
                         [PMK_TO_CONFIG2] = perf->config2,
                         [PMK_TO_TYPE] = model->kind == PMK_KIND_OS ? (uint64_t)perf->type : 0},
        .ignored.words = {[PMK_TO_CONFIG] = dropped_from_config(model)},
        .levels = model->levels ? model->levels & ~excluded : PMK_LEVEL_USER | PMK_LEVEL_KERNEL,
    };
    finish(target);
}
