"""The native API and `pmukit stat` on the kernel's armv8_pmuv3 driver.

A loop of N rounds is 2N instructions. The code around it is the same for two N with as many
digits, so the counts differ by exactly 2(N2 - N1).
"""

import json

import pytest
from counting import (
    CHILDREN,
    CPUS,
    NO_USER_READS,
    ONE_PASS,
    PARANOID,
    SCALED,
    SOME_CORES,
    USER_ONLY,
    USER_READ,
)

EVENT = "INST_RETIRED:u"
SHORT, LONG = 1_000_000, 9_000_000
DIFFERENCE = 2 * (LONG - SHORT)
USER_ACCESS = "/proc/sys/kernel/perf_user_access"
SECOND_CPU = "/sys/devices/system/cpu/cpu1/online"


def two_loops(guest, event, steps, how=None, **options):
    """The values of one event for the short and the long loop."""
    return [guest.reads(event, steps.format(n), how, **options)[0][0] for n in (SHORT, LONG)]


@pytest.mark.parametrize("event", [EVENT, "instructions:u", "r8:u", "armv8_pmuv3/inst_retired/u"])
def test_instructions_are_exact(guest, event):
    short, long = two_loops(guest, event, "start loop={} stop lap")
    assert long["count"] - short["count"] == DIFFERENCE
    assert long["flags"] == 0


def test_user_space_reads_are_exact(guest):
    steps = "start reset loop={} read"
    with guest.setting(USER_ACCESS, 1):
        short, long = two_loops(guest, EVENT, steps)
        assert two_loops(guest, EVENT, steps, flags=NO_USER_READS)[1]["flags"] == 0
    assert short["flags"] == long["flags"] == USER_READ
    assert long["count"] - short["count"] == DIFFERENCE


def test_reads_go_through_the_kernel_where_user_space_may_not(guest):
    short, long = two_loops(guest, EVENT, "start reset loop={} read")
    assert (long["flags"], long["count"] - short["count"]) == (0, DIFFERENCE)


def test_children(guest):
    short, long = two_loops(guest, EVENT, "start child:loop={} stop lap", flags=CHILDREN)
    assert long["count"] - short["count"] == DIFFERENCE


def test_a_full_pass_is_not_scaled(guest):
    events = f"{EVENT} " * 6 + "CPU_CYCLES:u"
    [read] = guest.reads(events, f"start loop={LONG} stop read", flags=ONE_PASS)
    assert {(value["flags"], value["pass"]) for value in read} == {(0, 0)}
    assert {value["count"] for value in read[:6]} == {read[6]["count"] / 8}


@pytest.mark.parametrize("options", [{"flags": ONE_PASS}, {"group": 1}])
def test_a_seventh_event_does_not_fit(guest, options):
    assert guest.probe(f"{EVENT} " * 7, **options)["status"] == "no-fit"


def test_twelve_events_on_six_counters_are_scaled(guest):
    [read] = guest.reads(f"{EVENT} " * 12, "start loop=100000000 stop read")
    assert sorted(value["pass"] for value in read) == [0] * 6 + [1] * 6
    for value in read:
        assert value["flags"] == SCALED
        assert value["running_ns"] == pytest.approx(value["enabled_ns"] / 2, rel=0.1)
        assert value["count"] == pytest.approx(200_000_000, rel=0.01)


def test_what_the_kernel_refuses_to_add_goes_to_a_later_pass(guest):
    # On this core a 64-bit event takes two counters.
    events = ["armv8_pmuv3/inst_retired,long=1/u"] * 4
    [read] = guest.reads(" ".join(events), f"start loop={LONG} stop read")
    assert sorted(value["pass"] for value in read) == [0, 0, 0, 1]
    counts = guest.stat_counts("--exact", "-e", ",".join(events), "workload", f"loop={LONG}")
    assert len(set(counts)) == 1 and counts[0] == pytest.approx(2 * LONG, rel=0.01)


@pytest.mark.parametrize("options", [{}, {"target": CPUS}])
def test_the_driver_checks_a_group_whose_leader_is_stopped(guest, options):
    events = "armv8_pmuv3/inst_retired,long=1/u " * 4
    assert guest.probe(events, flags=ONE_PASS, **options)["status"] == "no-fit"


def beside_a_holder(guest, held, *arguments):
    """The report of a `stat` that runs while another holds this many of the six counters."""
    holder = ["stat", "-a", "-o", "/dev/null", "-e", ",".join(["instructions:D"] * held)]
    result = guest.run("pmukit", *holder, "pmukit", "stat", "--json", *arguments)
    return json.loads(result.stderr)


def test_passes_fit_the_counters_that_other_programs_leave(guest):
    command = ["-e", ",".join([EVENT] * 6), "workload", f"loop={LONG}"]
    for event in beside_a_holder(guest, 2, *command)["events"]:
        assert event["estimated"] and event["count"] == pytest.approx(2 * LONG, rel=0.05)
    report = beside_a_holder(guest, 4, "--exact", *command)
    assert report["passes"] == 3
    assert [event["count"] for event in report["events"]] == guest.stat_counts(*command)
    report = beside_a_holder(guest, 6, "--exact", *command)
    assert report["passes"] == 1 and "never got a counter" in report["notes"][0]["message"]


