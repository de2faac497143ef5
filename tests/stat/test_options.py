"""The options of `perf stat` that scripts rely on, and the ways in which `stat` could hang."""

import fcntl
import json
import os
import pathlib
import shutil
import signal
import time

import pytest
from counting import WATCH, WRITES

needs_perf = pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")


def stat(account, *arguments, **options):
    return account.run("pmukit", "stat", *arguments, **options)


def test_no_inherit(me):
    steps = ["workload", "hits=5", "thread:hits=50", "child:hits=500"]
    assert me.stat_counts("-i", "-e", WATCH, *steps) == [5]


def test_a_filter_applies_to_the_events_before_it(root, tracefs):
    events = ["-e", WRITES, "--filter", "fd == 2", "-e", WRITES]
    script = "echo a; echo b; exec ls /none 2>/dev/full"
    result = root.run("pmukit", "stat", "--json", *events, "sh", "-c", script, **tracefs)
    filtered, whole = (event["count"] for event in json.loads(result.stderr)["events"])
    assert filtered > 0 and whole - filtered == 2


def test_a_delay_leaves_out_the_start(me):
    arguments = ["--json", "-D", 300, "-I", 10, "-e", WATCH, "workload", "hits=5", "wait", "hits=7"]
    with me.start("pmukit", "stat", *arguments) as process:
        process.stdout.readline()
        lines = [process.stderr.readline()]
        print(file=process.stdin, flush=True)
        lines += process.stderr.readlines()
    assert sum(json.loads(line)["events"][0]["count"] or 0 for line in lines) == 7


def test_control_turns_counting_on_and_off(me, tmp_path):
    os.mkfifo(tmp_path / "ctl")
    os.mkfifo(tmp_path / "ack")
    script = "say() { echo $1 >ctl; head -c5 ack; }; workload hits=1; say enable; workload hits=20;"
    script += "say disable; workload hits=300; say enable; workload hits=4000"
    arguments = ["--json", "-D", -1, "--control", "fifo:ctl,ack", "-e", WATCH, "sh", "-c", script]
    result = stat(me, *arguments, cwd=tmp_path)
    assert (json.loads(result.stderr)["events"][0]["count"], result.stdout) == (4020, "ack\n\0" * 3)


def test_control_reaches_a_task_that_is_forked_at_that_moment(me, tmp_path):
    """The shell forks `head` while stat obeys."""
    os.mkfifo(tmp_path / "ctl")
    os.mkfifo(tmp_path / "ack")
    script = "say() { echo $1 >ctl; head -c5 ack; };"
    script += "say enable; workload hits=1; say disable; workload hits=100;" * 20
    arguments = ["--json", "-D", -1, "--control", "fifo:ctl,ack", "-e", WATCH, "sh", "-c", script]
    assert json.loads(stat(me, *arguments, cwd=tmp_path).stderr)["events"][0]["count"] == 20


def test_a_timeout_ends_the_command_or_the_counting(me):
    report = me.stat("--timeout", 50, "-e", "faults", "sleep", 100)
    assert report["exit_status"] == 0 and 0.05 <= report["elapsed_s"] < 50
    assert me.stat("--timeout", 20, "-e", "faults", "-p", os.getpid())["elapsed_s"] >= 0.02


def test_interval_count(me):
    result = stat(me, "-x,", "-I5", "--interval-count=3", "-e", "faults", "-p", os.getpid())
    assert (result.returncode, len(result.stderr.splitlines())) == (0, 3)


def test_pre_and_post_run_round_each_run_and_are_not_counted(me):
    scripts = ["--pre", "echo a; workload hits=9", "--post", "echo c; workload hits=9"]
    result = stat(me, "--json", "-r2", *scripts, "-e", WATCH, "sh", "-c", "echo b; workload hits=1")
    assert result.stdout.split() == list("abcabc")
    assert json.loads(result.stderr)["events"][0]["count"] == 1
    result = stat(me, "--pre", "exit 3", "echo", "ran")
    assert (result.returncode, result.stdout) == (3, "") and "--pre" in result.stderr


def test_table_lists_each_run(me):
    assert stat(me, "-r3", "--table", "-e", "faults", "true").stderr.count(" s  run ") == 3


def test_null_gives_the_times_alone(me):
    report = me.stat("-n", "-r2", "true")
    assert [it["event"] for it in report["events"]] == ["duration_time"] and not report["notes"]


def test_the_last_interval_has_its_times(root):
    lines = stat(root, "--json", "-I100", "-e", "duration_time,user_time", "-a", "sleep", ".15")
    reports = [json.loads(line) for line in lines.stderr.splitlines()]
    assert all(row["state"] == "counted" for row in reports[-1]["events"])
    assert all(row["ratio"] is None for row in reports[-1]["events"])
    wall_ns = sum(report["events"][0]["count"] for report in reports)
    assert wall_ns / 1e9 == pytest.approx(reports[-1]["time_s"], rel=0.5)


def test_an_event_that_lost_no_time_has_perfs_percentage(me):
    line = stat(me, "-x,", "-D", 60000, "-e", "faults", "true").stderr
    assert line == "<not counted>,,faults,0,100.00,,\n"


def test_repeats_give_whole_counts_with_x(me, tmp_path):
    script = 'echo >>"$0"; workload hits=$(wc -l <"$0")'
    result = stat(me, "-x,", "-r2", "-e", WATCH, "sh", "-c", script, tmp_path / "runs")
    assert result.stderr.split(",")[0] == "2"


def test_detailed_names_what_it_left_out(me, no_pmu):
    for option, last in ("-d", "dTLB"), ("-dd", "iTLB"), ("-ddd", "L1-dcache-prefetch"):
        [note] = [
            n["message"] for n in me.stat(option, "true")["notes"] if "left out" in n["message"]
        ]
        assert "cycles, instructions" in note and note.split(", ")[-1].startswith(last)


