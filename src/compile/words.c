#include "compile/words.h"

#include "catalog/table.h"

enum { MAX_TERM_PARTS = 8 };

static const char separators[] = "_-.", digits[] = "0123456789";

static void add_meaning(const struct pmk_source *source, struct pmk_map *map, const char *name,
                        struct pmk_meaning meaning)
{
    const struct pmk_meaning *earlier = pmk_map_get(map, name);
    if (earlier)
        pmk_fault(source, meaning.line, "%s is already at %s:%u", name, earlier->line->file,
                  earlier->line->number);
    struct pmk_meaning *kept = pmk_allocate(source->arena, sizeof *kept);
    *kept = meaning;
    pmk_map_put(source->arena, map, name, kept);
}

/* Reads "NAME... TEXT", from term `first` to the end of the line. */
static void add_names(const struct pmk_source *source, const struct pmk_line *line, size_t first,
                      struct pmk_map *map, const struct pmk_vocabulary *phrases)
{
    size_t last = line->count - 1;
    bool valid = last > first && line->terms[last].quoted && !line->terms[last].value;
    for (size_t i = first; i < last; i++)
        valid = valid && !line->terms[i].quoted && !line->terms[i].value;
    if (!valid)
        pmk_fault(source, line, "%s needs one or more names, then a text in quotes",
                  line->terms[0].key);
    struct pmk_meaning meaning = {line, line->terms[last].key, phrases};
    for (size_t i = first; i < last; i++)
        add_meaning(source, map, line->terms[i].key, meaning);
}

static void add_line(const struct pmk_source *source, const struct pmk_map *all,
                     struct pmk_vocabulary *vocabulary, const struct pmk_line *line)
{
    if (pmk_line_is(line, "describe")) {
        add_names(source, line, 1, &vocabulary->descriptions, NULL);
    } else if (pmk_line_is(line, "term")) {
        add_names(source, line, 1, &vocabulary->terms, NULL);
    } else if (pmk_line_is(line, "plain")) {
        for (size_t i = 1; i < line->count; i++) {
            const char *word = pmk_line_name(source, line, i, false);
            add_meaning(source, &vocabulary->terms, word, (struct pmk_meaning){line, word, NULL});
        }
    } else if (pmk_line_is(line, "compose")) {
        const char *name = pmk_line_word(source, line, 1, "the name of a words block");
        const struct pmk_vocabulary *phrases = pmk_map_get(all, name);
        if (!phrases)
            pmk_fault(source, line, "there are no words named %s", name);
        add_names(source, line, 2, &vocabulary->compositions, phrases);
    } else {
        pmk_fault(source, line, "\"%s\" is none of: describe term plain compose",
                  line->terms[0].key);
    }
}

/* The vocabulary that a block's lines go to. */
static struct pmk_vocabulary *vocabulary_of(const struct pmk_source *source,
                                            const struct pmk_map *all, const struct pmk_line *head)
{
    struct pmk_vocabulary *vocabulary = pmk_map_get(all, head->terms[1].key);
    if (head->count < 3 || !pmk_term_sets(&head->terms[2], "on"))
        return vocabulary;
    struct pmk_exception *exception = pmk_allocate(source->arena, sizeof *exception);
    exception->models = pmk_split(source->arena, head->terms[2].value, ',');
    pmk_list_add(source->arena, &vocabulary->exceptions, exception);
    return &exception->words;
}

void pmk_add_vocabulary(struct pmk_arena *arena, struct pmk_list *list,
                        const struct pmk_vocabulary *vocabulary, const char *model)
{
    for (size_t i = 0; i < vocabulary->exceptions.count; i++) {
        const struct pmk_exception *exception = vocabulary->exceptions.at[i];
        size_t n = 0;
        while (n < exception->models.count && !pmk_matches(exception->models.at[n], model))
            n++;
        if (n < exception->models.count)
            pmk_list_add(arena, list, &exception->words);
    }
    pmk_list_add(arena, list, vocabulary);
}

