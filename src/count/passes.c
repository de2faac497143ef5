/* From encodings to passes and groups, by way of the planner. */
#ifdef __linux__
#include "base/error.h"
#include "count/grow.h"
#include "count/opening.h"

/* The encodings that still wait for a pass, as the planner takes them. */
struct round {
    pmk_encoding *encodings;
    int *groups, *events;
    const char **names;
    size_t count;
    const pmk_plan *plan;
};

static bool is_waiting(const struct pmk_opening *opening, size_t event)
{
    return !opening->counters->events[event].error &&
           opening->pending[opening->pending[event].head].progress == PMK_WAITING;
}

static void gather(const struct pmk_opening *opening, struct round *round)
{
    round->count = 0;
    for (size_t event = 0; event < opening->counters->event_count; event++) {
        const struct pmk_pending_event *pending = &opening->pending[event];
        for (size_t i = 0; i < pending->encoding_count && is_waiting(opening, event); i++) {
            /* An event's encodings share a pass, or a sum of them would mix different runs. */
            bool together = pending->grouped || pending->encoding_count > 1;
            round->encodings[round->count] = opening->encodings[pending->first_encoding + i];
            round->groups[round->count] = together ? pending->head + 1 : 0;
            round->names[round->count] = opening->counters->events[event].name;
            round->events[round->count++] = (int)event;
        }
    }
}

static bool is_generic(const pmk_perf *perf)
{
    return perf->type == PERF_TYPE_HARDWARE || perf->type == PERF_TYPE_HW_CACHE;
}

/* The CPUs on which a group can count for a task. False if nothing limits them. */
static bool add_group_cpus(const struct pmk_planned_group *planned, struct pmk_cpu_set *cpus)
{
    if (planned->cpu >= 0)
        pmk_cpus_add(cpus, planned->cpu);
    return planned->cpu >= 0 || (planned->cpus && pmk_cpus_add_list(cpus, planned->cpus));
}

/* The group that a placement belongs in, as yet without members. */
static struct pmk_planned_group group_for(struct pmk_opening *opening,
                                          const pmk_placement *placement, int event)
{
    const pmk_perf *perf = &placement->encoding->perf;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(opening->context, placement->pmu, &pmu);
    struct pmk_planned_group planned = {
        .pmu = pmk_is_software(perf) && !pmu.cpus ? -1 : placement->pmu,
        .core_type =
            is_generic(perf) && pmu.kind == PMK_KIND_OS ? (uint32_t)(perf->config >> 32) : 0,
        .cpu = perf->cpu,
        .leader_flags = opening->pending[opening->pending[event].head].leader_flags,
        .cpus = pmu.cpus,
        .machine = pmu.kind == PMK_KIND_UNCORE && pmu.cpus,
        .first = -1,
    };
    struct pmk_cpu_set cpus = {0};
    planned.everywhere =
        !planned.machine && (!add_group_cpus(&planned, &cpus) ||
                             pmk_cpus_missing(&cpus, pmk_targets_cpus(&opening->targets)) < 0);
    return planned;
}

/* Gives a group like `wanted` that has room, or NULL for want of memory. */
static struct pmk_planned_group *find_group(struct pmk_pass *pass,
                                            const struct pmk_planned_group *wanted)
{
    for (size_t i = pass->count; i-- > 0;) {
        struct pmk_planned_group *planned = &pass->groups[i];
        if (planned->pmu == wanted->pmu && planned->core_type == wanted->core_type &&
            planned->cpu == wanted->cpu && planned->leader_flags == wanted->leader_flags &&
            planned->size < PMK_MAX_GROUP_SIZE)
            return planned;
    }
    struct pmk_planned_group *items =
        pmk_grow(pass->groups, &pass->capacity, pass->count + 1, sizeof *items);
    if (!items)
        return NULL;
    pass->groups = items;
    items[pass->count] = *wanted;
    return &items[pass->count++];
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
        if (planned->pmu < 0 || !planned->everywhere || planned->size >= PMK_MAX_GROUP_SIZE)
            continue;
        for (int at = planned->first; at >= 0; at = pass->members[at].next) {
            int partner = pass->members[at].event;
            if (partner >= 0 && pending[partner].head == pending[event].head)
                return planned;
        }
    }
    return NULL;
}

static bool note_reach(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                       int event)
{
    struct pmk_pending_event *pending = &opening->pending[event];
    if (planned->machine)
        opening->counters->events[event].blank.flags |= PMK_VALUE_MACHINE;
    if (planned->machine || planned->everywhere || !opening->targets.thread_count)
        return true;
    if (!pending->cpus)
        pending->cpus = calloc(1, sizeof *pending->cpus);
    return pending->cpus && add_group_cpus(planned, pending->cpus);
}

static pmk_placement placement_at(const struct round *round, int index)
{
    pmk_placement placement = {.size = sizeof placement};
    if (pmk_placement_get(round->plan, index, &placement) != PMK_OK)
        placement.pass = -1;
    return placement;
}

