/* An open sampler, as sampler.c makes it and wait.c waits on it. */
#ifndef PMK_SAMPLE_SAMPLER_H
#define PMK_SAMPLE_SAMPLER_H

#include "base/error.h"
#include "sample/processes.h"
#include "sample/ring.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/types.h>

struct pmk_sample_buffer {
    volatile struct perf_event_mmap_page *page; /* the data follows this page */
    struct pmk_ring ring;
    int fd, cpu;
};

struct pmk_sampler {
    pmk_sample_options options;
    pmk_counters *counters;
    struct pmk_sample_buffer *buffers;
    size_t buffer_count, turn;
    /* One for each descriptor, with ~fd once its task has exited, and room for one more. */
    struct pollfd *polls;
    size_t poll_count;
    struct pmk_ring blank; /* what every ring starts as */
    size_t page_size;
    uint64_t lost;
    pid_t process;                   /* a forked child does not get the buffers */
    struct pmk_processes *processes; /* NULL if the kernel reports the end of the target */
};

/* The kernel writes records before it moves the head. These are plain accesses with a fence,
 * because a 32-bit CPU may have no 64-bit atomics. */
static inline void pmk_read_head(struct pmk_sample_buffer *buffer)
{
    do
        buffer->ring.head = buffer->page->data_head;
    while (sizeof(long) < sizeof(uint64_t) && buffer->ring.head != buffer->page->data_head);
    __sync_synchronize();
}

static inline pmk_status pmk_fail_no_sampler(pmk_error *error)
{
    return pmk_fail(error, PMK_ERR_ARGUMENT, "the sampler or its result is null, or has no size");
}

#endif
