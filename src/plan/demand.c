#include "plan/demand.h"

#include <string.h>

enum { MAX_WAYS = 64 };

struct maker {
    const struct pmk_pmu_setup *setup;
    const struct pmk_schedule *schedule;
    const pmk_encoding *encoding;
    struct pmk_scratch *scratch;
    const char *refusal;
    bool out_of_memory;
    int way_count;
    struct pmk_way ways[MAX_WAYS];
};

static uint64_t own_counters(const struct pmk_pmu_setup *setup)
{
    struct pmk_words words = {0};
    words.at[PMK_WORD_STATE] = setup->state;
    const struct pmk_rule *rule = pmk_next_rule(setup->schedule, PMK_ON_COUNTERS, NULL, &words);
    if (rule)
        return rule->counters;
    /* A PMU with fixed counters alone has one for each event, so nothing competes. */
    if (!setup->model || !setup->model->counters)
        return 0;
    return (pmk_low_bits(setup->model->counters) & PMK_GENERAL) | ~PMK_GENERAL;
}

void pmk_find_usable_counters(struct pmk_pmu_setup *setup, uint64_t unavailable)
{
    uint64_t counters = own_counters(setup);
    if (setup->reported)
        counters = setup->reported | (counters & ~pmk_low_bits(PMK_FIRST_METRIC));
    setup->counts = counters != 0;
    setup->counters = counters & ~unavailable;
    setup->unavailable = counters & unavailable;
}

uint64_t pmk_model_counters(const struct pmk_model *model)
{
    struct pmk_pmu_setup setup = {
        .model = model, .schedule = pmk_schedule_of(model), .state = PMK_STATE_SMT};
    uint64_t counters = own_counters(&setup);
    if (pmk_has_rules(setup.schedule, PMK_ON_COUNTERS))
        return counters;
    return counters & pmk_low_bits(PMK_FIRST_FIXED + model->fixed_counters);
}

/* A schedule that does not speak of registers leaves each one past the first shared as a whole. */
static bool shares_by_layout(const struct pmk_schedule *schedule)
{
    return !pmk_has_rules(schedule, PMK_ON_SHARE) && !pmk_has_rules(schedule, PMK_ON_REGISTER);
}

const char *pmk_resource_name(const struct pmk_pmu_setup *setup, int resource)
{
    if (shares_by_layout(setup->schedule))
        return pmk_at(setup->model, pmk_register(setup->model, resource)->name);
    const struct pmk_rule *rule = pmk_rules(setup->schedule, PMK_ON_SHARE);
    while (rule->number != resource)
        rule++;
    return pmk_at(setup->schedule, rule->name);
}

static uint64_t vendor_list(const struct maker *maker)
{
    const pmk_encoding *encoding = maker->encoding;
    if (!encoding)
        return 0;
    bool precise = encoding->perf.precise && encoding->precise_counters;
    return precise ? encoding->precise_counters : encoding->counters;
}

/* Sets the counters that the hardware allows and those that Linux offers. Returns the flags of
 * the `allow` rule. */
static unsigned find_counters(const struct maker *maker, const struct pmk_words *words,
                              struct pmk_way *way)
{
    const struct pmk_schedule *schedule = maker->schedule;
    const struct pmk_rule *fixed = pmk_next_rule(schedule, PMK_ON_FIXED, NULL, words);
    if (fixed && (fixed->flags & PMK_SCHEDULE_ONLY)) {
        way->counters = way->kernel = fixed->counters;
        return 0;
    }
    const struct pmk_rule *allow = pmk_next_rule(schedule, PMK_ON_ALLOW, NULL, words);
    uint64_t ruled = allow ? allow->counters : PMK_GENERAL, listed = vendor_list(maker);
    way->named_fixed = !(listed & PMK_GENERAL);
    /* Vendors give one code two names, each listed for one sort of counter. Both count the same, so
     * the schedule's `fixed` rules decide about fixed counters, and the list only about the
     * rest. */
    if (pmk_has_rules(schedule, PMK_ON_FIXED))
        listed &= PMK_GENERAL;
    if (listed && ((maker->setup->state & PMK_STATE_LINUX) || (allow && allow->flags)))
        listed &= ruled | ~PMK_GENERAL;
    uint64_t preferred = fixed ? fixed->counters : 0;
    way->counters = preferred | (listed ? listed : ruled);
    way->kernel = preferred | (listed & ~PMK_GENERAL ? listed : ruled);
    return allow ? allow->flags : 0;
}

