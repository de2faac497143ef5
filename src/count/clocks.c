/* An event that is opened for a thread on one core type stands still both while it waits for a
 * counter and while the thread is on another core type. Only the first calls for scaling, and the
 * kernel's times do not tell the two apart. A clock does: on each CPU of that core type, an event
 * that needs no counter and so runs whenever the thread is there.
 *
 * Clocks cost a descriptor for each thread and CPU. An event that has a counter on every core type
 * can do without: it shows by itself whether it waited, though not where. */
#ifdef __linux__
#include "base/error.h"
#include "count/opening.h"

#include <stdlib.h>

/* Gives, for each event, the CPUs that its slots cover; or NULL for want of memory. */
static struct pmk_cpu_set *find_coverage(struct pmk_opening *opening)
{
    const pmk_counters *counters = opening->counters;
    struct pmk_cpu_set *covered = calloc(counters->event_count, sizeof *covered);
    for (size_t i = 0; covered && i < counters->slot_count; i++) {
        const struct pmk_slot *slot = &counters->slots[i];
        if (slot->event >= 0)
            pmk_cpus_join(&covered[slot->event], slot->cpu_list < 0
                                                     ? pmk_targets_cpus(&opening->targets)
                                                     : &opening->cpu_lists[slot->cpu_list]);
    }
    return covered;
}

static pmk_status mark_some_cores(struct pmk_opening *opening)
{
    struct pmk_cpu_set *covered = find_coverage(opening);
    if (!covered)
        return pmk_fail_memory(opening->error);
    for (size_t event = 0; event < opening->counters->event_count; event++)
        if (pmk_cpu_set_next(&covered[event], 0) >= 0 &&
            pmk_cpus_missing(&covered[event], pmk_targets_cpus(&opening->targets)) >= 0)
            opening->counters->events[event].blank.flags |= PMK_VALUE_SOME_CORES;
    free(covered);
    return PMK_OK;
}

static bool can_use_clock(const struct pmk_group *group, const struct pmk_slot *slot)
{
    return !group->software && slot->event >= 0 && slot->thread >= 0 && slot->cpu_list >= 0;
}

/* Sets `used` for each list of CPUs that limits a counter. Gives whether clocks are needed. */
static bool find_used_lists(const struct pmk_opening *opening, bool *used)
{
    const pmk_counters *counters = opening->counters;
    bool any = false, needed = counters->pass_count > 1 || opening->has_held_cpus;
    for (size_t i = 0; i < counters->group_count; i++) {
        const struct pmk_group *group = &counters->groups[i];
        for (size_t n = 0; n < group->count; n++) {
            const struct pmk_slot *slot = &counters->slots[group->first + n];
            if (!can_use_clock(group, slot))
                continue;
            any = used[slot->cpu_list] = true;
            needed |= counters->events[slot->event].blank.flags & PMK_VALUE_SOME_CORES;
        }
    }
    return any && needed;
}

/* A clock's member stands for its list of CPUs by a number past the caller's events. */
static pmk_status attach_clocks(struct pmk_opening *opening, const bool *used)
{
    struct pmk_pass pass = {0};
    bool added = true;
    for (size_t list = 0; list < opening->cpu_list_count; list++) {
        struct pmk_member member = PMK_DUMMY_MEMBER;
        member.event = (int)(opening->counters->event_count + list);
        PMK_EACH_CPU(cpu, &opening->cpu_lists[list])
        added = added && (!used[list] || pmk_add_on_cpu(&pass, cpu, member));
    }
    pmk_status status = added ? pmk_attach(opening, &pass) : pmk_fail_memory(opening->error);
    free(pass.groups);
    free(pass.members);
    return status;
}

static pmk_status link_clocks(struct pmk_opening *opening)
{
    pmk_counters *counters = opening->counters;
    size_t lists = opening->cpu_list_count;
    counters->clocks = calloc(lists * opening->targets.thread_count, sizeof *counters->clocks);
    if (!counters->clocks)
        return pmk_fail_memory(opening->error);
    counters->clock_count = lists * opening->targets.thread_count;
    for (size_t i = 0; i < counters->group_count; i++) {
        const struct pmk_group *group = &counters->groups[i];
        for (size_t n = 0; n < group->count; n++) {
            struct pmk_slot *slot = &counters->slots[group->first + n];
            slot->drives_clock = slot->event >= (int)counters->event_count;
            if (slot->drives_clock) {
                slot->cpu_list = slot->event - (int)counters->event_count;
                slot->event = -1;
            }
            if (slot->drives_clock || can_use_clock(group, slot))
                slot->clock = &counters->clocks[(size_t)slot->thread * lists + slot->cpu_list];
        }
    }
    return PMK_OK;
}

pmk_status pmk_open_clocks(struct pmk_opening *opening)
{
    if (!opening->cpu_list_count)
        return PMK_OK;
    pmk_status status = mark_some_cores(opening);
    if (status != PMK_OK || opening->sampling)
        return status;
    bool *used = calloc(opening->cpu_list_count, sizeof *used);
    if (!used)
        return pmk_fail_memory(opening->error);
    bool needed = find_used_lists(opening, used);
    status = needed ? attach_clocks(opening, used) : PMK_OK;
    free(used);
    return status == PMK_OK && needed ? link_clocks(opening) : status;
}
#endif
