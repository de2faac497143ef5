/* Gives each event and unit mask a description: a written one, or its name spelled out. */
#include "compile/vendor.h"
#include "compile/words.h"

enum { MAX_TEXT = 1023 };

struct describer {
    struct pmk_arena *arena;
    struct pmk_list vocabularies; /* the model's, in its order */
};

/* The `describe` line for an event, or with `umask` for that unit mask of it. */
static const char *written(const struct describer *describer, const char *event, const char *umask)
{
    char buffer[2 * PMK_MAX_NAME_LENGTH + 2];
    struct pmk_text key = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add(&key, event);
    if (umask) {
        pmk_text_add(&key, ".");
        pmk_text_add(&key, umask);
    }
    for (size_t i = 0; i < describer->vocabularies.count; i++) {
        const struct pmk_vocabulary *it = describer->vocabularies.at[i];
        const struct pmk_meaning *meaning = pmk_map_get(&it->descriptions, buffer);
        if (meaning)
            return meaning->text;
    }
    return NULL;
}

static const struct pmk_meaning *composition(const struct describer *describer, const char *event)
{
    for (size_t i = 0; i < describer->vocabularies.count; i++) {
        const struct pmk_vocabulary *it = describer->vocabularies.at[i];
        const struct pmk_meaning *meaning = pmk_map_get(&it->compositions, event);
        if (meaning)
            return meaning;
    }
    return NULL;
}

static const char *spell_event(const struct describer *describer, const char *name)
{
    char buffer[MAX_TEXT + 1];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_spell_out(&describer->vocabularies, NULL, name, &text);
    if (!text.length)
        return name;
    if (buffer[1] < '0' || buffer[1] > '9') /* x87 stays */
        buffer[0] = pmk_upper(buffer[0]);
    return pmk_copy_string(describer->arena, buffer, strlen(buffer));
}

/* A unit mask is often shown without its event, so its text starts with the event's subject. */
static const char *spell_umask(const struct describer *describer,
                               const struct pmk_draft_entry *event, const char *name)
{
    const struct pmk_meaning *composed = composition(describer, event->name);
    const char *subject = composed ? composed->text : event->text;
    const char *detail = written(describer, "*", name);
    /* In a written text, remarks follow the subject. A spelled name is all subject. */
    bool has_remarks = subject == written(describer, event->name, NULL);
    char buffer[MAX_TEXT + 1];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add_bytes(&text, subject, strcspn(subject, has_remarks ? ",:;" : ":;"));
    pmk_text_add(&text, ": ");
    size_t start = text.length;
    if (detail)
        pmk_text_add(&text, detail);
    else
        pmk_spell_out(&describer->vocabularies, composed ? composed->phrases : NULL, name, &text);
    if (text.length == start)
        pmk_text_add(&text, name);
    return pmk_copy_string(describer->arena, buffer, strlen(buffer));
}

/* What an alias stands for, if that is one plain name. */
static const struct pmk_draft_entry *meaning_of(const struct pmk_draft_entry *alias)
{
    const struct pmk_draft_step *step = alias->steps.count == 1 ? alias->steps.at[0] : NULL;
    if (alias->alias_of && step && step->umask)
        return step->umask;
    return alias->steps.count ? NULL : alias->target;
}

static void copy_text(struct pmk_draft_entry *entry, const struct pmk_draft_entry *from)
{
    entry->text = from->text;
    entry->record.flags &= ~(uint32_t)PMK_EVENT_SPELLED_OUT;
    entry->record.flags |= from->record.flags & PMK_EVENT_SPELLED_OUT;
}

/* Puts together the text of a name that has no `describe` line. `event` is NULL for an event. */
static void compose_text(const struct describer *describer, const struct pmk_draft_entry *event,
                         struct pmk_draft_entry *entry)
{
    const struct pmk_meaning *composed = composition(describer, (event ? event : entry)->name);
    bool has_written_parts = event && !(event->record.flags & PMK_EVENT_SPELLED_OUT) &&
                             written(describer, "*", entry->name);
    if (!composed && !has_written_parts)
        entry->record.flags |= PMK_EVENT_SPELLED_OUT;
    entry->text = event      ? spell_umask(describer, event, entry->name)
                  : composed ? composed->text
                             : spell_event(describer, entry->name);
}

static bool has_text(const struct pmk_draft_entry *entry)
{
    return entry && entry->text && entry->text[0];
}

