/* Reads each Itanium model's structs into the form that they share. */
#include "ia64.h"

/* The models' structs have members of the same names, but in other places. */
#define EAR(in, its_ism)                                                      \
    (struct pfm3_ear)                                                         \
    {                                                                         \
        (in).ear_used, (in).ear_mode, (its_ism), (in).ear_plm, (in).ear_umask \
    }

#define READ_RANGES(ranges, in)                                                                  \
    do {                                                                                         \
        (ranges).used = (in).rr_used;                                                            \
        (ranges).flags = (in).rr_flags;                                                          \
        for (int n = 0; n < PFM3_PAIRS; n++)                                                     \
            (ranges).limits[n] = (struct pfm3_range){                                            \
                (in).rr_limits[n].rr_start, (in).rr_limits[n].rr_end, (in).rr_limits[n].rr_plm}; \
    } while (0)

#define READ_ITANIUM(ia64, in, out, x)                                                     \
    do {                                                                                   \
        for (unsigned i = 0; i < PMK_COUNT_OF((in)->pfp_##x##_counters); i++)              \
            (ia64)->counters[i] = (struct pfm3_counter){(in)->pfp_##x##_counters[i].flags, \
                                                        (in)->pfp_##x##_counters[i].thres, \
                                                        (in)->pfp_##x##_counters[i].ism};  \
        (ia64)->matchers[0] = (in)->pfp_##x##_pmc8;                                        \
        (ia64)->matchers[1] = (in)->pfp_##x##_pmc9;                                        \
        (ia64)->iear = EAR((in)->pfp_##x##_iear, (in)->pfp_##x##_iear.ear_ism);            \
        (ia64)->dear = EAR((in)->pfp_##x##_dear, (in)->pfp_##x##_dear.ear_ism);            \
        READ_RANGES((ia64)->code, (in)->pfp_##x##_irange);                                 \
        READ_RANGES((ia64)->data, (in)->pfp_##x##_drange);                                 \
        (ia64)->code.is_code = true;                                                       \
        (ia64)->code.out = (out) ? &(out)->pfp_##x##_irange : NULL;                        \
        (ia64)->data.out = (out) ? &(out)->pfp_##x##_drange : NULL;                        \
    } while (0)

void pfm3_read_itanium(struct pfm3_ia64 *ia64)
{
    const pfmlib_ita_input_param_t *in = ia64->dispatch->model_in;
    pfmlib_ita_output_param_t *out = ia64->dispatch->model_out;
    if (!in)
        return;
    READ_ITANIUM(ia64, in, out, ita);
    const pfmlib_ita_btb_t *btb = &in->pfp_ita_btb;
    ia64->btb = (struct pfm3_btb){btb->btb_used,       btb->btb_plm,       btb->btb_tm,
                                  btb->btb_ptm,        btb->btb_ppm,       .tar = btb->btb_tar,
                                  .tac = btb->btb_tac, .bac = btb->btb_bac};
}

void pfm3_read_itanium2(struct pfm3_ia64 *ia64)
{
    const pfmlib_ita2_input_param_t *in = ia64->dispatch->model_in;
    pfmlib_ita2_output_param_t *out = ia64->dispatch->model_out;
    if (!in)
        return;
    READ_ITANIUM(ia64, in, out, ita2);
    const pfmlib_ita2_btb_t *btb = &in->pfp_ita2_btb;
    ia64->btb =
        (struct pfm3_btb){btb->btb_used, btb->btb_plm,      btb->btb_tm,        btb->btb_ptm,
                          btb->btb_ppm,  .ds = btb->btb_ds, .brt = btb->btb_brt};
}

void pfm3_read_montecito(struct pfm3_ia64 *ia64)
{
    const pfmlib_mont_input_param_t *in = ia64->dispatch->model_in;
    if (!in)
        return;
    for (int i = 0; i < PMU_MONT_NUM_COUNTERS; i++)
        ia64->counters[i] = (struct pfm3_counter){.flags = in->pfp_mont_counters[i].flags,
                                                  .thres = in->pfp_mont_counters[i].thres};
    ia64->iear = EAR(in->pfp_mont_iear, 0);
    ia64->dear = EAR(in->pfp_mont_dear, PFMLIB_ITA2_ISM_IA64);
    const pfmlib_mont_etb_t *etb = &in->pfp_mont_etb;
    ia64->btb = (struct pfm3_btb){etb->etb_used, etb->etb_plm, etb->etb_tm,
                                  etb->etb_ptm,  etb->etb_ppm, .brt = etb->etb_brt};
}
