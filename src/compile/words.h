/* The `words` blocks: written descriptions, and the glossary that spells out other names. */
#ifndef PMK_COMPILE_WORDS_H
#define PMK_COMPILE_WORDS_H

#include "compile/source.h"

/* All the `words` blocks of one name. */
struct pmk_vocabulary {
    struct pmk_map descriptions, terms, compositions; /* of pmk_meaning, by name */
};

struct pmk_meaning {
    const struct pmk_line *line;
    const char *text;
    const struct pmk_vocabulary *phrases; /* of a composition */
};

/* Every pmk_vocabulary, by name. */
struct pmk_map pmk_read_vocabularies(const struct pmk_source *source);

/* Adds `name` to `text`, with its abbreviations spelled out by the first of `vocabularies` that
 * knows them. `phrases`, if not NULL, comes before those, and commas set its terms apart. */
void pmk_spell_out(const struct pmk_list *vocabularies, const struct pmk_vocabulary *phrases,
                   const char *name, struct pmk_text *text);

#endif
