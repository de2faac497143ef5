"""Regions on Linux's x86 drivers, which a thread reads with rdpmc."""

import json

import pytest
from support import BUILD
from x86rig import rate

PROGRAMS = (BUILD / "tests/region/marked",)


def regions(machine, steps, **variables):
    env = {f"PMUKIT_{name}": value for name, value in variables.items()}
    result = machine.run("marked", *steps.split(), env=env)
    assert (result.returncode, result.stdout) == (0, ""), result
    file = json.loads(machine.output("cat pmukit-regions.*.json"))
    return {region["region"]: region for region in file["regions"]}


@pytest.mark.parametrize("model, second_unit", [("spr", "cpu"), ("adl", "atom")])
def test_nested_counts_and_a_metric(boot, model, second_unit):
    steps = "cpu=0 +a tick=1 +b tick=20 cpu=1 tick=300 -b +b tick=4000 -b -a tick=50000"
    found = regions(boot(model, files=PROGRAMS), steps, EVENTS="r1c4", METRICS="twice = 2 * r2c4")
    for name, first in {"a": 21, "a/b": 20}.items():
        count = first * rate("cpu", 0x1C4) + 4300 * rate(second_unit, 0x1C4)
        assert found[name]["events"][0]["count"] == count
        twice = 2 * (first * rate("cpu", 0x2C4) + 4300 * rate(second_unit, 0x2C4))
        assert sum(metric["value"] for metric in found[name]["metrics"]) == twice


def test_calls_that_are_shorter_than_a_turn_are_scaled_together(boot):
    codes = [number << 8 | 0xC4 for number in range(1, 17)]
    events = ",".join(f"r{code:x}" for code in codes)
    machine = boot("spr", files=PROGRAMS, steady=True)
    found = regions(machine, "+a ticks=1 -a " * 300, EVENTS=events)["a"]
    assert found["calls"] == 300
    for code, event in zip(codes, found["events"]):
        assert event["estimated"]
        assert event["count"] == pytest.approx(300_000 * rate("cpu", code), rel=0.03)
