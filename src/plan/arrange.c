/* From passes to the list of placements. */
#include "base/text.h"
#include "plan/demand.h"
#include "plan/plan.h"
#include "plan/sort.h"

#include <stdlib.h>

/* Events with the same pass, cluster and setup form one kernel group. */
struct entry {
    int pass;
    int cluster; /* 0 for the events on counters and their followers; else 1 + its group's leader */
    int setup;
    int event;
};

struct arranger {
    const struct pmk_plan_request *request;
    const struct pmk_plan_problem *problem;
    pmk_plan *plan;
    pmk_encoding *encodings;
    int pass, leader; /* of the kernel group at hand */
};

static int compare_groups(const struct entry *a, const struct entry *b)
{
    PMK_ORDER_BY(a->pass, b->pass);
    PMK_ORDER_BY(a->cluster, b->cluster);
    PMK_ORDER_BY(a->setup, b->setup);
    return 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = compare_groups(a, b);
    return order ? order : a->event - b->event;
}

/* A software event joins the first event of its group that has a counter, or else the first that
 * is a software event too. `hosts` is room for that event, by each group's leader. */
static void list_entries(const struct arranger *arranger, const struct pmk_passes *passes,
                         int *hosts, struct entry *entries)
{
    const struct pmk_plan_request *request = arranger->request;
    const struct pmk_demand *demands = arranger->problem->demands;
    for (int event = 0; event < request->count; event++) {
        int *host = &hosts[passes->leaders[event]];
        bool counts = demands[event].way_count > 0;
        hosts[event] = -1;
        if (counts ? *host < 0 || !demands[*host].way_count
                   : *host < 0 && request->setups[demands[event].pmu].software)
            *host = event;
    }
    for (int event = 0; event < request->count; event++) {
        int leader = passes->leaders[event];
        const struct pmk_demand *like =
            &demands[request->setups[demands[event].pmu].software ? hosts[leader] : event];
        entries[event] =
            (struct entry){passes->of[event], like->way_count ? 0 : 1 + leader, like->pmu, event};
    }
    pmk_sort(entries, request->count, sizeof *entries, compare_entries);
}

static pmk_encoding *last_encoding(const struct arranger *arranger)
{
    return &arranger->encodings[arranger->plan->count - 1];
}

static struct pmk_placed *place(const struct arranger *arranger, int event, int counter)
{
    const struct pmk_plan_request *request = arranger->request;
    const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
    const pmk_encoding *given = &request->events[event];
    int index = arranger->plan->count++;
    pmk_encoding *encoding = last_encoding(arranger);
    size_t length = strnlen(given->name, sizeof given->name - 1);
    memcpy(encoding, given, offsetof(pmk_encoding, name) + length);
    encoding->name[length] = '\0';

    struct pmk_placed *placed = &arranger->plan->placed[index];
    placed->exact = pmk_read_words(setup, given, &placed->words) && !setup->software;
    placed->model = setup->model;
    placed->schedule = setup->schedule;
    placed->encoding = encoding;
    placed->event = event;
    placed->pass = arranger->pass;
    placed->pmu = setup->pmu;
    placed->counter = counter;
    placed->leader = arranger->leader;
    placed->holds = counter != PMK_NO_COUNTER;
    placed->flags = index == arranger->leader ? PMK_PLACED_LEADER : 0;
    if (counter >= PMK_FIRST_FIXED && counter < PMK_FIRST_METRIC)
        placed->flags |= PMK_PLACED_FIXED;
    return placed;
}

static void place_free(const struct arranger *arranger, int event)
{
    struct pmk_placed *placed = place(arranger, event, PMK_NO_COUNTER);
    placed->flags |= PMK_PLACED_FREE;
    const struct pmk_rule *rule =
        pmk_next_rule(placed->schedule, PMK_ON_DEDICATED, NULL, &placed->words);
    if (rule && placed->exact)
        placed->counter = (int)(pmk_rule_value(placed->schedule, rule, &placed->words) & INT32_MAX);
}

static int event_of(const struct arranger *arranger, const struct pmk_fit *fit, int member)
{
    return (int)(fit->demands[member] - arranger->problem->demands);
}

static void place_member(const struct arranger *arranger, const struct pmk_pmu_setup *setup,
                         const struct pmk_fit *fit, int member)
{
    struct pmk_placed *placed =
        place(arranger, event_of(arranger, fit, member), fit->counters[member]);
    pmk_take_variant(setup, fit->ways[member], &placed->words);
    /* The kernel finds the other code of a generic event by itself. */
    if (fit->ways[member]->variant && pmk_is_own(placed->encoding, setup->pmu) &&
        pmk_write_words(&placed->words, last_encoding(arranger)))
        placed->flags |= PMK_PLACED_REWRITTEN;
}

static void name_added(const struct pmk_pmu_setup *setup, const struct pmk_rule *rule,
                       pmk_encoding *encoding)
{
    struct pmk_text name = pmk_text_start(encoding->name, sizeof encoding->name);
    pmk_text_addf(&name, "%s::", setup->name);
    if (rule->name)
        pmk_text_add(&name, pmk_at(setup->schedule, rule->name));
    else
        pmk_text_addf(&name, "r%llx", (unsigned long long)encoding->perf.config);
    if ((encoding->levels & (PMK_LEVEL_KERNEL | PMK_LEVEL_USER)) == PMK_LEVEL_USER)
        pmk_text_add(&name, ":u");
    if ((encoding->levels & (PMK_LEVEL_KERNEL | PMK_LEVEL_USER)) == PMK_LEVEL_KERNEL)
        pmk_text_add(&name, ":k");
}

