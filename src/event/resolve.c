/* Completes a parsed request: default unit masks, what is still missing, and the registers. */
#include "event/dialect.h"
#include "event/event.h"

/* What the event and its unit masks ask of the modifiers. */
struct demands {
    uint32_t fixes, uses, requires;
};

/* The next four are all that depends on the dialect here. */

/* The required modifiers whose absence is refused. libpfm4's programs expect every listed event to
 * encode, even one with a filter that nothing can set. */
static uint32_t enforced_modifiers(const struct pmk_request *request)
{
    return pmk_answers_as_pfm4(request->dialect) ? pmk_usage_of(request->event)->modifiers
                                                 : UINT32_MAX;
}

/* The levels to count if the string names none. Where the kernel filters no level, the native
 * registers do not seem to filter either. */
static uint32_t unnamed_levels(const struct pmk_request *request, uint32_t callers)
{
    return pmk_answers_as_pfm4(request->dialect) || request->model->levels
               ? callers
               : PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
}

/* The levels that the registers show. In libpfm4's perf layers the string's own levels reach only
 * the exclude bits. */
static uint32_t levels_in_registers(const struct pmk_request *request, uint32_t callers)
{
    return pmk_answers_as_pfm4(request->dialect) && pmk_gives_perf_attr(request->dialect)
               ? callers
               : request->levels;
}

/* The bits of code 0 for each level. */
static const uint64_t *bits_of_levels(const struct pmk_request *request)
{
    return pmk_answers_as_pfm4(request->dialect) ? request->model->pfm4_level_bits
                                                 : request->model->level_bits;
}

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

/* The modifiers that the string sets to other values than this unit mask fixes. */
static uint32_t contradicted(const struct pmk_request *request, const struct pmk_entry *umask)
{
    const struct pmk_model *model = request->model;
    uint32_t found = 0;
    for (uint32_t rest = pmk_usage_of(umask)->fixes & request->given & ~model->conditional; rest;
         rest &= rest - 1) {
        const struct pmk_modifier *it = pmk_modifier(model, pmk_lowest_bit(rest));
        uint64_t wanted = pmk_field_put(it->mask, request->values[pmk_lowest_bit(rest)]);
        found |= (pmk_entry_bits(umask)[it->code] & it->mask) != wanted ? rest & -rest : 0;
    }
    return found;
}

/* The first of these defaults that is for `group`, or NULL. */
static const struct pmk_entry *default_of(const struct pmk_model *model,
                                          const struct pmk_step *step, const struct pmk_step *end,
                                          int group)
{
    for (; step < end; step++)
        if (pmk_usage_of(pmk_entry(model, step->id))->group == group)
            return pmk_entry(model, step->id);
    return NULL;
}

static bool has_all_bits_of(const struct pmk_request *request, const struct pmk_entry *umask)
{
    uint64_t lacking = 0;
    for (int code = 0; code < PMK_WORDS; code++) {
        uint64_t bits = pmk_entry_bits(umask)[code];
        for (size_t i = 0; i < request->count; i++)
            bits &= ~pmk_entry_bits(request->umasks[i].umask)[code];
        lacking |= bits;
    }
    return !lacking;
}

/* Whether the string asks for less than the default in one of `groups`. SNP_HITM does, and SNP_ANY
 * does not. */
static bool narrows(const struct pmk_request *request, unsigned groups)
{
    const struct pmk_step *steps = pmk_entry_steps(request->event);
    const struct pmk_step *end = steps + pmk_usage_of(request->event)->step_count;
    for (; groups; groups &= groups - 1) {
        const struct pmk_entry *all =
            default_of(request->model, steps, end, pmk_lowest_bit(groups));
        if (!all || !has_all_bits_of(request, all))
            return true;
    }
    return false;
}

/* Returns the modifiers that the defaults fix, but that the string overrides. */
PMK_NOINLINE uint32_t add_defaults(struct pmk_request *request)
{
    const struct pmk_model *model = request->model;
    const struct pmk_entry *event = request->event;
    const struct pmk_usage *usage = pmk_usage_of(event);
    unsigned open = usage->groups;
    uint32_t overridden = 0;
    for (size_t i = 0; i < request->count; i++)
        open &= ~closed_by(event, request->umasks[i].umask);
    const struct pmk_step *step = pmk_entry_steps(event);
    for (const struct pmk_step *end = step + usage->step_count; step < end; step++) {
        const struct pmk_entry *umask = pmk_entry(model, step->id);
        int group = pmk_usage_of(umask)->group;
        if (!(open >> group & 1) || (request->preset && pmk_preset_touches(request->preset, umask)))
            continue;
        /* A default such as ANY_RESPONSE makes the hardware ignore the later groups. */
        unsigned ignored = umask->flags & PMK_RULE_ENDS_GROUPS ? request->groups & ~0U << group : 0;
        if (ignored && umask->flags & PMK_RULE_OPTIONAL) {
            open &= ~(1U << group);
            continue;
        }
        uint32_t disputed = contradicted(request, umask);
        if (narrows(request, ignored) || (disputed && default_of(model, step + 1, end, group)))
            continue;
        open &= ~closed_by(event, umask);
        overridden |= disputed;
        /* Our qualified string must parse, so it leaves out a default that could not be typed. */
        request->umasks[request->count++] =
            (struct pmk_choice){umask, ignored || disputed ? NULL : umask, request->span};
        request->umask_flags |= umask->flags;
    }
    if (request->preset)
        open &= ~pmk_preset_groups(request);
    if (open & usage->needed_groups)
        note(request, PMK_PROBLEM_NEEDS_UMASK, pmk_lowest_bit(open & usage->needed_groups), NULL);
    return overridden;
}