static void restrict_counters(struct maker *maker, const struct pmk_words *words,
                              struct pmk_way *way)
{
    PMK_EACH_RULE(rule, maker->schedule, PMK_ON_RESTRICT, words)
    {
        if ((rule->flags & PMK_SCHEDULE_IF_POSSIBLE) && !(way->counters & rule->counters))
            continue;
        if (rule->name && way->counters && !(way->counters & rule->counters))
            maker->refusal = pmk_at(maker->schedule, rule->name);
        way->counters &= rule->counters;
        way->kernel &= rule->flags & PMK_SCHEDULE_HARDWARE ? UINT64_MAX : rule->counters;
    }
    const struct pmk_rule *limit = pmk_next_rule(maker->schedule, PMK_ON_LIMIT, NULL, words);
    way->most = (uint8_t)(limit ? limit->number : PMK_NO_LIMIT);
    if (maker->encoding && (maker->encoding->flags & PMK_EVENT_SOLO))
        way->most = way->counters & PMK_GENERAL ? 1 : 0;
    if (way->most == 1 && (way->counters & PMK_GENERAL))
        way->counters &= PMK_GENERAL;
    way->counters &= maker->setup->counters;
    way->kernel &= maker->setup->counters;
}

static void avoid_reserved_registers(struct maker *maker, const struct pmk_words *words,
                                     struct pmk_way *way)
{
    for (size_t i = 0; i < maker->setup->reserved_count; i++) {
        PMK_EACH_RULE(rule, maker->schedule, PMK_ON_SHARE, words)
        {
            int64_t address = pmk_rule_address(rule, words, 0);
            if (address < 0 || address != maker->setup->reserved[i])
                continue;
            way->counters &= ~rule->on;
            maker->refusal = "a register that it needs is unavailable";
        }
    }
}

/* Whether the rule holds on the way's counters. If it holds on only some, the way keeps the side
 * that has its lowest counter. */
static bool holds_on(const struct pmk_rule *rule, struct pmk_way *way)
{
    bool holds = rule->on >> pmk_lowest_bit(way->counters) & 1;
    way->counters &= holds ? rule->on : ~rule->on;
    return holds;
}

static void find_claims(const struct maker *maker, const struct pmk_words *words,
                        struct pmk_way *way, struct pmk_claim *claims)
{
    uint64_t claimed = 0;
    PMK_EACH_RULE(rule, maker->schedule, PMK_ON_SHARE, words)
    {
        if ((claimed >> rule->number & 1) || !holds_on(rule, way))
            continue;
        claimed |= (uint64_t)1 << rule->number;
        claims[way->claim_count++] =
            (struct pmk_claim){pmk_rule_value(maker->schedule, rule, words), (uint8_t)rule->number,
                               (rule->flags & PMK_SCHEDULE_EXCLUSIVE) != 0};
    }
    if (!maker->encoding || !shares_by_layout(maker->schedule))
        return;
    for (uint32_t code = 1; code < maker->encoding->code_count; code++) {
        int number = pmk_code_register(maker->setup->model, maker->encoding, code);
        if (number >= 0)
            claims[way->claim_count++] =
                (struct pmk_claim){words->at[code], (uint8_t)number, false};
    }
}

/* Adds the way for the lowest of its counters and all that the rules treat alike, and returns
 * those counters. */
