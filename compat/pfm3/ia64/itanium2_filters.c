/* Itanium 2's ranges and opcode matchers. They tag instructions on four channels: channel k has
 * debug pair k, and the matcher PMC8 if k is even, else PMC9. */
#include "ia64.h"

#define PMC8_MATCH_ALL UINT64_C(0xffffffff3fffffff)
#define PMC13_BASE UINT64_C(0x2078fefefefe)
#define PMC14_BASE UINT64_C(0xdb6)
#define PMC15_BASE UINT64_C(0xffffffff)

enum { IGNORE_RANGES = 1 << 0, INVERT_RANGES = 1 << 1, MUST_BE_SET = 1 << 2 }; /* PMC8 and PMC9 */
enum { PMC13_ENABLE_BIT = 45, PMC14_FINE = 1 << 13 };
enum { EVEN_CHANNELS = 0x5, ODD_CHANNELS = 0xa };

/* Fine mode compares bits 5 to 11 of an address with two bounds, and the page with a mask. */
enum { PAGE_BITS = 12, FINE_STEP = 32, BUNDLE_SIZE = 16, FINE_RANGES = 2 };
#define FINE_MASK UINT64_C(0xfffff000)

/* The kinds of events that are listed. */
struct listed {
    bool prefetch, others; /* `others` count neither prefetches nor retired instructions */
    unsigned retired;      /* the channels that are counted */
    unsigned tagged;       /* those that are asked for by name */
};

static struct listed survey(const struct pfm3_ia64 *ia64)
{
    struct listed listed = {0};
    for (unsigned i = 0; i < ia64->dispatch->count; i++) {
        const struct pmk_entry *event = pfm3_listed(ia64, i);
        unsigned channel = pfm3_take(ia64->model, event, "umask");
        unsigned retired = pfm3_take(ia64->model, event, "retired");
        bool prefetch = pfm3_take(ia64->model, event, "prefetch");
        listed.retired |= retired << channel;
        listed.tagged |= pfm3_take(ia64->model, event, "tagged") << channel;
        listed.prefetch |= prefetch;
        listed.others |= !retired && !prefetch;
    }
    return listed;
}

static bool only_retired(struct listed listed)
{
    return !listed.prefetch && !listed.others;
}

static unsigned pairs_of(const struct pfm3_ranges *ranges)
{
    unsigned pairs = 0;
    for (unsigned i = 0; ranges->used && i < ranges->out->rr_nbr_used; i++)
        pairs |= 1U << ranges->out->rr_br[i].reg_num / 2;
    return pairs;
}

/* The channels whose matcher is in use. */
static unsigned matched(const struct pfm3_ia64 *ia64)
{
    return (ia64->matchers[0].opcm_used ? EVEN_CHANNELS : 0) |
           (ia64->matchers[1].opcm_used ? ODD_CHANNELS : 0);
}

static bool can_be_fine(const struct pfm3_ranges *code, int count)
{
    for (int i = 0; i < count; i++)
        if ((code->limits[i].start ^ code->limits[i].end) >> PAGE_BITS)
            return false;
    return !(code->flags & PFMLIB_ITA2_RR_NO_FINE_MODE);
}

static int bound_finely(const struct pfm3_ia64 *ia64, int count, int first_pair)
{
    if (first_pair + count > FINE_RANGES)
        return PFMLIB_ERR_IRRTOOMANY;
    pfmlib_ia64_output_rr_t *out = ia64->code.out;
    for (int i = 0; i < count; i++) {
        const struct pfm3_range *range = &ia64->code.limits[i];
        uint64_t low = range->start - range->start % FINE_STEP;
        uint64_t high = (range->end - BUNDLE_SIZE) | BUNDLE_SIZE;
        unsigned plm = pfm3_plm(ia64->dispatch, range->plm);
        pfm3_add_pair(out, first_pair + i, low, FINE_MASK, plm);
        pfm3_add_pair(out, first_pair + i + FINE_RANGES, high, FINE_MASK, plm);
        out->rr_infos[i].rr_soff = (unsigned long)(range->start - low);
        out->rr_infos[i].rr_eoff = (unsigned long)(high + BUNDLE_SIZE - range->end);
    }
    return PFMLIB_SUCCESS;
}

/* Only retired instructions can be counted on every channel. Prefetches are on channel 1, and all
 * else is on channel 0. */
static int cover_code(const struct pfm3_ia64 *ia64, struct listed listed, bool *fine)
{
    int count;
    int status = pfm3_start_ranges(&ia64->code, &count);
    if (status)
        return status;
    *fine = can_be_fine(&ia64->code, count);
    if (*fine)
        return bound_finely(ia64, count, listed.prefetch);
    if (only_retired(listed))
        return pfm3_cover_ranges(ia64, &ia64->code, count);
    if (count > 1)
        return PFMLIB_ERR_IRRTOOMANY;
    if (listed.prefetch && listed.others)
        return PFMLIB_ERR_FEATCOMB;
    return pfm3_enclose_range(ia64, &ia64->code, listed.prefetch);
}

