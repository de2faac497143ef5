/* From encoded events to counters, register values and passes. Nothing here opens a counter.
 *
 * A pass is a set of events that the hardware can count at the same time. A plan has the fewest
 * passes that the planner could find, and says whether it proved that there are no fewer. */
#ifndef PMUKIT_PLAN_H
#define PMUKIT_PLAN_H

#include <pmukit/encode.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_PLAN_EVENTS 10000
#define PMK_NO_COUNTER (-1)
#define PMK_ADDRESS_UNKNOWN (-1)

/* A plan never changes once made, so threads may share it. It must not outlive its context. */
typedef struct pmk_plan pmk_plan;

enum {
    /* Refuse with PMK_ERR_NO_FIT, and name a smallest conflict, rather than use a second pass. */
    PMK_PLAN_ONE_PASS = 1 << 0,
    /* Plan for the model's hardware with no operating system, even if the machine has the PMU:
     * ignore its SMT state, counter count and NMI watchdog, and what Linux would refuse. */
    PMK_PLAN_BARE = 1 << 1,
    /* Of a pass's placements, take the one whose list of counters, in the order of the events,
     * sorts first. Otherwise fixed counters are preferred. */
    PMK_PLAN_LOWEST = 1 << 2,
    /* These overrule what the machine says. With no machine, SMT is on and the watchdog off. */
    PMK_PLAN_SMT_ON = 1 << 3,
    PMK_PLAN_SMT_OFF = 1 << 4,
    PMK_PLAN_WATCHDOG_ON = 1 << 5,
    PMK_PLAN_WATCHDOG_OFF = 1 << 6,
    /* Use only passes that Linux accepts, even for a PMU that the machine lacks. */
    PMK_PLAN_LINUX = 1 << 7
};

/* Zero means the default in every field. */
typedef struct pmk_plan_options {
    size_t size; /* sizeof(pmk_plan_options) */
    /* Counters to leave alone, on every PMU: bit n, or PMK_FIXED_COUNTER(n). */
    uint64_t unavailable;
    /* One number for each event. Events with the same number, other than 0, share a pass.
     * Give one to the core types of an event whose counts are to be added up. */
    const int *groups;
    /* One byte for each event. PMK_ERR_NO_FIT sets those of the conflict to 1, the rest to 0. */
    unsigned char *conflict;
    /* What messages call each event. Default: its qualified string. */
    const char *const *names;
    uint64_t flags; /* PMK_PLAN_* */
    /* The addresses of shared registers to leave alone, on every PMU, such as an offcore register.
     * An event that needs one takes an equivalent code if it has one. */
    const int64_t *unavailable_registers;
    size_t unavailable_register_count;
} pmk_plan_options;

/* Plans `count` events, which may belong to any PMUs. An event given twice takes two counters.
 * The machine's SMT state, counter count and watchdog are read once for each context.
 * `options` may be NULL. Gives PMK_ERR_ARGUMENT for no events, PMK_ERR_LIMIT for more than
 * PMK_MAX_PLAN_EVENTS, and PMK_ERR_NO_FIT for an event or a group that fits in no pass. */
PMK_API pmk_status pmk_plan_new(const pmk_context *context, const pmk_encoding *events,
                                size_t count, const pmk_plan_options *options, pmk_plan **plan,
                                pmk_error *error);

/* Frees a plan and everything that it handed out. Accepts NULL. */
PMK_API void pmk_plan_free(pmk_plan *plan);

typedef struct pmk_plan_info {
    size_t size;
    int pass_count;
    int least_passes;    /* no plan has fewer; equal to pass_count if that is proved least */
    int placement_count; /* the events, and the leaders that the planner added */
} pmk_plan_info;

PMK_API pmk_status pmk_plan_get(const pmk_plan *plan, pmk_plan_info *info);

enum {
    PMK_PLACED_LEADER = 1 << 0,    /* starts a kernel group, which runs up to the next leader */
    PMK_PLACED_FIXED = 1 << 1,     /* is on fixed counter `counter` - 32 */
    PMK_PLACED_REWRITTEN = 1 << 2, /* has another code than was given, which counts the same */
    PMK_PLACED_FREE = 1 << 3       /* competes for nothing, so it could count in every pass */
};

/* Where one event counts. */
typedef struct pmk_placement {
    size_t size;
    /* What to open or program: the plan's own copy. Its name stays as given. PMK_PERF_PINNED and
     * PMK_PERF_EXCLUSIVE move to its group's leader, which alone may have them. */
    const pmk_encoding *encoding;
    int event; /* its index among the events, or -1 for a leader that the planner added */
    int pass;
    int pmu;        /* whose counter it takes: for the kernel's generic events, a core PMU */
    int counter;    /* the hardware's number, 32 + n for fixed counter n, or PMK_NO_COUNTER */
    uint32_t flags; /* PMK_PLACED_* */
    int register_count;
    int64_t counter_address; /* of the register that holds the count, or PMK_ADDRESS_UNKNOWN */
    char counter_name[32];   /* of that register, or "" */
} pmk_placement;

/* Placement number `index`. They are sorted by pass, then by kernel group, then in the order in
 * which Linux must be given a group's members. A pass has one kernel group for each PMU that has
 * counters to share out. An event that needs no counter, such as a software event, follows the
 * events that it was grouped with; if there are none, it leads a group in the first pass. */
PMK_API pmk_status pmk_placement_get(const pmk_plan *plan, int index, pmk_placement *placement);

typedef struct pmk_register_info {
    size_t size;
    int64_t address; /* an MSR, an SPR or the like; or PMK_ADDRESS_UNKNOWN */
    uint64_t value;
    char name[32];
} pmk_register_info;

/* Register number `n` of a placement, its event select first. A register that several events of a
 * pass share is listed for each, with the same value: the one that serves them all. */
PMK_API pmk_status pmk_register_get(const pmk_plan *plan, int index, int n,
                                    pmk_register_info *info);

#ifdef __cplusplus
}
#endif
#endif
