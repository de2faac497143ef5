/* What only the kernel describes: the PMUs in sysfs and the subsystems of tracepoints.
 *
 * They join lists in the context as they are named. A list only grows, by one atomic exchange, so
 * threads need no lock and a number keeps its meaning. */
#ifndef PMK_CONTEXT_KERNEL_H
#define PMK_CONTEXT_KERNEL_H

#include "base/perf_types.h"
#include "context/context.h"
#include "host/sysfs.h"

struct pmk_node {
    _Atomic(struct pmk_node *) next;
    int number; /* its place in the list */
    const char *name;
};

/* It is the context's PMU number `pmu_count + node.number`. */
struct pmk_kernel_pmu {
    struct pmk_node node;
    struct pmk_sysfs_pmu sysfs;
};

/* It is event number `event_count + node.number` of the PMU `perf`. */
struct pmk_subsystem {
    struct pmk_node node;
    _Atomic(struct pmk_names *) tracepoints; /* once they have been walked */
};

/* kernel.c */
int pmk_list_length(const pmk_kernel_list *list);
const void *pmk_list_at(const pmk_kernel_list *list, int number); /* NULL if there is none */
void pmk_forget_lists(pmk_context *context);

/* A copy that lasts as long as the context, or NULL for want of memory. */
const char *pmk_keep_string(const pmk_context *context, const char *bytes, size_t length);

/* Returns 0 or an errno, as pmk_sysfs_pmu_read() does. */
int pmk_load_kernel_pmu(const pmk_context *context, const char *name,
                        const struct pmk_kernel_pmu **pmu);

/* These give NULL for want of memory or descriptors. */
const struct pmk_subsystem *pmk_add_subsystem(const pmk_context *context, const char *name);
const struct pmk_names *pmk_tracepoints_of(const pmk_context *context,
                                           const struct pmk_subsystem *subsystem);
/* The PMUs in sysfs that each cover some of the CPUs, in the order of their types. */
const struct pmk_names *pmk_core_pmus(const pmk_context *context);

static inline const struct pmk_kernel_pmu *pmk_kernel_pmu_at(const pmk_context *context, int pmu)
{
    return context && pmu >= 0 ? pmk_list_at(&context->kernel_pmus, pmu - context->pmu_count)
                               : NULL;
}

/* kernel_events.c: the PMU `perf`, or NULL if the context hides the kernel's events. */
const struct pmk_unit *pmk_generic_unit(const pmk_context *context);

/* The subsystem that is this event, or NULL. */
const struct pmk_subsystem *pmk_subsystem_at(const pmk_context *context, int pmu, int event);

/* The event of `perf` whose modifiers a tracepoint takes. */
#define PMK_TRACEPOINT_MODEL "PERF_COUNT_SW_CPU_CLOCK"

static inline bool pmk_is_core_pmu(const struct pmk_kernel_pmu *pmu)
{
    return (pmu->sysfs.cpus && !pmu->sysfs.shared) || !strcmp(pmu->node.name, PMK_SOLE_CORE_PMU);
}

/* Whether it is known to take exclude bits. Most others refuse every one. */
static inline bool pmk_filters_levels(const struct pmk_kernel_pmu *pmu)
{
    return pmk_is_core_pmu(pmu) || pmu->sysfs.type < PMK_TYPE_DYNAMIC;
}

#endif
