/* What the info calls say of every model agrees with what encoding and planning do. */
#include "unit.h"

#include <pmukit/pmukit.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLED_EVENTS = 24, COPIES = 33, FIRST_FIXED = 32, FIRST_METRIC = 48 };

static pmk_context *context;

struct name {
    const pmk_pmu_info *pmu;
    int number, event, umask;
    pmk_event_info info;
    pmk_umask_info mask;
    pmk_encoding encoding;
};

/* False if the name needs more than itself. */
static int encode(struct name *it)
{
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    char text[PMK_MAX_NAME];
    snprintf(text, sizeof text, "%s::%s%s%s", it->pmu->name, it->info.name,
             it->umask < 0 ? "" : ".", it->umask < 0 ? "" : it->mask.name);
    return pmk_encode(context, text, &options, &it->encoding, NULL) == PMK_OK &&
           it->encoding.pmu == it->number;
}

static void each_name(int pmu, const pmk_pmu_info *info, void (*visit)(const struct name *, void *),
                      void *state)
{
    struct name it = {info, pmu, .info.size = sizeof it.info, .mask.size = sizeof it.mask};
    for (it.event = 0; !pmk_event_get(context, pmu, it.event, 0, &it.info); it.event++)
        for (it.umask = -1; it.umask < it.info.umask_count; it.umask++)
            if ((it.umask < 0 || !pmk_umask_get(context, pmu, it.event, it.umask, &it.mask)) &&
                encode(&it))
                visit(&it, state);
}

static int next_model(int pmu, pmk_pmu_info *info)
{
    const char *last = pmu < 0 ? "" : info->model;
    while (!pmk_pmu_get(context, ++pmu, info))
        if (strcmp(info->model, last) != 0 && info->kind != PMK_KIND_OS)
            return pmu;
    return -1;
}

static void check_fields(const struct name *it, void *checked)
{
    pmk_field_info own = {.size = sizeof own}, whole = {.size = sizeof whole};
    int stands_alone = it->umask >= 0 && it->mask.group < 0;
    for (int n = 0; (it->umask >= 0 || !it->info.umask_count) &&
                    !pmk_own_field_get(context, it->number, it->event, it->umask, n, &own);
         n++) {
        int found = 0;
        for (int m = 0; !found && !pmk_field_get(context, &it->encoding, m, &whole); m++)
            found = !strcmp(whole.name, own.name);
        if (!found || (whole.value & own.value) != own.value)
            fail_msg("%s lacks its %s", it->encoding.name, own.name);
        if (stands_alone && it->mask.flags & PMK_EVENT_VENDOR && !strcmp(own.name, "umask"))
            assert_int_equal(it->mask.code, whole.value);
        ++*(int *)checked;
    }
}

static void test_the_fields_of_a_name_are_in_its_encoding(void **state)
{
    pmk_pmu_info info = {.size = sizeof info};
    int checked = 0;
    (void)state;
    for (int pmu = -1; (pmu = next_model(pmu, &info)) >= 0;)
        each_name(pmu, &info, check_fields, &checked);
    assert_true(checked > 50000);
}

struct usage {
    uint64_t counters;
    int seen;
};

/* Many copies of an event fill every counter that it may use. */
static void plan_copies(const struct name *it, void *state)
{
    static pmk_encoding copies[COPIES];
    struct usage *usage = state;
    int step = it->pmu->event_count / SAMPLED_EVENTS + 1;
    if (it->event < usage->seen)
        return;
    usage->seen = it->event + step;
    for (int i = 0; i < COPIES; i++)
        copies[i] = it->encoding;
    pmk_plan *plan;
    pmk_placement placement = {.size = sizeof placement};
    if (pmk_plan_new(context, copies, COPIES, NULL, &plan, NULL))
        return;
    for (int i = 0; !pmk_placement_get(plan, i, &placement); i++)
        if (placement.counter >= 0 && placement.counter < FIRST_METRIC)
            usage->counters |= (uint64_t)1 << placement.counter;
    pmk_plan_free(plan);
}

static void test_a_model_has_the_counters_that_plans_use(void **state)
{
    pmk_pmu_info info = {.size = sizeof info};
    int faults = 0, models = 0;
    (void)state;
    for (int pmu = -1; (pmu = next_model(pmu, &info)) >= 0;) {
        struct usage usage = {0};
        each_name(pmu, &info, plan_copies, &usage);
        int general = __builtin_popcountll(usage.counters & UINT32_MAX);
        int fixed = __builtin_popcountll(usage.counters >> FIRST_FIXED);
        /* Elsewhere, the sampled events may be tied to some of the counters. */
        int fills_all = info.kind == PMK_KIND_CORE && usage.counters &&
                        strncmp(info.model, "netburst", 8) != 0 &&
                        (!strcmp(info.arch, "arm") || !strcmp(info.arch, "x86"));
        models += general > 0;
        /* System z has a counter for each event, and plans number them as general ones. */
        if (!info.counters) {
            fixed += general;
            general = 0;
        }
        if (general > info.counters || fixed > info.fixed_counters ||
            (fills_all && general != info.counters)) {
            print_error("%s: plans use %d and %d counters, of %d and %d\n", info.model, general,
                        fixed, info.counters, info.fixed_counters);
            faults++;
        }
    }
    assert_int_equal(faults, 0);
    assert_true(models > 300);
}

int main(void)
{
    /* No model is this CPU's own, so each is planned as bare hardware. */
    pmk_context_options options = {.size = sizeof options,
                                   .cpuid = "sparc:none",
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_fields_of_a_name_are_in_its_encoding),
        cmocka_unit_test(test_a_model_has_the_counters_that_plans_use),
    };
    if (pmk_context_new(&options, &context, NULL))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pmk_context_free(context);
    return failed;
}
