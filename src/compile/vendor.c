/* Merges the vendors' names into the curated models. docs/data-format.md gives the rules. */
#include "compile/draft.h"

struct correction {
    const struct pmk_line *line;
    bool used;
};

struct merger {
    struct pmk_draft *draft;
    const struct pmk_map *corrections; /* a vendor's name to a list of corrections */
};

/* What a vendor's flags may say of a curated name. */
static const uint32_t vendor_flags =
    PMK_EVENT_PRECISE | PMK_EVENT_HW_SAMPLING | PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE |
    PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL | PMK_EVENT_SOLO | PMK_EVENT_VENDOR;

static const struct pmk_line *correction_of(const struct merger *merger, const char *name)
{
    const struct pmk_list *list = pmk_map_get(merger->corrections, name);
    for (size_t i = 0; list && i < list->count; i++) {
        struct correction *correction = list->at[i];
        if (pmk_matches(correction->line->terms[1].key, merger->draft->name)) {
            correction->used = true;
            return correction->line;
        }
    }
    return NULL;
}

/* False if the line is to be ignored. */
static bool read_name_line(const struct merger *merger, const struct pmk_line *line,
                           struct pmk_draft_entry *entry)
{
    const struct pmk_draft *draft = merger->draft;
    if (!pmk_line_is(line, "name"))
        pmk_fault(draft->source, line, "a vendor block has only name lines");
    *entry =
        (struct pmk_draft_entry){.line = line, .name = pmk_line_name(draft->source, line, 1, true)};
    entry->record.flags = PMK_EVENT_VENDOR | PMK_RULE_SETS_SELECT;
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++)
        if (!pmk_read_shared_term(draft, line, term, entry))
            pmk_unknown_term(draft->source, line, term);
    line = correction_of(merger, entry->name);
    if (!line)
        return true;
    memset(entry->record.bits, 0, sizeof entry->record.bits);
    entry->record.registers = 0;
    for (const struct pmk_term *term = line->terms + 3; term < line->terms + line->count; term++) {
        if (pmk_term_is_flag(term, "ignore"))
            return false;
        if (!pmk_term_sets(term, "reason") && !pmk_read_shared_term(draft, line, term, entry))
            pmk_unknown_term(draft->source, line, term);
    }
    return true;
}

static void add_default_modifiers(const struct pmk_draft *draft, struct pmk_entry *sum,
                                  uint32_t uses)
{
    for (; uses; uses &= uses - 1) {
        const struct pmk_draft_modifier *it = draft->modifiers.at[pmk_lowest_bit(uses)];
        if (!(sum->bits[it->record.code] & it->record.mask))
            sum->bits[it->record.code] |= pmk_field_put(it->record.mask, it->record.fallback);
    }
}

/* The bits of a curated event with these unit masks and the defaults of its other groups. False
 * if a group is left without a unit mask. */
static bool curated_bits(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                         const struct pmk_list *umasks, struct pmk_entry *sum)
{
    unsigned filled = 0, needed = 0;
    uint32_t uses = 0;
    *sum = event->record;
    for (size_t i = 0; i < umasks->count; i++) {
        const struct pmk_entry *umask = &((const struct pmk_draft_entry *)umasks->at[i])->record;
        pmk_add_umask_bits(draft, sum, umask);
        uses |= umask->uses;
        filled |= umask->flags & PMK_RULE_WHOLE         ? ~0U
                  : umask->flags & PMK_RULE_ENDS_GROUPS ? ~0U << umask->group
                                                        : 1U << umask->group;
    }
    for (size_t i = 0; filled != ~0U && i < event->umasks.count; i++) {
        const struct pmk_entry *umask =
            &((const struct pmk_draft_entry *)event->umasks.at[i])->record;
        if (umask->flags & PMK_EVENT_DEFAULT && !(filled >> umask->group & 1)) {
            pmk_add_umask_bits(draft, sum, umask);
            uses |= umask->uses;
            filled |= (umask->flags & PMK_RULE_ENDS_GROUPS ? ~0U : 1U) << umask->group;
        }
        if (!(umask->flags & (PMK_RULE_OPTIONAL | PMK_RULE_WHOLE)))
            needed |= 1U << umask->group;
    }
    add_default_modifiers(draft, sum, uses);
    return !(needed & ~filled) && sum->flags & PMK_RULE_SETS_SELECT;
}

static bool same_bits(const struct pmk_entry *a, const struct pmk_entry *b)
{
    return !memcmp(a->bits, b->bits, sizeof a->bits);
}

