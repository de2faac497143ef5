#include "client.h"

#include <perfmon/pfmlib_perf_event.h>

void use_pfm(void)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    if (!pfm_initialize() &&
        !pfm_get_perf_event_encoding("L2_RQSTS:MISS", PFM_PLM3, &attr, NULL, NULL))
        printf("pfm %#x\n", (unsigned)attr.config);
}
