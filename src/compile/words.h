/* The `words` blocks: written descriptions, and the glossary that spells out other names. */
#ifndef PMK_COMPILE_WORDS_H
#define PMK_COMPILE_WORDS_H

#include "compile/source.h"

/* All the `words` blocks of one name. */
struct pmk_vocabulary {
    struct pmk_map descriptions, terms, compositions; /* of pmk_meaning, by name */
    struct pmk_list exceptions;                       /* of pmk_exception */
};

/* A block with `on=`, whose words come before the vocabulary's own on some models. */
struct pmk_exception {
    struct pmk_list models; /* patterns */
    struct pmk_vocabulary words;
};

struct pmk_meaning {
    const struct pmk_line *line;
    const char *text;
    const struct pmk_vocabulary *phrases; /* of a composition */
};

/* Every pmk_vocabulary, by name. */
struct pmk_map pmk_read_vocabularies(const struct pmk_source *source);

/* Adds to `list` the exceptions of `vocabulary` that hold on this model, and then itself. */
void pmk_add_vocabulary(struct pmk_arena *arena, struct pmk_list *list,
                        const struct pmk_vocabulary *vocabulary, const char *model);

/* Adds `name` to `text`, with its abbreviations spelled out by the first of `vocabularies` that
 * knows them. `phrases`, if not NULL, comes before those, and commas set its terms apart. */
void pmk_spell_out(const struct pmk_list *vocabularies, const struct pmk_vocabulary *phrases,
                   const char *name, struct pmk_text *text);

#endif
