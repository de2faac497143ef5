/* Saying why events do not fit. The reason comes before the names, which may be cut short. */
#include "base/error.h"
#include "plan/demand.h"
#include "plan/plan.h"

enum { ROOM_FOR_NAMES = 490 }; /* what is left of a message holds " and 64 more" */

static const char *name_of(const struct pmk_plan_request *request, int event)
{
    const char *const *names = request->options.names;
    const char *name = names && names[event] ? names[event] : request->events[event].name;
    return name[0] ? name : NULL;
}

static void add_name(struct pmk_text *text, const struct pmk_plan_request *request, int event)
{
    if (name_of(request, event))
        pmk_text_addf(text, "%.200s", name_of(request, event));
    else
        pmk_text_addf(text, "event %d", event + 1);
}

static void add_number(struct pmk_text *text, int number)
{
    static const char words[][8] = {"no",    "one",   "two",  "three", "four",   "five",  "six",
                                    "seven", "eight", "nine", "ten",   "eleven", "twelve"};
    if ((size_t)number < PMK_COUNT_OF(words))
        pmk_text_add(text, words[number]);
    else
        pmk_text_add_decimal(text, (uint64_t)number);
}

static void add_counters(struct pmk_text *text, uint64_t counters)
{
    static const struct {
        char name[20];
        int first, width;
    } sorts[] = {
        {"counter", 0, PMK_FIRST_FIXED},
        {"fixed counter", PMK_FIRST_FIXED, PMK_FIRST_METRIC - PMK_FIRST_FIXED},
        {"top-down metric", PMK_FIRST_METRIC, PMK_COUNTERS - PMK_FIRST_METRIC},
    };
    const char *joint = "";
    for (size_t i = 0; i < PMK_COUNT_OF(sorts); i++) {
        uint64_t bits = counters >> sorts[i].first & pmk_low_bits(sorts[i].width);
        if (!bits)
            continue;
        pmk_text_addf(text, "%s%s%s ", joint, sorts[i].name, bits & (bits - 1) ? "s" : "");
        pmk_text_add_ranges(text, bits);
        joint = " and ";
    }
}

static void add_resources(struct pmk_text *text, const struct pmk_pmu_setup *setup,
                          uint64_t resources)
{
    for (; resources; resources &= resources - 1) {
        pmk_text_add(text, pmk_resource_name(setup, pmk_lowest_bit(resources)));
        int left = pmk_bit_count(resources) - 1;
        pmk_text_add(text, left > 1 ? ", " : left ? " and " : "");
    }
}

static void add_limit(struct pmk_text *text, const struct pmk_plan_request *request, int culprit,
                      int most)
{
    pmk_text_add(text, "cannot count together, because ");
    add_name(text, request, culprit);
    if (most <= 1) {
        pmk_text_add(text, " must count alone");
        return;
    }
    pmk_text_add(text, " leaves its pass only ");
    add_number(text, most);
    pmk_text_add(text, " general counters");
}

/* Whether equal settings would not have helped. */
static bool is_exclusive(const struct pmk_conflict *conflict)
{
    const struct pmk_way *way = conflict->members[0]->ways;
    for (int i = 0; i < way->claim_count; i++)
        if (way->claims[i].exclusive && conflict->resources >> way->claims[i].resource & 1)
            return true;
    return false;
}

static void add_cause(struct pmk_text *text, const struct pmk_plan_request *request,
                      const struct pmk_plan_problem *problem, const struct pmk_conflict *conflict)
{
    switch (conflict->cause) {
    case PMK_CAUSE_COUNTERS:
    case PMK_CAUSE_PAIRS:
        pmk_text_add(text, "can use only ");
        add_counters(text, conflict->counters);
        if (conflict->cause == PMK_CAUSE_PAIRS)
            pmk_text_add(text, ", and some take a pair of them");
        break;
    case PMK_CAUSE_LIMIT:
        add_limit(text, request, (int)(conflict->culprit - problem->demands), conflict->most);
        break;
    case PMK_CAUSE_RESOURCES:
        pmk_text_add(text, is_exclusive(conflict) ? "compete for " : "need different settings of ");
        add_resources(text, &request->setups[conflict->members[0]->pmu], conflict->resources);
        break;
    case PMK_CAUSE_ANCHORS:
        pmk_text_add(text, "cannot all have the event that sets up their wiring on ");
        add_counters(text, conflict->counters);
        break;
    case PMK_CAUSE_GREEDY:
        pmk_text_add(text, "have a placement that Linux's scheduler does not find");
        break;
    }
}

static void mark(const struct pmk_plan_request *request, int event, bool first)
{
    if (!request->options.conflict)
        return;
    if (first)
        memset(request->options.conflict, 0, (size_t)request->count);
    request->options.conflict[event] = 1;
}