struct pmk_map pmk_read_vocabularies(const struct pmk_source *source)
{
    struct pmk_map all = {0};
    struct pmk_list blocks = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (!pmk_line_is(block->head, "words"))
            continue;
        pmk_list_add(source->arena, &blocks, block);
        const char *name = pmk_line_name(source, block->head, 1, false);
        if (!pmk_map_get(&all, name))
            pmk_map_put(source->arena, &all, name,
                        pmk_allocate(source->arena, sizeof(struct pmk_vocabulary)));
    }
    for (size_t i = 0; i < blocks.count; i++) {
        const struct pmk_block *block = blocks.at[i];
        struct pmk_vocabulary *vocabulary = vocabulary_of(source, &all, block->head);
        for (size_t j = 0; j < block->lines.count; j++)
            add_line(source, &all, vocabulary, block->lines.at[j]);
    }
    return all;
}

/* A term at the start of a name. */
struct match {
    const char *text; /* NULL if there is none */
    size_t length;    /* of what it stands for */
    const char *number;
    size_t number_length; /* what % stands for */
};

/* The term that is exactly these bytes, or these with % for one of their numbers. */
static struct match find_term(const struct pmk_vocabulary *vocabulary, const char *name,
                              size_t length)
{
    const struct pmk_meaning *found = pmk_map_find(&vocabulary->terms, name, length);
    if (found)
        return (struct match){found->text, length, NULL, 0};
    char key[PMK_MAX_NAME_LENGTH];
    for (size_t at = 0; at < length && length <= sizeof key; at++) {
        if (name[at] < '0' || name[at] > '9')
            continue;
        size_t count = strspn(name + at, digits);
        memcpy(key, name, at);
        key[at] = '%';
        memcpy(key + at + 1, name + at + count, length - at - count);
        found = pmk_map_find(&vocabulary->terms, key, length - count + 1);
        if (found)
            return (struct match){found->text, length, name + at, count};
        at += count;
    }
    return (struct match){0};
}

/* Replaces `best` if the vocabulary has a longer term. No term spans a dot. */
static void find_longer(const struct pmk_vocabulary *vocabulary, const char *name,
                        struct match *best)
{
    size_t end = strcspn(name, separators);
    for (int parts = 0; parts < MAX_TERM_PARTS; parts++) {
        struct match match = end > best->length ? find_term(vocabulary, name, end) : *best;
        if (match.text)
            *best = match;
        if (!name[end] || name[end] == '.')
            return;
        end += 1 + strcspn(name + end + 1, separators);
    }
}

static void add_match(const struct match *match, struct pmk_text *text)
{
    const char *rest = match->text, *mark = match->number ? strchr(rest, '%') : NULL;
    if (mark) {
        pmk_text_add_bytes(text, rest, (size_t)(mark - rest));
        pmk_text_add_bytes(text, match->number, match->number_length);
        rest = mark + 1;
    }
    pmk_text_add(text, rest);
}

void pmk_spell_out(const struct pmk_list *vocabularies, const struct pmk_vocabulary *phrases,
                   const char *name, struct pmk_text *text)
{
    size_t start = text->length;
    bool apart = false;
    while (*name) {
        struct match match = {0};
        if (phrases)
            find_longer(phrases, name, &match);
        bool is_phrase = match.text != NULL;
        for (size_t i = 0; !is_phrase && i < vocabularies->count; i++)
            find_longer(vocabularies->at[i], name, &match);

        size_t length = match.text ? match.length : strcspn(name, separators);
        if (match.text ? match.text[0] != '\0' : length > 0) {
            if (text->length > start)
                pmk_text_add(text, apart || is_phrase ? ", " : " ");
            if (match.text)
                add_match(&match, text);
            else
                pmk_text_add_bytes(text, name, length);
            apart = is_phrase;
        }
        name += length;
        apart = apart || *name == '.';
        name += *name != '\0';
    }
}
