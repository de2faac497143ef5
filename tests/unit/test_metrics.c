/* <pmukit/metric.h>: the grammar, evaluation, scopes, matching and passes. Nothing here counts. */
#include "unit.h"

#include <math.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SKX "GenuineIntel-6-55-4"
#define SPR "GenuineIntel-6-8F-8"
#define ADL "GenuineIntel-6-97-2"

enum { MAX_EVENTS = 2048, MAX_METRICS = 512 };

struct fixture {
    pmk_context *context;
    pmk_metrics *set;
    pmk_error error;
    pmk_metrics_info info;
    double amounts[MAX_EVENTS];
    pmk_metric_value values[MAX_METRICS];
};

static struct fixture it;

static int release(void **state)
{
    (void)state;
    pmk_metrics_free(it.set);
    pmk_context_free(it.context);
    it.set = NULL;
    it.context = NULL;
    return 0;
}

static pmk_status try_set(const char *cpuid, const char *list, pmk_metrics_options options)
{
    release(NULL);
    pmk_context_options machine = {.size = sizeof machine,
                                   .cpuid = cpuid,
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    assert_int_equal(pmk_context_new(&machine, &it.context, NULL), PMK_OK);
    options.size = sizeof options;
    pmk_status status = pmk_metrics_new(it.context, list, &options, &it.set, &it.error);
    it.info = (pmk_metrics_info){.size = sizeof it.info};
    pmk_metrics_get(it.set, &it.info);
    assert_in_range(it.info.event_count, 0, MAX_EVENTS);
    for (int i = 0; i < MAX_EVENTS; i++)
        it.amounts[i] = NAN;
    return status;
}

static void make(const char *cpuid, const char *list, pmk_metrics_options options)
{
    if (try_set(cpuid, list, options))
        fail_msg("%.200s: %s", list, it.error.message);
}

static pmk_metric_event event_at(int number)
{
    pmk_metric_event event = {.size = sizeof event};
    assert_int_equal(pmk_metrics_event(it.set, number, &event), PMK_OK);
    return event;
}

static pmk_metric_info metric_at(int number)
{
    pmk_metric_info metric = {.size = sizeof metric};
    assert_int_equal(pmk_metrics_metric(it.set, number, &metric), PMK_OK);
    return metric;
}

static void give(const char *name, double amount)
{
    for (int i = 0; i < it.info.event_count; i++)
        if (!strcmp(event_at(i).name, name))
            it.amounts[i] = amount;
}

static const pmk_metric_value *evaluate(void)
{
    assert_int_equal(pmk_metrics_evaluate(it.set, it.amounts, NULL, it.values, MAX_METRICS),
                     PMK_OK);
    return it.values;
}

static const char *reason(int metric, const pmk_metric_value *value)
{
    return pmk_metrics_explain(it.set, metric, value, &it.error) ? it.error.message : "";
}

static void formulas_give_their_values(void **state)
{
    (void)state;
    static const struct {
        const char *formula;
        double value;
    } cases[] = {
        {"1 + 2 * 3 - 4 / 8", 6.5},
        {"10 - 3 - 2", 5},
        {"-cycles + - -1", -7},
        {"cycles-instructions", 6},
        {"page-faults/task-clock", 20}, /* task-clock is in milliseconds */
        {"page-faults-cycles", 32},
        {"cycles / duration_time", 16}, /* and duration_time in seconds */
        {"1 if cycles > 9 else 2 if cycles >= 8 else 3", 2},
        {"(cycles < 9) + (cycles <= 7) + (cycles == 8) + (cycles != 8)", 2},
        {"1 | 0 & 0", 1},
        {"cycles && 0 || 0", 0},
        {"min(cycles, 3) * max(\n instructions,\n 1)", 6},
        {"d_ratio(cycles, 0) + d_ratio(cycles, 4)", 2},
        {"has_event(cycles) + 2 * has_event(no_such_event)", 1},
        {"1e3 + 2.5e-1 + .5 + 0x10", 1016.75},
        {"'cpu/event=0x24,umask=0x3f/' + cpu/event=0x24,umask=0x3f/", 10},
        {"cpu@event\\=0x24\\,umask\\=0x3f@", 5},
        {"#width * #cpus  # a comment", 12},
        {"cycles if cycles else branches", 8}, /* the branch not taken has no count */
    };
    pmk_constant constants[] = {{"width", 4}, {"cpus", 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char list[256];
        snprintf(list, sizeof list, "x = %s", cases[i].formula);
        make(SKX, list, (pmk_metrics_options){.constants = constants, .constant_count = 2});
        give("cycles", 8);
        give("instructions", 2);
        give("page-faults", 40);
        give("task-clock", 2e6);
        give("duration_time", 5e8);
        give("cpu/event=0x24,umask=0x3f/", 5);
        if (evaluate()->value != cases[i].value)
            fail_msg("%s gives %g", list, it.values->value);
    }
}

static void a_bad_list_gets_a_cause_and_a_span(void **state)
{
    (void)state;
    static const struct {
        const char *list, *blamed, *cause;
    } cases[] = {
        {"x = cycles +", "+", "ends where a number"},
        {"x = (cycles", "s", "an operator or )"},
        {"x = cycles branches", "branches", "where an operator should be"},
        {"x = cycles ^ 2", "^", "where an operator should be"},
        {"x = 1 if cycles", "s", "else"},
        {"x = min(cycles)", ")", "a comma"},
        {"x = sqrt(cycles)", "sqrt", "no function"},
        {"x = 'cycles", "'cycles", "not closed"},
        {"ipc, x = cycels / 2", "cycels", "no metric or event"},
        {"x = x + 1", "x", "no metric or event"},
        {"x = #threads", "threads", "no constant"},
        {"x = 1, x = 2", "x", "already has"},
        {"ipc,Frontend_Bonud", "Frontend_Bonud", "no metric or group"},
        {"cycles / 2", "cycles / 2", "NAME = FORMULA"},
        {" ,\n# nothing\n", "", "names no metric"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_not_equal(try_set(SKX, cases[i].list, (pmk_metrics_options){0}), PMK_OK);
        if (!strstr(it.error.message, cases[i].cause) ||
            it.error.length != strlen(cases[i].blamed) ||
            strncmp(cases[i].list + it.error.start, cases[i].blamed, it.error.length) != 0)
            fail_msg("%s: %s, at %zu", cases[i].list, it.error.message, it.error.start);
    }
}

static pmk_status try_repeated(const char *before, size_t count, const char *after)
{
    size_t size = count * (strlen(before) + strlen(after)) + 32;
    char *list = malloc(size), *end = list + sprintf(list, "x = ");
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s", before);
    end += sprintf(end, "cycles");
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s", after);
    pmk_status status = try_set(SKX, list, (pmk_metrics_options){0});
    free(list);
    return status;
}

static void limits_hold_to_the_last_step(void **state)
{
    (void)state;
    assert_int_equal(try_repeated("(", PMK_MAX_FORMULA_DEPTH, ")"), PMK_OK);
    assert_int_equal(try_repeated("(", PMK_MAX_FORMULA_DEPTH + 1, ")"), PMK_ERR_LIMIT);
    assert_int_equal(try_repeated("", 1000, "+1"), PMK_OK);
    assert_int_equal(try_repeated("", 1001, "+1"), PMK_ERR_LIMIT);
    assert_int_equal(try_repeated(" ", PMK_MAX_FORMULA - 10, ""), PMK_OK);
    assert_int_equal(try_repeated(" ", PMK_MAX_FORMULA - 9, ""), PMK_ERR_LIMIT);
}

static void a_missing_value_says_why(void **state)
{
    (void)state;
    make(SKX, "a = 1 / cycles, b = min(branches, 1), c = cycles * #tsc_hz, d = a + 1, e = cycles",
         (pmk_metrics_options){0});
    give("cycles", 0);
    const pmk_metric_value *values = evaluate();
    assert_true(isnan(values[0].value));
    assert_string_equal(reason(0, &values[0]), "division by zero");
    assert_string_equal(reason(1, &values[1]), "branches was not counted");
    assert_string_equal(reason(2, &values[2]), "the constant tsc_hz is unknown");
    assert_int_equal(values[3].state, PMK_METRIC_ZERO_DIVISOR);
    assert_true(values[4].state == PMK_METRIC_OK && values[4].value == 0);
}

static void a_value_has_the_least_share_of_its_events(void **state)
{
    (void)state;
    make(SKX, "a = cycles / branches, b = cycles", (pmk_metrics_options){0});
    assert_int_equal(
        pmk_metrics_evaluate(it.set, (double[]){1, 1}, (double[]){75, 25}, it.values, 2), PMK_OK);
    assert_true(it.values[0].counted_percent == 25 && it.values[1].counted_percent == 75);
    assert_int_equal(pmk_metrics_evaluate(it.set, it.amounts, NULL, it.values, 1),
                     PMK_ERR_TOO_SMALL);
}

static void a_formula_gets_a_metric_as_it_is_reported(void **state)
{
    (void)state;
    pmk_constant no_smt = {"smt_on", 0};
    make(SKX, "tma_frontend_bound, twice = 2 * Frontend_Bound",
         (pmk_metrics_options){.constants = &no_smt, .constant_count = 1});
    assert_int_equal(it.info.event_count, 2);
    give("IDQ_UOPS_NOT_DELIVERED.CORE", 100);
    give("CPU_CLK_UNHALTED.THREAD", 100);
    const pmk_metric_value *values = evaluate();
    assert_true(values[0].value == 25 && values[0].flagged == 1);
    assert_true(values[1].value == 50 && values[1].flagged == -1);
}

static void no_metric_answers_for_a_scope_that_it_does_not_fit(void **state)
{
    (void)state;
    const char *list = "Frontend_Bound, a = UNC_M_CAS_COUNT.RD / instructions, memory_bandwidth";
    make(SKX, list, (pmk_metrics_options){0});
    assert_non_null(strstr(reason(0, NULL), "whole core"));
    assert_non_null(strstr(reason(1, NULL), "needs -a"));
    assert_string_equal(reason(2, NULL), "");
    assert_true(metric_at(2).flags & PMK_METRIC_MACHINE);
    for (int i = 0; i < it.info.event_count; i++)
        assert_null(strstr(event_at(i).name, "IDQ"));
    make(SKX, list, (pmk_metrics_options){.scope = PMK_SCOPE_CORE});
    assert_true(!reason(0, NULL)[0] && reason(1, NULL)[0]);
    make(SKX, list, (pmk_metrics_options){.scope = PMK_SCOPE_MACHINE});
    assert_true(!reason(0, NULL)[0] && !reason(1, NULL)[0]);
}

static void core_types_stay_apart(void **state)
{
    (void)state;
    make(ADL, "a = instructions / cycles, b = page-faults, c = cycles / task-clock, cpu_atom::ipc",
         (pmk_metrics_options){0});
    assert_int_equal(it.info.metric_count, 6);
    assert_int_not_equal(metric_at(0).pmu, metric_at(1).pmu);
    assert_string_equal(event_at(pmk_metrics_input(it.set, 0, 0)).name, "cpu_core/instructions/");
    assert_string_equal(event_at(pmk_metrics_input(it.set, 1, 0)).name, "cpu_atom/instructions/");
    assert_string_equal(metric_at(2).name, "b");
    assert_non_null(strstr(reason(3, NULL), "one type of core"));
    assert_int_equal(metric_at(5).pmu, metric_at(1).pmu);
}

static void rows_match_by_name_and_then_by_bits(void **state)
{
    (void)state;
    make(SKX,
         "x = CPU_CLK_UNHALTED.THREAD + CPU_CLK_UNHALTED.THREAD_P + INST_RETIRED.ANY + "
         "L2_RQSTS.MISS + BR_INST_RETIRED.ALL_BRANCHES",
         (pmk_metrics_options){.flags = PMK_METRICS_NO_PLAN});
    const char *rows[] = {"cycles", "cpu_clk_unhalted.thread_p", "instructions", "r3f24",
                          "branches:u"};
    int sources[5], expected[] = {0, 1, 2, 3, -1};
    assert_int_equal(pmk_metrics_match(it.set, rows, 5, sources, NULL), PMK_OK);
    assert_memory_equal(sources, expected, sizeof sources);
}

static void perfs_rows_match_the_events_of_fixed_counters(void **state)
{
    (void)state;
    const char *list =
        "x = INST_RETIRED.ANY + CPU_CLK_UNHALTED.THREAD + CPU_CLK_UNHALTED.REF_TSC + "
        "TOPDOWN.SLOTS:perf_metrics + PERF_METRICS.RETIRING + PERF_METRICS.BACKEND_BOUND";
    const char *rows[] = {"instructions",     "cycles",
                          "ref-cycles",       "slots",
                          "topdown-retiring", "cpu_core/instructions/",
                          "cpu_core/cycles/", "cpu_core/ref-cycles/",
                          "cpu_core/slots/",  "cpu_core/topdown-retiring/"};
    int sources[16];
    make(SPR, list, (pmk_metrics_options){.flags = PMK_METRICS_NO_PLAN});
    assert_int_equal(pmk_metrics_match(it.set, rows, 5, sources, NULL), PMK_OK);
    assert_memory_equal(sources, ((int[]){0, 1, 2, 3, 4, -1}), 6 * sizeof(int));
    make(ADL, list, (pmk_metrics_options){.flags = PMK_METRICS_NO_PLAN});
    assert_int_equal(pmk_metrics_match(it.set, rows, 10, sources, NULL), PMK_OK);
    assert_memory_equal(sources, ((int[]){5, 6, 7, 3, 4, -1, -1}), 7 * sizeof(int));
}

static void a_retire_latency_takes_the_default_or_says_that_there_is_none(void **state)
{
    (void)state;
    const char *list = "x = MEM_LOAD_RETIRED.L3_HIT:retire_latency";
    make("GenuineIntel-6-AD-1", list, (pmk_metrics_options){0});
    assert_int_equal(event_at(0).pass, -1);
    assert_true(evaluate()->value > 1 && it.values->flags & PMK_METRIC_VALUE_DEFAULT_LATENCY);
    it.amounts[0] = 7;
    assert_true(evaluate()->value == 7 && !it.values->flags);
    make(SPR, list, (pmk_metrics_options){0});
    assert_non_null(strstr(reason(0, NULL), "no typical value"));
}

/* Whether these events of the set fit on the counters together. */
static int fit_together(const pmk_plan_options *options, const int *events, size_t count)
{
    static pmk_encoding encodings[256];
    pmk_plan_options one_pass = *options;
    one_pass.flags |= PMK_PLAN_ONE_PASS;
    pmk_plan *plan = NULL;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(
            pmk_encode(it.context, event_at(events[i]).name, NULL, &encodings[i], NULL), PMK_OK);
    pmk_status status = pmk_plan_new(it.context, encodings, count, &one_pass, &plan, NULL);
    pmk_plan_free(plan);
    return status == PMK_OK;
}

static void check_passes(const pmk_plan_options *plan)
{
    int events[256];
    for (int pass = 0; pass < it.info.pass_count; pass++) {
        size_t count = 0;
        for (int i = 0; i < it.info.event_count; i++)
            if (event_at(i).pass == pass)
                events[count++] = i;
        assert_true(fit_together(plan, events, count));
    }
}

static void check_metric_is_in_one_pass_if_it_fits(const pmk_plan_options *plan, int metric)
{
    int events[256], spread = 0;
    size_t count = 0;
    for (int n = 0, event; (event = pmk_metrics_input(it.set, metric, n)) >= 0; n++) {
        size_t same = 0;
        while (same < count && strcmp(event_at(events[same]).name, event_at(event).name) != 0)
            same++;
        spread |= count && event_at(event).pass != event_at(events[0]).pass;
        if (same == count)
            events[count++] = event;
    }
    if (spread && fit_together(plan, events, count))
        fail_msg("%s is spread over passes", metric_at(metric).name);
}

static void the_whole_tree_takes_few_passes(void **state)
{
    (void)state;
    static const struct {
        const char *cpuid;
        int most;
    } cpus[] = {{SKX, 36}, {"GenuineIntel-6-6A-6", 26}, {SPR, 29}};
    pmk_plan_options plan = {.size = sizeof plan, .flags = PMK_PLAN_SMT_ON | PMK_PLAN_WATCHDOG_OFF};
    for (size_t i = 0; i < sizeof cpus / sizeof *cpus; i++) {
        make(cpus[i].cpuid, "TopdownL1,TopdownL2,TopdownL3,TopdownL4,TopdownL5,TopdownL6",
             (pmk_metrics_options){.scope = PMK_SCOPE_MACHINE, .plan = &plan});
        print_message("%s: %d metrics, %d passes\n", cpus[i].cpuid, it.info.metric_count,
                      it.info.pass_count);
        assert_in_range(it.info.pass_count, 2, cpus[i].most);
        check_passes(&plan);
        for (int metric = 0; metric < it.info.metric_count; metric++) {
            assert_string_equal(reason(metric, NULL), "");
            check_metric_is_in_one_pass_if_it_fits(&plan, metric);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_give_their_values),
        cmocka_unit_test(a_bad_list_gets_a_cause_and_a_span),
        cmocka_unit_test(limits_hold_to_the_last_step),
        cmocka_unit_test(a_missing_value_says_why),
        cmocka_unit_test(a_value_has_the_least_share_of_its_events),
        cmocka_unit_test(a_formula_gets_a_metric_as_it_is_reported),
        cmocka_unit_test(no_metric_answers_for_a_scope_that_it_does_not_fit),
        cmocka_unit_test(core_types_stay_apart),
        cmocka_unit_test(rows_match_by_name_and_then_by_bits),
        cmocka_unit_test(perfs_rows_match_the_events_of_fixed_counters),
        cmocka_unit_test(a_retire_latency_takes_the_default_or_says_that_there_is_none),
        cmocka_unit_test(the_whole_tree_takes_few_passes),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
