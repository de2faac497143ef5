/* pmk_check_bits() on CPUs that the x86 rig lacks. The expectations are from Linux's source. */
#include "unit.h"

#include <pmukit/pmukit.h>
#include <string.h>

static pmk_status check(const char *cpu, const char *text, pmk_encoding *encoding, pmk_error *error)
{
    pmk_context_options options = {.size = sizeof options,
                                   .cpuid = cpu,
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    pmk_context *context;
    assert_int_equal(pmk_context_new(&options, &context, error), PMK_OK);
    if (pmk_encode(context, text, NULL, encoding, error))
        fail_msg("%s on %s: %s", text, cpu, error->message);
    pmk_status status = pmk_check_bits(context, encoding, error);
    pmk_context_free(context);
    return status;
}

static void test_a_dropped_bit_is_named(void **state)
{
    static const char *const cases[][3] = {
        {"jaketown", "UNC_P_CORE2_TRANSITION_CYCLES", "ext_sel (config:21) on uncore_pcu"},
        {"jaketown", "UNC_U_RACU_REQUESTS.COUNT", "ext_sel"},
        {"jaketown", "UNC_C_LLC_LOOKUP:ANY", "filter_state"},
        {"ivytown", "UNC_P_PKG_C_STATE_RESIDENCY_C6_CYCLES", "ext_sel"},
        {"ivytown", "uncore_imc/event=4,umask=3,inv=1,thresh=1/", "inv (config:23)"},
        {"haswellx", "UNC_C_LLC_LOOKUP.NID:nf=1", "filter_nid"},
        {"broadwellx", "UNC_C_LLC_LOOKUP.NID:nf=1", "filter_nid"},
        {"haswellx", "UNC_U_EVENT_MSG.DOORBELL_RCVD:t=32", "thresh (config:29)"},
        {"haswellx", "uncore_pcu/event=0xc,filter_band1=20/", "filter_band1"},
        {"haswellx", "uncore_cbox/event=0,filter_tid=3/", "filter_tid"},
        {"knl", "UNC_H_TOR_INSERTS.IRQ", "(config1:36)"},
        {"knl", "uncore_cha/event=0x35,umask=0x31,filter1=0x2a/", "would set"},
        {"skx", "UNC_UPI_TxL_HDR_MATCH.DATA_HDR", "umask_ext (config:35)"},
        {"skx", "UNC_CHA_UPI_CREDIT_OCCUPANCY.VN0_AD_REQ:link=1", "filter_link"},
        {"skx", "UNC_C_LLC_LOOKUP:DATA_READ:WRITE", "filter_state"},
        {"icx", "UNC_M2M_IMC_READS.ALL", "umask_ext"},
        {"icx", "UNC_UPI_TxL_BASIC_HDR_MATCH.NCB_OPC", "umask_ext"},
        {"spr", "cpu/event=0xc0,offcore_rsp=1/", "offcore_rsp (config1:0)"},
        {"spr", "r5100c0", "add the modifier u"},
        {"spr", "r5200c0", "add the modifier k"},
        {"zen4", "amd_l3/event=4,umask=0xff,coreid=2/", "coreid"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pmk_encoding encoding;
        pmk_error error = {0};
        pmk_status status = check(cases[i][0], cases[i][1], &encoding, &error);
        if (status != PMK_ERR_UNSUPPORTED ||
            (!strstr(error.message, cases[i][2]) && !strstr(error.hint, cases[i][2])))
            fail_msg("%s on %s: \"%s\"", cases[i][1], cases[i][0], error.message);
    }
}

static void test_what_linux_programs_passes(void **state)
{
    static const char *const cases[][2] = {
        {"jaketown", "UNC_Q_RxL_OCCUPANCY_NDR"},
        {"jaketown", "UNC_P_FREQ_BAND3_CYCLES:ff=20"},
        {"ivytown", "UNC_C_LLC_LOOKUP.NID:nf=1"},
        {"haswellx", "UNC_U_EVENT_MSG.DOORBELL_RCVD:t=31"},
        {"haswellx", "UNC_C_TOR_INSERTS:OPCODE:OPC_ITOM:tid=0x3e"},
        {"skx", "UNC_C_LLC_LOOKUP:DATA_READ:WRITE:tid=1"},
        {"spr", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD:tid=5"},
        {"spr", "OCR.DEMAND_DATA_RD.ANY_RESPONSE"},
        {"spr", "FRONTEND_RETIRED.DSB_MISS"},
        {"spr", "r5300c0"},
        {"spr", "r5100c0:u"},
        {"spr", "L1-dcache-load-misses"},
        {"zen4", "amd_l3/event=4,umask=0xff,coreid=2,threadmask=1/"},
        {"mips:74k", "WBB_25_50_FULL"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pmk_encoding encoding;
        pmk_error error;
        if (check(cases[i][0], cases[i][1], &encoding, &error))
            fail_msg("%s on %s: %s", cases[i][1], cases[i][0], error.message);
    }
}

static void test_other_bits_make_linux_do_the_right_thing(void **state)
{
    pmk_encoding it;
    pmk_error error;
    (void)state;
    assert_int_equal(check("haswellx", "UNC_P_FREQ_BAND2_CYCLES:ff=20:e", &it, &error), PMK_OK);
    assert_true(it.codes[0] == 0x4000d && it.codes[1] == 20 << 16);
    assert_true(it.perf.config == 0x4000b && it.perf.config1 == 20);
    assert_int_equal(check("ivytown", "UNC_P_FREQ_BAND2_CYCLES:ff=20", &it, &error), PMK_OK);
    assert_true(it.perf.config == 0xd && it.perf.config1 == 20 << 16);
}

static void test_the_filters_have_linuxs_bits(void **state)
{
    static const struct {
        const char *cpu, *text;
        uint64_t config, config1;
    } cases[] = {
        {"skx", "UNC_C_LLC_LOOKUP:DATA_READ", 0x334, 0xffULL << 17},
        {"jaketown", "UNC_C_CLOCKTICKS:tid=0x1f", 1 << 19, 0x1f},
        {"broadwellx", "UNC_C_CLOCKTICKS:tid=0x3e", 1 << 19, 0x3e},
        {"broadwellx", "UNC_C_CLOCKTICKS:tid=0", 1 << 19, 0},
        {"broadwellx", "cbox/event=0,tid_en=1,filter_tid=0x3e/", 1 << 19, 0x3e},
        {"icx", "UNC_CHA_CLOCKTICKS:tid=0x1ff", 1 << 19, 0x1ff},
        {"spr", "UNC_CHA_CLOCKTICKS:tid=0x3ff", 0x10001, 0x3ff},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pmk_encoding it, again;
        pmk_error error;
        assert_int_equal(check(cases[i].cpu, cases[i].text, &it, &error), PMK_OK);
        assert_int_equal(it.perf.config, cases[i].config);
        assert_int_equal(it.perf.config1, cases[i].config1);
        assert_int_equal(check(cases[i].cpu, it.name, &again, &error), PMK_OK);
        assert_true(again.perf.config == it.perf.config && again.perf.config1 == it.perf.config1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_dropped_bit_is_named),
        cmocka_unit_test(test_what_linux_programs_passes),
        cmocka_unit_test(test_other_bits_make_linux_do_the_right_thing),
        cmocka_unit_test(test_the_filters_have_linuxs_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
