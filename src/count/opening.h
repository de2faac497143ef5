/* The steps of opening a set of counters, and what they hand to each other:
 *
 *   request.c   encodes each event, once for each core type or box
 *   passes.c    has the planner sort the encodings into passes
 *   grouping.c  sorts the encodings of a pass into planned groups
 *   trial.c     defers the events for which other programs leave no counter
 *   attach.c    opens each planned group on the target's threads, or on CPUs
 *   cpus.c      chooses those CPUs
 *   group.c     opens a planned group on one thread or CPU, as a kernel group
 *   kernel.c    opens one descriptor, settling for less where the kernel demands it
 *   explain.c   says why that failed
 *   clocks.c    times the threads on each core type, for the estimates
 *
 * The kernel has the last word on what fits. An event that it refuses to add to a group is
 * deferred: it is planned again, for a later pass. */
#ifndef PMK_COUNT_OPENING_H
#define PMK_COUNT_OPENING_H

#include "base/perf_types.h"
#include "count/counters.h"
#include "count/target.h"

#include <linux/perf_event.h>
#include <pmukit/plan.h>

/* What a sampler adds to the options for counting. */
struct pmk_sampling {
    uint64_t period; /* 0 for the event string's, which is then stored here */
    bool is_frequency;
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
    size_t dropped_count; /* of the core types that turned out to lack it */
    /* The head of the caller's group: the first of the events that must count together with this
     * one. Only the head's `open`, `leader_flags` and `progress` are used, and they stand for
     * all. */
    int head;
    bool grouped;
    size_t open;           /* descriptors in the pass that is being opened */
    uint32_t leader_flags; /* pinned and exclusive, which only a group's leader may carry */
    enum pmk_progress progress;
    bool kernel_only; /* it happens only in the kernel, and this user may not count there */
    int tool;         /* PMK_TOOL_* for a time that we measure ourselves, else 0 */
};

/* One encoding of an event, or a helper that the kernel needs beside the events. */
struct pmk_member {
    pmk_perf perf;
    const pmk_encoding *encoding; /* the plan's copy; NULL for a helper of ours */
    size_t index;                 /* of the original among the opening's encodings */
    int pmu;                      /* whose counter it takes */
    int event;                    /* or -1 for a helper; a clock's is past the caller's events */
    int next;                     /* in its group, or -1 */
    bool user_only;               /* `perf` was cut down to what this user may count */
};

#define PMK_DUMMY_MEMBER ((struct pmk_member){.perf = PMK_DUMMY_EVENT, .event = -1})

/* On which of its PMU's CPUs a group that counts for the whole machine is opened. */
enum pmk_spread { PMK_ON_EACH_CPU, PMK_ONCE_PER_PACKAGE, PMK_ON_FIRST_CPU };

/* The members that make up one kernel group on each thread or CPU. */
struct pmk_planned_group {
    int pmu;            /* -1 for software events, which may join each other whatever their PMU */
    uint32_t core_type; /* the PMU's type in a generic event's config */
    int cpu;            /* from `cpu=`, or -1 */
    int only_head;      /* the one group of the caller's that may be in it, or -1 for any */
    uint32_t leader_flags;
    const char *cpus; /* the PMU's, or NULL for all */
    bool machine;     /* counts on `cpus` for the whole machine, whatever the target */
    enum pmk_spread spread;
    int cpu_list;  /* as in pmk_slot */
    bool per_core; /* a member counts for whole cores */
    int first, last, size;
};

/* Whether it counts on every CPU that the target may use. */
static inline bool pmk_counts_everywhere(const struct pmk_planned_group *planned)
{
    return !planned->machine && planned->cpu_list < 0;
}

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
    struct pmk_host machine; /* the running one, which notes if its topology could not be read */
    pmk_counters *counters;
    size_t group_capacity, slot_capacity;
    struct pmk_pending_event *pending;
    pmk_encoding *encodings;
    bool
        *dropped; /* for each encoding: its core type lacks the event, which counts on the others */
    size_t encoding_count, encoding_capacity;
    struct pmk_cpu_set *cpu_lists; /* each core type's CPUs, and each `cpu=` */
    size_t cpu_list_count, cpu_list_capacity;
    size_t trial_count;
    struct pmk_cpu_set held_cpus; /* where a trial has found counters held */
    bool has_held_cpus;
    int at_fault;
    pmk_error *error; /* never NULL */
};

/* How one descriptor is opened. */
struct pmk_open_args {
    int pid, cpu;
    int thread, cgroup_number, cpu_list; /* as in pmk_slot */
    int group_fd;                        /* -1 for a leader */
    uint32_t leader_flags;
    bool cgroup;  /* `pid` is the cgroup's descriptor */
    bool inherit; /* by new threads at least */
    bool on_exec;
    bool check_leader; /* have the driver count a stopped leader when it checks that a group fits */
    bool user_readable;
};

#define PMK_NO_ARGS          \
    ((struct pmk_open_args){ \
        .pid = -1, .cpu = -1, .thread = -1, .cgroup_number = -1, .cpu_list = -1, .group_fd = -1})

/* pmk_counters_open(), for sampling too. */
pmk_status pmk_counters_make(const pmk_context *context, const char *const *events, size_t count,
                             const pmk_count_options *options, struct pmk_sampling *sampling,
                             pmk_counters **counters, pmk_error *error);

/* Encodes the events, and sets `pending` and `encodings`. */
pmk_status pmk_request_events(struct pmk_opening *opening, const char *const *events);

/* Deals with the failure that the opening's error describes. Gives PMK_OK if the set can do
 * without the event, which then reads as not supported or not permitted. */
pmk_status pmk_give_up_event(struct pmk_opening *opening, int event);

/* Leaves out one encoding of an event, if it is one core type's and another core type is left. */
bool pmk_drop_core_type(struct pmk_opening *opening, int event, size_t encoding);

/* Plans and opens every event. */
pmk_status pmk_open_passes(struct pmk_opening *opening);

/* Adds a placement of the plan to the pass. `member` has its event and index. False for want of
 * memory, as is the next. */
bool pmk_add_placement(struct pmk_opening *opening, struct pmk_pass *pass,
                       const pmk_placement *placement, struct pmk_member member, int event);

/* Adds a software event that counts only while its thread is on `cpu`. */
bool pmk_add_on_cpu(struct pmk_pass *pass, int cpu, struct pmk_member member);

/* Marks the events that count on only some CPUs, and opens the clocks that estimates need. */
pmk_status pmk_open_clocks(struct pmk_opening *opening);

/* Adds the slots of duration_time, user_time and system_time. */
pmk_status pmk_open_timers(struct pmk_opening *opening);

/* Numbers the parts, and sets each slot's. */
pmk_status pmk_find_parts(struct pmk_opening *opening);

/* Opens one pass, but for the events that fail or are deferred. */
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

/* Whether counting at user level alone would always give 0. */
bool pmk_is_kernel_only(const struct pmk_member *member);

/* These set the opening's error. */
void pmk_explain_open(struct pmk_opening *opening, const struct pmk_member *member,
                      const struct pmk_open_args *args, int failure);
void pmk_explain_filter(struct pmk_opening *opening, const struct pmk_member *member,
                        const char *filter, int number);
void pmk_explain_kernel_only(struct pmk_opening *opening, int event);

#endif
