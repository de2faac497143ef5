/* The arithmetic of counting, for readings that no machine at hand gives. */
#include "count/estimate.h"
#include "unit.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <string.h>

enum { CPU = -1 };

static pmk_value estimate(struct pmk_slot first, struct pmk_slot second)
{
    pmk_value value = {0};
    pmk_estimate(&value, (const struct pmk_slot *[]){&first, &second}, 2, NULL, 0);
    return value;
}

static struct pmk_slot slot(int thread, uint64_t raw, uint64_t enabled_ns, uint64_t running_ns)
{
    return (struct pmk_slot){.thread = thread, .now = {raw, enabled_ns, running_ns}};
}

static void core_types_add_up_unscaled(void **state)
{
    (void)state;
    pmk_value value = estimate(slot(0, 900, 1000, 300), slot(0, 70, 1000, 700));
    assert_int_equal(value.count, 970);
    assert_int_equal(value.flags, 0);
    assert_int_equal(value.enabled_ns, 1000);
    assert_int_equal(estimate(slot(0, 900, 1000, 1000), slot(0, 0, 1000, 0)).count, 900);
}

static void core_types_are_scaled_only_for_waiting(void **state)
{
    (void)state;
    pmk_value value = estimate(slot(0, 400, 1000, 150), slot(0, 100, 1000, 350));
    assert_int_equal(value.count, 1000);
    assert_int_equal(value.raw, 500);
    /* The 500 ns of waiting would have given 1333 events on one core type, and 143 on the other. */
    assert_int_equal(value.flags, PMK_VALUE_SCALED | PMK_VALUE_UNCERTAIN);
    assert_int_equal(pmk_value_margin(&value), 1333 - 500);
}

static void clocks_tell_on_which_core_type_it_waited(void **state)
{
    (void)state;
    struct pmk_slot big = slot(0, 400, 1000, 150), small = slot(0, 100, 1000, 350);
    big.clock = &(struct pmk_clock){.now_ns = 650};
    small.clock = &(struct pmk_clock){.now_ns = 350};
    pmk_value value = estimate(big, small);
    assert_int_equal(value.count, 1733 + 100);
    assert_int_equal(value.flags, PMK_VALUE_SCALED);
}

static void parts_add_up_though_one_never_ran(void **state)
{
    (void)state;
    struct pmk_slot ran = slot(CPU, 100, 1000, 300), starved = slot(CPU, 0, 500, 0);
    starved.part = 1;
    pmk_value total = {0}, parts[2] = {{.state = PMK_VALUE_ABSENT}, {.state = PMK_VALUE_ABSENT}};
    pmk_estimate(&total, (const struct pmk_slot *[]){&ran, &starved}, 2, parts, 1);
    assert_int_equal(parts[0].count, 333);
    assert_int_equal(parts[1].state, PMK_VALUE_NOT_COUNTED);
    assert_int_equal(total.count, 500);
    assert_int_equal(pmk_value_margin(&total), 167);
    pmk_value_add(&parts[0], &parts[1]);
    assert_int_equal(parts[0].count, total.count);
    assert_int_equal(parts[0].flags, PMK_VALUE_SCALED | PMK_VALUE_UNCERTAIN);
}

static void a_difference_survives_an_estimate_that_shrinks(void **state)
{
    (void)state;
    pmk_value earlier = estimate(slot(CPU, 900, 1000, 100), slot(CPU, 0, 0, 0));
    pmk_value later = estimate(slot(CPU, 910, 2000, 600), slot(CPU, 0, 0, 0));
    assert_true(later.count < earlier.count);
    pmk_value gain = pmk_value_difference(&later, &earlier);
    assert_int_equal(gain.count, 20);
    assert_int_equal(gain.raw, 10);
    assert_int_equal(gain.flags, PMK_VALUE_SCALED);
    assert_int_equal(pmk_value_difference(&later, &later).state, PMK_VALUE_NOT_COUNTED);
    assert_int_equal(pmk_value_difference(&earlier, &later).count, 0);
}

static void each_cpu_is_scaled_by_its_own_times(void **state)
{
    (void)state;
    assert_int_equal(estimate(slot(CPU, 100, 1000, 250), slot(CPU, 7, 1000, 1000)).count, 407);
    assert_int_equal(estimate(slot(CPU, 0, 1000, 0), slot(CPU, 0, 1000, 0)).state,
                     PMK_VALUE_NOT_COUNTED);
}

static void a_count_survives_times_that_step_back(void **state)
{
    (void)state;
    struct pmk_slot erratic = slot(CPU, 50, 0, 0);
    erratic.base = (struct pmk_reading){8, 1000, 1000};
    pmk_value value = estimate(erratic, slot(CPU, 0, 0, 0));
    assert_int_equal(value.state, PMK_VALUE_COUNTED);
    assert_int_equal(value.count, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(core_types_add_up_unscaled),
        cmocka_unit_test(core_types_are_scaled_only_for_waiting),
        cmocka_unit_test(clocks_tell_on_which_core_type_it_waited),
        cmocka_unit_test(parts_add_up_though_one_never_ran),
        cmocka_unit_test(a_difference_survives_an_estimate_that_shrinks),
        cmocka_unit_test(each_cpu_is_scaled_by_its_own_times),
        cmocka_unit_test(a_count_survives_times_that_step_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
#include <stdio.h>

int main(void)
{
    puts("skipped: counting needs Linux");
    return 0;
}
#endif
