/* The packs that an import adds to. A pack overrides whole models, and gives a CPU all of its core
 * types, so the new one must take in what these have for its models and its CPUs. */
#ifndef PMK_CLI_IMPORT_EARLIER_H
#define PMK_CLI_IMPORT_EARLIER_H

#include "compile/standalone.h"
#include "import/import.h"
#include "pack/pack.h"

/* The newest pack comes first, as it does for the library. */
struct import_earlier {
    struct import_pack {
        char *path;
        struct pmk_pack file;
        struct pmk_parsed *text;
        int64_t changed; /* in nanoseconds */
        bool is_replaced;
        bool is_imported; /* the command wrote it, and not some program by pmk_pack_write() */
    } * items;
    size_t count, capacity;
};

/* Opens the pack at `path`, if there is one, and with `neighbours` the others in its folder. Fails
 * if to replace `path` would lose something. Free `earlier` either way. */
int import_open_earlier(const char *path, bool neighbours, struct import_earlier *earlier);
void import_close_earlier(struct import_earlier *earlier);

/* The first pack that has this model, or NULL. */
const struct import_pack *import_earlier_pack(const struct import_earlier *earlier,
                                              const char *model);

/* Whether a pack of these models would replace this one, or override some of its models. */
bool import_overrides(const struct import_models *models, const struct import_pack *pack);

/* Adds to `models`, with no names, the other core types that the earlier packs give their CPUs.
 * Fails if a model of theirs would be hidden, or would get the events of another core type. */
int import_join_earlier_cores(const struct import_earlier *earlier, struct import_models *models);

/* The pack text of `models` alone, without what they are made from. */
int import_pack_source(const struct import_models *models, const struct import_earlier *earlier,
                       struct import_text *text);

#endif
