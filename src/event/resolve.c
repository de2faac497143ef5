/* Completes a parsed request: default unit masks, what is still missing, and the registers. */
#include "event/event.h"

/* What the event and its unit masks ask of the modifiers. */
struct demands {
    uint32_t fixes, uses, requires;
};

static void note(struct pmk_request *request, enum pmk_problem_kind kind, int id,
                 const struct pmk_entry *umask)
{
    bool about_modifier = kind != PMK_PROBLEM_NEEDS_UMASK && kind != PMK_PROBLEM_NEEDS_GROUP &&
                          kind != PMK_PROBLEM_NEEDS_MODIFIER;
    struct pmk_span all = {request->span.start,
                           (uint32_t)request->input.length - request->span.start};
    pmk_note(request, (struct pmk_problem){kind, about_modifier ? request->spans[id] : all, id,
                                           umask, NULL});
}

/* The groups that `umask` leaves no room in. */
static unsigned closed_by(const struct pmk_entry *event, const struct pmk_entry *umask)
{
    if (umask->flags & PMK_RULE_WHOLE || event->flags & PMK_RULE_ONE_GROUP)
        return ~0U;
    if (umask->flags & PMK_RULE_ONLY_WITH_GROUP_0)
        return ~1U;
    return (umask->flags & PMK_RULE_ENDS_GROUPS ? ~0U : 1U) << pmk_usage_of(umask)->group;
}

PMK_NOINLINE void add_defaults(struct pmk_request *request)
{
    const struct pmk_entry *event = request->event;
    unsigned open = pmk_usage_of(event)->groups;
    for (size_t i = 0; i < request->count; i++)
        open &= ~closed_by(event, request->umasks[i].umask);
    const struct pmk_step *step = pmk_entry_steps(request->model, event);
    for (const struct pmk_step *end = step + pmk_usage_of(event)->step_count; step < end; step++) {
        const struct pmk_entry *umask = pmk_entry(request->model, step->id);
        if (!(open >> pmk_usage_of(umask)->group & 1) ||
            (request->preset && pmk_preset_touches(request->preset, umask)))
            continue;
        /* ANY_RESPONSE would override a snoop that was asked for: the group stays empty. */
        if (umask->flags & PMK_RULE_ENDS_GROUPS && request->groups >> pmk_usage_of(umask)->group) {
            open &= ~((unsigned)!!(umask->flags & PMK_RULE_OPTIONAL) << pmk_usage_of(umask)->group);
            continue;
        }
        open &= ~closed_by(event, umask);
        request->umasks[request->count++] = (struct pmk_choice){umask, umask, request->span};
        request->umask_flags |= umask->flags;
    }
    if (request->preset)
        open &= ~pmk_preset_groups(request);
    if (open & pmk_usage_of(event)->needed_groups)
        note(request, PMK_PROBLEM_NEEDS_UMASK,
             pmk_lowest_bit(open & pmk_usage_of(event)->needed_groups), NULL);
}

static void check_umasks(struct pmk_request *request)
{
    for (size_t i = 0; i < request->count; i++) {
        const struct pmk_entry *umask = request->umasks[i].umask;
        if (umask->flags & PMK_EVENT_REFUSED)
            pmk_note(request, (struct pmk_problem){.kind = PMK_PROBLEM_REFUSED,
                                                   .span = request->umasks[i].span});
        if (umask->flags & PMK_RULE_NEEDS_GROUP &&
            !(request->groups >> pmk_usage_of(umask)->needs_group & 1))
            note(request, PMK_PROBLEM_NEEDS_GROUP, pmk_usage_of(umask)->needs_group, umask);
    }
}

/* Written out, since compilers keep the loop at -O2. */
static void add_words(uint64_t to[PMK_WORDS], const uint64_t from[PMK_WORDS])
{
    _Static_assert(PMK_WORDS == 3, "one line for each word");
    to[0] |= from[0];
    to[1] |= from[1];
    to[2] |= from[2];
}

