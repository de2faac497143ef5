#include "client.h"

#include <perfmon/pfmlib.h>

void use_pfm3(void)
{
    unsigned version = 0, event;
    if (!pfm_initialize() && !pfm_find_event("L2_RQSTS", &event) && !pfm_get_version(&version) &&
        pfm_strerror(PFMLIB_ERR_NOASSIGN))
        printf("pfm3 %#x\n", version);
}