static bool add_placement(struct pmk_opening *opening, const struct round *round, int index,
                          struct pmk_pass *pass)
{
    pmk_placement placement = placement_at(round, index);
    bool helper = placement.event < 0;
    /* A leader that the planner added goes where the event after it goes. */
    int event = round->events[helper ? placement_at(round, index + 1).event : placement.event];
    struct pmk_planned_group wanted = group_for(opening, &placement, event);
    struct pmk_planned_group *planned =
        wanted.pmu < 0 && wanted.cpu < 0 ? group_of_partners(opening, pass, event) : NULL;
    if (!planned)
        planned = find_group(pass, &wanted);
    struct pmk_member member = {.perf = placement.encoding->perf,
                                .encoding = placement.encoding,
                                .event = helper ? -1 : event};
    opening->counters->events[event].pass = opening->pass_count;
    return planned && join(pass, planned, member) && note_reach(opening, &wanted, event);
}

static pmk_status open_round(struct pmk_opening *opening, struct round *round,
                             struct pmk_pass *pass)
{
    pmk_plan_options options = {
        .size = sizeof options,
        .groups = round->groups,
        .names = round->names,
        .flags = opening->options.flags & PMK_COUNT_ONE_PASS ? PMK_PLAN_ONE_PASS : 0,
    };
    pmk_plan *plan = NULL;
    pmk_status status = pmk_plan_new(opening->context, round->encodings, round->count, &options,
                                     &plan, opening->error);
    round->plan = plan;
    for (int index = 0, number;
         status == PMK_OK && (number = placement_at(round, index).pass) >= 0;) {
        pass->count = pass->member_count = 0;
        for (; status == PMK_OK && placement_at(round, index).pass == number; index++)
            if (!add_placement(opening, round, index, pass))
                status = pmk_fail_memory(opening->error);
        size_t slots_before = opening->counters->slot_count;
        if (status == PMK_OK)
            status = pmk_attach(opening, pass);
        opening->pass_count += opening->counters->slot_count > slots_before;
    }
    pmk_plan_free(plan);
    for (size_t event = 0; event < opening->counters->event_count; event++) {
        enum pmk_progress *progress = &opening->pending[event].progress;
        *progress = *progress == PMK_DEFERRED ? PMK_WAITING : PMK_SETTLED;
    }
    return status;
}

/* An event that counts on only some CPUs stands still both while it waits for a counter and while
 * its task is elsewhere. Only the first calls for scaling. A clock tells them apart: an event that
 * needs no counter, bound to each of those CPUs. */
static pmk_status add_clock(struct pmk_opening *opening, size_t event, struct pmk_pass *pass)
{
    pmk_counters *counters = opening->counters;
    const struct pmk_cpu_set *cpus = opening->pending[event].cpus;
    for (size_t other = 0; other < event; other++) {
        if (counters->events[other].clock >= 0 &&
            memcmp(opening->pending[other].cpus, cpus, sizeof *cpus) == 0) {
            counters->events[event].clock = counters->events[other].clock;
            return PMK_OK;
        }
    }
    int clock = (int)(counters->event_count + counters->clock_count++);
    counters->events[event].clock = clock;
    pass->count = pass->member_count = 0;
    for (int cpu = pmk_cpu_set_next(cpus, 0); cpu >= 0; cpu = pmk_cpu_set_next(cpus, cpu + 1)) {
        struct pmk_planned_group *planned =
            find_group(pass, &(struct pmk_planned_group){.pmu = -1, .cpu = cpu});
        if (!planned ||
            !join(pass, planned, (struct pmk_member){.perf = PMK_DUMMY_EVENT, .event = clock}))
            return pmk_fail_memory(opening->error);
    }
    return pmk_attach(opening, pass);
}

static pmk_status mark_partial_events(struct pmk_opening *opening, struct pmk_pass *pass)
{
    pmk_status status = PMK_OK;
    for (size_t event = 0; event < opening->counters->event_count && status == PMK_OK; event++) {
        struct pmk_counted *counted = &opening->counters->events[event];
        const struct pmk_cpu_set *cpus = opening->pending[event].cpus;
        if (!cpus || counted->error ||
            pmk_cpus_missing(cpus, pmk_targets_cpus(&opening->targets)) < 0)
            continue;
        counted->blank.flags |= PMK_VALUE_SOME_CORES;
        if (opening->pass_count > 1)
            status = add_clock(opening, event, pass);
    }
    return status;
}

pmk_status pmk_open_passes(struct pmk_opening *opening)
{
    size_t room = opening->encoding_count + 1;
    struct pmk_pass pass = {0};
    struct round round = {
        .encodings = malloc(room * sizeof *round.encodings),
        .groups = malloc(room * sizeof *round.groups),
        .events = malloc(room * sizeof *round.events),
        .names = malloc(room * sizeof *round.names),
    };
    pmk_status status = round.encodings && round.groups && round.events && round.names
                            ? PMK_OK
                            : pmk_fail_memory(opening->error);
    while (status == PMK_OK) {
        gather(opening, &round);
        if (!round.count)
            break;
        status = open_round(opening, &round, &pass);
    }
    if (status == PMK_OK)
        status = mark_partial_events(opening, &pass);
    free(pass.groups);
    free(pass.members);
    free(round.encodings);
    free(round.groups);
    free(round.events);
    free(round.names);
    return status;
}
#endif
