/* The steps of opening a set of counters, and what they hand to each other:
 *
 *   request.c  encodes each event into encodings, one for each core type or box
 *   passes.c   has the planner sort the encodings into passes, and a pass into groups
 *   trial.c    thins out a group for which other programs leave too few counters
 *   attach.c   finds the threads or CPUs on which to open each group
 *   group.c    opens a group on one of them, as a kernel group
 *   kernel.c   opens one descriptor, settling for less where the kernel demands it
 *   explain.c  says why that failed
 *
 * The kernel has the last word on what fits. What it turns away is planned again, for later
 * passes. */
#ifndef PMK_COUNT_OPENING_H
#define PMK_COUNT_OPENING_H

#include "count/counters.h"
#include "count/target.h"

#include <linux/perf_event.h>
#include <pmukit/plan.h>

/* What a sampler adds to the options for counting. */
struct pmk_sampling {
    uint64_t period; /* 0 for the event string's, which is then stored here */
    bool is_frequency;
    bool chain;
    uint32_t wakeup;
    /* Says what the records hold. `sampler` is passed on to it. */
    void (*set_attr)(const void *sampler, struct perf_event_attr *attr);
    const void *sampler;
};

/* Counts nothing, but keeps its times. Any user may open it. */
#define PMK_DUMMY_EVENT                           \
    ((pmk_perf){.type = PERF_TYPE_SOFTWARE,       \
                .config = PERF_COUNT_SW_DUMMY,    \
                .flags = PMK_PERF_EXCLUDE_KERNEL, \
                .cpu = -1})

enum pmk_progress { PMK_WAITING, PMK_DEFERRED, PMK_SETTLED };

/* An event while it is being opened. */
struct pmk_pending_event {
    size_t first_encoding, encoding_count;
    struct pmk_cpu_set
        *cpus; /* where its encodings count, if one of them does not count everywhere */
    /* The first of the events that must count together with this one. Only that event's `open`,
     * `leader_flags` and `progress` are used, and they stand for all. */
    int head;
    bool grouped;
    size_t open;           /* descriptors in the pass that is being opened */
    uint32_t leader_flags; /* pinned and exclusive, which only a group's leader may carry */
    enum pmk_progress progress;
    bool kernel_only; /* it happens only in the kernel, and this user may not count there */
};

/* One part, or a helper that the kernel needs beside the encodings. */
struct pmk_member {
    pmk_perf perf;
    const pmk_encoding *encoding; /* NULL for a helper of ours */
    int event;                    /* or -1 for a helper */
    int next;                     /* in its group, or -1 */
    bool user_only;               /* `perf` was cut down to what this user may count */
};

#define PMK_DUMMY_MEMBER ((struct pmk_member){.perf = PMK_DUMMY_EVENT, .event = -1})

/* The members that make up one kernel group. */
struct pmk_planned_group {
    int pmu;            /* -1 for software events, which may join each other whatever their PMU */
    uint32_t core_type; /* the PMU's type in a generic event's config */
    int cpu;            /* from `cpu=`, or -1 */
    uint32_t leader_flags;
    const char *cpus; /* the PMU's, or NULL for all */
    bool machine;     /* counts on `cpus` for the whole machine, whatever the target */
    bool everywhere;  /* counts on every CPU that the target may use */
    int first, last, size;
};

struct pmk_pass {
    struct pmk_planned_group *groups;
    struct pmk_member *members;
    size_t count, capacity, member_count, member_capacity;
};

struct pmk_opening {
    const pmk_context *context;
    pmk_count_options options;
    struct pmk_sampling *sampling; /* or NULL */
    struct pmk_targets targets;
    pmk_counters *counters;
    size_t group_capacity, slot_capacity;
    struct pmk_pending_event *pending;
    pmk_encoding *encodings;
    size_t encoding_count, encoding_capacity;
    int pass_count;
    bool needs_zeroing; /* a group has run while it was being built */
    int at_fault;
    pmk_error *error; /* never NULL */
};

/* How one descriptor is opened. */
struct pmk_open_args {
    int pid, cpu;
    int thread;   /* as in pmk_slot */
    int group_fd; /* -1 for a leader */
    uint32_t leader_flags;
    bool cgroup;  /* `pid` is the cgroup's descriptor */
    bool inherit; /* by new threads at least */
    bool on_exec;
    bool running; /* from the start */
    bool user_readable;
};

/* pmk_counters_open(), for sampling too. */
pmk_status pmk_counters_make(const pmk_context *context, const char *const *events, size_t count,
                             const pmk_count_options *options, struct pmk_sampling *sampling,
                             pmk_counters **counters, pmk_error *error);

/* Encodes the events, and sets `pending` and `encodings`. */
pmk_status pmk_request_events(struct pmk_opening *opening, const char *const *events);

/* Deals with the failure that the opening's error describes. Gives PMK_OK if the set can do
 * without the event, which then reads as not supported or not permitted. */
pmk_status pmk_give_up_event(struct pmk_opening *opening, int event);

/* Plans and opens every event. */
pmk_status pmk_open_passes(struct pmk_opening *opening);

/* Opens one pass, but for the events that fail or that the kernel turns away. */
pmk_status pmk_attach(struct pmk_opening *opening, struct pmk_pass *pass);

/* Closes the slots and groups from these on. */
void pmk_detach(pmk_counters *counters, size_t slot_count, size_t group_count);

/* Gives a descriptor, or minus the errno. What it had to settle for is kept in `member`. */
int pmk_kernel_open(struct pmk_opening *opening, struct pmk_member *member,
                    const struct pmk_open_args *args);

/* Opens and closes it, to see whether that can be done. Gives 0 or an errno. */
int pmk_kernel_try(struct pmk_opening *opening, struct pmk_member member,
                   const struct pmk_open_args *args);

bool pmk_may_count_in_kernel(const struct pmk_opening *opening, struct pmk_open_args args);

/* Whether an event needs no counter. */
bool pmk_is_software(const pmk_perf *perf);

/* Whether counting at user level alone would always give 0. */
bool pmk_is_kernel_only(const struct pmk_member *member);

/* Whether it counts time, which it does at every level whatever it is told. */
bool pmk_is_clock(const pmk_perf *perf);

/* These set the opening's error. */
void pmk_explain_open(struct pmk_opening *opening, const struct pmk_member *member,
                      const struct pmk_open_args *args, int failure);
void pmk_explain_kernel_only(struct pmk_opening *opening, int event);

#endif
