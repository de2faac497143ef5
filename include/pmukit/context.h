/* A context joins the event data with one machine. Threads may share it. */
#ifndef PMUKIT_CONTEXT_H
#define PMUKIT_CONTEXT_H

#include <pmukit/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_context pmk_context;

enum {
    /* Read no PMUKIT_* or XDG_* variable. A set-uid program never reads them. */
    PMK_CONTEXT_NO_ENVIRONMENT = 1 << 0,
    /* Use the built-in data alone. */
    PMK_CONTEXT_NO_PACKS = 1 << 1,
    /* With `pmu`: hide the kernel's generic events too. */
    PMK_CONTEXT_ONLY_PMU = 1 << 2
};

/* Zero means the default in every field. */
typedef struct pmk_context_options {
    size_t size; /* sizeof(pmk_context_options) */
    /* Take this PMU for the machine's only one. A prefix will do if it fits one model. */
    const char *pmu;
    /* Take the machine for this CPU: an identity as perf writes it, or one of the names of
     * pmk_cpu_name(). Default: PMUKIT_CPUID. */
    const char *cpuid;
    /* Replay the machine recorded in this folder. Default: PMUKIT_HOST. */
    const char *host;
    /* Treat as absent each PMU whose name contains one of these comma-separated strings. */
    const char *disabled_pmus;
    /* Read this file in place of /proc/cpuinfo. */
    const char *cpuinfo;
    uint64_t flags; /* PMK_CONTEXT_* */
} pmk_context_options;

/* Makes a context. `options` may be NULL: this machine, as it is. */
PMK_API pmk_status pmk_context_new(const pmk_context_options *options, pmk_context **context,
                                   pmk_error *error);

/* Frees a context and every string that it handed out. Accepts NULL. */
PMK_API void pmk_context_free(pmk_context *context);

/* Name number `index` for pmk_context_options.cpuid, such as "zen4" or "spr", or NULL
 * past the last. */
PMK_API const char *pmk_cpu_name(const pmk_context *context, size_t index);

/* What the user should know though nothing failed, such as a CPU newer than the data or a damaged
 * pack. Returns warning number `index`, or NULL past the last. */
PMK_API const char *pmk_context_warning(const pmk_context *context, size_t index);

/* A call that cannot read the machine, for want of memory or descriptors, gives PMK_ERR_NO_MEMORY
 * or PMK_ERR_SYSTEM and may be made again. But a walk that ends at any failure, or one with
 * pmk_pmu_present(), then misses something. This fails if the context has ever met such a want. */
PMK_API pmk_status pmk_context_check(const pmk_context *context, pmk_error *error);

#ifdef __cplusplus
}
#endif
#endif
