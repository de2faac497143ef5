/* NetBSD's pmc(3): numbered counters that belong to the process. Link with -lpmc.
 *
 * Any thread may call these functions. Those that return a status give 0, or -1 and errno. Those
 * that return a pointer give NULL and errno; what they point to lasts as long as the process. */
#ifndef PMUKIT_PMC_H
#define PMUKIT_PMC_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On x86: the event select, with the unit mask in bits 16 to 31. */
typedef int pmc_evid_t;
typedef uint64_t pmc_ctr_t;

#define PMC_INVALID_EVID (-1)

/* In each of these classes, counter 0 is the cycle counter and the others are programmable. */
#define PMC_CLASS_I586 0x10000
#define PMC_TYPE_I586_TSC 0x10001
#define PMC_TYPE_I586_PMCx 0x10002

#define PMC_CLASS_I686 0x20000
#define PMC_TYPE_I686_TSC 0x20001
#define PMC_TYPE_I686_PMCx 0x20002

#define PMC_CLASS_K7 0x30000
#define PMC_TYPE_K7_TSC 0x30001
#define PMC_TYPE_K7_PMCx 0x30002

/* NetBSD gives these the numbers of the i586, in a header for Arm alone. */
#define PMC_CLASS_I80200 0x40000
#define PMC_TYPE_I80200_CCNT 0x40001
#define PMC_TYPE_I80200_PMCx 0x40002

/* Every other CPU. Any counter takes any of its events, or of the kernel's. */
#define PMC_CLASS_GENERIC 0x50000
#define PMC_TYPE_GENERIC_PMCx 0x50002

struct pmc_event {
    const char *name;
    pmc_evid_t val;
};

/* Gives a counter its event, and leaves it stopped at `reset_val`. No flags are defined.
 * ESRCH: no such event. EINVAL: no such counter. ENODEV: this counter or this machine cannot count
 * it. EACCES: this user may not. EBUSY: the hardware has no room. ENOMEM, EMFILE, EIO. */
int pmc_configure_counter(int ctr, const char *evname, pmc_ctr_t reset_val, uint32_t flags);

/* ENXIO: not configured, or no such counter. EINPROGRESS: already started. */
int pmc_start_counter(int ctr);

/* Keeps the value; starting again adds to it. ENXIO: not configured, or no such counter. */
int pmc_stop_counter(int ctr);

/* Both give 0 on failure. */
int pmc_get_num_counters(void);
int pmc_get_counter_class(void);

/* Stores a PMC_TYPE_*, or -1 past the last counter. ENODEV: `ctr` is negative. EFAULT. */
int pmc_get_counter_type(int ctr, int *typep);

/* `reset_val` plus the events of the process's threads. EINVAL: no such counter. EFAULT.
 * EBUSY: the event did not have a hardware counter all the time, and `*valp` is an estimate. */
int pmc_get_counter_value(int ctr, uint64_t *valp);

/* The same, plus the events of every descendant made since the counter was configured. */
int pmc_get_accumulated_counter_value(int ctr, uint64_t *valp);

/* ESRCH: no such class, type or event. */
const char *pmc_get_counter_class_name(int classval);
const char *pmc_get_counter_type_name(int type);
const char *pmc_get_counter_event_name(pmc_evid_t event);

/* The events of this CPU's class, up to an entry whose name is NULL. */
const struct pmc_event *pmc_get_counter_event_list(void);

#ifdef __cplusplus
}
#endif
#endif
