/* The samples, added up by the place in the code and by the stack. Their number costs no memory. */
#ifndef PMK_CLI_PROFILE_TALLY_H
#define PMK_CLI_PROFILE_TALLY_H

#include "profile/processes.h"

/* With a frequency, the kernel changes the number of events that a sample stands for. */
struct profile_share {
    uint64_t samples, events;
};

struct profile_place {
    struct profile_module *module;
    uint64_t offset;            /* in its file, or the kernel's address */
    struct profile_share share; /* 0 for a place that only calls */
};

/* A node in the tree of stacks. */
struct profile_frame {
    const struct profile_frame *caller; /* NULL for a root, which has only the `program` */
    const struct profile_place *place;
    char program[16];
    struct profile_share share; /* of the stacks that end here */
};

struct profile_tally {
    struct profile_processes processes;
    struct profile_set places, frames;
    struct profile_module *kernel, *unknown;
    struct profile_share total;
    uint64_t first_period;
    bool periods_differ;
    uint64_t exact; /* samples whose address is that of the very instruction */
};

void profile_start_tally(struct profile_tally *tally);
void profile_free_tally(struct profile_tally *tally);

/* Takes samples and the records about tasks, in the order of their times. */
void profile_add_record(struct profile_tally *tally, const pmk_record *record);

static inline void profile_add_share(struct profile_share *sum, struct profile_share share)
{
    sum->samples += share.samples;
    sum->events += share.events;
}

#endif
