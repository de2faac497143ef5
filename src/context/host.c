/* The calls of <pmukit/host.h>. */
#include "context/host.h"

#include "base/sized.h"
#include "context/context.h"
#include "host/facts.h"

const struct pmk_host *pmk_host_of(const pmk_context *context)
{
    return &context->host;
}

pmk_status pmk_host_get(const pmk_context *context, pmk_host_info *info)
{
    if (!context)
        return PMK_ERR_ARGUMENT;
    pmk_host_info ours = {0};
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_host_describe(&context->host, &ours);
    return pmk_check_exhaustion(&context->host, mark, pmk_sized_write(info, &ours, sizeof ours),
                                NULL);
}

pmk_status pmk_obstacle_get(const pmk_context *context, int index, pmk_obstacle *obstacle)
{
    pmk_obstacle ours = {0};
    if (!context)
        return PMK_ERR_ARGUMENT;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_status status = pmk_host_find_obstacle(&context->host, index, &ours)
                            ? pmk_sized_write(obstacle, &ours, sizeof ours)
                            : PMK_ERR_ARGUMENT;
    return pmk_check_exhaustion(&context->host, mark, status, NULL);
}

pmk_status pmk_host_record(const pmk_context *context, const char *folder, pmk_error *error)
{
    if (!context || !folder)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    return pmk_host_write_recording(&context->host, folder, error);
}
