/* Joining and comparing sets of CPUs. */
#ifndef PMK_COUNT_CPU_SET_H
#define PMK_COUNT_CPU_SET_H

#include "base/bits.h"
#include "host/facts.h"

static inline void pmk_cpus_add(struct pmk_cpu_set *cpus, int cpu)
{
    if (cpu >= 0 && cpu < PMK_MAX_CPUS)
        cpus->words[cpu / 64] |= (uint64_t)1 << cpu % 64;
}

static inline void pmk_cpus_join(struct pmk_cpu_set *cpus, const struct pmk_cpu_set *more)
{
    for (size_t i = 0; i < PMK_COUNT_OF(cpus->words); i++)
        cpus->words[i] |= more->words[i];
}

/* Adds a list such as "0-3,8". False if it is empty or malformed. */
static inline bool pmk_cpus_add_list(struct pmk_cpu_set *cpus, const char *list)
{
    struct pmk_cpu_set more;
    if (!*list || !pmk_cpu_set_parse(list, &more))
        return false;
    pmk_cpus_join(cpus, &more);
    return true;
}

/* The lowest CPU of `wanted` that `cpus` lacks, or -1. */
static inline int pmk_cpus_missing(const struct pmk_cpu_set *cpus, const struct pmk_cpu_set *wanted)
{
    for (int i = 0; i < (int)PMK_COUNT_OF(cpus->words); i++)
        if (wanted->words[i] & ~cpus->words[i])
            return i * 64 + pmk_lowest_bit(wanted->words[i] & ~cpus->words[i]);
    return -1;
}

/* Drops the CPUs that `allowed` lacks. */
static inline void pmk_cpus_keep(struct pmk_cpu_set *cpus, const struct pmk_cpu_set *allowed)
{
    for (size_t i = 0; i < PMK_COUNT_OF(cpus->words); i++)
        cpus->words[i] &= allowed->words[i];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define PMK_EACH_CPU(cpu, set) \
    for (int cpu = pmk_cpu_set_next(set, 0); cpu >= 0; cpu = pmk_cpu_set_next(set, cpu + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
