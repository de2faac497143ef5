"""`pmukit encode`: the registers, the two forms of output, and each kind of refusal."""

import json
import re

import pytest
from hosts import machines
from support import pmukit, pmukit_json


def codes(pmu, event, *options):
    (encoding,) = pmukit_json("encode", "--pmu", pmu, *options, event)
    return [int(code, 16) for code in encoding["codes"]]


def refusal(*arguments):
    result = pmukit("encode", "--json", *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    error = json.loads(result.stderr.splitlines()[-1])["error"]
    start = error["start"]
    return error | {
        "span": (error["input"] or "").encode()[start : start + error["length"]].decode()
    }


def test_modifiers_set_their_fields():
    assert codes("core", "RS_UOPS_DISPATCHED:u:k:c=2:i") == [0x2D300A0]
    (encoding,) = pmukit_json("encode", "--pmu", "core", "RS_UOPS_DISPATCHED:u:k:c=2:i")
    fields = {name: int(value, 16) for name, value in encoding["registers"][0]["fields"].items()}
    expected = {"event": 0xA0, "usr": 1, "os": 1, "int": 1, "en": 1, "inv": 1, "cmask": 2}
    assert {name: value for name, value in fields.items() if value} == expected
    assert codes("slm", "LLC_MISSES:e:c=1") == [0x157412E]


@pytest.mark.parametrize(("number", "select"), [(0, 0x5301B7), (1, 0x5302B7)])
def test_offcore(number, select):
    event = f"OFFCORE_RESPONSE_{number}"
    assert codes("slm", f"{event}:DMND_DATA_RD:ANY_RESPONSE") == [select, 0x10001]
    assert codes("slm", f"{event}:ANY_REQUEST") == [select, 0x1FFFF]
    assert codes("slm", f"{event}:ANY_RFO:LLC_HITM:SNOOP_ANY") == [select, 0x3680040022]
    for umasks in ["ANY_RFO:NON_DRAM:ANY_RESPONSE", "ANY_RFO:L2_HIT:SNOOP_ANY:ANY_RESPONSE"]:
        assert refusal("--pmu", "slm", f"{event}:{umasks}")["code"] == "conflict"


def test_an_edge_that_the_event_brings_needs_no_counter_mask():
    (code,) = codes("core", "SSE_PRE_EXEC:NTA")
    assert not code >> 18 & 1
    (code,) = codes("skl", "MACHINE_CLEARS:COUNT")
    assert code >> 18 & 1


def test_plm_is_the_default_and_the_string_overrides_it():
    assert codes("skl", "L2_RQSTS:MISS", "--plm", "u") == [0x513F24]
    assert codes("skl", "L2_RQSTS:MISS:k", "--plm", "u") == [0x523F24]


def test_stable_keys():
    (encoding,) = pmukit_json("encode", "--pmu", "slm", "OFFCORE_RESPONSE_0:ANY_REQUEST:u")
    assert (encoding["pmu"], encoding["codes"]) == ("slm", ["0x5101b7", "0x1ffff"])
    expected = {"type": 4, "kernel_pmu": "cpu", "config": "0x1b7", "config1": "0x1ffff"}
    expected |= {"config2": "0x0", "exclude_kernel": True, "exclude_user": False}
    assert expected.items() <= encoding["perf"].items()
    (again,) = pmukit_json("encode", encoding["event"])
    assert again["codes"] == encoding["codes"]


def test_the_kernels_events_on_this_machine():
    clock, *caches = pmukit_json("encode", "task-clock", "L1-dcache-load-misses")
    assert (clock["perf"]["type"], clock["perf"]["config"]) == (1, "0x1")
    assert {(it["perf"]["type"], int(it["perf"]["config"], 16) % 2**32) for it in caches} == {
        (3, 0x10000)
    }


def test_people_see_each_register_in_fields():
    result = pmukit("encode", "--pmu", "slm", "OFFCORE_RESPONSE_0:ANY_REQUEST:c=3")
    rows = [line.split()[:2] for line in result.stdout.splitlines()]
    for row in ["PERFEVTSEL 0x35301b7", "event 0xb7", "cmask 0x3", "usr 1", "OFFCORE_RSP 0x1ffff"]:
        assert row.split() in rows
    assert "type=4 config=0x30001b7 config1=0x1ffff" in result.stdout


def test_each_core_type_gets_an_encoding():
    host = machines.folder("alder-lake")
    encodings = pmukit_json("encode", "--host", host, "LONGEST_LAT_CACHE.MISS")
    assert [it["perf"]["kernel_pmu"] for it in encodings] == ["cpu_core", "cpu_atom"]


def test_each_box_gets_an_encoding_and_only_its_kernel_knows_the_type():
    arguments = ["--cpuid", "GenuineIntel-6-55-4", "UNC_M_CAS_COUNT.RD"]
    boxes = pmukit_json("encode", *arguments)
    assert [it["perf"]["kernel_pmu"] for it in boxes] == [f"uncore_imc_{n}" for n in range(6)]
    assert {(it["perf"]["type"], it["perf"]["config"]) for it in boxes} == {(None, "0x304")}
    text = pmukit("encode", *arguments).stdout
    assert text.count("PMON_CTL") == 1
    assert "skx_unc_imc5" in text


def test_a_typo_is_marked():
    result = pmukit("encode", "--pmu", "skl", "L2_RQSTS:MIS")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        'error: L2_RQSTS has no unit mask "MIS"',
        "  L2_RQSTS:MIS",
        "           ^^^ did you mean MISS?",
    ]


