/* The inside of a context: the tables, the host, and the models that the machine may have. */
#ifndef PMK_CONTEXT_CONTEXT_H
#define PMK_CONTEXT_CONTEXT_H

#include "event/event.h"
#include "host/exhaustion.h"
#include "pack/pack.h"

#include <stdatomic.h>

/* A table. PMUs are numbered through the built-in table's boxes, then through each pack's. */
struct pmk_loaded_table {
    const struct pmk_table *table;
    int first_pmu;
};

/* What the kernel says of one box. */
struct pmk_kernel_box {
    int64_t type; /* PMK_TYPE_UNKNOWN if it does not export the box */
    bool present;
    uint32_t denied_events; /* by CPUID, as bits */
    char name[PMK_KERNEL_NAME_SIZE];
    _Atomic(const char *) cpus; /* once it has been read; "" if it names none */
};

/* Adjacent boxes of one model. */
struct pmk_unit {
    const struct pmk_model *model;
    const struct pmk_table *table;
    int first_pmu;
    uint32_t first_box, box_count;
};

/* A core model's place among those that one identity gives. */
enum pmk_core_place { PMK_NO_CORE, PMK_ONLY_CORE, PMK_BIGGEST_CORE, PMK_SMALLER_CORE };

/* A unit that the CPU's identity, or the user, says that the machine has. */
struct pmk_candidate {
    struct pmk_unit unit;
    bool certain;  /* present whatever the kernel says */
    bool detected; /* by the identity of the machine that runs this program */
    _Atomic(const struct pmk_kernel_box *) *kernel; /* for each box, once it has been asked */
    bool forced;                                    /* by the user's word */
    enum pmk_core_place place;
    const struct pmk_core_type *core_type; /* that gave this core model, or NULL */
};

/* See kernel.h. */
typedef _Atomic(struct pmk_node *) pmk_kernel_list;

struct pmk_context {
    struct pmk_host host;
    size_t table_count;
    struct pmk_loaded_table
        *tables; /* the built-in table first; a later one overrides an earlier */
    struct pmk_packs packs;
    int pmu_count;
    size_t candidate_count;
    size_t searched_count; /* those, and after them the models that only give other names */
    struct pmk_candidate *candidates; /* in the order in which names are looked up */
    uint32_t cpu_traits; /* PMK_CPU_*, of every line of the data that fits the machine */
    char *disabled;
    size_t warning_count;
    char **warnings;
    pmk_kernel_list kernel_pmus, subsystems, strings;
    _Atomic(struct pmk_names *) core_pmus;
    _Atomic uint32_t plan_facts[3]; /* plan.c: what it has read of the machine */
};

/* context.c */
pmk_status pmk_add_table(pmk_context *context, const struct pmk_table *table, pmk_error *error);

/* warnings.c */
PMK_PRINTF(3, 4)
pmk_status pmk_warn(pmk_context *context, pmk_error *error, const char *format, ...);

/* units.c: finding PMUs in the tables. A unit with no model means that there is none. */
struct pmk_unit pmk_unit_of_model(const struct pmk_loaded_table *loaded,
                                  const struct pmk_model *model);
struct pmk_unit pmk_unit_of_pmu(const pmk_context *context, int pmu);
struct pmk_unit pmk_unit_named(const pmk_context *context, struct pmk_input input,
                               struct pmk_word word);
struct pmk_unit pmk_unit_named_string(const pmk_context *context, const char *name);
/* The model after `unit`, or the first after a zeroed one. Skips those that a pack overrides. */
struct pmk_unit pmk_next_unit(const pmk_context *context, struct pmk_unit unit);

static inline const char *pmk_unit_box_name(const struct pmk_unit *unit, uint32_t box)
{
    return pmk_at(unit->table, pmk_box(unit->table, unit->first_box + box)->name);
}

/* A box's names in sysfs, separated by commas, or NULL. */
static inline const char *pmk_unit_kernel_names(const struct pmk_unit *unit, uint32_t box)
{
    return pmk_string_or_null(unit->table, pmk_box(unit->table, unit->first_box + box)->kernel);
}

