/* libpfm 3's model parameters for the Itanium 2. */
#ifndef PMUKIT_PFM3_PFMLIB_ITANIUM2_H
#define PMUKIT_PFM3_PFMLIB_ITANIUM2_H

#include "pfmlib_gen_ia64.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMU_ITA2_FIRST_COUNTER 4
#define PMU_ITA2_NUM_COUNTERS 4
#define PMU_ITA2_NUM_PMCS 16
#define PMU_ITA2_NUM_PMDS 18
#define PMU_ITA2_NUM_BTB 8
#define PMU_ITA2_COUNTER_WIDTH 47

/* Which instruction set counts. */
typedef enum { PFMLIB_ITA2_ISM_BOTH, PFMLIB_ITA2_ISM_IA32, PFMLIB_ITA2_ISM_IA64 } pfmlib_ita2_ism_t;

/* Accept the event though it ignores the ranges or the opcode matchers in use. */
#define PFMLIB_ITA2_FL_EVT_NO_QUALCHECK 0x1

typedef struct {
    unsigned int flags;
    unsigned int thres; /* if not 0, count cycles with more occurrences than this */
    pfmlib_ita2_ism_t ism;
} pfmlib_ita2_counter_t;

typedef enum {
    PFMLIB_ITA2_EAR_CACHE_MODE,
    PFMLIB_ITA2_EAR_TLB_MODE,
    PFMLIB_ITA2_EAR_ALAT_MODE /* data side only */
} pfmlib_ita2_ear_mode_t;

/* An event address register, which samples misses. It overrules the EAR events of its side. */
typedef struct {
    unsigned char ear_used;
    pfmlib_ita2_ear_mode_t ear_mode;
    pfmlib_ita2_ism_t ear_ism;
    unsigned int ear_plm;
    unsigned long ear_umask; /* the least latency, or the TLB outcomes */
} pfmlib_ita2_ear_t;

/* The branch trace buffer. It records the branches that pass every filter. */
typedef struct {
    unsigned char btb_used;
    unsigned char btb_ds;  /* record prediction detail in place of the target */
    unsigned char btb_tm;  /* 1 not taken, 2 taken */
    unsigned char btb_ptm; /* 1 wrong target, 2 right target */
    unsigned char btb_ppm; /* 1 wrong direction, 2 right direction */
    unsigned char btb_brt; /* 0 any, 1 IP-relative, 2 return, 3 other indirect */
    unsigned int btb_plm;
} pfmlib_ita2_btb_t;

/* The end is exclusive. A range with both bounds 0 ends the list. */
typedef struct {
    unsigned int rr_plm;
    unsigned long rr_start;
    unsigned long rr_end;
} pfmlib_ita2_input_rr_desc_t;

/* For code ranges alone. */
#define PFMLIB_ITA2_RR_INV 0x1          /* count outside the range */
#define PFMLIB_ITA2_RR_NO_FINE_MODE 0x2 /* use aligned blocks even within one page */

typedef struct {
    unsigned int rr_flags;
    pfmlib_ita2_input_rr_desc_t rr_limits[4];
    unsigned char rr_used;
} pfmlib_ita2_input_rr_t;

typedef pfmlib_ia64_opcm_t pfmlib_ita2_opcm_t;
typedef pfmlib_ia64_output_rr_desc_t pfmlib_ita2_output_rr_desc_t;
typedef pfmlib_ia64_output_rr_t pfmlib_ita2_output_rr_t;

/* A privilege mask of 0 stands for pfp_dfl_plm throughout. */
typedef struct {
    pfmlib_ita2_counter_t pfp_ita2_counters[PMU_ITA2_NUM_COUNTERS]; /* by place in pfp_events */
    unsigned long pfp_ita2_flags;
    pfmlib_ita2_opcm_t pfp_ita2_pmc8;
    pfmlib_ita2_opcm_t pfp_ita2_pmc9;
    pfmlib_ita2_ear_t pfp_ita2_iear;
    pfmlib_ita2_ear_t pfp_ita2_dear;
    pfmlib_ita2_btb_t pfp_ita2_btb;
    pfmlib_ita2_input_rr_t pfp_ita2_drange;
    pfmlib_ita2_input_rr_t pfp_ita2_irange;
    unsigned long reserved[1];
} pfmlib_ita2_input_param_t;

