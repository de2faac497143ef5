/* The context's machine: what it is, what stands between this user and counting, and recording it.
 *
 * These calls read the machine each time, so they are for reports and set-up, not for hot paths. */
#ifndef PMUKIT_HOST_H
#define PMUKIT_HOST_H

#include <pmukit/encode.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_HOST_UNKNOWN INT32_MIN

enum {
    PMK_HOST_RECORDED = 1 << 0,  /* it is replayed from a folder */
    PMK_HOST_ASSUMED = 1 << 1,   /* its identity was given, not read */
    PMK_HOST_GUEST = 1 << 2,     /* it is known to be a virtual machine */
    PMK_HOST_CORE_PMU = 1 << 3,  /* its kernel drives the CPU's counters */
    PMK_HOST_PRIVILEGED = 1 << 4 /* this process is exempt from perf_event_paranoid */
};

/* A number that the machine does not give is PMK_HOST_UNKNOWN, and such a string is empty. */
typedef struct pmk_host_info {
    size_t size;
    uint32_t flags;       /* PMK_HOST_* */
    int32_t paranoid;     /* kernel.perf_event_paranoid */
    int32_t smt;          /* 1 if a core runs several threads, else 0 */
    int32_t nmi_watchdog; /* 1 if it holds a counter, else 0 */
    int32_t cpu_count;    /* online */
    /* As the CPU reports them, which in a guest may be fewer than the model has. */
    int32_t counters;
    int32_t fixed_counters;
    int32_t reserved;
    char cpuid[256]; /* as pmk_context_options.cpuid takes it; kinds of core are joined by + */
    char cpu_name[128];
    char kernel[128];       /* its release */
    char online_cpus[1024]; /* such as "0-3,8" */
} pmk_host_info;

PMK_API pmk_status pmk_host_get(const pmk_context *context, pmk_host_info *info);

/* The constants that metrics need. Each is PMK_HOST_UNKNOWN, and never 0, if the machine does not
 * give it. A machine that is given by its CPU's identity alone gives none. */
typedef struct pmk_topology {
    size_t size;
    int64_t smt_on;   /* 1 if a core runs several threads, else 0 */
    int64_t cpus;     /* online */
    int64_t packages; /* that have an online CPU */
    int64_t cores;    /* the same, in the whole machine */
    int64_t tsc_hz;   /* the frequency of an x86's time-stamp counter */
    int64_t slots;    /* the operations that an Arm core can issue in a cycle */
} pmk_topology;

PMK_API pmk_status pmk_topology_get(const pmk_context *context, pmk_topology *topology);

/* Sets `count` to the number of boxes that the kernel exports for an uncore unit, which is named as
 * in perf's `cha/.../`. On Intel, each package has that many. It is PMK_HOST_UNKNOWN if the machine
 * has no sysfs, or is given by its CPU's identity alone. */
PMK_API pmk_status pmk_box_count(const pmk_context *context, const char *unit, int32_t *count);

/* Where a CPU is, in the kernel's numbers, which perf prints as S0-D0-C1 and N0. They may have
 * gaps, and a core's or die's is unique only in its package. Each may be PMK_HOST_UNKNOWN. */
typedef struct pmk_cpu_info {
    size_t size;
    int32_t cpu;
    int32_t core;
    int32_t die; /* 0 where the kernel knows the package but no dies */
    int32_t package;
    int32_t node;         /* NUMA */
    int32_t first_thread; /* the lowest online CPU of the same core */
} pmk_cpu_info;

/* The first online CPU whose number is `cpu` or more. PMK_ERR_ARGUMENT if there is none. */
PMK_API pmk_status pmk_cpu_get(const pmk_context *context, int cpu, pmk_cpu_info *info);

/* Something that keeps this user from counting some events. */
typedef struct pmk_obstacle {
    size_t size;
    /* Stable: "no-perf-events", "no-sysfs", "no-core-pmu", "paranoid", "seccomp", "no-tracefs",
     * "tracefs-denied" or "nmi-watchdog". Later releases may add more. */
    char name[32];
    char message[256]; /* what cannot be counted, and why */
    char hint[256];    /* the way out */
} pmk_obstacle;

/* Obstacle number `index`, the gravest first. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_obstacle_get(const pmk_context *context, int index, pmk_obstacle *obstacle);

/* Linux drops the bits that a driver does not know, and counts the event that is left. This gives
 * PMK_ERR_UNSUPPORTED, and says which bits and why, if it would do so to `encoding`. It does the
 * same for a power domain that the machine lacks. Counting and sampling check every event; a
 * program that calls perf_event_open itself should too. */
PMK_API pmk_status pmk_check_bits(const pmk_context *context, const pmk_encoding *encoding,
                                  pmk_error *error);

/* Records the machine in `folder`, for pmk_context_options.host. The folder must be new, empty or
 * an earlier recording, which is replaced only once the new one is whole. */
PMK_API pmk_status pmk_host_record(const pmk_context *context, const char *folder,
                                   pmk_error *error);

enum {
    PMK_SCAN_PMUS = 1 << 0,       /* the PMUs in sysfs, with their named events */
    PMK_SCAN_TRACEPOINTS = 1 << 1 /* every subsystem of tracepoints */
};

/* The kernel's own PMUs and tracepoints are looked up when a string names them. This adds all of
 * them to what can be walked. The PMUs come last, flagged PMK_PMU_FROM_KERNEL. Each subsystem of
 * tracepoints becomes a further event of the PMU `perf`, with its tracepoints as unit masks.
 *
 * It may be called again, and from any thread. Where tracefs cannot be read, the PMUs are still
 * added and the error says why. */
PMK_API pmk_status pmk_kernel_scan(const pmk_context *context, uint32_t what, pmk_error *error);

#ifdef __cplusplus
}
#endif
#endif
