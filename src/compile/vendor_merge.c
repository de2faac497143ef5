/* Puts one vendor's name into a model, changing as little of a curated name as the bits allow. */
#include "compile/vendor.h"

static const struct pmk_modifier *modifier_at(const struct pmk_draft *draft, size_t id)
{
    return &((const struct pmk_draft_modifier *)draft->modifiers.at[id])->record;
}

static struct pmk_full_entry *umask_at(const struct pmk_list *umasks, size_t i)
{
    return &((struct pmk_draft_entry *)umasks->at[i])->record;
}

/* The modifiers whose fields are not zero in these bits. */
static uint32_t modifiers_set_in(const struct pmk_draft *draft, const struct pmk_full_entry *entry)
{
    uint32_t set = 0;
    for (size_t id = 0; id < draft->modifiers.count; id++) {
        const struct pmk_modifier *it = modifier_at(draft, id);
        if (!it->level && entry->bits[it->code] & it->mask &&
            (entry->registers & it->registers) == it->registers)
            set |= 1U << id;
    }
    return set;
}

/* The groups that take no default beside this unit mask. */
static unsigned groups_filled(const struct pmk_draft_entry *event,
                              const struct pmk_draft_entry *umask)
{
    const struct pmk_full_entry *it = &umask->record;
    unsigned filled = 0;
    for (size_t i = 0; umask->alias_of && i < umask->steps.count; i++) {
        const struct pmk_draft_step *step = umask->steps.at[i];
        filled |= step->umask ? groups_filled(event, step->umask) : 0;
    }
    if (umask->alias_of)
        return filled;
    if (it->flags & PMK_RULE_WHOLE || event->record.flags & PMK_RULE_ONE_GROUP)
        return ~0U;
    if (it->flags & PMK_RULE_ONLY_WITH_GROUP_0)
        return ~1U;
    return (it->flags & PMK_RULE_ENDS_GROUPS ? ~0U : 1U) << it->group;
}

bool pmk_sum_bits(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                  const struct pmk_list *umasks, struct pmk_full_entry *sum)
{
    unsigned filled = 0, needed = 0;
    uint32_t uses = 0;
    *sum = event->record;
    for (size_t i = 0; i < umasks->count; i++) {
        pmk_add_umask_bits(draft, sum, umask_at(umasks, i));
        uses |= umask_at(umasks, i)->uses;
        filled |= groups_filled(event, umasks->at[i]);
    }
    for (size_t i = 0; filled != ~0U && i < event->umasks.count; i++) {
        const struct pmk_full_entry *umask = umask_at(&event->umasks, i);
        if (umask->flags & PMK_EVENT_DEFAULT && !(filled >> umask->group & 1)) {
            pmk_add_umask_bits(draft, sum, umask);
            uses |= umask->uses;
            filled |= groups_filled(event, event->umasks.at[i]);
        }
        if (!(umask->flags & (PMK_RULE_OPTIONAL | PMK_RULE_WHOLE)))
            needed |= 1U << umask->group;
    }
    for (; uses; uses &= uses - 1) {
        const struct pmk_modifier *it = modifier_at(draft, (size_t)pmk_lowest_bit(uses));
        if (!(sum->bits[it->code] & it->mask))
            sum->bits[it->code] |= pmk_field_put(it->mask, it->fallback);
    }
    return !(needed & ~filled) && sum->flags & PMK_RULE_SETS_SELECT;
}

static uint64_t placement_bits(const struct pmk_layout *layout, int code)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const struct pmk_draft_field *field = layout->fields.at[i];
        bits |= field->placement && field->record.code == code ? field->record.mask : 0;
    }
    return bits;
}

/* An uncore file that gives no value for a filter does not contradict the curated one. */
static bool has_vendors_bits(const struct pmk_draft *draft, const struct pmk_full_entry *sum,
                             const struct pmk_full_entry *vendor)
{
    for (int code = 0; code < PMK_WORDS; code++)
        if (sum->bits[code] != vendor->bits[code] &&
            (sum->bits[code] ^ vendor->bits[code]) & ~placement_bits(draft->layout, code) &&
            (!code || vendor->bits[code] || draft->record.kind != PMK_KIND_UNCORE))
            return false;
    return true;
}

