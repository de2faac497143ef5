#include "host/sharing.h"

#include <stdio.h>

bool pmk_host_cpus_sharing(const struct pmk_host *host, int cpu, enum pmk_sharing part,
                           struct pmk_cpu_set *cpus)
{
    /* The two lists of siblings have newer names too, but every kernel has these. */
    static const char files[][32] = {
        [PMK_SHARING_PACKAGE] = "topology/core_siblings_list",
        [PMK_SHARING_DIE] = "topology/die_cpus_list",
        [PMK_SHARING_L3] = "cache/index3/shared_cpu_list",
        [PMK_SHARING_CLUSTER] = "topology/cluster_cpus_list",
        [PMK_SHARING_CORE] = "topology/thread_siblings_list",
    };
    char path[96], list[PMK_CPU_LIST_SIZE];
    snprintf(path, sizeof path, PMK_CPU_FOLDER "/cpu%d/%s", cpu, files[part]);
    return !pmk_host_read(host, path, list, sizeof list) && pmk_cpu_set_parse(list, cpus) &&
           pmk_cpu_set_has(cpus, cpu);
}
