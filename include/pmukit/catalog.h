/* Walking the PMUs, their events, and each event's unit masks and modifiers.
 *
 * Everything is numbered from 0, and a number keeps its meaning for the life of the context.
 * Set `size` in an info struct before the call; the library writes no more than that. */
#ifndef PMUKIT_CATALOG_H
#define PMUKIT_CATALOG_H

#include <pmukit/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Privilege levels. */
enum {
    PMK_LEVEL_KERNEL = 1 << 0,
    PMK_LEVEL_RING1 = 1 << 1,
    PMK_LEVEL_RING2 = 1 << 2,
    PMK_LEVEL_USER = 1 << 3,
    PMK_LEVEL_HYPERVISOR = 1 << 4,
    PMK_LEVEL_NONE = 1 << 7 /* asks for no level, where 0 would mean the default */
};

/* Which modifiers a string may use, and how the qualified string is written. */
typedef enum pmk_dialect {
    PMK_DIALECT_NATIVE = 0,       /* everything; the qualified string parses back */
    PMK_DIALECT_PFM4_RAW = 1,     /* as libpfm4 under PFM_OS_NONE */
    PMK_DIALECT_PFM4_PERF = 2,    /* as libpfm4 under PFM_OS_PERF_EVENT */
    PMK_DIALECT_PFM4_PERF_EXT = 3 /* as libpfm4 under PFM_OS_PERF_EVENT_EXT */
} pmk_dialect;

typedef enum pmk_pmu_kind {
    PMK_KIND_CORE = 0,   /* counts for one CPU, and can follow a task */
    PMK_KIND_UNCORE = 1, /* shared between CPUs: caches, memory, links, energy */
    PMK_KIND_OS = 2      /* the kernel's own events */
} pmk_pmu_kind;

enum {
    PMK_PMU_PRESENT = 1 << 0,       /* the context's machine has it */
    PMK_PMU_REAL = 1 << 1,          /* so has the machine that runs this program */
    PMK_PMU_GENERIC = 1 << 2,       /* stands in for a CPU that the data does not know */
    PMK_PMU_ARCHITECTURAL = 1 << 3, /* a subset that the core PMU has too */
    PMK_PMU_DEPRECATED = 1 << 4,    /* an old name for another PMU */
    PMK_PMU_FROM_PACK = 1 << 5,     /* described by an imported pack */
    PMK_PMU_FROM_KERNEL = 1 << 6    /* described by sysfs or tracefs alone */
};

#define PMK_TYPE_UNKNOWN (-1)

typedef struct pmk_pmu_info {
    size_t size;
    const char *name;       /* "skx_unc_cha3" */
    const char *model;      /* the description that its boxes share: "skx_unc_cha" */
    const char *known_as;   /* the name that libpfm4 gives this CPU, where it differs; else NULL */
    const char *title;      /* for people */
    const char *arch;       /* "x86", "arm", "powerpc", ..., or "any" */
    const char *kernel_pmu; /* its folder in sysfs, or NULL */
    const char *cpus;       /* the CPUs to open it on, such as "0,56"; NULL for all, or unknown */
    int64_t perf_type;      /* perf_event_attr.type, or PMK_TYPE_UNKNOWN */
    pmk_pmu_kind kind;
    uint32_t flags; /* PMK_PMU_* */
    int event_count;
    int counters;       /* general-purpose ones that a thread can use */
    int fixed_counters; /* bound to one event each */
    int max_codes;      /* the most register values that one event takes */
    uint32_t levels;    /* the PMK_LEVEL_* that it can tell apart */
    int pfm4_id;        /* libpfm4's number for it, or 0 */
} pmk_pmu_info;

