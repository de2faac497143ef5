/* What code each process has at which address, as a sampler's records change that. */
#ifndef PMK_CLI_PROFILE_PROCESSES_H
#define PMK_CLI_PROFILE_PROCESSES_H

#include "profile/modules.h"

#include <pmukit/sample.h>

struct profile_mapping {
    uint64_t start, end, offset;
    struct profile_module *module;
};

struct profile_process {
    int pid;
    int threads; /* that are known to run; negative if it was running before the records began */
    char name[16];
    struct profile_mapping *mappings; /* sorted, with no overlaps */
    size_t count, capacity;
};

struct profile_processes {
    struct profile_set all, modules;
};

struct profile_processes profile_new_processes(void);
void profile_free_processes(struct profile_processes *processes);

/* One that no record has introduced is read from /proc. */
const struct profile_process *profile_process_of(struct profile_processes *processes, int pid);

/* Takes the MMAP, COMM, FORK and EXIT records, in the order of their times. */
void profile_follow(struct profile_processes *processes, const pmk_record *record);

/* The mapping that holds `address`, or NULL. */
const struct profile_mapping *profile_mapping_at(const struct profile_process *process,
                                                 uint64_t address);

#endif
