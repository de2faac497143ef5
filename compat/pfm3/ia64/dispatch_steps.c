/* The steps of a dispatch on each IA-64 model, in the order of its output. */
#include "ia64.h"

/* Where the sampling units leave their results. */
static const int iear_pmds[] = {0, 1, -1};
static const int dear_pmds[] = {2, 3, 17, -1};
static const int btb_pmds[] = {8, 9, 10, 11, 12, 13, 14, 15, 16, -1};
static const int montecito_iear_pmds[] = {34, 35, -1};
static const int montecito_dear_pmds[] = {32, 33, 36, -1};
static const int montecito_etb_pmds[] = {38, 39, 48, 49, 50, 51, 52, 53, 54, 55,
                                         56, 57, 58, 59, 60, 61, 62, 63, -1};

int pfm3_dispatch_gen_ia64(struct pfm3_dispatch *dispatch)
{
    struct pfm3_ia64 ia64 = {.dispatch = dispatch, .model = dispatch->pmu->model};
    int status = pfm3_place_ia64(&ia64);
    for (unsigned i = 0; i < dispatch->count; i++)
        dispatch->out->pfp_pmcs[i].reg_alt_addr = dispatch->out->pfp_pmds[i].reg_alt_addr = 0;
    return status;
}

static int start(struct pfm3_ia64 *ia64, const struct pfm3_dispatch *dispatch,
                 void (*read)(struct pfm3_ia64 *))
{
    *ia64 = (struct pfm3_ia64){.dispatch = dispatch, .model = dispatch->pmu->model};
    if (dispatch->model_out && !dispatch->model_in)
        return PFMLIB_ERR_INVAL;
    read(ia64);
    return pfm3_place_ia64(ia64);
}

static int add_itanium_dear(const struct pfm3_ia64 *ia64)
{
    pfmlib_output_param_t *out = ia64->dispatch->out;
    unsigned at = out->pfp_pmc_count;
    int status = pfm3_add_dear(ia64, dear_pmds);
    out->pfp_pmcs[at].reg_alt_addr = 0; /* as libpfm 3 has it, for this register alone */
    return status;
}

static int add_itanium_matchers(const struct pfm3_ia64 *ia64)
{
    int status = PFMLIB_SUCCESS;
    for (int i = 0; i < 2 && !status; i++)
        if (ia64->matchers[i].opcm_used)
            status = pfm3_add_ia64_pmc(ia64, 8 + i, ia64->matchers[i].pmc_val);
    return status;
}

/* A clear bit of PMC13 turns code ranges on, and one of the data EAR's PMC11 data ranges. */
static int add_itanium_ranges(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges)
{
    int count, status = PFMLIB_SUCCESS;
    if (!ranges->used || (status = pfm3_start_ranges(ranges, &count)) ||
        (status = pfm3_cover_ranges(ia64, ranges, count)))
        return status;
    if (ranges->is_code)
        return pfm3_add_ia64_pmc(ia64, 13, 0);
    uint64_t levels = pfm3_put(ia64->model, "dear_plm", ia64->dispatch->in->pfp_dfl_plm);
    return pfm3_is_on(ia64, PFM3_DEAR) ? PFMLIB_SUCCESS : pfm3_add_ia64_pmc(ia64, 11, levels);
}

int pfm3_dispatch_itanium(struct pfm3_dispatch *dispatch)
{
    struct pfm3_ia64 ia64;
    int status = start(&ia64, dispatch, pfm3_read_itanium);
    if (status || (status = pfm3_add_iear(&ia64, iear_pmds)) ||
        (status = add_itanium_dear(&ia64)) || (status = add_itanium_matchers(&ia64)) ||
        (status = pfm3_add_btb(&ia64, btb_pmds)) ||
        (status = add_itanium_ranges(&ia64, &ia64.code)) ||
        (status = add_itanium_ranges(&ia64, &ia64.data)))
        return status;
    return pfm3_check_ears(&ia64);
}

/* On the later models, a data EAR in TLB or ALAT mode needs the trace buffer's PMC to be 0. */
static int add_trace_buffer(const struct pfm3_ia64 *ia64, int pmc, const int *pmds)
{
    if (!pfm3_dear_needs_btb(ia64))
        return pfm3_add_btb(ia64, pmds);
    return pfm3_is_on(ia64, PFM3_BTB) ? PFMLIB_ERR_EVTINCOMP : pfm3_add_ia64_pmc(ia64, pmc, 0);
}

int pfm3_dispatch_itanium2(struct pfm3_dispatch *dispatch)
{
    struct pfm3_ia64 ia64;
    int status = start(&ia64, dispatch, pfm3_read_itanium2);
    if (status || (status = pfm3_add_iear(&ia64, iear_pmds)) ||
        (status = pfm3_add_dear(&ia64, dear_pmds)) || (status = pfm3_add_itanium2_filters(&ia64)) ||
        (status = add_trace_buffer(&ia64, 12, btb_pmds)))
        return status;
    return pfm3_check_ears(&ia64);
}

int pfm3_dispatch_montecito(struct pfm3_dispatch *dispatch)
{
    struct pfm3_ia64 ia64;
    int status = start(&ia64, dispatch, pfm3_read_montecito);
    for (unsigned i = 0; i < dispatch->count && !status; i++)
        if (ia64.counters[i].flags & PFMLIB_MONT_FL_EVT_ALL_THRD)
            return PFMLIB_ERR_NOTSUPP;
    if (status || (status = pfm3_add_iear(&ia64, montecito_iear_pmds)) ||
        (status = pfm3_add_dear(&ia64, montecito_dear_pmds)) ||
        (status = add_trace_buffer(&ia64, 39, montecito_etb_pmds)))
        return status;
    return pfm3_check_ears(&ia64);
}
