/* What the files of libpfm.so.4 share. */
#ifndef PMK_COMPAT_PFM4_H
#define PMK_COMPAT_PFM4_H

#include "api/compat.h"

#include <perfmon/pfmlib_perf_event.h>
#include <pmukit/encode.h>
#include <stdatomic.h>
#include <stdbool.h>

/* libpfm4 has no handle, so what pfm_initialize() sets up is a global. */
struct pmk_pfm4 {
    pmk_context *context;
    uint32_t encode_flags; /* PMK_ENCODE_ABSENT for LIBPFM_ENCODE_INACTIVE */
    FILE *log;             /* for LIBPFM_VERBOSE and LIBPFM_DEBUG, else NULL */
    bool debug;
};

/* library.c */
extern _Atomic(const struct pmk_pfm4 *) pmk_pfm4_state;

/* NULL before pfm_initialize(). */
static inline const struct pmk_pfm4 *pmk_pfm4_get(void)
{
    return atomic_load_explicit(&pmk_pfm4_state, memory_order_acquire);
}

/* errors.c. libpfm4's code for a refusal of `event`. */
__attribute__((cold)) pfm_err_t pmk_pfm4_error(pmk_status status, const char *event);

/* The code for a want of memory or descriptors since `mark`, if there was one. */
pfm_err_t pmk_pfm4_failure_since(const pmk_context *context, uint32_t mark, pfm_err_t otherwise);

/* Whether the `size` that a caller's struct claims is one that we can serve: 0, ours, or larger
 * with nothing but zeros past ours. */
static inline bool pmk_pfm4_size_fits(const void *theirs, size_t size, size_t ours)
{
    for (size_t i = ours; i < size; i++)
        if (((const char *)theirs)[i])
            return false;
    return size == 0 || size >= ours;
}

static inline pmk_dialect pmk_pfm4_dialect(pfm_os_t os)
{
    return (pmk_dialect)(PMK_DIALECT_PFM4_RAW + os);
}

static inline pmk_pmu_info pmk_pfm4_info(const pmk_context *context, int pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    pmk_pmu_get(context, pmu, &info);
    /* libpfm4 reports the data's own figures, though some are more than a thread can use. */
    const struct pmk_model *model = pmk_model_of_pmu(context, pmu);
    if (model && !(info.flags & (PMK_PMU_ARCHITECTURAL | PMK_PMU_GENERIC))) {
        info.counters = model->counters;
        info.fixed_counters = model->fixed_counters;
    }
    return info;
}

/* ids.c. An event index is a PMU's id, and below it the event's number. */
enum { PMK_PFM4_EVENT_BITS = 21 };

/* The event's index, or PFM_ERR_TOOMANY if no id is left for its PMU. */
int pmk_pfm4_index(const pmk_context *context, int pmu, int event);

/* The PMU that has `id` so far, or -1; and whether a PMU in use has it, which then keeps it. */
int pmk_pfm4_holder(int id);
bool pmk_pfm4_is_taken(int id);

/* Whether `id` is the one under which the PMU is present. */
bool pmk_pfm4_is_shown_at(int pmu, int id);

/* Whether only the kernel describes the PMU under `id`. */
bool pmk_pfm4_is_from_sysfs(int id);

/* The id under which libpfm4 has this PMU, or 0. */
int pmk_pfm4_own_id(const pmk_context *context, const pmk_pmu_info *info);

/* The caller of these holds the library's lock. */
void pmk_pfm4_list_owners(const pmk_context *context);
void pmk_pfm4_assign_present(const pmk_context *context, int pmu);
void pmk_pfm4_forget_ids(void);

/* listed.c. The PMU that is shown under `id`, or -1. */
int pmk_pfm4_pmu(const pmk_context *context, int id);
void pmk_pfm4_forget_listing(void);

/* verbose.c */
void pmk_pfm4_log_start(const struct pmk_pfm4 *state);
__attribute__((cold)) void pmk_pfm4_log_encoding(const struct pmk_pfm4 *state, const char *event,
                                                 pmk_encode_options options);

#endif