/* A unit mask that is no alias may have one step: the unit mask that takes its place. For one that
 * ends the groups, that is when a later group is given; for any other, when the event is
 * precise. */
PMK_NOINLINE void take_substitutes(struct pmk_request *request)
{
    bool precise =
        pmk_value_or_0(request, PMK_MOD_PRECISE) || pmk_value_or_0(request, PMK_MOD_HW_SMPL);
    for (size_t i = 0; i < request->count; i++) {
        struct pmk_choice *choice = &request->umasks[i];
        const struct pmk_usage *usage = pmk_usage_of(choice->umask);
        bool applies = choice->umask->flags & PMK_RULE_ENDS_GROUPS
                           ? request->groups >> usage->group > 1
                           : precise;
        if (!applies || !usage->step_count || choice->umask->flags & PMK_RULE_ALIAS)
            continue;
        choice->umask = pmk_entry(request->model, pmk_entry_steps(choice->umask)->id);
        choice->typed = choice->typed ? choice->umask : NULL;
        request->umask_flags |= choice->umask->flags;
    }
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
    const uint64_t *own = pmk_entry_bits(event);
    uint64_t bits[] = {own[0] & keep, own[1] & keep, own[2] & keep};
    unsigned registers = model->always_registers | (event->registers & (unsigned)keep);
    bits[0] &= flags & PMK_RULE_SETS_SELECT ? ~model->select_mask : UINT64_MAX;
    bits[0] |= request->raw_code;
    for (size_t i = 0; i < request->count; i++) {
        const struct pmk_entry *umask = request->umasks[i].umask;
        add_words(bits, pmk_entry_bits(umask));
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
    uint32_t missing = demands.requires & ~settled & enforced_modifiers(request);
    if (missing)
        note(request, PMK_PROBLEM_NEEDS_MODIFIER, pmk_lowest_bit(missing), NULL);
}

/* An edge bit that the event brings with no counter mask is one that works so. */
static void check_edge(struct pmk_request *request, uint64_t own_bits)
{
    const struct pmk_model *model = request->model;
    int edge = pmk_lowest_bit(request->typed & model->edge);
    const struct pmk_modifier *cmask = pmk_modifier(model, pmk_lowest_bit(model->cmask));
    uint64_t edge_bit = pmk_modifier(model, edge)->mask;
    if (request->values[edge] && !(request->bits[cmask->code] & cmask->mask) &&
        (own_bits & (edge_bit | cmask->mask)) != edge_bit)
        note(request, PMK_PROBLEM_EDGE_NEEDS_CMASK, edge, NULL);
}

static void set_levels(struct pmk_request *request, uint32_t fallback)
{
    const struct pmk_model *model = request->model;
    uint32_t named = 0, levels = 0;
    for (uint32_t rest = request->given; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        named |= pmk_modifier(model, id)->level;
        levels |= request->values[id] ? pmk_modifier(model, id)->level : 0;
    }
    request->levels_named = named;
    request->levels = named ? levels : unnamed_levels(request, fallback);
    request->register_levels = levels_in_registers(request, fallback);
    const uint64_t *level_bits = bits_of_levels(request);
    uint64_t bits = model->inverted[pmk_answers_as_pfm4(request->dialect)];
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
    if (request->event->flags & PMK_RULE_NOT_BARE && !request->count && !request->has_number)
        note(request, PMK_PROBLEM_NEEDS_UMASK, 0, NULL);
    uint32_t overridden = 0;
    if (PMK_RARELY(request->groups != pmk_usage_of(request->event)->groups) && !request->has_number)
        overridden = add_defaults(request);
    if (PMK_RARELY(request->given >> PMK_MOD_PRECISE ||
                   request->umask_flags & PMK_RULE_ENDS_GROUPS))
        take_substitutes(request);
    struct demands demands = sum_umasks(request);
    uint64_t own_bits = request->bits[0];
    demands.fixes &= ~overridden;
    if (PMK_RARELY((request->given & pmk_low_bits(PMK_MAX_MODIFIERS)) | demands.uses |
                   demands.requires))
        set_modifiers(request, demands);
    if (PMK_RARELY(request->typed & model->edge) && model->cmask &&
        model->traits & PMK_TRAIT_EDGE_NEEDS_CMASK)
        check_edge(request, own_bits);
    if ((request->given & period_and_freq) == period_and_freq)
        note(request, PMK_PROBLEM_PERIOD_AND_FREQ, PMK_MOD_FREQ, NULL);
    set_levels(request, levels);
    complete_registers(request);
    return !request->problem.kind;
}