@pytest.mark.parametrize(
    ("pmu", "event", "code", "span", "words"),
    [
        ("skl", "L2_RQST:MISS", "unknown-event", "L2_RQST", "did you mean L2_RQSTS"),
        ("skl", "L2_RQSTS_MISS", "unknown-event", "L2_RQSTS_MISS", "did you mean L2_RQSTS:MISS"),
        ("skl", "0x5301c0", "unknown-event", "0x5301c0", "pmukit decode"),
        ("skl", ":u", "unknown-event", "", "name is missing"),
        ("skl", "skll::L2_RQSTS", "unknown-pmu", "skll", "did you mean skl"),
        ("skl", "zen4::X", "unknown-pmu", "zen4", "amd64_fam19h_zen4"),
        ("skl", "L2_RQSTS::MISS", "unknown-pmu", "L2_RQSTS", "one colon"),
        ("skl", "PM_CYC", "other-model", "PM_CYC", "exists on .*power9"),
        ("skl", "L2_RQSTS:SWPF_MISS", "unknown-attribute", "SWPF_MISS", "exists on .*icl"),
        ("skl", "L2_RQSTS:MISS:inv", "unknown-attribute", "inv", r"did you mean i\?"),
        ("skl", "BR_INST_EXEC_X", "unknown-event", "BR_INST_EXEC_X", "pmukit list"),
        ("skl", "RESOURCE_STALLS:SB:", "unknown-attribute", ":", "missing after"),
        ("skl", "MEM_LOAD_RETIRED", "needs-umask", "MEM_LOAD_RETIRED", "add one of .*L1_HIT"),
        ("skl", "L2_RQSTS:MISS:REFERENCES", "conflict", "REFERENCES", "exclude each other"),
        ("skl", "L2_RQSTS:MISS:u:u=0", "already-set", "u=0", "give it once"),
        ("snb", "L1D_BLOCKS:BANK_CONFLICT_CYCLES:c=2", "already-set", "c=2", "write that out"),
        ("skl", "CYCLE_ACTIVITY:STALLS_TOTAL:c=2", "already-set", "c=2", "that leaves c free"),
        ("skl", "L2_RQSTS:MISS:c=x", "value", "c=x", "needs a number"),
        ("slm", "LLC_MISSES:c=256", "value", "c=256", "the range is 0 to 255"),
        ("slm", "LLC_MISSES:e", "needs-modifier", "e", "edge needs a counter mask of 1 or more"),
        ("hswep_unc_cbo", "UNC_C_LLC_LOOKUP:NID", "needs-modifier", "UNC_C_LLC_LOOKUP:NID", "nf="),
        ("skl", "", "syntax", "", "empty"),
        ("skl", "L2_RQSTS MISS", "syntax", " ", "no spaces"),
        ("skl", "L2_RQSTS:\u041cISS", "syntax", "\u041c", "not ASCII"),
        pytest.param("skl", "A" * 100_000, "limit", "", "longer than 4096", id="enormous"),
    ],
)
def test_each_refusal_names_its_cause_and_the_way_out(pmu, event, code, span, words):
    error = refusal("--pmu", pmu, event)
    assert (error["code"], error["span"]) == (code, span)
    assert re.search(words, f"{error['message']} {error['hint']}")


def test_a_pmu_that_the_kernel_does_not_export():
    error = refusal("--host", machines.folder("guest"), "UNC_M_CAS_COUNT.RD")
    assert error["code"] == "absent-pmu"
    assert "--pmu skx_unc_imc" in error["hint"]


def test_a_refusal_prints_no_encoding_but_every_reason():
    result = pmukit("encode", "--pmu", "skl", "task-clock,first_typo", "cycles", "second_typo")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.findall(r'named "(\w+)"', result.stderr) == ["first_typo", "second_typo"]


def test_the_string_for_perf_is_shown():
    assert re.search(
        r"perf -e +r3f24:u\n",
        pmukit("encode", "--cpuid", "GenuineIntel-6-5E-3", "L2_RQSTS.MISS:u").stdout,
    )
    assert pmukit_json("encode", "task-clock")[0]["perf"]["string"].startswith("task-clock")


@pytest.mark.parametrize(
    "pmu, event, warned",
    [
        ("skl", "INST_RETIRED.ANY_P:k=0", True),
        ("skl", "INST_RETIRED.ANY_P:u:k=0", False),
        ("skl", "page-faults:k=0", True),
        ("arm_n1", "CPU_CYCLES:h", False),
    ],
)
def test_a_string_that_counts_at_no_level_gets_a_warning(pmu, event, warned):
    result = pmukit("encode", "--pmu", pmu, event)
    assert result.returncode == 0 and ("no privilege level" in result.stderr) == warned


@pytest.mark.parametrize(("modifier", "warned"), [("u", False), ("c=1", True)])
def test_a_filter_that_its_fixed_counter_lacks_gets_a_warning(modifier, warned):
    result = pmukit("encode", "--pmu", "spr", f"CPU_CLK_UNHALTED.REF_TSC:{modifier}")
    assert result.returncode == 0 and ("a fixed counter has no" in result.stderr) == warned