static uint64_t add_way(struct maker *maker, const struct pmk_words *words, struct pmk_way way)
{
    PMK_EACH_RULE(rule, maker->schedule, PMK_ON_ANCHOR, words)
    {
        if (!holds_on(rule, &way))
            continue;
        way.serves = way.needs |= rule->counters;
        way.vacant |= rule->transfer_count ? rule->counters : 0;
    }
    struct pmk_claim claims[PMK_RESOURCES];
    find_claims(maker, words, &way, claims);
    if (((way.needs | way.blocks) & ~maker->setup->counters) || maker->way_count == MAX_WAYS)
        return way.counters;
    if (way.claim_count) {
        struct pmk_claim *kept = PMK_TAKE(maker->scratch, struct pmk_claim, way.claim_count);
        maker->out_of_memory |= !kept;
        way.claims = kept ? memcpy(kept, claims, way.claim_count * sizeof *claims) : NULL;
    }
    maker->ways[maker->way_count++] = way;
    return way.counters;
}

static void add_variant(struct maker *maker, const struct pmk_words *words, int variant)
{
    const struct pmk_rule *refusal = pmk_next_rule(maker->schedule, PMK_ON_REFUSE, NULL, words);
    if (refusal) {
        if (!maker->refusal)
            maker->refusal = pmk_at(maker->schedule, refusal->name);
        return;
    }
    struct pmk_way way = {.variant = (uint8_t)variant};
    unsigned flags = find_counters(maker, words, &way);
    restrict_counters(maker, words, &way);
    avoid_reserved_registers(maker, words, &way);
    way.retried = (flags & PMK_SCHEDULE_RETRIED) != 0;
    for (uint64_t left = way.counters; left;) {
        way.counters = left;
        if (flags & PMK_SCHEDULE_PAIR) { /* a fixed counter comes first, and needs no partner */
            way.counters = left & ~PMK_GENERAL ? left & ~PMK_GENERAL : left & -left;
            way.blocks = (way.counters & PMK_GENERAL) << 1;
        }
        left &= ~add_way(maker, words, way);
    }
}

void pmk_take_variant(const struct pmk_pmu_setup *setup, const struct pmk_way *way,
                      struct pmk_words *words)
{
    if (!way->variant)
        return;
    struct pmk_words given = *words;
    pmk_rule_assign(setup->schedule, pmk_rules(setup->schedule, PMK_ON_ALSO) + way->variant - 1,
                    &given, words);
}

pmk_status pmk_make_demand(const struct pmk_pmu_setup *setup, const pmk_encoding *encoding,
                           const struct pmk_words *words, struct pmk_scratch *scratch,
                           struct pmk_demand *demand, const char **refusal)
{
    struct maker maker;
    maker.setup = setup;
    maker.schedule = setup->schedule;
    maker.encoding = encoding && pmk_is_own(encoding, setup->pmu) ? encoding : NULL;
    maker.scratch = scratch;
    maker.refusal = NULL;
    maker.out_of_memory = false;
    maker.way_count = 0;
    add_variant(&maker, words, 0);
    PMK_EACH_RULE(rule, setup->schedule, PMK_ON_ALSO, words)
    {
        struct pmk_words other = *words;
        pmk_rule_assign(setup->schedule, rule, words, &other);
        add_variant(&maker, &other, (int)(rule - pmk_rules(setup->schedule, PMK_ON_ALSO)) + 1);
    }
    *refusal = maker.refusal;
    if (!maker.way_count)
        return PMK_ERR_NO_FIT;
    struct pmk_way *ways = PMK_TAKE(scratch, struct pmk_way, (size_t)maker.way_count);
    if (!ways || maker.out_of_memory)
        return PMK_ERR_NO_MEMORY;
    *demand = (struct pmk_demand){.ways = ways, .way_count = maker.way_count};
    for (int i = 0; i < maker.way_count; i++)
        ways[i] = maker.ways[i];
    pmk_demand_finish(demand);
    return PMK_OK;
}
