"""The counting API on Linux's x86 drivers: estimates, held counters, parts and large sets."""

import base64
import json
import subprocess

import pytest
from counting import (
    ABSENT,
    COUNTED,
    CPUS,
    MACHINE,
    NOT_COUNTED,
    NOT_SUPPORTED,
    ONE_PASS,
    PARTIAL,
    PER_CORE,
    SCALED,
    SOME_CORES,
    SOME_PACKAGES,
    UNCERTAIN,
    Account,
)
from support import BUILD
from x86rig import rate

PROGRAMS = (BUILD / "tests/count/probe", BUILD / "tests/count/workload")
BOTH_TYPES = "cpu=0 start ticks=100 cpu=1 ticks=100 stop read"


class Guest(Account):
    def __init__(self, machine):
        self.machine = machine
        self.before = []

    def run(self, *command, as_user=False):
        if as_user:
            command = ["su", "user", "-c", "PATH=/files:/bin " + " ".join(command)]
        return self.machine.run(*self.before, *command)

    def hold(self, events, *target):
        """Has another program count these events while each later command runs."""
        self.before = ["pmukit", "stat", "-o", "/dev/null", *(target or ["-a"]), "-e", events, "--"]


@pytest.fixture
def guest(boot):
    return lambda model, **options: Guest(boot(model, files=PROGRAMS, **options))


@pytest.fixture
def steady_adl(guest):
    adl = guest("adl", steady=True)
    adl.machine.control("rate cpu c0 0 3000", "rate cpu 100 0 3000", "rate atom c0 0 1000")
    return adl


def codes(count, first=1):
    """Raw events that any general counter takes."""
    return [f"r{number:x}c4" for number in range(first, first + count)]


def select(code):
    return int(code[1:], 16)


def test_only_the_core_type_that_took_turns_is_scaled(steady_adl):
    events = "INST_RETIRED.ANY,INST_RETIRED.PREC_DIST"
    work = ["workload", "cpu=0", "ticks=200", "cpu=1", "ticks=200"]
    both, big = steady_adl.stat_counts("-e", events, "--", *work)
    assert both == pytest.approx(200_000 * (3000 + 1000), rel=0.03)
    assert big == pytest.approx(200_000 * 3000, rel=0.03)


def test_both_core_types_take_turns_at_their_own_pace(steady_adl):
    [read] = steady_adl.reads(
        " ".join(codes(12)), "cpu=0 start ticks=300 cpu=1 ticks=100 stop read"
    )
    for code, value in zip(codes(12), read):
        truth = 300_000 * rate("cpu", select(code)) + 100_000 * rate("atom", select(code))
        assert (value["flags"], value["count"]) == (SCALED, pytest.approx(truth, rel=0.03))


def test_an_estimate_with_no_clocks_says_how_far_off_it_may_be(steady_adl):
    # One event needs no trial and no clocks. The other program takes turns with it on one type.
    steady_adl.hold(",".join(f"cpu_core/{code}/" for code in codes(9)) + ",cpu_core/instructions/")
    steady_adl.machine.control("rate cpu ffc4 0 3000", "rate atom ffc4 0 1000")
    [[value]] = steady_adl.reads("rffc4", BOTH_TYPES)
    assert value["flags"] == SCALED | UNCERTAIN
    assert 0 < abs(value["count"] - 400e6) <= value["margin"] * 1.03


def test_one_core_type_is_scaled_for_another_programs_turns(steady_adl):
    steady_adl.hold(",".join(f"cpu_core/{code}/" for code in codes(15)))
    [[value]] = steady_adl.reads(
        "cpu_core/rffc4/", "cpu=0 start ticks=200 cpu=1 ticks=50 stop read"
    )
    assert value["flags"] == SCALED | SOME_CORES
    assert value["count"] == pytest.approx(200_000 * rate("cpu", 0xFFC4), rel=0.03)


def test_short_laps_on_one_core_type_are_not_taken_for_estimates(guest):
    steps = "cpu=0 start " + "tick=1 lap " * 8
    reads = guest("adl").reads("cpu_core/r1c4/ r2c4", steps)
    assert {tuple(value["flags"] for value in read) for read in reads} == {(SOME_CORES, 0)}


@pytest.mark.parametrize("as_user", [False, True])
@pytest.mark.parametrize(
    "model, unit, counters, held_on",
    [("adl", "atom", 6, "0-1"), ("spr", "cpu", 8, "1"), ("zen4", "cpu", 6, "1")],
)
def test_exact_works_round_held_counters(guest, model, unit, counters, held_on, as_user):
    machine = guest(model)
    machine.hold("rffc4:D", "-C", held_on)
    command = ["--exact", "-e", ",".join(codes(counters)), "--", "workload", "cpu=1", "tick=7"]
    result = machine.run("pmukit", "stat", "--json", *command, as_user=as_user)
    report = json.loads(result.stderr[result.stderr.index("{") :])
    assert report["passes"] == 2
    expected = [7 * rate(unit, select(code)) for code in codes(counters)]
    assert [event["count"] for event in report["events"]] == expected


