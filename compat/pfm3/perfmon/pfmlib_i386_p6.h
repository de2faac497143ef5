/* libpfm 3's model parameters for the Pentium Pro, II, III and M. */
#ifndef PMUKIT_PFM3_PFMLIB_I386_P6_H
#define PMUKIT_PFM3_PFMLIB_I386_P6_H

#include "pfmlib.h"

#define PMU_I386_P6_NUM_COUNTERS 2
#define PMU_I386_P6_NUM_PERFSEL 2
#define PMU_I386_P6_NUM_PERFCTR 2
#define PMU_I386_P6_COUNTER_WIDTH 32

#define PFM_I386_P6_SEL_INV 0x1  /* count cycles with fewer occurrences than cnt_mask */
#define PFM_I386_P6_SEL_EDGE 0x2 /* count the times that the condition becomes true */

typedef enum {
    PFM_I386_P6_CNT_MASK_0,
    PFM_I386_P6_CNT_MASK_1,
    PFM_I386_P6_CNT_MASK_2,
    PFM_I386_P6_CNT_MASK_3
} pfm_i386_p6_cnt_mask_t;

typedef struct {
    pfm_i386_p6_cnt_mask_t cnt_mask; /* if not 0, count cycles with at least this many */
    unsigned int flags;              /* PFM_I386_P6_SEL_* */
} pfmlib_i386_p6_counter_t;

typedef struct {
    /* By place in pfp_events. */
    pfmlib_i386_p6_counter_t pfp_i386_p6_counters[PMU_I386_P6_NUM_COUNTERS];
    uint64_t reserved[4];
} pfmlib_i386_p6_input_param_t;

typedef struct {
    uint64_t reserved[8];
} pfmlib_i386_p6_output_param_t;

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
    } perfsel;
} pfm_i386_p6_sel_reg_t;

typedef union {
    uint64_t val;
    struct {
        uint64_t ctr_count : 40;
    } perfctr;
} pfm_i386_p6_ctr_reg_t;

#endif
