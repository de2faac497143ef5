"""pmukit plan: what it prints, what it takes from the machine, and what it refuses."""

import shlex

import pytest
from hosts import machines
from support import BUILD, pmukit, pmukit_json, run

LOADS = [f"MEM_LOAD_RETIRED.{name}" for name in "L1_HIT L2_HIT L3_HIT L1_MISS L2_MISS".split()]
OFFCORE = [f"OCR.DEMAND_{name}.ANY_RESPONSE" for name in ("DATA_RD", "RFO", "CODE_RD")]


def passes(*arguments):
    return pmukit_json("plan", *arguments)["passes"]


def names(placements):
    return [placement["event"] for placement in placements]


def registers(placement):
    return {int(r["address"], 16): int(r["value"], 16) for r in placement["registers"]}


def refusal(*arguments, status=1, **options):
    result = pmukit("plan", *arguments, **options)
    assert (result.returncode, result.stdout) == (status, "")
    return result.stderr


@pytest.mark.parametrize(
    ("pmu", "event", "counter", "expected"),
    [
        ("skl", "L2_RQSTS.MISS:u", 0, {0x186: 0x513F24, 0x38F: 1}),
        ("skl", "cycles:k", 33, {0x38D: 0x90, 0x38F: 1 << 33}),
        ("skl", "r1c2", 0, {0x186: 0x5301C2, 0x38F: 1}),
        ("hsw", "L1D_PEND_MISS.PENDING", 2, {0x188: 0x530148, 0x38F: 4}),
        ("skl", "FRONTEND_RETIRED.DSB_MISS", 0, {0x186: 0x5301C6, 0x38F: 1, 0x3F7: 0x11}),
        ("lnl_lnc", "L1D_PENDING.LOAD", 2, {0x1909: 0x530148, 0x38F: 4}),
        ("p6", "MUL", 1, {0x187: 0x130012, 0x186: 0x400000}),
        ("amd64_k8_revf", "RETIRED_INSTRUCTIONS", 0, {0xC0010000: 0x5300C0}),
        (
            "amd64_fam19h_zen3",
            "RETIRED_SSE_AVX_FLOPS:MULT_FLOPS",
            0,
            {0xC0010200: 0x530203, 0xC0010202: 0xF004000FF},
        ),
        ("amd64_k8_revf", "cache-misses:H", 0, {0xC0010000: 0x53077E}),
        ("netburst", "instr_retired:NBOGUSNTAG", 12, {0x3B8: 0x400020F, 0x36C: 0x39000}),
        ("arm_n1", "INST_RETIRED:u", 0, {0xDF60: 0x80000008, 0xDCE1: 1}),
        ("arm_ac57", "CPU_CYCLES", 32, {0xDF7F: 0, 0xDCE1: 1 << 31}),
        ("power9", "PM_1FLOP_CMPL", 4, {798: 5 << 48 | 0x50, 785: 1 << 30}),
        ("ultra3", "Instr_cnt:u", 0, {16: 0x14}),
        ("mips_74k", "INSTRUCTIONS", 0, {0: 0x2A}),
        ("skx_unc_cha2", "UNC_CHA_CLOCKTICKS", 0, {0xE21: 0x400000}),
        ("icl_unc_arb", "UNC_ARB_TRK_REQUESTS.ALL", 1, {0x3B3: 0x500181}),
        ("adl_unc_arb1", "UNC_ARB_TRK_REQUESTS.ALL", 0, {0x2FD8: 0x500181}),
        ("mtl_unc_clock", "UNC_CLOCK.SOCKET", 32, {0x2402: 0x400000}),
        ("bdx_unc_pcu", "UNC_P_POWER_STATE_OCCUPANCY.CORES_C0", 1, {0x712: 0x404080}),
        ("icx_unc_cha20", "UNC_CHA_CLOCKTICKS", 0, {0xF27: 0x400000}),
        ("icx_unc_cha35", "UNC_CHA_CLOCKTICKS", 0, {0xB6F: 0x400000}),
    ],
)
def test_registers(pmu, event, counter, expected):
    [[placement]] = passes("--bare", "--pmu", pmu, event)
    assert (placement["counter"], registers(placement)) == (counter, expected)


