"""What `pmukit stat` counts, on work whose events are known exactly, and beside `perf stat`."""

import json
import os
import pathlib
import resource
import shutil
import statistics

import pytest
from counting import NOBODY, WATCH, WRITES

needs_perf = pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")
TOOLS = ["pmukit", pytest.param("perf", marks=needs_perf)]


def first_fields(result):
    assert result.returncode == 0, result.stderr
    # perf may warn first.
    return [int(line.split(",")[0]) for line in result.stderr.splitlines() if line[0].isdigit()]


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("steps", ["writes=777", "writes=7 thread:writes=70 child:writes=700"])
def test_777_writes(root, tracefs, tool, steps):
    result = root.run(tool, "stat", "-x,", "-e", WRITES, "workload", *steps.split(), **tracefs)
    assert first_fields(result) == [777]


@pytest.mark.parametrize("tool", TOOLS)
def test_breakpoint_hits_of_a_command(anyone, tool):
    command = ["sh", "-c", "workload hits=400; workload child:hits=600"]
    assert first_fields(anyone.run(tool, "stat", "-x,", "-e", WATCH, *command)) == [1000]


@pytest.mark.parametrize("tool", TOOLS)
def test_page_faults_of_a_running_process(anyone, tool):
    with anyone.waiting_workload("faults=1 wait wait faults=1000 wait") as process:
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        # The command lets the workload go on, and ends when that waits again.
        pipes = {"stdin": process.stdout, "stdout": process.stdin, "stderr": -1}
        arguments = ["-x,", "-e", "page-faults", "-p", process.pid, "sh", "-c", "echo; read x"]
        result = anyone.run(tool, "stat", *arguments, capture_output=False, **pipes)
    assert first_fields(result) == [1000]


@pytest.mark.parametrize("option", ["-p", "-t"])
def test_several_processes_are_summed_until_they_end(anyone, option):
    with anyone.waiting_workload("wait hits=30") as first:
        with anyone.waiting_workload("wait child:hits=12") as second:
            pids = f"{first.pid},{second.pid} {first.pid}"
            with anyone.start(
                "pmukit", "stat", "--json", "-I20", "-e", WATCH, option, pids
            ) as stat:
                lines = [stat.stderr.readline()]
                first.communicate("\n")
                second.communicate("\n")
                lines += stat.stderr.readlines()
                assert stat.wait() == 0
    assert sum(json.loads(line)["events"][0]["count"] or 0 for line in lines) == 42


def test_a_process_is_not_counted_again_through_its_thread(me):
    with me.waiting_workload("thread:wait") as process:
        ids = ",".join(os.listdir(f"/proc/{process.pid}/task"))
        result = me.run("pmukit", "stat", "-e", WATCH, "-p", ids, "true")
    assert result.returncode == 2 and "is a thread" in result.stderr


def test_a_pattern_gives_a_row_for_each_tracepoint(root, tracefs):
    events = "faults,perf::syscalls:sys_e*_write:u,{syscalls.sys_enter_write?}"
    report = root.stat("-e", events, "workload", "writes=7", **tracefs)
    assert [(event["event"], event["count"]) for event in report["events"][1:]] == [
        ("syscalls:sys_enter_write:u", 7),
        ("syscalls:sys_exit_write:u", 7),
        ("syscalls:sys_enter_writev", 0),
    ]


def test_a_name_term_names_the_row(me):
    events = "faults/name=mine/,faults/period=9,name='a.b'/u,faults/name=/"
    names = [event["event"] for event in me.stat("-e", events, "true")["events"]]
    assert names == ["mine", "a.b", "faults/name=/"]


def test_a_clock_at_one_level_gets_a_note(me):
    for event, noted in ("task-clock:u", True), ("task-clock", False):
        assert ("ignore privilege levels" in str(me.stat("-e", event, "true")["notes"])) == noted


@pytest.fixture
def privileged(root, programs):
    """Makes a copy of the workload with another mode and owner, and gives its name."""
    path = pathlib.Path(programs, "privileged")
    if os.statvfs(programs).f_flag & os.ST_NOSUID:
        pytest.skip("needs a file system that honours set-user-ID")

    def make(mode, owner=0):
        shutil.copy(f"{programs}/workload", path)
        os.chown(path, owner, owner)
        os.chmod(path, mode)
        return "privileged"

    yield make
    path.unlink(missing_ok=True)


@pytest.mark.parametrize("mode, cause", [(0o4700, "set-user-ID"), (0o2710, "set-group-ID")])
def test_a_program_with_other_rights_is_refused(root, privileged, mode, cause):
    if "NoNewPrivs:\t1" in root.run("cat", "/proc/self/status").stdout:
        pytest.skip("needs the right to gain rights")
    result = root.run("pmukit", "stat", "-e", WATCH, privileged(mode, NOBODY), "hits=5")
    assert result.returncode == 1 and cause in result.stderr
    assert root.stat_counts("-e", WATCH, privileged(mode), "hits=5") == [5]


