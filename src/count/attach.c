/* Opening a pass's teams as kernel groups, for each of the target's threads or CPUs. */
#ifdef __linux__
#include "base/error.h"
#include "count/grow.h"
#include "count/opening.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct attaching {
    struct pmk_opening *opening;
    struct pmk_teams *teams;
    const struct pmk_team *team;
    const struct pmk_member *leader; /* of the team's last group, or NULL if it has none */
    bool start_over;                 /* an event has left the pass, but has descriptors in it */
};

void pmk_detach(pmk_counters *counters, size_t slot_count, size_t group_count)
{
    while (counters->slot_count > slot_count)
        close(counters->slots[--counters->slot_count].fd);
    counters->group_count = group_count;
}

/* NULL for a helper or a clock. */
static struct pmk_request *bundle_of(const struct pmk_opening *opening, int event)
{
    if (event < 0 || (size_t)event >= opening->counters->event_count)
        return NULL;
    return &opening->requests[opening->requests[event].bundle];
}

static bool has_left(const struct pmk_opening *opening, int event)
{
    const struct pmk_request *bundle = bundle_of(opening, event);
    return bundle && (opening->counters->events[event].error || bundle->progress != PMK_WAITING);
}

/* Takes over `fd`, even on failure. */
static pmk_status add_slot(struct pmk_opening *opening, int fd, int event,
                           const struct pmk_site *site, bool software)
{
    pmk_counters *counters = opening->counters;
    struct pmk_slot *slots =
        pmk_grow(counters->slots, &opening->slot_capacity, counters->slot_count + 1, sizeof *slots);
    counters->slots = slots ? slots : counters->slots;
    struct pmk_group *groups = pmk_grow(counters->groups, &opening->group_capacity,
                                        counters->group_count + 1, sizeof *groups);
    counters->groups = groups ? groups : counters->groups;
    if (!slots || !groups) {
        close(fd);
        return pmk_fail_memory(opening->error);
    }
    if (site->group_fd < 0)
        groups[counters->group_count++] = (struct pmk_group){.first = counters->slot_count,
                                                             .software = true,
                                                             .on_exec = site->on_exec,
                                                             .user_readable = site->user_readable};
    struct pmk_group *group = &groups[counters->group_count - 1];
    group->count++;
    group->software &= software;
    group->user_readable &= !software;
    slots[counters->slot_count++] =
        (struct pmk_slot){.fd = fd, .event = event, .thread = site->thread, .cpu = site->cpu};
    return PMK_OK;
}

static bool opens_alone(struct pmk_opening *opening, struct pmk_member member, struct pmk_site site)
{
    site.group_fd = -1;
    site.running = false;
    int fd = pmk_kernel_open(opening, &member, &site);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* Leaves an event that does not fit for a later pass, unless its own group is what is too big. */
static pmk_status turn_away(struct attaching *attaching, int event)
{
    struct pmk_opening *opening = attaching->opening;
    const pmk_counters *counters = opening->counters;
    struct pmk_request *bundle = bundle_of(opening, event);
    bool others = false;
    for (size_t i = counters->groups[counters->group_count - 1].first; i < counters->slot_count;
         i++)
        others |=
            counters->slots[i].event >= 0 && bundle_of(opening, counters->slots[i].event) != bundle;
    if (others && !(opening->options.flags & PMK_COUNT_ONE_PASS)) {
        bundle->progress = PMK_TURNED_AWAY;
        attaching->start_over = bundle->open > 0;
        return PMK_OK;
    }
    opening->at_fault = event;
    pmk_status status = pmk_fail(
        opening->error, PMK_ERR_NO_FIT, "the kernel has no counter left for %.200s beside %s",
        counters->events[event].name, others ? "the other events" : "the rest of its group");
    pmk_hint(opening->error, "count fewer events together");
    return status;
}

static pmk_status drop(struct attaching *attaching, int event)
{
    const struct pmk_request *bundle = bundle_of(attaching->opening, event);
    if (!bundle)
        return attaching->opening->error->code;
    attaching->start_over = bundle->open > 0;
    return pmk_give_up_event(attaching->opening, event);
}

static pmk_status keep(struct attaching *attaching, const struct pmk_member *member,
                       struct pmk_site *site, int fd)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_request *bundle = bundle_of(opening, member->event);
    if (bundle && member->user_only && pmk_is_kernel_only(member)) {
        close(fd);
        opening->requests[member->event].kernel_only = true;
        pmk_explain_kernel_only(opening, member->event);
        return drop(attaching, member->event);
    }
    pmk_status status = add_slot(opening, fd, member->event, site, pmk_is_software(&member->perf));
    if (site->group_fd < 0) {
        site->group_fd = fd;
        attaching->leader = member;
    }
    if (bundle) {
        bundle->open++;
        if (member->user_only && (opening->sampling || !pmk_is_clock(&member->perf)))
            opening->counters->events[member->event].blank.flags |= PMK_VALUE_USER_ONLY;
    }
    return status;
}

