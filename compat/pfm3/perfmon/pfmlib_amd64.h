/* libpfm 3's model parameters for X86-64: PFMLIB_AMD64_PMU and PFMLIB_INTEL_X86_64_PMU. */
#ifndef PMUKIT_PFM3_PFMLIB_AMD64_H
#define PMUKIT_PFM3_PFMLIB_AMD64_H

#include "pfmlib.h"

#define PMU_AMD64_MAX_COUNTERS 6

#define PFM_AMD64_SEL_INV 0x1   /* count cycles with fewer occurrences than cnt_mask */
#define PFM_AMD64_SEL_EDGE 0x2  /* count the times that the condition becomes true */
#define PFM_AMD64_SEL_GUEST 0x4 /* AMD family 10h and later: count in virtual machines alone */
#define PFM_AMD64_SEL_HOST 0x8  /* the same, outside them */

typedef struct {
    uint32_t cnt_mask; /* if not 0, count cycles with at least this many occurrences */
    uint32_t flags;    /* PFM_AMD64_SEL_* */
} pfmlib_amd64_counter_t;

/* Instruction-based sampling is refused. These are here so that programs compile. */
#define PFMLIB_AMD64_USE_IBSFETCH 1
#define PFMLIB_AMD64_USE_IBSOP 2
#define IBS_OPTIONS_RANDEN 1
#define IBS_OPTIONS_UOPS 1

typedef struct {
    unsigned int maxcnt;
    unsigned int options;
} ibs_param_t;

typedef struct {
    pfmlib_amd64_counter_t pfp_amd64_counters[PMU_AMD64_MAX_COUNTERS]; /* by place in pfp_events */
    uint32_t flags;
    uint32_t reserved1;
    ibs_param_t ibsfetch;
    ibs_param_t ibsop;
    uint64_t reserved2;
} pfmlib_amd64_input_param_t;

typedef struct {
    uint32_t ibsfetch_base;
    uint32_t ibsop_base;
    uint64_t reserved[7];
} pfmlib_amd64_output_param_t;

/* An event select and a counter as bit fields, on a little-endian machine. */
typedef union {
    uint64_t val;
    struct {
        uint64_t sel_event_mask : 8;
        uint64_t sel_unit_mask : 8;
        uint64_t sel_usr : 1;
        uint64_t sel_os : 1;
        uint64_t sel_edge : 1;
        uint64_t sel_pc : 1;
        uint64_t sel_int : 1;
        uint64_t : 1;
        uint64_t sel_en : 1;
        uint64_t sel_inv : 1;
        uint64_t sel_cnt_mask : 8;
        uint64_t sel_event_mask2 : 4;
        uint64_t : 4;
        uint64_t sel_guest : 1;
        uint64_t sel_host : 1;
    } perfsel;
} pfm_amd64_sel_reg_t;

typedef union {
    uint64_t val;
    struct {
        uint64_t ctr_count : 48;
    } perfctr;
} pfm_amd64_ctr_reg_t;

#endif