def test_an_event_with_no_turn_is_not_zero(guest):
    events = guest.stat("-e", ",".join([EVENT] * 60), "workload")["events"]
    assert {(event["state"], event["count"] is None) for event in events} == {
        ("counted", False),
        ("not counted", True),
    }


def test_twenty_overflows_give_twenty_samples(guest):
    answer = guest.probe(EVENT, "start loop=10250000 stop take", period=1_000_000, signal=1)
    assert (answer["samples"], answer["in_loop"], answer["signals"]) == (20, 20, 20)
    assert answer["lost"] == 0


def test_stat_scales_twelve_events(guest):
    report = guest.stat("-e", ",".join([EVENT] * 12), "workload", "loop=100000000")
    assert [event["estimated"] for event in report["events"]] == [True] * 12
    for event in report["events"]:
        assert event["count"] == pytest.approx(200_000_000, rel=0.01)
    assert "--exact" in report["notes"][-1]["hint"]


def test_stat_exact_gives_twelve_unscaled(guest):
    options = ["--exact", "-e", ",".join([EVENT] * 12), "workload"]
    short, long = (guest.stat(*options, f"loop={rounds}") for rounds in (SHORT, LONG))
    assert (long["passes"], len(long["events"])) == (2, 12)
    for before, event in zip(short["events"], long["events"]):
        assert (event["count"], event["enabled_ns"]) == (event["raw"], event["running_ns"])
        assert event["count"] - before["count"] == DIFFERENCE
    table = guest.run("pmukit", "stat", *options).stderr
    assert table.startswith("pass 1 of 2\npass 2 of 2\n") and "of the time" not in table


def test_stat_gives_the_usual_ratios(guest):
    events = {event["event"]: event for event in guest.stat("workload", "loop=9000000")["events"]}
    # Under -icount shift=3 an instruction takes 8 ns, and the clock runs at 1 GHz.
    assert events["instructions"]["ratio"]["unit"] == "instructions per cycle"
    assert events["instructions"]["ratio"]["value"] == pytest.approx(1 / 8, rel=0.01)
    assert events["cycles"]["ratio"]["value"] == pytest.approx(1, rel=0.05)


def test_an_ordinary_user(guest):
    how = {"as_user": True}
    with guest.setting(PARANOID, 3):
        assert "perf_event_paranoid is 3" in guest.probe("INST_RETIRED", how=how)["message"]
    with guest.setting(PARANOID, 2):
        short, long = two_loops(guest, "INST_RETIRED", "start loop={} stop lap", how)
    assert (long["flags"], long["count"] - short["count"]) == (USER_ONLY, DIFFERENCE)


def test_another_model_is_refused(guest):
    result = guest.run("pmukit", "stat", "--cpuid", "0x410fd070", "-e", "INST_RETIRED", "true")
    assert result.returncode == 1 and "which this machine is not" in result.stderr


def test_a_cgroup(guest):
    assert guest.run("mkdir", "-p", "/sys/fs/cgroup/inside").returncode == 0
    script = f"workload loop={LONG}; echo $$ >/sys/fs/cgroup/inside/cgroup.procs; "
    script += f"exec workload loop={SHORT}"
    [count] = guest.stat_counts("-G", "inside", "-e", EVENT, "sh", "-c", script)
    assert count == pytest.approx(2 * SHORT, rel=0.02)
    fields = guest.run("pmukit", "stat", "-x,", "-G", "inside", "-e", EVENT, "true").stderr
    assert fields.split(",")[:4] == ["<not counted>", "", EVENT, "inside"]


def test_a_counter_on_one_core_is_scaled_only_for_its_time_there(guest):
    steps = "cpu=0 start loop=50000000 cpu=1 loop=50000000 stop read"
    with guest.setting(SECOND_CPU, 1):
        [read] = guest.reads(f"{EVENT}:cpu=0 " * 12, steps)
    for value in read:
        assert value["flags"] == SCALED | SOME_CORES
        assert value["count"] == pytest.approx(100_000_000, rel=0.02)


def test_a_cpu_that_goes_offline_keeps_its_counts(guest):
    script = f"workload cpu=1 faults=1000 loop={LONG}; echo 0 >{SECOND_CPU}; sleep 1"
    with guest.setting(SECOND_CPU, 1):
        events = f"{EVENT},{EVENT},task-clock,page-faults"
        first, second, _, faults = guest.stat_counts("-C1", "-e", events, "sh", "-c", script)
    assert first == second == pytest.approx(2 * LONG, rel=0.05)
    assert 1000 <= faults < 1500
    assert "offline" in guest.probe(EVENT, target=CPUS, cpus=1)["message"]


def test_intervals_add_up(guest):
    command = ["-e", EVENT, "workload", f"loop={LONG}"]
    lines = guest.run("pmukit", "stat", "--json", "-I", 20, *command).stderr.splitlines()
    counts = [json.loads(line)["events"][0]["count"] or 0 for line in lines]
    assert len(counts) > 5 and [sum(counts)] == guest.stat_counts(*command)


def test_examples(guest):
    assert int(guest.run("count_region", EVENT).stdout.split()[1]) > 100_000
    lines = guest.run("sample", EVENT, 1_000_000).stdout.splitlines()
    assert len(lines) > 20 and lines[-1] == f"{len(lines) - 1} samples, 0 lost"
