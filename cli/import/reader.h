/* What the readers of the three formats share. */
#ifndef PMK_CLI_IMPORT_READER_H
#define PMK_CLI_IMPORT_READER_H

#include "import/csv.h"
#include "import/import.h"

/* One object of a file's list of events. After the first fault, further ones are not reported. */
struct import_entry {
    const char *path;
    json_t *object;
    size_t index;
    struct import_event event;
    int status;
};

/* ---- files.c ---- */

/* Parses a JSON file. Gives NULL after reporting a failure. */
json_t *import_load_json(const char *path);

/* Whether `path` is a regular file. */
bool import_is_file(const char *path);

/* Finds the file `name` in the folder of `path` or a few folders above. The caller frees it. */
char *import_find_above(const char *path, const char *name);

/* Lists the files of a folder whose names end so, and of the folders below it if `deep`, sorted. */
struct import_paths {
    char **items;
    size_t count, capacity;
};
int import_list_files(const char *folder, const char *ending, bool deep,
                      struct import_paths *paths);
void import_free_paths(struct import_paths *paths);

static inline int import_list_json(const char *folder, bool deep, struct import_paths *paths)
{
    return import_list_files(folder, ".json", deep, paths);
}

/* ---- entry.c ---- */

/* Reports a fault with the file, the event and the key. */
PMK_PRINTF(3, 4)
void import_fault(struct import_entry *entry, const char *key, const char *format, ...);

/* Marks the event as one that cannot be encoded, since `what` is unknown. */
void import_leave_out(struct import_entry *entry, const char *key, const char *what);

/* Whether `key` has a value. Null, "", "null" and "na" are how vendors write none. */
bool import_has(const struct import_entry *entry, const char *key);

/* A copy of the text of `key` without spaces around it, or NULL. */
char *import_string(struct import_entry *entry, const char *key);

/* Number `n` of the comma-separated numbers of `key`, or the last if it has fewer; 0 if none. */
uint64_t import_number_at(struct import_entry *entry, const char *key, size_t n);
uint64_t import_number(struct import_entry *entry, const char *key);

/* Whether `key` has no value, or 0; and whether two keys have the same text or number. */
bool import_is_zero(const struct import_entry *entry, const char *key);
bool import_same_value(struct import_entry *entry, const char *key, const char *other);

/* A set of counters, as "0,1,2", "0-3" or "Fixed counter 1". */
uint64_t import_counters(struct import_entry *entry, const char *key);

void import_take_name(struct import_entry *entry, const char *key);
void import_take_description(struct import_entry *entry, const char *brief, const char *full);

/* Sets a field, even to 0. */
void import_set_field(struct import_event *event, const char *name, const char *key,
                      uint64_t value);

/* Sets the field `name` from `key`, unless that is 0 or absent. */
void import_take_field(struct import_entry *entry, const char *name, const char *key);

/* ---- keys.c ---- */

/* Whether an object has this key, in any spelling. */
bool import_has_key(json_t *object, const char *key);

/* Calls `read` for each entry of `list`, with its keys in the readers' spelling, and adds the event
 * to `input` if it gives true. */
typedef bool import_entry_reader(struct import_entry *entry, void *state);
int import_read_entries(struct import_input *input, json_t *list, import_entry_reader *read,
                        void *state);

/* ---- intel.c, arm.c and linux.c ---- */

/* Reads the keys of Intel's files, which Linux's files use too. False leaves the event out. */
bool import_intel_keys(struct import_entry *entry);

int import_read_intel(struct import_input *input, json_t *document);
int import_read_arm(struct import_input *input, json_t *document);
int import_read_linux(struct import_input *input, json_t *document);

/* ---- mapfile.c ---- */

struct import_map {
    char *path;
    struct import_csv csv;
    struct import_map_row {
        const char *pattern, *file, *type, *role;
        size_t line;
        bool found; /* its file is among the inputs */
    } * items;
    size_t count, capacity;
};

int import_read_map(const char *path, struct import_map *map);
void import_free_map(struct import_map *map);

enum import_listing { IMPORT_UNLISTED, IMPORT_LISTED, IMPORT_LISTED_AS_OTHER };

/* Gives `input` the identities and the core type that the map has for it. */
int import_apply_map(struct import_map *map, struct import_input *input,
                     enum import_listing *listing);

/* Warns if rows name event files that no input was. */
void import_warn_of_missing(const struct import_map *map);

#endif
