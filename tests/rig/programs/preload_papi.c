/* For LD_PRELOAD: ticks 1,000 times before PAPI stops an event set, so that PAPI's unchanged tools
 * have something to count. */
#include "simpmu.h"

#include <dlfcn.h>

int PAPI_stop(int set, long long *values);

int PAPI_stop(int set, long long *values)
{
    int (*stop)(int, long long *) = (int (*)(int, long long *))dlsym(RTLD_NEXT, "PAPI_stop");
    tick(1000, 0);
    return stop(set, values);
}
