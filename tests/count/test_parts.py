"""Values by thread, CPU and cgroup; filters, inheritance, and the times that are no events."""

import json
import os
import pathlib

import pytest
from counting import (
    CGROUP,
    CHILDREN,
    COMMAND,
    COUNTED,
    CPUS,
    INCOMPLETE,
    NO_INHERIT,
    NOT_SUPPORTED,
    PARTIAL,
    PROCESS,
    WALL_TIME,
    WATCH,
    WRITES,
)


def watch_churn(account, *arguments, events=WATCH):
    """The answer of a probe that is attached to `churn`, and the true number of hits."""
    with account.start("churn", *arguments) as churn:
        churn.stdout.readline()
        options = [f"--target={PROCESS}", f"--pid={churn.pid}", *events.split()]
        split = [] if len(arguments) > 1 else ["split"]
        with account.start("probe", *options, "--", "start", "wait", "read", *split) as probe:
            first_line = probe.stdout.readline()
            truth = int(churn.communicate("\n")[0])
            return json.loads(first_line + probe.communicate("\n")[0]), truth


def test_eight_threads_are_eight_parts(anyone):
    answer, truth = watch_churn(anyone, 8)
    [[total]] = answer["reads"]
    assert (total["count"], total["flags"] & INCOMPLETE, truth) == (36, 0, 36)
    parts = answer["parts"]
    assert sorted(part["values"][0]["count"] for part in parts) == list(range(9))
    assert {(part["name"], part["cpu"]) for part in parts} == {("churn", -1)}
    assert len({part["thread"] for part in parts}) == 9


def test_thread_churn_is_exact_or_says_so(me):
    answer, truth = watch_churn(me, 300, 500)
    if answer["status"] != "ok":
        assert "too fast to attach" in answer["message"]
        return
    [[total]] = answer["reads"]
    assert bool(total["flags"] & INCOMPLETE) == (answer["missed_threads"] > 0)
    assert truth - 8 * answer["missed_threads"] <= total["count"] <= truth


def test_cpus_are_parts_of_each_lap(root, two_cpus):
    here, there = two_cpus
    steps = "start sleeps=2 lap sleeps=2 lap"
    parts = root.parts("cpu-clock", steps, target=CPUS, cpus=f"{here},{there}")
    assert [(part["cpu"], part["thread"]) for part in parts] == [(here, -1), (there, -1)]
    assert all(part["values"][0]["count"] > 0 for part in parts)


@pytest.fixture
def cgroups(root):
    tops = [pathlib.Path("/sys/fs/cgroup", below) for below in ("", "unified")]
    tops = [
        top for top in tops if (top / "cgroup.controllers").exists() and os.access(top, os.W_OK)
    ]
    if not tops:
        pytest.skip("needs cgroups of version 2")
    folders = [tops[0] / f"pmukit-test-{os.getpid()}-{name}" for name in "ab"]
    for folder in folders:
        folder.mkdir()
    yield folders
    for folder in folders:
        folder.rmdir()


def test_several_cgroups(root, cgroups):
    options = [f"--target={CGROUP}", *(f"--cgroup={folder.name}" for folder in cgroups)]
    steps = ["start", "wait", "read", "split"]
    with root.start("probe", *options, WATCH, "user_time", "--", *steps) as probe:
        if (first_line := probe.stdout.readline()) != "\n":
            pytest.skip(json.loads(first_line)["message"])
        for folder, work in zip(cgroups, ["hits=3", "hits=40 spin=50"]):
            root.run("sh", "-c", f"echo $$ >{folder}/cgroup.procs; exec workload {work}")
        answer = json.loads(probe.communicate("\n")[0])
    sums = {
        folder.name: [
            sum(
                part["values"][n]["count"]
                for part in answer["parts"]
                if part["cgroup"] == folder.name
            )
            for n in range(2)
        ]
        for folder in cgroups
    }
    (few, _), (many, user_ns) = sums.values()
    assert (few, many, answer["reads"][0][0]["count"]) == (3, 40, 43)
    assert user_ns > 10e6


