"""The portable metrics: which CPUs have them, and that they agree with the vendors' own."""

import random

import pytest
from portable_table import NAMES, PAGE, renewed_page
from saved_counts import SECOND, listed, report
from support import pmukit, pmukit_json

CPUS = {
    "snb": "GenuineIntel-6-2A-7",
    "ivb_ep": "GenuineIntel-6-3E-4",
    "hsw_ep": "GenuineIntel-6-3F-2",
    "bdw": "GenuineIntel-6-3D-4",
    "skl": "GenuineIntel-6-5E-3",
    "skx": "GenuineIntel-6-55-4",
    "icx": "GenuineIntel-6-6A-6",
    "spr": "GenuineIntel-6-8F-8",
    "gnr": "GenuineIntel-6-AD-1",
    "srf": "GenuineIntel-6-AF-3",
    "adl_glc": "GenuineIntel-6-97-2",
    "lnl_lnc": "GenuineIntel-6-BD-1",
    "ptl_cgc": "GenuineIntel-6-CC-2",
    "amd64_fam17h_zen1": "AuthenticAMD-23-1-1",
    "amd64_fam17h_zen2": "AuthenticAMD-23-31-0",
    "amd64_fam19h_zen3": "AuthenticAMD-25-1-1",
    "amd64_fam19h_zen4": "AuthenticAMD-25-11-1",
    "amd64_fam1ah_zen5": "AuthenticAMD-26-2-1",
    "amd64_fam1ah_zen6": "AuthenticAMD-26-50-0",
    "arm_n3": "0x410fd8e0",
    "arm_v2": "0x410fd4f0",
}
HYBRIDS = {"adl_glc", "lnl_lnc", "ptl_cgc"}
TIME = {"duration_time": 2_500_000_000}


@pytest.mark.parametrize(
    ("model", "least"),
    [(model, 16) for model in "skx icx spr gnr amd64_fam19h_zen4 amd64_fam1ah_zen5".split()]
    + [("arm_v2", 12)],
)
def test_how_many_names_a_cpu_has(model, least):
    metrics = listed(CPUS[model])[model]
    names = set(NAMES) - {"ghz", "gflops_sp", "gflops_dp"}
    assert sum(name in metrics and metrics[name]["portable"] for name in names) >= least


def test_a_name_has_one_unit_on_every_cpu():
    units = {}
    for model, cpuid in CPUS.items():
        for name, entry in listed(cpuid)[model].items():
            if entry["portable"]:
                units.setdefault(name, set()).add(entry["unit"])
    assert set(NAMES) <= set(units)
    assert {name: found for name, found in units.items() if len(found) > 1} == {}


@pytest.mark.parametrize("cpuid", [*CPUS.values(), "GenuineIntel-18-1-0", "pvr:0x00800200"])
def test_every_event_encodes(cpuid):
    names = [
        f"{pmu}::{name}"
        for pmu, metrics in listed(cpuid).items()
        for name, entry in metrics.items()
        if entry["portable"]
    ]
    entries = pmukit_json("info", "--cpuid", cpuid, *names)
    events = {event for entry in entries for event in entry.get("events", [])}
    result = pmukit("encode", "--cpuid", cpuid, *events)
    assert events and (result.returncode, result.stderr) == (0, "")


def test_fractions_are_not_called_portable():
    assert not listed("0x481fd010")["arm_kunpeng"]["retiring"]["portable"]


def test_the_table_in_the_docs_is_current():
    assert PAGE.read_text() == renewed_page()


def test_a_cpu_that_cannot_measure_a_name_says_why(tmp_path):
    assert "gflops" not in listed(CPUS["hsw_ep"])["hsw_ep"]
    (tmp_path / "counts").write_text("1000,ns,duration_time,1000,100.00,,\n")
    result = pmukit("report", "--cpuid", CPUS["hsw_ep"], "-M", "gflops", tmp_path / "counts")
    assert "Haswell has no events for floating-point operations" in result.stdout + result.stderr


def test_info_cites_the_source_and_says_what_is_approximate():
    ratio, count = pmukit_json("info", "--cpuid", CPUS["spr"], "l1d_mpki", "l1d_misses")
    assert "prefetches" in ratio["note"]
    assert count["source"] == "Intel's metric l1d_mpi"


