/* Sets of CPUs. */
#ifndef PMK_COUNT_CPUS_H
#define PMK_COUNT_CPUS_H

#include <stdbool.h>
#include <stdint.h>

/* The most that Linux can be built for. */
enum { PMK_MAX_CPUS = 8192 };

struct pmk_cpus {
    uint64_t words[PMK_MAX_CPUS / 64];
};

void pmk_cpus_add(struct pmk_cpus *cpus, int cpu);
bool pmk_cpus_has(const struct pmk_cpus *cpus, int cpu);

/* Adds a list such as "0-3,8". False if it is malformed or names a CPU past the limit. */
bool pmk_cpus_add_list(struct pmk_cpus *cpus, const char *list);

/* The lowest CPU above `cpu`, or -1. */
int pmk_cpus_next(const struct pmk_cpus *cpus, int cpu);

/* The lowest CPU of `wanted` that `cpus` lacks, or -1. */
int pmk_cpus_missing(const struct pmk_cpus *cpus, const struct pmk_cpus *wanted);

/* Drops the CPUs that `allowed` lacks. */
void pmk_cpus_keep(struct pmk_cpus *cpus, const struct pmk_cpus *allowed);

#endif
