/* libpfm 3's model parameters for the Itanium. */
#ifndef PMUKIT_PFM3_PFMLIB_ITANIUM_H
#define PMUKIT_PFM3_PFMLIB_ITANIUM_H

#include "pfmlib_gen_ia64.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMU_ITA_FIRST_COUNTER 4
#define PMU_ITA_NUM_COUNTERS 4
#define PMU_ITA_NUM_PMCS 14
#define PMU_ITA_NUM_PMDS 18
#define PMU_ITA_NUM_BTB 8
#define PMU_ITA_COUNTER_WIDTH 32

/* Which instruction set counts. */
typedef enum { PFMLIB_ITA_ISM_BOTH, PFMLIB_ITA_ISM_IA32, PFMLIB_ITA_ISM_IA64 } pfmlib_ita_ism_t;

/* Accept the event though it ignores the ranges or the opcode matchers in use. */
#define PFMLIB_ITA_FL_EVT_NO_QUALCHECK 0x1

typedef struct {
    unsigned int flags;
    unsigned int thres; /* if not 0, count cycles with more occurrences than this */
    pfmlib_ita_ism_t ism;
} pfmlib_ita_counter_t;

typedef enum { PFMLIB_ITA_EAR_CACHE_MODE, PFMLIB_ITA_EAR_TLB_MODE } pfmlib_ita_ear_mode_t;

/* An event address register, which samples misses. It overrules the EAR events of its side. */
typedef struct {
    unsigned char ear_used;
    pfmlib_ita_ear_mode_t ear_mode;
    pfmlib_ita_ism_t ear_ism;
    unsigned int ear_plm;
    unsigned long ear_umask; /* the least latency, or the TLB outcomes */
} pfmlib_ita_ear_t;

/* The branch trace buffer. It records the branches that pass every filter. */
typedef struct {
    unsigned char btb_used;
    unsigned char btb_tar; /* these three admit the branches of one predictor each */
    unsigned char btb_tac;
    unsigned char btb_bac;
    unsigned char btb_tm;  /* 1 not taken, 2 taken */
    unsigned char btb_ptm; /* 1 wrong target, 2 right target */
    unsigned char btb_ppm; /* 1 wrong direction, 2 right direction */
    unsigned int btb_plm;
} pfmlib_ita_btb_t;

/* The end is exclusive. A range with both bounds 0 ends the list. */
typedef struct {
    unsigned int rr_flags;
    unsigned int rr_plm;
    unsigned long rr_start;
    unsigned long rr_end;
} pfmlib_ita_input_rr_desc_t;

typedef struct {
    unsigned char rr_used;
    unsigned int rr_flags;
    unsigned int rr_nbr_used;
    pfmlib_ita_input_rr_desc_t rr_limits[4];
} pfmlib_ita_input_rr_t;

typedef pfmlib_ia64_opcm_t pfmlib_ita_opcm_t;
typedef pfmlib_ia64_output_rr_desc_t pfmlib_ita_output_rr_desc_t;
typedef pfmlib_ia64_output_rr_t pfmlib_ita_output_rr_t;

/* A privilege mask of 0 stands for pfp_dfl_plm throughout. */
typedef struct {
    pfmlib_ita_counter_t pfp_ita_counters[PMU_ITA_NUM_COUNTERS]; /* by place in pfp_events */
    unsigned long pfp_ita_flags;
    pfmlib_ita_opcm_t pfp_ita_pmc8;
    pfmlib_ita_opcm_t pfp_ita_pmc9;
    pfmlib_ita_ear_t pfp_ita_iear;
    pfmlib_ita_ear_t pfp_ita_dear;
    pfmlib_ita_btb_t pfp_ita_btb;
    pfmlib_ita_input_rr_t pfp_ita_drange;
    pfmlib_ita_input_rr_t pfp_ita_irange;
    unsigned long reserved[1];
} pfmlib_ita_input_param_t;

typedef struct {
    pfmlib_ita_output_rr_t pfp_ita_drange;
    pfmlib_ita_output_rr_t pfp_ita_irange;
    unsigned long reserved[6];
} pfmlib_ita_output_param_t;

