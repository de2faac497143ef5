/* The importer. Vendors' files become inputs, inputs become models, and models become text:
 *
 *     inputs.c       finds the files, and has intel.c, arm.c or linux.c read each (reader.h)
 *     mapfile.c      says which CPUs a file is for; identity.c reads their patterns
 *     models.c       puts each event in a model, by the rules of data/sources.txt (rules.c)
 *     writer.c       writes the models' vendor names
 *     data_folder.c  puts that text in data/vendor; or
 *     pack.c         has src/compile join it with the earlier packs (earlier.h), and compiles it
 *
 * A file calls only those whose sections come before its own in this header. A function that gives
 * an int gives an exit status, and has reported its failure. */
#ifndef PMK_CLI_IMPORT_H
#define PMK_CLI_IMPORT_H

#include "base/bits.h"
#include "base/cpu_id.h"
#include "cli.h"

#include <stdlib.h>

enum {
    IMPORT_MAX_NAME = 200,
    IMPORT_MAX_MODEL_NAME = 48,
    IMPORT_MAX_DESCRIPTION = 1000,
    IMPORT_MAX_FIELDS = 24,
    IMPORT_MAX_WARNINGS = 5 /* of events that are left out, for one file */
};

/* Any list here is `items`, `count` and `capacity`. This adds a zeroed item and gives it. */
#define IMPORT_ADD(list)                                                                       \
    ((list)->items =                                                                           \
         cli_grow((list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items), \
     memset(&(list)->items[(list)->count], 0, sizeof *(list)->items),                          \
     &(list)->items[(list)->count++])

/* ---- strings.c ---- */

struct import_text {
    char *bytes; /* terminated; NULL until something is added */
    size_t length, capacity;
};

void import_add_bytes(struct import_text *text, const char *bytes, size_t count);
PMK_PRINTF(2, 3) void import_add(struct import_text *text, const char *format, ...);
PMK_PRINTF(1, 2) __attribute__((returns_nonnull)) char *import_format(const char *format, ...);

/* The last part of a path. */
const char *import_base_name(const char *path);

/* The absolute path, or a copy of `path` if it has none, like a pipe. The caller frees it. */
char *import_real_path(const char *path);

/* The path of the folder that holds `path`, or NULL at the top. The caller frees it. */
char *import_parent(const char *path);

/* These two take no notice of letter case. */
int import_compare_names(const char *a, const char *b);
bool import_ends_with(const char *text, const char *end);

/* `text` in lower case with `_` for all but letters and digits. The caller frees it. */
char *import_identifier(const char *text, size_t length);

/* ---- identity.c ---- */

/* A set of CPUs: what one `cpu` line matches. */
struct import_cpus {
    char vendor[PMK_VENDOR_SIZE];
    struct import_numbers {
        uint64_t values[256]; /* ascending */
        size_t count;         /* 0 matches every number */
    } part[PMK_ID_PARTS];
};

/* Reads perf's name for a CPU, or a mapfile's pattern for several. */
bool import_parse_cpus(const char *pattern, struct import_cpus *cpus);
bool import_cpus_overlap(const struct import_cpus *a, const struct import_cpus *b);

/* The words of a `cpu` line up to its colon. The caller frees them. */
char *import_cpus_words(const struct import_cpus *cpus);

/* perf's name for the first CPU of the set. The caller frees it. */
char *import_first_cpu(const struct import_cpus *cpus);

/* ---- rules.c ---- */

enum { IMPORT_RULE_WORDS = 6 };

/* A line of data/sources.txt, after its keyword. Missing words are NULL. */
struct import_rule {
    const char *keyword;
    const char *word[IMPORT_RULE_WORDS];
};

/* The next rule after `previous` (NULL: the first) with this keyword whose leading words, taken
 * as patterns, match the `count` strings in `subjects`. */
const struct import_rule *import_next_rule(const struct import_rule *previous, const char *keyword,
                                           size_t count, const char *const *subjects);

#define IMPORT_RULE(keyword, ...)                                                  \
    import_next_rule(NULL, keyword, PMK_COUNT_OF(((const char *[]){__VA_ARGS__})), \
                     (const char *[]){__VA_ARGS__})

/* ---- built_in.c ---- */

bool import_is_built_in(const char *model);

/* Whether the built-in model has this EVENT or EVENT.UMASK. */
bool import_built_in_has(const char *model, const char *name);

/* The word that `cpu` lines have for the maker of a built-in model's CPUs, or NULL. */
const char *import_built_in_maker(const char *model);

/* The built-in core model of this kind for the first of these CPUs, or NULL. The caller frees
 * it. */
char *import_built_in_core(const struct import_cpus *cpus, const char *kernel_pmu);

/* ---- input.c ---- */

struct import_field {
    const char *name; /* in our layouts */
    const char *key;  /* in the vendor's file */
    uint64_t value;
};

struct import_event {
    char *name;
    char *description;     /* or NULL */
    char *unit;            /* the vendor's name for its PMU; NULL for the core */
    char *filter;          /* the vendor's name for a filter that applies, or NULL */
    uint64_t filter_value; /* 0 if the vendor gives none */
    uint64_t counters, precise_counters;
    uint32_t flags;        /* PMK_EVENT_* */
    uint32_t stated_flags; /* those that the file either gives or denies */
    char *obstacle;        /* why it cannot be imported, or NULL */
    bool free_running;
    bool undefined; /* the file only names a standard event, which no other file defines */
    size_t field_count;
    struct import_field fields[IMPORT_MAX_FIELDS];
};

enum import_format { IMPORT_NO_EVENTS, IMPORT_INTEL, IMPORT_ARM, IMPORT_LINUX };

/* One file of events. */
struct import_input {
    char *path;
    enum import_format format;
    char maker[PMK_VENDOR_SIZE]; /* of the CPUs that the file itself is for; empty if unknown */
    char *family;           /* what its CPU is called, if the file or its map says; else NULL */
    const char *kernel_pmu; /* of one core type of a hybrid CPU; else NULL */
    const char *likely_kernel_pmu; /* what its events suggest, should the CPU be hybrid; or NULL */
    bool experimental;
    struct {
        struct import_cpus *items;
        size_t count, capacity;
    } cpus;
    struct {
        struct import_event *items;
        size_t count, capacity;
    } events;
};

struct import_inputs {
    struct import_input *items;
    size_t count, capacity;
};

void import_free_input(struct import_input *input);
void import_free_event(struct import_event *event);

/* What the `source` rules call a format. */
const char *import_format_name(enum import_format format);

/* The `source` rules that name an input's file or folder, one after the other. */
const struct import_rule *import_next_source(const struct import_rule *previous,
                                             const struct import_input *input);

/* Sets `maker`, from the format, the mapfile, the file's name or its events. */
void import_find_maker(struct import_input *input);
bool import_same_maker(const char *a, const char *b);

/* Whether it is one of Linux's files for an Intel CPU, which are made from Intel's own. */
bool import_is_copy_of_intel(const struct import_input *input);

/* Whether it is one of Linux's files, while the built-in model is from its vendor's own. */
bool import_is_copy(const struct import_input *input, const char *model);

/* ---- inputs.c ---- */

/* Adds the event files at or under `paths`. Some of these may hold only metrics. */
int import_find_inputs(const char *const *paths, size_t count, struct import_inputs *inputs);

/* ---- targets.c ---- */

/* Which models an input's events belong to. */
struct import_target {
    char *core;       /* the core model, or NULL */
    char *uncore;     /* what the uncore models' names start with, or NULL */
    const char *cpus; /* a pattern that picks the input's identities for them */
    bool by_identity; /* it is the built-in core of some of the input's CPUs, and for no others */
};

struct import_targets {
    struct import_target *items;
    size_t count, capacity;
};

struct import_choices {
    const char *pmu, *cpuid; /* from the command line, or NULL */
    bool built_in_only;      /* make only the models that data/sources.txt names */
};

/* Gives no target for an input that nothing says the CPU of. */
struct import_targets import_targets_of(const struct import_input *input,
                                        const struct import_choices *choices);
void import_free_targets(struct import_targets *targets);

/* Whether the input belongs to the model `pmu`, or to its uncore, with no --pmu to say so. */
bool import_is_for_by_default(const struct import_input *input, const char *pmu);

/* ---- core_types.c ---- */

/* Sets the inputs' kernel PMUs where no mapfile has. They must have the identity of --cpuid. */
int import_find_core_types(struct import_inputs *inputs, const struct import_choices *choices);

/* ---- select.c ---- */

/* Keeps the inputs that --cpuid and --pmu pick, or gives them the identity of --cpuid. */
int import_select(struct import_inputs *inputs, const struct import_choices *choices);

/* ---- terms.c ---- */

/* Each term starts with a space. The first `bits_length` bytes give the encoding, and the rest the
 * counters and flags. NULL if data/sources.txt does not know the event's filter. */
char *import_terms(const struct import_input *input, const char *model,
                   const struct import_event *event, size_t *bits_length);

/* The PMK_EVENT_* that a term with no value stands for. */
uint32_t import_flag_of(const char *word);

/* ---- overlap.c and models.c ---- */

struct import_name {
    const struct import_event *event;
    const struct import_input *input;
    char *terms; /* all that follows the name on its line, but the description */
    size_t bits_length;
    size_t order;
};

struct import_model {
    char *name;
    char *unit;                       /* an uncore unit's name in its model's; NULL for a core */
    const char *kernel_pmu;           /* as in import_input */
    const struct import_input *input; /* the first that gave it a name */
    struct {
        struct import_name *items; /* sorted, once the models are made */
        size_t count, capacity;
    } names;
    struct {
        struct import_identity {
            char *words;   /* from import_cpus_words() */
            bool is_known; /* the built-in data has this core type of this hybrid CPU */
        } * items;
        size_t count, capacity;
    } cpus;
};

struct import_models {
    struct import_model *items; /* sorted by name */
    size_t count, capacity;
};

/* Keeps what the built-in model knows of a name and the file does not. */
void import_keep_built_in(struct import_model *model);

int import_make_models(struct import_inputs *inputs, const struct import_choices *choices,
                       struct import_models *models);
void import_free_models(struct import_models *models);
const struct import_name *import_find_name(const struct import_model *model, const char *name);

/* ---- faults.c ---- */

/* Handles a failure to compile `text`. If a model's layout lacks a field or a filter, this leaves
 * out the events that need it, with a warning, and succeeds. Any other fault is reported with the
 * vendor's event and key. */
int import_settle_fault(struct import_models *models, const char *text, const pmk_error *error);

/* ---- writer.c ---- */

/* Adds the `cpu` lines and `vendor` blocks of these models. Only a pack has the descriptions. */
void import_write_models(struct import_text *text, const struct import_models *models,
                         bool for_pack);
void import_write_quoted(struct import_text *text, const char *string);

/* ---- data_folder.c and pack.c ---- */

int import_write_data(const struct import_inputs *inputs, const struct import_models *models,
                      const char *folder);

/* This may add models, for the CPU's other core types, and drop names that no layout can hold. */
int import_write_pack(const struct cli *cli, struct import_models *models);

#endif
