"""Counting from Python, with page faults as the known quantity."""

import os
import re
import subprocess
import sys
import threading

import pytest
from faults import PAGES, SLACK, about, touch
from support import BUILD, ROOT, run

pytestmark = pytest.mark.usefixtures("counting")


def descriptors():
    return len(os.listdir("/proc/self/fd"))


def in_a_thread(function):
    thread = threading.Thread(target=function)
    thread.start()
    thread.join()


def test_a_block_counts_only_itself_and_closes(pmukit, no_garbage):
    before = descriptors()
    counters = pmukit.count([("task-clock", "page-faults")])
    touch()
    with counters:
        touch()
    touch()
    assert about(counters["page-faults"].count)
    assert (counters[0].event, counters[0].unit, len(counters)) == ("task-clock", "ns", 2)
    assert descriptors() == before
    with pytest.raises(ValueError, match="closed"):
        counters.start()
    with pytest.raises(KeyError):
        counters["cycles"]


def test_an_exception_or_a_lost_reference_closes(pmukit, no_garbage):
    before = descriptors()
    with pytest.raises(ZeroDivisionError), pmukit.count("page-faults") as counters:
        touch()
        raise ZeroDivisionError
    pmukit.count("page-faults").start()
    assert descriptors() == before and about(counters[0].count)


def test_a_forked_child_that_leaves_the_block_does_not_stop_its_parent(pmukit):
    script = """
import os, sys, faults, pmukit
with pmukit.count("page-faults") as counters:
    if not os.fork():
        sys.exit()
    os.wait()
    counters.reset()
    faults.touch()
print(counters[0].count)
"""
    path = f"{BUILD}/python:{ROOT}/tests/python"
    assert about(int(run(sys.executable, "-Bc", script, env={"PYTHONPATH": path}).stdout))


def test_stop_lap_and_reset(pmukit):
    with pmukit.count("page-faults") as counters:
        touch()
        counters.stop()
        touch()
        counters.start()
        touch()
        assert about(counters.lap()[0].count, 2 * PAGES)
        touch()
        assert about(counters.read()[0].count)
        counters.reset()
    assert counters[0].count < SLACK


@pytest.mark.parametrize(
    "target, pages", [({}, 0), ({"children": True}, PAGES), ({"process": 0}, PAGES)]
)
def test_other_threads(pmukit, target, pages):
    with pmukit.count("page-faults", **target) as counters:
        in_a_thread(touch)
    assert about(counters[0].count, pages)


def test_commands_count_without_the_caller(pmukit):
    with pmukit.count("page-faults", commands=True) as counters:
        touch()
        subprocess.run(["true"], check=True)
    assert 0 < counters[0].count < PAGES


def test_cpus(pmukit, privileged):
    with pmukit.count("page-faults", cpus=os.sched_getaffinity(0)) as counters:
        touch()
    assert counters[0].count >= PAGES


def test_what_was_not_counted_has_no_number(pmukit):
    (value,) = pmukit.count("page-faults").read()
    assert (value.count, value.state) == (None, pmukit.ValueState.NOT_COUNTED)
    foreign = pmukit.Context(pmu="mips_74k")
    events = ["page-faults", "mips_74k::CYCLES"]
    with pytest.raises(pmukit.Error) as caught:
        pmukit.count(events, context=foreign)
    assert caught.value.text == events[1]


def test_partial(pmukit):
    if pmukit.HostFlag.CORE_PMU in pmukit.host().flags:
        pytest.skip("needs a machine with no hardware PMU")
    with pmukit.count(["page-faults", "cycles"], partial=True) as counters:
        touch()
    assert about(counters[0].count) and counters[0].error is None
    assert counters[1].count is None and isinstance(counters[1].error, pmukit.UnsupportedError)


def test_a_wrong_name_is_pointed_at(pmukit):
    with pytest.raises(pmukit.EventError) as caught:
        pmukit.count(["task-clock", "page-fauls"])
    assert (caught.value.text, caught.value.span) == ("page-fauls", (0, 10))


def test_the_programs_of_the_manual_run(pmukit, perfmon, privileged, capsys):
    programs = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    for program in programs:
        exec(program, {"pmukit": pmukit})
    expected = r"task-clock \d+ ns\npage-faults \d+ \n\d+\n(CPU\d+ \d+\n)+"
    expected += r"ipc .+\nfaults_per_ms [\d.]+\n(0x\w+ \d+\n)+\d+\n"
    assert re.fullmatch(expected, capsys.readouterr().out, re.I)
