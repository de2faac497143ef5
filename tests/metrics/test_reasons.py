"""Which metrics get a row or a flag, and what is said of those that have no value."""

import json

import pytest
from support import pmukit, pmukit_json

SKX, ADL = "GenuineIntel-6-55-4", "GenuineIntel-6-97-2"
COUNTS = "3000,,instructions,9,100.00,,\n2000,,cycles,9,100.00,,\n1000,,ref-cycles,9,100.00,,\n"


def test_a_cause_is_said_once():
    if pmukit_json("host")["core_pmu"]:
        pytest.skip("needs a machine with no hardware PMU")
    arguments = "-M", "a = instructions / cycles, b = branches / cycles", "--", "true"
    text = pmukit("stat", *arguments).stderr
    assert text.count("no hardware PMU") == 1 and "instructions and 2 more events" in text
    for row in json.loads(pmukit("stat", "--json", *arguments).stderr)["metrics"]:
        assert row["error"]["message"].startswith("cannot count")
        assert "no hardware PMU" in row["error"]["message"]


def test_with_no_list_report_gives_the_metrics_that_have_something_to_say():
    def report(*options):
        found = pmukit_json("report", "--cpuid", SKX, *options, "-", input=COUNTS)
        return {row["metric"]: row["value"] for row in found["metrics"]}, str(found["notes"])

    values, notes = report()
    assert values["ipc"] == 1.5 and None not in values.values() and "tsc_hz" in notes
    # These only repeat a count, or divide it by itself.
    assert not {"instruction_count", "Info_Thread_CLKS", "Info_System_MUX"} & set(values)
    values, notes = report("--const", "tsc_hz=2e9")
    assert values["ghz"] == 4 and "tsc_hz" not in notes


def test_report_refuses_an_empty_list():
    result = pmukit("report", "--cpuid", SKX, "-M", "", "-", input=COUNTS)
    assert result.returncode == 1 and "names no metric" in result.stderr


@pytest.mark.parametrize(
    ("cpuid", "name", "message"),
    [
        (ADL, "cpu_atom::package_power", "cpu_atom has no metric"),
        (ADL, "smt_contention", "this CPU has no metric"),
        (SKX, "smt_contention", "skx has no metric"),
    ],
)
def test_a_missing_metric_is_blamed_on_what_was_searched(cpuid, name, message):
    assert message in pmukit("plan", "--cpuid", cpuid, "-M", name).stderr


@pytest.mark.parametrize("cpuid", [SKX, "GenuineIntel-6-6A-6"])
def test_a_threshold_does_not_cost_a_second_pass(cpuid):
    options = "--cpuid", cpuid, "--smt", "on", "--watchdog", "off"
    assert "1 pass" in pmukit("plan", *options, "-M", "TopdownL1").stdout.splitlines()
