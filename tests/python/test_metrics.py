"""Metrics, regions and sampling."""

import json
import mmap
import sys
import time

import pytest
from faults import PAGES, about, touch
from support import BUILD, ROOT, pmukit_json, run


def test_the_catalog_is_the_commands(pmukit):
    listed = {row["metric"] for row in pmukit_json("list", "--metrics", "--pmu", "spr")}
    found = {metric.name: metric for metric in pmukit.metrics(pmu="spr")}
    assert set(found) == listed
    assert (found["Fetch_Latency"].parent, found["Fetch_Latency"].level) == ("Frontend_Bound", 2)


def test_counts_in_any_spelling_are_evaluated(pmukit):
    metrics = pmukit.MetricSet(
        ["ipc", "scaled = ipc * #factor"], constants={"factor": 10}, pmu="skl", plan=False
    )
    rows = metrics.evaluate({"instructions": 300, "CPU_CLK_UNHALTED.THREAD": 200})
    assert [(row.metric.lower(), row.value, row.error) for row in rows] == [
        ("ipc", 1.5, None),
        ("scaled", 15, None),
    ]
    assert metrics.constants["factor"] == 10


def test_a_value_that_cannot_be_had_is_none_with_the_reason(pmukit):
    metrics = pmukit.MetricSet("a = cs / faults, b = migrations, c = cs", plan=False)
    a, b, c = metrics.evaluate({"cs": 5, "faults": 0})
    assert (a.value, b.value, c.value) == (None, None, 5)
    assert "zero" in a.error and "migrations" in b.error
    with pytest.raises(ValueError, match="has 3 events, not 1"):
        metrics.evaluate([1])


def test_a_bad_formula_is_pointed_at(pmukit):
    with pytest.raises(pmukit.Error) as caught:
        pmukit.MetricSet("a = cs / fauls")
    assert caught.value.text[slice(*caught.value.span)] == "fauls"


def test_measuring(pmukit, counting):
    with pmukit.measure("faults_seen = page-faults, per_ms = page-faults / task-clock") as measured:
        touch()
        assert about(measured.lap()[0].value)
        touch(2 * PAGES)
    faults, clock = (measured.counters[name].count for name in ("page-faults", "task-clock"))
    assert about(faults, 2 * PAGES)
    assert measured["per_ms"].value == pytest.approx(faults / (clock / 1e6))
    assert measured["per_ms"].counted_percent == 100


def test_an_event_that_does_not_open_spoils_only_its_metrics(pmukit, counting):
    if pmukit.HostFlag.CORE_PMU in pmukit.host().flags:
        pytest.skip("needs a machine with no hardware PMU")
    with pmukit.measure("a = instructions / page-faults, b = page-faults") as measured:
        touch()
    assert measured["a"].value is None and "instructions" in measured["a"].error
    assert about(measured["b"].value)


def test_measuring_by_cpu(pmukit, privileged):
    with pmukit.measure(
        "busy = cpu-clock / 1000 / duration_time", cpus="all", by="cpu"
    ) as measured:
        time.sleep(0.2)
    rows = measured.read()
    assert [row.part for row in rows] == [row.part for row in measured.counters.read("cpu")][::2]
    assert all(row.value > 0 for row in rows)


def test_rows_go_straight_into_a_data_frame(pmukit, counting):
    pandas = pytest.importorskip("pandas")
    with pmukit.measure("a = page-faults, b = 1 / (cs - cs)") as measured:
        touch()
    frame = pandas.DataFrame(measured.read()).set_index("metric")
    assert frame["value"].dtype == float and about(frame["value"]["a"])
    assert frame["value"].isna().tolist() == [False, True]
    counts = pandas.DataFrame(measured.counters.read())
    assert not [column for column in counts.columns if column.startswith("_")]


REGIONS = """
import faults, pmukit

@pmukit.region
def step():
    faults.touch()
    raise ValueError

with pmukit.region("outer"):
    for _ in range(3):
        try:
            step()
        except ValueError:
            pass
"""


def test_regions_as_a_block_and_a_decorator(pmukit, counting, tmp_path):
    path = {"PYTHONPATH": f"{BUILD}/python:{ROOT}/tests/python"}
    options = "--regions", "--json", "-o", tmp_path / "out", "-e", "page-faults"
    result = run(
        BUILD / "bin/pmukit", "stat", *options, "--", sys.executable, "-Bc", REGIONS, env=path
    )
    assert result.returncode == 0, result.stderr
    regions = {it["region"]: it for it in json.loads((tmp_path / "out").read_text())["regions"]}
    assert {name: it["calls"] for name, it in regions.items()} == {"outer": 1, "outer/step": 3}
    assert about(regions["outer/step"]["events"][0]["count"], 3 * PAGES)


def test_a_region_refuses_what_it_cannot_count(pmukit):
    with pytest.raises(ValueError, match="1 to 4096 bytes"):
        pmukit.region("")
    with pytest.raises(TypeError, match="generator"):
        pmukit.region(lambda: (yield))
    assert pmukit.region("off")(max)(1, 2) == 2


def test_sampling_every_fault(pmukit, counting):
    start = time.monotonic_ns()
    with pmukit.sample("page-faults", period=1, monotonic=True, buffer_size=1 << 18) as sampler:
        touch(500)
    samples = sampler.records()
    assert len(samples) == sampler.counters[0].count and sampler.lost == 0
    assert {sample.kind for sample in samples} == {pmukit.RecordKind.SAMPLE}
    steps = [b.address - a.address for a, b in zip(samples, samples[1:])]
    assert steps.count(mmap.PAGESIZE) >= 490
    assert start < samples[0].time_ns <= samples[-1].time_ns < time.monotonic_ns()
    assert sampler.records() == []


def test_sampling_a_command_until_it_ends(pmukit, counting):
    with pmukit.sample(
        "page-faults", period=5, commands=True, tasks=True, call_chain=True
    ) as sampler:
        assert sampler.wait(0.01) == pmukit.Wakeup.NONE
        run("true")
        records = []
        while sampler.wait(30) == pmukit.Wakeup.RECORDS:
            records += sampler.records()
    kinds = pmukit.RecordKind
    records += sampler.records()
    assert [(it.name, it.exec) for it in records if it.kind == kinds.COMM] == [("true", True)]
    assert any(it.name.endswith("/true") and it.length for it in records if it.kind == kinds.MMAP)
    assert all(it.chain for it in records if it.kind == kinds.SAMPLE)
    assert {kinds.SAMPLE, kinds.EXIT} <= {it.kind for it in records}