static void describe_entry(const struct describer *describer, const struct pmk_draft_entry *event,
                           struct pmk_draft_entry *entry)
{
    if (!has_text(entry))
        entry->text = event ? written(describer, event->name, entry->name)
                            : written(describer, entry->name, NULL);
    const struct pmk_draft_entry *meaning = meaning_of(entry);
    if (!entry->text && has_text(meaning))
        copy_text(entry, meaning);
    if (!has_text(entry))
        compose_text(describer, event, entry);
    if (strlen(entry->text) > MAX_TEXT)
        entry->text = pmk_copy_string(describer->arena, entry->text, MAX_TEXT);
}

/* Aliases go second, so that they can borrow the text of what they stand for. */
static void describe_umasks(const struct describer *describer, const struct pmk_draft_entry *event)
{
    for (int aliases = 0; aliases < 2; aliases++) {
        for (size_t i = 0; i < event->umasks.count; i++) {
            struct pmk_draft_entry *umask = event->umasks.at[i];
            if (aliases == (umask->alias_of != NULL))
                describe_entry(describer, event, umask);
        }
    }
}

/* A vendor may publish a unit mask under what is only an alias of the curated event. */
static void describe_through_alias(const struct describer *describer,
                                   const struct pmk_draft_entry *alias)
{
    const struct pmk_draft_entry *event = alias->target;
    for (size_t i = 0; describer->vocabularies.count && i < event->umasks.count; i++) {
        struct pmk_draft_entry *umask = event->umasks.at[i];
        if (!umask->text && !written(describer, event->name, umask->name))
            umask->text = written(describer, alias->name, umask->name);
    }
}

static void describe_events(const struct describer *describer, const struct pmk_draft *draft)
{
    for (size_t i = 0; i < draft->events.count; i++) {
        const struct pmk_draft_entry *event = draft->events.at[i];
        if (event->alias_of && event->target)
            describe_through_alias(describer, event);
    }
    for (int aliases = 0; aliases < 2; aliases++) {
        for (size_t i = 0; i < draft->events.count; i++) {
            struct pmk_draft_entry *event = draft->events.at[i];
            if (aliases == (event->alias_of != NULL)) {
                describe_entry(describer, NULL, event);
                describe_umasks(describer, event);
            }
        }
    }
}

/* Lends an entry's written text to `by_bits`, or with `borrows` takes one from there. */
static void share_text(const struct pmk_draft *draft, struct pmk_map *by_bits, bool borrows,
                       const struct pmk_draft_entry *event, struct pmk_draft_entry *entry)
{
    const uint32_t wanted = borrows ? PMK_EVENT_SYNONYM | PMK_EVENT_SPELLED_OUT : PMK_EVENT_VENDOR;
    const uint32_t tested = wanted | PMK_EVENT_SYNONYM | PMK_EVENT_SPELLED_OUT;
    struct pmk_list umasks = {(void *[]){entry}, entry != event, 1};
    struct pmk_full_entry sum = event->record;
    if ((entry->record.flags & tested) != wanted ||
        (!event->alias_of && !pmk_sum_bits(draft, event, &umasks, &sum)))
        return;
    struct pmk_arena *arena = draft->source->arena;
    const struct pmk_draft_entry *lender = pmk_map_find(by_bits, sum.bits, sizeof sum.bits);
    if (borrows && lender)
        copy_text(entry, lender);
    else if (!borrows && !lender)
        pmk_map_store(arena, by_bits,
                      pmk_copy_string(arena, (const char *)sum.bits, sizeof sum.bits),
                      sizeof sum.bits, entry);
}

/* A name that is only spelled out takes the written text of the vendor's name for the same bits. */
static void describe_synonyms(const struct pmk_draft *draft)
{
    struct pmk_map by_bits = {.exact = true};
    for (int borrows = 0; borrows < 2; borrows++) {
        for (size_t i = 0; i < draft->events.count; i++) {
            struct pmk_draft_entry *event = draft->events.at[i];
            if (!event->umasks.count && (!event->target || !event->target->umasks.count))
                share_text(draft, &by_bits, borrows, event, event);
            for (size_t j = 0; j < event->umasks.count; j++)
                share_text(draft, &by_bits, borrows, event, event->umasks.at[j]);
        }
    }
}

void pmk_describe(const struct pmk_source *source, const struct pmk_list *drafts)
{
    struct pmk_map all = pmk_read_vocabularies(source);
    for (size_t i = 0; i < drafts->count; i++) {
        const struct pmk_draft *draft = drafts->at[i];
        struct describer describer = {.arena = source->arena};
        /* A block that is missing is no fault: a pack is compiled without the built-in words. */
        for (size_t j = 1; draft->words && j < draft->words->count; j++) {
            const struct pmk_vocabulary *it = pmk_map_get(&all, draft->words->terms[j].key);
            if (it)
                pmk_add_vocabulary(source->arena, &describer.vocabularies, it, draft->name);
        }
        describe_events(&describer, draft);
        describe_synonyms(draft);
    }
}
