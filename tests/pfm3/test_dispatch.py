"""Dispatch where no recording reaches: current CPUs, any range, and the command's view."""

import random

import libpfm3 as pfm
import pytest
from pfm3_rules import watched
from support import BUILD, pmukit, pmukit_json, run

ZEN3, SKYLAKE = "AuthenticAMD-25-1-1", "GenuineIntel-6-5E-3"
CURRENT = [ZEN3, SKYLAKE, "AuthenticAMD-16-2-0", "AuthenticAMD-21-1-0", "AuthenticAMD-23-1-0"]
CURRENT += ["AuthenticAMD-25-61-2", "AuthenticAMD-26-2-0", "AuthenticAMD-40-0-0"]
CURRENT += [f"GenuineIntel-6-{model}-0" for model in "F 1A 37 3F 6A 8F 97 AA AD AF BD FE".split()]


def on(cpuid):
    assert pfm.initialize(PMUKIT_CPUID=cpuid) == 0


def addresses(answer):
    assert answer["rc"] == 0
    return [(address, value) for _, address, value, _ in answer["pmcs"]]


@pytest.mark.parametrize("cpuid", CURRENT)
def test_a_current_cpu_counts_cycles_and_instructions(cpuid):
    on(cpuid)
    intel = cpuid.startswith("Genuine")
    assert pfm.get("pfm_get_pmu_type") == (62 if intel else 16)
    events = [pfm.get(f"pfm_get_{it}_event", kind=pfm.Event) for it in ("cycle", "inst_retired")]
    pmcs = pfm.values(pfm.dispatch(events))
    assert [value for _, value in pmcs[:2]] == [0x51003C if intel else 0x510076, 0x5100C0]
    assert {number for number, _ in pmcs} <= set(pfm.numbers("pfm_get_impl_pmcs"))


def test_zen_parameters_and_paired_counters():
    on(ZEN3)
    counter = {"pfp_amd64_counters[0].cnt_mask": 200, "pfp_amd64_counters[0].flags": 0x7}
    answer = pfm.dispatch(["RETIRED_INSTRUCTIONS"], "amd64", counter, unavail=[0])
    assert addresses(answer) == [(0xC0010202, 0x100_C8D500C0)]
    assert answer["pmds"] == [[1, 0xC0010203, 1]]
    pair = pfm.dispatch(["RETIRED_SSE_AVX_FLOPS:ANY", "RETIRED_INSTRUCTIONS"])
    assert [number for number, _ in pfm.values(pair)] == [0, 2, 1]
    assert pfm.numbers("pfm_get_event_counters", pfm.find("RETIRED_SSE_AVX_FLOPS:ANY").event) == [
        0,
        2,
        4,
    ]
    assert pfm.dispatch([], "amd64", {"flags": 1}, model_out=True)["rc"] == pfm.NOTSUPP


def test_an_event_leaves_an_unavailable_offcore_register():
    on(SKYLAKE)
    reads, writes = (f"OFFCORE_RESPONSE_0:DMND_{it}:ANY_RESPONSE" for it in ("DATA_RD", "RFO"))
    first, second = 33, 34
    assert dict(addresses(pfm.dispatch([reads], unavail=[second])))[0x1A6] == 0x10001
    moved = dict(addresses(pfm.dispatch([reads], unavail=[first])))
    assert moved == {0x186: 0x5101BB, 0x38F: 1, 0x1A7: 0x10001}
    assert pfm.dispatch([reads, writes], unavail=[first])["rc"] == pfm.NOASSIGN
    assert pfm.dispatch([reads], unavail=[first, second])["rc"] == pfm.NOASSIGN


