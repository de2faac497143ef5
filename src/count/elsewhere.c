/* The counting API on a system that has no perf_event_open. */
#ifndef __linux__
#include "base/error.h"

#include <pmukit/count.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static pmk_status needs_linux(pmk_error *error)
{
    pmk_status status = pmk_fail(error, PMK_ERR_UNSUPPORTED, "counting needs Linux");
    pmk_hint(error, "listing, encoding, decoding and planning work on every system");
    return status;
}

pmk_status pmk_counters_open(const pmk_context *context, const char *const *events, size_t count,
                             const pmk_count_options *options, pmk_counters **counters,
                             pmk_error *error)
{
    if (counters)
        *counters = NULL;
    return needs_linux(error);
}

void pmk_counters_close(pmk_counters *counters)
{
}

pmk_status pmk_counters_start(pmk_counters *counters, pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counters_stop(pmk_counters *counters, pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counters_reset(pmk_counters *counters, pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counters_read(pmk_counters *counters, pmk_value *values, size_t capacity,
                             pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counters_lap(pmk_counters *counters, pmk_value *values, size_t capacity,
                            pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counters_get(const pmk_counters *counters, pmk_counters_info *info)
{
    return PMK_ERR_UNSUPPORTED;
}

pmk_status pmk_part_get(const pmk_counters *counters, int part, pmk_part_info *info)
{
    return PMK_ERR_UNSUPPORTED;
}

pmk_status pmk_counters_split(const pmk_counters *counters, pmk_value *values, size_t capacity,
                              pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_counter_get(const pmk_counters *counters, int event, pmk_counter_info *info)
{
    return PMK_ERR_UNSUPPORTED;
}
#endif
