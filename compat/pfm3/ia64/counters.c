/* Puts Itanium events on counters. The planner decides; the rest only chooses the error code. */
#include "ia64.h"

static int check_qualifiers(const struct pfm3_ia64 *ia64)
{
    const struct pfm3_dispatch *dispatch = ia64->dispatch;
    bool matching = ia64->matchers[0].opcm_used || ia64->matchers[1].opcm_used;
    for (unsigned i = 0; i < dispatch->count; i++) {
        const struct pmk_entry *event = pfm3_listed(ia64, i);
        bool ignores = (ia64->code.used && !pfm3_take(ia64->model, event, "iar")) ||
                       (ia64->data.used && !pfm3_take(ia64->model, event, "dar")) ||
                       (matching && !pfm3_take(ia64->model, event, "opm"));
        if (ignores && !(ia64->counters[i].flags & PFMLIB_ITA_FL_EVT_NO_QUALCHECK))
            return PFMLIB_ERR_FEATCOMB;
        if ((ia64->code.used || ia64->data.used) &&
            pfm3_plm(dispatch, dispatch->in->pfp_events[i].plm) != dispatch->in->pfp_dfl_plm)
            return PFMLIB_ERR_FEATCOMB;
    }
    return PFMLIB_SUCCESS;
}

static int claim(const struct pfm3_ia64 *ia64, unsigned i, const char *name)
{
    return pmk_shared_value(ia64->model, pfm3_listed(ia64, i), name);
}

static bool differ(int a, int b)
{
    return a >= 0 && b >= 0 && a != b;
}

/* Montecito's two banks serve an L2 set each. */
static int l2_banks(const struct pfm3_ia64 *ia64)
{
    return ia64->dispatch->pmu->type->number == PFMLIB_MONTECITO_PMU ? 2 : 1;
}

/* libpfm 3's code for events that have no placement. It looks at pairs, in the order given. */
static int name_misfit(const struct pfm3_ia64 *ia64)
{
    unsigned count = ia64->dispatch->count, l2_sets = 0, cancels = 0;
    for (unsigned i = 0; i < count; i++) {
        int set = claim(ia64, i, PFM3_L2_SET);
        for (unsigned j = i + 1; j < count; j++) {
            if (differ(claim(ia64, i, PFM3_L1_SET), claim(ia64, j, PFM3_L1_SET)) ||
                (l2_banks(ia64) == 1 && differ(set, claim(ia64, j, PFM3_L2_SET))))
                return PFMLIB_ERR_EVTSET;
            int umask = claim(ia64, j, PFM3_L2_UMASK);
            if (umask > 0 && differ(claim(ia64, i, PFM3_L2_UMASK), umask))
                return PFMLIB_ERR_NOASSIGN;
        }
        l2_sets |= set >= 0 ? 1U << set : 0;
        cancels += claim(ia64, i, PFM3_L2_CANCELS) >= 0;
    }
    if (pmk_bit_count(l2_sets) > l2_banks(ia64))
        return PFMLIB_ERR_EVTSET;
    return cancels > 1 ? PFMLIB_ERR_INVAL : PFMLIB_ERR_NOASSIGN;
}

static int encode(const struct pfm3_ia64 *ia64, unsigned i)
{
    const struct pfm3_dispatch *dispatch = ia64->dispatch;
    const pfmlib_event_t *event = &dispatch->in->pfp_events[i];
    pmk_encoding *encoding = &dispatch->encodings[i];
    int status = pfm3_encode(dispatch->pmu, event, pfm3_plm(dispatch, event->plm), "", encoding);
    if (status)
        return status;
    encoding->codes[0] |= pfm3_put(ia64->model, "pm", pfm3_is_systemwide(ia64)) |
                          pfm3_put(ia64->model, "thres", ia64->counters[i].thres) |
                          pfm3_put(ia64->model, "ism", ia64->counters[i].ism);
    /* The parameters may overrule the event's sampling unit, so the planner must not see it. */
    encoding->codes[1] = 0;
    encoding->code_count = 1;
    return PFMLIB_SUCCESS;
}

int pfm3_place_ia64(const struct pfm3_ia64 *ia64)
{
    const struct pfm3_dispatch *dispatch = ia64->dispatch;
    int status = check_qualifiers(ia64);
    for (unsigned i = 0; i < dispatch->count && !status; i++)
        status = encode(ia64, i);
    if (status || !dispatch->count)
        return status;
    pmk_plan *plan;
    status = pfm3_plan(dispatch->pmu, dispatch->encodings, dispatch->count,
                       pfm3_unavailable(dispatch), &plan);
    if (status)
        return status == PFMLIB_ERR_NOASSIGN ? name_misfit(ia64) : status;
    pfmlib_output_param_t *out = dispatch->out;
    out->pfp_pmc_count = out->pfp_pmd_count = dispatch->count;
    pmk_placement it = {.size = sizeof it};
    for (int i = 0; !pmk_placement_get(plan, i, &it); i++) {
        out->pfp_pmcs[it.event] = pfm3_ia64_register(it.counter, it.encoding->codes[0]);
        out->pfp_pmds[it.event] = pfm3_ia64_register(it.counter, 0);
    }
    pmk_plan_free(plan);
    return PFMLIB_SUCCESS;
}
