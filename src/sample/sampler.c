/* Opening a sampler, which is a set of one event with ring buffers, and taking its records. */
#ifdef __linux__
#include "sample/sampler.h"
#include "base/error.h"
#include "base/sized.h"
#include "count/opening.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_BUFFER_SIZE = 256 << 10, MAX_BUFFER_SIZE = 1 << 30 };
enum { KNOWN_FLAGS = PMK_SAMPLE_CALL_CHAIN | PMK_SAMPLE_TASKS | PMK_SAMPLE_MONOTONIC };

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
    if (options->flags & ~(uint64_t)KNOWN_FLAGS)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a flag needs a newer pmukit than " PMK_VERSION);
    return PMK_OK;
}

static bool needs_task_records(const pmk_sampler *sampler)
{
    return sampler->options.flags & PMK_SAMPLE_TASKS || sampler->processes;
}

static void set_attr(const void *owner, struct perf_event_attr *attr)
{
    const pmk_sampler *sampler = owner;
    uint64_t flags = sampler->options.flags;
    attr->sample_type = pmk_ring_sample_type(attr->freq, flags & PMK_SAMPLE_CALL_CHAIN);
    /* Newer kernels refuse an ordinary user's call chains without this. */
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    attr->wakeup_events = sampler->options.wakeup;
    attr->mmap = !!(flags & PMK_SAMPLE_TASKS);
    attr->task = attr->comm = attr->comm_exec = attr->sample_id_all = needs_task_records(sampler);
    attr->use_clockid = !!(flags & PMK_SAMPLE_MONOTONIC);
    attr->clockid = attr->use_clockid ? CLOCK_MONOTONIC : 0;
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
    struct pmk_sample_buffer *buffer = &sampler->buffers[sampler->buffer_count++];
    *buffer = (struct pmk_sample_buffer){page, sampler->blank, slot->fd, slot->cpu};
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

static pmk_status add_buffers(pmk_sampler *sampler, pmk_error *error)
{
    const pmk_sample_options *options = &sampler->options;
    const struct pmk_counted *event = &sampler->counters->events[0];
    bool chain = options->flags & PMK_SAMPLE_CALL_CHAIN;
    sampler->buffers = calloc(event->count, sizeof *sampler->buffers);
    sampler->polls = calloc(event->count + 1, sizeof *sampler->polls);
    sampler->blank.chain = chain ? malloc(PMK_MAX_CHAIN * sizeof *sampler->blank.chain) : NULL;
    sampler->blank.name = needs_task_records(sampler) ? malloc(PMK_RING_NAME_SIZE) : NULL;
    if (!sampler->buffers || !sampler->polls || (chain && !sampler->blank.chain) ||
        (needs_task_records(sampler) && !sampler->blank.name))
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

/* The kernel reports the end of a target when the thread that has the events exits. For the
 * commands that the caller starts, that thread is the caller's own. */
static pmk_status follow_processes(pmk_sampler *sampler, const pmk_count_options *target,
                                   pmk_error *error)
{
    pmk_count_options ours;
    pmk_status status = pmk_sized_read(&ours, sizeof ours, target, error);
    if (status != PMK_OK || ours.target != PMK_TARGET_COMMAND ||
        (ours.pid && ours.pid != syscall(SYS_gettid)))
        return status;
    sampler->processes = pmk_processes_new();
    return sampler->processes ? PMK_OK : pmk_fail_memory(error);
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
    made->options = ours;

    struct pmk_sampling sampling = {.period = ours.frequency ? ours.frequency : ours.period,
                                    .is_frequency = ours.frequency != 0,
                                    .set_attr = set_attr,
                                    .sampler = made};
    status = follow_processes(made, target, error);
    if (status == PMK_OK)
        status = pmk_counters_make(context, &event, 1, target, &sampling, &made->counters, error);
    made->blank.period = sampling.is_frequency ? 0 : sampling.period;
    if (status == PMK_OK)
        status = add_buffers(made, error);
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
        munmap((void *)sampler->buffers[i].page, sampler->page_size + (size_t)sampler->blank.size);
    pmk_counters_close(sampler->counters);
    free(sampler->buffers);
    free(sampler->polls);
    free(sampler->blank.chain);
    free(sampler->blank.name);
    pmk_processes_free(sampler->processes);
    free(sampler);
}

pmk_counters *pmk_sampler_counters(pmk_sampler *sampler)
{
    return sampler ? sampler->counters : NULL;
}

/* The kernel reuses the room of the records once it sees the new tail. */
static bool take_from(pmk_sampler *sampler, struct pmk_sample_buffer *buffer, pmk_record *record)
{
    bool sound;
    pmk_read_head(buffer);
    do {
        sound = pmk_ring_next(&buffer->ring, record);
        if (sampler->processes)
            pmk_note_process(sampler->processes, record);
    } while (record->kind >= PMK_RECORD_MMAP && !(sampler->options.flags & PMK_SAMPLE_TASKS));
    __sync_synchronize();
    buffer->page->data_tail = buffer->ring.tail;
    return sound;
}

pmk_status pmk_sampler_next(pmk_sampler *sampler, pmk_record *record, pmk_error *error)
{
    pmk_record ours = {.kind = PMK_RECORD_NONE};
    if (!sampler || pmk_sized_write(record, &ours, sizeof ours) != PMK_OK)
        return pmk_fail_no_sampler(error);
    /* Buffers take turns, so that a busy one cannot make the others overflow. */
    for (size_t i = 0; i < sampler->buffer_count && ours.kind == PMK_RECORD_NONE; i++) {
        sampler->turn = (sampler->turn + 1) % sampler->buffer_count;
        if (!take_from(sampler, &sampler->buffers[sampler->turn], &ours))
            return pmk_fail(error, PMK_ERR_DATA, "a ring buffer is damaged; its records are lost");
    }
    sampler->lost += ours.lost;
    return pmk_sized_write(record, &ours, sizeof ours);
}

pmk_status pmk_sampler_lost(pmk_sampler *sampler, uint64_t *lost, pmk_error *error)
{
    if (!sampler || !lost)
        return pmk_fail_no_sampler(error);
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

int pmk_sampler_descriptor(const pmk_sampler *sampler, int n)
{
    if (!sampler || n < 0 || (size_t)n >= sampler->poll_count)
        return -1;
    int fd = sampler->polls[n].fd;
    return fd < 0 ? ~fd : fd;
}
#endif
