/* Samples a loop of this program, and reads the samples from the kernel's ring buffer. */
#include "common.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

enum { RING_PAGES = 64, STRETCH = 1000000 };

struct ring {
    struct perf_event_mmap_page *header;
    const char *data;
    uint64_t size, samples, lost;
};

/* A record can wrap round the end of the ring, but its aligned 8-byte words cannot. */
static const void *word_at(const struct ring *ring, uint64_t position)
{
    return ring->data + position % ring->size;
}

static void drain(struct ring *ring)
{
    uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = ring->header->data_tail; at < head;) {
        const struct perf_event_header *record = word_at(ring, at);
        const uint64_t *first = word_at(ring, at + 8), *second = word_at(ring, at + 16);
        if (record->type == PERF_RECORD_SAMPLE) /* the fields of sample_type, in order */
            printf("sample %" PRIu64 ": ip=0x%" PRIx64 " time=%" PRIu64 "\n", ++ring->samples,
                   *first, *second);
        else if (record->type == PERF_RECORD_LOST) /* an id, then how many */
            ring->lost += *second;
        at += record->size;
    }
    __atomic_store_n(&ring->header->data_tail, head, __ATOMIC_RELEASE);
}

static struct ring map_ring(int fd)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *map = mmap(NULL, (1 + RING_PAGES) * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (map == MAP_FAILED)
        err(1, "cannot map the ring buffer");
    return (struct ring){.header = map, .data = (char *)map + page, .size = RING_PAGES * page};
}

int main(int argc, char **argv)
{
    unsigned long left;
    struct event event = sampled_event(argc, argv, &left);
    event.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME;
    int fd = open_event(&event, 0, -1, -1);
    struct ring ring = map_ring(fd);
    for (unsigned long stretch; left; left -= stretch) {
        stretch = left < STRETCH ? left : STRETCH;
        control(fd, PERF_EVENT_IOC_ENABLE, 0);
        spin(stretch);
        control(fd, PERF_EVENT_IOC_DISABLE, 0);
        drain(&ring);
    }
    print_count(&event, fd);
    printf("%20" PRIu64 " samples\n%20" PRIu64 " lost\n", ring.samples, ring.lost);
    return 0;
}