static void annotate(struct pmk_draft_entry *entry, const struct pmk_draft_entry *vendor)
{
    if (vendor->record.flags & (PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE))
        entry->record.flags &= ~(uint32_t)(PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE);
    entry->record.flags |= vendor->record.flags & vendor_flags;
    entry->record.requires |= vendor->record.requires;
    entry->detail.counters = vendor->detail.counters;
    entry->detail.precise_counters = vendor->detail.precise_counters;
    if (vendor->text)
        entry->text = vendor->text;
}

static void take_bits(struct pmk_draft_entry *entry, const struct pmk_draft_entry *vendor)
{
    memcpy(entry->record.bits, vendor->record.bits, sizeof entry->record.bits);
    entry->record.registers = vendor->record.registers;
    entry->record.flags = (entry->record.flags & ~(uint32_t)PMK_RULE_ALIAS) | PMK_RULE_SETS_SELECT;
    entry->alias_of = NULL;
    entry->target = NULL;
    entry->steps.count = 0;
    entry->has_code = false;
}

/* Makes `umask` the vendor's encoding and nothing else. */
static void make_whole(const struct pmk_draft *draft, struct pmk_draft_entry *umask,
                       const struct pmk_draft_entry *vendor)
{
    take_bits(umask, vendor);
    umask->record.flags |= PMK_RULE_WHOLE | PMK_EVENT_ALONE;
    umask->record.fixes = umask->record.uses = 0;
    for (size_t id = 0; id < draft->modifiers.count; id++) {
        const struct pmk_modifier *it =
            &((const struct pmk_draft_modifier *)draft->modifiers.at[id])->record;
        if (!it->level && vendor->record.bits[it->code] & it->mask &&
            (vendor->record.registers & it->registers) == it->registers)
            umask->record.fixes |= 1U << id;
    }
}

/* The curated unit masks that the parts of a dotted name spell; none unless they all do. */
static struct pmk_list spelled_umasks(const struct pmk_draft *draft,
                                      const struct pmk_draft_entry *event, const char *name)
{
    struct pmk_list parts = pmk_split(draft->source->arena, name, '.');
    for (size_t i = 0; i < parts.count; i++) {
        const struct pmk_draft_entry *umask = pmk_map_get(&event->umask_names, parts.at[i]);
        if (!umask || (parts.count > 1 && umask->record.flags & PMK_RULE_WHOLE))
            return (struct pmk_list){0};
        parts.at[i] = (void *)umask;
    }
    return parts;
}

static void merge_umask(struct pmk_draft *draft, struct pmk_draft_entry *event, const char *name,
                        const struct pmk_draft_entry *vendor)
{
    struct pmk_list spelled = spelled_umasks(draft, event, name);
    struct pmk_entry sum;
    bool agrees = spelled.count && curated_bits(draft, event, &spelled, &sum) &&
                  same_bits(&sum, &vendor->record);
    if (agrees && spelled.count > 1)
        return;
    struct pmk_draft_entry *umask = pmk_map_get(&event->umask_names, name);
    if (!umask)
        umask = pmk_new_umask(draft, event, vendor->line, name);
    if (!agrees)
        make_whole(draft, umask, vendor);
    annotate(umask, vendor);
}

static void merge_bare_name(struct pmk_draft *draft, struct pmk_draft_entry *event,
                            const struct pmk_draft_entry *vendor)
{
    struct pmk_entry sum = event->record;
    const struct pmk_draft_entry *real =
        event->target && !event->steps.count ? event->target : event;
    bool complete = real->alias_of || curated_bits(draft, real, &(struct pmk_list){0}, &sum);
    if (!complete || !same_bits(&sum, &vendor->record)) {
        /* The curated unit masks keep their meaning: each takes in the old bits of the event. */
        for (size_t i = 0; i < event->umasks.count; i++) {
            struct pmk_draft_entry *umask = event->umasks.at[i], old = {0};
            struct pmk_list one = {.at = event->umasks.at + i, .count = 1};
            if (!(umask->record.flags & PMK_RULE_WHOLE) &&
                curated_bits(draft, event, &one, &old.record))
                make_whole(draft, umask, &old);
        }
        for (size_t i = 0; i < event->umasks.count; i++)
            ((struct pmk_draft_entry *)event->umasks.at[i])->record.flags &=
                ~(uint32_t)PMK_EVENT_DEFAULT;
        take_bits(event, vendor);
    }
    annotate(event, vendor);
}

