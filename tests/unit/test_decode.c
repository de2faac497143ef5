/* The decoder's API: its arguments, its output, and reading a perf_event_attr. */
#include "unit.h"

#include <pmukit/pmukit.h>
#include <string.h>
#ifdef __linux__
#include <linux/perf_event.h>
#endif

static int open_skylake(void **state)
{
    pmk_context_options options = {.size = sizeof options,
                                   .pmu = "skl",
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    return pmk_context_new(&options, (pmk_context **)state, NULL);
}

static int close_context(void **state)
{
    pmk_context_free(*state);
    return 0;
}

static void a_small_array_gets_the_best(void **state)
{
    uint64_t code = 0x1d3010e;
    pmk_decoding all[8], one[2] = {[1].cost = 77};
    size_t count, kept;
    assert_int_equal(pmk_decode(*state, &code, 1, NULL, all, 8, &count, NULL), PMK_OK);
    assert_in_range(count, 2, 8);
    for (size_t i = 1; i < count; i++)
        assert_true(all[i - 1].cost <= all[i].cost);
    assert_int_equal(pmk_decode(*state, &code, 1, NULL, one, 1, &kept, NULL), PMK_OK);
    assert_int_equal(kept, 1);
    assert_string_equal(one[0].encoding.name, all[0].encoding.name);
    assert_int_equal(one[1].cost, 77);
}

static void a_refusal_writes_nothing(void **state)
{
    uint64_t code = 0x5b3f24;
    pmk_decoding decoding = {.cost = 77, .encoding.name = "kept"};
    pmk_error error;
    size_t count = 9;
    assert_int_equal(pmk_decode(*state, &code, 1, NULL, &decoding, 1, &count, &error),
                     PMK_ERR_UNKNOWN_EVENT);
    assert_int_equal(count, 9);
    assert_int_equal(decoding.cost, 77);
    assert_string_equal(decoding.encoding.name, "kept");
    assert_non_null(strstr(error.hint, "L2_RQSTS:MISS"));
}

static void bad_arguments_are_refused(void **state)
{
    uint64_t codes[PMK_MAX_CODES + 1] = {0x533f24};
    pmk_decode_options flags = {sizeof flags, .flags = 1 << 9}, pmu = {sizeof pmu, .pmu = "nope"};
    pmk_decoding it;
    size_t count;
    assert_int_equal(pmk_decode(NULL, codes, 1, NULL, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, NULL, 1, NULL, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, codes, 0, NULL, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, codes, 5, NULL, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, codes, 1, NULL, &it, 0, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, codes, 1, &flags, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_decode(*state, codes, 1, &pmu, &it, 1, &count, NULL), PMK_ERR_UNKNOWN_PMU);
    assert_int_equal(pmk_decode_perf(*state, NULL, NULL, &it, 1, &count, NULL), PMK_ERR_ARGUMENT);
}

static void linuxs_own_struct_is_read(void **state)
{
#ifdef __linux__
    struct perf_event_attr attr = {
        .type = PERF_TYPE_RAW,
        .config = 0x1cd,
        .config1 = 50,
        .sample_freq = 4000,
        .freq = 1,
        .disabled = 1,
        .precise_ip = 2,
        .exclude_kernel = 1,
        .exclude_guest = 1,
    };
    pmk_perf perf;
    pmk_decoding it;
    size_t count;
    assert_int_equal(pmk_perf_from_attr(&attr, PERF_ATTR_SIZE_VER0 - 1, &perf), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_perf_from_attr(&attr, sizeof attr, &perf), PMK_OK);
    assert_int_equal(pmk_decode_perf(*state, &perf, NULL, &it, 1, &count, NULL), PMK_OK);
    assert_string_equal(it.encoding.name,
                        "skl::MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=50:u=1:k=0:freq=4000:precise=2");
#else
    (void)state;
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_array_gets_the_best),
        cmocka_unit_test(a_refusal_writes_nothing),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(linuxs_own_struct_is_read),
    };
    return cmocka_run_group_tests(tests, open_skylake, close_context);
}
