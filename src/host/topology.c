/* Packages, dies, cores and NUMA nodes, from sysfs. */
#include "host/topology.h"

#include "base/text.h"
#include "host/internal.h"
#include "host/sysfs.h"

#include <stdio.h>

enum { PATH_SIZE = PMK_FILE_NAME_SIZE + 64 };

/* Linux has also called these core_cpus_list and package_cpus_list since 5.3. */
#define CPUS_OF_CORE "thread_siblings_list"
#define CPUS_OF_PACKAGE "core_siblings_list"

/* The number that starts one of a CPU's files. Linux writes -1 for one that it does not know. */
static int32_t first_number(const struct pmk_host *host, int cpu, const char *file)
{
    char path[PATH_SIZE], text[PMK_CPU_LIST_SIZE];
    uint64_t number;
    snprintf(path, sizeof path, PMK_CPU_FOLDER "/cpu%d/topology/%s", cpu, file);
    bool known = !pmk_host_read(host, path, text, sizeof text) &&
                 pmk_parse_number(text, strcspn(text, ",-"), 10, &number) && number <= INT32_MAX;
    return known ? (int32_t)number : PMK_HOST_UNKNOWN;
}

struct node_search {
    const struct pmk_host *host;
    pmk_cpu_info *info;
};

static bool find_node(void *state, const char *name)
{
    struct node_search *search = state;
    char path[PATH_SIZE], list[PMK_CPU_LIST_SIZE];
    struct pmk_cpu_set cpus;
    uint64_t node;
    if (strncmp(name, "node", 4) != 0 || !pmk_parse_number(name + 4, strlen(name + 4), 10, &node) ||
        node > INT32_MAX)
        return true;
    snprintf(path, sizeof path, PMK_NODE_FOLDER "/%s/cpulist", name);
    if (pmk_host_read(search->host, path, list, sizeof list) || !pmk_cpu_set_parse(list, &cpus) ||
        !pmk_cpu_set_has(&cpus, search->info->cpu))
        return true;
    search->info->node = (int32_t)node;
    return false;
}

pmk_cpu_info pmk_host_locate_cpu(const struct pmk_host *host, int cpu)
{
    pmk_cpu_info info = {
        .size = sizeof info,
        .cpu = cpu,
        .core = first_number(host, cpu, "core_id"),
        .die = first_number(host, cpu, "die_id"),
        .package = first_number(host, cpu, "physical_package_id"),
        .node = PMK_HOST_UNKNOWN,
        .first_thread = first_number(host, cpu, CPUS_OF_CORE),
    };
    if (info.die == PMK_HOST_UNKNOWN && info.package != PMK_HOST_UNKNOWN)
        info.die = 0;
    pmk_host_list(host, PMK_NODE_FOLDER, find_node, &(struct node_search){host, &info});
    return info;
}

/* Counts the cores or packages by their lowest CPUs, since their own numbers may repeat. */
static int64_t count_groups(const struct pmk_host *host, const struct pmk_cpu_set *online,
                            const char *file)
{
    struct pmk_cpu_set lowest = {{0}};
    for (int cpu = -1; (cpu = pmk_cpu_set_next(online, cpu + 1)) >= 0;) {
        int32_t first = first_number(host, cpu, file);
        if (first < 0 || first >= PMK_MAX_CPUS)
            return PMK_HOST_UNKNOWN;
        lowest.words[first / 64] |= (uint64_t)1 << first % 64;
    }
    return pmk_cpu_set_count(&lowest);
}

/* Intel's names end in the nominal frequency, as in "... CPU @ 2.10GHz". */
static bool find_nominal_frequency(void *state, const char *key, const char *value)
{
    if (strcmp(key, "model name") != 0)
        return true;
    const char *at = strstr(value, "@ ");
    uint64_t gigahertz, hundredths;
    if (at && strlen(at) == strlen("@ 2.10GHz") && at[3] == '.' && !strcmp(at + 6, "GHz") &&
        pmk_parse_number(at + 2, 1, 10, &gigahertz) &&
        pmk_parse_number(at + 4, 2, 10, &hundredths) && gigahertz + hundredths)
        *(int64_t *)state = (int64_t)(gigahertz * 100 + hundredths) * 10000000;
    return false;
}

/* CPUID leaf 0x15 has the crystal's frequency in ECX, and the counter's ratio to it in EBX/EAX. */
static int64_t tsc_frequency(const struct pmk_host *host)
{
    uint32_t basic[4], leaf[4];
    if (pmk_host_cpuid(host, 0, 0, basic) && basic[0] >= 0x15 &&
        pmk_host_cpuid(host, 0x15, 0, leaf) && leaf[0]) {
        uint64_t hertz = (uint64_t)leaf[2] * leaf[1] / leaf[0];
        if (hertz && hertz <= INT64_MAX)
            return (int64_t)hertz;
    }
    int64_t hertz = PMK_HOST_UNKNOWN;
    pmk_host_scan(host, "/proc/cpuinfo", find_nominal_frequency, &hertz);
    return hertz;
}

/* One number serves the machine only if every type of core has it. */
static int64_t issue_slots(const struct pmk_host *host)
{
    struct pmk_names cores;
    uint64_t slots = 0;
    pmk_sysfs_list_cores(host, &cores);
    for (size_t i = 0; i < cores.count && (slots || !i); i++) {
        char text[32];
        uint64_t its;
        bool known = !pmk_host_read_pmu(host, cores.items[i], "caps/slots", text, sizeof text) &&
                     pmk_parse_number(text, strlen(text), 16, &its);
        slots = known && (!i || its == slots) ? its : 0;
    }
    pmk_names_free(&cores);
    return slots && slots <= INT32_MAX ? (int64_t)slots : PMK_HOST_UNKNOWN;
}

pmk_topology pmk_host_topology(const struct pmk_host *host)
{
    const int64_t unknown = PMK_HOST_UNKNOWN;
    pmk_topology it = {sizeof it, unknown, unknown, unknown, unknown, unknown, unknown};
    if (pmk_host_is_imagined(host))
        return it;
    struct pmk_cpu_set online;
    if (!pmk_host_online_cpus(host, &online) && pmk_cpu_set_count(&online)) {
        it.cpus = pmk_cpu_set_count(&online);
        it.packages = count_groups(host, &online, CPUS_OF_PACKAGE);
        it.cores = count_groups(host, &online, CPUS_OF_CORE);
    }
    it.smt_on = pmk_host_smt(host);
    if (it.smt_on == unknown && it.cores != unknown)
        it.smt_on = it.cpus > it.cores;
    it.tsc_hz = tsc_frequency(host);
    it.slots = issue_slots(host);
    return it;
}

struct box_search {
    const char *unit;
    int32_t count;
};

static bool count_box(void *state, const char *name)
{
    struct box_search *search = state;
    search->count += pmk_unit_has_box(search->unit, strlen(search->unit), name);
    return true;
}

int32_t pmk_host_box_count(const struct pmk_host *host, const char *unit)
{
    struct box_search search = {unit, 0};
    if (pmk_host_is_imagined(host) || pmk_host_list(host, PMK_PMU_FOLDER, count_box, &search))
        return PMK_HOST_UNKNOWN;
    return search.count;
}
