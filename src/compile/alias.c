/* Expands each alias into the unit masks and modifiers that it stands for, and works out its
 * bits. */
#include "compile/draft.h"

enum { MAX_STEPS = 48 };

void pmk_add_umask_bits(const struct pmk_draft *draft, struct pmk_full_entry *sum,
                        const struct pmk_full_entry *umask)
{
    if (umask->flags & PMK_RULE_WHOLE) {
        memset(sum->bits, 0, sizeof sum->bits);
        sum->registers = 0;
    }
    if (umask->flags & PMK_RULE_SETS_SELECT)
        sum->bits[0] &= ~draft->record.select_mask;
    for (int i = 0; i < PMK_WORDS; i++)
        sum->bits[i] |= umask->bits[i];
    sum->registers |= umask->registers;
    sum->flags |= umask->flags & PMK_RULE_SETS_SELECT;
}

struct expansion {
    const struct pmk_draft *draft;
    struct pmk_draft_entry *alias;
    struct pmk_draft_entry *event; /* whose attributes it names */
};

static void add_step(const struct expansion *it, struct pmk_draft_step step)
{
    struct pmk_arena *arena = it->draft->source->arena;
    if (it->alias->steps.count == MAX_STEPS)
        pmk_fault(it->draft->source, it->alias->line, "an alias has at most %d parts", MAX_STEPS);
    pmk_list_add(arena, &it->alias->steps,
                 memcpy(pmk_allocate(arena, sizeof step), &step, sizeof step));
}

static void add_modifier(const struct expansion *it, const char *part)
{
    const struct pmk_draft *draft = it->draft;
    size_t length = strcspn(part, "=");
    for (uint32_t id = 0; id < draft->modifiers.count; id++) {
        const struct pmk_draft_modifier *modifier = draft->modifiers.at[id];
        if (it->event->record.modifiers >> id & 1 &&
            pmk_spells(part, length, modifier->record.name)) {
            uint64_t max = modifier->record.max < UINT32_MAX ? modifier->record.max : UINT32_MAX;
            uint64_t value = part[length] ? pmk_line_number(draft->source, it->alias->line,
                                                            part + length + 1, max)
                                          : 1;
            add_step(it, (struct pmk_draft_step){NULL, id, (uint32_t)value});
            return;
        }
    }
    pmk_fault(draft->source, it->alias->line, "in %s, %s has no unit mask or modifier %s",
              draft->name, it->event->name, part);
}

static void check_depth(const struct expansion *it, int depth)
{
    if (depth > PMK_MAX_DEPTH)
        pmk_fault(it->draft->source, it->alias->line,
                  "alias %s stands for itself, or goes through more than %d others",
                  it->alias->name, PMK_MAX_DEPTH);
}

static void add_parts(const struct expansion *it, struct pmk_list parts, size_t first, int depth)
{
    check_depth(it, depth);
    for (size_t i = first; i < parts.count; i++) {
        struct pmk_draft_entry *umask = pmk_map_get(&it->event->umask_names, parts.at[i]);
        if (!umask)
            add_modifier(it, parts.at[i]);
        else if (umask->alias_of)
            add_parts(it, pmk_split(it->draft->source->arena, umask->alias_of, ':'), 0, depth + 1);
        else
            add_step(it, (struct pmk_draft_step){.umask = umask});
    }
}

static void add_event(struct expansion *it, const char *text, int depth)
{
    check_depth(it, depth);
    struct pmk_list parts = pmk_split(it->draft->source->arena, text, ':');
    it->event = pmk_map_get(&it->draft->event_names, parts.at[0]);
    if (!it->event)
        pmk_fault(it->draft->source, it->alias->line, "%s has no event %s", it->draft->name,
                  (const char *)parts.at[0]);
    if (it->event->alias_of)
        add_event(it, it->event->alias_of, depth + 1);
    add_parts(it, parts, 1, depth);
}

static void sum_steps(const struct expansion *it)
{
    struct pmk_full_entry *sum = &it->alias->record;
    for (size_t i = 0; i < it->alias->steps.count; i++) {
        const struct pmk_draft_step *step = it->alias->steps.at[i];
        if (step->umask) {
            pmk_add_umask_bits(it->draft, sum, &step->umask->record);
            continue;
        }
        const struct pmk_draft_modifier *modifier = it->draft->modifiers.at[step->id];
        sum->bits[modifier->record.code] |= pmk_field_put(modifier->record.mask, step->value);
        sum->registers |= modifier->record.registers;
    }
    sum->flags |= PMK_RULE_ALIAS;
}

static void start_bits(struct pmk_draft_entry *alias, const struct pmk_full_entry *from)
{
    memcpy(alias->record.bits, from->bits, sizeof from->bits);
    alias->record.registers = from->registers;
    alias->record.flags &= ~(uint32_t)PMK_RULE_SETS_SELECT;
}

static void expand_event(const struct pmk_draft *draft, struct pmk_draft_entry *alias)
{
    struct expansion it = {draft, alias, NULL};
    alias->steps.count = 0;
    add_event(&it, alias->alias_of, 0);
    start_bits(alias, &it.event->record);
    alias->target = it.event;
    sum_steps(&it);
}

static void expand_umask(const struct pmk_draft *draft, struct pmk_draft_entry *event,
                         struct pmk_draft_entry *alias)
{
    struct expansion it = {draft, alias, event};
    alias->steps.count = 0;
    start_bits(alias, &(struct pmk_full_entry){0});
    add_parts(&it, pmk_split(draft->source->arena, alias->alias_of, ':'), 0, 0);
    sum_steps(&it);
}

/* May be called again after the entries have changed. */
void pmk_expand_aliases(struct pmk_draft *draft)
{
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        if (event->alias_of)
            expand_event(draft, event);
        for (size_t j = 0; j < event->umasks.count; j++) {
            struct pmk_draft_entry *umask = event->umasks.at[j];
            if (umask->alias_of)
                expand_umask(draft, event, umask);
        }
    }
}
