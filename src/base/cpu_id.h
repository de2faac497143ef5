/* A CPU's identity, as the host reports it and as the catalog's `cpu` lines match it. */
#ifndef PMK_BASE_CPU_ID_H
#define PMK_BASE_CPU_ID_H

#include <stdint.h>

enum { PMK_VENDOR_SIZE = 24, PMK_ID_PARTS = 3 };

/*  vendor                                     part[0]        part[1]   part[2]
 *  GenuineIntel, AuthenticAMD, HygonGenuine   family         model     stepping
 *  arm                                        implementer    part      variant << 4 | revision
 *  pvr                                        version        revision
 *  s390                                       machine type   first and second counter version
 *  riscv                                      mvendorid      marchid   mimpid
 *  ia64                                       family
 *  sparc:NAME (cpuinfo's pmu line), mips:74k
 */
struct pmk_cpu_id {
    char vendor[PMK_VENDOR_SIZE];
    uint64_t part[PMK_ID_PARTS];
};

#endif
