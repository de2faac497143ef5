/* Writes the string for an attempt, with the bits that its unit masks leave as modifiers. */
#include "event/decode.h"

/* A modifier may switch a register's defaults on or off, which calls for another look. */
enum { MAX_ROUNDS = 4, DEFAULT_LEVELS = PMK_LEVEL_USER | PMK_LEVEL_KERNEL };

struct settings {
    uint32_t set;
    uint32_t refused; /* by the encoder, so not to be tried again */
    uint64_t values[PMK_MOD_END];
};

static void set(struct settings *settings, int id, uint64_t value)
{
    settings->set |= 1U << id & ~settings->refused;
    settings->values[id] = value;
}

/* Unit masks go in the order of the table, as in the qualified string. */
static void add_umasks(struct pmk_text *text, const struct pmk_attempt *attempt)
{
    const struct pmk_entry *last = NULL;
    for (size_t written = 0; written < attempt->count; written++) {
        const struct pmk_entry *next = NULL;
        for (size_t i = 0; i < attempt->count; i++)
            if ((!last || attempt->umasks[i] > last) && (!next || attempt->umasks[i] < next))
                next = attempt->umasks[i];
        if (!next)
            break;
        pmk_text_add(text, ":");
        pmk_text_add(text, pmk_entry_name(last = next));
    }
    if (attempt->has_number) {
        pmk_text_add(text, ":");
        pmk_text_add_hex(text, attempt->number);
    }
}

static bool parse(const struct pmk_model *model, const struct pmk_attempt *attempt,
                  const struct settings *settings, struct pmk_trial *trial)
{
    struct pmk_text text = pmk_text_start(trial->text, sizeof trial->text);
    pmk_text_add(&text, pmk_entry_name(attempt->event));
    add_umasks(&text, attempt);
    for (uint32_t rest = settings ? settings->set : 0; rest; rest &= rest - 1) {
        pmk_text_add(&text, ":");
        pmk_text_add(&text, pmk_modifier(model, pmk_lowest_bit(rest))->name);
        pmk_text_add(&text, "=");
        pmk_text_add_decimal(&text, settings->values[pmk_lowest_bit(rest)]);
    }
    struct pmk_request *request = &trial->request;
    request->model = model;
    request->input = (struct pmk_input){trial->text, text.length};
    request->dialect = PMK_DIALECT_NATIVE;
    request->named = attempt->event;
    request->span = (struct pmk_span){0, attempt->event->name_length};
    request->raw_code = 0;
    return pmk_text_fits(&text) && pmk_parse(request);
}

bool pmk_trial_parses(const struct pmk_target *target, const struct pmk_attempt *attempt,
                      struct pmk_trial *trial)
{
    return parse(target->model, attempt, NULL, trial) && !trial->request.problem.kind;
}

static void set_levels(const struct pmk_target *target, uint32_t accepted,
                       struct settings *settings)
{
    uint32_t named = 0;
    for (uint32_t rest = target->levels == DEFAULT_LEVELS ? 0 : accepted; rest; rest &= rest - 1) {
        uint32_t level = pmk_modifier(target->model, pmk_lowest_bit(rest))->level;
        if (level & ~named)
            set(settings, pmk_lowest_bit(rest), !!(target->levels & level));
        named |= level;
    }
}

static void set_if_given(struct settings *settings, int id, uint64_t value)
{
    if (value)
        set(settings, id, value);
}

static void set_perf_modifiers(const struct pmk_target *target, struct settings *settings)
{
    const pmk_perf *perf = target->perf;
    uint32_t sides = perf->flags & (PMK_PERF_EXCLUDE_GUEST | PMK_PERF_EXCLUDE_HOST);
    set_if_given(settings, perf->flags & PMK_PERF_FREQ ? PMK_MOD_FREQ : PMK_MOD_PERIOD,
                 perf->period);
    set_if_given(settings, PMK_MOD_PRECISE, perf->precise);
    set_if_given(settings, PMK_MOD_EXCL, !!(perf->flags & PMK_PERF_EXCLUSIVE));
    set_if_given(settings, PMK_MOD_PINNED, !!(perf->flags & PMK_PERF_PINNED));
    if (target->model->levels && sides != PMK_PERF_EXCLUDE_GUEST) {
        set(settings, PMK_MOD_MG, !(sides & PMK_PERF_EXCLUDE_GUEST));
        set(settings, PMK_MOD_MH, !(sides & PMK_PERF_EXCLUDE_HOST));
    }
}

static uint32_t required_modifiers(const struct pmk_request *request)
{
    uint32_t required = 0;
    for (size_t i = 0; i <= request->count; i++) {
        const struct pmk_entry *entry = i ? request->umasks[i - 1].umask : request->event;
        bool applies = i || !(request->umask_flags & PMK_RULE_WHOLE);
        required |= applies ? (pmk_usage_of(entry)->requires) : 0;
    }
    return required;
}

