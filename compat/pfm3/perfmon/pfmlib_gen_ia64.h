/* libpfm 3's generic IA-64 PMU, which has no parameters, and what the Itanium models share. */
#ifndef PMUKIT_PFM3_PFMLIB_GEN_IA64_H
#define PMUKIT_PFM3_PFMLIB_GEN_IA64_H

#include "pfmlib.h"

#define PMU_GEN_IA64_FIRST_COUNTER 4
#define PMU_GEN_IA64_NUM_COUNTERS 4
#define PMU_GEN_IA64_NUM_PMCS 8
#define PMU_GEN_IA64_NUM_PMDS 4

/* An opcode matcher. */
typedef struct {
    unsigned char opcm_used;
    unsigned long pmc_val; /* the value for its PMC */
} pfmlib_ia64_opcm_t;

/* How many bytes the debug registers watch before a range's start, and past its end. */
typedef struct {
    unsigned long rr_soff;
    unsigned long rr_eoff;
} pfmlib_ia64_output_rr_desc_t;

typedef struct {
    unsigned int rr_nbr_used;                 /* entries of rr_br */
    pfmlib_ia64_output_rr_desc_t rr_infos[4]; /* one for each range */
    pfmlib_reg_t rr_br[8];                    /* the debug registers to load */
} pfmlib_ia64_output_rr_t;

/* A counter's PMC as bit fields, on a little-endian machine. */
typedef union {
    uint64_t pmc_val;
    struct {
        uint64_t pmc_plm : 4;
        uint64_t pmc_ev : 1;
        uint64_t pmc_oi : 1;
        uint64_t pmc_pm : 1;
        uint64_t : 1;
        uint64_t pmc_es : 8;
    } pmc_gen_count_reg;
} pfm_gen_ia64_pmc_reg_t;

typedef struct {
    uint64_t pmd_val;
} pfm_gen_ia64_pmd_reg_t;

#endif
