"""Plain words find the event or metric that an expert would pick. The picks are model-labelled."""

import pytest
from support import ROOT, pmukit, pmukit_json

CPUS = ["spr", "zen5", "neoverse-v2"]
# A query, then the pick on each of those CPUs; "-" where it has none.
PICKS = """
branch misses: BR_MISP_RETIRED.ALL_BRANCHES ex_ret_brn_misp BR_MIS_PRED_RETIRED
branch miss: BR_MISP_RETIRED.ALL_BRANCHES ex_ret_brn_misp BR_MIS_PRED_RETIRED
branch mispredictions: BR_MISP_RETIRED.ALL_BRANCHES ex_ret_brn_misp BR_MIS_PRED_RETIRED
mispredicted branches: BR_MISP_RETIRED.ALL_BRANCHES ex_ret_brn_misp BR_MIS_PRED_RETIRED
branches: BR_INST_RETIRED.ALL_BRANCHES ex_ret_brn BR_RETIRED
indirect branches: BR_INST_RETIRED.INDIRECT ex_ret_ind_brch_instr BR_INDIRECT_SPEC
cache misses: LONGEST_LAT_CACHE.MISS llc_misses LL_CACHE_MISS_RD
llc miss: LONGEST_LAT_CACHE.MISS l3_lookup_state.l3_miss LL_CACHE_MISS_RD
last level cache misses: LONGEST_LAT_CACHE.MISS l3_lookup_state.l3_miss LL_CACHE_MISS_RD
l2 misses: L2_RQSTS.MISS l2_cache_req_stat.ic_dc_miss_in_l2 L2D_CACHE_REFILL
L1 data cache misses: MEM_LOAD_RETIRED.L1_MISS ls_any_fills_from_sys.all L1D_CACHE_REFILL
instruction cache misses: l1i_misses IC_TAG_HIT_MISS.instruction_cache_miss L1I_CACHE_REFILL
tlb misses: DTLB_LOAD_MISSES.WALK_COMPLETED ls_l1_d_tlb_miss.all_l2_miss DTLB_WALK
itlb misses: ITLB_MISSES.WALK_COMPLETED bp_l1_tlb_miss_l2_tlb_miss.all ITLB_WALK
page walk: DTLB_LOAD_MISSES.WALK_COMPLETED ls_l1_d_tlb_miss.all_l2_miss DTLB_WALK
bandwidth: memory_bandwidth memory_bandwidth BUS_ACCESS
memory traffic: UNC_M_CAS_COUNT.RD umc_cas_cmd.rd BUS_ACCESS
topdown: Backend_Bound backend_bound backend_bound
top-down: TOPDOWN.SLOTS de_no_dispatch_per_slot.backend_stalls STALL_SLOT_BACKEND
front end stalls: IDQ_BUBBLES.CORE de_no_dispatch_per_slot.no_ops_from_frontend STALL_FRONTEND
memory stalls: CYCLE_ACTIVITY.STALLS_L3_MISS ex_no_retire.load_not_complete STALL_BACKEND_MEM
ipc: ipc ipc ipc
instructions retired: INST_RETIRED.ANY ex_ret_instr INST_RETIRED
cycles: CPU_CLK_UNHALTED.THREAD ls_not_halted_cyc CPU_CYCLES
flops: gflops fp_ret_sse_avx_ops.all FP_SCALE_OPS_SPEC
floating point: flop_count fp_ret_sse_avx_ops.all FP_FIXED_OPS_SPEC
simd instructions: FP_ARITH_INST_RETIRED.VECTOR sse_avx_ops_retired.all SVE_INST_SPEC
loads: MEM_INST_RETIRED.ALL_LOADS LS_DISPATCH.LD_DISPATCH LD_SPEC
stores: MEM_INST_RETIRED.ALL_STORES LS_DISPATCH.STORE_DISPATCH ST_SPEC
unaligned accesses: MEM_INST_RETIRED.SPLIT_LOADS ls_misal_loads.ma64 UNALIGNED_LDST_SPEC
atomics: MEM_INST_RETIRED.LOCK_LOADS ls_locks.all STREX_SPEC
numa: MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM ls_any_fills_from_sys.dram_io_far REMOTE_ACCESS
false sharing: MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD - -
division: ARITH.DIV_ACTIVE ex_div_busy -
interrupts: HW_INTERRUPTS.RECEIVED ls_int_taken EXC_IRQ
power: package_power package_power -
context switches: context-switches context-switches context-switches
"""
QUERIES = dict(line.split(": ") for line in PICKS.strip().splitlines())


def lines(*arguments):
    return pmukit("list", *arguments).stdout.splitlines()


def first_words(listing):
    return [line.split()[0].lower() for line in listing if line.startswith("  ")]


