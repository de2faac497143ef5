/* From parts to passes and teams, by way of the planner. */
#ifdef __linux__
#include "base/error.h"
#include "count/grow.h"
#include "count/opening.h"

/* The parts that still wait for a pass, as the planner takes them. */
struct round {
    pmk_encoding *parts;
    int *groups, *events;
    const char **names;
    size_t count;
    const pmk_plan *plan;
};

static bool is_waiting(const struct pmk_opening *opening, size_t event)
{
    return !opening->counters->events[event].error &&
           opening->requests[opening->requests[event].bundle].progress == PMK_WAITING;
}

static void gather(const struct pmk_opening *opening, struct round *round)
{
    round->count = 0;
    for (size_t event = 0; event < opening->counters->event_count; event++) {
        const struct pmk_request *request = &opening->requests[event];
        for (size_t i = 0; i < request->part_count && is_waiting(opening, event); i++) {
            /* An event's parts share a pass, or a sum of them would mix different runs. */
            bool together = request->grouped || request->part_count > 1;
            round->parts[round->count] = opening->parts[request->first_part + i];
            round->groups[round->count] = together ? request->bundle + 1 : 0;
            round->names[round->count] = opening->counters->events[event].name;
            round->events[round->count++] = (int)event;
        }
    }
}

static bool is_generic(const pmk_perf *perf)
{
    return perf->type == PERF_TYPE_HARDWARE || perf->type == PERF_TYPE_HW_CACHE;
}

/* The CPUs on which a team can count for a task. False if nothing limits them. */
static bool add_team_cpus(const struct pmk_team *team, struct pmk_cpu_set *cpus)
{
    if (team->cpu >= 0)
        pmk_cpus_add(cpus, team->cpu);
    return team->cpu >= 0 || (team->cpus && pmk_cpus_add_list(cpus, team->cpus));
}

/* The team that a placement belongs in, as yet without members. */
static struct pmk_team team_for(struct pmk_opening *opening, const pmk_placement *placement,
                                int event)
{
    const pmk_perf *perf = &placement->encoding->perf;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(opening->context, placement->pmu, &pmu);
    struct pmk_team team = {
        .pmu = pmk_is_software(perf) && !pmu.cpus ? -1 : placement->pmu,
        .aim = is_generic(perf) && pmu.kind == PMK_KIND_OS ? (uint32_t)(perf->config >> 32) : 0,
        .cpu = perf->cpu,
        .leader_flags = opening->requests[opening->requests[event].bundle].leader_flags,
        .cpus = pmu.cpus,
        .machine = pmu.kind == PMK_KIND_UNCORE && pmu.cpus,
        .first = -1,
    };
    struct pmk_cpu_set cpus = {0};
    team.everywhere =
        !team.machine && (!add_team_cpus(&team, &cpus) ||
                          pmk_cpus_missing(&cpus, pmk_subject_cpus(&opening->subject)) < 0);
    return team;
}

/* Gives a team like `wanted` that has room, or NULL for want of memory. */
static struct pmk_team *find_team(struct pmk_teams *teams, const struct pmk_team *wanted)
{
    for (size_t i = teams->count; i-- > 0;) {
        struct pmk_team *team = &teams->items[i];
        if (team->pmu == wanted->pmu && team->aim == wanted->aim && team->cpu == wanted->cpu &&
            team->leader_flags == wanted->leader_flags && team->size < PMK_MAX_GROUP_SIZE)
            return team;
    }
    struct pmk_team *items =
        pmk_grow(teams->items, &teams->capacity, teams->count + 1, sizeof *items);
    if (!items)
        return NULL;
    teams->items = items;
    items[teams->count] = *wanted;
    return &items[teams->count++];
}

static bool join(struct pmk_teams *teams, struct pmk_team *team, struct pmk_member member)
{
    struct pmk_member *members =
        pmk_grow(teams->members, &teams->member_capacity, teams->member_count + 1, sizeof *members);
    if (!members)
        return false;
    teams->members = members;
    int index = (int)teams->member_count++;
    member.next = -1;
    members[index] = member;
    if (team->size++)
        members[team->last].next = index;
    else
        team->first = index;
    team->last = index;
    return true;
}

/* A software event stays with the hardware events that it was grouped with, unless these count on
 * only some CPUs or for the whole machine: it would then miss events, or see them twice. */
static struct pmk_team *team_of_partners(const struct pmk_opening *opening,
                                         const struct pmk_teams *teams, int event)
{
    const struct pmk_request *requests = opening->requests;
    for (size_t i = 0; requests[event].grouped && i < teams->count; i++) {
        struct pmk_team *team = &teams->items[i];
        if (team->pmu < 0 || !team->everywhere || team->size >= PMK_MAX_GROUP_SIZE)
            continue;
        for (int at = team->first; at >= 0; at = teams->members[at].next) {
            int partner = teams->members[at].event;
            if (partner >= 0 && requests[partner].bundle == requests[event].bundle)
                return team;
        }
    }
    return NULL;
}

static bool note_reach(struct pmk_opening *opening, const struct pmk_team *team, int event)
{
    struct pmk_request *request = &opening->requests[event];
    if (team->machine)
        opening->counters->events[event].blank.flags |= PMK_VALUE_MACHINE;
    if (team->machine || team->everywhere || !opening->subject.thread_count)
        return true;
    if (!request->cpus)
        request->cpus = calloc(1, sizeof *request->cpus);
    return request->cpus && add_team_cpus(team, request->cpus);
}

