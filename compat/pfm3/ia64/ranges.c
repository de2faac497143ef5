/* Covers address ranges with debug registers. A pair of them watches one aligned block. */
#include "ia64.h"

/* The mask register has no say in the address's top byte, which holds its privilege levels. */
enum { MASK_BITS = 56, BUNDLE_SIZE = 16 };

struct block {
    uint64_t start;
    int bits; /* its size is 2 to this power */
};

struct cover {
    struct block blocks[PFM3_PAIRS];
    int count;
};

static uint64_t last_of(struct block block)
{
    return block.start + pmk_low_bits(block.bits);
}

static void add_block(struct cover *cover, struct block block)
{
    cover->blocks[cover->count++] = block;
}

/* The largest aligned block inside a span that is not empty; of two, the higher. */
static struct block largest_inside(uint64_t start, uint64_t end)
{
    for (int bits = 63; bits > 0; bits--) {
        uint64_t top = end & ~pmk_low_bits(bits), size = (uint64_t)1 << bits;
        if (top >= size && top - size >= start)
            return (struct block){top - size, bits};
    }
    return (struct block){end - 1, 0};
}

static struct block smallest_around(uint64_t start, uint64_t end)
{
    int bits = 0;
    while (bits < 64 && (start ^ (end - 1)) >> bits)
        bits++;
    return (struct block){start & ~pmk_low_bits(bits), bits};
}

/* libpfm 3's method: the largest block, then what is left on each side. A last block is doubled,
 * away from the blocks before it, to take in the rest. */
static void split(struct cover *cover, uint64_t start, uint64_t end, int budget, bool upper)
{
    if (start >= end || !budget)
        return;
    struct block block = largest_inside(start, end);
    uint64_t size = (uint64_t)1 << block.bits;
    uint64_t below = block.start - start, above = end - block.start - size;
    if (budget == 1 && (upper ? above : below))
        block = (struct block){upper ? start : end - 2 * size, block.bits + 1};
    add_block(cover, block);
    int lower_share = (budget - 1 + (below > above)) / 2;
    split(cover, start, start + below, lower_share, false);
    split(cover, end - above, end, budget - 1 - lower_share, true);
}

static bool is_aligned(const struct cover *cover)
{
    for (int i = 0; i < cover->count; i++)
        if (cover->blocks[i].bits > MASK_BITS ||
            cover->blocks[i].start & pmk_low_bits(cover->blocks[i].bits))
            return false;
    return true;
}

static bool watches_all(const struct cover *cover, const struct pfm3_range *range)
{
    uint64_t next = range->start; /* the first byte that is not known to be watched */
    for (int round = 0; round < cover->count; round++) {
        for (int i = 0; i < cover->count; i++) {
            struct block block = cover->blocks[i];
            if (block.start > next || last_of(block) < next)
                continue;
            if (last_of(block) >= range->end - 1)
                return is_aligned(cover);
            next = last_of(block) + 1;
        }
    }
    return false;
}

/* With few pairs, libpfm 3's method can miss part of a range. This one never does, unless the
 * blocks are too large: it takes one around the range, or one around each of that block's
 * halves. */
static struct cover enclose(const struct pfm3_range *range, int budget)
{
    struct block whole = smallest_around(range->start, range->end);
    if (budget == 1 || !whole.bits)
        return (struct cover){{whole}, 1};
    uint64_t middle = whole.start + ((uint64_t)1 << (whole.bits - 1));
    return (struct cover){
        {smallest_around(range->start, middle), smallest_around(middle, range->end)}, 2};
}

void pfm3_add_pair(pfmlib_ia64_output_rr_t *out, int pair, uint64_t address, uint64_t mask,
                   unsigned plm)
{
    mask = (mask & pmk_low_bits(MASK_BITS)) | (uint64_t)(plm & 0xf) << MASK_BITS;
    out->rr_br[out->rr_nbr_used++] = pfm3_ia64_register(2 * pair, address);
    out->rr_br[out->rr_nbr_used++] = pfm3_ia64_register(2 * pair + 1, mask);
}

static int write_cover(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges, int number,
                       const struct cover *cover, int pair)
{
    const struct pfm3_range *range = &ranges->limits[number];
    pfmlib_ia64_output_rr_desc_t *excess = &ranges->out->rr_infos[number];
    if (!watches_all(cover, range))
        return PFMLIB_ERR_IRRTOOBIG;
    for (int i = 0; i < cover->count; i++) {
        struct block block = cover->blocks[i];
        pfm3_add_pair(ranges->out, pair + i, block.start, ~pmk_low_bits(block.bits),
                      pfm3_plm(ia64->dispatch, range->plm));
        if (block.start <= range->start)
            excess->rr_soff = (unsigned long)(range->start - block.start);
        if (last_of(block) >= range->end - 1)
            excess->rr_eoff = (unsigned long)(last_of(block) - (range->end - 1));
    }
    return PFMLIB_SUCCESS;
}

int pfm3_cover_ranges(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges, int count)
{
    int status = PFMLIB_SUCCESS;
    for (int number = 0, pair = 0; number < count && !status; number++) {
        const struct pfm3_range *range = &ranges->limits[number];
        if (pair == PFM3_PAIRS)
            return ranges->is_code ? PFMLIB_ERR_IRRTOOMANY : PFMLIB_ERR_DRRTOOMANY;
        struct cover cover = {0};
        split(&cover, range->start, range->end, PFM3_PAIRS - pair, false);
        if (!watches_all(&cover, range))
            cover = enclose(range, PFM3_PAIRS - pair);
        status = write_cover(ia64, ranges, number, &cover, pair);
        pair += cover.count;
    }
    return status;
}

int pfm3_enclose_range(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges, int pair)
{
    struct cover cover = enclose(&ranges->limits[0], 1);
    return write_cover(ia64, ranges, 0, &cover, pair);
}

int pfm3_start_ranges(const struct pfm3_ranges *ranges, int *count)
{
    if (!ranges->out)
        return PFMLIB_ERR_INVAL;
    memset(ranges->out, 0, sizeof *ranges->out);
    for (*count = 0; *count < PFM3_PAIRS; ++*count) {
        const struct pfm3_range *range = &ranges->limits[*count];
        if (!range->start && !range->end)
            break;
        if (range->start >= range->end)
            return PFMLIB_ERR_IRRINVAL;
        if (ranges->is_code && (range->start | range->end) % BUNDLE_SIZE)
            return PFMLIB_ERR_IRRALIGN;
    }
    if (!*count)
        return ranges->is_code ? PFMLIB_ERR_IRRINVAL : PFMLIB_ERR_DRRINVAL;
    return PFMLIB_SUCCESS;
}
