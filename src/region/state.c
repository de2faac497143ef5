/* The variables that the files of this folder share. */
#ifdef __linux__
#include "region/region.h"

struct pmk_region_process pmk_regions = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local struct pmk_region_thread *pmk_region_self;
#endif
