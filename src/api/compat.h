/* What the older interfaces need of the engine beyond its public calls. They read neither the host
 * nor the rules of a schedule themselves. */
#ifndef PMK_API_COMPAT_H
#define PMK_API_COMPAT_H

#include "catalog/catalog.h"

#include <pmukit/context.h>

/* compat_machine.c */

/* getenv(), but NULL for an empty value and in a privileged program. */
const char *pmk_trusted_variable(const char *name);

/* A read of the machine that fails for want of memory or descriptors can make an answer false. Take
 * a mark before the calls, and ask afterwards for the errno of such a failure, or 0. */
uint32_t pmk_failure_mark(const pmk_context *context);
int pmk_failure_since(const pmk_context *context, uint32_t mark);
/* Whether an errno is such a want. */
bool pmk_is_want_of_resources(int failure);

/* Visits each PMU in sysfs that is not disabled, and that names from 1 to `most` files of
 * events. */
void pmk_visit_small_kernel_pmus(const pmk_context *context, int most,
                                 void (*visit)(void *state, const char *name), void *state);

/* The vendor of the machine's first type of core, as in "GenuineIntel". */
const char *pmk_cpu_vendor(const pmk_context *context);

/* The bits in a general counter, as an Intel CPU reports them, or 0. */
unsigned pmk_reported_counter_width(const pmk_context *context);

/* The PMU of exactly this name, present or not, or -1. */
int pmk_pmu_of_name(const pmk_context *context, const char *name);

/* NULL for a PMU that only the kernel describes. */
const struct pmk_model *pmk_model_of_pmu(const pmk_context *context, int pmu);

/* compat_registers.c. Sets of counters are those of <pmukit/plan.h>. */

/* Those of a core that runs several threads. */
uint64_t pmk_counters_of_model(const struct pmk_model *model);

/* A register that events set, or a row of them with one for each counter. */
struct pmk_register_row {
    uint64_t counters; /* whose events may set it */
    int64_t address;   /* for the first of them */
    int step;          /* to the address for the next counter */
    bool by_all;       /* every event on those counters sets it */
};

/* Row number `n`, in the order of the model's schedule. False past the last. */
bool pmk_register_row(const struct pmk_model *model, int n, struct pmk_register_row *row);

/* The value that an event needs in the first shared resource whose name starts so, or -1. */
int pmk_shared_value(const struct pmk_model *model, const struct pmk_entry *event,
                     const char *name);

#endif
