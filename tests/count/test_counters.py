"""The counting API on this machine's kernel, with work whose events are known exactly."""

import os
import resource
import time

import pytest
from counting import (
    CHILDREN,
    COUNTED,
    CPUS,
    DEVICES,
    MACHINE,
    NOT_COUNTED,
    NOT_PERMITTED,
    NOT_SUPPORTED,
    PARTIAL,
    PROCESS,
    SCALED,
    SOME_CORES,
    USER_ONLY,
    WATCH,
    WRITES,
)

# The first use of any code may fault.
WARM = "start faults=1 hits=1 stop reset"


def test_page_faults_and_breakpoint_hits(anyone):
    steps = f"{WARM} start faults=1000 hits=555 stop read"
    assert anyone.counts(f"page-faults {WATCH}", steps) == [1000, 555]


def test_tracepoint(root, tracefs):
    assert root.counts(WRITES, "writes=5 start writes=777 stop writes=5 read", tracefs) == [777]


def test_start_stop_reset_and_lap(anyone):
    steps = "hits=1 start hits=10 read stop hits=1 start hits=20 lap hits=40 read reset hits=7 read"
    assert anyone.counts(WATCH, steps) == [10, 30, 40, 7]


def test_an_event_that_never_ran_says_so(anyone):
    before, after = anyone.reads("page-faults", "read start faults=1 stop reset read")
    assert before[0]["state"] == after[0]["state"] == NOT_COUNTED


def test_a_group_shares_its_times(anyone):
    [[clock, faults]] = anyone.reads("task-clock page-faults", "start spin=5 read", group=1)
    assert clock["running_ns"] == faults["running_ns"] == faults["enabled_ns"] > 0
    assert (clock["unit"], faults["unit"], faults["scale"]) == ("ns", "", 1)
    assert clock["count"] >= 4e6


@pytest.mark.parametrize(
    "options, expected",
    [
        ({}, 1),
        ({"target": PROCESS}, 11),
        ({"flags": CHILDREN}, 111),
        ({"target": PROCESS, "flags": CHILDREN}, 111),
    ],
)
def test_threads_and_children(anyone, options, expected):
    steps = "start hits=1 thread:hits=10 child:hits=100 read reset hits=2 read"
    assert anyone.counts(WATCH, steps, **options) == [expected, 2]


def test_cpus(root, two_cpus):
    for cpus in (two_cpus[1:], two_cpus):
        options = {"target": CPUS, "cpus": ",".join(map(str, cpus))}
        assert root.counts("cpu-clock", "start sleeps=20 read", **options)[0] >= 20e6 * len(cpus)


def test_time_on_other_cores_is_not_scaled_for(anyone, two_cpus):
    here, there = two_cpus
    steps = f"cpu={here} {WARM} start faults=300 cpu={there} faults=500 spin=5 stop read"
    [[value]] = anyone.reads(f"page-faults:cpu={here}", steps)
    assert (value["count"], value["flags"] & (SCALED | SOME_CORES)) == (300, SOME_CORES)


def test_boxes_and_packages_are_summed(root, mounting, two_cpus, tmp_path):
    """The kernel's software PMU stands behind two boxes of two packages. Each counts the time."""
    files = {"type": "1", "cpumask": "{},{}".format(*two_cpus), "format/event": "config:0-7"}
    files |= {"events/time": "event=0", "events/time.scale": "1e-9", "events/time.unit": "seconds"}
    for box in ("uncore_box_0", "uncore_box_1"):
        for name, text in files.items():
            (tmp_path / box / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / box / name).write_text(text + "\n")
    how = {"mount": f"--bind {tmp_path} {DEVICES}"}
    start_ns = time.monotonic_ns()
    [[one, both]] = root.reads("uncore_box_1/time/ uncore_box/time/", "start sleeps=300 read", how)
    whole_ns = time.monotonic_ns() - start_ns
    assert (both["unit"], both["scale"], both["flags"]) == ("seconds", 1e-9, MACHINE)
    assert 300e6 <= one["count"] / 2 <= whole_ns
    assert 300e6 <= both["count"] / 4 <= whole_ns


