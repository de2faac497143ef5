/* Reads a model's `event`, `umask` and `drop` lines, and those of its ancestors. */
#include "compile/draft.h"

enum { MAX_UMASKS = 0xffff, MAX_EVENTS = 0xffff };

static const struct pmk_keyword shared_flags[] = {
    {"precise", PMK_EVENT_PRECISE},
    {"hw_sampling", PMK_EVENT_HW_SAMPLING},
    {"speculative", PMK_EVENT_SPECULATIVE},
    {"not_speculative", PMK_EVENT_NOT_SPECULATIVE},
    {"deprecated", PMK_EVENT_DEPRECATED},
    {"experimental", PMK_EVENT_EXPERIMENTAL},
    {"solo", PMK_EVENT_SOLO},
    {"", 0},
};

static const struct pmk_keyword event_flags[] = {
    {"alone", PMK_EVENT_ALONE},
    {"one_group", PMK_RULE_ONE_GROUP},
    {"needs_umask", PMK_RULE_NOT_BARE},
    {"needs_prefix", PMK_RULE_NEEDS_PREFIX | PMK_EVENT_SYNONYM},
    {"", 0}};

static const struct pmk_keyword umask_flags[] = {
    {"default", PMK_EVENT_DEFAULT},
    {"alone", PMK_EVENT_ALONE},
    {"optional", PMK_RULE_OPTIONAL},
    {"ends_groups", PMK_RULE_ENDS_GROUPS},
    {"only_with_group_0", PMK_RULE_ONLY_WITH_GROUP_0},
    {"no_modifiers", PMK_EVENT_NO_MODIFIERS},
    {"whole", PMK_RULE_WHOLE},
    {"refused", PMK_EVENT_REFUSED},
    {"", 0},
};

static bool read_flag(const struct pmk_keyword *flags, const struct pmk_term *term,
                      struct pmk_draft_entry *entry)
{
    const struct pmk_keyword *flag = term->value ? NULL : pmk_find_keyword(flags, term->key);
    if (flag)
        entry->record.flags |= flag->value;
    return flag;
}

static int modifier_id(const struct pmk_draft *draft, const char *label)
{
    for (size_t id = 0; id < draft->modifiers.count; id++)
        if (pmk_same_name(((const struct pmk_draft_modifier *)draft->modifiers.at[id])->label,
                          label))
            return (int)id;
    for (int id = PMK_MOD_U; id < PMK_MOD_END; id++)
        if (pmk_same_name(pmk_perf_modifiers[id - PMK_MOD_U].name, label))
            return id;
    return -1;
}

/* Only modifiers whose id is below `limit` may be named. */
static uint32_t read_modifier_set(const struct pmk_draft *draft, const struct pmk_line *line,
                                  const char *text, int limit)
{
    struct pmk_list labels = pmk_split(draft->source->arena, text, ',');
    uint32_t set = 0;
    for (size_t i = 0; i < labels.count; i++) {
        int id = modifier_id(draft, labels.at[i]);
        if (id < 0 || id >= limit)
            pmk_fault(draft->source, line, "%s has no modifier %s", draft->name,
                      (const char *)labels.at[i]);
        set |= 1U << id;
    }
    return set;
}

static uint32_t read_counters(const struct pmk_draft *draft, const struct pmk_line *line,
                              const char *text)
{
    struct pmk_list ranges = pmk_split(draft->source->arena, text, ',');
    uint32_t set = 0;
    for (size_t i = 0; i < ranges.count; i++) {
        const char *range = ranges.at[i];
        bool fixed = range[0] == 'f';
        uint64_t bits;
        if (!pmk_parse_ranges(range + fixed, strlen(range + fixed), &bits) ||
            bits >> (fixed ? 32 - PMK_GENERAL_BITS : PMK_GENERAL_BITS))
            pmk_fault(draft->source, line, "\"%s\" is not a list of counters such as 0-3,f1", text);
        set |= (uint32_t)bits << (fixed ? PMK_GENERAL_BITS : 0);
    }
    return set;
}

static bool read_field_term(const struct pmk_draft *draft, const struct pmk_line *line,
                            const struct pmk_term *term, struct pmk_full_entry *record)
{
    const struct pmk_draft_field *named =
        term->value ? pmk_map_get(&draft->layout->field_names, term->key) : NULL;
    if (!named)
        return false;
    const struct pmk_field *field = &named->record;
    uint64_t value = pmk_line_number(draft->source, line, term->value, UINT64_MAX);
    if (value > pmk_field_max(field->mask))
        pmk_fault(draft->source, line, "\"%s=%s\" is too large: the field has %d bit%s", term->key,
                  term->value, pmk_bit_count(field->mask),
                  pmk_bit_count(field->mask) > 1 ? "s" : "");
    record->bits[field->code] |= pmk_field_put(field->mask, value);
    record->registers |= 1U << field->owner;
    if (pmk_same_name(term->key, "event"))
        record->flags |= PMK_RULE_SETS_SELECT;
    return true;
}

