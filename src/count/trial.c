/* The kernel accepts a group that would fit on an idle PMU. If another program holds a counter,
 * such a group may never run. Only running it tells, and each CPU has counters of its own, so the
 * events of each PMU are tried out on each of their CPUs before they are opened for good. */
#ifdef __linux__
#include "base/bits.h"
#include "count/group.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MAX_TRIED = 64 };

/* After this many trials, a PMU is tried only on its first CPU and where counters were found held.
 * A thread that counts for itself gets fewer, since every thread of a program may do so. */
enum { MAX_TRIALS = 1024, MAX_TRIALS_FOR_SELF = 32 };

/* The members of a pass that compete for one PMU's counters. A set of them is a mask of bits. */
struct trial {
    struct pmk_opening *opening;
    const struct pmk_member *members[MAX_TRIED];
    const struct pmk_planned_group *groups[MAX_TRIED];
    int count;
    struct pmk_open_args args;
};

static bool stands_still(int leader)
{
    uint64_t before[PMK_READ_VALUES + MAX_TRIED], after[PMK_READ_VALUES + MAX_TRIED];
    return read(leader, before, sizeof before) > 0 && read(leader, after, sizeof after) > 0 &&
           after[PMK_READ_ENABLED] > before[PMK_READ_ENABLED] &&
           after[PMK_READ_RUNNING] == before[PMK_READ_RUNNING];
}

/* Starts the `wanted` members, and gives whether all of those that open get a counter. */
static bool runs(const struct trial *trial, uint64_t wanted, uint64_t *opened)
{
    struct pmk_open_args args = trial->args;
    int fds[MAX_TRIED], leaders[MAX_TRIED], fd_count = 0, leader_count = 0;
    *opened = 0;
    for (int i = 0; i < trial->count; i++) {
        struct pmk_member member = *trial->members[i];
        if (i && trial->groups[i] != trial->groups[i - 1])
            args.group_fd = -1;
        int fd = wanted >> i & 1 ? pmk_kernel_open(trial->opening, &member, &args) : -1;
        if (fd < 0)
            continue;
        *opened |= (uint64_t)1 << i;
        fds[fd_count++] = fd;
        if (args.group_fd < 0)
            args.group_fd = leaders[leader_count++] = fd;
    }
    bool all_run = true;
    for (int i = 0; i < leader_count; i++)
        ioctl(leaders[i], PERF_EVENT_IOC_ENABLE, 0);
    for (int i = 0; i < leader_count && all_run; i++)
        all_run = !stands_still(leaders[i]);
    while (fd_count)
        close(fds[--fd_count]);
    return all_run;
}

static struct pmk_pending_event *head_of(const struct trial *trial, int member)
{
    return pmk_group_head(trial->opening, trial->members[member]->event);
}

/* The members that are still in the pass and have this head, or no head: the helpers. */
static uint64_t members_of(const struct trial *trial, const struct pmk_pending_event *head)
{
    uint64_t members = 0;
    for (int i = 0; i < trial->count; i++)
        if (head_of(trial, i) == head && !pmk_has_left(trial->opening, trial->members[i]))
            members |= (uint64_t)1 << i;
    return members;
}

/* The members that are still in the pass, or none if they are one group of the caller's, which
 * cannot be taken apart. */
static uint64_t members_to_try(const struct trial *trial)
{
    uint64_t events = 0;
    for (int i = 0; i < trial->count; i++)
        if (head_of(trial, i) && !pmk_has_left(trial->opening, trial->members[i]))
            events |= (uint64_t)1 << i;
    if (!events || events == members_of(trial, head_of(trial, pmk_lowest_bit(events))))
        return 0;
    return events | members_of(trial, NULL);
}

/* Keeps each event that runs beside those kept before it, and defers the others. A member that does
 * not even open with all the others is dealt with when it is attached. */
static void try_on_cpu(const struct trial *trial, int cpu)
{
    uint64_t usable, opened;
    if (runs(trial, members_to_try(trial), &usable))
        return;
    pmk_cpus_add(&trial->opening->held_cpus, cpu);
    trial->opening->has_held_cpus = true;
    uint64_t helpers = members_of(trial, NULL) & usable, kept = helpers, refused = 0;
    for (uint64_t left = usable & ~helpers; left;) {
        uint64_t next = members_of(trial, head_of(trial, pmk_lowest_bit(left))) & usable;
        if (runs(trial, kept | next, &opened) && opened == (kept | next))
            kept |= next;
        else
            refused |= next;
        left &= ~next;
    }
    /* With no counter free at all, smaller groups would gain nothing. */
    for (; kept != helpers && refused; refused &= refused - 1)
        head_of(trial, pmk_lowest_bit(refused))->progress = PMK_DEFERRED;
}

