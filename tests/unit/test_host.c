/* CPU identities as text, CPU lists, and the stored form of a recording. */
#include "base/bits.h"
#include "host/facts.h"
#include "unit.h"

#include <string.h>

static void assert_identity(const char *given, const char *expected)
{
    struct pmk_host host;
    char written[PMK_IDS_TEXT_SIZE];
    assert_int_equal(pmk_host_open(&host, NULL, given, NULL, NULL), PMK_OK);
    assert_true(host.assumed);
    pmk_host_format_ids(&host, written, sizeof written);
    assert_string_equal(written, expected);
    pmk_host_close(&host);
}

static void identities_are_read_and_written_back(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"GenuineIntel-6-BA-2", "GenuineIntel-6-BA-2"},
        {" genuineintel-6-ba\r\n", "GenuineIntel-6-BA-0"},
        {"AuthenticAMD-25-61-2", "AuthenticAMD-25-61-2"},
        {"0x00000000410fd490", "0x410fd490"},
        {"0x412FD050, 0x414fd0b0", "0x412fd050+0x414fd0b0"},
        {"0x412fd050+0x412fd050", "0x412fd050"},
        {"0x000f0510", "0x000f0510"},
        {"0x004e1202", "pvr:0x004e1202"},
        {"PVR:003f0201+torrent", "pvr:0x003f0201+torrent"},
        {"IBM,3931,704,A01,3.7,002f", "IBM,3931,3.7"},
        {"0x489-0x8000000000000007-0x0", "0x489-0x8000000000000007-0x0"},
        {"sparc:Ultra3+", "sparc:ultra3+"},
        {"mips:74K", "mips:74k"},
        {"ia64:0x1f", "ia64:31"},
    };
    for (size_t i = 0; i < PMK_COUNT_OF(cases); i++) {
        assert_identity(cases[i][0], cases[i][1]);
        assert_identity(cases[i][1], cases[i][1]);
    }
}

static void the_family_is_decimal_and_the_model_hex(void **state)
{
    (void)state;
    struct pmk_host host;
    assert_int_equal(pmk_host_open(&host, NULL, "AuthenticAMD-25-61-2", NULL, NULL), PMK_OK);
    assert_int_equal(host.core_types[0].id.part[0], 0x19);
    assert_int_equal(host.core_types[0].id.part[1], 97);
    pmk_host_close(&host);
}

static void a_bad_identity_gets_advice(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"GenuineIntel-6-186", "in hex"},
        {"GenuineIntel-6", "VENDOR-FAMILY-MODEL"},
        {"GenuineIntel-6-55-4-1", "VENDOR-FAMILY-MODEL"},
        {"GenuinIntel-6-55", "GenuineIntel-6-BA-2"},
        {"0xd49", "whole MIDR"},
        {"0x410fd490+", "write it like"},
        {"0x410fd490+pvr:0x004e1202", "one architecture"},
        {"pvr:4e", "whole processor version"},
        {"IBM,z16", "machine type"},
        {"sparc:", "cpuinfo"},
        {"\033[2J", "write it like"},
    };
    for (size_t i = 0; i < PMK_COUNT_OF(cases); i++) {
        struct pmk_host host;
        pmk_error error;
        assert_int_equal(pmk_host_open(&host, NULL, cases[i][0], NULL, &error), PMK_ERR_VALUE);
        assert_non_null(strstr(error.hint, cases[i][1]));
        assert_null(strchr(error.message, '\033'));
    }
}

static void cpu_lists_are_sets(void **state)
{
    (void)state;
    struct pmk_cpu_set set;
    assert_true(pmk_cpu_set_parse("0-2,63-64,8191", &set));
    assert_int_equal(pmk_cpu_set_count(&set), 6);
    assert_int_equal(pmk_cpu_set_next(&set, 3), 63);
    assert_int_equal(pmk_cpu_set_next(&set, 65), 8191);
    assert_int_equal(pmk_cpu_set_next(&set, 8192), -1);
    assert_true(pmk_cpu_set_has(&set, 64));
    assert_false(pmk_cpu_set_has(&set, -1));
    assert_true(pmk_cpu_set_parse("", &set));
    assert_int_equal(pmk_cpu_set_count(&set), 0);
    static const char *const bad[] = {"8192", "3-1", "1,", ",1", "1-", "a", "1 2", "1-2-3"};
    for (size_t i = 0; i < PMK_COUNT_OF(bad); i++)
        assert_false(pmk_cpu_set_parse(bad[i], &set));
}

static void cpuid_and_cpuinfo_agree_on_this_machine(void **state)
{
    (void)state;
    struct pmk_host direct, from_file;
    assert_int_equal(pmk_host_open(&direct, NULL, NULL, NULL, NULL), PMK_OK);
    if (pmk_host_open(&from_file, NULL, NULL, "/proc/cpuinfo", NULL) != PMK_OK)
        skip();
    assert_int_equal(direct.core_type_count, from_file.core_type_count);
    assert_memory_equal(&direct.core_types[0].id, &from_file.core_types[0].id,
                        sizeof(struct pmk_cpu_id));
    pmk_host_close(&direct);
    pmk_host_close(&from_file);
}

static void a_recording_in_format_1_opens(void **state)
{
    (void)state;
    struct pmk_host host;
    pmk_host_info info;
    assert_int_equal(pmk_host_open(&host, TESTS_DIR "/hosts/format-1", NULL, NULL, NULL), PMK_OK);
    pmk_host_describe(&host, &info);
    assert_string_equal(info.cpuid, "GenuineIntel-6-6A-6");
    assert_int_equal(info.flags, PMK_HOST_RECORDED | PMK_HOST_GUEST | PMK_HOST_CORE_PMU);
    assert_int_equal(info.counters, 4);
    assert_int_equal(info.fixed_counters, 3);
    assert_int_equal(info.paranoid, -1);
    assert_int_equal(info.smt, PMK_HOST_UNKNOWN);
    assert_int_equal(pmk_host_pmu_type(&host, "cpu"), 4);
    assert_int_equal(pmk_host_pmu_type(&host, "msr"), -1);
    pmk_host_close(&host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identities_are_read_and_written_back),
        cmocka_unit_test(the_family_is_decimal_and_the_model_hex),
        cmocka_unit_test(a_bad_identity_gets_advice),
        cmocka_unit_test(cpu_lists_are_sets),
        cmocka_unit_test(cpuid_and_cpuinfo_agree_on_this_machine),
        cmocka_unit_test(a_recording_in_format_1_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
