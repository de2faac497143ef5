"""Lists of events, the parts of a count, and differences."""

import os
import threading

import pytest
from faults import PAGES, about, touch


def test_a_string_is_a_list(pmukit, tmp_path):
    file = tmp_path / "events.txt"
    file.write_text("# two passes\n{L1D_PEND_MISS.PENDING,cycles}:u\n")
    events = [f"@{file}", "{CYCLE_ACTIVITY.STALLS_L1D_PENDING,instructions}"]
    passes = pmukit.plan(events, pmu="hsw").passes
    assert [{each.event for each in one} for one in passes] == [
        {"L1D_PEND_MISS.PENDING:u", "cycles:u"},
        {"CYCLE_ACTIVITY.STALLS_L1D_PENDING", "instructions"},
    ]
    with pytest.raises(pmukit.NoFitError):
        pmukit.plan([("L1D_PEND_MISS.PENDING,cycles", "L1D_PEND_MISS.PENDING")], pmu="hsw")


def test_a_bad_list_says_where(pmukit, tmp_path):
    with pytest.raises(pmukit.EventError) as caught:
        pmukit.count("cs,{faults")
    assert caught.value.text == "cs,{faults" and caught.value.span[0] >= 3
    with pytest.raises(pmukit.Error, match="missing.txt"):
        pmukit.count(f"@{tmp_path}/missing.txt")


def test_a_list_counts_and_a_label_finds_its_event(pmukit, counting):
    with pmukit.count("{task-clock,page-faults/name='a,b'/}") as counters:
        touch()
    assert about(counters["a,b"].count) and len(counters) == 2


def test_the_difference_of_two_readings(pmukit, counting):
    with pmukit.count("page-faults,task-clock") as counters:
        touch()
        before = counters.read()
        touch()
        after = counters.read()
    gained = after[0] - before[0]
    assert about(gained.count) and gained.enabled_ns == after[0].enabled_ns - before[0].enabled_ns
    with pytest.raises(ValueError, match="same event"):
        after[0] - before[1]


def test_a_difference_scales_the_raw_counts(pmukit):
    def estimate(count, raw, enabled, running):
        state, flags = pmukit.ValueState.COUNTED, pmukit.ValueFlag.SCALED
        return pmukit.Value("e", count, raw, enabled, running, 1, "", state, flags, None)

    assert (estimate(400, 110, 200, 55) - estimate(2000, 100, 100, 5)).count == 20


def test_by_thread(pmukit, counting):
    go = threading.Event()
    other = threading.Thread(target=lambda: (go.wait(), touch(2 * PAGES)))
    other.start()
    with pmukit.count("page-faults", process=0) as counters:
        touch()
        go.set()
        other.join()
    counts = {int(row.part.rpartition("-")[2]): row.count or 0 for row in counters.read("thread")}
    assert about(counts[os.getpid()]) and about(counts[other.native_id], 2 * PAGES)
    assert sum(counts.values()) == counters[0].count
    with pytest.raises(ValueError, match="needs `cpus`"):
        counters.read(by="core")
    with pytest.raises(ValueError, match="one of cpu, core"):
        counters.read(by="cores")


def test_by_cpu_and_by_socket(pmukit, privileged):
    allowed = os.sched_getaffinity(0)
    with pmukit.count("page-faults", cpus="all") as counters:
        os.sched_setaffinity(0, [max(allowed)])
        touch()
        os.sched_setaffinity(0, allowed)
    by_cpu = {row.part: row.count for row in counters.read(by="cpu")}
    assert len(by_cpu) == os.cpu_count() and by_cpu[f"CPU{max(allowed)}"] >= PAGES
    for by, start in ("socket", "S0"), ("core", "S0-D0-C"):
        rows = counters.read(by=by)
        assert rows[0].part.startswith(start)
        assert sum(row.count for row in rows) == sum(by_cpu.values()) == counters[0].count
