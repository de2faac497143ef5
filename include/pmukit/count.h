/* Counting events by name. This needs Linux: elsewhere every call gives PMK_ERR_UNSUPPORTED.
 *
 * One thread at a time may use a set of counters. It must not outlive its context. */
#ifndef PMUKIT_COUNT_H
#define PMUKIT_COUNT_H

#include <pmukit/encode.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_COUNT_EVENTS 10000

typedef struct pmk_counters pmk_counters;

/* Whose events are counted. */
typedef enum pmk_target {
    PMK_TARGET_THREAD = 0,  /* thread `pid` */
    PMK_TARGET_PROCESS = 1, /* every thread of process `pid`, and those that it makes later */
    /* The programs that thread `pid` or its later children execute, with all their descendants.
     * Each counts from its exec on, so starting adds nothing of the caller's own work. Once
     * stopped, such counters cannot start again. */
    PMK_TARGET_COMMAND = 2,
    PMK_TARGET_CPUS = 3,  /* whatever runs on `cpus` */
    PMK_TARGET_CGROUP = 4 /* the tasks of `cgroup` or `cgroups` and those below, on `cpus` */
} pmk_target;

enum {
    /* For a thread or a process: add the threads and processes that it makes from now on. */
    PMK_COUNT_CHILDREN = 1 << 0,
    /* Succeed if any event opens. The others read as not supported or not permitted. */
    PMK_COUNT_PARTIAL = 1 << 1,
    /* Refuse with PMK_ERR_NO_FIT rather than let events take turns on the counters. */
    PMK_COUNT_ONE_PASS = 1 << 2,
    /* Always read through the kernel, even where the counters could be read in user space. */
    PMK_COUNT_NO_USER_READS = 1 << 3,
    /* For a process or a command: leave out the threads and processes that it makes later. A
     * command then needs a `pid`, and is the program that this thread executes next. */
    PMK_COUNT_NO_INHERIT = 1 << 4
};

/* Zero means the default in every field: the calling thread alone. */
typedef struct pmk_count_options {
    size_t size; /* sizeof(pmk_count_options) */
    pmk_target target;
    int32_t pid;        /* default: the caller */
    const char *cpus;   /* a list such as "0-3,8". Default: all that are online */
    const char *cgroup; /* its folder, or its name below the cgroup file system's root */
    /* One number for each event. Events with the same number, other than 0, count together. */
    const int *groups;
    /* A failed open stores here the index of the event at fault, or -1 if no one event is. */
    int *at_fault;
    /* PMK_LEVEL_*, for events that name none. Default: user and kernel, or user alone if that is
     * all that this user may count. */
    uint32_t levels;
    uint32_t flags; /* PMK_COUNT_* */
    /* Several cgroups, in place of `cgroup`. A task that is in two of them counts in both. */
    const char *const *cgroups;
    size_t cgroup_count;
    /* One string or NULL for each event: the kernel's filter for a tracepoint, such as "fd ==
     * 1". */
    const char *const *filters;
} pmk_count_options;

/* Opens `count` events, stopped. `options` may be NULL. An event is opened on each core type of a
 * hybrid CPU, and on each box and package of an uncore unit, and reads as their sum. An uncore
 * event counts for the whole machine whatever the target or, with `cpus`, for the packages of
 * those.
 *
 * The call fails if an event cannot be opened, with one exception. Where this user may count only
 * at user level, an event that happens only in the kernel reads as not permitted, and fails the
 * call only if no other event is left. */
PMK_API pmk_status pmk_counters_open(const pmk_context *context, const char *const *events,
                                     size_t count, const pmk_count_options *options,
                                     pmk_counters **counters, pmk_error *error);

/* Accepts NULL. */
PMK_API void pmk_counters_close(pmk_counters *counters);

/* Stopping keeps the counts, and starting again adds to them.
 *
 * Linux can miss a task that the target is forking at that very moment. If it may be forking,
 * repeat the call a millisecond later. */
PMK_API pmk_status pmk_counters_start(pmk_counters *counters, pmk_error *error);
PMK_API pmk_status pmk_counters_stop(pmk_counters *counters, pmk_error *error);

/* Sets the counts and their times to zero, whether running or stopped. */
PMK_API pmk_status pmk_counters_reset(pmk_counters *counters, pmk_error *error);

typedef enum pmk_value_state {
    PMK_VALUE_COUNTED = 0,
    PMK_VALUE_NOT_COUNTED = 1,   /* it never ran: it got no counter, or its target did not run */
    PMK_VALUE_NOT_SUPPORTED = 2, /* this machine cannot count it; see pmk_counter_info.error */
    PMK_VALUE_NOT_PERMITTED = 3, /* this user may not; likewise */
    PMK_VALUE_ABSENT = 4         /* only in a part: the event has no counter there */
} pmk_value_state;

