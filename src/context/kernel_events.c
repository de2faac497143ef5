/* The PMU `perf`, under which the kernel's own events appear, and the scan that finds them all. */
#include "context/kernel.h"
#include "host/tracefs.h"

#include <errno.h>
#include <pmukit/host.h>

const struct pmk_unit *pmk_generic_unit(const pmk_context *context)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_model *model = candidate->unit.model;
        if (model->kind == PMK_KIND_OS && !strcmp(pmk_at(model, model->name), "perf"))
            return pmk_box_is_present(context, candidate, 0) ? &candidate->unit : NULL;
    }
    return NULL;
}

const struct pmk_subsystem *pmk_subsystem_at(const pmk_context *context, int pmu, int event)
{
    const struct pmk_unit *perf = context && event >= 0 ? pmk_generic_unit(context) : NULL;
    return perf && perf->first_pmu == pmu
               ? pmk_list_at(&context->subsystems, event - (int)perf->model->event_count)
               : NULL;
}

static void scan_pmus(const pmk_context *context)
{
    struct pmk_names names;
    const struct pmk_kernel_pmu *pmu;
    int failure = pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count && !pmk_is_exhaustion(failure); i++)
        failure = pmk_load_kernel_pmu(context, names.items[i], &pmu);
    pmk_names_free(&names);
}

static pmk_status scan_tracepoints(const pmk_context *context, pmk_error *error)
{
    struct pmk_names names;
    int failure = pmk_list_subsystems(&context->host, &names);
    for (size_t i = 0; i < names.count && !failure; i++)
        failure = pmk_add_subsystem(context, names.items[i]) ? 0 : ENOMEM;
    pmk_names_free(&names);
    return failure ? pmk_explain_tracefs(failure, error) : PMK_OK;
}

pmk_status pmk_kernel_scan(const pmk_context *context, uint32_t what, pmk_error *error)
{
    if (!context || what & ~(uint32_t)(PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS))
        return pmk_fail(error, PMK_ERR_ARGUMENT, context ? "unknown flags" : "a null pointer");
    if (!pmk_generic_unit(context))
        return PMK_OK;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (what & PMK_SCAN_PMUS)
        scan_pmus(context);
    pmk_status status = what & PMK_SCAN_TRACEPOINTS ? scan_tracepoints(context, error) : PMK_OK;
    return pmk_check_exhaustion(&context->host, mark, status, error);
}
