"""The events that the vendors' formulas name, which must encode with a CPU's identity alone."""

import sys

import pytest
from hosts import machines
from support import BUILD, FOREIGN, ROOT, pmukit, pmukit_json, run

SKX, BDX, IVT, ICX, SPR, GNR, ADL, LNL = (
    ("--cpuid", f"GenuineIntel-6-{model}")
    for model in ("55-4", "4F", "3E", "6A", "8F", "AD", "97", "BD")
)


def on(machine):
    return "--host", machines.folder(machine)


def words(options, event):
    """Linux's two words for each box or type of core."""
    perfs = (it["perf"] for it in pmukit_json("encode", *options, event))
    return {(int(it["config"], 16), int(it["config1"], 16)) for it in perfs}


@pytest.mark.parametrize(
    ("options", "event", "config", "config1"),
    [
        (ICX, "PERF_METRICS.BAD_SPECULATION", 0x8100, 0),
        (ICX, "TOPDOWN.SLOTS:perf_metrics", 0x400, 0),
        (ICX, "slots", 0x400, 0),
        (SPR, "topdown-mem-bound:u", 0x8700, 0),
        (SPR, "cpu/topdown-retiring/", 0x8000, 0),
        (ADL, "cpu_core/PERF_METRICS.FETCH_LATENCY/", 0x8600, 0),
        (LNL, "topdown-heavy-ops", 0x8400, 0),
        (LNL, "cpu_core/slots/", 0x400, 0),
        (LNL, "cpu_core/IDQ.DSB_UOPS:c8:i1:eq1/", 0x1008800879, 0),
        (LNL, "cpu_core/FP_ARITH_OPS_RETIRED.VECTOR:u0x30/", 0x30C7, 0),
        (SKX, "FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE:u0xfc", 0xFCC7, 0),
        (SPR, "OCR.DEMAND_RFO.L3_MISS:ocr_msr_val=0x103b800002", 0x12A, 0x103B800002),
        (BDX, "UNC_C_TOR_OCCUPANCY.MISS_OPCODE:opc=0x182:c1", 0x1000336, 0x182 << 52),
        (BDX, "UNC_C_TOR_INSERTS.OPCODE:opc=0x1c8:tid=0x3e", 0x80135, 0x1C8 << 52 | 0x3E),
        (IVT, "UNC_C_TOR_INSERTS.MISS_OPCODE:opc=0x182", 0x335, 0x182 << 52),
        (SKX, "UNC_CHA_TOR_INSERTS.IA_MISS:filter1=0x40432", 0x2135, 0x40432 << 32),
        (SPR, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD:c1", 0xC817FE01000136, 0),
        (SKX, "TSC", 0, 0),
    ],
)
def test_bits(options, event, config, config1):
    assert words(options, event) == {(config, config1)}
    first = pmukit_json("encode", *options, event)[0]
    assert words(options, first["event"]) == {(config, config1)}


def test_on_a_real_machine_sysfs_gives_the_kernels_names():
    for name in "topdown-retiring", "perf::topdown-retiring":
        assert words(on("alder-lake"), name) == {(0x8000, 0), (0xC2, 0)}
    assert len(pmukit_json("encode", *on("alder-lake"), "slots")) == 1
    for name in "cpu_atom/slots/", "cpu_atom::slots":
        assert pmukit("encode", *on("alder-lake"), name).returncode == 1
    (tsc,) = pmukit_json("encode", *on("skylake-x"), "TSC")
    assert (tsc["pmu"], tsc["perf"]["type"]) == ("msr", 10)


@pytest.mark.parametrize(
    ("options", "event", "config", "microjoules"),
    [
        (SKX, "FREERUN_PKG_ENERGY_STATUS", 2, 61),
        (SKX, "FREERUN_DRAM_ENERGY_STATUS", 3, 15.6),
        (IVT, "FREERUN_PKG_ENERGY_STATUS", 2, 15.6),
        (on("alder-lake"), "UNC_PKG_ENERGY_STATUS", 2, 61),
    ],
)
def test_energy_is_in_the_steps_that_intels_formulas_assume(options, event, config, microjoules):
    (it,) = pmukit_json("encode", *options, event)
    assert (it["perf"]["kernel_pmu"], it["perf"]["config"]) == ("power", hex(config))
    assert it["scale"] * microjoules * 1e-6 == pytest.approx(2**-32, rel=1e-12)


def test_the_tool_events_have_perfs_numbers():
    found = pmukit_json("encode", *SKX, "duration_time,user_time,system_time")
    assert [(it["perf"]["type"], it["perf"]["config"], it["unit"]) for it in found] == [
        (0xFFFFFFFE, hex(n), "ns") for n in (1, 2, 3)
    ]
    assert found[1]["perf"]["string"] == "user_time"


def test_a_suffix_or_a_number_chooses_one_box():
    def boxes(event):
        return [it["perf"]["kernel_pmu"] for it in pmukit_json("encode", *on("skylake-x"), event)]

    assert len(boxes("UNC_CHA_CLOCKTICKS")) == 8
    assert boxes("UNC_CHA_CLOCKTICKS:one_unit") == ["uncore_cha_0"]
    assert boxes("UNC_CHA_CLOCKTICKS[3]") == boxes("UNC_CHA_CLOCKTICKS[3]:t=1") == ["uncore_cha_3"]


def test_a_retire_latency_gives_nothing_to_open():
    (it,) = pmukit_json("encode", *GNR, "MEM_LOAD_RETIRED.L3_HIT:retire_latency")
    assert (it["perf"]["type"], it["perf"]["string"]) == (None, None)
    assert it["event"].endswith(":retire_latency")


@pytest.mark.parametrize(
    ("options", "event", "message"),
    [
        (on("skylake-x"), "UNC_CHA_CLOCKTICKS[8]", "numbered 0 to 7"),
        (SKX, "L2_RQSTS.MISS[0]", "only an uncore event"),
        (SKX, "L2_RQSTS.MISS:one_unit", '"one_unit"'),
        (SKX, "L2_RQSTS.MISS:ocr_msr_val=1", '"ocr_msr_val"'),
        (SKX, "L2_RQSTS.MISS:u0x100", "fits the field"),
        (SKX, "L2_RQSTS.MISS:u0x1:u0x2", "another value"),
        (SKX, "slots", "cannot count slots"),
        (ICX, "UNC_IIO_BANDWIDTH_OUT.PART0_FREERUN", "UNC_IIO_BANDWIDTH_OUT"),
        (ICX, "PERF_METRICS.MEMORY_BOUND", '"MEMORY_BOUND"'),
        (ICX, "PERF_METRICS.RETIRING:c1", '"c1"'),
    ],
)
def test_refusals(options, event, message):
    result = pmukit("encode", *options, event)
    assert result.returncode == 1 and message in result.stderr


def test_libpfm_takes_a_bare_tsc_but_no_tool_event():
    ask = ROOT / "tests" / "pfm4" / "ask.py"
    words = BUILD / "lib" / "libpfm.so.4", "perf", "TSC", "msr::tsc", "duration_time"
    result = run(sys.executable, ask, *words, env=FOREIGN | {"PMUKIT_HOST": on("guest")[1]})
    bare, prefixed, tool = result.stdout.splitlines()
    assert bare.lower() == prefixed and not bare.startswith("!") and tool.startswith("!NOTFOUND")