bool pmk_read_shared_term(const struct pmk_draft *draft, const struct pmk_line *line,
                          const struct pmk_term *term, struct pmk_draft_entry *entry)
{
    if (pmk_term_sets(term, "requires")) {
        entry->record.requires =
            (uint16_t)read_modifier_set(draft, line, term->value, PMK_MAX_MODIFIERS);
    } else if (pmk_term_sets(term, "counters")) {
        entry->detail.counters = read_counters(draft, line, term->value);
    } else if (pmk_term_sets(term, "precise_counters")) {
        entry->detail.precise_counters = read_counters(draft, line, term->value);
    } else if (pmk_term_sets(term, "code")) {
        entry->detail.code = pmk_line_number(draft->source, line, term->value, UINT64_MAX);
        entry->has_code = true;
    } else if (pmk_term_sets(term, "text")) {
        entry->text = term->value;
    } else {
        return read_flag(shared_flags, term, entry) ||
               read_field_term(draft, line, term, &entry->record);
    }
    return true;
}

static uint8_t field_number(const struct pmk_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->fields.count; i++)
        if (pmk_same_name(((const struct pmk_draft_field *)layout->fields.at[i])->name, name))
            return (uint8_t)i;
    return PMK_NO_FIELD;
}

static bool read_event_term(const struct pmk_draft *draft, const struct pmk_line *line,
                            const struct pmk_term *term, struct pmk_draft_entry *event)
{
    if (pmk_term_sets(term, "with")) {
        event->record.modifiers |= read_modifier_set(draft, line, term->value, PMK_MOD_END);
    } else if (pmk_term_sets(term, "without")) {
        event->record.modifiers &= ~read_modifier_set(draft, line, term->value, PMK_MOD_END);
    } else if (pmk_term_sets(term, "raw")) {
        event->record.raw_field = field_number(draft->layout, term->value);
        if (event->record.raw_field == PMK_NO_FIELD)
            pmk_fault(draft->source, line, "the layout has no field %s", term->value);
    } else {
        return read_flag(event_flags, term, event);
    }
    return true;
}

static bool read_umask_term(const struct pmk_draft *draft, const struct pmk_line *line,
                            const struct pmk_term *term, struct pmk_draft_entry *umask)
{
    struct pmk_full_entry *record = &umask->record;
    if (pmk_term_sets(term, "group")) {
        record->group =
            (uint8_t)pmk_line_number(draft->source, line, term->value, PMK_MAX_GROUPS - 1);
    } else if (pmk_term_sets(term, "needs_group")) {
        record->needs_group =
            (uint8_t)pmk_line_number(draft->source, line, term->value, PMK_MAX_GROUPS - 1);
        record->flags |= PMK_RULE_NEEDS_GROUP;
    } else if (pmk_term_sets(term, "fixes")) {
        record->fixes = read_modifier_set(draft, line, term->value, PMK_MAX_MODIFIERS);
    } else if (pmk_term_sets(term, "uses")) {
        record->uses = read_modifier_set(draft, line, term->value, PMK_MAX_MODIFIERS);
    } else if (!pmk_term_sets(term, "when_precise") && !pmk_term_sets(term, "when_filtered") &&
               !pmk_term_is_flag(term, "fallback")) {
        /* derive.c reads those, once the vendor's names are merged. */
        return read_flag(umask_flags, term, umask);
    }
    return true;
}

/* An alias's string looks like a term with a value where it has a '=' of its own. */
static const char *read_alias(const struct pmk_draft *draft, const struct pmk_line *line)
{
    if (line->count < 4)
        pmk_fault(draft->source, line, "an alias needs a string after its \"=\"");
    const struct pmk_term *term = &line->terms[3];
    if (!term->value)
        return term->key;
    size_t size = strlen(term->key) + strlen(term->value) + 2;
    struct pmk_text text = pmk_text_start(pmk_allocate(draft->source->arena, size), size);
    pmk_text_addf(&text, "%s=%s", term->key, term->value);
    return text.buffer;
}

static void read_terms(const struct pmk_draft *draft, struct pmk_draft_entry *entry)
{
    const struct pmk_line *line = entry->line;
    const struct pmk_term *term = line->terms + 2;
    bool is_event = pmk_line_is(line, "event");
    if (line->count > 2 && pmk_term_is_flag(term, "=")) {
        entry->alias_of = read_alias(draft, line);
        term += 2;
    }
    for (; term < line->terms + line->count; term++) {
        bool known = is_event ? read_event_term(draft, line, term, entry)
                              : read_umask_term(draft, line, term, entry);
        if (!known && !pmk_read_shared_term(draft, line, term, entry))
            pmk_unknown_term(draft->source, line, term);
    }
    if (entry->alias_of && entry->record.registers)
        pmk_fault(draft->source, line, "an alias takes its fields from what it stands for");
}

