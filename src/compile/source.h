/* The data text, split into blocks, lines and terms, and the ways to read a term. */
#ifndef PMK_COMPILE_SOURCE_H
#define PMK_COMPILE_SOURCE_H

#include "base/arena.h"
#include "compile/compile.h"

enum { PMK_MAX_DEPTH = 32 }; /* of inheritance, and of aliases */

struct pmk_term {
    const char *key;   /* the whole word, if it has no value */
    const char *value; /* or NULL */
    bool quoted;       /* a word in quotes, which is never a keyword */
};

struct pmk_line {
    const char *file;
    unsigned number;
    const char *start; /* as it is written, from its keyword on, in the file's text */
    size_t length;
    size_t count;
    struct pmk_term terms[]; /* the keyword first */
};

/* How a block gets into the text of a pack (standalone.c). */
enum pmk_reach {
    PMK_REACH_IF_NAMED, /* a definition, which is copied if a block in the pack names it */
    PMK_REACH_ALWAYS,   /* a rule with patterns of models: each pack has all the built-in ones */
    PMK_REACH_OWN,      /* a pack has its own, which the library uses beside the built-in ones */
    PMK_REACH_BY_NAME   /* vendor names, which are merged one by one */
};

/* What a line at the margin can be. lines.c has the one list of them. */
struct pmk_block_kind {
    char keyword[12];
    char family[12]; /* the kinds of one family share their names */
    bool has_lines;
    enum pmk_reach reach;
};

struct pmk_block {
    const struct pmk_block_kind *kind;
    const struct pmk_line *head;
    struct pmk_list lines;
};

struct pmk_source {
    struct pmk_arena *arena;
    struct pmk_list blocks; /* a line that stands alone is a block with no lines */
    struct pmk_map layouts; /* blocks by name */
    struct pmk_map models;  /* the same, templates included */
};

void pmk_read_source(struct pmk_source *source, const struct pmk_source_file *file);

/* Stops the compilation with "FILE:LINE: message". */
PMK_PRINTF(3, 4)
_Noreturn void pmk_fault(const struct pmk_source *source, const struct pmk_line *line,
                         const char *format, ...);
_Noreturn void pmk_unknown_term(const struct pmk_source *source, const struct pmk_line *line,
                                const struct pmk_term *term);

static inline bool pmk_line_is(const struct pmk_line *line, const char *keyword)
{
    return !strcmp(line->terms[0].key, keyword);
}

/* Where a term starts in the line as it is written. Past the last term, this is the line's end. */
static inline size_t pmk_term_offset(const struct pmk_line *line, size_t index)
{
    return index < line->count ? (size_t)(line->terms[index].key - line->terms[0].key)
                               : line->length;
}

static inline bool pmk_term_is_flag(const struct pmk_term *term, const char *name)
{
    return !term->value && !term->quoted && !strcmp(term->key, name);
}

static inline bool pmk_term_sets(const struct pmk_term *term, const char *key)
{
    return term->value && !strcmp(term->key, key);
}

/* Word `index` of the line, which must be there; `what` names it in the fault. */
const char *pmk_line_word(const struct pmk_source *source, const struct pmk_line *line,
                          size_t index, const char *what);

/* The same, for a name that an event string can spell. It may have dots if `dotted`. */
const char *pmk_line_name(const struct pmk_source *source, const struct pmk_line *line,
                          size_t index, bool dotted);

uint64_t pmk_line_number(const struct pmk_source *source, const struct pmk_line *line,
                         const char *text, uint64_t max);

struct pmk_keyword {
    char name[20];
    uint32_t value;
};

/* Finds `name` in a list that ends with an empty name. */
const struct pmk_keyword *pmk_find_keyword(const struct pmk_keyword *keywords, const char *name);

/* The same where `name` must be there, and gives its value. */
uint32_t pmk_line_keyword(const struct pmk_source *source, const struct pmk_line *line,
                          const struct pmk_keyword *keywords, const char *name);

/* The pieces of `text` between separators. */
struct pmk_list pmk_split(struct pmk_arena *arena, const char *text, char separator);

/* The blocks from the oldest ancestor of `block` down to itself. `family` is the map in which
 * its parents are found. */
struct pmk_list pmk_lineage(const struct pmk_source *source, const struct pmk_map *family,
                            const struct pmk_block *block);

/* How closely the block's `keyword` lines fit `name`: SIZE_MAX for the name itself, else the length
 * of the longest pattern that it matches, or 0. */
size_t pmk_closeness(const struct pmk_block *block, const char *keyword, const char *name);

#endif