static void annotate(struct pmk_draft_entry *entry, const struct pmk_draft_entry *vendor)
{
    const uint32_t speculation = PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE;
    if (vendor->record.flags & speculation)
        entry->record.flags &= ~speculation;
    entry->record.flags |= vendor->record.flags & PMK_PUBLIC_FLAGS;
    entry->detail.counters = vendor->detail.counters;
    entry->detail.precise_counters = vendor->detail.precise_counters;
    if (vendor->text)
        entry->text = vendor->text;
}

/* A filter whose modifier has no field cannot be given, so the name is always refused. */
static void require(const struct pmk_draft *draft, struct pmk_draft_entry *event,
                    struct pmk_full_entry *entry, uint32_t filters)
{
    entry->requires |= (uint16_t)filters;
    for (; filters; filters &= filters - 1)
        if (modifier_at(draft, (size_t)pmk_lowest_bit(filters))->mask)
            event->record.modifiers |= filters & -filters;
}

static void take_bits(struct pmk_draft_entry *entry, const struct pmk_full_entry *from)
{
    memcpy(entry->record.bits, from->bits, sizeof entry->record.bits);
    entry->record.registers = from->registers;
    entry->record.flags = (entry->record.flags & ~(uint32_t)PMK_RULE_ALIAS) | PMK_RULE_SETS_SELECT;
    entry->alias_of = NULL;
    entry->target = NULL;
    entry->steps.count = 0;
    entry->has_code = false;
}

/* Makes `umask` this encoding and nothing else. */
static void make_whole(const struct pmk_draft *draft, struct pmk_draft_entry *umask,
                       const struct pmk_full_entry *bits)
{
    take_bits(umask, bits);
    umask->record.flags &= ~(uint32_t)PMK_RULE_NEEDS_GROUP;
    umask->record.flags |= PMK_RULE_WHOLE | PMK_EVENT_ALONE;
    umask->record.fixes = modifiers_set_in(draft, bits);
    umask->record.uses = 0;
}

/* Gives a curated unit mask the vendor's bits while it keeps its group, and so still combines.
 * False if the rest of the event has bits that the vendor's lack. */
static bool amend(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                  struct pmk_draft_entry *umask, const struct pmk_full_entry *vendor)
{
    const uint32_t stands_apart = PMK_RULE_ALIAS | PMK_RULE_WHOLE | PMK_RULE_SETS_SELECT;
    struct pmk_draft_entry empty = {
        .record = {.flags = umask->record.flags, .group = umask->record.group}};
    struct pmk_full_entry rest, own = {.registers = vendor->registers};
    if (umask->record.flags & stands_apart ||
        !pmk_sum_bits(draft, event, &(struct pmk_list){(void *[]){&empty}, 1, 1}, &rest) ||
        (rest.bits[0] ^ vendor->bits[0]) & draft->record.select_mask)
        return false;
    for (int code = 0; code < PMK_WORDS; code++)
        own.bits[code] = vendor->bits[code] & ~rest.bits[code];
    for (int code = 0; code < PMK_WORDS; code++)
        rest.bits[code] |= own.bits[code];
    if (!has_vendors_bits(draft, &rest, vendor))
        return false;
    uint32_t before = modifiers_set_in(draft, &umask->record), now = modifiers_set_in(draft, &own);
    take_bits(umask, &own);
    umask->record.flags &= ~(uint32_t)PMK_RULE_SETS_SELECT;
    umask->record.flags |= now & ~before & ~umask->record.uses ? PMK_EVENT_ALONE : 0;
    umask->record.fixes = umask->record.fixes & (now | ~before);
    umask->record.uses &= now;
    return true;
}

/* A whole encoding cannot be the default beside a unit mask of another group. */
static void replace(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                    struct pmk_draft_entry *umask, const struct pmk_full_entry *vendor)
{
    make_whole(draft, umask, vendor);
    for (size_t i = 0; i < event->umasks.count; i++)
        if (umask_at(&event->umasks, i)->group != umask->record.group)
            umask->record.flags &= ~(uint32_t)PMK_EVENT_DEFAULT;
}

/* The curated unit masks that the parts of a dotted name spell; none unless they all do. */
static struct pmk_list spelled_umasks(const struct pmk_draft *draft,
                                      const struct pmk_draft_entry *event, const char *name)
{
    struct pmk_list parts = pmk_split(draft->source->arena, name, '.');
    for (size_t i = 0; i < parts.count; i++) {
        const struct pmk_draft_entry *umask = pmk_map_get(&event->umask_names, parts.at[i]);
        if (!umask || umask->record.flags & PMK_RULE_WHOLE)
            return (struct pmk_list){0};
        parts.at[i] = (void *)umask;
    }
    return parts;
}

