#ifdef __linux__
#include "count/group.h"

#include "base/error.h"
#include "count/grow.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GROUP_TRIES = 100 };

void pmk_detach(pmk_counters *counters, size_t slot_count, size_t group_count)
{
    while (counters->slot_count > slot_count)
        if (counters->slots[--counters->slot_count].fd >= 0)
            close(counters->slots[counters->slot_count].fd);
    counters->group_count = group_count;
}

struct pmk_pending_event *pmk_group_head(const struct pmk_opening *opening, int event)
{
    if (event < 0 || (size_t)event >= opening->counters->event_count)
        return NULL;
    return &opening->pending[opening->pending[event].head];
}

bool pmk_has_left(const struct pmk_opening *opening, const struct pmk_member *member)
{
    const struct pmk_pending_event *head = pmk_group_head(opening, member->event);
    return head && (opening->counters->events[member->event].error ||
                    opening->dropped[member->index] || head->progress != PMK_WAITING);
}

pmk_status pmk_add_slot(struct pmk_opening *opening, int fd, int event,
                        const struct pmk_open_args *args, bool software)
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
    if (args->group_fd < 0)
        groups[counters->group_count++] = (struct pmk_group){.first = counters->slot_count,
                                                             .software = true,
                                                             .on_exec = args->on_exec,
                                                             .user_readable = args->user_readable};
    struct pmk_group *group = &groups[counters->group_count - 1];
    group->count++;
    group->software &= software;
    group->user_readable &= !software;
    slots[counters->slot_count++] = (struct pmk_slot){.fd = fd,
                                                      .event = event,
                                                      .thread = args->thread,
                                                      .cpu = args->cpu,
                                                      .cgroup = args->cgroup_number,
                                                      .part_cpu = args->thread < 0 ? args->cpu : -1,
                                                      .cpu_list = args->cpu_list};
    return PMK_OK;
}

static bool opens_alone(struct pmk_opening *opening, struct pmk_member member,
                        struct pmk_open_args args)
{
    args.group_fd = -1;
    return pmk_kernel_try(opening, member, &args) == 0;
}

/* Leaves an event that does not fit for a later pass, unless the caller's own group is too big. */
static pmk_status defer(struct pmk_attaching *attaching, int event)
{
    struct pmk_opening *opening = attaching->opening;
    const pmk_counters *counters = opening->counters;
    struct pmk_pending_event *head = pmk_group_head(opening, event);
    bool others = false;
    for (size_t i = counters->groups[counters->group_count - 1].first; i < counters->slot_count;
         i++)
        others |= counters->slots[i].event >= 0 &&
                  pmk_group_head(opening, counters->slots[i].event) != head;
    if (others && !(opening->options.flags & PMK_COUNT_ONE_PASS)) {
        head->progress = PMK_DEFERRED;
        attaching->start_over = head->open > 0;
        return PMK_OK;
    }
    opening->at_fault = event;
    pmk_status status = pmk_fail(
        opening->error, PMK_ERR_NO_FIT, "the kernel has no counter left for %.200s beside %s",
        counters->events[event].name, others ? "the other events" : "the rest of its group");
    pmk_hint(opening->error, "count fewer events together");
    return status;
}

static pmk_status drop(struct pmk_attaching *attaching, int event)
{
    const struct pmk_pending_event *head = pmk_group_head(attaching->opening, event);
    if (!head)
        return attaching->opening->error->code;
    attaching->start_over = head->open > 0;
    return pmk_give_up_event(attaching->opening, event);
}

/* A user who may count only at user level often writes :u after every event. That is taken at its
 * word for a tracepoint, which may be a probe in a program. */
static bool would_give_false_zero(const struct pmk_opening *opening,
                                  const struct pmk_member *member, const struct pmk_open_args *args)
{
    if (!(member->perf.flags & PMK_PERF_EXCLUDE_KERNEL) || !pmk_is_kernel_only(member))
        return false;
    return member->user_only ||
           (member->perf.type == PERF_TYPE_SOFTWARE && !pmk_may_count_in_kernel(opening, *args));
}

static pmk_status set_filter(struct pmk_opening *opening, const struct pmk_member *member, int fd)
{
    const char *filter = opening->options.filters ? opening->options.filters[member->event] : NULL;
    if (!filter || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) == 0)
        return PMK_OK;
    opening->at_fault = member->event;
    pmk_explain_filter(opening, member, filter, errno);
    return opening->error->code;
}

