/* Marks the names that a list leaves out, so that it shows the vendor's current one alone. */
#include "compile/vendor.h"

static bool is_current(const struct pmk_full_entry *entry)
{
    return (entry->flags & (PMK_EVENT_VENDOR | PMK_EVENT_DEPRECATED)) == PMK_EVENT_VENDOR;
}

/* A call with `mark` false collects the bits of the vendor's current names; then one with `mark`
 * true flags the other names that have the same. */
static void visit_names(const struct pmk_draft *draft, struct pmk_map *published, bool mark)
{
    struct pmk_arena *arena = draft->source->arena;
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        for (size_t j = event->umasks.count > 0; j <= event->umasks.count; j++) {
            struct pmk_list one = {j ? event->umasks.at + j - 1 : NULL, j > 0, 1};
            struct pmk_draft_entry *entry = j ? one.at[0] : event;
            const struct pmk_draft_entry *real =
                event->target && !event->steps.count ? event->target : event;
            struct pmk_full_entry sum = event->record;
            if (mark == is_current(&entry->record) ||
                (!real->alias_of && !pmk_sum_bits(draft, real, &one, &sum)))
                continue;
            if (!mark)
                pmk_map_store(
                    arena, published,
                    memcpy(pmk_allocate(arena, sizeof sum.bits), sum.bits, sizeof sum.bits),
                    sizeof sum.bits, entry);
            else if (pmk_map_find(published, sum.bits, sizeof sum.bits))
                entry->record.flags |= PMK_EVENT_SYNONYM;
        }
    }
}

/* An event that only heads its unit masks is what they all are. */
static void summarize(struct pmk_draft_entry *event)
{
    uint32_t shared = PMK_EVENT_SYNONYM | PMK_EVENT_EXPERIMENTAL | PMK_EVENT_DEPRECATED;
    bool is_published =
        event->record.flags & PMK_EVENT_VENDOR && event->record.flags & PMK_RULE_SETS_SELECT;
    for (size_t i = 0; i < event->umasks.count; i++)
        shared &= ((const struct pmk_draft_entry *)event->umasks.at[i])->record.flags;
    if (event->umasks.count && !is_published)
        event->record.flags |= shared;
}

void pmk_mark_synonyms(const struct pmk_draft *draft)
{
    struct pmk_map published = {.exact = true};
    visit_names(draft, &published, false);
    visit_names(draft, &published, true);
    for (size_t i = 0; i < draft->events.count; i++)
        summarize(draft->events.at[i]);
}