/* A dot also separates curated unit masks, so a dotted name may spell some of them. */
static bool is_spelled_by_parts(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                                const char *name, const struct pmk_full_entry *vendor)
{
    struct pmk_full_entry sum;
    struct pmk_list parts = spelled_umasks(draft, event, name);
    return parts.count && pmk_sum_bits(draft, event, &parts, &sum) &&
           has_vendors_bits(draft, &sum, vendor);
}

static struct pmk_draft_entry *new_alias(struct pmk_draft *draft, struct pmk_draft_entry *event,
                                         const struct pmk_line *line, const char *name)
{
    struct pmk_draft_entry *alias = pmk_new_umask(draft, event, line, name);
    char *parts = pmk_copy_string(draft->source->arena, name, strlen(name));
    for (char *dot = parts; (dot = strchr(dot, '.'));)
        *dot = ':';
    alias->alias_of = parts;
    return alias;
}

static bool stands_for(const struct pmk_draft_entry *alias, const struct pmk_draft_entry *umask)
{
    for (size_t i = 0; alias->alias_of && i < alias->steps.count; i++)
        if (((const struct pmk_draft_step *)alias->steps.at[i])->umask == umask)
            return true;
    return false;
}

/* The unit mask to give the vendor's bits for `umask`. Two names for one unit mask stay one value,
 * unless the vendor has a value for the other name too. */
static struct pmk_draft_entry *holder_of_bits(const struct pmk_draft_entry *event,
                                              struct pmk_draft_entry *umask)
{
    const struct pmk_draft_step *step = umask->steps.count == 1 ? umask->steps.at[0] : NULL;
    if (!step || !step->umask)
        return umask;
    for (size_t i = 0; i < event->umasks.count; i++) {
        const struct pmk_draft_entry *other = event->umasks.at[i];
        if (other != umask && other->record.flags & PMK_EVENT_VENDOR &&
            (other == step->umask || stands_for(other, step->umask)))
            return umask;
    }
    return step->umask;
}

static bool merge_umask(struct pmk_draft *draft, struct pmk_draft_entry *event, const char *name,
                        const struct pmk_draft_entry *vendor)
{
    struct pmk_draft_entry *umask = pmk_map_get(&event->umask_names, name);
    uint32_t filters = vendor->record.requires;
    bool changed = false;
    if (umask) {
        struct pmk_full_entry sum;
        bool complete =
            pmk_sum_bits(draft, event, &(struct pmk_list){(void *[]){umask}, 1, 1}, &sum);
        /* The curated event may offer the filter as a further group of unit masks. */
        bool has_group = filters && (!complete || umask->record.flags & PMK_RULE_NEEDS_GROUP);
        changed = !(complete || has_group) || !has_vendors_bits(draft, &sum, &vendor->record);
        if (changed && !amend(draft, event, holder_of_bits(event, umask), &vendor->record))
            replace(draft, event, umask, &vendor->record);
        if (!(umask->record.flags & PMK_RULE_WHOLE))
            filters &= has_group ? 0 : ~modifiers_set_in(draft, &sum);
    } else if (strchr(name, '.') && is_spelled_by_parts(draft, event, name, &vendor->record)) {
        umask = new_alias(draft, event, vendor->line, name);
        changed = true;
    } else {
        umask = pmk_new_umask(draft, event, vendor->line, name);
        make_whole(draft, umask, &vendor->record);
    }
    require(draft, event, &umask->record, filters);
    annotate(umask, vendor);
    return changed;
}

/* The curated unit masks keep their meaning: each takes in the old bits of the event. */
static void detach_umasks(const struct pmk_draft *draft, const struct pmk_draft_entry *event)
{
    struct pmk_full_entry *sums =
        pmk_allocate(draft->source->arena, event->umasks.count * sizeof *sums + 1);
    for (size_t i = 0; i < event->umasks.count; i++)
        pmk_sum_bits(draft, event, &(struct pmk_list){event->umasks.at + i, 1, 1}, &sums[i]);
    for (size_t i = 0; i < event->umasks.count; i++) {
        umask_at(&event->umasks, i)->flags &= ~(uint32_t)PMK_EVENT_DEFAULT;
        make_whole(draft, event->umasks.at[i], &sums[i]);
    }
}