static pmk_status handle_refusal(struct attaching *attaching, const struct pmk_member *member,
                                 const struct pmk_site *site, int failure)
{
    struct pmk_opening *opening = attaching->opening;
    /* The events that need the planner's leader will fail next, and under their own names. */
    if (member->event < 0)
        return PMK_OK;
    if (site->group_fd >= 0 && (failure == EINVAL || failure == E2BIG) &&
        opens_alone(opening, *member, *site))
        return turn_away(attaching, member->event);
    pmk_explain_open(opening, member, site, failure);
    return drop(attaching, member->event);
}

/* Whether the thread has exited or the CPU has gone offline since they were listed. */
static bool has_vanished(struct pmk_opening *opening, const struct pmk_site *site, int failure)
{
    if (failure == ESRCH && site->thread >= 0) {
        opening->subject.threads[site->thread] = PMK_THREAD_GONE;
        return true;
    }
    return failure == ENODEV && site->cpu >= 0 && !pmk_cpu_is_online(site->cpu);
}

static pmk_status open_group(struct attaching *attaching, struct pmk_site site)
{
    struct pmk_opening *opening = attaching->opening;
    pmk_status status = PMK_OK;
    for (int i = attaching->team->first; i >= 0 && status == PMK_OK && !attaching->start_over;
         i = attaching->teams->members[i].next) {
        struct pmk_member *member = &attaching->teams->members[i];
        if (has_left(opening, member->event))
            continue;
        int fd = pmk_kernel_open(opening, member, &site);
        if (fd < 0 && has_vanished(opening, &site, -fd))
            break;
        status = fd < 0 ? handle_refusal(attaching, member, &site, -fd)
                        : keep(attaching, member, &site, fd);
    }
    if (status != PMK_OK || !site.running || site.group_fd < 0)
        return status;
    opening->needs_zeroing = true;
    if (ioctl(site.group_fd, PERF_EVENT_IOC_DISABLE, 0))
        return pmk_fail_system(opening->error, PMK_ERR_SYSTEM, errno, "cannot stop a new group");
    return PMK_OK;
}

/* If a child inherits all of its parent's events, the kernel may swap the two sets rather than
 * switch them. The child's exec then uses up the original's enable_on_exec, and later children are
 * never counted. One event that is not inherited prevents that. Before Linux 6.2 a task has one
 * set for hardware events and one for software events, and each needs its own. */
static pmk_status anchor(struct attaching *attaching, struct pmk_site site)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_member member = *attaching->leader;
    if (pmk_is_software(&member.perf))
        member.perf = PMK_DUMMY_EVENT;
    site = (struct pmk_site){.pid = site.pid, .cpu = -1, .thread = site.thread, .group_fd = -1};
    int fd = pmk_kernel_open(opening, &member, &site);
    if (fd < 0) {
        pmk_explain_open(opening, &member, &site, -fd);
        return opening->error->code;
    }
    site.on_exec = true; /* so that it is never started */
    return add_slot(opening, fd, -1, &site, true);
}

