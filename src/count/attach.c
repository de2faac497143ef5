/* Opening the planned groups of a pass as kernel groups, for each of the target's threads or
 * CPUs. */
#ifdef __linux__
#include "count/group.h"

/* When a child has inherited all of its parent's events, the kernel may save time at a switch
 * between the two by swapping their sets of events. The child's exec then uses up the original's
 * enable_on_exec, and later children are never counted. One event that is not inherited makes the
 * sets differ, and so prevents that. Before Linux 6.2 a task has one set for hardware events and
 * one for software events, and each needs such an event. */
static pmk_status prevent_swapping(struct pmk_attaching *attaching)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_member member = *attaching->leader;
    if (pmk_is_software(&member.perf))
        member.perf = PMK_DUMMY_EVENT;
    struct pmk_open_args args = PMK_NO_ARGS;
    args.pid = opening->targets.threads[0];
    args.thread = 0;
    int fd = pmk_kernel_open(opening, &member, &args);
    if (fd < 0) {
        pmk_explain_open(opening, &member, &args, -fd);
        return opening->error->code;
    }
    args.on_exec = true; /* so that it is never started */
    return pmk_add_slot(opening, fd, -1, &args, true);
}

static void mark_members(const struct pmk_attaching *attaching, uint32_t flags)
{
    for (int i = attaching->planned->first; i >= 0; i = attaching->pass->members[i].next) {
        const struct pmk_member *member = &attaching->pass->members[i];
        if (member->event >= 0 && !pmk_has_left(attaching->opening, member))
            attaching->opening->counters->events[member->event].blank.flags |= flags;
    }
}

static pmk_status open_on_cpus(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    struct pmk_cpu_set cpus;
    bool whole = pmk_choose_cpus(attaching->opening, attaching->planned, &cpus);
    if (attaching->planned->machine)
        mark_members(attaching, PMK_VALUE_MACHINE | (whole ? 0 : PMK_VALUE_SOME_PACKAGES));
    pmk_status status = PMK_OK;
    for (args.cpu = pmk_cpu_set_next(&cpus, 0); args.cpu >= 0 && status == PMK_OK;
         args.cpu = pmk_cpu_set_next(&cpus, args.cpu + 1))
        status = pmk_open_group(attaching, args);
    return status;
}

/* Lets the driver check the whole group, on a copy that is closed before any exec can start it. */
static pmk_status check_group(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    pmk_counters *counters = attaching->opening->counters;
    size_t slot_count = counters->slot_count, group_count = counters->group_count;
    args.pid = args.thread = 0;
    args.cpu = attaching->planned->cpu;
    args.inherit = false;
    args.check_leader = true;
    pmk_status status = pmk_open_group(attaching, args);
    pmk_detach(counters, slot_count, group_count);
    return status;
}

static bool inherits(const pmk_count_options *options)
{
    if (options->target == PMK_TARGET_THREAD)
        return options->flags & PMK_COUNT_CHILDREN;
    return !(options->flags & PMK_COUNT_NO_INHERIT);
}

static pmk_status open_on_threads(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    struct pmk_opening *opening = attaching->opening;
    const pmk_count_options *options = &opening->options;
    const struct pmk_planned_group *planned = attaching->planned;
    args.on_exec = options->target == PMK_TARGET_COMMAND;
    args.inherit = inherits(options);
    /* A thread that moved to a core with no such counter would fault on reading it. */
    args.user_readable = options->target == PMK_TARGET_THREAD && !args.inherit && !options->pid &&
                         planned->pmu >= 0 && pmk_counts_everywhere(planned) &&
                         !opening->sampling && !(options->flags & PMK_COUNT_NO_USER_READS);
    /* The kernel gives an inherited event a ring buffer only if it is bound to one CPU. */
    bool each_cpu = planned->cpu >= 0 || (opening->sampling && args.inherit);

    bool alive = false;
    pmk_status status = args.check_leader && !args.on_exec ? check_group(attaching, args) : PMK_OK;
    args.check_leader = false;
    for (args.thread = 0; (size_t)args.thread < opening->targets.thread_count && status == PMK_OK;
         args.thread++) {
        args.pid = opening->targets.threads[args.thread];
        if (args.pid >= 0)
            status = each_cpu ? open_on_cpus(attaching, args) : pmk_open_group(attaching, args);
        alive |= opening->targets.threads[args.thread] >= 0;
    }
    if (status != PMK_OK || attaching->start_over)
        return status;
    if (!alive)
        return pmk_fail_gone(opening->error, options->pid);
    return args.on_exec && args.inherit && attaching->leader ? prevent_swapping(attaching) : PMK_OK;
}

static pmk_status open_on_target(struct pmk_attaching *attaching)
{
    const struct pmk_planned_group *planned = attaching->planned;
    const struct pmk_targets *targets = &attaching->opening->targets;
    struct pmk_open_args args = PMK_NO_ARGS;
    args.leader_flags = planned->leader_flags;
    args.cpu_list = planned->cpu_list;
    /* Groups are opened stopped, which some drivers demand. But when Arm's driver checks that a
     * group fits, it leaves out a stopped leader that is not to start at an exec, and the group
     * that it then accepts never runs. No exec starts an event that counts for a CPU. */
    args.check_leader = planned->pmu >= 0 && planned->size > 1;
    if (!planned->machine && targets->thread_count)
        return open_on_threads(attaching, args);
    if (planned->machine || !targets->cgroup_count)
        return open_on_cpus(attaching, args);
    pmk_status status = PMK_OK;
    args.cgroup = true;
    for (size_t i = 0; i < targets->cgroup_count && status == PMK_OK; i++) {
        args.pid = targets->cgroup_fds[i];
        args.cgroup_number = (int)i;
        status = open_on_cpus(attaching, args);
    }
    return status;
}

pmk_status pmk_attach(struct pmk_opening *opening, struct pmk_pass *pass)
{
    pmk_counters *counters = opening->counters;
    size_t slot_count = counters->slot_count, group_count = counters->group_count;
    struct pmk_attaching attaching;
    pmk_status status = PMK_OK;
    pmk_fit_free_counters(opening, pass);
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
            status = open_on_target(&attaching);
        }
    } while (status == PMK_OK && attaching.start_over);
    return status;
}
#endif
