/* Opening a pass's teams as kernel groups, for each of the target's threads or CPUs. */
#ifdef __linux__
#include "count/group.h"

/* If a child inherits all of its parent's events, the kernel may swap the two sets rather than
 * switch them. The child's exec then uses up the original's enable_on_exec, and later children are
 * never counted. One event that is not inherited prevents that. Before Linux 6.2 a task has one
 * set for hardware events and one for software events, and each needs its own. */
static pmk_status anchor(struct pmk_attaching *attaching, struct pmk_site site)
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
    return pmk_add_slot(opening, fd, -1, &site, true);
}

static void find_cpus(struct pmk_attaching *attaching, struct pmk_cpu_set *cpus)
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

static pmk_status open_on_cpus(struct pmk_attaching *attaching, struct pmk_site site)
{
    struct pmk_cpu_set cpus;
    find_cpus(attaching, &cpus);
    pmk_status status = PMK_OK;
    for (site.cpu = pmk_cpu_set_next(&cpus, 0); site.cpu >= 0 && status == PMK_OK;
         site.cpu = pmk_cpu_set_next(&cpus, site.cpu + 1))
        status = pmk_open_group(attaching, site);
    return status;
}

static pmk_status open_on_threads(struct pmk_attaching *attaching, struct pmk_site site)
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
            status = each_cpu ? open_on_cpus(attaching, site) : pmk_open_group(attaching, site);
        alive |= opening->subject.threads[site.thread] != PMK_THREAD_GONE;
    }
    if (status != PMK_OK || attaching->start_over)
        return status;
    if (!alive)
        return pmk_fail_gone(opening->error, options->pid);
    site.thread = 0;
    return site.on_exec && attaching->leader ? anchor(attaching, site) : PMK_OK;
}

static pmk_status open_team(struct pmk_attaching *attaching)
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
    struct pmk_attaching attaching;
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < teams->count; i++)
        pmk_thin_out(opening, teams, &teams->items[i]);
    do {
        pmk_detach(counters, slot_count, group_count);
        for (size_t i = 0; i < teams->member_count; i++) {
            struct pmk_request *bundle = pmk_bundle_of(opening, teams->members[i].event);
            if (bundle)
                bundle->open = 0;
        }
        attaching.start_over = false;
        for (size_t i = 0; i < teams->count && status == PMK_OK && !attaching.start_over; i++) {
            attaching = (struct pmk_attaching){opening, teams, &teams->items[i], NULL, false};
            status = open_team(&attaching);
        }
    } while (status == PMK_OK && attaching.start_over);
    return status;
}
#endif
