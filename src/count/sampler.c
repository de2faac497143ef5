/* A sampler: a set of one event, with ring buffers and notifications. */
#ifdef __linux__
#include "base/error.h"
#include "base/sized.h"
#include "count/opening.h"
#include "count/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEFAULT_BUFFER_SIZE = 256 << 10, MAX_BUFFER_SIZE = 1 << 30 };

struct buffer {
    struct perf_event_mmap_page *page; /* the data follows this page */
    struct pmk_ring ring;
    int fd, cpu;
};

struct pmk_sampler {
    pmk_counters *counters;
    struct buffer *buffers;
    size_t buffer_count, turn;
    struct pollfd *polls; /* one for each descriptor; ~fd once its task has exited */
    size_t poll_count;
    struct pmk_ring blank; /* what every ring starts as */
    size_t page_size;
    uint64_t lost;
    pid_t process; /* a forked child does not get the buffers */
};

static pmk_status check_options(const pmk_sample_options *options, pmk_error *error)
{
    if (options->period && options->frequency)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "give a period or a frequency, not both");
    if (options->period > INT64_MAX)
        return pmk_fail(error, PMK_ERR_VALUE, "the period must be below 2^63");
    if (options->buffer_size > MAX_BUFFER_SIZE)
        return pmk_fail(error, PMK_ERR_LIMIT, "a ring buffer holds at most 1 GiB");
    if (options->signal < 0 || options->signal > SIGRTMAX)
        return pmk_fail(error, PMK_ERR_VALUE, "there is no signal %d", options->signal);
    if (options->flags & ~(uint64_t)PMK_SAMPLE_CALL_CHAIN)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a flag needs a newer pmukit than " PMK_VERSION);
    return PMK_OK;
}

static pmk_status map_buffer(pmk_sampler *sampler, const struct pmk_slot *slot, pmk_error *error)
{
    /* The threads on one CPU share its buffer, which saves locked memory. */
    for (size_t i = 0; slot->cpu >= 0 && i < sampler->buffer_count; i++)
        if (sampler->buffers[i].cpu == slot->cpu &&
            ioctl(slot->fd, PERF_EVENT_IOC_SET_OUTPUT, sampler->buffers[i].fd) == 0)
            return PMK_OK;

    void *page = mmap(NULL, sampler->page_size + (size_t)sampler->blank.size,
                      PROT_READ | PROT_WRITE, MAP_SHARED, slot->fd, 0);
    if (page == MAP_FAILED) {
        int failure = errno;
        pmk_status status =
            pmk_fail_system(error, failure == EPERM ? PMK_ERR_PERMISSION : PMK_ERR_SYSTEM, failure,
                            "cannot lock a ring buffer in memory");
        pmk_hint(error, "use smaller buffers, or raise kernel.perf_event_mlock_kb or `ulimit -l`");
        return status;
    }
    struct buffer *buffer = &sampler->buffers[sampler->buffer_count++];
    *buffer = (struct buffer){page, sampler->blank, slot->fd, slot->cpu};
    buffer->ring.data = (const unsigned char *)page + sampler->page_size;
    return PMK_OK;
}

static pmk_status ask_for_signal(int fd, int number, pmk_error *error)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};
    if (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, number) ||
        fcntl(fd, F_SETFL, O_ASYNC))
        return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot ask for signal %d", number);
    return PMK_OK;
}

static pmk_status add_buffers(pmk_sampler *sampler, const pmk_sample_options *options,
                              pmk_error *error)
{
    const struct pmk_counted *event = &sampler->counters->events[0];
    bool chain = options->flags & PMK_SAMPLE_CALL_CHAIN;
    sampler->buffers = calloc(event->count, sizeof *sampler->buffers);
    sampler->polls = calloc(event->count, sizeof *sampler->polls);
    sampler->blank.chain = chain ? malloc(PMK_MAX_CHAIN * sizeof *sampler->blank.chain) : NULL;
    if (!sampler->buffers || !sampler->polls || (chain && !sampler->blank.chain))
        return pmk_fail_memory(error);

    uint64_t wanted = options->buffer_size ? options->buffer_size : DEFAULT_BUFFER_SIZE;
    sampler->page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (sampler->blank.size = sampler->page_size; sampler->blank.size < wanted;)
        sampler->blank.size *= 2;

    pmk_status status = PMK_OK;
    for (size_t i = 0; i < event->count && status == PMK_OK; i++) {
        const struct pmk_slot *slot = sampler->counters->by_event[event->first + i];
        sampler->polls[sampler->poll_count++] = (struct pollfd){.fd = slot->fd, .events = POLLIN};
        status = map_buffer(sampler, slot, error);
        if (status == PMK_OK && options->signal)
            status = ask_for_signal(slot->fd, options->signal, error);
    }
    return status;
}