/* Whether the model is a part of the core PMU, with no folder of its own in sysfs. */
static inline bool pmk_is_subset(const struct pmk_model *model)
{
    return (model->traits & (PMK_TRAIT_ARCHITECTURAL | PMK_TRAIT_IF_EXPORTED)) ==
           PMK_TRAIT_ARCHITECTURAL;
}

/* cpu_lines.c: the `cpu` lines of the data. */
struct pmk_cpu_line {
    const struct pmk_loaded_table *loaded;
    const struct pmk_cpu *cpu; /* NULL if there is no such line */
};
/* The next line that fits `id`, or any line if that is NULL. Start with a zeroed `line`. */
struct pmk_cpu_line pmk_next_cpu_line(const pmk_context *context, struct pmk_cpu_line line,
                                      const struct pmk_cpu_id *id);
/* The PMK_CPU_* of all the lines that fit. */
uint32_t pmk_cpu_traits(const pmk_context *context, const struct pmk_cpu_id *id);
/* The line that gives a CPU its core models. */
struct pmk_cpu_line pmk_core_line(const pmk_context *context, const struct pmk_cpu_id *id);

/* Whether a model is all of a core's PMU, and not the architectural subset. */
static inline bool pmk_is_whole_core(const struct pmk_model *model)
{
    return model->kind == PMK_KIND_CORE && !(model->traits & PMK_TRAIT_ARCHITECTURAL);
}

/* cpu_names.c: the identity that a name such as "spr" or "zen4" stands for. False if none does. */
bool pmk_identity_of_name(const pmk_context *context, const char *name, struct pmk_cpu_id *id);
/* Adds to the error for a text that is neither an identity nor a name. */
void pmk_hint_at_cpu_names(const pmk_context *context, const char *text, pmk_error *error);

/* detect.c: fills in the candidates. */
pmk_status pmk_detect(pmk_context *context, const pmk_context_options *options, pmk_error *error);

/* presence.c. `box` counts from the candidate's first. */
const struct pmk_candidate *pmk_candidate_of(const pmk_context *context, int pmu);
bool pmk_box_is_present(const pmk_context *context, const struct pmk_candidate *candidate,
                        uint32_t box);
/* What the kernel says of a PMU, present or not. `spare` may be used for the answer. */
const struct pmk_kernel_box *pmk_ask_kernel_now(const pmk_context *context,
                                                const struct pmk_candidate *candidate, int pmu,
                                                struct pmk_kernel_box *spare);

/* The same, from memory if it has been asked before. */
static inline const struct pmk_kernel_box *pmk_ask_kernel(const pmk_context *context,
                                                          const struct pmk_candidate *candidate,
                                                          int pmu, struct pmk_kernel_box *spare)
{
    const struct pmk_kernel_box *known =
        candidate ? atomic_load_explicit(&candidate->kernel[pmu - candidate->unit.first_pmu],
                                         memory_order_acquire)
                  : NULL;
    return known ? known : pmk_ask_kernel_now(context, candidate, pmu, spare);
}

/* denied_events.c: whether CPUID or the kernel reports that the CPU lacks this event. */
bool pmk_event_is_denied(const pmk_context *context, int pmu, const struct pmk_model *model,
                         const struct pmk_entry *event);

/* Whether a PMU in sysfs is a box of this model, and whether some candidate lists it by name. */
bool pmk_is_box_of(const struct pmk_model *model, const char *name);
bool pmk_is_listed_box(const pmk_context *context, const char *name);

bool pmk_pmu_covers(const pmk_context *context, const char *name, int cpu);
/* Sets what the machine says of a PMU: its name in sysfs, its type, its CPUs and its counters. */
void pmk_describe_box(const pmk_context *context, int pmu, pmk_pmu_info *info);
void pmk_forget_kernel(struct pmk_candidate *candidate);

/* unknown_pmu.c: why no present PMU has the name `prefix`, with which `input` starts. */
__attribute__((cold)) pmk_status pmk_explain_pmu(const pmk_context *context, struct pmk_input input,
                                                 struct pmk_word prefix, pmk_error *error);

#endif
