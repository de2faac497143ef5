/* Finds the packs in the data folders and gives their tables. docs/packs.md has the format. */
#ifndef PMK_PACK_PACK_H
#define PMK_PACK_PACK_H

#include "base/replace.h"
#include "catalog/table.h"

#include <pmukit/base.h>
#include <stdbool.h>

enum { PMK_MAX_PACKS = 256 };

struct pmk_pack {
    const struct pmk_table *table;
    void *memory;  /* the file, or a table that was compiled anew */
    size_t mapped; /* the size of `memory` if it is a mapping; 0 if it is from malloc() */
};

/* The one that overrides the others comes first. */
struct pmk_packs {
    struct pmk_pack *at;
    size_t count;
};

/* Takes the message about a pack that is skipped. False if it ran out of memory. */
typedef bool pmk_pack_warner(void *state, const char *message);

/* Fails only for want of memory or descriptors, or at an I/O error. Free `packs` either way. */
pmk_status pmk_load_packs(struct pmk_packs *packs, bool use_environment, pmk_pack_warner *warn,
                          void *state, pmk_error *error);
void pmk_free_packs(struct pmk_packs *packs);

/* Opens one pack. The message of a failure gives the cause, and not the path. */
pmk_status pmk_open_pack(const char *path, struct pmk_pack *pack, pmk_error *error);
void pmk_close_pack(struct pmk_pack *pack);

/* Opens a pack for the text that it was compiled from, which lasts until it is closed. */
pmk_status pmk_open_pack_text(const char *path, struct pmk_pack *pack, struct pmk_bytes *text,
                              pmk_error *error);

/* Whether the engine can use these bytes as a table without leaving them. */
bool pmk_table_is_sound(const void *bytes, size_t size);

#endif
