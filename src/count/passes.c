/* From encodings to passes, by way of the planner. */
#ifdef __linux__
#include "base/error.h"
#include "count/opening.h"

#include <stdlib.h>

/* The encodings that still wait for a pass, as the planner takes them. */
struct round {
    pmk_encoding *encodings;
    size_t *indexes; /* among the opening's encodings */
    int *groups, *events;
    const char **names;
    unsigned char *conflict;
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
            size_t index = pending->first_encoding + i;
            if (opening->dropped[index])
                continue;
            /* An event's encodings share a pass, or a sum of them would mix different runs. */
            bool together = pending->grouped || pending->encoding_count > 1;
            round->encodings[round->count] = opening->encodings[index];
            round->indexes[round->count] = index;
            round->groups[round->count] = together ? pending->head + 1 : 0;
            round->names[round->count] = opening->counters->events[event].name;
            round->conflict[round->count] = 0;
            round->events[round->count++] = (int)event;
        }
    }
}

static pmk_placement placement_at(const struct round *round, int index)
{
    pmk_placement placement = {.size = sizeof placement};
    if (pmk_placement_get(round->plan, index, &placement) != PMK_OK)
        placement.pass = -1;
    return placement;
}

static bool take_placement(struct pmk_opening *opening, const struct round *round, int index,
                           struct pmk_pass *pass)
{
    pmk_placement placement = placement_at(round, index);
    /* A leader that the planner added goes where the next of the caller's events goes. */
    int served = placement.event;
    while (served < 0)
        served = placement_at(round, ++index).event;
    int event = round->events[served];
    struct pmk_member member = {.perf = placement.encoding->perf,
                                .encoding = placement.encoding,
                                .index = round->indexes[served],
                                .pmu = placement.pmu,
                                .event = placement.event < 0 ? -1 : event};
    opening->counters->events[opening->pending[event].head].pass = opening->counters->pass_count;
    return pmk_add_placement(opening, pass, &placement, member, event);
}

static pmk_status open_plan(struct pmk_opening *opening, const struct round *round,
                            struct pmk_pass *pass)
{
    pmk_counters *counters = opening->counters;
    pmk_status status = PMK_OK;
    for (int index = 0, number;
         status == PMK_OK && (number = placement_at(round, index).pass) >= 0;) {
        pass->count = pass->member_count = 0;
        for (; status == PMK_OK && placement_at(round, index).pass == number; index++)
            if (!take_placement(opening, round, index, pass))
                status = pmk_fail_memory(opening->error);
        size_t slots_before = counters->slot_count;
        if (status == PMK_OK)
            status = pmk_attach(opening, pass);
        counters->pass_count += counters->slot_count > slots_before;
    }
    for (size_t event = 0; event < counters->event_count; event++) {
        enum pmk_progress *progress = &opening->pending[event].progress;
        *progress = *progress == PMK_DEFERRED ? PMK_WAITING : PMK_SETTLED;
    }
    return status;
}

/* An event that has no counter even by itself, as when a hypervisor hides its fixed counter, is one
 * that this machine does not support. Gives PMK_OK if the others can be planned without it. */
static pmk_status leave_out_misfit(struct pmk_opening *opening, const struct round *round)
{
    size_t misfit = 0, count = 0;
    for (size_t i = 0; i < round->count; i++) {
        misfit = round->conflict[i] ? i : misfit;
        count += round->conflict[i];
    }
    if (count != 1)
        return PMK_ERR_NO_FIT;
    int event = round->events[misfit];
    if (pmk_drop_core_type(opening, event, round->indexes[misfit]))
        return PMK_OK;
    if (opening->options.flags & PMK_COUNT_PARTIAL)
        opening->error->code = PMK_ERR_UNSUPPORTED;
    return pmk_give_up_event(opening, event);
}

static pmk_status open_round(struct pmk_opening *opening, struct round *round,
                             struct pmk_pass *pass)
{
    pmk_plan_options options = {
        .size = sizeof options,
        .groups = round->groups,
        .conflict = round->conflict,
        .names = round->names,
        .flags = opening->options.flags & PMK_COUNT_ONE_PASS ? PMK_PLAN_ONE_PASS : 0,
    };
    pmk_plan *plan = NULL;
    pmk_status status = pmk_plan_new(opening->context, round->encodings, round->count, &options,
                                     &plan, opening->error);
    if (status != PMK_OK)
        return status == PMK_ERR_NO_FIT ? leave_out_misfit(opening, round) : status;
    round->plan = plan;
    status = open_plan(opening, round, pass);
    pmk_plan_free(plan);
    return status;
}

static void share_passes_with_heads(const struct pmk_opening *opening)
{
    const pmk_counters *counters = opening->counters;
    for (size_t event = 0; event < counters->event_count; event++) {
        int pass = counters->events[opening->pending[event].head].pass;
        /* If no event of the last pass could be opened, that pass does not exist. */
        counters->events[event].pass = pass < counters->pass_count ? pass : 0;
    }
}

pmk_status pmk_open_passes(struct pmk_opening *opening)
{
    size_t room = opening->encoding_count + 1;
    struct pmk_pass pass = {0};
    struct round round = {
        .encodings = malloc(room * sizeof *round.encodings),
        .indexes = malloc(room * sizeof *round.indexes),
        .groups = malloc(room * sizeof *round.groups),
        .events = malloc(room * sizeof *round.events),
        .names = malloc(room * sizeof *round.names),
        .conflict = malloc(room),
    };
    bool allocated = round.encodings && round.indexes && round.groups && round.events &&
                     round.names && round.conflict;
    pmk_status status = allocated ? PMK_OK : pmk_fail_memory(opening->error);
    while (status == PMK_OK) {
        gather(opening, &round);
        if (!round.count)
            break;
        status = open_round(opening, &round, &pass);
    }
    share_passes_with_heads(opening);
    free(pass.groups);
    free(pass.members);
    free(round.encodings);
    free(round.indexes);
    free(round.groups);
    free(round.events);
    free(round.names);
    free(round.conflict);
    return status;
}
#endif