/* Flags of events and unit masks. */
enum {
    PMK_EVENT_PRECISE = 1 << 0,         /* can be sampled without skid */
    PMK_EVENT_HW_SAMPLING = 1 << 1,     /* the hardware can buffer its samples */
    PMK_EVENT_SPECULATIVE = 1 << 2,     /* includes work that is later thrown away */
    PMK_EVENT_NOT_SPECULATIVE = 1 << 3, /* does not; neither flag means unknown */
    PMK_EVENT_DEPRECATED = 1 << 4,
    PMK_EVENT_EXPERIMENTAL = 1 << 5,  /* the vendor has not validated it */
    PMK_EVENT_SYNONYM = 1 << 6,       /* a second name for something listed under another */
    PMK_EVENT_DEFAULT = 1 << 7,       /* a unit mask that applies when its group has none */
    PMK_EVENT_NEEDS_UMASK = 1 << 8,   /* an event that does not encode by its bare name */
    PMK_EVENT_ALONE = 1 << 9,         /* a unit mask that combines with no other of its group */
    PMK_EVENT_SOLO = 1 << 10,         /* counts right only while other counters are idle */
    PMK_EVENT_VENDOR = 1 << 11,       /* the vendor publishes this name */
    PMK_EVENT_TRACEPOINT = 1 << 12,   /* a subsystem of tracepoints, or one of them */
    PMK_EVENT_NO_MODIFIERS = 1 << 13, /* a unit mask that takes none of the PMU's own */
    PMK_EVENT_REFUSED = 1 << 14,  /* a unit mask of unknown bits; an event that the CPU denies */
    PMK_EVENT_OPTIONAL = 1 << 15, /* a unit mask of a group that a string may leave empty */
    /* Its description is only its name with the abbreviations spelled out. No encoding has this. */
    PMK_EVENT_SPELLED_OUT = 1 << 28
};

typedef struct pmk_event_info {
    size_t size;
    const char *name;
    const char *description;
    const char *alias_of; /* the string that it stands for, or NULL */
    uint64_t code;
    uint32_t flags; /* PMK_EVENT_* */
    int umask_count;
    int modifier_count; /* in the dialect asked for */
    int group_count;    /* unit mask groups */
} pmk_event_info;

typedef struct pmk_umask_info {
    size_t size;
    const char *name; /* may contain dots */
    const char *description;
    const char *alias_of;
    uint64_t code;
    uint32_t flags; /* PMK_EVENT_* */
    int group;      /* -1 if it stands outside the groups and joins no other unit mask */
} pmk_umask_info;

enum {
    PMK_MODIFIER_BOOLEAN = 1 << 0,
    PMK_MODIFIER_PERF = 1 << 1 /* acts through perf_event_attr, not through a register */
};

typedef struct pmk_modifier_info {
    size_t size;
    const char *name;
    const char *description;
    uint64_t min, max;
    uint32_t flags; /* PMK_MODIFIER_* */
    int id;         /* the same for this modifier on every event of the PMU */
} pmk_modifier_info;

/* How many PMUs the context knows, present or not. The count grows as the kernel's are named. */
PMK_API int pmk_pmu_count(const pmk_context *context);

/* A PMU by its name, or a model's first box by the model's name, in any letter case. */
PMK_API pmk_status pmk_pmu_find(const pmk_context *context, const char *name, int *pmu,
                                pmk_error *error);

/* The present PMU number `n` in the order in which names are looked up, or -1 past the last.
 * Those that only the kernel describes are not among them. */
PMK_API int pmk_pmu_present(const pmk_context *context, int n);

PMK_API pmk_status pmk_pmu_get(const pmk_context *context, int pmu, pmk_pmu_info *info);

/* The event that `text` names. Its attributes must exist, but need not be complete or agree. A
 * prefix may name a PMU that the machine lacks. */
PMK_API pmk_status pmk_event_find(const pmk_context *context, const char *text, int *pmu,
                                  int *event, pmk_error *error);

PMK_API pmk_status pmk_event_get(const pmk_context *context, int pmu, int event,
                                 pmk_dialect dialect, pmk_event_info *info);

PMK_API pmk_status pmk_umask_get(const pmk_context *context, int pmu, int event, int umask,
                                 pmk_umask_info *info);

struct pmk_field_info;

/* Field number `field` of those that a unit mask sets, or the event itself if `umask` is -1. Fields
 * that it leaves 0 are passed over, except an event select. PMK_ERR_ARGUMENT past the last. The
 * struct is in <pmukit/encode.h>. */
PMK_API pmk_status pmk_own_field_get(const pmk_context *context, int pmu, int event, int umask,
                                     int field, struct pmk_field_info *info);

PMK_API pmk_status pmk_modifier_get(const pmk_context *context, int pmu, int event,
                                    pmk_dialect dialect, int modifier, pmk_modifier_info *info);

#ifdef __cplusplus
}
#endif
#endif