static void find_cpus(struct attaching *attaching, struct pmk_cpu_set *cpus)
{
    const struct pmk_team *team = attaching->team;
    *cpus = (struct pmk_cpu_set){0};
    if (team->cpu >= 0)
        pmk_cpus_add(cpus, team->cpu);
    else if (!team->cpus || !pmk_cpus_add_list(cpus, team->cpus))
        *cpus = *pmk_subject_cpus(&attaching->opening->subject);
    if (!team->machine)
        pmk_cpus_keep(cpus, pmk_subject_cpus(&attaching->opening->subject));
}

static pmk_status open_on_cpus(struct attaching *attaching, struct pmk_site site)
{
    struct pmk_cpu_set cpus;
    find_cpus(attaching, &cpus);
    pmk_status status = PMK_OK;
    for (site.cpu = pmk_cpu_set_next(&cpus, 0); site.cpu >= 0 && status == PMK_OK;
         site.cpu = pmk_cpu_set_next(&cpus, site.cpu + 1))
        status = open_group(attaching, site);
    return status;
}

static pmk_status open_on_threads(struct attaching *attaching, struct pmk_site site)
{
    struct pmk_opening *opening = attaching->opening;
    const pmk_count_options *options = &opening->options;
    const struct pmk_team *team = attaching->team;
    site.on_exec = options->target == PMK_TARGET_COMMAND;
    site.running &= !site.on_exec;
    site.inherit = options->target != PMK_TARGET_THREAD || options->flags & PMK_COUNT_CHILDREN;
    /* A thread that moved to a core with no such counter would fault on reading it. */
    site.user_readable = !site.inherit && !options->pid && team->pmu >= 0 && team->everywhere &&
                         !opening->sampling && !(options->flags & PMK_COUNT_NO_USER_READS);
    /* The kernel gives an inherited event a ring buffer only if it is bound to one CPU. */
    bool each_cpu = team->cpu >= 0 || (opening->sampling && site.inherit);

    bool alive = false;
    pmk_status status = PMK_OK;
    for (site.thread = 0; (size_t)site.thread < opening->subject.thread_count && status == PMK_OK;
         site.thread++) {
        site.pid = opening->subject.threads[site.thread];
        if (site.pid != PMK_THREAD_GONE)
            status = each_cpu ? open_on_cpus(attaching, site) : open_group(attaching, site);
        alive |= opening->subject.threads[site.thread] != PMK_THREAD_GONE;
    }
    if (status != PMK_OK || attaching->start_over)
        return status;
    if (!alive)
        return pmk_fail_gone(opening->error, options->pid);
    site.thread = 0;
    return site.on_exec && attaching->leader ? anchor(attaching, site) : PMK_OK;
}

static pmk_status open_team(struct attaching *attaching)
{
    const struct pmk_team *team = attaching->team;
    const struct pmk_subject *subject = &attaching->opening->subject;
    /* Arm's driver leaves a stopped leader out when it checks that a group fits, and the group
     * that it then accepts never runs. */
    struct pmk_site site = {.pid = -1,
                            .cpu = -1,
                            .thread = -1,
                            .group_fd = -1,
                            .leader_flags = team->leader_flags,
                            .running = team->pmu >= 0 && team->size > 1};
    if (!team->machine && subject->thread_count)
        return open_on_threads(attaching, site);
    if (!team->machine && subject->cgroup_fd >= 0) {
        site.pid = subject->cgroup_fd;
        site.cgroup = true;
    }
    return open_on_cpus(attaching, site);
}

pmk_status pmk_attach(struct pmk_opening *opening, struct pmk_teams *teams)
{
    pmk_counters *counters = opening->counters;
    size_t slot_count = counters->slot_count, group_count = counters->group_count;
    struct attaching attaching;
    pmk_status status = PMK_OK;
    do {
        pmk_detach(counters, slot_count, group_count);
        for (size_t i = 0; i < teams->member_count; i++) {
            struct pmk_request *bundle = bundle_of(opening, teams->members[i].event);
            if (bundle)
                bundle->open = 0;
        }
        attaching.start_over = false;
        for (size_t i = 0; i < teams->count && status == PMK_OK && !attaching.start_over; i++) {
            attaching = (struct attaching){opening, teams, &teams->items[i], NULL, false};
            status = open_team(&attaching);
        }
    } while (status == PMK_OK && attaching.start_over);
    return status;
}
#endif
