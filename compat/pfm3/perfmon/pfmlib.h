/* libpfm 3's interface, as pmukit provides it: from events to the registers that count them.
 *
 * Compile with -I PREFIX/include/pfm3 and link with -lpfm3. Zero each struct before filling it.
 * The process has one current PMU. Calls may run in any number of threads, but for a
 * pfm_initialize or pfm_force_pmu that changes it to another. */
#ifndef PMUKIT_PFM3_PFMLIB_H
#define PMUKIT_PFM3_PFMLIB_H

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* libpfm4 has these four names too. To link both static libraries into one program, compile the
 * files that use libpfm 3 with -DPFMLIB_BESIDE_LIBPFM4, and give libpfm.a before libpfm3.a. */
#ifdef PFMLIB_BESIDE_LIBPFM4
#define pfm_find_event pfm3_find_event
#define pfm_get_version pfm3_get_version
#define pfm_initialize pfm3_initialize
#define pfm_strerror pfm3_strerror
#endif

#define PFMLIB_VERSION 0x3000a
#define PFMLIB_MAJ_VERSION(v) ((v) >> 16)
#define PFMLIB_MIN_VERSION(v) ((v)&0xffff)

#define PFMLIB_MAX_PMCS 512 /* control registers */
#define PFMLIB_MAX_PMDS 512 /* data registers */
#define PFMLIB_REG_MAX 512
#define PFMLIB_MAX_MASKS_PER_EVENT 48

/* Privilege levels, from the kernel's to the user's. */
#define PFM_PLM0 0x1
#define PFM_PLM1 0x2
#define PFM_PLM2 0x4
#define PFM_PLM3 0x8

/* In pfp_flags: on IA-64, make privileged monitors. */
#define PFMLIB_PFP_SYSTEMWIDE 0x1

#define PFMLIB_NO_PMU (-1)
#define PFMLIB_UNKNOWN_PMU 0
#define PFMLIB_GEN_IA64_PMU 1
#define PFMLIB_ITANIUM_PMU 2
#define PFMLIB_ITANIUM2_PMU 3
#define PFMLIB_MONTECITO_PMU 4
#define PFMLIB_AMD64_PMU 16
#define PFMLIB_I386_P6_PMU 32
#define PFMLIB_I386_PM_PMU 35
#define PFMLIB_INTEL_PPRO_PMU 37
#define PFMLIB_INTEL_PII_PMU 38
/* pmukit's own: an Intel CPU after the P6 family. It takes the parameters of pfmlib_amd64.h. */
#define PFMLIB_INTEL_X86_64_PMU 62
/* These types take no parameters of their own. All but the Pentium 4 are selected only by force:
 * their CPUs are detected as PFMLIB_INTEL_X86_64_PMU, which takes parameters. */
#define PFMLIB_PENTIUM4_PMU 33
#define PFMLIB_COREDUO_PMU 34
#define PFMLIB_CORE_PMU 36
#define PFMLIB_INTEL_CORE_PMU 36
#define PFMLIB_INTEL_ATOM_PMU 39
#define PFMLIB_INTEL_NHM_PMU 40
#define PFMLIB_INTEL_WSM_PMU 41
#define PFMLIB_GEN_IA32_PMU 63

typedef int pfm_err_t;

#define PFMLIB_SUCCESS 0
#define PFMLIB_ERR_NOTSUPP (-1)     /* no such model or feature */
#define PFMLIB_ERR_INVAL (-2)       /* a null pointer, a bad index or a bad value */
#define PFMLIB_ERR_NOINIT (-3)      /* no PMU has been selected */
#define PFMLIB_ERR_NOTFOUND (-4)    /* no such event */
#define PFMLIB_ERR_NOASSIGN (-5)    /* the events do not fit on the available registers */
#define PFMLIB_ERR_FULL (-6)        /* the buffer is too short */
#define PFMLIB_ERR_EVTMANY (-7)     /* never returned */
#define PFMLIB_ERR_MAGIC (-8)       /* never returned */
#define PFMLIB_ERR_FEATCOMB (-9)    /* two things that were asked for exclude each other */
#define PFMLIB_ERR_EVTSET (-10)     /* cache events from too many sets */
#define PFMLIB_ERR_EVTINCOMP (-11)  /* the branch trace with a data EAR in TLB or ALAT mode */
#define PFMLIB_ERR_TOOMANY (-12)    /* more than PFMLIB_MAX_MASKS_PER_EVENT unit masks */
#define PFMLIB_ERR_IRRTOOBIG (-13)  /* the debug registers cannot span a range */
#define PFMLIB_ERR_IRREMPTY (-14)   /* never returned */
#define PFMLIB_ERR_IRRINVAL (-15)   /* a malformed range */
#define PFMLIB_ERR_IRRTOOMANY (-16) /* too many code ranges */
#define PFMLIB_ERR_DRRINVAL (-17)   /* an empty list of data ranges */
#define PFMLIB_ERR_DRRTOOMANY (-18) /* too many data ranges */
#define PFMLIB_ERR_BADHOST (-19)    /* this revision of the CPU lacks it */
#define PFMLIB_ERR_IRRALIGN (-20)   /* a code range's bound is no multiple of 16 */
#define PFMLIB_ERR_IRRFLAGS (-21)   /* never returned */
#define PFMLIB_ERR_UMASK (-22)      /* a unit mask is unknown or missing */
#define PFMLIB_ERR_NOMEM (-23)      /* an allocation failed */