def test_an_event_whose_counter_is_held_does_not_starve_the_others(guest):
    spr = guest("spr")
    spr.hold("ref-cycles:D,INST_RETIRED.PREC_DIST:D")
    counts = spr.stat_counts("--exact", "-e", "INST_RETIRED.PREC_DIST,r1c4,r2c4", "--", "tick", "3")
    assert counts == [None, 3 * rate("cpu", 0x1C4), 3 * rate("cpu", 0x2C4)]


def test_a_pinned_event_that_one_cpu_has_no_room_for_has_no_sum(guest):
    spr = guest("spr")
    spr.hold("ref-cycles:D,INST_RETIRED.PREC_DIST:D", "-C", "1")
    steps = "start cpu=0 tick=3 cpu=1 tick=10 stop read"
    [[lost, other]] = spr.reads("INST_RETIRED.PREC_DIST:D page-faults", steps, target=CPUS)
    assert (lost["state"], other["state"]) == (NOT_COUNTED, COUNTED)


def test_held_uncore_counters(guest):
    skx = guest("skx")
    skx.hold("uncore_imc_0/event=0x10/D")
    events = ",".join(f"uncore_imc_0/event={code}/" for code in range(1, 5))
    counts = skx.stat_counts("--exact", "-a", "-e", events, "--", "tick", "5")
    assert counts == [5 * rate("imc", code) for code in range(1, 5)]


@pytest.mark.parametrize("options", [{}, {"target": CPUS}])
def test_a_generic_event_that_one_core_type_lacks(guest, options):
    steps = "cpu=0 start tick=3 cpu=1 tick=10 stop read"
    [[misses, loads]] = guest("adl").reads(
        "L1-dcache-load-misses L1-dcache-loads", steps, **options
    )
    assert (misses["count"], misses["flags"]) == (3 * rate("cpu", 0xE124), SOME_CORES)
    assert (loads["state"], loads["flags"]) == (COUNTED, 0)


def test_a_gap_in_the_generic_events_is_no_lack_of_permission(guest):
    answer = guest("skx").probe("L1-icache-stores", how={"as_user": True})
    assert answer["status"] in ("unsupported", "unknown-event"), answer
    for event in ("L1-icache-loads", "L1-icache-prefetches", "iTLB-prefetches"):
        assert guest("skx").probe(event, how={"as_user": True})["status"] != "permission"


def test_an_event_with_no_counter_is_not_supported(guest):
    spr = guest("spr", guest=True, set="metrics=0 fixed=7")
    events = "cycles TOPDOWN.SLOTS TOPDOWN.SLOTS"
    for flags in (PARTIAL, PARTIAL | ONE_PASS):
        [[cycles, *slots]] = spr.reads(events, "start tick=3 stop read", flags=flags)
        assert cycles["count"] == 3 * rate("cpu", 0x3C)
        assert all(it["state"] == NOT_SUPPORTED and "SLOTS" in it["error"] for it in slots)
    answer = spr.probe(events)
    assert (answer["status"], answer["at_fault"]) == ("no-fit", 1)


def test_an_event_whose_bit_linux_would_drop_is_refused(guest):
    skx = guest("skx", set="rtm=0")
    events = "CPU_CLK_UNHALTED.THREAD_P:intx cycles"
    [[in_tx, cycles]] = skx.reads(events, "start tick=3 stop read", flags=PARTIAL)
    assert (in_tx["state"], cycles["count"]) == (NOT_SUPPORTED, 3 * rate("cpu", 0x3C))
    assert "THREAD_P:intx" in in_tx["error"]
    assert skx.probe(events, period=1000)["status"] == "unsupported"


def test_a_refused_precision_is_named(guest):
    answer = guest("spr").probe("INST_RETIRED.PREC_DIST:ppp", period=100000)
    assert answer["status"] != "ok" and "uncore" not in answer["hint"]
    assert ":ppp" in answer["message"].partition(" ")[2]


def counts_by_cpu(parts, event):
    values = {part["cpu"]: part["values"][event] for part in parts}
    return {cpu: value["count"] for cpu, value in values.items() if value["state"] != ABSENT}


