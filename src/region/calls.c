/* The calls of <pmukit/region.h>, which do nothing on a system that cannot count. */
#include <pmukit/region.h>

#undef pmk_region_begin
#undef pmk_region_end

#ifdef __linux__
#include "region/region.h"

typedef pmk_status region_call(struct pmk_region_thread *thread, const char *name);

__attribute__((cold, noinline)) static pmk_status on_new_thread(region_call *call, const char *name)
{
    pmk_status status;
    struct pmk_region_thread *thread = pmk_start_region_thread(&status);
    return thread ? call(thread, name) : status;
}

/* These two are kept out of line, so that their callers set up no frame while regions are off. */
__attribute__((noinline)) static pmk_status begin(const char *name)
{
    struct pmk_region_thread *thread = pmk_region_self;
    return thread ? pmk_enter_region(thread, name) : on_new_thread(pmk_enter_region, name);
}

__attribute__((noinline)) static pmk_status end(const char *name)
{
    struct pmk_region_thread *thread = pmk_region_self;
    return thread ? pmk_leave_region(thread, name) : on_new_thread(pmk_leave_region, name);
}

static inline bool are_off(void)
{
    return atomic_load_explicit(&pmk_regions.mode, memory_order_relaxed) == PMK_REGIONS_OFF;
}

pmk_status pmk_region_begin(const char *name)
{
    return are_off() ? PMK_OK : begin(name);
}

pmk_status pmk_region_end(const char *name)
{
    return are_off() ? PMK_OK : end(name);
}

pmk_status pmk_regions_write(pmk_error *error)
{
    if (atomic_load(&pmk_regions.mode) != PMK_REGIONS_ON)
        return PMK_OK;
    return pmk_region_self ? pmk_write_region_file_uncounted(pmk_region_self, error)
                           : pmk_write_region_file(error);
}
#else
pmk_status pmk_region_begin(const char *name)
{
    (void)name;
    return PMK_OK;
}

pmk_status pmk_region_end(const char *name)
{
    (void)name;
    return PMK_OK;
}

int pmk_regions_enabled(void)
{
    return 0;
}

pmk_status pmk_regions_write(pmk_error *error)
{
    (void)error;
    return PMK_OK;
}
#endif