/* These answer 1 or 0 for a descriptor of this model, whichever PMU is current. */
int pfm_ita_is_ear(unsigned int event);
int pfm_ita_is_iear(unsigned int event);
int pfm_ita_is_iear_cache(unsigned int event);
int pfm_ita_is_iear_tlb(unsigned int event);
int pfm_ita_is_dear(unsigned int event);
int pfm_ita_is_dear_cache(unsigned int event);
int pfm_ita_is_dear_tlb(unsigned int event);
int pfm_ita_is_btb(unsigned int event);
int pfm_ita_support_opcm(unsigned int event);
int pfm_ita_support_iarr(unsigned int event);
int pfm_ita_support_darr(unsigned int event);

/* These give PFMLIB_SUCCESS or PFMLIB_ERR_INVAL. */
int pfm_ita_get_event_maxincr(unsigned int event, unsigned int *most_in_a_cycle);
int pfm_ita_get_event_umask(unsigned int event, unsigned long *umask);
int pfm_ita_get_ear_mode(unsigned int event, pfmlib_ita_ear_mode_t *mode);

/* The PMCs as bit fields, on a little-endian machine. */
typedef union {
    uint64_t pmc_val;
    struct {
        uint64_t pmc_plm : 4;
        uint64_t pmc_ev : 1;
        uint64_t pmc_oi : 1;
        uint64_t pmc_pm : 1;
        uint64_t : 1;
        uint64_t pmc_es : 7;
        uint64_t : 1;
        uint64_t pmc_umask : 4;
        uint64_t pmc_thres : 3;
        uint64_t : 1;
        uint64_t pmc_ism : 2;
    } pmc_ita_count_reg;
    struct {
        uint64_t : 3;
        uint64_t mask : 27;
        uint64_t : 3;
        uint64_t match : 27;
        uint64_t b : 1;
        uint64_t f : 1;
        uint64_t i : 1;
        uint64_t m : 1;
    } pmc8_9_ita_reg;
    struct {
        uint64_t iear_plm : 4;
        uint64_t : 2;
        uint64_t iear_pm : 1;
        uint64_t iear_tlb : 1;
        uint64_t : 8;
        uint64_t iear_umask : 4;
        uint64_t : 4;
        uint64_t iear_ism : 2;
    } pmc10_ita_reg;
    struct {
        uint64_t dear_plm : 4;
        uint64_t : 2;
        uint64_t dear_pm : 1;
        uint64_t dear_tlb : 1;
        uint64_t : 8;
        uint64_t dear_umask : 4;
        uint64_t : 4;
        uint64_t dear_ism : 2;
        uint64_t : 2;
        uint64_t dear_pt : 1;
    } pmc11_ita_reg;
    struct {
        uint64_t btbc_plm : 4;
        uint64_t : 2;
        uint64_t btbc_pm : 1;
        uint64_t btbc_tar : 1;
        uint64_t btbc_tm : 2;
        uint64_t btbc_ptm : 2;
        uint64_t btbc_ppm : 2;
        uint64_t btbc_bpt : 1;
        uint64_t btbc_bac : 1;
    } pmc12_ita_reg;
    struct {
        uint64_t irange_ta : 1;
    } pmc13_ita_reg;
} pfm_ita_pmc_reg_t;

/* The same for the PMDs. */
typedef union {
    uint64_t pmd_val;
    struct {
        uint64_t pmd_count : 32;
    } pmd_ita_counter_reg;
    struct {
        uint64_t iear_v : 1;
        uint64_t iear_tlb : 1;
        uint64_t : 3;
        uint64_t iear_icla : 59;
    } pmd0_ita_reg;
    struct {
        uint64_t iear_lat : 12;
    } pmd1_ita_reg;
    struct {
        uint64_t dear_daddr : 64;
    } pmd2_ita_reg;
    struct {
        uint64_t dear_latency : 12;
        uint64_t : 50;
        uint64_t dear_level : 2;
    } pmd3_ita_reg;
    struct {
        uint64_t btb_b : 1;
        uint64_t btb_mp : 1;
        uint64_t btb_slot : 2;
        uint64_t btb_addr : 60;
    } pmd8_15_ita_reg;
    struct {
        uint64_t btbi_bbi : 3;
        uint64_t btbi_full : 1;
    } pmd16_ita_reg;
    struct {
        uint64_t dear_vl : 1;
        uint64_t : 1;
        uint64_t dear_slot : 2;
        uint64_t dear_iaddr : 60;
    } pmd17_ita_reg;
} pfm_ita_pmd_reg_t;

#ifdef __cplusplus
}
#endif
#endif
