/* libpfm 3's model parameters for the dual-core Itanium 2: counters, EARs and the trace buffer.
 * It has no opcode matchers, ranges or IP-EAR, so the input struct is not laid out as libpfm's:
 * a program that passes one must be compiled with this header. */
#ifndef PMUKIT_PFM3_PFMLIB_MONTECITO_H
#define PMUKIT_PFM3_PFMLIB_MONTECITO_H

#include "pfmlib_gen_ia64.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMU_MONT_FIRST_COUNTER 4
#define PMU_MONT_NUM_COUNTERS 12
#define PMU_MONT_COUNTER_WIDTH 47

/* ALL_THRD gives PFMLIB_ERR_NOTSUPP. The others change nothing. */
#define PFMLIB_MONT_FL_EVT_NO_QUALCHECK 0x1
#define PFMLIB_MONT_FL_EVT_ALL_THRD 0x2
#define PFMLIB_MONT_FL_EVT_ACTIVE_ONLY 0x4
#define PFMLIB_MONT_FL_EVT_ALWAYS 0x8

typedef struct {
    unsigned int flags;
    unsigned int thres; /* if not 0, count cycles with more occurrences than this */
} pfmlib_mont_counter_t;

typedef enum {
    PFMLIB_MONT_EAR_CACHE_MODE,
    PFMLIB_MONT_EAR_TLB_MODE,
    PFMLIB_MONT_EAR_ALAT_MODE /* data side only */
} pfmlib_mont_ear_mode_t;

/* An event address register, which samples misses. It overrules the EAR events of its side. */
typedef struct {
    unsigned char ear_used;
    pfmlib_mont_ear_mode_t ear_mode;
    unsigned int ear_plm;
    unsigned long ear_umask; /* the least latency, or the TLB outcomes */
} pfmlib_mont_ear_t;

/* The execution trace buffer. It records the branches that pass every filter. */
typedef struct {
    unsigned char etb_used;
    unsigned int etb_plm;
    unsigned char etb_tm;  /* 1 not taken, 2 taken */
    unsigned char etb_ptm; /* 1 wrong target, 2 right target */
    unsigned char etb_ppm; /* 1 wrong direction, 2 right direction */
    unsigned char etb_brt; /* 0 any, 1 IP-relative, 2 return, 3 other indirect */
} pfmlib_mont_etb_t;

/* A privilege mask of 0 stands for pfp_dfl_plm throughout. */
typedef struct {
    pfmlib_mont_counter_t pfp_mont_counters[PMU_MONT_NUM_COUNTERS]; /* by place in pfp_events */
    pfmlib_mont_ear_t pfp_mont_iear;
    pfmlib_mont_ear_t pfp_mont_dear;
    pfmlib_mont_etb_t pfp_mont_etb;
    unsigned long reserved[8];
} pfmlib_mont_input_param_t;

typedef struct {
    unsigned long reserved[8];
} pfmlib_mont_output_param_t;

/* These answer 1 or 0 for a descriptor of this model, whichever PMU is current. */
int pfm_mont_is_ear(unsigned int event);
int pfm_mont_is_iear(unsigned int event);
int pfm_mont_is_iear_cache(unsigned int event);
int pfm_mont_is_iear_tlb(unsigned int event);
int pfm_mont_is_dear(unsigned int event);
int pfm_mont_is_dear_cache(unsigned int event);
int pfm_mont_is_dear_tlb(unsigned int event);
int pfm_mont_is_dear_alat(unsigned int event);
int pfm_mont_is_etb(unsigned int event);
int pfm_mont_support_opcm(unsigned int event);
int pfm_mont_support_iarr(unsigned int event);
int pfm_mont_support_darr(unsigned int event);

/* These give PFMLIB_SUCCESS or PFMLIB_ERR_INVAL. */
int pfm_mont_get_event_maxincr(unsigned int event, unsigned int *most_in_a_cycle);
int pfm_mont_get_event_umask(unsigned int event, unsigned long *umask);
int pfm_mont_get_ear_mode(unsigned int event, pfmlib_mont_ear_mode_t *mode);

#define PFMLIB_MONT_EVT_NO_GRP 0
#define PFMLIB_MONT_EVT_L1D_CACHE_GRP 1
#define PFMLIB_MONT_EVT_L2D_CACHE_GRP 2
#define PFMLIB_MONT_EVT_NO_SET (-1)
int pfm_mont_get_event_group(unsigned int event, int *group);
int pfm_mont_get_event_set(unsigned int event, int *set);

#ifdef __cplusplus
}
#endif
#endif
