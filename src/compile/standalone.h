/* The text of a pack defines all that it names, so that any later release can compile it. This
 * makes such a text from what an import adds, the packs that it adds to, and the built-in data. */
#ifndef PMK_COMPILE_STANDALONE_H
#define PMK_COMPILE_STANDALONE_H

#include "compile/parsed.h"

/* The texts that a pack is made from. */
struct pmk_pack_sources {
    const struct pmk_parsed *built_in;
    /* The newest first, which is the import's own. Where they give a model the same vendor name,
     * the newest holds, and the built-in one only if none does. */
    const struct pmk_parsed *const *added;
    size_t count;
    /* The one of `added` whose pack is being replaced, or NULL. The new pack gets all the models of
     * this one and of the first. The others only lend names to those models. */
    const struct pmk_parsed *replaced;
};

/* Each such text starts with this. */
#define PMK_PACK_MARK "# Written by pmukit "

/* The caller frees the text. */
pmk_status pmk_standalone_text(const struct pmk_pack_sources *sources, char **text,
                               pmk_error *error);

#endif