# For each of Intel's unit masks, the precision and the elements of an instruction.
WIDTHS = {
    "SCALAR_SINGLE": ("sp", 1),
    "SCALAR_DOUBLE": ("dp", 1),
    **{f"{bits}B_PACKED_SINGLE": ("sp", bits // 32) for bits in (128, 256, 512)},
    **{f"{bits}B_PACKED_DOUBLE": ("dp", bits // 64) for bits in (128, 256, 512)},
}
JOINED = {
    "SCALAR": ["SCALAR_SINGLE", "SCALAR_DOUBLE"],
    "4_FLOPS": ["128B_PACKED_SINGLE", "256B_PACKED_DOUBLE"],
    "8_FLOPS": ["256B_PACKED_SINGLE", "512B_PACKED_DOUBLE"],
}


@pytest.mark.parametrize(
    ("model", "event", "bits"),
    [(model, "FP_ARITH_INST_RETIRED", 256) for model in ("bdw", "skl", "adl_glc")]
    + [(model, "FP_ARITH_INST_RETIRED", 512) for model in ("skx", "icx", "spr", "gnr")]
    + [(model, "FP_ARITH_OPS_RETIRED", 256) for model in ("lnl_lnc", "ptl_cgc")],
)
def test_intels_flop_weights(tmp_path, model, event, bits):
    numbers = random.Random(model)
    kinds = {kind: numbers.randrange(10**9) for kind in WIDTHS if bits == 512 or "512" not in kind}
    joined = {name: sum(kinds.get(kind, 0) for kind in some) for name, some in JOINED.items()}
    counts = {f"{event}.{kind}": count for kind, count in (kinds | joined).items()}
    halves = {"SCALAR": 1, "COMPLEX_SCALAR": 2, "128B_PACKED": 8, "256B_PACKED": 16}
    halves = halves | {"512B_PACKED": 32} if model == "spr" else {}
    counts |= {f"FP_ARITH_INST_RETIRED2.{kind}_HALF": 10**7 for kind in halves}
    if model in HYBRIDS:
        counts = {f"cpu_core/{name}/": count for name, count in counts.items()}
    names = ["gflops", "gflops_sp", "gflops_dp", "Info_System_GFLOPs"]
    values = report(tmp_path, CPUS[model], names, counts | SECOND, pmu=model)
    wanted = {"sp": 0, "dp": 0}
    for kind, count in kinds.items():
        wanted[WIDTHS[kind][0]] += WIDTHS[kind][1] * count / 1e9
    total = wanted["sp"] + wanted["dp"] + sum(halves.values()) / 100
    assert [values[name.lower()] for name in names] == pytest.approx(
        [total, wanted["sp"], wanted["dp"], total]
    )


def inputs(cpuid, names):
    """Random counts for all the events of these metrics."""
    numbers, events = random.Random(cpuid), []
    for name in names:
        for entry in pmukit_json("info", "--cpuid", cpuid, name):
            events += entry["events"]
    return {event: numbers.randrange(10**8, 10**9) for event in events} | TIME


MEMORY = [
    ("memory_bandwidth", "memory_bandwidth_total / 1000"),
    ("memory_read_bandwidth", "memory_bandwidth_read / 1000"),
    ("memory_write_bandwidth", "memory_bandwidth_write / 1000"),
]
UMC = [
    ("memory_bandwidth", "umc_mem_bandwidth / 1000"),
    ("memory_read_bandwidth", "umc_mem_read_bandwidth / 1000"),
    ("memory_write_bandwidth", "umc_mem_write_bandwidth / 1000"),
]
FLOPS = ("gflops", "Info_System_GFLOPs")
DRAM = ("memory_bandwidth", "Info_System_DRAM_BW_Use")
# AMD's scale, 6.1e-5, is a rounded 64 / 2^20.
FABRIC = ("memory_bandwidth", "nps1_die_to_dram / 6.1e-5 * 64 / 1e9 / duration_time")
WALKS = [
    ("dtlb_mpki", "Info_Memory_TLB_Load_STLB_MPKI + Info_Memory_TLB_Store_STLB_MPKI"),
    ("itlb_mpki", "Info_Memory_TLB_Code_STLB_MPKI"),
]
SERVER = [*MEMORY, *WALKS, DRAM, ("l1d_mpki", "1000 * l1d_mpi"), ("ipc", "Info_Thread_IPC")]
ARM = [
    ("gflops", "fp_ops_per_cycle * CPU_CYCLES / 1e9 / duration_time"),
    ("l2_mpki", "l2_cache_mpki"),
    ("llc_mpki", "ll_cache_read_mpki"),
    ("branch_miss_percent", "100 * branch_misprediction_ratio"),
]
EQUALS = {
    "snb": [FLOPS, DRAM],
    "ivb_ep": [FLOPS, DRAM],
    "hsw_ep": MEMORY,
    "skl": [DRAM],
    "skx": SERVER,
    "icx": SERVER,
    "spr": [*SERVER, ("ghz", "cpu_operating_frequency")],
    "gnr": SERVER,
    "srf": [*MEMORY, FLOPS],
    "amd64_fam17h_zen1": [FABRIC],
    "amd64_fam17h_zen2": [FABRIC],
    "amd64_fam19h_zen3": [FABRIC],
    "amd64_fam19h_zen4": [*UMC, ("branch_miss_percent", "branch_misprediction_ratio")],
    "amd64_fam1ah_zen5": UMC,
    "amd64_fam1ah_zen6": UMC,
    "arm_n3": ARM,
    "arm_v2": ARM,
}


@pytest.mark.parametrize("model", EQUALS)
def test_our_metric_equals_the_vendors(tmp_path, model):
    pairs, known = EQUALS[model], listed(CPUS[model])[model]
    words = {word for pair in pairs for word in " ".join(pair).lower().split() if word in known}
    counts = inputs(CPUS[model], sorted(words))
    items = [ours for ours, _ in pairs] + [f"v{n} = {pair[1]}" for n, pair in enumerate(pairs)]
    values = report(tmp_path, CPUS[model], items, counts, {"tsc_hz": 2e9})
    for n, (ours, theirs) in enumerate(pairs):
        assert values[ours] > 0
        assert values[ours] == pytest.approx(values[f"v{n}"]), theirs


def test_amds_flop_event_needs_no_weight(tmp_path):
    counts = {"fp_ret_sse_avx_ops.all": 5 * 10**9} | TIME
    assert report(tmp_path, CPUS["amd64_fam19h_zen4"], ["gflops"], counts) == {"gflops": 2}


@pytest.mark.parametrize(("cpuid", "total"), [("0x411fd401", 7), ("0x461f0010", 13)])
def test_sve_is_weighted_by_the_vector_length(tmp_path, cpuid, total):
    counts = {"FP_FIXED_OPS_SPEC": 10**9, "FP_SCALE_OPS_SPEC": 3 * 10**9} | SECOND
    assert report(tmp_path, cpuid, ["gflops"], counts) == {"gflops": total}