typedef struct {
    pfmlib_ita2_output_rr_t pfp_ita2_drange;
    pfmlib_ita2_output_rr_t pfp_ita2_irange;
    unsigned long reserved[6];
} pfmlib_ita2_output_param_t;

/* These answer 1 or 0 for a descriptor of this model, whichever PMU is current. */
int pfm_ita2_is_ear(unsigned int event);
int pfm_ita2_is_iear(unsigned int event);
int pfm_ita2_is_iear_cache(unsigned int event);
int pfm_ita2_is_iear_tlb(unsigned int event);
int pfm_ita2_is_dear(unsigned int event);
int pfm_ita2_is_dear_cache(unsigned int event);
int pfm_ita2_is_dear_tlb(unsigned int event);
int pfm_ita2_is_dear_alat(unsigned int event);
int pfm_ita2_is_btb(unsigned int event);
int pfm_ita2_support_opcm(unsigned int event);
int pfm_ita2_support_iarr(unsigned int event);
int pfm_ita2_support_darr(unsigned int event);

/* These give PFMLIB_SUCCESS or PFMLIB_ERR_INVAL. */
int pfm_ita2_get_event_maxincr(unsigned int event, unsigned int *most_in_a_cycle);
int pfm_ita2_get_event_umask(unsigned int event, unsigned long *umask);
int pfm_ita2_get_ear_mode(unsigned int event, pfmlib_ita2_ear_mode_t *mode);

#define PFMLIB_ITA2_EVT_NO_GRP 0
#define PFMLIB_ITA2_EVT_L1_CACHE_GRP 1
#define PFMLIB_ITA2_EVT_L2_CACHE_GRP 2
#define PFMLIB_ITA2_EVT_NO_SET (-1)
int pfm_ita2_get_event_group(unsigned int event, int *group);
int pfm_ita2_get_event_set(unsigned int event, int *set);

/* 1 if the dispatch that gave these outputs restricts code in fine mode, else 0. */
int pfm_ita2_irange_is_fine(pfmlib_output_param_t *out, pfmlib_ita2_output_param_t *model_out);

/* The PMCs as bit fields, on a little-endian machine. */
typedef union {
    uint64_t pmc_val;
    struct {
        uint64_t pmc_plm : 4;
        uint64_t pmc_ev : 1;
        uint64_t pmc_oi : 1;
        uint64_t pmc_pm : 1;
        uint64_t : 1;
        uint64_t pmc_es : 8;
        uint64_t pmc_umask : 4;
        uint64_t pmc_thres : 3;
        uint64_t pmc_enable : 1;
        uint64_t pmc_ism : 2;
    } pmc_ita2_counter_reg;
    struct {
        uint64_t opcm_ig_ad : 1;
        uint64_t opcm_inv : 1;
        uint64_t opcm_bit2 : 1;
        uint64_t opcm_mask : 27;
        uint64_t : 3;
        uint64_t opcm_match : 27;
        uint64_t opcm_b : 1;
        uint64_t opcm_f : 1;
        uint64_t opcm_i : 1;
        uint64_t opcm_m : 1;
    } pmc8_9_ita2_reg;
    struct {
        uint64_t iear_plm : 4;
        uint64_t iear_pm : 1;
        uint64_t iear_umask : 8;
        uint64_t iear_ct : 1;
        uint64_t iear_ism : 2;
    } pmc10_ita2_cache_reg;
    struct {
        uint64_t iear_plm : 4;
        uint64_t iear_pm : 1;
        uint64_t iear_umask : 7;
        uint64_t iear_ct : 2;
        uint64_t iear_ism : 2;
    } pmc10_ita2_tlb_reg;
    struct {
        uint64_t dear_plm : 4;
        uint64_t : 2;
        uint64_t dear_pm : 1;
        uint64_t dear_mode : 2;
        uint64_t : 7;
        uint64_t dear_umask : 4;
        uint64_t : 4;
        uint64_t dear_ism : 2;
    } pmc11_ita2_reg;
    struct {
        uint64_t btbc_plm : 4;
        uint64_t : 2;
        uint64_t btbc_pm : 1;
        uint64_t btbc_ds : 1;
        uint64_t btbc_tm : 2;
        uint64_t btbc_ptm : 2;
        uint64_t btbc_ppm : 2;
        uint64_t btbc_brt : 2;
    } pmc12_ita2_reg;
    struct {
        uint64_t : 3;
        uint64_t darc_cfg_dbrp0 : 2;
        uint64_t : 6;
        uint64_t darc_cfg_dbrp1 : 2;
        uint64_t : 6;
        uint64_t darc_cfg_dbrp2 : 2;
        uint64_t : 6;
        uint64_t darc_cfg_dbrp3 : 2;
        uint64_t : 16;
        uint64_t darc_ena_dbrp0 : 1;
        uint64_t darc_ena_dbrp1 : 1;
        uint64_t darc_ena_dbrp2 : 1;
        uint64_t darc_ena_dbrp3 : 1;
    } pmc13_ita2_reg;
    struct {
        uint64_t : 1;
        uint64_t iarc_ibrp0 : 1;
        uint64_t : 2;
        uint64_t iarc_ibrp1 : 1;
        uint64_t : 2;
        uint64_t iarc_ibrp2 : 1;
        uint64_t : 2;
        uint64_t iarc_ibrp3 : 1;
        uint64_t : 2;
        uint64_t iarc_fine : 1;
    } pmc14_ita2_reg;
    struct {
        uint64_t opcmc_ibrp0_pmc8 : 1;
        uint64_t opcmc_ibrp1_pmc9 : 1;
        uint64_t opcmc_ibrp2_pmc8 : 1;
        uint64_t opcmc_ibrp3_pmc9 : 1;
    } pmc15_ita2_reg;
} pfm_ita2_pmc_reg_t;

