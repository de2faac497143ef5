"""Copying, pickling and forking."""

import copy
import gc
import pickle
import sys

import pytest
from support import BUILD, run

COPIERS = [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_outlives_its_context(pmukit, copier):
    context = copier(pmukit.Context(pmu="skl"))
    encoding = copier(pmukit.encode("L2_RQSTS.MISS:u", context=pmukit.Context(pmu="skl")))
    gc.collect()
    junk = [bytearray(b"\xff" * size) for size in range(600, 60000, 200)]
    assert pmukit.encode("L2_RQSTS.MISS:u", context=context) == encoding and junk
    assert (encoding.perf_string, encoding.fields[0].value) == ("r3f24:u", 0x24)


@pytest.mark.parametrize("copier", COPIERS)
def test_every_result_comes_back_equal(pmukit, counting, copier):
    event = pmukit.event("slm::PAGE_WALKS")
    with pmukit.count("page-faults,cycles:k", partial=True) as counters:
        pass
    results = [
        event,
        event.pmu,
        pmukit.host(),
        pmukit.decode(0x513F24, pmu="skl"),
        pmukit.plan("L2_RQSTS.MISS,L1D_PEND_MISS.PENDING", pmu="hsw"),
        pmukit.metrics(pmu="skl")[0],
        pmukit.MetricSet("twice = 2 * cs").evaluate({"cs": 4}),
        counters[0],
    ]
    assert [copier(result) for result in results] == results
    assert (copier(event).umasks, copier(event).modifiers) == (event.umasks, event.modifiers)
    assert copier(event.pmu).events == event.pmu.events
    assert str(copier(counters[1]).error) == str(counters[1].error)


def test_what_is_open_refuses_to_be_copied(pmukit, counting):
    for it in pmukit.count("cs:u"), pmukit.sample("page-faults"), pmukit.MetricSet("a = cs"):
        for copier in COPIERS:
            with pytest.raises(TypeError, match="cannot be copied or pickled"):
                copier(it)


def test_a_child_closes_what_another_thread_of_its_parent_held(pmukit, counting):
    script = """
import os, signal, threading, pmukit
counters = pmukit.count("page-faults", process=0)
counters.start()
held, done = threading.Event(), threading.Event()
def hold():
    with counters._lock():
        held.set()
        done.wait()
threading.Thread(target=hold).start()
held.wait()
if not (child := os.fork()):
    signal.alarm(20)
    counters.close()
    os._exit(0)
print(os.waitpid(child, 0)[1])
done.set()
"""
    assert run(sys.executable, "-Bc", script, env={"PYTHONPATH": BUILD / "python"}).stdout == "0\n"