static struct demands sum_umasks(struct pmk_request *request)
{
    const struct pmk_model *model = request->model;
    const struct pmk_entry *event = request->event;
    uint32_t flags = request->umask_flags;
    uint64_t keep = flags & PMK_RULE_WHOLE ? 0 : UINT64_MAX;
    struct demands demands = {.requires = pmk_usage_of(event)->requires & (uint32_t)keep};
    const uint64_t *own = pmk_entry_bits(model, event);
    uint64_t bits[] = {own[0] & keep, own[1] & keep, own[2] & keep};
    unsigned registers = model->always_registers | (event->registers & (unsigned)keep);
    bits[0] &= flags & PMK_RULE_SETS_SELECT ? ~model->select_mask : UINT64_MAX;
    bits[0] |= request->raw_code;
    for (size_t i = 0; i < request->count; i++) {
        const struct pmk_entry *umask = request->umasks[i].umask;
        add_words(bits, pmk_entry_bits(model, umask));
        registers |= umask->registers;
        demands.fixes |= pmk_usage_of(umask)->fixes;
        demands.uses |= pmk_usage_of(umask)->uses;
        demands.requires |= pmk_usage_of(umask)->requires;
    }
    memcpy(request->bits, bits, sizeof request->bits);
    request->registers = registers;
    if (PMK_RARELY(request->has_number)) {
        const struct pmk_field *field = pmk_field(model, pmk_usage_of(event)->raw_field);
        request->bits[field->code] |= pmk_field_put(field->mask, request->number);
        request->registers |= 1U << field->owner;
    }
    return demands;
}

static void set_field(struct pmk_request *request, int id, uint64_t value, bool fixed)
{
    const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
    uint64_t wanted = pmk_field_put(modifier->mask, value);
    uint64_t *bits = &request->bits[modifier->code];
    if (fixed && (*bits & modifier->mask) != wanted)
        note(request, PMK_PROBLEM_FIXED, id, NULL);
    *bits = (*bits & ~modifier->mask) | wanted;
    if (value || modifier->flags & PMK_MOD_ENABLES) {
        request->bits[modifier->also_code] |= modifier->also_mask;
        request->registers |= modifier->registers;
    }
}

/* A conditional modifier that is not given takes its default, unless the unit mask has a value. */
static void set_fallbacks(struct pmk_request *request, uint32_t modifiers)
{
    for (; modifiers; modifiers &= modifiers - 1) {
        int id = pmk_lowest_bit(modifiers);
        const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
        if (!(request->bits[modifier->code] & modifier->mask))
            set_field(request, id, modifier->fallback, false);
    }
}

PMK_NOINLINE void set_modifiers(struct pmk_request *request, struct demands demands)
{
    const struct pmk_model *model = request->model;
    uint32_t own = request->given & (uint32_t)pmk_low_bits(PMK_MAX_MODIFIERS);
    uint32_t unused = own & model->conditional & ~(demands.uses | demands.fixes | demands.requires);
    if (unused)
        note(request, PMK_PROBLEM_UNUSED_MODIFIER, pmk_lowest_bit(unused), NULL);
    for (uint32_t rest = own & ~unused; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        if (!pmk_modifier(model, id)->level)
            set_field(request, id, request->values[id], demands.fixes >> id & 1);
    }
    uint32_t settled = own | (request->preset ? pmk_preset_modifiers(request) : 0);
    set_fallbacks(request, demands.uses & ~settled);
    uint32_t missing = demands.requires & ~settled;
    /* libpfm4's programs expect a listed event to encode, even if nothing can set its filter. */
    if (request->dialect != PMK_DIALECT_NATIVE)
        missing &= pmk_usage_of(request->event)->modifiers;
    if (missing)
        note(request, PMK_PROBLEM_NEEDS_MODIFIER, pmk_lowest_bit(missing), NULL);
}

static void check_edge(struct pmk_request *request)
{
    const struct pmk_model *model = request->model;
    int edge = pmk_lowest_bit(request->typed & model->edge);
    const struct pmk_modifier *cmask = pmk_modifier(model, pmk_lowest_bit(model->cmask));
    if (request->values[edge] && !(request->bits[cmask->code] & cmask->mask))
        note(request, PMK_PROBLEM_EDGE_NEEDS_CMASK, edge, NULL);
}

