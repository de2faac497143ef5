/* The machine's settings, and this process's rights on it. */
#include "host/facts.h"

#include "base/bits.h"
#include "base/text.h"
#include "host/internal.h"

#include <errno.h>

enum { CAPABILITY_SYS_ADMIN = 21, CAPABILITY_PERFMON = 38 };

static int read_switch(const struct pmk_host *host, const char *path)
{
    int64_t value;
    if (pmk_host_is_imagined(host) || !pmk_host_read_number(host, path, &value))
        return PMK_HOST_UNKNOWN;
    return value != 0;
}

int pmk_host_smt(const struct pmk_host *host)
{
    return read_switch(host, PMK_CPU_FOLDER "/smt/active");
}

int pmk_host_nmi_watchdog(const struct pmk_host *host)
{
    return read_switch(host, "/proc/sys/kernel/nmi_watchdog");
}

uint32_t pmk_host_withheld_counters(const struct pmk_host *host)
{
    return read_switch(host, PMK_PMU_FOLDER "/cpu/allow_tsx_force_abort") == 0 ? 1U << 3 : 0;
}

int pmk_host_paranoid(const struct pmk_host *host)
{
    int64_t level;
    bool known = pmk_host_read_number(host, "/proc/sys/kernel/perf_event_paranoid", &level);
    return known && level > INT32_MIN && level <= INT32_MAX ? (int)level : PMK_HOST_UNKNOWN;
}

static bool find_hypervisor_flag(void *state, const char *key, const char *value)
{
    if (strcmp(key, "flags") != 0)
        return true;
    *(bool *)state = strstr(value, "hypervisor") != NULL;
    return false;
}

bool pmk_host_is_guest(const struct pmk_host *host)
{
    uint32_t features[4];
    if (pmk_host_cpuid(host, 1, 0, features))
        return features[2] >> 31;
    bool flagged = false;
    pmk_host_scan(host, "/proc/cpuinfo", find_hypervisor_flag, &flagged);
    return flagged || !pmk_host_probe(host, "/sys/hypervisor/type");
}

struct core_search {
    const struct pmk_host *host;
    bool found;
};

static bool find_core_pmu(void *state, const char *name)
{
    struct core_search *search = state;
    char list[PMK_CPU_LIST_SIZE];
    search->found = strcmp(name, "cpu") == 0 || strcmp(name, "cpum_cf") == 0 ||
                    !pmk_host_read_pmu(search->host, name, "cpus", list, sizeof list);
    return !search->found;
}

bool pmk_host_has_core_pmu(const struct pmk_host *host)
{
    struct core_search search = {host, false};
    pmk_host_list(host, PMK_PMU_FOLDER, find_core_pmu, &search);
    return search.found;
}

static bool read_status_line(void *state, const char *key, const char *value)
{
    struct pmk_rights *rights = state;
    uint64_t set;
    if (strcmp(key, "CapEff") == 0 && pmk_parse_number(value, strlen(value), 16, &set))
        rights->privileged = (set >> CAPABILITY_SYS_ADMIN | set >> CAPABILITY_PERFMON) & 1;
    else if (strcmp(key, "Seccomp") == 0)
        rights->filtered = strcmp(value, "2") == 0;
    return true;
}

/* The first user namespace maps every id, and only capabilities held there count for perf. */
static bool in_first_user_namespace(const struct pmk_host *host)
{
    char map[128];
    int failure = pmk_host_read(host, "/proc/self/uid_map", map, sizeof map);
    return failure == ENOENT || strstr(map, " 4294967295");
}

struct pmk_rights pmk_host_rights(const struct pmk_host *host)
{
    struct pmk_rights rights = {false, false};
    if (!host->root)
        pmk_host_scan(host, "/proc/self/status", read_status_line, &rights);
    rights.privileged = rights.privileged && in_first_user_namespace(host);
    return rights;
}

int pmk_host_find_tracefs(const struct pmk_host *host, char folder[PMK_TRACEFS_PATH_SIZE])
{
    static const char mounts[][32] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    int result = ENOENT;
    folder[0] = '\0';
    for (size_t i = 0; i < PMK_COUNT_OF(mounts) && result; i++) {
        char path[PMK_TRACEFS_PATH_SIZE];
        struct pmk_text text = pmk_text_start(path, sizeof path);
        pmk_text_addf(&text, "%s/events", mounts[i]);
        int failure = pmk_host_probe(host, path);
        if (!failure || (result == ENOENT && (failure == EACCES || failure == EPERM))) {
            memcpy(folder, path, text.length + 1);
            result = failure ? EACCES : 0;
        }
    }
    return result;
}