/* Notes what the descriptor in the last slot means for its event. */
static void describe_slot(struct pmk_attaching *attaching, const struct pmk_member *member)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_slot *slot = &opening->counters->slots[opening->counters->slot_count - 1];
    pmk_value *blank = &opening->counters->events[member->event].blank;
    if (member->user_only && (opening->sampling || !pmk_is_clock(&member->perf)))
        blank->flags |= PMK_VALUE_USER_ONLY;
    if (slot->thread >= 0)
        return;
    slot->part_cpu = pmk_part_cpu(opening, attaching->planned, member, slot->cpu);
    /* The group keeps its shape on a CPU that only another member needs. */
    if (slot->part_cpu < 0)
        slot->event = -1;
    if (attaching->planned->per_core && member->encoding->flags & PMK_ENCODING_PER_CORE)
        blank->flags |= PMK_VALUE_PER_CORE;
}

static pmk_status keep(struct pmk_attaching *attaching, const struct pmk_member *member,
                       struct pmk_open_args *args, int fd)
{
    struct pmk_opening *opening = attaching->opening;
    struct pmk_pending_event *head = pmk_group_head(opening, member->event);
    if (head && would_give_false_zero(opening, member, args)) {
        close(fd);
        opening->pending[member->event].kernel_only = true;
        pmk_explain_kernel_only(opening, member->event);
        return drop(attaching, member->event);
    }
    pmk_status status =
        pmk_add_slot(opening, fd, member->event, args, pmk_is_software(&member->perf));
    if (args->group_fd < 0) {
        args->group_fd = fd;
        attaching->leader = member;
    }
    if (status != PMK_OK || !head)
        return status;
    head->open++;
    describe_slot(attaching, member);
    return set_filter(opening, member, fd);
}

static pmk_status handle_refusal(struct pmk_attaching *attaching, const struct pmk_member *member,
                                 const struct pmk_open_args *args, int failure)
{
    struct pmk_opening *opening = attaching->opening;
    /* The events that need the planner's leader will fail next, and under their own names. */
    if (member->event < 0)
        return PMK_OK;
    if (args->group_fd >= 0 && (failure == EINVAL || failure == E2BIG) &&
        opens_alone(opening, *member, *args))
        return defer(attaching, member->event);
    pmk_explain_open(opening, member, args, failure);
    /* Each core type has its own table of generic events, and one may have a gap. */
    if (opening->error->code == PMK_ERR_UNSUPPORTED && pmk_is_generic(&member->perf) &&
        pmk_drop_core_type(opening, member->event, member->index)) {
        attaching->start_over = true;
        return PMK_OK;
    }
    return drop(attaching, member->event);
}

/* Whether the thread has exited or the CPU has gone offline since they were listed. */
static bool has_vanished(struct pmk_opening *opening, const struct pmk_open_args *args, int failure)
{
    if (failure == ESRCH && args->thread >= 0 && args->pid > 0) {
        opening->targets.threads[args->thread] = -args->pid;
        return true;
    }
    return failure == ENODEV && args->cpu >= 0 && !pmk_cpu_is_online(args->cpu);
}

/* A running task's leader can slip away between two opens: the task exits, or the kernel swaps its
 * events with a new thread's. Then not even a software event can join it. */
static bool has_lost_leader(struct pmk_opening *opening, const struct pmk_open_args *args,
                            int failure)
{
    if (args->group_fd < 0 || args->pid <= 0 || args->thread < 0 ||
        (failure != EINVAL && failure != ENODEV))
        return false;
    failure = pmk_kernel_try(opening, PMK_DUMMY_MEMBER, args);
    return failure == EINVAL || failure == ENODEV || failure == ESRCH;
}

static pmk_status open_members(struct pmk_attaching *attaching, struct pmk_open_args args,
                               bool *lost_leader)
{
    struct pmk_opening *opening = attaching->opening;
    pmk_status status = PMK_OK;
    for (int i = attaching->planned->first; i >= 0 && status == PMK_OK && !attaching->start_over;
         i = attaching->pass->members[i].next) {
        struct pmk_member *member = &attaching->pass->members[i];
        if (pmk_has_left(opening, member))
            continue;
        int fd = pmk_kernel_open(opening, member, &args);
        if (fd < 0 && has_vanished(opening, &args, -fd))
            break;
        *lost_leader = fd < 0 && has_lost_leader(opening, &args, -fd);
        if (*lost_leader)
            return PMK_OK;
        status = fd < 0 ? handle_refusal(attaching, member, &args, -fd)
                        : keep(attaching, member, &args, fd);
    }
    return status;
}

pmk_status pmk_open_group(struct pmk_attaching *attaching, struct pmk_open_args args)
{
    pmk_counters *counters = attaching->opening->counters;
    size_t slot_count = counters->slot_count, group_count = counters->group_count;
    for (int tries = 0; tries < GROUP_TRIES; tries++) {
        bool lost_leader = false;
        pmk_status status = open_members(attaching, args, &lost_leader);
        if (!lost_leader)
            return status;
        pmk_detach(counters, slot_count, group_count);
    }
    return pmk_fail_too_many_forks(attaching->opening->error);
}
#endif
