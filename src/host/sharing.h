/* Which CPUs share a part of the machine. */
#ifndef PMK_HOST_SHARING_H
#define PMK_HOST_SHARING_H

#include "host/facts.h"

/* From the largest part to the smallest. */
enum pmk_sharing {
    PMK_SHARING_PACKAGE,
    PMK_SHARING_DIE,
    PMK_SHARING_L3,
    PMK_SHARING_CLUSTER,
    PMK_SHARING_CORE
};

/* The CPUs that share that part with `cpu`, itself among them. False if the kernel does not say. */
bool pmk_host_cpus_sharing(const struct pmk_host *host, int cpu, enum pmk_sharing part,
                           struct pmk_cpu_set *cpus);

#endif