static int add_code_ranges(const struct pfm3_ia64 *ia64, struct listed listed, bool *fine)
{
    int status = cover_code(ia64, listed, fine);
    if (status)
        return status;
    unsigned pairs = pairs_of(&ia64->code);
    if (only_retired(listed)) {
        if ((ia64->matchers[1].opcm_used && pairs & EVEN_CHANNELS) ||
            (ia64->matchers[0].opcm_used && pairs & ODD_CHANNELS))
            return PFMLIB_ERR_FEATCOMB;
        if (!*fine && pairs & ~listed.retired)
            return PFMLIB_ERR_IRRINVAL;
    }
    uint64_t value = PMC14_BASE | (*fine ? PMC14_FINE : 0);
    for (int k = 0; k < PFM3_PAIRS; k++)
        value &= ~((uint64_t)(pairs >> k & 1) << (1 + 3 * k));
    return pfm3_add_ia64_pmc(ia64, 14, value);
}

/* PMC13 says what each channel's memory accesses must match. */
static int add_data_ranges(const struct pfm3_ia64 *ia64, bool fine)
{
    int count, status = PFMLIB_SUCCESS;
    if (ia64->data.used && ((status = pfm3_start_ranges(&ia64->data, &count)) ||
                            (status = pfm3_cover_ranges(ia64, &ia64->data, count))))
        return status;
    unsigned data = pairs_of(&ia64->data);
    unsigned code = pairs_of(&ia64->code) & (unsigned)pmk_low_bits(fine ? FINE_RANGES : PFM3_PAIRS);
    uint64_t value = PMC13_BASE;
    for (int k = 0; k < PFM3_PAIRS; k++) {
        bool by_data = data >> k & 1;
        bool by_code = code >> k & 1 || (by_data && matched(ia64) >> k & 1);
        uint64_t ignored = (by_data ? 0U : 1U) | (by_code ? 0U : 2U);
        value &= ~((uint64_t)3 << (3 + 8 * k) | (uint64_t)1 << (PMC13_ENABLE_BIT + k));
        value |= ignored << (3 + 8 * k) | (uint64_t)(by_data || by_code) << (PMC13_ENABLE_BIT + k);
    }
    return pfm3_add_ia64_pmc(ia64, 13, value);
}

static int add_matchers(const struct pfm3_ia64 *ia64, struct listed listed)
{
    const pfmlib_ia64_opcm_t *pmc8 = &ia64->matchers[0], *pmc9 = &ia64->matchers[1];
    const uint64_t kept = ~(uint64_t)(IGNORE_RANGES | INVERT_RANGES);
    int status = PFMLIB_SUCCESS;
    if (pmc8->opcm_used || ia64->code.used) {
        uint64_t value = ((pmc8->opcm_used ? pmc8->pmc_val : PMC8_MATCH_ALL) & kept) | MUST_BE_SET;
        if (!ia64->code.used)
            value |= IGNORE_RANGES;
        else if (ia64->code.flags & PFMLIB_ITA2_RR_INV)
            value |= INVERT_RANGES;
        status = pfm3_add_ia64_pmc(ia64, 8, value);
    }
    if (status || !pmc9->opcm_used)
        return status;
    if (!only_retired(listed))
        return PFMLIB_ERR_FEATCOMB;
    return pfm3_add_ia64_pmc(ia64, 9, (pmc9->pmc_val & kept) | MUST_BE_SET | IGNORE_RANGES);
}

/* A matcher serves both its channels, unless just one is asked for by name. */
static int add_routing(const struct pfm3_ia64 *ia64, struct listed listed)
{
    uint64_t value = PMC15_BASE;
    for (unsigned side = EVEN_CHANNELS; side <= ODD_CHANNELS; side <<= 1)
        value &= ~(uint64_t)(matched(ia64) & (listed.tagged & side ? listed.tagged & side : side));
    return pfm3_add_ia64_pmc(ia64, 15, value);
}

int pfm3_add_itanium2_filters(const struct pfm3_ia64 *ia64)
{
    if (!ia64->dispatch->model_in)
        return PFMLIB_SUCCESS;
    struct listed listed = survey(ia64);
    bool fine = false;
    int status = ia64->code.used ? add_code_ranges(ia64, listed, &fine) : PFMLIB_SUCCESS;
    if (!status && (ia64->code.used || ia64->data.used))
        status = add_data_ranges(ia64, fine);
    if (!status)
        status = add_matchers(ia64, listed);
    return status ? status : add_routing(ia64, listed);
}

int pfm_ita2_irange_is_fine(pfmlib_output_param_t *out, pfmlib_ita2_output_param_t *model_out)
{
    if (!out || !model_out || !model_out->pfp_ita2_irange.rr_nbr_used)
        return 0;
    for (unsigned i = 0; i < out->pfp_pmc_count && i < PFMLIB_MAX_PMCS; i++)
        if (out->pfp_pmcs[i].reg_num == 14)
            return (out->pfp_pmcs[i].reg_value & PMC14_FINE) != 0;
    return 0;
}
