/* pfm_dispatch_events: the checks that every model shares. Their order decides the error. */
#include "pfm3.h"

#include <stdlib.h>

static int check_input(const pfmlib_input_param_t *in)
{
    if (!in->pfp_dfl_plm || in->pfp_event_count >= PFMLIB_MAX_PMCS)
        return PFMLIB_ERR_INVAL;
    if (in->pfp_event_count > (unsigned)pmk_bit_count(pfm3_current->counters))
        return PFMLIB_ERR_NOASSIGN;
    int status = PFMLIB_SUCCESS;
    for (unsigned i = 0; i < in->pfp_event_count && !status; i++)
        status = pfm3_check_event(&in->pfp_events[i]);
    return status;
}

pfm_err_t pfm_dispatch_events(pfmlib_input_param_t *in, void *model_in, pfmlib_output_param_t *out,
                              void *model_out)
{
    if (!pfm3_current)
        return PFMLIB_ERR_NOINIT;
    int status = in && out ? check_input(in) : PFMLIB_ERR_INVAL;
    if (status)
        return status;
    struct pfm3_dispatch dispatch = {
        .pmu = pfm3_current,
        .in = in,
        .out = out,
        .model_in = model_in,
        .model_out = model_out,
        .count = in->pfp_event_count,
        .encodings = malloc((in->pfp_event_count + 1) * sizeof(pmk_encoding)),
    };
    if (!dispatch.encodings)
        return PFMLIB_ERR_NOMEM;
    memset(out, 0, sizeof *out);
    status = pfm3_current->type->dispatch(&dispatch);
    free(dispatch.encodings);
    if (!status)
        pfm3_trace_registers(out);
    return status;
}
