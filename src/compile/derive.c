/* Works out what follows from a model's entries, and checks that they make sense together. */
#include "compile/draft.h"

static const struct pmk_field *field_at(const struct pmk_draft *draft, uint8_t number)
{
    if (number == PMK_NO_FIELD)
        return NULL;
    return &((const struct pmk_draft_field *)draft->layout->fields.at[number])->record;
}

static uint64_t event_code(const struct pmk_draft *draft, const struct pmk_full_entry *event)
{
    uint64_t select = draft->record.select_mask;
    return event->bits[0] & ~select ? event->bits[0] : pmk_field_take(select, event->bits[0]);
}

/* The value of the unit mask field, or all that lies above its start if that is not everything. */
static uint64_t umask_code(const struct pmk_field *field, const struct pmk_full_entry *umask)
{
    if (!field)
        return umask->bits[0];
    uint64_t word = umask->bits[field->code];
    return word & ~field->mask ? word >> pmk_lowest_bit(field->mask)
                               : pmk_field_take(field->mask, word);
}

static void check_one_register_a_code(const struct pmk_draft *draft,
                                      const struct pmk_draft_entry *entry, unsigned registers)
{
    for (int code = 0; code < PMK_WORDS; code++)
        if (pmk_bit_count(registers & draft->record.code_registers[code]) > 1)
            pmk_fault(draft->source, entry->line, "%s sets two registers that share code %d",
                      entry->name, code);
}

/* What the parser must look out for among an event's unit masks, given this one. */
static uint32_t flags_for_name(const char *name)
{
    uint32_t flags = strchr(name, '.') ? PMK_RULE_DOTTED : 0;
    for (; *name; name += strspn(name, ".")) {
        size_t length = strcspn(name, ".");
        flags |= length == 1 ? PMK_RULE_ONE_LETTER : 0;
        name += length;
    }
    return flags;
}

static void mark_hw_sampling(const struct pmk_draft *draft, struct pmk_full_entry *entry)
{
    if (entry->flags & PMK_EVENT_PRECISE || draft->record.traits & PMK_TRAIT_HW_SAMPLING)
        entry->flags |= PMK_EVENT_HW_SAMPLING;
}

/* A default alias holds to its modifiers as it does when it is named, since the qualified string
 * will name it. */
static void fix_modifiers(struct pmk_draft_entry *umask)
{
    for (size_t i = 0; i < umask->steps.count; i++) {
        const struct pmk_draft_step *step = umask->steps.at[i];
        umask->record.fixes |= step->umask ? 0 : 1U << step->id;
    }
}

static void add_step(const struct pmk_draft *draft, struct pmk_draft_entry *entry,
                     struct pmk_draft_entry *umask)
{
    struct pmk_draft_step *step = pmk_allocate(draft->source->arena, sizeof *step);
    step->umask = umask;
    pmk_list_add(draft->source->arena, &entry->steps, step);
}

static void add_substitute(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                           struct pmk_draft_entry *umask, const struct pmk_term *term)
{
    struct pmk_draft_entry *other = pmk_map_get(&event->umask_names, term->value);
    if (!other || other->alias_of || umask->alias_of || umask->steps.count)
        pmk_fault(draft->source, umask->line,
                  "%s= names one other unit mask of %s, and neither is an alias", term->key,
                  event->name);
    if (pmk_term_sets(term, "when_filtered") != !!(umask->record.flags & PMK_RULE_ENDS_GROUPS))
        pmk_fault(draft->source, umask->line,
                  "when_filtered= goes with ends_groups, and when_precise= does not");
    add_step(draft, umask, other);
}

/* The terms that tie one unit mask to another. A fallback goes after all the defaults. */
static void link_umask(const struct pmk_draft *draft, struct pmk_draft_entry *event,
                       struct pmk_draft_entry *umask)
{
    const struct pmk_line *line = umask->line;
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++) {
        if (pmk_term_is_flag(term, "fallback") && !(umask->record.flags & PMK_RULE_WHOLE))
            add_step(draft, event, umask);
        if (pmk_term_sets(term, "when_precise") || pmk_term_sets(term, "when_filtered"))
            add_substitute(draft, event, umask, term);
    }
}

