/* The Itanium models' parameters in one form, and the steps of a dispatch that they share. */
#ifndef PFM3_IA64_H
#define PFM3_IA64_H

#include "pfm3.h"

enum { PFM3_PAIRS = 4 }; /* of debug registers, for code and again for data */
enum { PFM3_CACHE_MODE, PFM3_TLB_MODE, PFM3_ALAT_MODE };

struct pfm3_counter {
    unsigned flags, thres, ism;
};

struct pfm3_ear {
    bool used;
    unsigned mode, ism, plm;
    uint64_t umask;
};

struct pfm3_btb {
    bool used;
    unsigned plm, tm, ptm, ppm;
    unsigned tar, tac, bac; /* Itanium's */
    unsigned ds, brt;       /* the later models' */
};

struct pfm3_range {
    uint64_t start, end;
    unsigned plm;
};

struct pfm3_ranges {
    bool used, is_code;
    unsigned flags;
    struct pfm3_range limits[PFM3_PAIRS];
    pfmlib_ia64_output_rr_t *out; /* NULL if the caller gave no room */
};

struct pfm3_ia64 {
    const struct pfm3_dispatch *dispatch;
    const struct pmk_model *model;
    struct pfm3_counter counters[PMU_MONT_NUM_COUNTERS];
    pfmlib_ia64_opcm_t matchers[2]; /* PMC8 and PMC9 */
    struct pfm3_ear iear, dear;
    struct pfm3_btb btb;
    struct pfm3_ranges code, data;
};

/* ia64_parameters.c. These fill in what the caller's structs say. */
void pfm3_read_itanium(struct pfm3_ia64 *ia64);
void pfm3_read_itanium2(struct pfm3_ia64 *ia64);
void pfm3_read_montecito(struct pfm3_ia64 *ia64);

/* ia64_events.c: what the data says of an event. */
enum pfm3_unit { PFM3_IEAR, PFM3_DEAR, PFM3_BTB };
/* The layout's register for a sampling unit, or -1. */
int pfm3_unit_register(const struct pmk_model *model, enum pfm3_unit unit);
bool pfm3_turns_on(const struct pmk_model *model, const struct pmk_entry *event,
                   enum pfm3_unit unit);
/* The mode of an EAR event. */
unsigned pfm3_ear_mode(const struct pmk_model *model, const struct pmk_entry *event);

#define PFM3_L1_SET "the L1 event set"
#define PFM3_L2_SET "the L2 event set"
#define PFM3_L2_UMASK "the L2 unit mask"
#define PFM3_L2_CANCELS "the L2 cancel logic"

/* ia64_counters.c: the opening checks, then each event's PMC and PMD. */
int pfm3_place_ia64(const struct pfm3_ia64 *ia64);

/* ia64_sampling.c. `pmds` lists the unit's data registers, in order, up to a -1. */
int pfm3_add_iear(const struct pfm3_ia64 *ia64, const int *pmds);
int pfm3_add_dear(const struct pfm3_ia64 *ia64, const int *pmds);
int pfm3_add_btb(const struct pfm3_ia64 *ia64, const int *pmds);
/* Whether the parameters or an event turn the unit on. */
bool pfm3_is_on(const struct pfm3_ia64 *ia64, enum pfm3_unit unit);
/* Whether the data EAR is in TLB or ALAT mode, which on the later models takes the BTB's place. */
bool pfm3_dear_needs_btb(const struct pfm3_ia64 *ia64);
/* Refuses different EAR events of one side. */
int pfm3_check_ears(const struct pfm3_ia64 *ia64);

/* ia64_ranges.c */
/* Checks the list, clears its output, and sets `count` to its length. */
int pfm3_start_ranges(const struct pfm3_ranges *ranges, int *count);
/* Covers each range with aligned blocks, as closely as the pairs allow. */
int pfm3_cover_ranges(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges, int count);
/* Covers the first range with one block, on this pair. */
int pfm3_enclose_range(const struct pfm3_ia64 *ia64, const struct pfm3_ranges *ranges, int pair);
void pfm3_add_pair(pfmlib_ia64_output_rr_t *out, int pair, uint64_t address, uint64_t mask,
                   unsigned plm);

/* itanium2_filters.c: ranges and opcode matchers, PMC14 to PMC15. */
int pfm3_add_itanium2_filters(const struct pfm3_ia64 *ia64);

/* The catalog's entry for the event in place `i`. Descriptors are entry numbers on IA-64. */
static inline const struct pmk_entry *pfm3_listed(const struct pfm3_ia64 *ia64, unsigned i)
{
    return pmk_entry(ia64->model, ia64->dispatch->in->pfp_events[i].event);
}

static inline bool pfm3_is_systemwide(const struct pfm3_ia64 *ia64)
{
    return ia64->dispatch->in->pfp_flags & PFMLIB_PFP_SYSTEMWIDE;
}

static inline pfmlib_reg_t pfm3_ia64_register(int number, uint64_t value)
{
    return (pfmlib_reg_t){value, (unsigned)number, (unsigned)number, 0, (unsigned)number};
}

static inline int pfm3_add_ia64_pmc(const struct pfm3_ia64 *ia64, int number, uint64_t value)
{
    return pfm3_add_pmc(ia64->dispatch, pfm3_ia64_register(number, value));
}

#endif
