/* The event address registers and the branch trace buffer. A unit takes its settings from the
 * parameters if they use it, and otherwise from a listed event, at the default privilege levels. */
#include "ia64.h"

#include <stdlib.h>

/* The first listed event that turns the unit on, or NULL. */
static const struct pmk_entry *event_of(const struct pfm3_ia64 *ia64, enum pfm3_unit unit)
{
    for (unsigned i = 0; i < ia64->dispatch->count; i++)
        if (pfm3_turns_on(ia64->model, pfm3_listed(ia64, i), unit))
            return pfm3_listed(ia64, i);
    return NULL;
}

static bool is_used(const struct pfm3_ia64 *ia64, enum pfm3_unit unit)
{
    return unit == PFM3_IEAR   ? ia64->iear.used
           : unit == PFM3_DEAR ? ia64->dear.used
                               : ia64->btb.used;
}

bool pfm3_is_on(const struct pfm3_ia64 *ia64, enum pfm3_unit unit)
{
    return is_used(ia64, unit) || event_of(ia64, unit);
}

/* `settings` and `plm` are the parameters'. */
static int add_unit(const struct pfm3_ia64 *ia64, enum pfm3_unit unit, uint64_t settings,
                    unsigned plm, const int *pmds)
{
    static const char fields[][2][12] = {
        {"iear_plm", "iear_pm"}, {"dear_plm", "dear_pm"}, {"btb_plm", "btb_pm"}};
    const struct pmk_model *model = ia64->model;
    const struct pmk_register *it = pmk_register(model, pfm3_unit_register(model, unit));
    if (!is_used(ia64, unit)) {
        const struct pmk_entry *event = event_of(ia64, unit);
        if (!event)
            return PFMLIB_SUCCESS;
        settings = pmk_entry_bits(event)[it->code];
        plm = 0;
    }
    settings |= pfm3_put(model, fields[unit][0], pfm3_plm(ia64->dispatch, plm)) |
                pfm3_put(model, fields[unit][1], pfm3_is_systemwide(ia64));
    if (unit == PFM3_DEAR && ia64->data.used)
        settings &= ~pfm3_put(model, "dear_pt", 1);
    const char *name = pmk_at(model, it->name);
    int status = pfm3_add_ia64_pmc(ia64, (int)strtol(name + strlen("PMC"), NULL, 10), settings);
    pfmlib_output_param_t *out = ia64->dispatch->out;
    for (; *pmds >= 0; pmds++)
        out->pfp_pmds[out->pfp_pmd_count++] = pfm3_ia64_register(*pmds, 0);
    return status;
}

int pfm3_add_iear(const struct pfm3_ia64 *ia64, const int *pmds)
{
    const struct pmk_model *model = ia64->model;
    const struct pfm3_ear *ear = &ia64->iear;
    /* For Itanium, libpfm 3 accepts the ALAT mode on both sides, and takes it for cache mode. */
    bool first_model = pfm3_field(model, "iear_tlb"), tlb = ear->mode == PFM3_TLB_MODE;
    if (ear->used && ear->mode > (first_model ? PFM3_ALAT_MODE : PFM3_TLB_MODE))
        return PFMLIB_ERR_INVAL;
    uint64_t settings =
        pfm3_put(model, "iear_tlb", tlb) | pfm3_put(model, "iear_cache", !tlb) |
        pfm3_put(model, tlb && !first_model ? "iear_tlb_umask" : "iear_umask", ear->umask) |
        pfm3_put(model, "iear_ism", ear->ism);
    return add_unit(ia64, PFM3_IEAR, settings, ear->plm, pmds);
}

int pfm3_add_dear(const struct pfm3_ia64 *ia64, const int *pmds)
{
    const struct pmk_model *model = ia64->model;
    const struct pfm3_ear *ear = &ia64->dear;
    if (ear->used && ear->mode > PFM3_ALAT_MODE)
        return PFMLIB_ERR_INVAL;
    uint64_t settings = pfm3_put(model, "dear_mode", ear->mode) |
                        pfm3_put(model, "dear_umask", ear->umask) |
                        pfm3_put(model, "dear_ism", ear->ism) | pfm3_put(model, "dear_pt", 1);
    return add_unit(ia64, PFM3_DEAR, settings, ear->plm, pmds);
}

int pfm3_add_btb(const struct pfm3_ia64 *ia64, const int *pmds)
{
    const struct pmk_model *model = ia64->model;
    const struct pfm3_btb *btb = &ia64->btb;
    uint64_t settings = pfm3_put(model, "btb_tm", btb->tm) | pfm3_put(model, "btb_ptm", btb->ptm) |
                        pfm3_put(model, "btb_ppm", btb->ppm) | pfm3_put(model, "btb_ds", btb->ds) |
                        pfm3_put(model, "btb_brt", btb->brt) |
                        pfm3_put(model, "btb_tar", btb->tar) |
                        pfm3_put(model, "btb_tac", btb->tac) | pfm3_put(model, "btb_bac", btb->bac);
    return add_unit(ia64, PFM3_BTB, settings, btb->plm, pmds);
}

bool pfm3_dear_needs_btb(const struct pfm3_ia64 *ia64)
{
    for (unsigned i = 0; i < ia64->dispatch->count; i++) {
        const struct pmk_entry *event = pfm3_listed(ia64, i);
        if (pfm3_turns_on(ia64->model, event, PFM3_DEAR) &&
            pfm3_ear_mode(ia64->model, event) != PFM3_CACHE_MODE)
            return true;
    }
    return ia64->dear.used && ia64->dear.mode != PFM3_CACHE_MODE;
}

int pfm3_check_ears(const struct pfm3_ia64 *ia64)
{
    for (unsigned i = 0; i < ia64->dispatch->count; i++) {
        const struct pmk_entry *event = pfm3_listed(ia64, i);
        for (enum pfm3_unit unit = PFM3_IEAR; unit <= PFM3_DEAR; unit++)
            if (pfm3_turns_on(ia64->model, event, unit) && event != event_of(ia64, unit))
                return PFMLIB_ERR_FEATCOMB;
    }
    return PFMLIB_SUCCESS;
}