static void merge_name(struct pmk_draft *draft, const struct pmk_draft_entry *vendor)
{
    const char *dot = strchr(vendor->name, '.');
    const char *name =
        dot ? pmk_copy_string(draft->source->arena, vendor->name, (size_t)(dot - vendor->name))
            : vendor->name;
    struct pmk_draft_entry *event = pmk_map_get(&draft->event_names, name);
    if (!event) {
        event = pmk_new_event(draft, vendor->line, name);
        event->record.flags = PMK_EVENT_VENDOR;
    }
    /* libpfm4's qualified string shows `precise`, so a curated event keeps its own modifiers. */
    if (pmk_line_is(event->line, "name") && vendor->record.flags & PMK_EVENT_PRECISE) {
        event->record.modifiers |= 1U << PMK_MOD_PRECISE;
        event->record.flags |= PMK_EVENT_PRECISE;
    }
    if (dot)
        merge_umask(draft, event->target ? event->target : event, dot + 1, vendor);
    else
        merge_bare_name(draft, event, vendor);
}

/* Calls with `mark` false collect the bits of the vendor's names; then calls with `mark` true flag
 * the curated names that have the same. */
static void find_synonyms(const struct pmk_draft *draft, struct pmk_map *published, bool mark)
{
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        for (size_t j = 0; j <= event->umasks.count; j++) {
            struct pmk_list one = {.at = j ? event->umasks.at + j - 1 : NULL, .count = j > 0};
            struct pmk_draft_entry *entry = j ? one.at[0] : event;
            struct pmk_entry *sum = pmk_allocate(draft->source->arena, sizeof *sum);
            if (mark == !!(entry->record.flags & PMK_EVENT_VENDOR) || (!j && event->umasks.count) ||
                !curated_bits(draft, event, &one, sum))
                continue;
            if (!mark && !(entry->record.flags & PMK_EVENT_DEPRECATED))
                pmk_map_store(draft->source->arena, published, sum->bits, sizeof sum->bits, entry);
            else if (mark && pmk_map_find(published, sum->bits, sizeof sum->bits))
                entry->record.flags |= PMK_EVENT_SYNONYM;
        }
    }
}

static struct pmk_map read_corrections(const struct pmk_source *source, struct pmk_list *all)
{
    struct pmk_map by_name = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_line *line = ((const struct pmk_block *)source->blocks.at[i])->head;
        if (!pmk_line_is(line, "correct"))
            continue;
        const char *name = pmk_line_name(source, line, 2, true);
        if (!pmk_term_sets(&line->terms[line->count - 1], "reason"))
            pmk_fault(source, line, "a correction ends with its reason=");
        struct pmk_list *list = pmk_map_get(&by_name, name);
        if (!list) {
            list = pmk_allocate(source->arena, sizeof *list);
            pmk_map_put(source->arena, &by_name, name, list);
        }
        struct correction *correction = pmk_allocate(source->arena, sizeof *correction);
        correction->line = line;
        pmk_list_add(source->arena, list, correction);
        pmk_list_add(source->arena, all, correction);
    }
    return by_name;
}

static void merge_block(const struct merger *merger, const struct pmk_block *block)
{
    for (size_t i = 0; i < block->lines.count; i++) {
        struct pmk_draft_entry vendor;
        if (read_name_line(merger, block->lines.at[i], &vendor))
            merge_name(merger->draft, &vendor);
    }
}

void pmk_merge_vendors(const struct pmk_source *source, const struct pmk_list *drafts,
                       const struct pmk_map *by_name)
{
    struct pmk_list all = {0};
    struct pmk_map corrections = read_corrections(source, &all);
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        for (size_t j = 1; pmk_line_is(block->head, "vendor") && j < block->head->count; j++) {
            struct merger merger = {pmk_map_get(by_name, block->head->terms[j].key), &corrections};
            if (!merger.draft)
                pmk_fault(source, block->head, "model %s is not defined",
                          block->head->terms[j].key);
            merge_block(&merger, block);
        }
    }
    for (size_t i = 0; i < all.count; i++)
        if (!((const struct correction *)all.at[i])->used)
            pmk_fault(source, ((const struct correction *)all.at[i])->line,
                      "this correction matches no vendor's line");
    for (size_t i = 0; i < drafts->count; i++) {
        struct pmk_map published = {.exact = true};
        pmk_expand_aliases(drafts->at[i]);
        find_synonyms(drafts->at[i], &published, false);
        if (published.count)
            find_synonyms(drafts->at[i], &published, true);
    }
}
