/* Starting, stopping and reading an open set. */
#ifdef __linux__
#include "base/error.h"
#include "count/estimate.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { READ_TRIES = 10000, RETRY_PAUSE_NS = 100000 };

static pmk_status no_counters(pmk_error *error)
{
    return pmk_fail(error, PMK_ERR_ARGUMENT, "the counters or their values are a null pointer");
}

/* The last lap's readings must become the base before the timers gain anything. */
static inline void update_timers(pmk_counters *counters, enum pmk_timer_action action)
{
    if (counters->lapped)
        pmk_counters_rebase(counters);
    if (counters->timers)
        pmk_timers_update(counters, action);
}

pmk_status pmk_counters_start(pmk_counters *counters, pmk_error *error)
{
    if (!counters)
        return no_counters(error);
    for (size_t i = 0; i < counters->group_count; i++) {
        const struct pmk_group *group = &counters->groups[i];
        if (group->on_exec && counters->stopped)
            return pmk_fail(error, PMK_ERR_UNSUPPORTED, "a command's counters cannot start again");
        if (!group->on_exec && ioctl(counters->slots[group->first].fd, PERF_EVENT_IOC_ENABLE, 0))
            return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot start the counters");
    }
    update_timers(counters, PMK_TIMERS_START);
    return PMK_OK;
}

pmk_status pmk_counters_stop(pmk_counters *counters, pmk_error *error)
{
    if (!counters)
        return no_counters(error);
    int failure = 0;
    update_timers(counters, PMK_TIMERS_STOP);
    /* Last in, first out: each group's time then lies within that of the groups before it. */
    for (size_t i = counters->group_count; i-- > 0;)
        if (ioctl(counters->slots[counters->groups[i].first].fd, PERF_EVENT_IOC_DISABLE, 0))
            failure = errno;
    counters->stopped = true;
    return failure ? pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot stop the counters")
                   : PMK_OK;
}

static inline size_t value_words(const pmk_counters *counters)
{
    return counters->counts_lost ? 2 : 1;
}

static inline size_t read_size(const pmk_counters *counters, size_t members)
{
    return (PMK_READ_VALUES + members * value_words(counters)) * sizeof(uint64_t);
}

static inline void store(const pmk_counters *counters, const struct pmk_group *group,
                         struct pmk_slot *slots, size_t count)
{
    const uint64_t *words = counters->buffer;
    uint64_t running_ns = words[PMK_READ_RUNNING];
    uint64_t enabled_ns = group->software ? running_ns : words[PMK_READ_ENABLED];
    size_t step = value_words(counters);
    for (size_t i = 0; i < count; i++)
        slots[i].now =
            (struct pmk_reading){words[PMK_READ_VALUES + i * step], enabled_ns, running_ns};
}

/* When a CPU goes offline, the kernel breaks up its groups. Each member keeps its count. */
static int fetch_members(const pmk_counters *counters, const struct pmk_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        struct pmk_slot *slot = &counters->slots[group->first + i];
        ssize_t size = read(slot->fd, counters->buffer, read_size(counters, 1));
        if (size != (ssize_t)read_size(counters, 1))
            return size < 0 ? errno : EIO;
        store(counters, group, slot, 1);
    }
    return 0;
}

/* Deals with a read that gave `size` and not the whole group. */
__attribute__((cold)) static int fetch_again(const pmk_counters *counters,
                                             const struct pmk_group *group, ssize_t size, int tries)
{
    struct pmk_slot *slots = &counters->slots[group->first];
    size_t whole = read_size(counters, group->count);
    while (size < 0 && (errno == ECHILD || errno == EINTR) && --tries > 0) {
        nanosleep(&(struct timespec){.tv_nsec = RETRY_PAUSE_NS}, NULL);
        size = read(slots->fd, counters->buffer, whole);
    }
    if (size < 0)
        return errno;
    if (size && (size_t)size < whole)
        return fetch_members(counters, group);
    if (size) {
        store(counters, group, slots, group->count);
        return 0;
    }
    /* A pinned group that lost its counters reads as empty: what it had is no longer known. */
    for (size_t i = 0; i < group->count; i++) {
        slots[i].now = slots[i].base;
        slots[i].evicted = true;
    }
    return 0;
}

