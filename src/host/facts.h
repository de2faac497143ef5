/* What planning and counting need to know of a machine. Each call reads it anew. */
#ifndef PMK_HOST_FACTS_H
#define PMK_HOST_FACTS_H

#include "host/host.h"

#include <pmukit/host.h>

/* Whether the identity was given with no recording: the files then tell of another machine. */
static inline bool pmk_host_is_imagined(const struct pmk_host *host)
{
    return host->assumed && !host->root;
}

/* 1, 0 or PMK_HOST_UNKNOWN, which is also the answer for an imagined machine. */
int pmk_host_smt(const struct pmk_host *host);
int pmk_host_nmi_watchdog(const struct pmk_host *host);

/* The core's general counters that Linux is set to give to no event. Where it has the setting
 * allow_tsx_force_abort, transactions need counter 3. */
uint32_t pmk_host_withheld_counters(const struct pmk_host *host);

/* kernel.perf_event_paranoid, or PMK_HOST_UNKNOWN. */
int pmk_host_paranoid(const struct pmk_host *host);

/* Whether the machine is known to be virtual. */
bool pmk_host_is_guest(const struct pmk_host *host);

/* Whether the kernel has a driver for the CPU's own counters. */
bool pmk_host_has_core_pmu(const struct pmk_host *host);

/* What this process may do. On a recorded machine it is an ordinary user with no filter. */
struct pmk_rights {
    bool privileged; /* perf_event_paranoid does not bind it */
    bool filtered;   /* it runs under a seccomp filter, as in most containers */
};
struct pmk_rights pmk_host_rights(const struct pmk_host *host);

/* The counters that an x86 reports through CPUID, as sets of bits. */
struct pmk_counter_sets {
    uint32_t general, fixed;
};

/* False if the CPU does not say, and the model's figures hold: another architecture, an identity
 * that was given, a guest with no PMU, or a hybrid, whose answer depends on the core that asks. */
bool pmk_host_counters(const struct pmk_host *host, struct pmk_counter_sets *counters);

/* Whether an Intel CPU has the architectural PMU: CPUID leaf 0xA reports a version. A recording
 * with no CPUID has it if its kernel drives the CPU's counters. */
bool pmk_host_has_architectural_pmu(const struct pmk_host *host);

/* Bit N is set if CPUID leaf 0xA reports a version, but not the architectural event number N. */
uint32_t pmk_host_denied_events(const struct pmk_host *host);

enum { PMK_MAX_CPUS = 8192, PMK_CPU_LIST_SIZE = 4097 };

struct pmk_cpu_set {
    uint64_t words[PMK_MAX_CPUS / 64];
};

/* Reads a list such as "0-3,8", which may be empty. */
bool pmk_cpu_set_parse(const char *list, struct pmk_cpu_set *set);

static inline bool pmk_cpu_set_has(const struct pmk_cpu_set *set, int cpu)
{
    return cpu >= 0 && cpu < PMK_MAX_CPUS && set->words[cpu / 64] >> cpu % 64 & 1;
}

/* The first CPU of the set from `cpu` on, or -1. */
int pmk_cpu_set_next(const struct pmk_cpu_set *set, int cpu);
int pmk_cpu_set_count(const struct pmk_cpu_set *set);

/* Returns 0 or an errno. */
int pmk_host_online_cpus(const struct pmk_host *host, struct pmk_cpu_set *set);

/* Finds the `events` folder of tracefs, or of debugfs. Returns 0, ENOENT if neither is mounted, or
 * EACCES if this user may not look; `folder` is then the one that was refused. */
enum { PMK_TRACEFS_PATH_SIZE = 256 };
int pmk_host_find_tracefs(const struct pmk_host *host, char folder[PMK_TRACEFS_PATH_SIZE]);

/* The ways out of those two failures. */
#define PMK_HINT_MOUNT_TRACEFS "as root: mount -t tracefs nodev /sys/kernel/tracing"
#define PMK_HINT_OPEN_TRACEFS \
    "run as root, or have root run: mount -o remount,mode=755 /sys/kernel/tracing"

/* The work behind the calls of <pmukit/host.h>. */
void pmk_host_describe(const struct pmk_host *host, pmk_host_info *info);
bool pmk_host_find_obstacle(const struct pmk_host *host, int index, pmk_obstacle *obstacle);
pmk_status pmk_host_write_recording(const struct pmk_host *host, const char *folder,
                                    pmk_error *error);

#endif