/* Sets each modifier whose field is not yet as wanted. `missing` loses what they give. */
static void set_fields(const struct pmk_target *target, const struct pmk_request *request,
                       uint32_t open, struct settings *settings, struct pmk_view *missing)
{
    struct pmk_view given = pmk_view_of(target, request->bits, request->registers);
    struct pmk_view extra = pmk_view_less(given, target->wanted);
    uint32_t required = required_modifiers(request);
    for (; open; open &= open - 1) {
        int id = pmk_lowest_bit(open);
        const struct pmk_modifier *it = pmk_modifier(target->model, id);
        struct pmk_view field = pmk_view_of_word(target, it->code, it->mask, it->registers);
        bool is_right = pmk_view_within(field, pmk_view_less(field, pmk_view_or(*missing, extra)));
        if (it->level || (is_right && !(required >> id & 1)))
            continue;
        uint64_t value =
            pmk_field_take(it->mask, pmk_wanted_bits(target, it->code, it->mask, it->registers));
        set(settings, id, value);
        *missing = pmk_view_less(*missing, field);
        if (value || it->flags & PMK_MOD_ENABLES)
            *missing = pmk_view_less(
                *missing, pmk_view_of_word(target, it->also_code, it->also_mask, it->registers));
    }
}

/* A modifier such as tid=0 sets no bit of its own field, but still sets the bit that enables it. */
static void set_switches(const struct pmk_target *target, uint32_t open, struct settings *settings,
                         struct pmk_view missing)
{
    for (; open; open &= open - 1) {
        const struct pmk_modifier *it = pmk_modifier(target->model, pmk_lowest_bit(open));
        if (!(it->flags & PMK_MOD_ENABLES))
            continue;
        struct pmk_view also =
            pmk_view_of_word(target, it->also_code, it->also_mask, it->registers);
        if (pmk_view_count(also) && pmk_view_within(also, missing)) {
            set(settings, pmk_lowest_bit(open), 0);
            missing = pmk_view_less(missing, also);
        }
    }
}

static struct pmk_view missing_bits(const struct pmk_target *target,
                                    const struct pmk_request *request)
{
    return pmk_view_less(target->wanted, pmk_view_of(target, request->bits, request->registers));
}

/* False if there is nothing more to add. */
static bool add_modifiers(const struct pmk_target *target, const struct pmk_request *request,
                          struct settings *settings)
{
    uint32_t own = request->accepted & (uint32_t)pmk_low_bits(PMK_MAX_MODIFIERS);
    uint32_t before = settings->set, open = own & ~before & ~settings->refused;
    struct pmk_view missing = missing_bits(target, request);
    set_fields(target, request, open, settings, &missing);
    set_switches(target, open & ~settings->set, settings, missing);
    return settings->set != before;
}

/* Takes back the modifier that the encoder objects to. False if it objects to something else. */
static bool withdraw(const struct pmk_problem *problem, struct settings *settings)
{
    bool about_modifier =
        problem->kind == PMK_PROBLEM_RANGE || problem->kind == PMK_PROBLEM_PERF_RANGE ||
        problem->kind == PMK_PROBLEM_REPEATED || problem->kind == PMK_PROBLEM_FIXED ||
        problem->kind == PMK_PROBLEM_EDGE_NEEDS_CMASK ||
        problem->kind == PMK_PROBLEM_UNUSED_MODIFIER;
    if (!about_modifier || !(settings->set >> problem->id & 1))
        return false;
    settings->set &= ~(1U << problem->id);
    settings->refused |= 1U << problem->id;
    return true;
}

bool pmk_trial_run(const struct pmk_target *target, const struct pmk_attempt *attempt,
                   struct pmk_trial *trial)
{
    const struct pmk_model *model = target->model;
    struct pmk_request *request = &trial->request;
    uint32_t accepted =
        pmk_accepted_modifiers(model, pmk_real_event(model, attempt->event), PMK_DIALECT_NATIVE);
    struct settings settings = {.refused = ~accepted};
    set_levels(target, accepted, &settings);
    if (target->perf)
        set_perf_modifiers(target, &settings);
    uint32_t common = settings.set;
    for (int round = 0;;) {
        if (!parse(model, attempt, &settings, trial))
            return false;
        bool valid = pmk_resolve(request, DEFAULT_LEVELS);
        if (!valid && withdraw(&request->problem, &settings))
            continue;
        if (!valid && request->problem.kind != PMK_PROBLEM_NEEDS_MODIFIER)
            return false;
        if (round++ == MAX_ROUNDS || !add_modifiers(target, request, &settings))
            break;
    }
    trial->modifiers = settings.set & ~common;
    trial->leftover = missing_bits(target, request);
    return !request->problem.kind &&
           pmk_view_within(pmk_view_of(target, request->bits, request->registers), target->wanted);
}