/* A set of registers. */
typedef unsigned long pfmlib_regmask_bits_t;
#define PFMLIB_REG_BV_BITS (8 * sizeof(pfmlib_regmask_bits_t))
#define PFMLIB_REG_BV (PFMLIB_REG_MAX / PFMLIB_REG_BV_BITS)

typedef struct {
    pfmlib_regmask_bits_t bits[PFMLIB_REG_BV];
} pfmlib_regmask_t;

typedef struct {
    unsigned int event; /* a descriptor, from 0 */
    unsigned int plm;   /* PFM_PLM*, or 0 for pfp_dfl_plm */
    unsigned long flags;
    unsigned int unit_masks[PFMLIB_MAX_MASKS_PER_EVENT]; /* indexes, not codes */
    unsigned int num_masks;
    unsigned long reserved[2];
} pfmlib_event_t;

typedef struct {
    unsigned long long reg_value;
    unsigned long long reg_addr; /* an MSR, or on IA-64 the register's index */
    unsigned int reg_num;        /* its number in a pfmlib_regmask_t */
    unsigned int reg_reserved1;
    unsigned long reg_alt_addr; /* of an x86 counter: its index for RDPMC */
} pfmlib_reg_t;

typedef struct {
    unsigned int pfp_event_count;
    unsigned int pfp_dfl_plm; /* must not be 0 */
    unsigned int pfp_flags;
    unsigned int reserved1;
    pfmlib_event_t pfp_events[PFMLIB_MAX_PMCS];
    pfmlib_regmask_t pfp_unavail_pmcs;
    unsigned long reserved[6];
} pfmlib_input_param_t;

/* Entry j of each list belongs to event j. Any other registers follow. */
typedef struct {
    unsigned int pfp_pmc_count;
    unsigned int pfp_pmd_count;
    pfmlib_reg_t pfp_pmcs[PFMLIB_MAX_PMCS];
    pfmlib_reg_t pfp_pmds[PFMLIB_MAX_PMDS];
    unsigned long reserved[7];
} pfmlib_output_param_t;

typedef struct {
    unsigned int pfm_debug : 1;   /* print why a placement failed */
    unsigned int pfm_verbose : 1; /* print the registers of each dispatch */
    unsigned int pfm_reserved : 30;
} pfmlib_options_t;

/* These work before a PMU is selected. All the rest then give PFMLIB_ERR_NOINIT. */
pfm_err_t pfm_initialize(void); /* selects this machine's PMU, or that of LIBPFM_FORCE_PMU */
pfm_err_t pfm_force_pmu(int type);
pfm_err_t pfm_set_options(pfmlib_options_t *options);
pfm_err_t pfm_get_version(unsigned int *version);
char *pfm_strerror(int code);
pfm_err_t pfm_list_supported_pmus(int (*print)(const char *format, ...));
pfm_err_t pfm_get_pmu_name_bytype(int type, char *name, size_t maxlen);

/* The current PMU. */
pfm_err_t pfm_is_pmu_supported(int type);
pfm_err_t pfm_get_pmu_name(char *name, int maxlen);
pfm_err_t pfm_get_pmu_type(int *type);
pfm_err_t pfm_get_num_counters(unsigned int *count);
pfm_err_t pfm_get_num_pmcs(unsigned int *count);
pfm_err_t pfm_get_num_pmds(unsigned int *count);
pfm_err_t pfm_get_impl_counters(pfmlib_regmask_t *counters);
pfm_err_t pfm_get_impl_pmcs(pfmlib_regmask_t *pmcs);
pfm_err_t pfm_get_impl_pmds(pfmlib_regmask_t *pmds);
pfm_err_t pfm_get_hw_counter_width(unsigned int *width);

/* Finding events. Names match in any letter case. */
pfm_err_t pfm_find_event(const char *name_or_code, unsigned int *event);
pfm_err_t pfm_find_event_byname(const char *name, unsigned int *event);
pfm_err_t pfm_find_event_bycode(int code, unsigned int *event);
pfm_err_t pfm_find_event_bycode_next(int code, unsigned int after, unsigned int *event);
pfm_err_t pfm_find_event_mask(unsigned int event, const char *name_or_code, unsigned int *mask);
pfm_err_t pfm_find_full_event(const char *text, pfmlib_event_t *event); /* EVENT[:MASK]... */
pfm_err_t pfm_get_cycle_event(pfmlib_event_t *event);
pfm_err_t pfm_get_inst_retired_event(pfmlib_event_t *event);