@pytest.mark.parametrize("query", QUERIES)
def test_the_experts_pick_is_in_the_first_ten_lines(query):
    for cpu, pick in zip(CPUS, QUERIES[query].split(), strict=True):
        found = first_words(lines("--cpuid", cpu, query)[:10])
        assert pick == "-" or pick.lower() in found, (cpu, found)


def test_portable_metrics_come_first_but_programs_get_events_alone():
    assert lines("--cpuid", "spr", "llc misses")[0].split()[:2] in (
        ["llc_mpki", "metric"],
        ["llc_misses", "metric"],
    )
    assert lines("--cpuid", "spr", "--names", "llc misses")[0] == "LONGEST_LAT_CACHE.MISS"
    assert pmukit_json("list", "--cpuid", "spr", "llc misses")[0]["event"] == "LONGEST_LAT_CACHE"


@pytest.mark.parametrize(
    ("cpu", "query", "name"),
    [
        ("spr", "stalls", "stalled-cycles-backend"),
        ("zen5", "llc miss", "LLC-load-misses"),
        ("neoverse-v2", "stores", "L1-dcache-stores"),
        ("icx", "M2M", "UNC_M2M_IMC_READS.TO_PMM"),
    ],
)
def test_what_linux_cannot_count_comes_last_and_is_marked(cpu, query, name):
    listed = pmukit_json("list", "--cpuid", cpu, "--experimental", query)
    marks = [it["uncountable"] for it in listed]
    assert marks == sorted(marks) and not marks[0]
    assert name in [it["name"] for it in listed if it["uncountable"]]
    assert "[Linux cannot count it" in lines("--cpuid", cpu, name)[-1]


def test_amds_manual_spelling_finds_the_event():
    assert lines("--cpuid", "zen5", "--names", "ExRetInstr")[0] == "ex_ret_instr"


@pytest.mark.parametrize("pmu", ["spr", "amd64_fam1ah_zen5", "arm_v2"])
def test_a_bare_list_goes_by_topic_in_one_spelling(pmu):
    listing = lines("--pmu", pmu)
    topics = [line.strip() for line in listing if line.startswith(" ") and line[1] != " "]
    assert topics[:3] == ["Cycles and instructions", "Top-down and stalls", "Branches"]
    assert len(topics) == len(set(topics))
    names = first_words(listing)
    assert len(names) == len(lines("--pmu", pmu, "--names"))
    assert not [name for name in names if ":" in name]


def test_every_common_name_of_the_vocabulary_exists():
    known = {name.lower().replace(":", ".") for name in lines("--all-pmus", "--all", "--names")}
    known = {name.split("..")[-1] for name in known}
    known |= {name.lower() for name in lines("--cpuid", "spr", "--metrics", "--names")}
    for line in (ROOT / "data/search.txt").read_text().splitlines():
        if line.startswith("common "):
            assert set(line.lower().split(" :")[0].split()[1:]) <= known


def test_every_name_of_a_cpu_opens_a_known_machine():
    names = lines("--cpus")
    assert {"spr", "sapphirerapids", "zen4"} <= set(names) and len(names) == len(set(names))
    for name in names:
        result = pmukit("encode", "--cpuid", name, "task-clock")
        assert (result.returncode, result.stderr) == (0, ""), name


@pytest.mark.parametrize("pmu", ["icl", "icx", "spr", "emr", "gnr"])
def test_info_gives_the_counters_that_a_thread_has(pmu):
    [info] = pmukit_json("info", pmu)
    assert (info["counters"], info["fixed_counters"]) == (8, 4)


def test_info_gives_the_codes_that_encode_uses():
    [event] = pmukit_json("info", "--cpuid", "zen5", "de_no_dispatch_per_slot")
    codes = {it["name"]: it["code"] for it in event["umasks"]}
    assert (event["code"], codes["backend_stalls"]) == ("0x1a0", "0x1e")
    [event] = pmukit_json("info", "--cpuid", "spr", "CYCLE_ACTIVITY")
    [stalls] = [it for it in event["umasks"] if it["name"] == "STALLS_TOTAL"]
    assert (stalls["code"], stalls["fields"]["cmask"]) == ("0x4", "0x4")


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["encode", "ipc"], "that is a metric"),
        (["plan", "Frontend_Bound"], "that is a metric"),
        (["info", "memory_bandwith"], "did you mean the metric memory_bandwidth?"),
    ],
)
def test_a_metric_in_the_place_of_an_event(words, hint):
    result = pmukit(*words, "--cpuid", "spr")
    assert result.returncode == 1 and hint in result.stderr


def test_a_stem_inside_another_word_of_a_description_is_no_match():
    assert "gflops" not in pmukit("list", "--metrics", "--cpuid", "spr", "ratios").stdout
