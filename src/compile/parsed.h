/* A data text that is split into blocks and lines, but not compiled: for looking things up in
 * it. */
#ifndef PMK_COMPILE_PARSED_H
#define PMK_COMPILE_PARSED_H

#include "compile/source.h"

/* Its lines point into the file's text, which must outlive it. */
struct pmk_parsed {
    struct pmk_arena arena;
    struct pmk_source source;
    struct pmk_map vendor_names;  /* for each model, a map of its `name` lines */
    struct pmk_map vendor_blocks; /* for each model, a list of its `vendor` blocks */
};

pmk_status pmk_parse_text(const struct pmk_source_file *file, struct pmk_parsed **parsed,
                          pmk_error *error);
void pmk_free_parsed(struct pmk_parsed *parsed);

/* The block of a model, and the line of one of its vendor names. NULL if the text has none. */
const struct pmk_block *pmk_parsed_model(const struct pmk_parsed *parsed, const char *model);
const struct pmk_line *pmk_parsed_name(const struct pmk_parsed *parsed, const char *model,
                                       const char *name);

/* A setting of a model, which may be inherited; or NULL. */
const struct pmk_line *pmk_parsed_setting(const struct pmk_parsed *parsed, const char *model,
                                          const char *keyword);

/* The item that `map` has for `key`, which starts as `size` zero bytes. */
static inline void *pmk_map_item(struct pmk_arena *arena, struct pmk_map *map, const char *key,
                                 size_t size)
{
    void *item = pmk_map_get(map, key);
    if (!item)
        pmk_map_put(arena, map, key, item = pmk_allocate(arena, size));
    return item;
}

#endif
