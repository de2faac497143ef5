/* An open set of counters.
 *
 * An event is counted by one or more slots: one descriptor for each core type, box, thread and CPU.
 * The slots of one kernel group are adjacent, their leader first. */
#ifndef PMK_COUNT_COUNTERS_H
#define PMK_COUNT_COUNTERS_H

#include <pmukit/count.h>
#include <stdbool.h>

/* The kernel refuses a group whose read would pass 16 KiB. */
enum { PMK_MAX_GROUP_SIZE = 1000 };

/* A group's read starts with its size and its two times. Then come the members' values. */
enum { PMK_READ_SIZE, PMK_READ_ENABLED, PMK_READ_RUNNING, PMK_READ_VALUES };

struct pmk_reading {
    uint64_t raw, enabled_ns, running_ns;
};

/* The time that one thread has spent on one list of CPUs. See clocks.c. */
struct pmk_clock {
    uint64_t now_ns, base_ns;
};

struct pmk_slot {
    struct pmk_reading now, base; /* as last read, and as read at the last reset */
    int fd;                       /* or -1 for a time that we measure ourselves */
    int event;    /* or -1 for a slot that is open only for the kernel's sake, or for a clock */
    int thread;   /* its index among the target's threads, or -1 if it counts for a CPU */
    int cpu;      /* or -1 */
    int cgroup;   /* its index among the target's cgroups, or -1 */
    int part_cpu; /* the CPU of its part, which may be another that shares the core or box */
    int part;
    int cpu_list;   /* while opening: the list to which it is limited, or -1 if it misses no CPU */
    uint32_t flags; /* PMK_VALUE_USER_READ, if that is how `now` was read */
    bool evicted;   /* it is pinned, and has lost its counter and with that its count */
    bool drives_clock;
    struct pmk_clock *clock;           /* the one that it drives or that times it, or NULL */
    struct perf_event_mmap_page *page; /* for reads in user space, or NULL */
};

struct pmk_part {
    int cgroup; /* as in pmk_slot */
    int thread_id, cpu;
    char thread_name[16];
};

struct pmk_group {
    size_t first, count; /* of its slots */
    bool software;       /* takes no counter, so it never waits for one */
    bool on_exec;        /* the kernel starts it */
    bool user_readable;
};

struct pmk_counted {
    pmk_value blank;     /* all that is known before a read */
    size_t first, count; /* of its slots in `by_event` */
    int pass;
    char *name;
    pmk_error *error; /* why it has no slots */
};

struct pmk_counters {
    struct pmk_group *groups;
    struct pmk_slot *slots;
    size_t group_count, slot_count;
    struct pmk_counted *events;
    size_t event_count;
    int pass_count, missed_threads;
    struct pmk_clock *clocks;
    size_t clock_count;
    struct pmk_timers *timers; /* or NULL */
    struct pmk_part *parts;
    size_t part_count;
    char **cgroups;
    size_t cgroup_count;
    const struct pmk_slot **by_event; /* sorted by event, then by thread */
    uint64_t *buffer;                 /* for the largest group's read */
    bool counts_lost;                 /* each value is followed by its number of lost samples */
    bool stopped;
    bool lapped; /* the last reading is the new zero, but is kept until the next for its parts */
    struct pmk_reader *reader; /* who may read in user space, or NULL */
};

/* Reads every group into its slots' `now`. Returns 0 or an errno. While a task that inherited a
 * group is half made or half gone, the kernel gives ECHILD, and the read is tried `tries` times. */
int pmk_counters_fetch(pmk_counters *counters, int tries);

/* The leader's descriptor, if the set is one group of software events in the caller's order; or -1.
 * Such events never wait for a counter, so a plain read() of it gives their counts as they are. */
int pmk_counters_software_group(const pmk_counters *counters);

/* Makes the last readings the new zero. */
void pmk_counters_rebase(pmk_counters *counters);

/* Adds what has passed to the slots of the times that we measure, which then run or stand still. */
enum pmk_timer_action { PMK_TIMERS_READ, PMK_TIMERS_START, PMK_TIMERS_STOP };
void pmk_timers_update(pmk_counters *counters, enum pmk_timer_action action);
void pmk_timers_close(struct pmk_timers *timers);

/* Maps the pages of the groups marked `user_readable`, and unmarks those where that fails. */
void pmk_user_reads_open(pmk_counters *counters);
void pmk_user_reads_close(pmk_counters *counters);

/* Reads a group with no system call. False if that cannot be done now, or by this thread. */
bool pmk_user_read(const pmk_counters *counters, const struct pmk_group *group);

/* The bits of config1 by which an event asks to be readable in user space. */
uint64_t pmk_user_read_request(void);

#endif