/* The same for the PMDs. */
typedef union {
    uint64_t pmd_val;
    struct {
        uint64_t pmd_count : 47;
    } pmd_ita2_counter_reg;
    struct {
        uint64_t iear_stat : 2;
        uint64_t : 3;
        uint64_t iear_iaddr : 59;
    } pmd0_ita2_reg;
    struct {
        uint64_t iear_latency : 12;
        uint64_t iear_overflow : 1;
    } pmd1_ita2_reg;
    struct {
        uint64_t dear_daddr : 64;
    } pmd2_ita2_reg;
    struct {
        uint64_t dear_latency : 13;
        uint64_t dear_overflow : 1;
        uint64_t dear_stat : 2;
    } pmd3_ita2_reg;
    struct {
        uint64_t btb_b : 1;
        uint64_t btb_mp : 1;
        uint64_t btb_slot : 2;
        uint64_t btb_addr : 60;
    } pmd8_15_ita2_reg;
    struct {
        uint64_t btb_b : 1;
        uint64_t btb_mp : 1;
        uint64_t btb_slot : 2;
        uint64_t btb_loaddr : 37;
        uint64_t btb_pred : 20;
        uint64_t btb_hiaddr : 3;
    } pmd8_15_ds_ita2_reg;
    struct {
        uint64_t btbi_bbi : 3;
        uint64_t btbi_full : 1;
        uint64_t btbi_pmd8ext_b1 : 1;
        uint64_t btbi_pmd8ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd9ext_b1 : 1;
        uint64_t btbi_pmd9ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd10ext_b1 : 1;
        uint64_t btbi_pmd10ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd11ext_b1 : 1;
        uint64_t btbi_pmd11ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd12ext_b1 : 1;
        uint64_t btbi_pmd12ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd13ext_b1 : 1;
        uint64_t btbi_pmd13ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd14ext_b1 : 1;
        uint64_t btbi_pmd14ext_bruflush : 1;
        uint64_t : 2;
        uint64_t btbi_pmd15ext_b1 : 1;
        uint64_t btbi_pmd15ext_bruflush : 1;
    } pmd16_ita2_reg;
    struct {
        uint64_t dear_slot : 2;
        uint64_t dear_bn : 1;
        uint64_t dear_vl : 1;
        uint64_t dear_iaddr : 60;
    } pmd17_ita2_reg;
} pfm_ita2_pmd_reg_t;

#ifdef __cplusplus
}
#endif
#endif