/* Returns the registers that it can have. */
static unsigned finish_umask(const struct pmk_draft *draft, struct pmk_draft_entry *event,
                             struct pmk_draft_entry *umask, unsigned *defaults)
{
    struct pmk_full_entry *record = &umask->record;
    if (!umask->has_code)
        umask->detail.code = umask_code(field_at(draft, event->record.raw_field), record);
    mark_hw_sampling(draft, record);
    event->record.flags |= flags_for_name(umask->name);
    bool whole = record->flags & PMK_RULE_WHOLE;
    unsigned registers = record->registers | (whole ? 0 : event->record.registers);
    check_one_register_a_code(draft, umask, registers);
    if (whole && !(record->flags & PMK_EVENT_DEFAULT))
        return registers;
    uint8_t group = (uint8_t)(1U << record->group);
    event->record.groups |= group;
    event->record.needed_groups |= record->flags & PMK_RULE_OPTIONAL ? 0 : group;
    if (record->flags & PMK_EVENT_DEFAULT) {
        /* Packs of release 0.1 write a fallback as a second default. */
        const struct pmk_draft_step *last =
            event->steps.count ? event->steps.at[event->steps.count - 1] : NULL;
        if (*defaults & group && !(last && last->umask->record.flags & PMK_RULE_ENDS_GROUPS))
            pmk_fault(draft->source, umask->line, "its group already has a default");
        *defaults |= group;
        fix_modifiers(umask);
        add_step(draft, event, umask);
    }
    return registers;
}

static unsigned finish_event(const struct pmk_draft *draft, struct pmk_draft_entry *event)
{
    struct pmk_full_entry *record = &event->record;
    unsigned defaults = 0, registers = record->registers;
    check_one_register_a_code(draft, event, registers);
    for (size_t i = 0; i < event->umasks.count; i++)
        registers |= finish_umask(draft, event, event->umasks.at[i], &defaults);
    for (size_t i = 0; i < event->umasks.count; i++)
        link_umask(draft, event, event->umasks.at[i]);
    /* An event with no bits of its own is only a heading for its unit masks. */
    if (!(record->flags & PMK_RULE_SETS_SELECT) && !record->groups) {
        if (!event->umasks.count)
            pmk_fault(draft->source, event->line, "%s needs event= or a unit mask", event->name);
        record->groups = record->needed_groups = 1;
        record->raw_field = PMK_NO_FIELD;
    }
    if (record->needed_groups & ~defaults || record->flags & PMK_RULE_NOT_BARE)
        record->flags |= PMK_EVENT_NEEDS_UMASK;
    if (!event->has_code)
        event->detail.code = event_code(draft, record);
    mark_hw_sampling(draft, record);
    record->flags &= ~(uint32_t)PMK_EVENT_ALONE;
    return registers;
}

static void finish_alias(struct pmk_draft_entry *alias)
{
    const struct pmk_draft_entry *target = alias->target;
    bool has_umask = false;
    for (size_t i = 0; i < alias->steps.count; i++)
        has_umask |= ((const struct pmk_draft_step *)alias->steps.at[i])->umask != NULL;
    if (!has_umask)
        alias->record.flags |= target->record.flags &
                               (PMK_EVENT_NEEDS_UMASK | PMK_EVENT_PRECISE | PMK_EVENT_HW_SAMPLING |
                                PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE);
    if (!alias->has_code)
        alias->detail.code = target->detail.code;
}

void pmk_finish_events(struct pmk_draft *draft)
{
    unsigned registers = draft->record.always_registers;
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        registers |= event->alias_of ? 0 : finish_event(draft, event);
    }
    for (size_t i = 0; i < draft->events.count; i++)
        if (((struct pmk_draft_entry *)draft->events.at[i])->alias_of)
            finish_alias(draft->events.at[i]);
    for (size_t i = 0; i < draft->modifiers.count; i++)
        registers |= ((const struct pmk_draft_modifier *)draft->modifiers.at[i])->record.registers;
    for (int code = 0; code < PMK_WORDS; code++)
        if (registers & draft->record.code_registers[code])
            draft->record.max_codes = (uint8_t)(code + 1);
}
