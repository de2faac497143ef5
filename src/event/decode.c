/* Tries each event of a model against a target, and says how good each match is. */
#include "event/decode.h"

/* A short string beats a long one, and among equals the name that is in use wins. */
enum {
    COST_ALIAS = 1,
    COST_NOT_VENDOR = 2,
    COST_SYNONYM = 2,
    COST_OUT_OF_USE = 6,
    COST_UMASK = 12,
    COST_MODIFIER = 16,
    COST_NUMBER = 1024,
    COST_OTHER_LENGTH = 2048 /* it has more or fewer registers than were given, all of them 0 */
};

struct search {
    const struct pmk_target *target;
    enum pmk_effort effort;
    pmk_match_sink *sink;
    void *state;
    struct pmk_attempt attempt;
    struct pmk_trial trial;
};

static uint32_t cost_of_name(const struct pmk_model *model, const struct pmk_entry *entry)
{
    /* The kernel's generic events are known by perf's names, which are the aliases. */
    bool is_alias = entry->flags & PMK_RULE_ALIAS;
    return COST_UMASK + (is_alias != (model->kind == PMK_KIND_OS) ? COST_ALIAS : 0) +
           (entry->flags & PMK_EVENT_VENDOR ? 0 : COST_NOT_VENDOR) +
           (entry->flags & PMK_EVENT_SYNONYM ? COST_SYNONYM : 0) +
           (entry->flags & (PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL) ? COST_OUT_OF_USE : 0);
}

static bool has_other_length(const struct pmk_target *target, unsigned registers)
{
    size_t count = 1;
    for (size_t code = 1; code < PMK_WORDS; code++)
        count = registers & target->model->code_registers[code] ? code + 1 : count;
    return !target->perf && count != target->code_count;
}

static uint32_t cost_of(const struct search *search)
{
    const struct pmk_attempt *attempt = &search->attempt;
    const struct pmk_model *model = search->target->model;
    uint32_t cost = attempt->count ? 0 : cost_of_name(model, attempt->event);
    for (size_t i = 0; i < attempt->count; i++)
        cost += cost_of_name(model, attempt->umasks[i]);
    cost += COST_MODIFIER * (uint32_t)pmk_bit_count(search->trial.modifiers);
    return (cost < COST_NUMBER ? cost : COST_NUMBER - 1) + (attempt->has_number ? COST_NUMBER : 0) +
           (has_other_length(search->target, search->trial.request.registers) ? COST_OTHER_LENGTH
                                                                              : 0);
}

/* Reports the attempt if it is good enough. True if it is exact. */
static bool try_attempt(struct search *search)
{
    if (!pmk_trial_run(search->target, &search->attempt, &search->trial))
        return false;
    bool exact = !pmk_view_count(search->trial.leftover);
    if (exact || search->effort == PMK_BY_NEAREST)
        search->sink(search->state, &search->trial, cost_of(search));
    return exact;
}

static bool has_select(const struct pmk_target *target, const struct pmk_entry *entry)
{
    return (pmk_entry_bits(entry)[0] & target->select_mask) == target->select;
}

static bool event_fits(const struct pmk_target *target, const struct pmk_entry *event)
{
    unsigned registers = target->model->always_registers | event->registers;
    return has_select(target, event) &&
           pmk_view_within(pmk_view_of(target, pmk_entry_bits(event), registers), target->wanted);
}

/* The event, or the alias under which the vendor publishes this unit mask of it. */
static const struct pmk_entry *vendors_name_for(const struct pmk_model *model,
                                                const struct pmk_entry *event,
                                                const struct pmk_entry *umask)
{
    bool by_alias =
        umask->flags & PMK_PUBLISHED_BY_ALIAS && !(umask->flags & PMK_PUBLISHED_BY_EVENT);
    for (uint32_t i = 0; by_alias && i < model->event_count; i++) {
        const struct pmk_entry *it = pmk_entry(model, i);
        if (it->flags & PMK_PUBLISHED_BY_ALIAS && it != event &&
            pmk_real_event(model, it) == event && !pmk_usage_of(it)->step_count)
            return it;
    }
    return event;
}

