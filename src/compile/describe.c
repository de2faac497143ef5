/* Gives each event and unit mask a description: a written one, or its name spelled out. */
#include "compile/draft.h"

enum { MAX_TEXT = 1023, MAX_TERM_PARTS = 4 };

/* All the `words` blocks of one name. */
struct vocabulary {
    struct pmk_map descriptions, terms; /* names to lines */
};

struct describer {
    const struct pmk_source *source;
    struct pmk_list vocabularies; /* the model's, in its order */
};

static void add_line(const struct pmk_source *source, struct vocabulary *vocabulary,
                     const struct pmk_line *line)
{
    bool is_term = pmk_line_is(line, "term");
    if ((!is_term && !pmk_line_is(line, "describe")) || line->count != 3 || !line->terms[2].quoted)
        pmk_fault(source, line, "expected describe or term, a name, and a text in quotes");
    struct pmk_map *map = is_term ? &vocabulary->terms : &vocabulary->descriptions;
    const char *name = pmk_line_word(source, line, 1, "a name");
    const struct pmk_line *earlier = pmk_map_get(map, name);
    if (earlier)
        pmk_fault(source, line, "%s is already at %s:%u", name, earlier->file, earlier->number);
    pmk_map_put(source->arena, map, name, line);
}

static struct pmk_map read_vocabularies(const struct pmk_source *source)
{
    struct pmk_map all = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (!pmk_line_is(block->head, "words"))
            continue;
        const char *name = pmk_line_name(source, block->head, 1, false);
        struct vocabulary *vocabulary = pmk_map_get(&all, name);
        if (!vocabulary) {
            vocabulary = pmk_allocate(source->arena, sizeof *vocabulary);
            pmk_map_put(source->arena, &all, name, vocabulary);
        }
        for (size_t j = 0; j < block->lines.count; j++)
            add_line(source, vocabulary, block->lines.at[j]);
    }
    return all;
}

static const char *look_up(const struct describer *describer, bool term, const char *name,
                           size_t length)
{
    for (size_t i = 0; i < describer->vocabularies.count; i++) {
        const struct vocabulary *it = describer->vocabularies.at[i];
        const struct pmk_line *line =
            pmk_map_find(term ? &it->terms : &it->descriptions, name, length);
        if (line)
            return line->terms[2].key;
    }
    return NULL;
}

/* Adds the longest term that `name` starts with, or else its first part; returns the rest. */
static const char *spell_part(const struct describer *describer, const char *name,
                              struct pmk_text *text)
{
    size_t taken = strcspn(name, "_."), end = taken;
    const char *meaning = NULL;
    for (int parts = 0; parts < MAX_TERM_PARTS; parts++) {
        const char *longer = look_up(describer, true, name, end);
        if (longer) {
            meaning = longer;
            taken = end;
        }
        if (name[end] != '_')
            break;
        end += 1 + strcspn(name + end + 1, "_.");
    }
    pmk_text_add_bytes(text, meaning ? meaning : name, meaning ? strlen(meaning) : taken);
    return name + taken;
}

static const char *spell_out(const struct describer *describer, const char *name)
{
    char buffer[MAX_TEXT + 1];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    while (*(name = spell_part(describer, name, &text)))
        pmk_text_add(&text, *name++ == '.' ? ", " : " ");
    return pmk_copy_string(describer->source->arena, buffer, strlen(buffer));
}

/* `event` is NULL for an event itself. */
static const char *written(const struct describer *describer, const char *event, const char *name)
{
    char buffer[2 * PMK_MAX_NAME_LENGTH + 2];
    struct pmk_text key = pmk_text_start(buffer, sizeof buffer);
    pmk_text_addf(&key, "%s%s%s", event ? event : "", event ? "." : "", name);
    return look_up(describer, false, buffer, key.length);
}

static void describe_entry(const struct describer *describer, const struct pmk_draft_entry *event,
                           struct pmk_draft_entry *entry)
{
    if (!entry->text)
        entry->text = written(describer, event ? event->name : NULL, entry->name);
    if (!entry->text && event)
        entry->text = written(describer, "*", entry->name);
    const struct pmk_draft_step *step = entry->steps.count == 1 ? entry->steps.at[0] : NULL;
    if (!entry->text && entry->alias_of && step && step->umask)
        entry->text = step->umask->text;
    if (!entry->text && entry->target && !entry->steps.count)
        entry->text = entry->target->text;
    if (!entry->text || !entry->text[0])
        entry->text = spell_out(describer, entry->name);
    if (strlen(entry->text) > MAX_TEXT)
        entry->text = pmk_copy_string(describer->source->arena, entry->text, MAX_TEXT);
}

/* Aliases go second, so that they can borrow the text of what they stand for. */
static void describe_model(const struct describer *describer, const struct pmk_draft *draft,
                           bool aliases)
{
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        if (aliases == (event->alias_of != NULL))
            describe_entry(describer, NULL, event);
        for (size_t j = 0; j < event->umasks.count; j++) {
            struct pmk_draft_entry *umask = event->umasks.at[j];
            if (aliases == (umask->alias_of != NULL))
                describe_entry(describer, event, umask);
        }
    }
}

void pmk_describe(const struct pmk_source *source, const struct pmk_list *drafts)
{
    struct pmk_map all = read_vocabularies(source);
    for (size_t i = 0; i < drafts->count; i++) {
        const struct pmk_draft *draft = drafts->at[i];
        struct describer describer = {.source = source};
        for (size_t j = 1; draft->words && j < draft->words->count; j++) {
            const struct vocabulary *it = pmk_map_get(&all, draft->words->terms[j].key);
            if (it)
                pmk_list_add(source->arena, &describer.vocabularies, it);
        }
        describe_model(&describer, draft, false);
        describe_model(&describer, draft, true);
    }
}