void pmk_counters_rebase(pmk_counters *counters)
{
    for (size_t i = 0; i < counters->slot_count; i++) {
        struct pmk_slot *slot = &counters->slots[i];
        slot->base = slot->now;
        if (slot->event >= 0 && counters->events[slot->event].blank.flags & PMK_VALUE_SNAPSHOT)
            slot->base.raw = 0;
    }
    for (size_t i = 0; i < counters->clock_count; i++)
        counters->clocks[i].base_ns = counters->clocks[i].now_ns;
    counters->lapped = false;
}

static void add_up_clocks(pmk_counters *counters)
{
    for (size_t i = 0; i < counters->clock_count; i++)
        counters->clocks[i].now_ns = 0;
    for (size_t i = 0; i < counters->slot_count; i++)
        if (counters->slots[i].drives_clock)
            counters->slots[i].clock->now_ns += counters->slots[i].now.running_ns;
}

/* Inlined, because each return after a system call is mispredicted. */
__attribute__((always_inline)) static inline int fetch(pmk_counters *counters, int tries)
{
    update_timers(counters, PMK_TIMERS_READ);
    for (size_t i = counters->group_count; i-- > 0;) {
        struct pmk_group *group = &counters->groups[i];
        struct pmk_slot *slots = &counters->slots[group->first];
        bool by_user = group->user_readable && pmk_user_read(counters, group);
        for (size_t n = 0; group->user_readable && n < group->count; n++)
            slots[n].flags = by_user ? PMK_VALUE_USER_READ : 0;
        if (by_user)
            continue;
        size_t whole = read_size(counters, group->count);
        ssize_t size = read(slots->fd, counters->buffer, whole);
        if (size == (ssize_t)whole) {
            store(counters, group, slots, group->count);
            continue;
        }
        int failure = fetch_again(counters, group, size, tries);
        if (failure)
            return failure;
    }
    if (counters->clock_count)
        add_up_clocks(counters);
    return 0;
}

int pmk_counters_fetch(pmk_counters *counters, int tries)
{
    return fetch(counters, tries);
}

int pmk_counters_software_group(const pmk_counters *counters)
{
    if (counters->group_count != 1 || !counters->groups->software || counters->timers ||
        counters->counts_lost || counters->slot_count != counters->event_count)
        return -1;
    for (size_t i = 0; i < counters->slot_count; i++)
        if (counters->slots[i].event != (int)i ||
            counters->events[i].blank.flags & PMK_VALUE_SNAPSHOT)
            return -1;
    return counters->slots->fd;
}

static inline void evaluate(const pmk_counters *counters, const struct pmk_counted *event,
                            pmk_value *value)
{
    *value = event->blank;
    if (!event->count)
        return;
    const struct pmk_slot *const *slots = counters->by_event + event->first;
    struct pmk_reading gain = pmk_slot_gain(slots[0]);
    value->flags |= slots[0]->flags;
    if (event->count == 1 && gain.running_ns && gain.running_ns == gain.enabled_ns) {
        value->count = value->raw = gain.raw;
        value->enabled_ns = value->running_ns = gain.running_ns;
    } else {
        pmk_estimate(value, slots, event->count, NULL, 0);
    }
}

static pmk_status read_failed(pmk_error *error, int failure)
{
    return pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot read the counters");
}

pmk_status pmk_counters_read(pmk_counters *counters, pmk_value *values, size_t capacity,
                             pmk_error *error)
{
    if (!counters || !values)
        return no_counters(error);
    if (capacity < counters->event_count)
        return pmk_fail(error, PMK_ERR_TOO_SMALL, "there are %zu values, and room for %zu",
                        counters->event_count, capacity);
    int failure = fetch(counters, READ_TRIES);
    if (failure)
        return read_failed(error, failure);
    for (size_t i = 0; i < counters->event_count; i++)
        evaluate(counters, &counters->events[i], &values[i]);
    return PMK_OK;
}

pmk_status pmk_counters_lap(pmk_counters *counters, pmk_value *values, size_t capacity,
                            pmk_error *error)
{
    pmk_status status = pmk_counters_read(counters, values, capacity, error);
    if (status == PMK_OK)
        counters->lapped = true;
    return status;
}

/* The kernel's own reset keeps the times, and the counts of children that have exited. */
pmk_status pmk_counters_reset(pmk_counters *counters, pmk_error *error)
{
    if (!counters)
        return no_counters(error);
    int failure = pmk_counters_fetch(counters, READ_TRIES);
    if (failure)
        return read_failed(error, failure);
    pmk_counters_rebase(counters);
    return PMK_OK;
}
#endif
