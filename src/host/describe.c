/* The summary of a machine that pmk_host_get() gives. */
#include "base/bits.h"
#include "host/facts.h"
#include "host/internal.h"

#include <string.h>

/* These strings come from files that anybody may have written, and are shown to people. */
static void copy_printable(char *buffer, size_t size, const char *text)
{
    size_t length = 0;
    for (; text[length] && length < size - 1; length++)
        buffer[length] = (char)(text[length] >= ' ' && text[length] <= '~' ? text[length] : '?');
    buffer[length] = '\0';
}

static bool find_cpu_name(void *state, const char *key, const char *value)
{
    static const char keys[][12] = {"model name", "cpu", "cpu model", "uarch"};
    pmk_host_info *info = state;
    for (size_t i = 0; i < PMK_COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            copy_printable(info->cpu_name, sizeof info->cpu_name, value);
    return !*info->cpu_name;
}

static void describe_cpus(const struct pmk_host *host, pmk_host_info *info)
{
    struct pmk_cpu_set online;
    struct pmk_counter_sets counters;
    bool counted = pmk_host_counters(host, &counters);
    info->counters = counted ? pmk_bit_count(counters.general) : PMK_HOST_UNKNOWN;
    info->fixed_counters = counted ? pmk_bit_count(counters.fixed) : PMK_HOST_UNKNOWN;
    info->cpu_count = PMK_HOST_UNKNOWN;
    if (!pmk_host_online_cpus(host, &online)) {
        info->cpu_count = pmk_cpu_set_count(&online);
        pmk_host_read(host, PMK_CPU_FOLDER "/online", info->online_cpus, sizeof info->online_cpus);
    }
    pmk_host_format_ids(host, info->cpuid, sizeof info->cpuid);
    if (!host->assumed)
        pmk_host_scan(host, "/proc/cpuinfo", find_cpu_name, info);
}

void pmk_host_describe(const struct pmk_host *host, pmk_host_info *info)
{
    *info = (pmk_host_info){
        .size = sizeof *info,
        .flags = (host->root ? PMK_HOST_RECORDED : 0) | (host->assumed ? PMK_HOST_ASSUMED : 0) |
                 (pmk_host_is_guest(host) ? PMK_HOST_GUEST : 0) |
                 (pmk_host_has_core_pmu(host) ? PMK_HOST_CORE_PMU : 0) |
                 (pmk_host_rights(host).privileged ? PMK_HOST_PRIVILEGED : 0),
        .paranoid = pmk_host_paranoid(host),
        .smt = pmk_host_smt(host),
        .nmi_watchdog = pmk_host_nmi_watchdog(host),
    };
    describe_cpus(host, info);
    char release[sizeof info->kernel];
    pmk_host_read(host, "/proc/sys/kernel/osrelease", release, sizeof release);
    copy_printable(info->kernel, sizeof info->kernel, release);
}
