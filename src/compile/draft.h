/* A model as the compiler holds it, between the text and the table, and the stages that make it. */
#ifndef PMK_COMPILE_DRAFT_H
#define PMK_COMPILE_DRAFT_H

#include "catalog/catalog.h"
#include "compile/output.h"
#include "compile/source.h"

enum { PMK_NO_FIELD = 0xff };

/* Where a field goes in perf_event_attr. */
struct pmk_route {
    bool given, dropped;
    uint16_t to;
    int shift;
};

struct pmk_draft_register {
    struct pmk_register record;
    const char *name;
    struct pmk_route route;
    bool always;
};

struct pmk_draft_field {
    struct pmk_field record;
    const char *name, *description;
    struct pmk_route routes[2]; /* natively, and for libpfm4 */
    bool always;
    bool placement; /* it picks a counter, and not what is counted */
};

struct pmk_draft_modifier {
    struct pmk_modifier record;
    const char *label, *description;
    uint64_t pfm4_mask; /* of a level: the field that libpfm4 sets for it */
    bool inverted, pfm4_inverted, raw_only, conditional;
};

struct pmk_layout {
    struct pmk_list registers, fields, modifiers;
    struct pmk_map field_names;
};

/* An event or a unit mask in one piece. The table splits it into a pmk_entry, a pmk_detail and a
 * pmk_usage, whose members have the same names and meanings. */
struct pmk_full_entry {
    uint64_t bits[PMK_WORDS];
    uint32_t flags;
    union {
        uint32_t modifiers, uses;
    };
    uint32_t fixes;
    uint16_t requires;
    uint8_t registers, group, needs_group, groups, needed_groups, raw_field;
};

struct pmk_draft_entry {
    struct pmk_full_entry record;
    struct {
        uint64_t code;
        uint32_t counters, precise_counters;
    } detail;
    const struct pmk_line *line;
    const char *name, *text, *alias_of;
    bool has_code;
    struct pmk_draft_entry *target; /* the event that an alias stands for */
    struct pmk_list steps;          /* an alias's expansion: of pmk_draft_step */
    struct pmk_list umasks;
    struct pmk_map umask_names;
    uint32_t number, first_umask; /* in the table */
};

struct pmk_draft_step {
    struct pmk_draft_entry *umask; /* or NULL for a modifier */
    uint32_t id, value;
};

struct pmk_draft_box {
    const char *name, *kernel;
    uint32_t pfm4_id;
};

struct pmk_draft {
    struct pmk_model record;
    const struct pmk_source *source;
    const struct pmk_line *head;
    struct pmk_list lineage;
    const char *name, *title, *arch, *known_as, *unit;
    const char *box_patterns;     /* or NULL */
    struct pmk_list driver_rules; /* of pmk_driver_rule */
    const struct pmk_layout *layout;
    const struct pmk_line *words;
    struct pmk_list modifiers; /* of pmk_draft_modifier, by id */
    uint32_t usual_modifiers;  /* those of an event that says nothing */
    struct pmk_list boxes, events;
    struct pmk_map event_names;
    uint32_t offset; /* in the table */
};

/* layout.c */
const struct pmk_layout *pmk_read_layout(const struct pmk_source *source,
                                         const struct pmk_block *block);
extern const struct pmk_keyword pmk_level_names[];

/* model.c: the settings. */
struct pmk_draft *pmk_read_model(const struct pmk_source *source, const struct pmk_block *block);

/* settings.c: the last line with this keyword in a block, or in a model and its ancestors. NULL if
 * there is none. */
const struct pmk_line *pmk_last_line(const struct pmk_block *block, const char *keyword);
const struct pmk_line *pmk_setting(const struct pmk_draft *draft, const char *keyword);

/* boxes.c */
void pmk_read_boxes(struct pmk_draft *draft, const struct pmk_block *block);

/* entries.c: events and unit masks. */
void pmk_read_events(struct pmk_draft *draft);
struct pmk_draft_entry *pmk_new_event(struct pmk_draft *draft, const struct pmk_line *line,
                                      const char *name);
struct pmk_draft_entry *pmk_new_umask(struct pmk_draft *draft, struct pmk_draft_entry *event,
                                      const struct pmk_line *line, const char *name);
/* Applies a term that events and unit masks share; false if it is no such term. */
bool pmk_read_shared_term(const struct pmk_draft *draft, const struct pmk_line *line,
                          const struct pmk_term *term, struct pmk_draft_entry *entry);

/* derive.c: once the entries are all there. */
void pmk_finish_events(struct pmk_draft *draft);

/* alias.c */
void pmk_expand_aliases(struct pmk_draft *draft);
/* Adds a unit mask's bits to an event's, as the encoder does. */
void pmk_add_umask_bits(const struct pmk_draft *draft, struct pmk_full_entry *sum,
                        const struct pmk_full_entry *umask);

/* vendor.c: merges every `vendor` and `correct` line into the drafts. */
void pmk_merge_vendors(const struct pmk_source *source, const struct pmk_list *drafts,
                       const struct pmk_map *by_name);

/* describe.c: gives every entry a text. */
void pmk_describe(const struct pmk_source *source, const struct pmk_list *drafts);

/* cpus.c */
struct pmk_draft_cpu {
    struct pmk_cpu record;
    const char *vendor;
    const char *names;      /* or NULL */
    struct pmk_list models; /* of pmk_draft */
};
struct pmk_list pmk_read_cpus(const struct pmk_source *source, const struct pmk_map *by_name);

/* trim.c: what a build may leave out. */
void pmk_shorten_descriptions(const struct pmk_list *drafts);
void pmk_keep_architectures(const struct pmk_source *source, const char *architectures,
                            struct pmk_list *drafts, struct pmk_list *cpus,
                            struct pmk_list *metrics);

/* emit_model.c: makes room for the model's record, and writes its layout. */
void pmk_emit_model(struct pmk_draft *draft, struct pmk_output *output);
/* emit_entries.c: writes the entries of all the models, and each model's index. */
void pmk_emit_entries(const struct pmk_list *drafts, struct pmk_output *output);
/* emit.c */
void pmk_emit(const struct pmk_source *source, const struct pmk_list *drafts,
              const struct pmk_list *cpus, const struct pmk_list *metrics,
              struct pmk_output *output);

#endif
