/* The planner's API, on small models of the test's own. */
#include "unit.h"

#include "compile/compile.h"
#include "context/context.h"

#include <pmukit/pmukit.h>
#include <stdlib.h>

static const char data[] = "layout toy\n"
                           "  register SELECT code=0 perf=config always\n"
                           "    field event 0-7\n"
                           "  register FILTER code=1 perf=config1\n"
                           "    field filter 0-7\n"
                           "model plain\n"
                           "  title \"no schedule\"\n"
                           "  arch any\n"
                           "  kind core\n"
                           "  layout toy\n"
                           "  counters 2\n"
                           "  event ANY event=1\n"
                           "  event FIRST event=2 counters=0\n"
                           "  event RED event=3 filter=1\n"
                           "  event BLUE event=3 filter=2\n"
                           "  event HERMIT event=6 solo\n"
                           "model ruled from plain\n"
                           "  counters 4\n"
                           "  event LEFT event=4\n"
                           "  event RIGHT event=5\n"
                           "schedule ruled\n"
                           "  models ruled\n"
                           "  equal event 3 0x13\n"
                           "  share \"the set\" put=event if event=4-5\n"
                           "  anchor 2 if event=4-5\n"
                           "  register SEL% address=0x100 step=2 put=code0\n"
                           "  register FILTER_A address=0x200 put=filter shared if event=3\n"
                           "  register FILTER_B address=0x201 put=filter shared if event=0x13\n"
                           "  count CTR% address=0x101 step=2\n";

enum { ROOM = 16 };

static pmk_context *context;
static struct pmk_compiled table;
static pmk_encoding events[ROOM];
static pmk_error error;
static pmk_plan *plan;