/* A bare name that has the bits of one curated unit mask makes that the default, and so the unit
 * masks still combine. */
static bool choose_default(const struct pmk_draft *draft, struct pmk_draft_entry *event,
                           const struct pmk_full_entry *vendor)
{
    for (size_t i = 0; i < event->umasks.count; i++)
        if (umask_at(&event->umasks, i)->flags & PMK_EVENT_DEFAULT)
            return false;
    for (size_t i = 0; i < event->umasks.count; i++) {
        struct pmk_full_entry sum, *umask = umask_at(&event->umasks, i);
        if (!(umask->flags & PMK_RULE_WHOLE) &&
            pmk_sum_bits(draft, event, &(struct pmk_list){event->umasks.at + i, 1, 1}, &sum) &&
            has_vendors_bits(draft, &sum, vendor)) {
            umask->flags |= PMK_EVENT_DEFAULT;
            return true;
        }
    }
    return false;
}

static bool merge_bare_name(struct pmk_draft *draft, struct pmk_draft_entry *event,
                            const struct pmk_draft_entry *vendor)
{
    struct pmk_full_entry sum = event->record;
    const struct pmk_draft_entry *real =
        event->target && !event->steps.count ? event->target : event;
    bool complete = real->alias_of || pmk_sum_bits(draft, real, &(struct pmk_list){0}, &sum);
    bool differs = !has_vendors_bits(draft, &sum, &vendor->record) ||
                   (!complete && (real != event || !(sum.flags & PMK_RULE_SETS_SELECT)));
    if (differs && choose_default(draft, event, &vendor->record)) {
        complete = true;
    } else if (differs) {
        detach_umasks(draft, event);
        take_bits(event, &vendor->record);
    }
    /* The vendor counts the event with no unit mask, where the curated one needed one. */
    for (size_t i = 0; !complete && i < event->umasks.count; i++)
        umask_at(&event->umasks, i)->flags |= PMK_RULE_OPTIONAL;
    require(draft, event, &event->record, vendor->record.requires);
    annotate(event, vendor);
    return differs && !pmk_line_is(event->line, "name");
}

bool pmk_mark_published(const struct pmk_draft *draft, const struct pmk_draft_entry *vendor)
{
    const char *dot = strchr(vendor->name, '.');
    const struct pmk_draft_entry *event =
        dot ? pmk_map_find(&draft->event_names, vendor->name, (size_t)(dot - vendor->name)) : NULL;
    event = event && event->target ? event->target : event;
    struct pmk_draft_entry *umask = event ? pmk_map_get(&event->umask_names, dot + 1) : NULL;
    if (umask)
        umask->record.flags |= PMK_EVENT_VENDOR;
    return umask && !umask->alias_of;
}

bool pmk_merge_name(struct pmk_draft *draft, const struct pmk_draft_entry *vendor)
{
    const char *dot = strchr(vendor->name, '.');
    size_t length = dot ? (size_t)(dot - vendor->name) : strlen(vendor->name);
    struct pmk_draft_entry *event = pmk_map_find(&draft->event_names, vendor->name, length);
    if (!event) {
        event = pmk_new_event(draft, vendor->line,
                              pmk_copy_string(draft->source->arena, vendor->name, length));
        event->record.flags = PMK_EVENT_VENDOR;
    }
    /* libpfm4's qualified string shows `precise`, so a curated event keeps its own modifiers. */
    if (pmk_line_is(event->line, "name") && vendor->record.flags & PMK_EVENT_PRECISE) {
        event->record.modifiers |= 1U << PMK_MOD_PRECISE;
        event->record.flags |= PMK_EVENT_PRECISE;
    }
    if (!dot)
        return merge_bare_name(draft, event, vendor);
    struct pmk_draft_entry *real = event->target ? event->target : event;
    bool changed = merge_umask(draft, real, dot + 1, vendor);
    struct pmk_draft_entry *umask = pmk_map_get(&real->umask_names, dot + 1);
    umask->record.flags |= real == event ? PMK_PUBLISHED_BY_EVENT : PMK_PUBLISHED_BY_ALIAS;
    event->record.flags |= real == event ? 0 : PMK_PUBLISHED_BY_ALIAS;
    return changed;
}