/* Describing events. The caller frees a description. */
pfm_err_t pfm_get_num_events(unsigned int *count);
pfm_err_t pfm_get_max_event_name_len(size_t *length); /* with all masks, less the terminator */
pfm_err_t pfm_get_event_name(unsigned int event, char *name, size_t maxlen);
pfm_err_t pfm_get_full_event_name(pfmlib_event_t *event, char *name, size_t maxlen);
pfm_err_t pfm_get_event_code(unsigned int event, int *code);
pfm_err_t pfm_get_event_code_counter(unsigned int event, unsigned int counter, int *code);
pfm_err_t pfm_get_event_counters(unsigned int event, pfmlib_regmask_t *counters);
pfm_err_t pfm_get_event_description(unsigned int event, char **description);
pfm_err_t pfm_get_num_event_masks(unsigned int event, unsigned int *count);
pfm_err_t pfm_get_event_mask_name(unsigned int event, unsigned int mask, char *name, size_t maxlen);
pfm_err_t pfm_get_event_mask_code(unsigned int event, unsigned int mask, unsigned int *code);
pfm_err_t pfm_get_event_mask_description(unsigned int event, unsigned int mask, char **description);

/* Places the events on counters, and lists the registers to load. `model_in` and `model_out` are
 * the structs of the current PMU's header, or NULL. After a failure the outputs mean nothing. */
pfm_err_t pfm_dispatch_events(pfmlib_input_param_t *in, void *model_in, pfmlib_output_param_t *out,
                              void *model_out);

static inline int pfm_regmask_set(pfmlib_regmask_t *mask, unsigned int n)
{
    if (!mask || n >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[n / PFMLIB_REG_BV_BITS] |= 1UL << n % PFMLIB_REG_BV_BITS;
    return PFMLIB_SUCCESS;
}

static inline int pfm_regmask_clr(pfmlib_regmask_t *mask, unsigned int n)
{
    if (!mask || n >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[n / PFMLIB_REG_BV_BITS] &= ~(1UL << n % PFMLIB_REG_BV_BITS);
    return PFMLIB_SUCCESS;
}

static inline int pfm_regmask_isset(const pfmlib_regmask_t *mask, unsigned int n)
{
    return mask && n < PFMLIB_REG_MAX &&
           (mask->bits[n / PFMLIB_REG_BV_BITS] >> n % PFMLIB_REG_BV_BITS & 1);
}

static inline int pfm_regmask_weight(const pfmlib_regmask_t *mask, unsigned int *weight)
{
    unsigned int n;
    if (!mask || !weight)
        return PFMLIB_ERR_INVAL;
    for (*weight = n = 0; n < PFMLIB_REG_MAX; n++)
        *weight += (unsigned int)pfm_regmask_isset(mask, n);
    return PFMLIB_SUCCESS;
}

static inline int pfm_regmask_eq(const pfmlib_regmask_t *a, const pfmlib_regmask_t *b)
{
    return a && b && memcmp(a, b, sizeof *a) == 0;
}

/* These set each word of `result` from the same words of `a` and `b`. */
#define PFMLIB_REGMASK_EACH(result, a, b, word) \
    size_t i;                                   \
    if (!(result) || !(a) || !(b))              \
        return PFMLIB_ERR_INVAL;                \
    for (i = 0; i < PFMLIB_REG_BV; i++)         \
        (result)->bits[i] = (word);             \
    return PFMLIB_SUCCESS

static inline int pfm_regmask_and(pfmlib_regmask_t *result, const pfmlib_regmask_t *a,
                                  const pfmlib_regmask_t *b)
{
    PFMLIB_REGMASK_EACH(result, a, b, a->bits[i] & b->bits[i]);
}

static inline int pfm_regmask_andnot(pfmlib_regmask_t *result, const pfmlib_regmask_t *a,
                                     const pfmlib_regmask_t *b)
{
    PFMLIB_REGMASK_EACH(result, a, b, a->bits[i] & ~b->bits[i]);
}

static inline int pfm_regmask_or(pfmlib_regmask_t *result, const pfmlib_regmask_t *a,
                                 const pfmlib_regmask_t *b)
{
    PFMLIB_REGMASK_EACH(result, a, b, a->bits[i] | b->bits[i]);
}

static inline int pfm_regmask_not(pfmlib_regmask_t *mask)
{
    PFMLIB_REGMASK_EACH(mask, mask, mask, ~mask->bits[i]);
}

#undef PFMLIB_REGMASK_EACH

static inline int pfm_regmask_copy(pfmlib_regmask_t *result, const pfmlib_regmask_t *source)
{
    return pfm_regmask_or(result, source, source);
}

#ifdef __cplusplus
}
#endif
#endif