/* Each unit mask alone, and only if none will do, several. */
static void try_umasks(struct search *search)
{
    const struct pmk_target *target = search->target;
    struct pmk_attempt *attempt = &search->attempt;
    const struct pmk_entry *event = attempt->event;
    const struct pmk_entry *first = pmk_entry(target->model, event->first_umask);
    bool nearest = search->effort == PMK_BY_NEAREST, exact = false, may_join = false;
    bool in_reach = has_select(target, event), knows_needed = false;
    struct pmk_view view, needed;
    for (const struct pmk_entry *umask = first; umask < first + event->umask_count; umask++) {
        if ((!in_reach && !has_select(target, umask)) ||
            !pmk_umask_fits(target, event, umask, &view))
            continue;
        if (!knows_needed)
            needed = pmk_view_less(target->wanted, pmk_free_bits(target, event));
        knows_needed = true;
        may_join |= !(umask->flags & PMK_RULE_WHOLE);
        if (umask->flags & PMK_RULE_WHOLE && !nearest && !pmk_view_within(needed, view))
            continue;
        attempt->event = vendors_name_for(target->model, event, umask);
        attempt->umasks[0] = umask;
        attempt->count = 1;
        exact |= try_attempt(search);
    }
    attempt->event = event;
    if (!exact && may_join && pmk_cover(target, nearest, attempt, &search->trial))
        try_attempt(search);
}

static void try_number(struct search *search)
{
    const struct pmk_model *model = search->target->model;
    struct pmk_attempt *attempt = &search->attempt;
    const struct pmk_entry *event = attempt->event;
    if (!(model->traits & PMK_TRAIT_RAW_UMASK) ||
        pmk_usage_of(event)->raw_field >= model->field_count || !event_fits(search->target, event))
        return;
    const struct pmk_field *field = pmk_field(model, pmk_usage_of(event)->raw_field);
    uint64_t bits = pmk_wanted_bits(search->target, field->code, field->mask, 1U << field->owner);
    attempt->count = 0;
    attempt->number = pmk_field_take(field->mask, bits);
    /* If a register beside the event select is 0, the user more likely left it out than meant 0. */
    attempt->has_number = bits || field->code == 0;
    if (attempt->has_number)
        try_attempt(search);
}

static void try_event(struct search *search, const struct pmk_entry *event)
{
    bool is_alias = event->flags & PMK_RULE_ALIAS;
    search->attempt.event = event;
    search->attempt.count = 0;
    search->attempt.has_number = false;
    if (search->effort != PMK_BY_NUMBER) {
        if (!(event->flags & PMK_EVENT_NEEDS_UMASK) && event_fits(search->target, event))
            try_attempt(search);
        if (!is_alias)
            try_umasks(search);
    }
    if (search->effort != PMK_BY_NAMES && !is_alias)
        try_number(search);
}

void pmk_find_matches(const struct pmk_target *target, enum pmk_effort effort, pmk_match_sink *sink,
                      void *state)
{
    struct search search = {.target = target, .effort = effort, .sink = sink, .state = state};
    for (uint32_t i = 0; i < target->model->event_count; i++)
        try_event(&search, pmk_entry(target->model, i));
}

const struct pmk_entry *pmk_event_of_select(const struct pmk_target *target)
{
    for (uint32_t i = 0; i < target->model->event_count; i++) {
        const struct pmk_entry *event = pmk_entry(target->model, i);
        for (uint32_t j = 0; !(event->flags & PMK_RULE_ALIAS) && j <= event->umask_count; j++) {
            const struct pmk_entry *it =
                j ? pmk_entry(target->model, event->first_umask + j - 1) : event;
            if (it->flags & PMK_RULE_SETS_SELECT && has_select(target, it))
                return event;
        }
    }
    return NULL;
}