def test_a_second_offcore_event_moves_to_the_other_register():
    [[first, second]] = passes("--pmu", "spr", *OFFCORE[:2])
    assert (registers(first)[0x1A6], registers(second)[0x1A7]) == (0x10001, 0x3F3FFC0002)
    assert registers(second)[0x186 + second["counter"]] & 0xFFFF == 0x012B
    assert (first["rewritten"], second["rewritten"]) == (False, True)
    assert len(passes("--pmu", "spr", *OFFCORE)) == 2


def test_a_metric_gets_a_slots_leader():
    [[leader, metric]] = passes("--pmu", "spr", "TOPDOWN_M:RETIRING:u")
    assert (leader["added"], leader["leader"], leader["counter"]) == (True, True, 35)
    assert metric["counter"] == 48
    assert pmukit_json("encode", "--pmu", "spr", leader["event"])[0]["perf"]["config"] == "0x400"


def test_the_name_for_a_fixed_counter_gets_it():
    [placed] = passes("--pmu", "skl", "CPU_CLK_UNHALTED.THREAD_P", "CPU_CLK_UNHALTED.THREAD")
    assert [p["event"] for p in placed if p["fixed"]] == ["CPU_CLK_UNHALTED.THREAD"]


def test_groups_stay_together():
    a, b, c, d, e = LOADS
    result = pmukit_json("plan", "--pmu", "spr", f"{{{a},{b},{c}}}", f"{{{d},{e},task-clock}}")
    assert [set(names(p)) for p in result["passes"]] == [{a, b, c}, {d, e, "task-clock"}]
    assert (result["least_passes"], result["proved_least"]) == (2, True)


def test_an_event_that_fits_in_no_gap_is_proved_to_need_a_pass():
    """45 passes have PMC2 taken, two with another L1 qualifier are full, and one event is left."""
    events = ["r100f0", "r200f0"] * 45 + ["r10c080"] * 8 + ["r26080"]
    result = pmukit_json("plan", "--pmu", "power10", *events)
    assert len(result["passes"]) == result["least_passes"] == 48


@pytest.mark.parametrize(
    ("sizes", "others", "expected"),
    [
        ([3] * 20 + [1] * 20, 0, 20),  # each three needs a single beside it
        ([5] * 10 + [2] * 10 + [1] * 10, 0, 20),  # a five splits into three and two
        ([4] * 20 + [1] * 40, 0, 40),  # a four takes two registers, together or apart
        ([2, 1, 1, 3, 1] * 20, 40, 50),
    ],
)
def test_events_with_one_offcore_value_share_a_register(sizes, others, expected):
    events = ["branches"] * others
    for value, size in enumerate(sizes, 1):
        events += [f"OFFCORE_RESPONSE_{n % 2}:{0x10000 + value:#x}" for n in range(size)]
    result = pmukit_json("plan", "--pmu", "skl", *events)
    assert len(result["passes"]) == result["least_passes"] == expected


def test_all_of_power10s_events_take_the_fewest_passes():
    """The cache events fit beside any L1 qualifier, but only one bank of them in each pass."""
    events = [event["name"] for event in pmukit_json("list", "--pmu", "power10")]
    assert pmukit_json("plan", "--pmu", "power10", *events)["proved_least"]


def test_a_plan_that_is_not_proved_least_says_so():
    """Of eight counters, a 6 goes with nothing, and the rest go in twos. No bound sees both."""
    groups = ["{" + ",".join(["branches"] * size) + "}" for size in [6, 3, 3, 3, 4] * 15]
    arguments = ["--pmu", "skl", "--smt", "off", *groups]
    result = pmukit_json("plan", *arguments)
    assert len(result["passes"]) == 45 > result["least_passes"]
    assert not result["proved_least"]
    assert "45 passes, not proved to be the fewest" in pmukit("plan", *arguments).stdout


