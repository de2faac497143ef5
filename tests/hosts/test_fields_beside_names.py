"""PMU/NAME,FIELD=N/: the field takes the place of our defaults, of which perf knows nothing."""

import pytest
from support import pmukit, pmukit_json

SKX, BDX, SPR = (f"GenuineIntel-6-{model}" for model in ("55-4", "4F", "8F"))


@pytest.mark.parametrize(
    ("cpu", "event", "config", "config1"),
    [
        (SKX, "cha/unc_cha_tor_inserts.ia_miss/", 0x2135, 0x3B << 32),
        (SKX, "cha/unc_cha_tor_inserts.ia_miss,config1=0x4043300000000/", 0x2135, 0x40433 << 32),
        (SKX, "cha/filter_opc0=0x202,unc_cha_tor_inserts.ia_miss/", 0x2135, 0x40433 << 32),
        (SKX, "cpu/l2_rqsts,umask=0x3f/", 0x3F24, 0),
        (SKX, "cpu/uops_issued,cmask=1/", 0x100010E, 0),
        (SKX, "cpu/uops_issued.any:c=2,cmask=2/", 0x200010E, 0),
        (SKX, "cpu/uops_issued.any:c=2,config=0x800000/", 0x280010E, 0),
        (SKX, "cpu/offcore_response_0,offcore_rsp=0x10001/", 0x1B7, 0x10001),
        (SKX, "cpu/mem_trans_retired.load_latency,ldlat=32/", 0x1CD, 32),
        (BDX, "cbox/unc_c_llc_lookup.any,filter_state=1/", 0x1134, 1 << 17),
        (BDX, "cbox/unc_c_llc_lookup.any,edge/", 0x41134, 0x7F << 17),
        (BDX, "cbox/unc_c_tor_inserts.miss_opcode,filter_opc=0x182/", 0x335, 0x182 << 52),
        (BDX, "pcu/unc_p_freq_band0_cycles,filter_band0=12/", 0xB, 12),
        (SPR, "uncore_cha_0/event=0x35,umask=0xc817fe01/", 0xC817FE00000135, 0),
        (SPR, "cpu/name='A:request=B,C',event=0xb7/", 0xB7, 0),
    ],
)
def test_bits(cpu, event, config, config1):
    perf = pmukit_json("encode", "--cpuid", cpu, event)[0]["perf"]
    assert (int(perf["config"], 16), int(perf["config1"], 16)) == (config, config1)


@pytest.mark.parametrize(
    ("cpu", "event", "words"),
    [
        (SKX, "cpu/mem_load_retired,cmask=1/", "needs a unit mask"),
        (SKX, "cpu/offcore_response,offcore_rsp=0x10001/", "needs a unit mask"),
        (BDX, "cbox/unc_c_tor_inserts.miss_opcode,filter_nid=1/", "OPC_RFO"),
        (BDX, "pcu/unc_p_freq_band0_cycles,filter_band1=12/", "the filter ff"),
        (SPR, "power/energy-pkg/", "host --record"),
        ("GenuineIntel-18-99", "topdown-retiring", "host --record"),
        (SKX, "cpu/uops_issued.any:c=2,cmask=1/", "c already has another value"),
        (SKX, "cpu/cmask=0,uops_issued.any:c2/", "c already has another value"),
        (SKX, "cpu/uops_issued.any:i=0,inv/", "i already has another value"),
        (SKX, "cpu/uops_issued.any:c=2,config=0x1000000/", "c already has another value"),
    ],
)
def test_refusals(cpu, event, words):
    result = pmukit("encode", "--cpuid", cpu, event)
    assert result.returncode == 1 and words in result.stderr