def test_intel_fixed_counters_and_shared_registers():
    on(SKYLAKE)
    assert pfm.numbers("pfm_get_impl_counters") == [0, 1, 2, 3, 16, 17, 18]
    offcore = "OFFCORE_RESPONSE_0:{}:ANY_RESPONSE"
    events = [offcore.format("DMND_DATA_RD"), offcore.format("DMND_RFO"), "UNHALTED_CORE_CYCLES"]
    answer = pfm.dispatch(events, unavail=[2, 3])
    assert addresses(answer)[:3] == [(0x186, 0x5101B7), (0x187, 0x5101BB), (0x38D, 0xA0)]
    assert dict(addresses(answer)[3:]) == {0x38F: 0x2_00000003, 0x1A6: 0x10001, 0x1A7: 0x10002}
    assert answer["pmds"][2] == [17, 0x30A, 0x40000001]
    assert pfm.dispatch(events, unavail=[2, 3, 17])["rc"] == pfm.NOASSIGN
    assert bytes(pfm.find("br_inst_retired.near_call")) == bytes(
        pfm.find("BR_INST_RETIRED:NEAR_CALL")
    )
    threshold = {"pfp_amd64_counters[0].cnt_mask": 2}
    assert pfm.values(pfm.dispatch(["UOPS_ISSUED:ANY"], "amd64", threshold))[0] == (0, 0x251010E)
    assert pfm.dispatch(["UOPS_ISSUED:STALL_CYCLES"], "amd64", threshold)["rc"] == pfm.FEATCOMB


def test_itanium_defects_are_put_right():
    pfm.select("itanium")
    assert pfm.values(pfm.dispatch(["BRANCH_EVENT"])) == [(4, 0x1128), (12, 0xFF88)]
    assert pfm.dispatch(["DATA_EAR_CACHE_LAT4", "DATA_EAR_TLB_SW"])["rc"] == pfm.FEATCOMB
    pfm.select("itanium2")
    answer = pfm.dispatch(["L2_OZQ_ACQUIRE", "L2_IFET_CANCELS_BYPASS"])
    assert pfm.values(answer) == [(5, 0xA228), (4, 0x2A128)]


def dispatch_ranges(prefix, side, bounds):
    path = f"pfp_{prefix}_{side}"
    parameters = {f"{path}.rr_used": 1}
    for i, (start, end) in enumerate(bounds):
        parameters |= {
            f"{path}.rr_limits[{i}].rr_start": start,
            f"{path}.rr_limits[{i}].rr_end": end,
        }
    return pfm.dispatch(["LOADS_RETIRED"], prefix, parameters, model_out=True)


@pytest.mark.parametrize("side", ["irange", "drange"])
def test_every_range_is_watched_and_its_excess_is_true(side):
    pfm.select("itanium")
    chance, step, covered = random.Random(side), 16 if side == "irange" else 1, 0
    for _ in range(1500):
        bounds = []
        for region in range(chance.randint(1, 3)):
            unit = step << chance.randrange(30)
            start = (region << 61) + chance.randrange(64) * unit
            bounds.append((start, start + chance.randint(1, 1 << chance.randrange(7)) * unit))
        answer = dispatch_ranges("ita", side, bounds)
        if answer["rc"]:
            assert len(bounds) > 1 and answer["rc"] == (-16 if side == "irange" else -18)
            continue
        covered += 1
        for (start, end), (before, after) in zip(bounds, answer[side]["rr_infos"]):
            assert watched(answer[side], start - before, end + after)
            assert not watched(answer[side], start - before - 1, end), bounds
            assert not watched(answer[side], start, end + after + 1), bounds
    assert covered > 700


def test_a_range_too_wide_for_the_masks_is_refused():
    pfm.select("itanium2")
    for side in ("irange", "drange"):
        assert dispatch_ranges("ita2", side, [(16, 2**64 - 16)])["rc"] == pfm.IRRTOOBIG


def test_example_and_tracing():
    example = [BUILD / "examples" / "libpfm3_dispatch", "l1d_reads_set0"]
    result = run(*example, env={"LIBPFM_FORCE_PMU": 3})
    assert result.stdout == "itanium2\nPMC5 at 0x5 = 0xc228, then PMD5 counts L1D_READS_SET0\n"
    assert result.stderr == ""
    assert (
        run(*example, env={"LIBPFM_FORCE_PMU": 3, "LIBPFM_VERBOSE": 1}).stderr == "[PMC5=0xc228]\n"
    )
    refused = run(*example, "L1D_READS_SET1", env={"LIBPFM_FORCE_PMU": 3, "LIBPFM_DEBUG": 1})
    assert refused.returncode == 1 and "the L1 event set" in refused.stderr


