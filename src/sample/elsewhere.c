/* The sampling API on a system that has no perf_event_open. */
#ifndef __linux__
#include "base/error.h"

#include <pmukit/sample.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static pmk_status needs_linux(pmk_error *error)
{
    return pmk_fail(error, PMK_ERR_UNSUPPORTED, "sampling needs Linux");
}

pmk_status pmk_sampler_open(const pmk_context *context, const char *event,
                            const pmk_count_options *target, const pmk_sample_options *options,
                            pmk_sampler **sampler, pmk_error *error)
{
    if (sampler)
        *sampler = NULL;
    return needs_linux(error);
}

void pmk_sampler_close(pmk_sampler *sampler)
{
}

pmk_counters *pmk_sampler_counters(pmk_sampler *sampler)
{
    return NULL;
}

pmk_status pmk_sampler_next(pmk_sampler *sampler, pmk_record *record, pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_sampler_lost(pmk_sampler *sampler, uint64_t *lost, pmk_error *error)
{
    return needs_linux(error);
}

pmk_status pmk_sampler_wait(pmk_sampler *sampler, int timeout_ms, pmk_wakeup *wakeup,
                            pmk_error *error)
{
    return needs_linux(error);
}

int pmk_sampler_descriptor(const pmk_sampler *sampler, int n)
{
    return -1;
}
#endif
