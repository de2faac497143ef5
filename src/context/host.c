/* The calls of <pmukit/host.h>. */
#include "context/host.h"

#include "base/sized.h"
#include "context/context.h"
#include "host/topology.h"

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

pmk_status pmk_topology_get(const pmk_context *context, pmk_topology *topology)
{
    if (!context)
        return PMK_ERR_ARGUMENT;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_topology ours = pmk_host_topology(&context->host);
    return pmk_check_exhaustion(&context->host, mark, pmk_sized_write(topology, &ours, sizeof ours),
                                NULL);
}

pmk_status pmk_box_count(const pmk_context *context, const char *unit, int32_t *count)
{
    if (!context || !unit || !count)
        return PMK_ERR_ARGUMENT;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    *count = pmk_host_box_count(&context->host, unit);
    return pmk_check_exhaustion(&context->host, mark, PMK_OK, NULL);
}

pmk_status pmk_cpu_get(const pmk_context *context, int cpu, pmk_cpu_info *info)
{
    if (!context || cpu < 0)
        return PMK_ERR_ARGUMENT;
    const struct pmk_host *host = &context->host;
    uint32_t mark = pmk_exhaustion_mark(host);
    struct pmk_cpu_set online;
    pmk_status status = PMK_ERR_ARGUMENT;
    if (!pmk_host_is_imagined(host) && !pmk_host_online_cpus(host, &online) &&
        (cpu = pmk_cpu_set_next(&online, cpu)) >= 0) {
        pmk_cpu_info ours = pmk_host_locate_cpu(host, cpu);
        status = pmk_sized_write(info, &ours, sizeof ours);
    }
    return pmk_check_exhaustion(host, mark, status, NULL);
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