def test_the_command_encodes_itanium_events():
    assert "L2_REFERENCES" in pmukit("list", "--pmu", "itanium2").stdout
    events = ["CPU_CYCLES:ring1:thres=2", "DATA_EAR_TLB_ALL:u"]
    codes = [it["codes"] for it in pmukit_json("encode", "--pmu", "itanium2", *events)]
    assert codes == [["0x201222"], ["0xc828", "0xe0088"]]


@pytest.mark.parametrize(
    ("model", "events", "passes"),
    [
        ("itanium", "DATA_EAR_CACHE_LAT4 DATA_EAR_CACHE_LAT8", 2),
        ("itanium", "DATA_EAR_CACHE_LAT4:u DATA_EAR_CACHE_LAT4:k DATA_EAR_EVENTS BRANCH_EVENT", 1),
        ("itanium2", "L1D_READS_SET0 L1D_READS_SET1 L2_REFERENCES L2_SYNTH_PROBE", 2),
        ("itanium2", "BRANCH_EVENT DATA_EAR_ALAT", 2),
        ("itanium2", "BRANCH_EVENT DATA_EAR_CACHE_LAT4", 1),
        ("montecito", "L2D_REFERENCES_ALL L2D_OZQ_ACQUIRE ER_REJECT_ALL_L1_REQ", 1),
        ("montecito", "L2D_REFERENCES_ALL L2D_OZQ_ACQUIRE L2D_OZQ_FULL_THIS", 2),
    ],
)
def test_the_command_plans_itanium_events(model, events, passes):
    assert len(pmukit_json("plan", "--pmu", model, *events.split())["passes"]) == passes


@pytest.mark.parametrize(
    ("number", "event", "select", "counters"),
    [
        (34, "LAST_LEVEL_CACHE_MISSES", 0x51412E, 2),
        (36, "L1D_REPL", 0x510F45, 5),
        (39, "ICACHE:MISSES", 0x510280, 5),
        (40, "L2_RQSTS:MISS", 0x51AA24, 7),
        (41, "L2_RQSTS:MISS", 0x51AA24, 7),
        (63, "LLC_MISSES", 0x51412E, None),
    ],
)
def test_a_forced_intel_type_has_that_cpus_events(number, event, select, counters):
    assert pfm.initialize(LIBPFM_FORCE_PMU=str(number)) == 0
    assert pfm.get("pfm_get_pmu_type") == number
    assert counters in (None, pfm.get("pfm_get_num_counters"))
    assert addresses(pfm.dispatch([event]))[0] == (0x186, select)
    assert pfm.dispatch([event], "amd64", {"flags": 0})["rc"] == pfm.NOTSUPP


def test_a_forced_family_takes_this_cpus_variant():
    event = "OFFCORE_RESPONSE_0:DMND_RFO:REMOTE_DRAM"
    for cpuid, response in (("GenuineIntel-6-2C-2", 0x2002), (SKYLAKE, 0x4002)):
        assert pfm.initialize(LIBPFM_FORCE_PMU="41", PMUKIT_CPUID=cpuid) == 0
        assert dict(addresses(pfm.dispatch([event])))[0x1A6] == response


def test_a_pentium_4_event_gets_a_cccr_and_an_escr():
    assert pfm.initialize(LIBPFM_FORCE_PMU="33") == 0
    assert pfm.numbers("pfm_get_impl_counters") == list(range(18))
    answer = pfm.dispatch(["instr_retired:NBOGUSNTAG"], unavail=range(12, 16))
    assert addresses(answer) == [(0x370, 0x39000), (0x3B8, 0x4000205)]
    assert answer["pmds"] == [[16, 0x310, 16]]
    first_escr = answer["pmcs"][1][0]
    moved = pfm.dispatch(["instr_retired:NBOGUSNTAG"], unavail=[first_escr])
    assert [address for address, _ in addresses(moved)] == [0x36E, 0x3B9]
    replays = dict(addresses(pfm.dispatch(["replay_event:L2_LD_MISS"])))
    assert (replays[0x3F1], replays[0x3F2]) == (0x1000002, 1)