static int start(void **state)
{
    (void)state;
    struct pmk_source_file file = {"toy.pmu", data, sizeof data - 1};
    pmk_context_options options = {.size = sizeof options,
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    bool failed = pmk_compile(&file, 1, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, &table, &error) ||
                  pmk_context_new(&options, &context, &error) ||
                  pmk_add_table(context, table.table, &error);
    if (failed)
        print_error("%s\n", error.message);
    return failed;
}

static int stop(void **state)
{
    (void)state;
    pmk_plan_free(plan);
    pmk_context_free(context);
    free(table.table);
    return 0;
}

/* Plans the events in `names`, which are separated by spaces. */
static pmk_status make(const char *names, pmk_plan_options options)
{
    pmk_encode_options absent = {.size = sizeof absent, .flags = PMK_ENCODE_ABSENT};
    size_t count = 0;
    for (; *names; names += strspn(names, " ")) {
        char name[64] = "";
        size_t length = strcspn(names, " ");
        memcpy(name, names, length);
        assert_int_equal(pmk_encode(context, name, &absent, &events[count++], NULL), PMK_OK);
        names += length;
    }
    pmk_plan_free(plan);
    plan = NULL;
    options.size = sizeof options;
    return pmk_plan_new(context, events, count, &options, &plan, &error);
}

static int passes(const char *names, pmk_plan_options options)
{
    pmk_plan_info info = {.size = sizeof info};
    assert_int_equal(make(names, options), PMK_OK);
    assert_int_equal(pmk_plan_get(plan, &info), PMK_OK);
    assert_int_equal(info.least_passes, info.pass_count);
    return info.pass_count;
}

static int index_of(int event)
{
    pmk_placement placement = {.size = sizeof placement};
    int index = 0;
    while (!pmk_placement_get(plan, index, &placement) && placement.event != event)
        index++;
    return index;
}

static pmk_placement placed(int event)
{
    pmk_placement placement = {.size = sizeof placement};
    assert_int_equal(pmk_placement_get(plan, index_of(event), &placement), PMK_OK);
    return placement;
}

static void check_register(int event, int n, const char *name, int64_t address, uint64_t value)
{
    pmk_register_info info = {.size = sizeof info};
    assert_int_equal(pmk_register_get(plan, index_of(event), n, &info), PMK_OK);
    assert_string_equal(info.name, name);
    assert_int_equal(info.address, address);
    assert_int_equal(info.value, value);
}

static const pmk_plan_options usual;

static void a_model_with_no_schedule_follows_its_lists(void **state)
{
    (void)state;
    assert_int_equal(passes("plain::ANY plain::FIRST", usual), 1);
    assert_int_equal(placed(0).counter, 1);
    check_register(1, 0, "SELECT[0]", PMK_ADDRESS_UNKNOWN, 2);
    assert_int_equal(passes("plain::FIRST plain::FIRST", usual), 2);
    assert_int_equal(passes("plain::RED plain::RED", usual), 1);
    assert_int_equal(passes("plain::RED plain::BLUE", usual), 2);
    assert_int_equal(passes("plain::HERMIT plain::ANY", usual), 2);
}

static void an_event_moves_to_its_other_code(void **state)
{
    (void)state;
    assert_int_equal(passes("ruled::RED ruled::BLUE", usual), 1);
    assert_true(placed(1).flags & PMK_PLACED_REWRITTEN);
    assert_int_equal(placed(1).encoding->perf.config, 0x13);
    check_register(1, 0, "SEL1", 0x102, 0x13);
    check_register(1, 1, "FILTER_B", 0x201, 2);
    assert_string_equal(placed(1).counter_name, "CTR1");
    assert_int_equal(placed(1).counter_address, 0x103);
}

static void one_event_of_a_set_takes_its_anchor(void **state)
{
    (void)state;
    assert_int_equal(passes("ruled::ANY ruled::LEFT", usual), 1);
    assert_int_equal(placed(1).counter, 2);
    assert_int_equal(passes("ruled::RIGHT ruled::LEFT", usual), 2);
}

static void groups_stay_together_and_software_follows(void **state)
{
    (void)state;
    const int groups[] = {0, 7, 7, 7};
    assert_int_equal(
        passes("plain::ANY task-clock plain::ANY plain::ANY", (pmk_plan_options){.groups = groups}),
        2);
    assert_int_equal(placed(1).pass, 1);
    assert_int_equal(placed(1).flags, PMK_PLACED_FREE);
    assert_int_equal(placed(1).counter, PMK_NO_COUNTER);
    assert_int_equal(placed(2).flags, PMK_PLACED_LEADER);
    assert_int_equal(placed(3).pass, 1);
}

static void unavailable_counters_are_left_alone(void **state)
{
    (void)state;
    assert_int_equal(passes("plain::ANY plain::ANY", (pmk_plan_options){.unavailable = 1}), 2);
    assert_int_equal(placed(0).counter, 1);
    assert_int_equal(make("plain::FIRST", (pmk_plan_options){.unavailable = 1}), PMK_ERR_NO_FIT);
    assert_non_null(strstr(error.message, "without counter 0"));
}

static void one_pass_names_a_smallest_conflict(void **state)
{
    (void)state;
    unsigned char conflict[4];
    pmk_plan_options options = {.flags = PMK_PLAN_ONE_PASS, .conflict = conflict};
    assert_int_equal(make("plain::ANY plain::FIRST plain::ANY plain::FIRST", options),
                     PMK_ERR_NO_FIT);
    assert_memory_equal(conflict, "\0\1\0\1", 4);
    assert_non_null(strstr(error.message, "these two events can use only counter 0"));
}

static void unavailable_registers_are_left_alone(void **state)
{
    (void)state;
    const int64_t filters[] = {0x200, 0x201};
    pmk_plan_options options = {.unavailable_registers = filters, .unavailable_register_count = 1};
    pmk_register_info info = {.size = sizeof info};
    assert_int_equal(make("ruled::RED", options), PMK_OK);
    assert_int_equal(pmk_register_get(plan, 0, 1, &info), PMK_OK);
    assert_string_equal(info.name, "FILTER_B");
    options.unavailable_register_count = 2;
    assert_int_equal(make("ruled::RED", options), PMK_ERR_NO_FIT);
    assert_non_null(strstr(error.message, "a register that it needs is unavailable"));
    assert_int_equal(make("ruled::ANY", options), PMK_OK);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    assert_int_equal(make("", usual), PMK_ERR_ARGUMENT);
    assert_int_equal(make("plain::ANY", (pmk_plan_options){.flags = 1 << 20}), PMK_ERR_ARGUMENT);
    assert_int_equal(
        make("plain::ANY", (pmk_plan_options){.flags = PMK_PLAN_SMT_ON | PMK_PLAN_SMT_OFF}),
        PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_plan_new(context, events, SIZE_MAX, NULL, &plan, NULL), PMK_ERR_LIMIT);
    assert_int_equal(pmk_plan_new(NULL, events, 1, NULL, &plan, NULL), PMK_ERR_ARGUMENT);
    events[0].pmu = INT32_MAX;
    assert_int_equal(pmk_plan_new(context, events, 1, NULL, &plan, NULL), PMK_ERR_ARGUMENT);
    assert_null(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_with_no_schedule_follows_its_lists),
        cmocka_unit_test(an_event_moves_to_its_other_code),
        cmocka_unit_test(one_event_of_a_set_takes_its_anchor),
        cmocka_unit_test(groups_stay_together_and_software_follows),
        cmocka_unit_test(unavailable_counters_are_left_alone),
        cmocka_unit_test(unavailable_registers_are_left_alone),
        cmocka_unit_test(one_pass_names_a_smallest_conflict),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
