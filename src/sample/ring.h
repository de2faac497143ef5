/* Reading the records of a perf ring buffer. It takes plain memory, trusts none of it, and makes
 * no system call. */
#ifndef PMK_SAMPLE_RING_H
#define PMK_SAMPLE_RING_H

#include <pmukit/sample.h>
#include <stdbool.h>

/* A record's size has 16 bits, so no chain is longer. */
enum { PMK_MAX_CHAIN = 65536 / 8 };

/* Linux's PATH_MAX, and a word for the final zero. */
enum { PMK_RING_NAME_SIZE = 4096 + 8 };

struct pmk_ring {
    const unsigned char *data;
    uint64_t size;       /* of `data`: a power of two, 8 or more */
    uint64_t head, tail; /* the bytes ever written, and ever read */
    uint64_t period;     /* of every sample, or 0 if each sample carries its own */
    uint64_t *chain;     /* room for PMK_MAX_CHAIN addresses, or NULL if samples carry none */
    /* PMK_RING_NAME_SIZE bytes, or NULL to skip the records about tasks. These must end with the
     * fields that perf_event_attr.sample_id_all adds. */
    char *name;
};

/* The perf_event_attr.sample_type that the reader expects. */
uint64_t pmk_ring_sample_type(bool own_period, bool chain);

/* Moves the tail past the next record that pmk_record can express, or gives PMK_RECORD_NONE. If
 * the bytes are no record, drops all that are unread and returns false. */
bool pmk_ring_next(struct pmk_ring *ring, pmk_record *record);

#endif