@needs_perf
@pytest.mark.parametrize(
    "options",
    ["-A", "--per-core", "--per-die", "--per-socket", "--per-node", "-A -I100", "-r2", "-G /"],
)
def test_labels_and_columns_are_perfs(root, options):
    def lines(tool, form):
        # perf prints no interval at all if its command ends too soon.
        ending = "--interval-count=1" if "-I" in options else "true"
        words = ["stat", "-a", "-e", "faults,cs", form, *options.split(), ending]
        result = root.run(tool, *words)
        if result.returncode and "-G" in options:
            pytest.skip("needs the cgroup file system")
        return result.stderr.splitlines()

    def shape(line):
        fields = line.split(",")
        at = next(i for i, field in enumerate(fields) if field in ("faults", "cs"))
        return len(fields), fields[int("-I" in options) : at - 2], fields[at - 1 : at + 1]

    assert [shape(it) for it in lines("pmukit", "-x,")] == [
        shape(it) for it in lines("perf", "-x,")
    ]
    ours, perfs = ([list(json.loads(it)) for it in lines(t, "-j")] for t in ("pmukit", "perf"))
    assert ours == perfs


def test_each_thread_has_its_own_count(me):
    with me.waiting_workload("thread:wait hits=30 wait") as process:
        threads = sorted(map(int, os.listdir(f"/proc/{process.pid}/task")))
        pipes = {"stdin": process.stdout, "stdout": process.stdin, "stderr": -1}
        arguments = ["--per-thread", "-p", process.pid, "-e", WATCH, "sh", "-c", "echo; read x"]
        events = me.stat(*arguments, capture_output=False, **pipes)["events"]
    assert {event["part"]: event["count"] or 0 for event in events} == {
        f"workload-{thread}": 30 * (thread == process.pid) for thread in threads
    }


def test_rows_added_to_a_released_csv_keep_its_columns(me, tmp_path):
    header = "event,count,unit,state,raw,enabled_ns,running_ns,user_only,runs,stddev,ratio,"
    header += "ratio_unit,time_s,elapsed_s,target_kind,target,error\n"
    (tmp_path / "out").write_text(header)
    stat(me, "--csv", "--append", "-o", tmp_path / "out", "-e", "faults", "true")
    assert [line.count(",") for line in (tmp_path / "out").read_text().splitlines()] == [16, 16]


def test_a_formula_works_with_repeats_and_says_why_it_has_no_value(me):
    metrics = ["-M", f"half = '{WATCH}' / 2", "-M", f"none = faults / ('{WATCH}' - 10)"]
    report = me.stat("-r2", "-e", WATCH, *metrics, "workload", "hits=10")
    half, none = report["metrics"]
    assert (half["value"], half["counted_percent"], half["error"]) == (5, 100, None)
    assert none["value"] is None and "zero" in none["error"]["message"]
    assert [event["event"] for event in report["events"]] == [WATCH, "faults"]


def test_a_metric_with_no_counter_does_not_stop_the_run(me, no_pmu):
    result = stat(me, "--json", "-M", "r = instructions / cycles", "echo", "ran")
    [metric] = json.loads(result.stderr)["metrics"]
    assert (result.returncode, result.stdout, metric["value"]) == (0, "ran\n", None)
    assert "PMU" in metric["error"]["message"]


def test_a_bad_formula_gets_a_caret(me):
    result = stat(me, "-M", "a = faults", "-M", "b = faults + * 2", "echo", "ran")
    assert (result.returncode, result.stdout) == (1, "")
    assert "\n  b = faults + * 2\n               ^" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("target", [["sleep", "100"], ["-p", os.getpid()]], ids=["command", "pid"])
def test_a_signal_ends_it_while_its_reader_is_stalled(me, target, number):
    def restore():
        signal.signal(number, signal.SIG_DFL)

    arguments = ["--json", "-I1", "-e", "faults," * 20, *target]
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with me.start("pmukit", "stat", *arguments, stderr=writer, preexec_fn=restore) as process:
        os.read(reader, 1)  # one report is more than the pipe holds
        process.send_signal(number)
        assert process.wait(30) == -number
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize(
    "words",
    [
        "topdown --json true",
        "profile --json -e faults workload",
        "compare --json -r2 -e faults true true true",
    ],
)
def test_a_signal_ends_the_other_subcommands_likewise(me, words):
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.write(writer, bytes(4096))
    with me.start("pmukit", *words.split(), stderr=writer) as process:
        start = time.monotonic()
        while "pipe_write" not in pathlib.Path(f"/proc/{process.pid}/wchan").read_text():
            if time.monotonic() - start > 5:
                break  # not every kernel says where a task waits
            time.sleep(0.01)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    os.close(reader)
    os.close(writer)


def test_a_thread_that_nobody_reaps_has_ended(me):
    with me.waiting_workload("wait hits=3") as task:
        with me.start("pmukit", "stat", "--json", "-I5", "-e", WATCH, "-t", task.pid) as process:
            process.stderr.readline()
            print(file=task.stdin, flush=True)
            start = time.monotonic()
            while process.stderr.readline():
                assert time.monotonic() - start < 30
            assert process.wait() == 0


def test_every_thread_of_the_machine(root):
    with root.waiting_workload("wait hits=30 wait") as process:
        pipes = {"stdin": process.stdout, "stdout": process.stdin, "stderr": -1}
        arguments = ["-a", "--per-thread", "-e", WATCH, "sh", "-c", "echo; read x"]
        events = root.stat(*arguments, capture_output=False, **pipes)["events"]
    assert {it["part"]: it["count"] for it in events}[f"workload-{process.pid}"] == 30