def test_the_table_has_counters_by_passes():
    lines = pmukit("plan", "--pmu", "hsw", *["L1D_PEND_MISS.PENDING"] * 2, "cycles").stdout
    assert [line.split() for line in lines.splitlines()] == [
        ["hsw"],
        ["counter", "pass", "1", "pass", "2"],
        ["2", "L1D_PEND_MISS.PENDING", "L1D_PEND_MISS.PENDING"],
        ["fixed", "1", "cycles", "-"],
        [],
        "2 passes, the fewest possible".split(),
    ]


def test_boxes_share_a_table():
    text = pmukit("plan", "--host", machines.folder("skylake-x"), "UNC_M_CAS_COUNT.RD").stdout
    assert text.startswith("skx_unc_imc0 to skx_unc_imc5\n")


@pytest.mark.parametrize(("smt", "expected"), [(1, 2), (0, 1)])
def test_smt_halves_the_counters(tmp_path, smt, expected):
    host = machines.write(machines.intel(0x55, 4, smt=smt), tmp_path)
    assert len(passes("--host", host, *["branches"] * 8)) == expected
    assert len(passes("--host", host, "--smt", "off", *["branches"] * 8)) == 1


@pytest.mark.parametrize(("machine", "room"), [("zen4", 0), ("skylake-x", 1)])
def test_the_watchdog_holds_a_counter(tmp_path, machine, room):
    files = machines.MACHINES[machine]() | {"proc/sys/kernel/nmi_watchdog": 1}
    host = ["--host", machines.write(files, tmp_path)]
    events = ["cycles"] + ["branches"] * (5 - room)
    assert len(passes(*host, *events)) == 2
    assert len(passes(*host, "--watchdog", "off", *events)) == 1
    assert len(passes(*host, "--bare", *events)) == 1
    message = refusal(*host, "--one-pass", *events)
    assert "nmi_watchdog=0" in message


@pytest.mark.parametrize(("allowed", "expected"), [(1, 1), (0, 2)])
def test_transactions_may_keep_counter_3(tmp_path, allowed, expected):
    setting = {f"{machines.DEVICES}/cpu/allow_tsx_force_abort": allowed}
    host = ["--host", machines.write(machines.skylake_x() | setting, tmp_path)]
    assert len(passes(*host, *["branches"] * 4)) == expected
    assert len(passes(*host, "--bare", *["branches"] * 4)) == 1
    assert len(passes(*host, *["uncore_imc_0/event=1/"] * 4)) == 1


def arm_host(folder, part):
    core = machines.pmu("armv8_pmuv3", 8, machines.PMUV3, cpus="0")
    return ["--host", machines.write(machines.arm(0x410F0000 | part << 4) | core, folder)]


# Cortex-A57, Neoverse N1 and V1; then Neoverse N2 and V2, and Cortex-A720.
@pytest.mark.parametrize(
    ("part", "expected"), [(0xD07, 2), (0xD0C, 2), (0xD40, 2), (0xD49, 1), (0xD4F, 1), (0xD81, 1)]
)
def test_a_long_count_takes_a_pair_on_older_arm_cores(tmp_path, part, expected):
    events = ["armv8_pmuv3/event=8,long/"] * 3 + ["armv8_pmuv3/event=4/"]
    assert len(passes(*arm_host(tmp_path, part), *events)) == expected


def test_arms_cycle_counter_goes_to_the_long_count(tmp_path):
    short, long, pair = (f"armv8_pmuv3/event={terms}/" for terms in ("0x11", "0x11,long", "8,long"))
    host = arm_host(tmp_path, 0xD0C)
    [placed] = passes(*host, short, long, pair)
    assert [(p["event"], p["counter"]) for p in placed] == [(pair, 0), (long, 32), (short, 2)]
    assert registers(placed[0]) == {0xDF60: 0x8000008, 0xDF61: 0x800001E, 0xDCE1: 0x80000007}
    assert "only the cycle counter" in refusal(*host, "armv8_pmuv3/event=8,long,rdpmc/")


