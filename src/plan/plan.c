#include "plan/plan.h"

#include "base/error.h"
#include "plan/demand.h"

#include <stdlib.h>

/* The watchdog is a cycles event that is there before any other. It takes its fixed counter if it
 * has one; otherwise the kernel moves it about like the rest. */
static pmk_status add_watchdog(struct pmk_pmu_setup *setup, struct pmk_solver_pmu *pmu, int number,
                               struct pmk_scratch *scratch)
{
    struct pmk_demand *demand = PMK_TAKE(scratch, struct pmk_demand, 1);
    if (!demand)
        return PMK_ERR_NO_MEMORY;
    struct pmk_words words;
    const char *refusal;
    pmk_watchdog_words(setup, &words);
    if (!pmk_next_rule(setup->schedule, PMK_ON_WATCHDOG, NULL, &words))
        return PMK_OK;
    /* A fixed counter that the caller has set aside is no less the watchdog's. */
    struct pmk_pmu_setup whole = *setup;
    whole.counters |= setup->unavailable & ~PMK_GENERAL;
    pmk_status status = pmk_make_demand(&whole, NULL, &words, scratch, demand, &refusal);
    if (status)
        return status == PMK_ERR_NO_FIT ? PMK_OK : status;
    demand->pmu = number;
    setup->held = demand->counters & ~PMK_GENERAL;
    setup->counters &= ~setup->held;
    pmu->watchdog = setup->held ? NULL : demand;
    return PMK_OK;
}

static pmk_status make_solver_pmus(const struct pmk_plan_request *request,
                                   struct pmk_solver_pmu *pmus)
{
    for (int i = 0; i < request->setup_count; i++) {
        struct pmk_pmu_setup *setup = &request->setups[i];
        setup->reserved = request->options.unavailable_registers;
        setup->reserved_count = setup->reserved ? request->options.unavailable_register_count : 0;
        pmk_find_usable_counters(setup, request->options.unavailable | setup->withheld);
        pmus[i] = (struct pmk_solver_pmu){.greedy = (setup->state & PMK_STATE_LINUX) != 0};
        if (setup->watchdog && setup->counts && add_watchdog(setup, &pmus[i], i, request->scratch))
            return PMK_ERR_NO_MEMORY;
    }
    return PMK_OK;
}

static pmk_status make_demand(const struct pmk_plan_request *request, int event,
                              struct pmk_demand *demand, pmk_error *error)
{
    const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
    const pmk_encoding *encoding = &request->events[event];
    struct pmk_words words;
    const char *refusal;
    pmk_read_words(setup, encoding, &words);
    pmk_status status =
        pmk_make_demand(setup, encoding, &words, request->scratch, demand, &refusal);
    return status == PMK_ERR_NO_FIT ? pmk_refuse_event(request, event, refusal, error) : status;
}

static pmk_status make_demands(const struct pmk_plan_request *request, struct pmk_demand *demands,
                               pmk_error *error)
{
    pmk_status status = PMK_OK;
    for (int event = 0; event < request->count && !status; event++) {
        demands[event] = (struct pmk_demand){0};
        if (request->setups[request->setup_of[event]].counts)
            status = make_demand(request, event, &demands[event], error);
        demands[event].pmu = request->setup_of[event];
    }
    return status;
}

/* Refuses with the smallest conflict on any PMU, among the events of the group that `leader` leads
 * or, with no `leaders`, among all. Gives PMK_OK if there is none. */
static pmk_status check_together(const struct pmk_plan_request *request,
                                 const struct pmk_plan_problem *problem, const int *leaders,
                                 int leader, pmk_error *error)
{
    const struct pmk_demand **members =
        PMK_TAKE(request->scratch, const struct pmk_demand *, (size_t)problem->count);
    if (!members)
        return PMK_ERR_NO_MEMORY;
    struct pmk_conflict smallest, conflict;
    smallest.count = 0;
    for (int pmu = 0; pmu < problem->pmu_count; pmu++) {
        int count = 0;
        for (int event = 0; event < problem->count; event++) {
            const struct pmk_demand *demand = &problem->demands[event];
            if (demand->pmu == pmu && demand->way_count && (!leaders || leaders[event] == leader))
                members[count++] = demand;
        }
        if (pmk_find_conflict(&problem->pmus[pmu], members, count, &conflict) &&
            (!smallest.count || conflict.count < smallest.count))
            smallest = conflict;
    }
    return smallest.count ? pmk_refuse_conflict(request, problem, &smallest, error) : PMK_OK;
}

static bool fits_at_once(const struct pmk_plan_problem *problem)
{
    for (int pmu = 0; pmu < problem->pmu_count; pmu++) {
        struct pmk_fit fit;
        pmk_fit_start(&fit, &problem->pmus[pmu]);
        for (int event = 0; event < problem->count; event++)
            if (problem->demands[event].pmu == pmu && problem->demands[event].way_count)
                pmk_fit_add(&fit, &problem->demands[event]);
        if (!pmk_fits(&fit))
            return false;
    }
    return true;
}

static pmk_status find_passes(const struct pmk_plan_request *request,
                              const struct pmk_plan_problem *problem, struct pmk_passes *passes,
                              pmk_error *error)
{
    if (!pmk_start_passes(problem, request->scratch, passes))
        return PMK_ERR_NO_MEMORY;
    if (fits_at_once(problem))
        return PMK_OK;
    /* Finding the smallest conflict takes far longer than finding that there is one. */
    if (request->options.flags & PMK_PLAN_ONE_PASS)
        return error || request->options.conflict ? check_together(request, problem, NULL, 0, error)
                                                  : PMK_ERR_NO_FIT;
    pmk_status status = pmk_find_passes(problem, request->scratch, passes);
    if (status == PMK_ERR_NO_FIT)
        return check_together(request, problem, passes->leaders, passes->misfit, error);
    return status;
}

pmk_status pmk_make_plan(const struct pmk_plan_request *request, pmk_plan **plan, pmk_error *error)
{
    struct pmk_scratch *scratch = request->scratch;
    struct pmk_solver_pmu *pmus =
        PMK_TAKE(scratch, struct pmk_solver_pmu, (size_t)request->setup_count);
    struct pmk_demand *demands = PMK_TAKE(scratch, struct pmk_demand, (size_t)request->count);
    struct pmk_plan_problem problem = {demands, pmus, request->options.groups, request->count,
                                       request->setup_count};
    struct pmk_passes passes;
    pmk_status status = pmus && demands ? make_solver_pmus(request, pmus) : PMK_ERR_NO_MEMORY;
    if (!status)
        status = make_demands(request, demands, error);
    if (!status)
        status = find_passes(request, &problem, &passes, error);
    if (!status)
        status = pmk_arrange(request, &problem, &passes, plan);
    if (status == PMK_ERR_DATA)
        return pmk_fail(error, status,
                        "the PMU's rules refuse part of a pass that they allow whole");
    return status == PMK_ERR_NO_MEMORY ? pmk_fail_memory(error) : status;
}

void pmk_plan_free(pmk_plan *plan)
{
    free(plan);
}