static void set_levels(struct pmk_request *request, uint32_t fallback)
{
    const struct pmk_model *model = request->model;
    bool native = request->dialect == PMK_DIALECT_NATIVE;
    uint32_t named = 0, levels = 0;
    for (uint32_t rest = request->given; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        named |= pmk_modifier(model, id)->level;
        levels |= request->values[id] ? pmk_modifier(model, id)->level : 0;
    }
    /* Where the kernel filters no level, the registers should not seem to either. */
    if (native && !model->levels)
        fallback = PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
    request->levels_named = named;
    request->levels = named ? levels : fallback;
    request->register_levels =
        request->dialect >= PMK_DIALECT_PFM4_PERF ? fallback : request->levels;
    const uint64_t *level_bits = native ? model->level_bits : model->pfm4_level_bits;
    uint64_t bits = model->inverted[!native];
    for (uint32_t rest = request->register_levels & (uint32_t)pmk_low_bits(PMK_LEVEL_COUNT); rest;
         rest &= rest - 1)
        bits ^= level_bits[pmk_lowest_bit(rest)];
    request->bits[0] |= bits;
}

/* A default never overrides a field that the string sets to 0. */
PMK_NOINLINE void add_register_defaults(struct pmk_request *request, const struct pmk_register *it)
{
    const struct pmk_preset *preset = request->preset;
    uint64_t named = preset ? preset->mask[it->code] : 0, *bits = &request->bits[it->code];
    uint64_t beside = preset ? preset->bits[it->code] : 0;
    for (uint32_t rest = request->given; rest; rest &= rest - 1) {
        const struct pmk_modifier *modifier = pmk_modifier(request->model, pmk_lowest_bit(rest));
        named |= modifier->code == it->code ? modifier->mask : 0;
    }
    for (int i = 0; i < PMK_MAX_CHOICES; i++)
        if (!((*bits | beside) & it->choices[i]))
            *bits |= it->fallback & it->choices[i] & ~named;
}

static void complete_registers(struct pmk_request *request)
{
    const struct pmk_model *model = request->model;
    for (unsigned rest = request->registers & ~model->always_registers; rest; rest &= rest - 1) {
        const struct pmk_register *it = pmk_register(model, pmk_lowest_bit(rest));
        if (it->fallback)
            add_register_defaults(request, it);
        request->bits[it->code] |= request->bits[0] & it->copied;
    }
    add_words(request->bits, model->always);
}

bool pmk_resolve(struct pmk_request *request, uint32_t levels)
{
    const struct pmk_model *model = request->model;
    const uint32_t period_and_freq = 1U << PMK_MOD_PERIOD | 1U << PMK_MOD_FREQ;
    if (PMK_RARELY(request->umask_flags & (PMK_RULE_NEEDS_GROUP | PMK_EVENT_REFUSED)))
        check_umasks(request);
    if (PMK_RARELY(request->groups != pmk_usage_of(request->event)->groups) && !request->has_number)
        add_defaults(request);
    if (request->event->flags & PMK_RULE_NOT_BARE && !request->count && !request->has_number)
        note(request, PMK_PROBLEM_NEEDS_UMASK, 0, NULL);
    struct demands demands = sum_umasks(request);
    if (PMK_RARELY((request->given & pmk_low_bits(PMK_MAX_MODIFIERS)) | demands.uses |
                   demands.requires))
        set_modifiers(request, demands);
    if (PMK_RARELY(request->typed & model->edge) && model->cmask &&
        model->traits & PMK_TRAIT_EDGE_NEEDS_CMASK)
        check_edge(request);
    if ((request->given & period_and_freq) == period_and_freq)
        note(request, PMK_PROBLEM_PERIOD_AND_FREQ, PMK_MOD_FREQ, NULL);
    set_levels(request, levels);
    complete_registers(request);
    return !request->problem.kind;
}