static pmk_placement placement_at(const struct round *round, int index)
{
    pmk_placement placement = {.size = sizeof placement};
    if (pmk_placement_get(round->plan, index, &placement) != PMK_OK)
        placement.pass = -1;
    return placement;
}

static bool add_placement(struct pmk_opening *opening, const struct round *round, int index,
                          struct pmk_teams *teams)
{
    pmk_placement placement = placement_at(round, index);
    bool helper = placement.event < 0;
    /* A leader that the planner added goes where the event after it goes. */
    int event = round->events[helper ? placement_at(round, index + 1).event : placement.event];
    struct pmk_team wanted = team_for(opening, &placement, event);
    struct pmk_team *team =
        wanted.pmu < 0 && wanted.cpu < 0 ? team_of_partners(opening, teams, event) : NULL;
    if (!team)
        team = find_team(teams, &wanted);
    struct pmk_member member = {.perf = placement.encoding->perf,
                                .encoding = placement.encoding,
                                .event = helper ? -1 : event};
    opening->counters->events[event].pass = opening->pass_count;
    return team && join(teams, team, member) && note_reach(opening, &wanted, event);
}

static pmk_status open_round(struct pmk_opening *opening, struct round *round,
                             struct pmk_teams *teams)
{
    pmk_plan_options options = {
        .size = sizeof options,
        .groups = round->groups,
        .names = round->names,
        .flags = opening->options.flags & PMK_COUNT_ONE_PASS ? PMK_PLAN_ONE_PASS : 0,
    };
    pmk_plan *plan = NULL;
    pmk_status status =
        pmk_plan_new(opening->context, round->parts, round->count, &options, &plan, opening->error);
    round->plan = plan;
    for (int index = 0, pass; status == PMK_OK && (pass = placement_at(round, index).pass) >= 0;) {
        teams->count = teams->member_count = 0;
        for (; status == PMK_OK && placement_at(round, index).pass == pass; index++)
            if (!add_placement(opening, round, index, teams))
                status = pmk_fail_memory(opening->error);
        size_t slots_before = opening->counters->slot_count;
        if (status == PMK_OK)
            status = pmk_attach(opening, teams);
        opening->pass_count += opening->counters->slot_count > slots_before;
    }
    pmk_plan_free(plan);
    for (size_t event = 0; event < opening->counters->event_count; event++) {
        enum pmk_progress *progress = &opening->requests[event].progress;
        *progress = *progress == PMK_TURNED_AWAY ? PMK_WAITING : PMK_SETTLED;
    }
    return status;
}

/* An event that counts on only some CPUs stands still both while it waits for a counter and while
 * its task is elsewhere. Only the first calls for scaling. A clock tells them apart: an event that
 * needs no counter, bound to each of those CPUs. */
static pmk_status add_clock(struct pmk_opening *opening, size_t event, struct pmk_teams *teams)
{
    pmk_counters *counters = opening->counters;
    const struct pmk_cpu_set *cpus = opening->requests[event].cpus;
    for (size_t other = 0; other < event; other++) {
        if (counters->events[other].clock >= 0 &&
            memcmp(opening->requests[other].cpus, cpus, sizeof *cpus) == 0) {
            counters->events[event].clock = counters->events[other].clock;
            return PMK_OK;
        }
    }
    int clock = (int)(counters->event_count + counters->clock_count++);
    counters->events[event].clock = clock;
    teams->count = teams->member_count = 0;
    for (int cpu = pmk_cpu_set_next(cpus, 0); cpu >= 0; cpu = pmk_cpu_set_next(cpus, cpu + 1)) {
        struct pmk_team *team = find_team(teams, &(struct pmk_team){.pmu = -1, .cpu = cpu});
        if (!team ||
            !join(teams, team, (struct pmk_member){.perf = PMK_DUMMY_EVENT, .event = clock}))
            return pmk_fail_memory(opening->error);
    }
    return pmk_attach(opening, teams);
}

static pmk_status mark_partial_events(struct pmk_opening *opening, struct pmk_teams *teams)
{
    pmk_status status = PMK_OK;
    for (size_t event = 0; event < opening->counters->event_count && status == PMK_OK; event++) {
        struct pmk_counted *counted = &opening->counters->events[event];
        const struct pmk_cpu_set *cpus = opening->requests[event].cpus;
        if (!cpus || counted->error ||
            pmk_cpus_missing(cpus, pmk_subject_cpus(&opening->subject)) < 0)
            continue;
        counted->blank.flags |= PMK_VALUE_SOME_CORES;
        if (opening->pass_count > 1)
            status = add_clock(opening, event, teams);
    }
    return status;
}

pmk_status pmk_open_passes(struct pmk_opening *opening)
{
    size_t room = opening->part_count + 1;
    struct pmk_teams teams = {0};
    struct round round = {
        .parts = malloc(room * sizeof *round.parts),
        .groups = malloc(room * sizeof *round.groups),
        .events = malloc(room * sizeof *round.events),
        .names = malloc(room * sizeof *round.names),
    };
    pmk_status status = round.parts && round.groups && round.events && round.names
                            ? PMK_OK
                            : pmk_fail_memory(opening->error);
    while (status == PMK_OK) {
        gather(opening, &round);
        if (!round.count)
            break;
        status = open_round(opening, &round, &teams);
    }
    if (status == PMK_OK)
        status = mark_partial_events(opening, &teams);
    free(teams.items);
    free(teams.members);
    free(round.parts);
    free(round.groups);
    free(round.events);
    free(round.names);
    return status;
}
#endif
