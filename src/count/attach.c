/* Opening the planned groups of a pass as kernel groups, for each of the target's threads or CPUs.
 */
#ifdef __linux__
#include "count/group.h"

/* If a child inherits all of its parent's events, the kernel may swap the two sets rather than
 * switch them. The child's exec then uses up the original's enable_on_exec, and later children are
 * never counted. One event that is not inherited prevents that. Before Linux 6.2 a task has one
 * set for hardware events and one for software events, and each needs its own. */
static pmk_status anchor(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_member member = *attaching->leader;
    if (pmk_is_software(&member.perf))
        member.perf = PMK_DUMMY_EVENT;
    args =
        (struct pmk_open_args){.pid = args.pid, .cpu = -1, .thread = args.thread, .group_fd = -1};
    int fd = pmk_kernel_open(opening, &member, &args);
    if (fd < 0) {
        pmk_explain_open(opening, &member, &args, -fd);
        return opening->error->code;
    }
    args.on_exec = true; /* so that it is never started */
    return pmk_add_slot(opening, fd, -1, &args, true);
}

static void find_cpus(struct pmk_attaching *attaching, struct pmk_cpu_set *cpus)
{
    const struct pmk_planned_group *planned = attaching->planned;
    *cpus = (struct pmk_cpu_set){0};
    if (planned->cpu >= 0)
        pmk_cpus_add(cpus, planned->cpu);
    else if (!planned->cpus || !pmk_cpus_add_list(cpus, planned->cpus))
        *cpus = *pmk_targets_cpus(&attaching->opening->targets);
    if (!planned->machine)
        pmk_cpus_keep(cpus, pmk_targets_cpus(&attaching->opening->targets));
}

static pmk_status open_on_cpus(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    struct pmk_cpu_set cpus;
    find_cpus(attaching, &cpus);
    pmk_status status = PMK_OK;
    for (args.cpu = pmk_cpu_set_next(&cpus, 0); args.cpu >= 0 && status == PMK_OK;
         args.cpu = pmk_cpu_set_next(&cpus, args.cpu + 1))
        status = pmk_open_group(attaching, args);
    return status;
}

static pmk_status open_on_threads(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    struct pmk_opening *opening = attaching->opening;
    const pmk_count_options *options = &opening->options;
    const struct pmk_planned_group *planned = attaching->planned;
    args.on_exec = options->target == PMK_TARGET_COMMAND;
    args.running &= !args.on_exec;
    args.inherit = options->target != PMK_TARGET_THREAD || options->flags & PMK_COUNT_CHILDREN;
    /* A thread that moved to a core with no such counter would fault on reading it. */
    args.user_readable = !args.inherit && !options->pid && planned->pmu >= 0 &&
                         planned->everywhere && !opening->sampling &&
                         !(options->flags & PMK_COUNT_NO_USER_READS);
    /* The kernel gives an inherited event a ring buffer only if it is bound to one CPU. */
    bool each_cpu = planned->cpu >= 0 || (opening->sampling && args.inherit);

    bool alive = false;
    pmk_status status = PMK_OK;
    for (args.thread = 0; (size_t)args.thread < opening->targets.thread_count && status == PMK_OK;
         args.thread++) {
        args.pid = opening->targets.threads[args.thread];
        if (args.pid != PMK_THREAD_GONE)
            status = each_cpu ? open_on_cpus(attaching, args) : pmk_open_group(attaching, args);
        alive |= opening->targets.threads[args.thread] != PMK_THREAD_GONE;
    }
    if (status != PMK_OK || attaching->start_over)
        return status;
    if (!alive)
        return pmk_fail_gone(opening->error, options->pid);
    args.thread = 0;
    return args.on_exec && attaching->leader ? anchor(attaching, args) : PMK_OK;
}

static pmk_status open_everywhere(struct pmk_attaching *attaching)
{
    const struct pmk_planned_group *planned = attaching->planned;
    const struct pmk_targets *targets = &attaching->opening->targets;
    /* Arm's driver leaves a stopped leader out when it checks that a group fits, and the group
     * that it then accepts never runs. */
    struct pmk_open_args args = {.pid = -1,
                                 .cpu = -1,
                                 .thread = -1,
                                 .group_fd = -1,
                                 .leader_flags = planned->leader_flags,
                                 .running = planned->pmu >= 0 && planned->size > 1};
    if (!planned->machine && targets->thread_count)
        return open_on_threads(attaching, args);
    if (!planned->machine && targets->cgroup_fd >= 0) {
        args.pid = targets->cgroup_fd;
        args.cgroup = true;
    }
    return open_on_cpus(attaching, args);
}

pmk_status pmk_attach(struct pmk_opening *opening, struct pmk_pass *pass)
{
    pmk_counters *counters = opening->counters;
    size_t slot_count = counters->slot_count, group_count = counters->group_count;
    struct pmk_attaching attaching;
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < pass->count; i++)
        pmk_fit_free_counters(opening, pass, &pass->groups[i]);
    do {
        pmk_detach(counters, slot_count, group_count);
        for (size_t i = 0; i < pass->member_count; i++) {
            struct pmk_pending_event *head = pmk_group_head(opening, pass->members[i].event);
            if (head)
                head->open = 0;
        }
        attaching.start_over = false;
        for (size_t i = 0; i < pass->count && status == PMK_OK && !attaching.start_over; i++) {
            attaching = (struct pmk_attaching){opening, pass, &pass->groups[i], NULL, false};
            status = open_everywhere(&attaching);
        }
    } while (status == PMK_OK && attaching.start_over);
    return status;
}
#endif
