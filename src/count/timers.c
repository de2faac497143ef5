/* duration_time, user_time and system_time, which no PMU counts. Each has slots like any event's,
 * which gain what a clock or the kernel's accounting has gained while the set runs. */
#ifdef __linux__
#include "base/error.h"
#include "count/estimate.h"
#include "count/grow.h"
#include "count/opening.h"
#include "host/cpu_time.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct timer {
    int tool;
    uint64_t last_ns;
    bool has_last;
    bool lost; /* its task or cgroup could not be read once, as after the process was reaped */
};

struct pmk_timers {
    pmk_target target;
    int pid;       /* or 0 */
    bool children; /* that have been waited for */
    pthread_t opener;
    int opener_id;
    int *cgroup_fds;
    size_t cgroup_count;
    struct pmk_cpu_time *cpu_times; /* room for a reading of each CPU */
    size_t cpu_count;
    bool running, started;
    uint64_t last_ns;
    size_t first_slot; /* the timers' slots are the last of the set */
    struct timer *items;
    size_t count, capacity;
};

static uint64_t time_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void add_usage(struct pmk_cpu_time *time, int who)
{
    struct rusage usage = {0};
    time->known = getrusage(who, &usage) == 0;
    time->user_ns += time_ns(usage.ru_utime);
    time->system_ns += time_ns(usage.ru_stime);
}

/* getrusage() gives microseconds, but only of the caller. procfs gives any task's, in ticks. */
static struct pmk_cpu_time task_time(const struct pmk_timers *timers)
{
    bool one_thread = timers->target == PMK_TARGET_THREAD;
    if (timers->pid || (one_thread && !pthread_equal(timers->opener, pthread_self())))
        return pmk_task_time(timers->pid ? timers->pid : timers->opener_id, one_thread,
                             timers->children);
    struct pmk_cpu_time time = {0};
    if (timers->target != PMK_TARGET_COMMAND)
        add_usage(&time, one_thread ? RUSAGE_THREAD : RUSAGE_SELF);
    if (timers->children)
        add_usage(&time, RUSAGE_CHILDREN);
    return time;
}

static struct pmk_cpu_time time_of(const struct pmk_timers *timers, const struct pmk_slot *slot)
{
    if (slot->cgroup >= 0)
        return pmk_cgroup_time(timers->cgroup_fds[slot->cgroup]);
    return timers->cpu_times ? timers->cpu_times[slot->cpu] : task_time(timers);
}

static void advance(struct pmk_timers *timers, struct timer *timer, struct pmk_slot *slot,
                    uint64_t now_ns, bool counts)
{
    uint64_t value_ns = now_ns, passed_ns = now_ns - timers->last_ns;
    bool known = true;
    if (timer->tool != PMK_TOOL_DURATION) {
        struct pmk_cpu_time time = time_of(timers, slot);
        value_ns = timer->tool == PMK_TOOL_USER ? time.user_ns : time.system_ns;
        known = time.known;
    }
    /* A CPU that has gone offline keeps what it had. */
    timer->lost |= !known && slot->cpu < 0;
    if (timer->lost) {
        slot->now = slot->base;
    } else if (counts && known && timer->has_last) {
        slot->now.raw += pmk_gain(value_ns, timer->last_ns);
        slot->now.enabled_ns += passed_ns;
        slot->now.running_ns += passed_ns;
    }
    timer->has_last = known;
    timer->last_ns = value_ns > timer->last_ns ? value_ns : timer->last_ns;
}

static void advance_all(pmk_counters *counters, bool counts)
{
    struct pmk_timers *timers = counters->timers;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t now_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    if (timers->cpu_times)
        pmk_cpu_times(timers->cpu_times, timers->cpu_count);
    for (size_t i = 0; i < timers->count; i++)
        advance(timers, &timers->items[i], &counters->slots[timers->first_slot + i], now_ns,
                counts);
    timers->last_ns = now_ns;
}

void pmk_timers_update(pmk_counters *counters, enum pmk_timer_action action)
{
    struct pmk_timers *timers = counters->timers;
    /* A command's set runs without being started. If it is started, its time begins then. */
    bool begins = action == PMK_TIMERS_START && !(timers->running && timers->started);
    if (timers->running || begins)
        advance_all(counters, !begins);
    timers->started |= begins;
    if (action != PMK_TIMERS_READ)
        timers->running = action == PMK_TIMERS_START;
}

void pmk_timers_close(struct pmk_timers *timers)
{
    if (!timers)
        return;
    for (size_t i = 0; i < timers->cgroup_count; i++)
        close(timers->cgroup_fds[i]);
    free(timers->cgroup_fds);
    free(timers->cpu_times);
    free(timers->items);
    free(timers);
}