/* A user who may not count for a whole CPU can still go there, if the thread is allowed on it. */
static void try_by_moving(struct trial *trial, int cpu)
{
    cpu_set_t allowed[PMK_MAX_CPUS / CPU_SETSIZE], one[PMK_MAX_CPUS / CPU_SETSIZE];
    CPU_ZERO_S(sizeof one, one);
    CPU_SET_S((size_t)cpu, sizeof one, one);
    if (sched_getaffinity(0, sizeof allowed, allowed) ||
        !CPU_ISSET_S((size_t)cpu, sizeof allowed, allowed) || sched_setaffinity(0, sizeof one, one))
        return;
    try_on_cpu(trial, cpu);
    sched_setaffinity(0, sizeof allowed, allowed);
}

static void try_elsewhere(struct trial *trial, int cpu)
{
    trial->args = PMK_NO_ARGS;
    trial->args.cpu = cpu;
    int failure = pmk_kernel_try(trial->opening, PMK_DUMMY_MEMBER, &trial->args);
    if (!failure) {
        try_on_cpu(trial, cpu);
    } else if ((failure == EACCES || failure == EPERM) && !trial->groups[0]->machine) {
        trial->args.pid = 0;
        trial->args.cpu = -1;
        try_by_moving(trial, cpu);
    }
}

/* Tries on this thread, which also shows the counters that its own running sets hold. Gives the CPU
 * on which it did, or -1. */
static int try_here(struct trial *trial, const struct pmk_cpu_set *cpus)
{
    const struct pmk_planned_group *planned = trial->groups[0];
    int cpu = sched_getcpu();
    if (planned->machine || !pmk_cpu_set_has(cpus, cpu))
        return -1;
    trial->args = PMK_NO_ARGS;
    trial->args.pid = 0;
    /* A thread that drifted to another core type would take its stopped events for starved ones. */
    if (pmk_counts_everywhere(planned))
        try_on_cpu(trial, cpu);
    else
        try_by_moving(trial, cpu);
    return cpu;
}

static void try_on_each_cpu(struct trial *trial)
{
    struct pmk_opening *opening = trial->opening;
    bool for_self = opening->options.target == PMK_TARGET_THREAD && !opening->options.pid;
    size_t most = for_self ? MAX_TRIALS_FOR_SELF : MAX_TRIALS;
    struct pmk_cpu_set cpus;
    pmk_choose_cpus(opening, trial->groups[0], &cpus);
    int here = try_here(trial, &cpus);
    bool tried = here >= 0;
    PMK_EACH_CPU(cpu, &cpus)
    {
        bool wanted =
            !tried || opening->trial_count < most || pmk_cpu_set_has(&opening->held_cpus, cpu);
        if (cpu == here || !wanted || !members_to_try(trial))
            continue;
        try_elsewhere(trial, cpu);
        opening->trial_count++;
        tried = true;
    }
}

/* Pinned groups come before all others, so they need no trial, and take no part in one. */
static bool compete(const struct pmk_planned_group *a, const struct pmk_planned_group *b)
{
    return a->pmu >= 0 && a->pmu == b->pmu && a->core_type == b->core_type && a->cpu == b->cpu &&
           !a->leader_flags && !b->leader_flags;
}

/* Collects the members that compete with those of group `first`. False if an earlier group has
 * stood for them, or they are too many. */
static bool collect(struct trial *trial, const struct pmk_pass *pass, size_t first)
{
    for (size_t i = 0; i < pass->count; i++) {
        const struct pmk_planned_group *planned = &pass->groups[i];
        if (!compete(planned, &pass->groups[first]))
            continue;
        if (i < first || trial->count + planned->size > MAX_TRIED)
            return false;
        for (int at = planned->first; at >= 0; at = pass->members[at].next) {
            trial->members[trial->count] = &pass->members[at];
            trial->groups[trial->count++] = planned;
        }
    }
    return trial->count > 0;
}

void pmk_fit_free_counters(struct pmk_opening *opening, const struct pmk_pass *pass)
{
    for (size_t i = 0; i < pass->count && !(opening->options.flags & PMK_COUNT_ONE_PASS); i++) {
        struct trial trial = {.opening = opening};
        if (collect(&trial, pass, i) && members_to_try(&trial))
            try_on_each_cpu(&trial);
    }
}
#endif