/* An event of a name that is taken replaces the old one, in its place. */
struct pmk_draft_entry *pmk_new_event(struct pmk_draft *draft, const struct pmk_line *line,
                                      const char *name)
{
    struct pmk_arena *arena = draft->source->arena;
    struct pmk_draft_entry *event = pmk_map_get(&draft->event_names, name);
    if (!event) {
        if (draft->events.count == MAX_EVENTS)
            pmk_fault(draft->source, line, "more than %d events in a model", MAX_EVENTS);
        event = pmk_allocate(arena, sizeof *event);
        pmk_list_add(arena, &draft->events, event);
        pmk_map_put(arena, &draft->event_names, name, event);
    }
    *event = (struct pmk_draft_entry){.line = line, .name = name};
    event->record.modifiers = draft->usual_modifiers;
    event->record.raw_field = field_number(draft->layout, "umask");
    return event;
}

struct pmk_draft_entry *pmk_new_umask(struct pmk_draft *draft, struct pmk_draft_entry *event,
                                      const struct pmk_line *line, const char *name)
{
    struct pmk_arena *arena = draft->source->arena;
    if (pmk_map_get(&event->umask_names, name))
        pmk_fault(draft->source, line, "%s already has a unit mask %s", event->name, name);
    if (event->umasks.count == MAX_UMASKS)
        pmk_fault(draft->source, line, "more than %d unit masks in an event", MAX_UMASKS);
    struct pmk_draft_entry *umask = pmk_allocate(arena, sizeof *umask);
    *umask = (struct pmk_draft_entry){.line = line, .name = name};
    pmk_list_add(arena, &event->umasks, umask);
    pmk_map_put(arena, &event->umask_names, name, umask);
    return umask;
}

/* `drop` removes events. `last` then adds them again, at the end. */
static void drop_events(struct pmk_draft *draft, const struct pmk_line *line)
{
    for (size_t i = 1; i < line->count; i++) {
        struct pmk_draft_entry *event = pmk_map_get(&draft->event_names, line->terms[i].key);
        if (!event)
            pmk_fault(draft->source, line, "there is no event %s to %s", line->terms[i].key,
                      pmk_line_is(line, "last") ? "move" : "drop");
        pmk_map_put(draft->source->arena, &draft->event_names, line->terms[i].key, NULL);
        if (pmk_line_is(line, "last"))
            *pmk_new_event(draft, line, event->name) = *event;
        event->name = NULL;
    }
}

static void read_umask(struct pmk_draft *draft, struct pmk_draft_entry *event,
                       const struct pmk_line *line)
{
    if (!event || event->alias_of)
        pmk_fault(draft->source, line, "a umask line needs an event before it, and not an alias");
    struct pmk_draft_entry *umask =
        pmk_new_umask(draft, event, line, pmk_line_name(draft->source, line, 1, true));
    read_terms(draft, umask);
    umask->record.flags |=
        event->record.flags & (PMK_EVENT_ALONE | PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE);
    event->record.flags |= umask->record.flags & PMK_EVENT_PRECISE;
}

/* An event that can be precise takes `precise` in place of `hw_smpl`. */
static void offer_precise(struct pmk_full_entry *event)
{
    if (event->flags & PMK_EVENT_PRECISE)
        event->modifiers = (event->modifiers | 1U << PMK_MOD_PRECISE) & ~(1U << PMK_MOD_HW_SMPL);
}

static void read_block(struct pmk_draft *draft, const struct pmk_block *block)
{
    const struct pmk_source *source = draft->source;
    struct pmk_map here = {0};
    struct pmk_draft_entry *event = NULL;
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "umask")) {
            read_umask(draft, event, line);
        } else if (pmk_line_is(line, "event")) {
            const char *name = pmk_line_name(source, line, 1, false);
            const struct pmk_line *earlier = pmk_map_get(&here, name);
            if (earlier)
                pmk_fault(source, line, "event %s is already on line %u", name, earlier->number);
            pmk_map_put(source->arena, &here, name, line);
            event = pmk_new_event(draft, line, name);
            read_terms(draft, event);
        } else {
            event = NULL;
            if (pmk_line_is(line, "drop") || pmk_line_is(line, "last"))
                drop_events(draft, line);
        }
    }
}

void pmk_read_events(struct pmk_draft *draft)
{
    for (size_t i = 0; i < draft->lineage.count; i++)
        read_block(draft, draft->lineage.at[i]);
    size_t kept = 0;
    for (size_t i = 0; i < draft->events.count; i++)
        if (((struct pmk_draft_entry *)draft->events.at[i])->name)
            draft->events.at[kept++] = draft->events.at[i];
    draft->events.count = kept;
    for (size_t i = 0; i < kept; i++)
        offer_precise(&((struct pmk_draft_entry *)draft->events.at[i])->record);
}