def test_root_sees_the_kernel(root):
    [[value]] = root.reads("context-switches", "start sleeps=50 stop read")
    assert value["count"] >= 50 and value["flags"] == 0


def test_an_ordinary_user_gets_user_counts_and_no_false_zero(user):
    [[faults, switches]] = user.reads("page-faults context-switches", "start sleeps=5 read")
    assert (faults["state"], faults["flags"]) == (COUNTED, USER_ONLY)
    assert switches["state"] == NOT_PERMITTED


@pytest.mark.parametrize(
    "event, options, hint",
    [
        ("context-switches", {}, "paranoid=1"),
        ("context-switches:u", {}, "paranoid=1"),
        ("page-faults:k", {}, "paranoid=1"),
        ("page-faults", {"target": CPUS}, "paranoid=0"),
        ("page-faults", {"pid": 1}, "owner"),
    ],
)
def test_a_refusal_says_what_would_help(user, event, options, hint):
    answer = user.probe(event, **options)
    assert answer["status"] == "permission"
    assert "not permitted" in answer["message"] and hint in answer["hint"]


def test_no_pmu(anyone, no_pmu):
    answer = anyone.probe("page-faults cycles")
    assert (answer["status"], answer["at_fault"]) == ("unsupported", 1)
    assert "no hardware PMU" in answer["message"]
    [read] = anyone.reads("cycles page-faults", "start faults=1 read", flags=PARTIAL)
    assert [value["state"] for value in read] == [NOT_SUPPORTED, COUNTED]


def test_seccomp_filter(me):
    answer = me.probe("page-faults", seccomp=1)
    assert answer["status"] == "permission" and "seccomp" in answer["message"]


def test_another_model_is_refused(me, no_pmu):
    how = {"env": {"PMUKIT_CPUID": "ia64:31"}}
    assert me.probe("CPU_CYCLES", how=how, flags=PARTIAL)["status"] == "other-model"


def test_too_many_open_files(me):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    answer = me.probe("page-faults " * 20, how={"preexec_fn": limit})
    assert "too many open files" in answer["message"] and "ulimit -n" in answer["hint"]


@pytest.mark.parametrize(
    "events, options, status",
    [
        ("", {}, "argument"),
        ("page-faults", {"target": 9}, "argument"),
        ("page-faults", {"flags": 1 << 20}, "argument"),
        ("page-faults", {"cpus": "0"}, "argument"),
        ("page-faults", {"target": CPUS, "cpus": "3-1"}, "value"),
        ("page-faults", {"target": CPUS, "cpus": "8000"}, "value"),
        ("page-faults no-such-event", {"flags": PARTIAL}, "unknown-event"),
    ],
)
def test_bad_requests(me, events, options, status):
    assert me.probe(events, **options)["status"] == status


def test_a_process_that_has_exited(me):
    with me.start("true") as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        answers = [me.probe("page-faults", target=PROCESS, pid=process.pid)]
    answers.append(me.probe("page-faults", target=PROCESS, pid=process.pid))
    assert all("has exited" in answer["message"] for answer in answers)


def test_a_process_whose_threads_come_and_go_while_it_is_attached(me):
    for rounds in range(50, 1500, 100):
        with me.waiting_workload("wait " + "thread:faults=1 " * rounds) as process:
            process.stdin.close()
            answer = me.probe("page-faults " * 30, "start read", target=PROCESS, pid=process.pid)
        assert answer["status"] == "ok" or "has exited" in answer["message"]


@pytest.mark.parametrize("folder", ["/sys", "/sys/devices/system/cpu"])
def test_missing_sysfs(root, mounting, folder):
    how = {"mount": f"-t tmpfs none {folder}"}
    assert root.counts(WATCH, "start hits=9 read", how) == [9]
    assert root.counts("cpu-clock", "start sleeps=1 read", how, target=CPUS)[0] > 0


def test_example(anyone):
    result = anyone.run("count_region")
    assert result.returncode == 0, result.stderr
    lines = dict(line.split(": ", 1) for line in result.stdout.splitlines())
    assert int(lines["page-faults"].split()[0]) > 0 and lines["task-clock"].endswith(" ns")
    assert anyone.run("count_region", "no-such-event").returncode == 1