def test_arms_threshold_reaches_the_register(tmp_path):
    event = f"armv8_pmuv3/event=0x11,threshold=3,config1={2 << 3 | 1 << 2}/"
    [[placed]] = passes(*arm_host(tmp_path, 0xD81), event)
    assert registers(placed)[0xDF60] == 5 << 61 | 3 << 32 | 0x8000011


@pytest.mark.parametrize(
    ("pmu", "events"),
    [
        ("atom", ["INST_RETIRED.ANY_P:p"] * 2),
        ("glm", ["OFFCORE_RESPONSE.COREWB.L2_HIT", "OFFCORE_RESPONSE.COREWB.L2_MISS.ANY"]),
        ("skl", ["--perf", "cycles:ppp", "INST_RETIRED.PREC_DIST:pp"]),
    ],
)
def test_rivals(pmu, events):
    assert len(passes("--pmu", pmu, *events)) == 2


@pytest.mark.parametrize("other", ["instructions", "r1e"])
def test_power7_filters_the_levels_of_all_its_counters_at_once(other):
    assert len(passes("--pmu", "power7", f"{{PM_RUN_CYC,{other}}}")) == 1
    assert "privilege levels" in refusal("--pmu", "power7", f"{{PM_RUN_CYC,{other}:u}}")


@pytest.mark.parametrize("pmu", ["power8", "power9", "power10"])
def test_the_kernels_cache_events_are_pinned_on_power(pmu):
    misses = ["LLC-load-misses", "dTLB-load-misses"]
    assert "can use only counter 3" in refusal("--pmu", pmu, "--one-pass", *misses)


def test_power10_counts_idle_cycles_on_its_last_counter():
    [[placed]] = passes("--pmu", "power10", "cycles")
    assert (placed["counter"], registers(placed)[795]) == (6, 0x100)


def test_unavailable_counters():
    [placed] = passes("--pmu", "skl", "--unavailable", "0-1, f1", "cycles", "branches")
    assert {p["counter"] for p in placed} == {2, 3}
    message = refusal("--pmu", "skl", "--unavailable", "1,fixed2", "ref-cycles")
    assert "can use no counter of skl without fixed counter 2" in message


def test_architectural_events_share_the_core():
    events = ["ix86arch::LLC_MISSES"] * 3 + ["LONGEST_LAT_CACHE.MISS"] * 2
    assert len(passes("--cpuid", "GenuineIntel-6-55-4", *events)) == 2


def test_each_core_type_has_its_own_group():
    [placed] = passes("--host", machines.folder("alder-lake"), "cycles", "branches")
    assert [(p["pmu"], p["leader"]) for p in placed] == [
        (pmu, leads) for pmu in ("adl_glc", "adl_grt") for leads in (True, False)
    ]


def test_the_core_types_of_an_event_share_a_pass():
    # The big core has room for all seven, and the small core for six.
    placed = passes("--cpuid", "GenuineIntel-6-BA-2", *["branches"] * 6, "branch-misses")
    assert len(placed) == 2
    for each in placed:
        big, small = ([p for p in each if p["pmu"] == pmu] for pmu in ("adl_glc", "adl_grt"))
        assert sorted(names(big)) == sorted(names(small))


def test_a_conflict_names_its_core_type():
    message = refusal("--cpuid", "GenuineIntel-6-BA-2", "--one-pass", *["branches"] * 7)
    assert "these seven events of adl_grt can use only counters 0-5" in message


def test_thread_0_is_a_setting_of_the_thread_filter():
    host = ["--host", machines.folder("sapphire-rapids")]
    events = [f"uncore_cha_0/event=0x35,umask=1,tid_en,filter_tid={tid}/" for tid in (0, 5)]
    assert len(passes(*host, *events)) == 2
    [[_, filtered]] = passes(*host, "uncore_cha_0/event=1/", events[1])
    assert registers(filtered) == {0x2003: 0x10135, 0x200E: 5}


