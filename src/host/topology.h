/* How a machine's CPUs are arranged, and the other constants that metrics need. Each call reads the
 * machine anew. <pmukit/host.h> describes the results. */
#ifndef PMK_HOST_TOPOLOGY_H
#define PMK_HOST_TOPOLOGY_H

#include "host/facts.h"

pmk_topology pmk_host_topology(const struct pmk_host *host);
pmk_cpu_info pmk_host_locate_cpu(const struct pmk_host *host, int cpu);
int32_t pmk_host_box_count(const struct pmk_host *host, const char *unit);

#endif