def test_the_parts_of_a_hybrid(guest):
    steps = "cpu=0 start tick=3 cpu=1 tick=10 stop read"
    parts = guest("adl").parts("r1c4 cpu_atom/r2c4/", steps, target=CPUS)
    assert counts_by_cpu(parts, 0) == {0: 3 * rate("cpu", 0x1C4), 1: 10 * rate("atom", 0x1C4)}
    assert counts_by_cpu(parts, 1) == {1: 10 * rate("atom", 0x2C4)}


@pytest.fixture
def two_packages(guest):
    """CPUs 0 to 3 are in the first package. Each pair is a core."""
    return guest("skx", sockets=2, cores=2, smt=True)


@pytest.mark.parametrize(
    "cpus, readers, flags",
    [
        ("0-7", [0, 4], 0),
        ("1,6", [1, 6], 0),
        ("0-3", [0], SOME_PACKAGES),
        ("5,7", [5], SOME_PACKAGES),
    ],
)
def test_uncore_events_count_the_packages_of_the_cpus(two_packages, cpus, readers, flags):
    events = "uncore_imc_0/event=4/ power/energy-pkg/"
    parts = two_packages.parts(events, "start tick=3 stop read", target=CPUS, cpus=cpus)
    assert counts_by_cpu(parts, 0) == dict.fromkeys(readers, 3 * rate("imc", 4))
    assert list(counts_by_cpu(parts, 1)) == readers
    assert {value["flags"] for part in parts for value in part["values"]} == {MACHINE | flags}


def test_one_box_and_one_unit(two_packages):
    events = "UNC_CHA_CLOCKTICKS:one_unit UNC_CHA_CLOCKTICKS[0] UNC_CHA_CLOCKTICKS"
    one, first_boxes, every = two_packages.counts(events, "start tick=3 stop read", target=CPUS)
    boxes = len(two_packages.machine.output("ls -d /sys/devices/uncore_cha_*").split())
    assert (one, first_boxes, every) == (3 * rate("cha", 0), 2 * one, 2 * boxes * one)


@pytest.mark.parametrize("cpus, own", [("1", {1: 20}), ("0-1", {0: 3, 1: 20})])
def test_a_per_core_event_counts_both_threads(two_packages, cpus, own):
    events = "CPU_CLK_UNHALTED.THREAD:percore r1c4"
    steps = "start cpu=0 tick=3 cpu=1 tick=20 cpu=2 tick=100 stop read"
    parts = two_packages.parts(events, steps, target=CPUS, cpus=cpus, group=1)
    assert counts_by_cpu(parts, 0) == {min(own): 23 * rate("cpu", 0x3C)}
    assert counts_by_cpu(parts, 1) == {
        cpu: ticks * rate("cpu", 0x1C4) for cpu, ticks in own.items()
    }
    assert parts[0]["values"][0]["flags"] == PER_CORE


def metric_group(number):
    """Events as a metric needs them: some are in every group, and they belong to several PMUs."""
    shared = ["TOPDOWN.SLOTS", "topdown-retiring", "topdown-be-bound", "cycles", "page-faults"]
    return [*codes(5, 1 + number % 250), *shared, "uncore_imc_0/event=5/", "duration_time"]


@pytest.mark.parametrize("flags, groups", [(ONE_PASS, 1), (0, 4)])
def test_groups_of_several_pmus(guest, flags, groups):
    spr = guest("spr", steady=True)
    words = [word for n in range(groups) for word in (f"--group={n + 1}", *metric_group(n))]
    [read] = spr.reads(" ".join(words), "cpu=0 start ticks=300 stop read", flags=flags)
    assert len({value["pass"] for value in read}) == groups
    for n in range(groups):
        first, *_, slots, retiring, _, cycles, _, imc, wall = values = read[12 * n : 12 * n + 12]
        assert {(value["state"], value["pass"]) for value in values} == {(COUNTED, first["pass"])}
        assert first["count"] == pytest.approx(300_000 * rate("cpu", (n + 1) << 8 | 0xC4), rel=0.03)
        assert retiring["count"] / slots["count"] == pytest.approx(102 / 255, rel=0.01)
        assert cycles["running_ns"] == first["running_ns"] and wall["count"] >= 300e6
        assert imc["count"] == pytest.approx(300_000 * rate("imc", 5), rel=0.03)


@pytest.mark.parametrize("options", [{}, {"target": CPUS}])
def test_top_down_groups_take_turns_on_a_big_core(steady_adl, options):
    group = ["cpu_core/topdown-retiring/", "cpu_core/TOPDOWN.SLOTS/", "cpu_atom/topdown-retiring/"]
    words = " ".join(["--group=1", *group, "--group=2", *group])
    [read] = steady_adl.reads(words, BOTH_TYPES, **options)
    for retiring, slots, small in (read[:3], read[3:]):
        assert retiring["count"] / slots["count"] == pytest.approx(102 / 255, rel=0.01)
        assert slots["count"] == pytest.approx(100_000 * rate("cpu", 0x400), rel=0.05)
        assert (slots["flags"], small["flags"]) == (SCALED | SOME_CORES, SOME_CORES)


