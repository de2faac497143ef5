/* What stands between this user and counting, and the way round each. */
#include "base/text.h"
#include "host/facts.h"

#include <errno.h>
#include <stdio.h>

/* Passes over `skip` obstacles and keeps the next. */
struct search {
    const struct pmk_host *host;
    int skip;
    pmk_obstacle *found;
};

static void report(struct search *search, const char *name, const char *message, const char *hint)
{
    if (search->skip-- != 0)
        return;
    pmk_obstacle *found = search->found;
    snprintf(found->name, sizeof found->name, "%s", name);
    snprintf(found->message, sizeof found->message, "%s", message);
    snprintf(found->hint, sizeof found->hint, "%s", hint);
}

/* False if nothing at all can be counted. */
static bool check_kernel(struct search *search)
{
    const struct pmk_host *host = search->host;
#ifndef __linux__
    if (!host->root) {
        report(search, "no-perf-events", "counting needs Linux",
               "encoding and planning work here; count on a Linux machine");
        return false;
    }
#endif
    bool has_sysfs = !pmk_host_probe(host, PMK_PMU_FOLDER);
    if (!has_sysfs && !pmk_host_probe(host, "/proc/sys/kernel/osrelease") &&
        pmk_host_paranoid(host) == PMK_HOST_UNKNOWN) {
        report(search, "no-perf-events", "this kernel has no perf events, so it can count nothing",
               "use a kernel built with CONFIG_PERF_EVENTS");
        return false;
    }
    if (!has_sysfs)
        report(search, "no-sysfs",
               "there is no " PMK_PMU_FOLDER ", so uncore, energy and hybrid PMUs cannot be found",
               "as root: mount -t sysfs sysfs /sys");
    else if (pmk_host_has_core_pmu(host))
        return true;
    else if (pmk_host_is_guest(host))
        report(search, "no-core-pmu",
               "this virtual machine has no hardware PMU, so cycles and the CPU's other events "
               "cannot be counted; software events, tracepoints and breakpoints can",
               "have the hypervisor expose the PMU (QEMU: -cpu host,pmu=on), or use bare metal");
    else
        report(search, "no-core-pmu",
               "the kernel drives no hardware PMU, so cycles and the CPU's other events cannot be "
               "counted; software events, tracepoints and breakpoints can",
               "in a guest, have the hypervisor expose the PMU; else see `dmesg | grep -i perf`");
    return true;
}

static void check_rights(struct search *search)
{
    struct pmk_rights rights = pmk_host_rights(search->host);
    int level = pmk_host_paranoid(search->host);
    if (level >= 1 && !rights.privileged) {
        char message[sizeof search->found->message];
        snprintf(message, sizeof message,
                 "kernel.perf_event_paranoid is %d, so an ordinary user %s", level,
                 level == 1   ? "cannot count whole CPUs, uncore or energy"
                 : level == 2 ? "counts only their own processes, and only at user level"
                              : "can count nothing on most kernels that have this level");
        report(search, "paranoid", message,
               "as root: sysctl kernel.perf_event_paranoid=N, where 2 allows user level, 1 kernel "
               "level too and 0 whole CPUs; or run with CAP_PERFMON");
    }
    if (rights.filtered && !rights.privileged)
        report(search, "seccomp",
               "this process runs under a seccomp filter, which may refuse perf_event_open",
               "give the container CAP_PERFMON, or a profile that allows perf_event_open");
}

static void check_tracefs(struct search *search)
{
    char folder[PMK_TRACEFS_PATH_SIZE];
    int failure = pmk_host_find_tracefs(search->host, folder);
    if (failure == ENOENT)
        report(search, "no-tracefs", "tracefs is not mounted, so tracepoints cannot be named",
               PMK_HINT_MOUNT_TRACEFS);
    else if (failure)
        report(search, "tracefs-denied",
               "this user may not read tracefs, so tracepoints cannot be named",
               PMK_HINT_OPEN_TRACEFS);
}

bool pmk_host_find_obstacle(const struct pmk_host *host, int index, pmk_obstacle *obstacle)
{
    *obstacle = (pmk_obstacle){.size = sizeof *obstacle};
    struct search search = {host, index, obstacle};
    if (index >= 0 && check_kernel(&search)) {
        check_rights(&search);
        check_tracefs(&search);
        if (pmk_host_nmi_watchdog(host) == 1 && pmk_host_has_core_pmu(host))
            report(&search, "nmi-watchdog", "the NMI watchdog holds one counter on each CPU",
                   "to free it, as root: sysctl kernel.nmi_watchdog=0");
    }
    return *obstacle->name != '\0';
}
