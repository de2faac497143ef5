/* The inside of libpfm.so.3: the current PMU, and its events under libpfm 3's descriptors. */
#ifndef PFM3_PFM3_H
#define PFM3_PFM3_H

#include "api/compat.h"

#include <pmukit/plan.h>

#define PFMLIB_BESIDE_LIBPFM4 /* see common_names.c */
#pragma GCC visibility push(default)
#include "perfmon/pfmlib.h"
#include "perfmon/pfmlib_amd64.h"
#include "perfmon/pfmlib_i386_p6.h"
#include "perfmon/pfmlib_itanium.h"
#include "perfmon/pfmlib_itanium2.h"
#include "perfmon/pfmlib_montecito.h"
#pragma GCC visibility pop

/* Register numbers. On x86, fixed counters and then shared registers follow the general counters.
 * The Pentium 4 has 18 general counters and no fixed one, and its other registers start at 18. */
enum { PFM3_FIRST_FIXED = 16, PFM3_FIRST_SHARED = 32, PFM3_REGISTERS = 64 };
enum { PFM3_MAX_COUNTERS = PFM3_FIRST_SHARED };

struct pfm3_dispatch;

/* One of libpfm 3's PMU types. */
struct pfm3_type {
    int number;
    unsigned width; /* of a counter */
    const char *name;
    const char *model;       /* in the catalog; NULL if that depends on the CPU */
    const char *native;      /* the model that the catalog detects in its place, or NULL */
    const char *pmcs, *pmds; /* as lists; NULL if the schedule tells */
    int (*dispatch)(struct pfm3_dispatch *dispatch);
    /* For a type whose events are pmukit's: its model, or the start of the name of this CPU's. */
    const char *family;
};

struct pfm3_mask {
    const char *name, *description;
    unsigned code;
    bool absent; /* from this revision of the CPU */
};

struct pfm3_event {
    const char *name, *description;
    struct pfm3_mask *masks;
    unsigned mask_count;
    int code;
    bool absent, needs_mask;
    bool combines; /* it may be given several masks */
};

struct pfm3_pmu {
    const struct pfm3_type *type;
    pmk_context *context;
    const struct pmk_model *model;
    int number; /* in the context */
    char name[96];
    unsigned width;
    /* libpfm 3 had this model, and its rules hold where they differ from the catalog's. */
    bool classic;
    uint64_t counters, pmcs, pmds;     /* sets of register numbers */
    int64_t addresses[PFM3_REGISTERS]; /* on x86, of each of `pmcs` */
    struct pfm3_event *events;
    unsigned event_count;
};

/* select.c */
const struct pfm3_type *pfm3_type_of(int number);
const struct pfm3_type *pfm3_type_at(size_t index);

/* trace.c */
void pfm3_read_trace_variables(void);
void pfm3_trace_refusal(const pmk_error *error);
void pfm3_trace_registers(const pfmlib_output_param_t *out);

/* table.c. NULL until a PMU is selected. */
extern const struct pfm3_pmu *pfm3_current;
/* Descriptors span `revisions`: models of one CPU, oldest first, the PMU's among them. */
int pfm3_build_table(struct pfm3_pmu *pmu, const char *const *revisions, size_t count);
void pfm3_free_table(struct pfm3_pmu *pmu);
/* Checks the descriptor and the masks. */
int pfm3_check_event(const pfmlib_event_t *event);

/* One call of pfm_dispatch_events, once its generic checks have passed. */
struct pfm3_dispatch {
    const struct pfm3_pmu *pmu;
    const pfmlib_input_param_t *in;
    pfmlib_output_param_t *out;
    const void *model_in;
    void *model_out;
    unsigned count;
    pmk_encoding *encodings; /* room for `count` */
};

/* place.c */
/* Encodes a checked event. `modifiers` is text such as ":c=2:i=1". */
int pfm3_encode(const struct pfm3_pmu *pmu, const pfmlib_event_t *event, unsigned plm,
                const char *modifiers, pmk_encoding *encoding);
/* Plans one pass of `count` events, which use no PMC in `unavailable` for a counter or to share. */
int pfm3_plan(const struct pfm3_pmu *pmu, const pmk_encoding *encodings, unsigned count,
              uint64_t unavailable, pmk_plan **plan);
/* Turns the planner's set of counters into register numbers. */
uint64_t pfm3_counter_numbers(const struct pmk_model *model, uint64_t counters);
/* The PMCs that the caller has ruled out. */
uint64_t pfm3_unavailable(const struct pfm3_dispatch *dispatch);
/* Appends a PMC, or gives NOASSIGN if it is unavailable. */
int pfm3_add_pmc(const struct pfm3_dispatch *dispatch, pfmlib_reg_t pmc);

/* x86.c and ia64/ */
void pfm3_number_x86_registers(struct pfm3_pmu *pmu);
int pfm3_dispatch_p6(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_x86_64(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_events_alone(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_gen_ia64(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_itanium(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_itanium2(struct pfm3_dispatch *dispatch);
int pfm3_dispatch_montecito(struct pfm3_dispatch *dispatch);

/* Finds a descriptor's event. Gives NOINIT, or INVAL for a bad one or a null `result`. */
static inline int pfm3_event_at(unsigned descriptor, const void *result,
                                const struct pfm3_event **event)
{
    if (!pfm3_current)
        return PFMLIB_ERR_NOINIT;
    if (!result || descriptor >= pfm3_current->event_count)
        return PFMLIB_ERR_INVAL;
    *event = &pfm3_current->events[descriptor];
    return PFMLIB_SUCCESS;
}

static inline unsigned pfm3_plm(const struct pfm3_dispatch *dispatch, unsigned own)
{
    return own ? own : dispatch->in->pfp_dfl_plm;
}

static inline const struct pmk_field *pfm3_field(const struct pmk_model *model, const char *name)
{
    return pmk_find_field(model, name, strlen(name));
}

/* `value` in a field's place, cut to fit; 0 if the model has no such field. */
static inline uint64_t pfm3_put(const struct pmk_model *model, const char *name, uint64_t value)
{
    const struct pmk_field *field = pfm3_field(model, name);
    return field ? pmk_field_put(field->mask, value) : 0;
}

/* What an event gives a field; 0 if the model has no such field. */
static inline unsigned pfm3_take(const struct pmk_model *model, const struct pmk_entry *event,
                                 const char *name)
{
    const struct pmk_field *field = pfm3_field(model, name);
    return field ? (unsigned)pmk_field_take(field->mask, pmk_entry_bits(event)[field->code]) : 0;
}

static inline void pfm3_fill_regmask(pfmlib_regmask_t *mask, uint64_t numbers)
{
    *mask = (pfmlib_regmask_t){{0}};
    for (; numbers; numbers &= numbers - 1)
        pfm_regmask_set(mask, (unsigned)pmk_lowest_bit(numbers));
}

#endif
