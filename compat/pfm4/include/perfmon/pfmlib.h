/* libpfm4's interface, as pmukit implements it. libpfm(3) is the place to start. */
#ifndef __PFMLIB_H__ /* NOLINT(bugprone-reserved-identifier): programs test for this name */
#define __PFMLIB_H__ /* NOLINT(bugprone-reserved-identifier) */

#include <inttypes.h>
#include <perfmon/pfmlib_pmus.h>
#include <stdio.h>
#include <sys/types.h>
#ifndef _MSC_VER
#include <unistd.h>
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif
#ifdef __cplusplus
extern "C" {
#endif

#define LIBPFM_VERSION (4 << 16)
#define PFM_MAJ_VERSION(version) ((version) >> 16)
#define PFM_MIN_VERSION(version) ((version)&0xffff)
#define LIBPFM_ABI_VERSION 0

/* Privilege levels, for the default mask. */
#define PFM_PLM0 0x01 /* kernel */
#define PFM_PLM1 0x02
#define PFM_PLM2 0x04
#define PFM_PLM3 0x08 /* user */
#define PFM_PLMH 0x10 /* hypervisor */

typedef int pfm_err_t;
typedef int os_err_t;

#define PFM_SUCCESS 0
#define PFM_ERR_NOTSUPP (-1)
#define PFM_ERR_INVAL (-2)
#define PFM_ERR_NOINIT (-3)
#define PFM_ERR_NOTFOUND (-4)
#define PFM_ERR_FEATCOMB (-5)
#define PFM_ERR_UMASK (-6)
#define PFM_ERR_NOMEM (-7)
#define PFM_ERR_ATTR (-8)
#define PFM_ERR_ATTR_VAL (-9)
#define PFM_ERR_ATTR_SET (-10)
#define PFM_ERR_TOOMANY (-11)
#define PFM_ERR_TOOSMALL (-12)

typedef enum {
    PFM_PMU_TYPE_UNKNOWN,
    PFM_PMU_TYPE_CORE,
    PFM_PMU_TYPE_UNCORE,
    PFM_PMU_TYPE_OS_GENERIC,
    PFM_PMU_TYPE_MAX
} pfm_pmu_type_t;

typedef enum {
    PFM_ATTR_NONE,
    PFM_ATTR_UMASK,
    PFM_ATTR_MOD_BOOL,
    PFM_ATTR_MOD_INTEGER,
    PFM_ATTR_RAW_UMASK, /* never enumerated */
    PFM_ATTR_MAX
} pfm_attr_t;

typedef enum {
    PFM_DTYPE_UNKNOWN,
    PFM_DTYPE_UINT64, /* what every event is */
    PFM_DTYPE_INT64,
    PFM_DTYPE_DOUBLE,
    PFM_DTYPE_FIXED,
    PFM_DTYPE_RATIO,
    PFM_DTYPE_CHAR8,
    PFM_DTYPE_MAX
} pfm_dtype_t;

/* What acts on an attribute. */
typedef enum {
    PFM_ATTR_CTRL_UNKNOWN,
    PFM_ATTR_CTRL_PMU,
    PFM_ATTR_CTRL_PERF_EVENT,
    PFM_ATTR_CTRL_MAX
} pfm_attr_ctrl_t;

/* What to encode for. It decides which modifiers a string may have. */
typedef enum {
    PFM_OS_NONE,           /* register values */
    PFM_OS_PERF_EVENT,     /* a perf_event_attr */
    PFM_OS_PERF_EVENT_EXT, /* the same, with modifiers for sampling */
    PFM_OS_MAX
} pfm_os_t;

typedef enum {
    PFM_EVENT_INFO_SPEC_NA,
    PFM_EVENT_INFO_SPEC_TRUE,
    PFM_EVENT_INFO_SPEC_FALSE
} pfm_event_info_spec_t;

/* In each struct, set `size` to its sizeof, or to 0, before the call. */
typedef struct {
    const char *name;
    const char *desc;
    size_t size;
    pfm_pmu_t pmu;
    pfm_pmu_type_t type;
    int nevents;
    int first_event;  /* an event index, or -1 */
    int max_encoding; /* the most codes that an event takes */
    int num_cntrs;
    int num_fixed_cntrs;
    __extension__ struct {
        unsigned int is_present : 1;
        unsigned int is_dfl : 1; /* it is the architecture's common subset */
        unsigned int reserved_bits : 30;
    };
} pfm_pmu_info_t;

typedef struct {
    const char *name;
    const char *desc;
    const char *equiv; /* what an alias stands for, or NULL */
    size_t size;
    uint64_t code;
    pfm_pmu_t pmu;
    pfm_dtype_t dtype;
    int idx;
    int nattrs; /* the unit masks, then the modifiers */
    int reserved;
    __extension__ struct {
        unsigned int is_precise : 1;
        unsigned int is_speculative : 2; /* a pfm_event_info_spec_t */
        unsigned int support_hw_smpl : 1;
        unsigned int reserved_bits : 28;
    };
} pfm_event_info_t;

typedef struct {
    const char *name;
    const char *desc;
    const char *equiv;
    size_t size;
    uint64_t code;
    pfm_attr_t type;
    int idx;
    pfm_attr_ctrl_t ctrl;
    __extension__ struct {
        unsigned int is_dfl : 1; /* a unit mask that applies when its group has none */
        unsigned int is_precise : 1;
        unsigned int is_speculative : 2;
        unsigned int support_hw_smpl : 1;
        unsigned int support_no_mods : 1; /* a unit mask that takes no modifier */
        unsigned int reserved_bits : 26;
    };
    __extension__ union {
        uint64_t dfl_val64;
        const char *dfl_str;
        int dfl_bool;
        int dfl_int;
    };
} pfm_event_attr_info_t;

/* The argument of pfm_get_os_event_encoding() for PFM_OS_NONE. */
typedef struct {
    uint64_t *codes; /* room for `count` values; if NULL, set to an array to free() */
    char **fstr;     /* if not NULL, set to the qualified string, to free() */
    size_t size;
    int count;
    int idx;
} pfm_pmu_encode_arg_t;

/* The sizes that 0 stands for. */
#if UINTPTR_MAX > 0xffffffff
#define PFM_PMU_INFO_ABI0 56
#define PFM_EVENT_INFO_ABI0 64
#define PFM_ATTR_INFO_ABI0 64
#define PFM_RAW_ENCODE_ABI0 32
#else
#define PFM_PMU_INFO_ABI0 44
#define PFM_EVENT_INFO_ABI0 48
#define PFM_ATTR_INFO_ABI0 48
#define PFM_RAW_ENCODE_ABI0 20
#endif

pfm_err_t pfm_initialize(void);
void pfm_terminate(void);
const char *pfm_strerror(int code);
int pfm_get_version(void);

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *info);
pfm_err_t pfm_pmu_validate(pfm_pmu_t pmu, FILE *report);

/* Each returns an event index. After the PMU's last event comes -1. */
int pfm_find_event(const char *event);
int pfm_get_event_next(int idx);

pfm_err_t pfm_get_event_info(int idx, pfm_os_t os, pfm_event_info_t *info);
pfm_err_t pfm_get_event_attr_info(int idx, int attribute, pfm_os_t os, pfm_event_attr_info_t *info);

pfm_err_t pfm_get_os_event_encoding(const char *event, int dfl_plm, pfm_os_t os, void *arg);

/* The older form of the same, for PFM_OS_NONE. */
pfm_err_t pfm_get_event_encoding(const char *event, int dfl_plm, char **fstr, int *idx,
                                 uint64_t **codes, int *count);

#define pfm_for_all_pmus(pmu) for ((pmu) = PFM_PMU_NONE; (pmu) < PFM_PMU_MAX; (pmu)++)
#define pfm_for_each_event_attr(i, info) for ((i) = 0; (i) < (info)->nattrs; (i) = (i) + 1)

#ifdef __cplusplus
}
#endif
#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif
#endif