def test_thousands_of_events(guest):
    spr = guest("spr")
    spr.machine.write(
        "events", "".join("{" + ",".join(metric_group(n)) + "}\n" for n in range(250))
    )
    script = (
        "pmukit stat -x, -o counts -e @events -- sleep 0.1; wc -l <counts; grep -c supported counts"
    )
    assert spr.machine.shell(script).stdout.split() == ["3000", "0"]


def test_a_core_type_that_is_offline_is_left_out(guest):
    adl = guest("adl")
    online = "/sys/devices/system/cpu/cpu1/online"
    adl.machine.output(f"echo 0 >{online}")
    try:
        # The big core has eight counters, and the small one six.
        words = " ".join(["cycles", "cpu_atom/cycles/", "--group=1", *codes(8)])
        for options in ({}, {"target": CPUS}):
            [[cycles, small, *group]] = adl.reads(
                words, "start tick=3 stop read", flags=PARTIAL, **options
            )
            assert (cycles["count"], cycles["flags"]) == (3 * rate("cpu", 0x3C), 0)
            assert small["state"] == NOT_SUPPORTED and "offline" in small["error"]
            assert [it["count"] for it in group] == [3 * rate("cpu", select(c)) for c in codes(8)]
    finally:
        adl.machine.output(f"echo 1 >{online}")


@pytest.mark.parametrize(
    "event, cause",
    [
        ("RAPL_ENERGY_GPU", "has only energy-cores, energy-pkg"),
        ("power/event=4/", "has only energy-cores, energy-pkg"),
        ("power/energy-pkg/u", "cannot tell privilege levels"),
        ("uncore_imc_0/event=4/k", "cannot tell privilege levels"),
        ("msr/tsc/I", "cannot tell privilege levels"),
        ("iTLB-loads", "does not support it"),
    ],
)
def test_a_refusal_names_its_cause(guest, event, cause):
    answer = guest("spr").probe(event)
    assert answer["status"] == "unsupported" and cause in answer["message"]


@pytest.mark.parametrize(
    "events, ticks",
    [
        ("slots:D,topdown-retiring,topdown-fe-bound", [2, 2, 2]),
        ("topdown-retiring,topdown-fe-bound:D,r1c4", [2, 2, 2]),
        ("topdown-retiring:cpu=1,topdown-fe-bound", [1, 2]),
        ("topdown-retiring:H,topdown-fe-bound:G", [2, 0]),
    ],
)
def test_top_down_metrics_that_differ_in_their_modifiers(guest, events, ticks):
    slots = rate("cpu", 0x400)
    per_255 = {
        "slots": 255 * slots,
        "topdown-retiring": 102 * slots,
        "topdown-fe-bound": 51 * slots,
    }
    per_255["r1c4"] = 255 * rate("cpu", 0x1C4)
    work = ["workload", "cpu=0", "tick=255", "cpu=1", "tick=255"]
    counts = guest("spr").stat_counts("--exact", "-e", events, "--", *work)
    names = [event.partition(":")[0] for event in events.split(",")]
    assert counts == pytest.approx([n * per_255[name] for n, name in zip(ticks, names)], abs=4)


def test_plm_reaches_linux_on_a_core_with_no_levels_in_the_data(boot, tmp_path):
    (tmp_path / "a.pmu").write_text(
        'layout old\n  register SELECT code=0 perf=config always\n    field event 0-15 "event"\n'
        'model old\n  title "Old"\n  arch x86\n  kind core\n  layout old\n  counters 2\n'
        "  event BRANCHES event=0x1c4\n"
        "cpu GenuineIntel 6 0x8f : old\n"
    )
    subprocess.run([BUILD / "tests/limits/write_pack", "a.pmu", "a.pack"], cwd=tmp_path, check=True)
    machine = boot("spr", files=PROGRAMS)
    packed = base64.b64encode((tmp_path / "a.pack").read_bytes()).decode()
    machine.output(f"echo {packed} | base64 -d >a.pack")
    for levels, ticks in ("u", 3), ("k", 10), ("uk", 13):
        command = ["--plm", levels, "-e", "old::BRANCHES", "--", "tick", 3, 10]
        report = machine.json("stat", *command, env={"PMUKIT_DATA": "/tmp"})
        assert report["events"][0]["count"] == ticks * rate("cpu", 0x1C4)