/* The counters that are set aside, and that the event would have had a use for. */
static uint64_t missed_counters(const struct pmk_plan_request *request, int event)
{
    const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
    struct pmk_pmu_setup whole = *setup;
    whole.counters |= setup->unavailable | setup->held;
    struct pmk_words words;
    struct pmk_demand demand;
    const char *refusal;
    pmk_read_words(setup, &request->events[event], &words);
    if (pmk_make_demand(&whole, &request->events[event], &words, request->scratch, &demand,
                        &refusal))
        return 0;
    uint64_t wanted = demand.counters;
    for (int i = 0; i < demand.way_count; i++)
        wanted |= demand.ways[i].needs | demand.ways[i].blocks;
    return wanted & ~setup->counters;
}

static bool is_due_to_watchdog(const struct pmk_plan_request *request,
                               const struct pmk_plan_problem *problem,
                               const struct pmk_conflict *conflict)
{
    uint64_t held = request->setups[conflict->members[0]->pmu].held;
    bool found = conflict->watchdog;
    for (int i = 0; i < conflict->count && held && conflict->cause == PMK_CAUSE_COUNTERS; i++)
        found |=
            (missed_counters(request, (int)(conflict->members[i] - problem->demands)) & held) != 0;
    return found;
}

#define FREE_THE_WATCHDOG "to free that counter, as root: sysctl kernel.nmi_watchdog=0"

pmk_status pmk_refuse_event(const struct pmk_plan_request *request, int event, const char *reason,
                            pmk_error *error)
{
    mark(request, event, true);
    const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
    char buffer[sizeof error->message];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    add_name(&text, request, event);
    pmk_text_addf(&text, " can use no counter of %s", setup->name);
    uint64_t missed = missed_counters(request, event);
    if (reason && !missed) {
        pmk_text_addf(&text, ": %s", reason);
    } else if (missed) {
        pmk_text_add(&text, " without ");
        add_counters(&text, missed);
    }
    pmk_error_set(error, PMK_ERR_NO_FIT, (struct pmk_span){0, 0}, 0, "%s", buffer);
    if (missed & setup->held)
        pmk_hint(error, "the NMI watchdog holds a fixed counter; " FREE_THE_WATCHDOG);
    return PMK_ERR_NO_FIT;
}

static void add_names(struct pmk_text *text, const struct pmk_plan_request *request,
                      const struct pmk_plan_problem *problem, const struct pmk_conflict *conflict)
{
    for (int i = 0; i < conflict->count; i++) {
        size_t length = text->length;
        pmk_text_add(text, i ? ", " : ": ");
        add_name(text, request, (int)(conflict->members[i] - problem->demands));
        if (text->length > ROOM_FOR_NAMES && length < text->size) {
            text->length = length;
            pmk_text_addf(text, " and %d more", conflict->count - i);
            return;
        }
    }
}

static bool has_several_pmus(const struct pmk_plan_request *request)
{
    int count = 0;
    for (int i = 0; i < request->setup_count; i++)
        count += request->setups[i].counts;
    return count > 1;
}

pmk_status pmk_refuse_conflict(const struct pmk_plan_request *request,
                               const struct pmk_plan_problem *problem,
                               const struct pmk_conflict *conflict, pmk_error *error)
{
    for (int i = 0; i < conflict->count; i++)
        mark(request, (int)(conflict->members[i] - problem->demands), i == 0);
    bool grouped = !(request->options.flags & PMK_PLAN_ONE_PASS) && conflict->count > 1;
    char buffer[sizeof error->message];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add(&text, grouped ? "a group can never fit: " : "");
    if (conflict->count == 1) {
        pmk_text_add(&text, "this event ");
    } else {
        pmk_text_add(&text, "these ");
        add_number(&text, conflict->count);
        pmk_text_add(&text, " events ");
    }
    if (has_several_pmus(request))
        pmk_text_addf(&text, "of %s ", request->setups[conflict->members[0]->pmu].name);
    add_cause(&text, request, problem, conflict);
    bool watchdog = is_due_to_watchdog(request, problem, conflict);
    if (watchdog)
        pmk_text_add(&text, ", while the NMI watchdog holds one counter");
    add_names(&text, request, problem, conflict);
    pmk_error_set(error, PMK_ERR_NO_FIT, (struct pmk_span){0, 0}, 0, "%s", buffer);
    if (watchdog)
        pmk_hint(error, FREE_THE_WATCHDOG);
    else if (conflict->count > 1)
        pmk_hint(error, "%s",
                 grouped ? "take one of them out of the group"
                         : "leave one of them out, or allow more passes");
    return PMK_ERR_NO_FIT;
}