def test_a_program_that_the_user_may_not_read(user, privileged):
    result = user.run("pmukit", "stat", privileged(0o711))
    assert result.returncode == 1 and "may not read" in result.stderr
    for program, noted in ("privileged", True), ("workload", False):
        script = (
            f"{program} spin=250 2>/dev/null; true"  # a leak checker complains of such a program
        )
        assert ("lack most" in str(user.stat("sh", "-c", script)["notes"])) == noted


def test_the_default_set_degrades_to_software_events(anyone, no_pmu):
    report = anyone.stat("-d", "true")
    events = {event["event"]: event for event in report["events"]}
    assert list(events) == ["task-clock", "context-switches", "cpu-migrations", "page-faults"]
    assert events["task-clock"]["ratio"]["unit"] == "CPUs used"
    assert sum("no hardware PMU" in note["message"] for note in report["notes"]) == 1


def test_an_event_that_was_asked_for_stays_in_the_report(me, no_pmu):
    cycles, _ = me.stat("-e", "cycles,faults", "true")["events"]
    assert (cycles["state"], cycles["count"]) == ("not supported", None)
    assert "<not supported>" in me.run("pmukit", "stat", "-e", "cycles,faults", "true").stderr


def test_an_ordinary_user_is_told_what_is_missing(user):
    lines = user.run("pmukit", "stat", "workload", "sleeps=3").stderr.splitlines()
    assert ["<not", "permitted>", "context-switches"] in [line.split() for line in lines]
    assert any("page-faults" in line and "(user only)" in line for line in lines)
    alone = user.run("pmukit", "stat", "-e", "context-switches", "true")
    assert alone.returncode == 1 and "not permitted" in alone.stderr


def test_repeats_give_the_mean_and_its_spread(me, tmp_path):
    script = 'echo >>"$0"; workload hits=$(wc -l <"$0")0'
    [event] = me.stat("-r", 4, "-e", WATCH, "sh", "-c", script, tmp_path / "runs")["events"]
    assert (event["count"], event["runs"]) == (25, 4)
    assert event["stddev"] == pytest.approx(statistics.stdev([10, 20, 30, 40]))
    table = me.run("pmukit", "stat", "-r3", "-e", WATCH, "workload", "hits=5").stderr
    assert "mean of 3 runs" in table and "+- 0.00%" in table


def test_runs_that_a_process_sleeps_through_are_in_its_mean(me, tmp_path):
    # Only the second run lets the workload go on.
    script = 'echo >>"$0"; [ $(wc -l <"$0") != 2 ] || { echo; read x; }'
    with me.waiting_workload("wait hits=30 wait") as process:
        pipes = {"stdin": process.stdout, "stdout": process.stdin, "stderr": -1}
        arguments = ["-r3", "-e", WATCH, "-p", process.pid, "sh", "-c", script, tmp_path / "runs"]
        [event] = me.stat(*arguments, capture_output=False, **pipes)["events"]
    assert (event["count"], event["runs"]) == (10, 3)


def test_each_run_reads_the_same_input_file(me, tmp_path):
    (tmp_path / "input").write_text("line\n")
    with open(tmp_path / "input") as file:
        assert me.run("pmukit", "stat", "-r3", "cat", stdin=file).stdout == "line\n" * 3


def test_intervals_lose_nothing(me):
    steps = ["hits=100", "wait"] * 5
    with me.start("pmukit", "stat", "--json", "-I2", "-e", WATCH, "workload", *steps) as stat:
        reports = []
        for _ in range(5):
            reports.append(json.loads(stat.stderr.readline()))
            print(file=stat.stdin, flush=True)
        reports += map(json.loads, stat.stderr)
    assert sum(report["events"][0]["count"] or 0 for report in reports) == 500
    assert sum(report["elapsed_s"] for report in reports) == pytest.approx(reports[-1]["time_s"])
    assert len(reports) > 5 and reports[-1]["exit_status"] == 0


def test_all_cpus(root):
    report = root.stat("-a", "sleep", 0.05)
    assert (report["events"][0]["event"], report["target"]["name"]) == ("cpu-clock", "all")
    assert report["events"][0]["count"] >= 50e6


def test_the_limit_on_files_is_raised_for_the_counters_alone(me):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 200))

    script = "ulimit -n; ls /proc/$$/fd"
    result = me.run("pmukit", "stat", "-e", "faults," * 50, "sh", "-c", script, preexec_fn=limit)
    assert result.stdout.split() == ["20", "0", "1", "2"]
