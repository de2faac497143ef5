/* Which encodings of a pass share a kernel group. */
#ifdef __linux__
#include "count/grow.h"
#include "count/opening.h"

#include <string.h>

enum { FIRST_METRIC_COUNTER = 48 };

/* Sets `cpu_list` if the group misses some of the target's CPUs. False for want of memory. */
static bool find_cpu_list(struct pmk_opening *opening, struct pmk_planned_group *planned)
{
    if (planned->machine || (planned->cpu < 0 && !planned->cpus))
        return true;
    struct pmk_cpu_set cpus = {0};
    if (planned->cpu >= 0)
        pmk_cpus_add(&cpus, planned->cpu);
    else if (!pmk_cpus_add_list(&cpus, planned->cpus))
        return true;
    if (pmk_cpus_missing(&cpus, pmk_targets_cpus(&opening->targets)) < 0)
        return true;
    for (planned->cpu_list = 0; (size_t)planned->cpu_list < opening->cpu_list_count;
         planned->cpu_list++)
        if (memcmp(&opening->cpu_lists[planned->cpu_list], &cpus, sizeof cpus) == 0)
            return true;
    struct pmk_cpu_set *lists = pmk_grow(opening->cpu_lists, &opening->cpu_list_capacity,
                                         opening->cpu_list_count + 1, sizeof *lists);
    if (!lists)
        return false;
    opening->cpu_lists = lists;
    lists[opening->cpu_list_count++] = cpus;
    return true;
}

static enum pmk_spread spread_of(const pmk_encoding *encoding)
{
    if (encoding->flags & PMK_ENCODING_ONE_UNIT)
        return PMK_ON_FIRST_CPU;
    return encoding->flags & PMK_ENCODING_PER_PACKAGE ? PMK_ONCE_PER_PACKAGE : PMK_ON_EACH_CPU;
}

/* The group that a placement belongs in, as yet without members. */
static struct pmk_planned_group group_for(const struct pmk_opening *opening,
                                          const pmk_placement *placement, int event)
{
    const pmk_perf *perf = &placement->encoding->perf;
    int head = opening->pending[event].head;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(opening->context, placement->pmu, &pmu);
    bool software = pmk_is_software(perf), generic = pmk_is_generic(perf);
    bool on_core = pmu.kind == PMK_KIND_CORE || generic || perf->type == PERF_TYPE_RAW;
    /* The planner knows no counters of this PMU. A core's driver refuses a group that is too big,
     * but others accept it and never run it. Apart, the events can at least take turns. */
    bool apart = placement->flags & PMK_PLACED_FREE && !software && !on_core;
    enum pmk_spread spread = spread_of(placement->encoding);
    return (struct pmk_planned_group){
        .pmu = software && !pmu.cpus && spread == PMK_ON_EACH_CPU ? -1 : placement->pmu,
        .core_type = generic && pmu.kind == PMK_KIND_OS ? (uint32_t)(perf->config >> 32) : 0,
        .cpu = perf->cpu,
        .only_head = apart ? head : -1,
        .leader_flags = opening->pending[head].leader_flags,
        .cpus = pmu.cpus,
        .machine = (pmu.kind == PMK_KIND_UNCORE && pmu.cpus) || spread != PMK_ON_EACH_CPU,
        .spread = spread,
        .cpu_list = -1,
    };
}

static bool is_like(const struct pmk_planned_group *a, const struct pmk_planned_group *b)
{
    return a->pmu == b->pmu && a->core_type == b->core_type && a->cpu == b->cpu &&
           a->only_head == b->only_head && a->leader_flags == b->leader_flags &&
           a->spread == b->spread;
}

/* Gives a group like `wanted` that has room, or NULL for want of memory. */
static struct pmk_planned_group *find_group(struct pmk_pass *pass,
                                            const struct pmk_planned_group *wanted)
{
    for (size_t i = pass->count; i-- > 0;)
        if (is_like(&pass->groups[i], wanted) && pass->groups[i].size < PMK_MAX_GROUP_SIZE)
            return &pass->groups[i];
    struct pmk_planned_group *groups =
        pmk_grow(pass->groups, &pass->capacity, pass->count + 1, sizeof *groups);
    if (!groups)
        return NULL;
    pass->groups = groups;
    groups[pass->count] = *wanted;
    return &groups[pass->count++];
}

static bool join(struct pmk_pass *pass, struct pmk_planned_group *planned, struct pmk_member member)
{
    struct pmk_member *members =
        pmk_grow(pass->members, &pass->member_capacity, pass->member_count + 1, sizeof *members);
    if (!members)
        return false;
    pass->members = members;
    int index = (int)pass->member_count++;
    member.next = -1;
    members[index] = member;
    if (planned->size++)
        members[planned->last].next = index;
    else
        planned->first = index;
    planned->last = index;
    return true;
}

/* A software event stays with the hardware events that it was grouped with, unless these count on
 * only some CPUs or for the whole machine: it would then miss events, or see them twice. */
static struct pmk_planned_group *group_of_partners(const struct pmk_opening *opening,
                                                   const struct pmk_pass *pass, int event)
{
    const struct pmk_pending_event *pending = opening->pending;
    for (size_t i = 0; pending[event].grouped && i < pass->count; i++) {
        struct pmk_planned_group *planned = &pass->groups[i];
        if (planned->pmu < 0 || !pmk_counts_everywhere(planned) ||
            planned->size >= PMK_MAX_GROUP_SIZE)
            continue;
        for (int at = planned->first; at >= 0; at = pass->members[at].next) {
            int partner = pass->members[at].event;
            if (partner >= 0 && pending[partner].head == pending[event].head)
                return planned;
        }
    }
    return NULL;
}

/* Intel's top-down metrics are read through the slots counter, whose event comes first in the pass.
 * They must be in its group, which is therefore pinned or exclusive if one of them is. */
static struct pmk_planned_group *group_of_slots(const struct pmk_pass *pass,
                                                const struct pmk_planned_group *wanted)
{
    for (size_t i = 0; i < pass->count; i++) {
        struct pmk_planned_group *planned = &pass->groups[i];
        if (planned->pmu == wanted->pmu && planned->cpu == wanted->cpu) {
            planned->leader_flags |= wanted->leader_flags;
            return planned;
        }
    }
    return NULL;
}

bool pmk_add_placement(struct pmk_opening *opening, struct pmk_pass *pass,
                       const pmk_placement *placement, struct pmk_member member, int event)
{
    struct pmk_planned_group wanted = group_for(opening, placement, event);
    if (!find_cpu_list(opening, &wanted))
        return false;
    struct pmk_planned_group *planned =
        wanted.pmu < 0 && wanted.cpu < 0 ? group_of_partners(opening, pass, event) : NULL;
    if (placement->counter >= FIRST_METRIC_COUNTER)
        planned = group_of_slots(pass, &wanted);
    if (!planned)
        planned = find_group(pass, &wanted);
    if (!planned)
        return false;
    /* A task's or a cgroup's counter cannot see what the core's other threads run. */
    planned->per_core |= member.encoding->flags & PMK_ENCODING_PER_CORE && !planned->machine &&
                         planned->cpu < 0 && opening->options.target == PMK_TARGET_CPUS;
    return join(pass, planned, member);
}

bool pmk_add_on_cpu(struct pmk_pass *pass, int cpu, struct pmk_member member)
{
    struct pmk_planned_group *planned = find_group(
        pass, &(struct pmk_planned_group){.pmu = -1, .cpu = cpu, .only_head = -1, .cpu_list = -1});
    return planned && join(pass, planned, member);
}
#endif