def test_a_filter(root, tracefs):
    words = ["--filter=count == 1", WRITES, "--filter=count == 2", WRITES, "--filter=", WRITES]
    result = root.run("probe", *words, "--", "start", "writes=7", "read", **tracefs)
    assert [value["count"] for value in json.loads(result.stdout)["reads"][0]] == [7, 0, 7]


@pytest.mark.parametrize(
    "event, hint", [(WRITES, "`format`"), ("page-faults", "only a tracepoint")]
)
def test_a_filter_that_the_kernel_refuses(root, tracefs, event, hint):
    answer = root.probe(event, how=tracefs, filter="no_such_field==1", flags=PARTIAL)
    assert (answer["status"], answer["at_fault"]) == ("value", 0)
    assert "no_such_field" in answer["message"] and hint in answer["hint"]


def test_no_inheritance(anyone):
    steps = "start hits=1 thread:hits=10 child:hits=100 read"
    assert anyone.counts(WATCH, steps, target=PROCESS, flags=NO_INHERIT) == [1]
    for options in ({"flags": NO_INHERIT | CHILDREN}, {"flags": NO_INHERIT, "target": COMMAND}):
        assert anyone.probe(WATCH, **options)["status"] == "argument"


def test_a_command_without_its_children(me):
    script = "echo; read line; exec workload hits=1 thread:hits=10 child:hits=100"
    with me.start("sh", "-c", script) as shell:
        shell.stdout.readline()
        options = [f"--target={COMMAND}", f"--pid={shell.pid}", f"--flags={NO_INHERIT}"]
        with me.start("probe", *options, WATCH, "--", "wait", "read") as probe:
            probe.stdout.readline()
            shell.communicate("\n")
            assert json.loads(probe.communicate("\n")[0])["reads"][0][0]["count"] == 1


TIMES = "duration_time user_time system_time"


@pytest.mark.parametrize(
    "options, least_ms",
    [({}, 30), ({"target": PROCESS}, 60), ({"target": PROCESS, "flags": CHILDREN}, 90)],
)
def test_times_run_only_between_start_and_stop(me, options, least_ms):
    steps = "spin=20 start spin=30 thread:spin=30 child:spin=30 stop read spin=20 lap read"
    first, second, third = me.reads(TIMES, steps, **options)
    wall, user, system = (value["count"] for value in first)
    assert (least_ms - 2) * 1e6 <= user + system <= (least_ms + 19) * 1e6
    assert wall >= 88e6 and first[0]["flags"] == WALL_TIME and first[1]["unit"] == "ns"
    assert first == second and [value["count"] for value in third] == [0, 0, 0]


def test_the_times_of_a_command_are_its_children(me):
    wall, user, system = me.counts(TIMES, "start spin=40 child:spin=30 stop read", target=COMMAND)
    assert 28e6 <= user + system < 65e6 <= wall


def test_the_times_of_cpus(root, two_cpus):
    steps = f"cpu={two_cpus[1]} start spin=100 read"
    cpus = "{},{}".format(*two_cpus)
    first, second = (part["values"] for part in root.parts(TIMES, steps, target=CPUS, cpus=cpus))
    assert first[0] == second[0] and first[0]["count"] >= 100e6
    assert second[1]["count"] + second[2]["count"] >= 50e6


def test_a_cgroup_has_no_times_for_some_cpus(root, cgroups):
    options = {"target": CGROUP, "cgroup": cgroups[0], "cpus": 0, "flags": PARTIAL}
    [[wall, user]] = root.reads("duration_time user_time", "start read", **options)
    assert (wall["state"], user["state"]) == (COUNTED, NOT_SUPPORTED)


def test_a_time_cannot_be_sampled(me):
    assert "it is a time" in me.probe("duration_time", period=1000)["message"]
