/* Tracing, which is the only printing, and only on request. */
#include "pfm3.h"

static struct {
    _Atomic bool debug, verbose, to_stdout;
    _Atomic bool from_environment;
} trace;

static void read_switch(const char *name, _Atomic bool *on)
{
    const char *value = pmk_trusted_variable(name);
    if (!value || value[0] < '0' || value[0] > '9')
        return;
    *on = value[0] != '0';
    trace.from_environment = true;
}

void pfm3_read_trace_variables(void)
{
    read_switch("LIBPFM_VERBOSE", &trace.verbose);
    read_switch("LIBPFM_DEBUG", &trace.debug);
    trace.to_stdout = pmk_trusted_variable("LIBPFM_DEBUG_STDOUT") != NULL;
}

pfm_err_t pfm_set_options(pfmlib_options_t *options)
{
    if (!options)
        return PFMLIB_ERR_INVAL;
    if (!trace.from_environment) {
        trace.debug = options->pfm_debug;
        trace.verbose = options->pfm_verbose;
    }
    return PFMLIB_SUCCESS;
}

static FILE *stream(void)
{
    return trace.to_stdout ? stdout : stderr;
}

void pfm3_trace_refusal(const pmk_error *error)
{
    if (trace.debug)
        fprintf(stream(), "libpfm: %s\n", error->message);
}

void pfm3_trace_registers(const pfmlib_output_param_t *out)
{
    for (unsigned i = 0; trace.verbose && i < out->pfp_pmc_count; i++)
        fprintf(stream(), "[PMC%u=0x%" PRIx64 "]\n", out->pfp_pmcs[i].reg_num,
                (uint64_t)out->pfp_pmcs[i].reg_value);
}