def test_pinning_moves_to_the_leader():
    [line] = pmukit_json("plan", "--pmu", "skl", "--perf", "cycles:D", "branches")["perf"]
    leader, member = line.strip("{}").split(",")
    assert leader.startswith("branches:D") and member.startswith("cycles") and "D" not in member


def test_perf_counts_the_whole_machine_in_all_passes_or_none():
    command = ["plan", "--host", machines.folder("skylake-x"), "--perf", *LOADS]
    for more, expected in (([], False), (["power/energy-pkg/"], True)):
        lines = pmukit(*command, *more).stdout.splitlines()
        assert [line.endswith(" -a") for line in lines] == [expected] * 2


def test_perf_stat_cannot_count_a_precise_event():
    assert "perf record" in pmukit("plan", "--pmu", "skl", "--perf", "cycles:pp").stderr
    assert not pmukit("plan", "--pmu", "skl", "--perf", "cycles").stderr


def test_perf_lines_encode_to_the_plan():
    host = ["--host", machines.folder("sapphire-rapids")]
    events = [*OFFCORE, *LOADS, "topdown-retiring", "UOPS_ISSUED.ANY:u"]
    lines = pmukit("plan", *host, "--perf", *events).stdout.splitlines()
    result = pmukit_json("plan", *host, "--perf", *events)
    assert [shlex.split(line) for line in lines] == [
        ["perf", "stat", "-e", argument] for argument in result["perf"]
    ]
    for argument, placed in zip(result["perf"], result["passes"], strict=True):
        [again] = passes(*host, "--one-pass", argument)
        assert [p["registers"] for p in again] == [p["registers"] for p in placed]


@pytest.mark.parametrize(
    ("pmu", "events", "reason"),
    [
        ("spr", ["UOPS_ISSUED.ANY", *LOADS], "these five events can use only counters 0-3"),
        ("spr", [*OFFCORE, *LOADS], "these three events need different settings of MSR_OFFCORE"),
        ("skl", ["FRONTEND_RETIRED.DSB_MISS", "branches"], "DSB_MISS must count alone"),
        ("amd64_fam19h_zen3", ["r3", "r3", "r3", "rc2"], "some take a pair"),
        ("netburst", ["instr_retired:NBOGUSNTAG"] * 3, "compete for MSR_CRU_ESCR0"),
        ("ultra3", ["Cycle_cnt:u", "Instr_cnt:k"], "different settings of the privilege levels"),
    ],
)
def test_one_pass_names_the_conflict(pmu, events, reason):
    assert reason in refusal("--bare", "--pmu", pmu, "--one-pass", *events)


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["cycles", "NO_SUCH_EVENT"], 1, 'no event is named "NO_SUCH_EVENT"'),
        ([], 2, "at least one event"),
        (["{}"], 1, "empty"),
        (["{" + ",".join(LOADS) + "}"], 1, "a group can never fit"),
        (["ref-cycles:pp"], 1, "cannot sample precisely"),
        (["icx_unc_imc0::UNC_M_HCLOCKTICKS:e"], 1, "a fixed counter has no edge"),
        (["--unavailable", "0-99", "cycles"], 2, "--unavailable takes"),
        (["--unavailable", "", "cycles"], 2, "--unavailable takes"),
        (["--smt", "maybe", "cycles"], 2, "on or off"),
        (["--perf", "--bare", "cycles"], 2, "--bare"),
    ],
)
def test_refusals(arguments, status, reason):
    assert reason in refusal("--pmu", "skl", *arguments, status=status)


def test_the_limit():
    assert "at most 10000 events" in refusal("--pmu", "skl", "-", input="branches\n" * 10001)
    result = pmukit("plan", "--pmu", "skl", "-", input="branches\n" * 10000)
    assert result.stdout.endswith("2500 passes, the fewest possible\n")


def test_the_example_prints_registers():
    result = run(BUILD / "examples" / "plan", "hsw", "L1D_PEND_MISS.PENDING")
    assert "IA32_PERFEVTSEL2 (0x188) = 0x530148" in result.stdout
