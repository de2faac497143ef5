/* Waiting for a sampler's records, or for the end of its target. */
#ifdef __linux__
#include "sample/sampler.h"

#include <errno.h>
#include <time.h>

/* How often to look at what no descriptor announces, such as the start of a command. */
enum { RECHECK_MS = 10 };

/* Reads ahead in the records that the caller has yet to take, and leaves them in their buffers.
 * Gives the sum of the heads, which grows with each new record. */
static uint64_t note_unread_processes(pmk_sampler *sampler)
{
    char name[PMK_RING_NAME_SIZE];
    uint64_t heads = 0;
    for (size_t i = 0; i < sampler->buffer_count; i++) {
        pmk_read_head(&sampler->buffers[i]);
        struct pmk_ring ring = sampler->buffers[i].ring;
        /* The caller may still be using the chain and the name of its last record. */
        ring.chain = NULL;
        ring.name = name;
        for (pmk_record record; pmk_ring_next(&ring, &record) && record.kind != PMK_RECORD_NONE;)
            pmk_note_process(sampler->processes, &record);
        heads += ring.head;
    }
    return heads;
}

/* A process may fork just before it exits, so the end is certain only if all the processes were
 * gone before the last look at the buffers, and that look found nothing new. */
static bool commands_have_ended(pmk_sampler *sampler, int *fd)
{
    for (uint64_t before = UINT64_MAX; !pmk_find_running_process(sampler->processes, fd);) {
        uint64_t heads = note_unread_processes(sampler);
        if (heads == before && !pmk_find_running_process(sampler->processes, fd))
            return pmk_any_process_started(sampler->processes);
        before = heads;
    }
    return false;
}

/* If it has not, `fd` may be set to a further descriptor to wait on. */
static bool has_ended(pmk_sampler *sampler, int *fd)
{
    *fd = -1;
    for (size_t i = 0; i < sampler->poll_count; i++)
        if (sampler->polls[i].fd >= 0)
            return sampler->processes && commands_have_ended(sampler, fd);
    return true;
}

/* Whether a buffer has woken us. Those whose tasks have exited are not polled again. */
static bool note_answers(pmk_sampler *sampler)
{
    bool woken = false;
    for (size_t i = 0; i < sampler->poll_count; i++) {
        woken |= sampler->polls[i].revents != 0;
        if (sampler->polls[i].revents & POLLHUP)
            sampler->polls[i].fd = ~sampler->polls[i].fd;
    }
    return woken;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

pmk_status pmk_sampler_wait(pmk_sampler *sampler, int timeout_ms, pmk_wakeup *wakeup,
                            pmk_error *error)
{
    if (!sampler || !wakeup)
        return pmk_fail_no_sampler(error);
    struct pollfd *process = &sampler->polls[sampler->poll_count];
    int64_t deadline = now_ms() + timeout_ms;
    bool woken = false, over = false;
    process->events = POLLIN;
    for (int left = timeout_ms; !has_ended(sampler, &process->fd);) {
        if (woken || over) {
            *wakeup = woken ? PMK_WAKEUP_RECORDS : PMK_WAKEUP_NONE;
            return PMK_OK;
        }
        bool recheck = sampler->processes && process->fd < 0 && (left < 0 || left > RECHECK_MS);
        int ready = poll(sampler->polls, sampler->poll_count + 1, recheck ? RECHECK_MS : left);
        if (ready < 0 && errno != EINTR)
            return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot wait for samples");
        woken = ready > 0 && note_answers(sampler);
        left = timeout_ms < 0 ? timeout_ms : (int)(deadline - now_ms());
        over = ready < 0 || (timeout_ms >= 0 && left <= 0);
    }
    *wakeup = PMK_WAKEUP_ENDED;
    return PMK_OK;
}
#endif