/* Makes the event for an empty anchor out of the first member that needs it. */
static void add_anchor(const struct arranger *arranger, const struct pmk_pmu_setup *setup,
                       const struct pmk_fit *fit, int counter)
{
    int member = fit->watchdogs;
    while (!(fit->ways[member]->vacant >> counter & 1))
        member++;
    struct pmk_placed *placed = place(arranger, event_of(arranger, fit, member), counter);
    pmk_encoding *encoding = last_encoding(arranger);
    pmk_take_variant(setup, fit->ways[member], &placed->words);
    struct pmk_words words = placed->words;
    placed->event = encoding->event = -1;
    PMK_EACH_RULE(rule, setup->schedule, PMK_ON_ANCHOR, &words)
    {
        if (!(rule->counters >> counter & 1) || !rule->transfer_count)
            continue;
        pmk_rule_assign(setup->schedule, rule, &words, &placed->words);
        pmk_write_words(&placed->words, encoding);
        name_added(setup, rule, encoding);
        break;
    }
    encoding->counters = encoding->precise_counters = 0;
    encoding->flags &= PMK_ENCODING_LEVELS_NAMED;
    encoding->perf.period = 0;
    encoding->perf.flags &= ~(uint32_t)PMK_PERF_FREQ;
}

/* Linux takes these flags for a whole group, and refuses them on any event but its leader. */
static void give_flags_to_leader(const struct arranger *arranger)
{
    const uint32_t flags = PMK_PERF_PINNED | PMK_PERF_EXCLUSIVE;
    pmk_encoding *leader = &arranger->encodings[arranger->leader];
    for (pmk_encoding *member = last_encoding(arranger); member > leader; member--) {
        leader->perf.flags |= member->perf.flags & flags;
        member->perf.flags &= ~flags;
    }
}

static bool arrange_group(struct arranger *arranger, const struct entry *entries, int count)
{
    const struct pmk_demand *demands = arranger->problem->demands;
    const struct pmk_pmu_setup *setup = &arranger->request->setups[entries->setup];
    arranger->pass = entries->pass;
    arranger->leader = arranger->plan->count;
    if (entries->cluster == 0) {
        struct pmk_fit fit;
        pmk_fit_start(&fit, &arranger->problem->pmus[entries->setup]);
        for (int i = 0; i < count; i++)
            if (demands[entries[i].event].way_count)
                pmk_fit_add(&fit, &demands[entries[i].event]);
        if (!pmk_fit_place(&fit, (arranger->request->options.flags & PMK_PLAN_LOWEST) != 0))
            return false;
        for (uint64_t left = fit.vacant; left; left &= left - 1)
            add_anchor(arranger, setup, &fit, pmk_lowest_bit(left));
        for (int i = 0; i < fit.count; i++)
            if (fit.order[i] >= fit.watchdogs)
                place_member(arranger, setup, &fit, fit.order[i]);
    }
    for (int i = 0; i < count; i++)
        if (!demands[entries[i].event].way_count)
            place_free(arranger, entries[i].event);
    give_flags_to_leader(arranger);
    return true;
}

/* Room for the events, and for every anchor that one of them could need added. */
static pmk_plan *allocate(const struct pmk_plan_problem *problem, pmk_encoding **encodings)
{
    size_t room = (size_t)problem->count;
    for (int event = 0; event < problem->count; event++) {
        uint64_t vacant = 0;
        for (int i = 0; i < problem->demands[event].way_count; i++)
            vacant |= problem->demands[event].ways[i].vacant;
        room += vacant ? (size_t)pmk_bit_count(vacant) : 0;
    }
    pmk_plan *plan =
        malloc(sizeof *plan + room * (sizeof(struct pmk_placed) + sizeof(pmk_encoding)));
    if (plan)
        *encodings = (pmk_encoding *)(void *)(plan->placed + room);
    return plan;
}

pmk_status pmk_arrange(const struct pmk_plan_request *request,
                       const struct pmk_plan_problem *problem, const struct pmk_passes *passes,
                       pmk_plan **plan)
{
    struct arranger arranger = {.request = request, .problem = problem};
    struct entry *entries = PMK_TAKE(request->scratch, struct entry, (size_t)request->count);
    int *hosts = PMK_TAKE(request->scratch, int, (size_t)request->count);
    arranger.plan = entries && hosts ? allocate(problem, &arranger.encodings) : NULL;
    if (!arranger.plan)
        return PMK_ERR_NO_MEMORY;
    *arranger.plan = (pmk_plan){.pass_count = passes->count, .least_passes = passes->least};
    list_entries(&arranger, passes, hosts, entries);
    for (int start = 0, end = 0; start < request->count; start = end) {
        while (end < request->count && !compare_groups(&entries[start], &entries[end]))
            end++;
        if (!arrange_group(&arranger, entries + start, end - start)) {
            free(arranger.plan);
            return PMK_ERR_DATA;
        }
    }
    *plan = arranger.plan;
    return PMK_OK;
}
