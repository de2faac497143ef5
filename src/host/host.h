/* The seam to the machine: the only code that reads CPUID, procfs, sysfs or tracefs.
 * A host is the running machine or one recorded in a folder. Once it is opened, only
 * its count of exhaustions changes. */
#ifndef PMK_HOST_HOST_H
#define PMK_HOST_HOST_H

#include "base/cpu_id.h"

#include <pmukit/base.h>
#include <stdbool.h>

enum { PMK_MAX_CORE_TYPES = 8, PMK_KERNEL_NAME_SIZE = 64 };
enum { PMK_ID_TEXT_SIZE = 64, PMK_IDS_TEXT_SIZE = 256 };

#define PMK_PMU_FOLDER "/sys/bus/event_source/devices"
#define PMK_CPU_FOLDER "/sys/devices/system/cpu"
#define PMK_NODE_FOLDER "/sys/devices/system/node"

/* One kind of core. An Arm machine has one for each MIDR; a hybrid x86 has one identity. */
struct pmk_core_type {
    struct pmk_cpu_id id;
    int first_cpu; /* a CPU of this kind, or -1 if unknown */
};

struct pmk_host {
    char *root;    /* the recorded machine's folder, or NULL for this machine */
    char *cpuinfo; /* stands in for /proc/cpuinfo, or NULL */
    bool assumed;  /* the identity was given, not read */
    size_t core_type_count;
    struct pmk_core_type core_types[PMK_MAX_CORE_TYPES];
    _Atomic uint32_t exhaustions; /* see exhaustion.h */
};

/* Opens this machine or the one recorded in `root`, and reads its identity unless `cpuid` gives
 * it. Each string may be NULL. A machine that cannot be identified has no core types. */
pmk_status pmk_host_open(struct pmk_host *host, const char *root, const char *cpuid,
                         const char *cpuinfo, pmk_error *error);
void pmk_host_close(struct pmk_host *host);

/* Writes an identity the way perf does, which is also how `cpuid` gives it. */
void pmk_host_format_id(const struct pmk_cpu_id *id, char *buffer, size_t size);

/* The same for all of the machine's core types, joined by "+". */
void pmk_host_format_ids(const struct pmk_host *host, char *buffer, size_t size);

/* getenv(), but NULL for an empty value and in a set-uid or otherwise privileged program. */
const char *pmk_host_getenv(const char *name);

/* Reads the machine's file `path` (absolute) without the white space at its end. Returns 0 or an
 * errno; EFBIG if it does not fit. */
int pmk_host_read(const struct pmk_host *host, const char *path, char *buffer, size_t size);

/* The same for /sys/bus/event_source/devices/PMU/FILE. */
int pmk_host_read_pmu(const struct pmk_host *host, const char *pmu, const char *file, char *buffer,
                      size_t size);

/* The kernel PMU's perf_event_attr.type, or -1 if the machine has no such PMU. */
int64_t pmk_host_pmu_type(const struct pmk_host *host, const char *pmu);

/* Reads a file that holds one decimal number, which may be negative. */
bool pmk_host_read_number(const struct pmk_host *host, const char *path, int64_t *value);

/* Returns 0 if the machine has this file or folder, else an errno. */
int pmk_host_probe(const struct pmk_host *host, const char *path);

/* Calls `visit` with each name in a folder but the hidden ones, in no order, until it returns
 * false. Returns 0 or an errno. */
typedef bool pmk_name_visitor(void *state, const char *name);
int pmk_host_list(const struct pmk_host *host, const char *path, pmk_name_visitor *visit,
                  void *state);

/* EAX, EBX, ECX and EDX of a CPUID leaf, live or recorded. False if the machine has no CPUID or it
 * was not recorded. The caller checks that the CPU has the leaf. Slow in a guest, where it
 * traps. */
bool pmk_host_cpuid(const struct pmk_host *host, uint32_t leaf, uint32_t subleaf,
                    uint32_t registers[4]);

#endif
