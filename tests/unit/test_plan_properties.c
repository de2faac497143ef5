/* Random requests on real PMUs: against brute force, a verifier, and a model of Linux's scheduler.
 * PMUKIT_TEST_SEED and PMUKIT_TEST_ROUNDS ask for other and longer runs. */
#include "plan_properties/oracle.h"
#include "unit.h"

#include <stdlib.h>

static pmk_context *context;
static struct pool *pool;
static struct request request;
static pmk_plan *plan;
static unsigned char conflict[MAX_EVENTS];

static int setting(const char *name, int usual)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : usual;
}

static int start(void **state)
{
    const struct oracle *oracle = *state;
    pmk_context_options options = {.size = sizeof options,
                                   .pmu = oracle->pmu,
                                   .cpuid = "0x410fd490", /* so that the machine plays no part */
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    assert_int_equal(pmk_context_new(&options, &context, NULL), PMK_OK);
    pool = pool_new(context, oracle, (uint64_t)setting("PMUKIT_TEST_SEED", 1));
    return 0;
}

static int stop(void **state)
{
    (void)state;
    pmk_plan_free(plan);
    plan = NULL;
    pool_free(pool);
    pmk_context_free(context);
    return 0;
}

static void require(bool condition, const char *fault)
{
    if (condition)
        return;
    for (int i = 0; i < request.count; i++)
        print_error("group %d: %s\n", request.groups[i], request.events[i].name);
    fail_msg("%s, with counters %#llx unavailable", fault, (unsigned long long)request.unavailable);
}

/* Gives the number of passes, or IMPOSSIBLE. */
static int make_plan(uint64_t flags, bool *proved)
{
    pmk_plan_options options = {.size = sizeof options,
                                .unavailable = request.unavailable,
                                .groups = request.groups,
                                .conflict = conflict,
                                .flags = flags | request.oracle->flags};
    pmk_plan_free(plan);
    plan = NULL;
    pmk_status status =
        pmk_plan_new(context, request.events, (size_t)request.count, &options, &plan, NULL);
    require(status == PMK_OK || status == PMK_ERR_NO_FIT, "an unexpected error");
    if (status)
        return IMPOSSIBLE;
    const char *fault = find_fault(&request, plan);
    require(!fault, fault);
    pmk_plan_info info = {.size = sizeof info};
    pmk_plan_get(plan, &info);
    if (proved)
        *proved = info.least_passes == info.pass_count;
    return info.pass_count;
}

static void add_obstacles(void)
{
    for (int n = pool_number(pool, 8) - 3; n > 0; n--)
        request.unavailable |= BIT(pool_number(pool, 8));
    if (!pool_number(pool, 6))
        request.unavailable |= BIT(FIXED + pool_number(pool, 4));
    bool grouped = !pool_number(pool, 3);
    for (int i = 0; i < request.count && grouped; i++)
        request.groups[i] = pool_number(pool, 2) ? 0 : 1 + pool_number(pool, 3);
}

static void check_conflict(const struct truth *truth)
{
    unsigned set = 0;
    for (int i = 0; i < request.count; i++)
        set |= (unsigned)conflict[i] << i;
    require(set && !truth->fits[set], "the conflict is none");
    require(__builtin_popcount(set) == truth->conflict, "there is a smaller conflict");
}

static void matches_brute_force(void **state)
{
    (void)state;
    int rounds = setting("PMUKIT_TEST_ROUNDS", 300), single = 0, several = 0;
    for (int round = 0; round < rounds; round++) {
        pool_draw(pool, 2 + pool_number(pool, MAX_BRUTE - 1), &request);
        add_obstacles();
        struct truth truth;
        find_truth(&request, &truth);
        bool proved = true;
        require(make_plan(round % 2 ? PMK_PLAN_LOWEST : 0, &proved) == truth.passes,
                "not the fewest passes");
        require(proved, "not proved least");
        int at_once = make_plan(PMK_PLAN_ONE_PASS, NULL);
        require(at_once == (truth.passes == 1 ? 1 : IMPOSSIBLE), "wrong about one pass");
        if (at_once == IMPOSSIBLE)
            check_conflict(&truth);
        single += truth.passes == 1;
        several += truth.passes > 1 && truth.passes != IMPOSSIBLE;
    }
    assert_true(single > rounds / 50 && several > rounds / 50);
}

static void large_plans_verify(void **state)
{
    (void)state;
    int made = 0;
    for (int round = setting("PMUKIT_TEST_ROUNDS", 300) / 30; round > 0; round--) {
        pool_draw(pool, 20 + pool_number(pool, MAX_EVENTS - 20), &request);
        int passes;
        /* Some names count nowhere, such as those of AMD's northbridge. */
        while ((passes = make_plan(0, NULL)) == IMPOSSIBLE)
            for (int i = request.count; i-- > 0;)
                if (conflict[i])
                    request.events[i] = request.events[--request.count];
        made += passes > 1;
    }
    assert_true(made > 0);
}

static void check_groups(bool watchdog)
{
    uint64_t codes[MAX_EVENTS];
    int count = 0;
    pmk_placement placed = {.size = sizeof placed};
    for (int i = 0; pmk_placement_get(plan, i, &placed) == PMK_OK; i++) {
        count = placed.flags & PMK_PLACED_LEADER ? 0 : count;
        codes[count++] = placed.encoding->codes[0];
        pmk_placement next = {.size = sizeof next};
        if (pmk_placement_get(plan, i + 1, &next) || next.flags & PMK_PLACED_LEADER)
            require(linux_accepts(request.oracle, codes, count, watchdog), "Linux refuses a group");
    }
}

static void linux_accepts_the_groups(void **state)
{
    static struct oracle on_linux;
    const struct oracle *oracle = &on_linux;
    on_linux = *(const struct oracle *)*state;
    on_linux.flags |= PMK_PLAN_LINUX;
    int rounds = setting("PMUKIT_TEST_ROUNDS", 300), made = 0, refused_as_given = 0;
    for (int round = 0; round < rounds; round++) {
        pool_draw(pool, 2 + pool_number(pool, 24), &request);
        request.oracle = oracle;
        bool watchdog = round % 2;
        if (make_plan(watchdog ? PMK_PLAN_WATCHDOG_ON : 0, NULL) == IMPOSSIBLE)
            continue;
        made++;
        check_groups(watchdog);
        uint64_t codes[MAX_EVENTS];
        for (int i = 0; i < request.count; i++)
            codes[i] = request.events[i].codes[0];
        refused_as_given += !linux_accepts(oracle, codes, request.count, watchdog);
    }
    assert_true(made > rounds / 10 && refused_as_given > rounds / 20);
}

#define ON(test, oracle)                                           \
    {                                                              \
#test " on " #oracle, test, start, stop, (void *)&(oracle) \
    }
#define ANY_PMU(oracle) ON(matches_brute_force, oracle), ON(large_plans_verify, oracle)
#define X86(oracle) ANY_PMU(oracle), ON(linux_accepts_the_groups, oracle)

int main(void)
{
    const struct CMUnitTest tests[] = {
        X86(skylake),
        X86(skylake_without_smt),
        X86(haswell),
        X86(ice_lake),
        X86(golden_cove),
        X86(goldmont),
        X86(zen),
        X86(bulldozer),
        ANY_PMU(netburst),
        ANY_PMU(power9),
        ANY_PMU(ppc970),
        ANY_PMU(ultrasparc),
        ANY_PMU(caching_agent),
        ANY_PMU(itanium2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