static bool add_timer(struct pmk_opening *opening, int event, int thread, int cpu, int cgroup)
{
    pmk_counters *counters = opening->counters;
    struct pmk_timers *timers = counters->timers;
    struct pmk_slot *slots =
        pmk_grow(counters->slots, &opening->slot_capacity, counters->slot_count + 1, sizeof *slots);
    counters->slots = slots ? slots : counters->slots;
    struct timer *items =
        pmk_grow(timers->items, &timers->capacity, timers->count + 1, sizeof *items);
    timers->items = items ? items : timers->items;
    if (!slots || !items)
        return false;
    slots[counters->slot_count++] = (struct pmk_slot){
        .fd = -1, .event = event, .thread = thread, .cpu = cpu, .part_cpu = cpu, .cgroup = cgroup};
    items[timers->count++] = (struct timer){.tool = opening->pending[event].tool};
    return true;
}

static bool add_cpu_timers(struct pmk_opening *opening, int event)
{
    struct pmk_timers *timers = opening->counters->timers;
    PMK_EACH_CPU(cpu, pmk_targets_cpus(&opening->targets))
    {
        timers->cpu_count = (size_t)cpu + 1;
        if (!add_timer(opening, event, -1, cpu, -1))
            return false;
    }
    if (!timers->cpu_times)
        timers->cpu_times = calloc(timers->cpu_count + 1, sizeof *timers->cpu_times);
    return timers->cpu_times != NULL;
}

static bool add_cgroup_timers(struct pmk_opening *opening, int event)
{
    struct pmk_timers *timers = opening->counters->timers;
    const struct pmk_targets *targets = &opening->targets;
    if (!timers->cgroup_fds)
        timers->cgroup_fds = calloc(targets->cgroup_count, sizeof *timers->cgroup_fds);
    for (size_t i = 0; timers->cgroup_fds && i < targets->cgroup_count; i++) {
        if (i == timers->cgroup_count)
            timers->cgroup_fds[timers->cgroup_count++] =
                fcntl(targets->cgroup_fds[i], F_DUPFD_CLOEXEC, 0);
        if (!add_timer(opening, event, -1, -1, (int)i))
            return false;
    }
    return timers->cgroup_fds != NULL;
}

static bool add_timers(struct pmk_opening *opening, int event)
{
    pmk_target target = opening->options.target;
    if (opening->pending[event].tool == PMK_TOOL_DURATION) {
        opening->counters->events[event].blank.flags |= PMK_VALUE_WALL_TIME;
        return add_timer(opening, event, -1, -1, -1);
    }
    if (target == PMK_TARGET_CPUS)
        return add_cpu_timers(opening, event);
    if (target == PMK_TARGET_CGROUP)
        return add_cgroup_timers(opening, event);
    return add_timer(opening, event, target == PMK_TARGET_PROCESS ? -1 : 0, -1, -1);
}

static bool lacks_accounting(const struct pmk_opening *opening, int event)
{
    const struct pmk_targets *targets = &opening->targets;
    for (size_t i = 0;
         opening->pending[event].tool != PMK_TOOL_DURATION && i < targets->cgroup_count; i++)
        if (opening->options.cpus || !pmk_cgroup_time(targets->cgroup_fds[i]).known)
            return true;
    return false;
}

static struct pmk_timers *new_timers(const struct pmk_opening *opening)
{
    const pmk_count_options *options = &opening->options;
    struct pmk_timers *timers = malloc(sizeof *timers);
    if (!timers)
        return NULL;
    /* The kernel adds a child's time to its parent process, and to no one thread. */
    bool children = options->target == PMK_TARGET_COMMAND ? !(options->flags & PMK_COUNT_NO_INHERIT)
                                                          : options->target == PMK_TARGET_PROCESS &&
                                                                options->flags & PMK_COUNT_CHILDREN;
    *timers = (struct pmk_timers){.target = options->target,
                                  .pid = options->pid,
                                  .children = children,
                                  .opener = pthread_self(),
                                  .opener_id = (int)syscall(SYS_gettid),
                                  .running = options->target == PMK_TARGET_COMMAND,
                                  .first_slot = opening->counters->slot_count};
    return timers;
}

static pmk_status open_timer(struct pmk_opening *opening, int event)
{
    pmk_counters *counters = opening->counters;
    if (lacks_accounting(opening, event)) {
        (void)pmk_fail(opening->error, PMK_ERR_UNSUPPORTED,
                       "cannot count %.200s: the kernel keeps it only for a cgroup of version 2, "
                       "and only for all CPUs together",
                       counters->events[event].name);
        pmk_hint(opening->error, "count cpu-clock");
        return pmk_give_up_event(opening, event);
    }
    if (!counters->timers)
        counters->timers = new_timers(opening);
    return counters->timers && add_timers(opening, event) ? PMK_OK
                                                          : pmk_fail_memory(opening->error);
}

pmk_status pmk_open_timers(struct pmk_opening *opening)
{
    pmk_counters *counters = opening->counters;
    pmk_status status = PMK_OK;
    for (int event = 0; (size_t)event < counters->event_count && status == PMK_OK; event++)
        if (opening->pending[event].tool && !counters->events[event].error)
            status = open_timer(opening, event);
    if (status == PMK_OK && counters->timers && counters->timers->running)
        advance_all(counters, false);
    return status;
}
#endif