pmk_status pmk_sampler_open(const pmk_context *context, const char *event,
                            const pmk_count_options *target, const pmk_sample_options *options,
                            pmk_sampler **sampler, pmk_error *error)
{
    if (!sampler)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there is nowhere to store the sampler");
    *sampler = NULL;
    pmk_sample_options ours;
    pmk_status status = pmk_sized_read(&ours, sizeof ours, options, error);
    if (status == PMK_OK)
        status = check_options(&ours, error);
    if (status != PMK_OK)
        return status;
    pmk_sampler *made = calloc(1, sizeof *made);
    if (!made)
        return pmk_fail_memory(error);
    made->process = getpid();

    struct pmk_sampling sampling = {.period = ours.frequency ? ours.frequency : ours.period,
                                    .is_frequency = ours.frequency != 0,
                                    .chain = ours.flags & PMK_SAMPLE_CALL_CHAIN,
                                    .wakeup = ours.wakeup};
    status = pmk_counters_make(context, &event, 1, target, &sampling, &made->counters, error);
    made->blank.period = sampling.is_frequency ? 0 : sampling.period;
    if (status == PMK_OK)
        status = add_buffers(made, &ours, error);
    if (status == PMK_OK)
        *sampler = made;
    else
        pmk_sampler_close(made);
    return status;
}

void pmk_sampler_close(pmk_sampler *sampler)
{
    if (!sampler)
        return;
    for (size_t i = 0; i < sampler->buffer_count && sampler->process == getpid(); i++)
        munmap(sampler->buffers[i].page, sampler->page_size + (size_t)sampler->blank.size);
    pmk_counters_close(sampler->counters);
    free(sampler->buffers);
    free(sampler->polls);
    free(sampler->blank.chain);
    free(sampler);
}

pmk_counters *pmk_sampler_counters(pmk_sampler *sampler)
{
    return sampler ? sampler->counters : NULL;
}

/* The kernel writes records before it moves the head, and reuses their room once we move the
 * tail. Plain accesses with fences, because a 32-bit CPU may have no 64-bit atomics. */
static bool take_from(struct buffer *buffer, pmk_record *record)
{
    volatile struct perf_event_mmap_page *page = buffer->page;
    do
        buffer->ring.head = page->data_head;
    while (sizeof(long) < sizeof(uint64_t) && buffer->ring.head != page->data_head);
    __sync_synchronize();
    bool sound = pmk_ring_next(&buffer->ring, record);
    __sync_synchronize();
    page->data_tail = buffer->ring.tail;
    return sound;
}

static pmk_status no_sampler(pmk_error *error)
{
    return pmk_fail(error, PMK_ERR_ARGUMENT, "the sampler or its result is null, or has no size");
}

pmk_status pmk_sampler_next(pmk_sampler *sampler, pmk_record *record, pmk_error *error)
{
    pmk_record ours = {.kind = PMK_RECORD_NONE};
    if (!sampler || pmk_sized_write(record, &ours, sizeof ours) != PMK_OK)
        return no_sampler(error);
    /* Buffers take turns, so that a busy one cannot make the others overflow. */
    for (size_t i = 0; i < sampler->buffer_count && ours.kind == PMK_RECORD_NONE; i++) {
        sampler->turn = (sampler->turn + 1) % sampler->buffer_count;
        if (!take_from(&sampler->buffers[sampler->turn], &ours))
            return pmk_fail(error, PMK_ERR_DATA, "a ring buffer is damaged; its records are lost");
    }
    sampler->lost += ours.lost;
    return pmk_sized_write(record, &ours, sizeof ours);
}

pmk_status pmk_sampler_lost(pmk_sampler *sampler, uint64_t *lost, pmk_error *error)
{
    if (!sampler || !lost)
        return no_sampler(error);
    uint64_t by_kernel = 0, *words = sampler->counters->buffer;
    for (int n = 0, fd;
         sampler->counters->counts_lost && (fd = pmk_sampler_descriptor(sampler, n)) >= 0; n++) {
        enum { LOST = PMK_READ_VALUES + 1 };
        words[LOST] = 0;
        if (read(fd, words, (LOST + 1) * sizeof *words) < 0)
            return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot read the lost records");
        by_kernel += words[LOST];
    }
    *lost = by_kernel > sampler->lost ? by_kernel : sampler->lost;
    return PMK_OK;
}

static bool has_ended(const pmk_sampler *sampler)
{
    for (size_t i = 0; i < sampler->poll_count; i++)
        if (sampler->polls[i].fd >= 0)
            return false;
    return true;
}

pmk_status pmk_sampler_wait(pmk_sampler *sampler, int timeout_ms, pmk_wakeup *wakeup,
                            pmk_error *error)
{
    if (!sampler || !wakeup)
        return no_sampler(error);
    int ready = has_ended(sampler) ? 0 : poll(sampler->polls, sampler->poll_count, timeout_ms);
    if (ready < 0 && errno != EINTR)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot wait for samples");
    for (size_t i = 0; ready > 0 && i < sampler->poll_count; i++)
        if (sampler->polls[i].revents & POLLHUP)
            sampler->polls[i].fd = ~sampler->polls[i].fd;
    *wakeup = has_ended(sampler) ? PMK_WAKEUP_ENDED
              : ready > 0        ? PMK_WAKEUP_RECORDS
                                 : PMK_WAKEUP_NONE;
    return PMK_OK;
}

int pmk_sampler_descriptor(const pmk_sampler *sampler, int n)
{
    if (!sampler || n < 0 || (size_t)n >= sampler->poll_count)
        return -1;
    int fd = sampler->polls[n].fd;
    return fd < 0 ? ~fd : fd;
}
#endif