enum {
    PMK_VALUE_SCALED = 1 << 0,    /* it ran part of the time, so `count` is an estimate */
    PMK_VALUE_USER_ONLY = 1 << 1, /* the kernel's share is missing: this user may not count it */
    PMK_VALUE_MACHINE = 1 << 2,   /* it counts for more than the target, as uncore events do */
    /* It counts on only some of the target's CPUs, such as one core type of a hybrid
     * CPU. Its times are those spent on these. */
    PMK_VALUE_SOME_CORES = 1 << 3,
    PMK_VALUE_USER_READ = 1 << 4, /* it was read in user space, with no system call */
    /* With PMK_VALUE_SCALED: the estimate had to assume that one core type, CPU or thread counts as
     * fast as another. pmk_value_margin() says how far off that may put it. */
    PMK_VALUE_UNCERTAIN = 1 << 5,
    /* The process made threads while it was being attached, and some of them may be left out. */
    PMK_VALUE_INCOMPLETE = 1 << 6,
    /* It is a level at the time of reading, such as a temperature. Do not add up its intervals. */
    PMK_VALUE_SNAPSHOT = 1 << 7,
    /* With PMK_VALUE_MACHINE: it leaves out the packages or boxes that serve none of `cpus`. */
    PMK_VALUE_SOME_PACKAGES = 1 << 8,
    /* It is duration_time, which is the same in every part. Do not add up its parts. */
    PMK_VALUE_WALL_TIME = 1 << 9,
    /* It counts for whole cores. A core's count is in the part of its first CPU. */
    PMK_VALUE_PER_CORE = 1 << 10
};

/* Check `state` first: the counts mean nothing unless it is PMK_VALUE_COUNTED. */
typedef struct pmk_value {
    uint64_t count;      /* `raw`, scaled up to the whole time enabled */
    uint64_t raw;        /* what the counters saw */
    uint64_t enabled_ns; /* both times are sums over threads, CPUs and boxes */
    uint64_t running_ns;
    double scale;     /* count times scale is in `unit`; 1 for a plain count */
    const char *unit; /* "" for a plain count */
    pmk_value_state state;
    uint32_t flags;       /* PMK_VALUE_* */
    uint64_t reserved[2]; /* for the library */
} pmk_value;

/* Writes one value for each event, in the order given, whether running or stopped. Gives
 * PMK_ERR_TOO_SMALL if `capacity` is less than the number of events. */
PMK_API pmk_status pmk_counters_read(pmk_counters *counters, pmk_value *values, size_t capacity,
                                     pmk_error *error);

/* Reads and resets in one step, so that no event falls between two intervals. */
PMK_API pmk_status pmk_counters_lap(pmk_counters *counters, pmk_value *values, size_t capacity,
                                    pmk_error *error);

/* How far `count` may be off, either way, because of what PMK_VALUE_UNCERTAIN says; else 0. Where
 * the event never had a counter on one core type, CPU or thread, this is the share of `count` that
 * stands for that one. It does not cover a program whose own rate changes between turns. */
PMK_API uint64_t pmk_value_margin(const pmk_value *value);

/* What an event gained between two readings with no reset or lap between them. Use this in place of
 * subtracting `count`: an estimate can shrink, so it takes the differences of the raw counts and of
 * the times, and scales those. */
PMK_API pmk_value pmk_value_difference(const pmk_value *later, const pmk_value *earlier);

/* Adds one part's value to a sum of parts, such as a package's. Start `sum` as a copy of the
 * first. */
PMK_API void pmk_value_add(pmk_value *sum, const pmk_value *part);

typedef struct pmk_counters_info {
    size_t size;
    int event_count;
    int pass_count;
    int part_count;
    int missed_threads; /* with PMK_VALUE_INCOMPLETE, the most threads that may be left out */
} pmk_counters_info;

PMK_API pmk_status pmk_counters_get(const pmk_counters *counters, pmk_counters_info *info);

/* A part is the smallest share of the target that is counted by itself:
 *
 *   - for CPUs, a CPU; for cgroups, one cgroup on one CPU;
 *   - for a thread, process or command, a thread that existed when the set was opened, with the
 *     threads and children that it makes later;
 *   - for an uncore event, the CPU that reads the box, with no thread and no cgroup;
 *   - for the user_time and system_time of a process or cgroup, all of it, with no thread or CPU.
 *
 * Parts are sorted by cgroup in the order given, then by thread, then by CPU. */
typedef struct pmk_part_info {
    size_t size;
    int32_t cpu;             /* or -1 */
    int32_t thread;          /* its id, or -1 */
    const char *thread_name; /* when the set was opened, in any bytes; "" if unknown or no thread */
    const char *cgroup;      /* as given, or NULL */
} pmk_part_info;

/* Part number `part` of the set. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_part_get(const pmk_counters *counters, int part, pmk_part_info *info);

/* Splits the values of the last pmk_counters_read() or pmk_counters_lap() by part, and reads
 * nothing anew. Event e of part p is `values[p * event_count + e]`. An event's parts add up to its
 * value, in `count`, `raw` and both times. For that, a part that never got a counter is
 * PMK_VALUE_NOT_COUNTED, but has in `count` what the total assumes for it. */
PMK_API pmk_status pmk_counters_split(const pmk_counters *counters, pmk_value *values,
                                      size_t capacity, pmk_error *error);

typedef struct pmk_counter_info {
    size_t size;
    const char *name;       /* as given */
    const pmk_error *error; /* why it is not supported or not permitted, else NULL */
    int pass; /* from 0. Events of one pass fit on the counters together; passes take turns */
} pmk_counter_info;

/* Event number `event` of the set. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_counter_get(const pmk_counters *counters, int event, pmk_counter_info *info);

#ifdef __cplusplus
}
#endif
#endif
