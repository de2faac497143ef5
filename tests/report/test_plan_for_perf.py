"""`pmukit plan -M`, and the names in the commands of `plan --perf`."""

import re
import shutil

import pytest
from support import pmukit, pmukit_json, run

SKX = ["--cpuid", "GenuineIntel-6-55-4"]
ADL = ["--cpuid", "GenuineIntel-6-97"]


def arguments(*words):
    return pmukit_json("plan", "--perf", *words)["perf"]


def test_labels_are_kept_and_codes_are_named():
    [line] = arguments(*SKX, "cpu/event=0x3c,name=mine/u", "L2_RQSTS.MISS", "branches")
    assert "r3c/name=mine/u" in line and "/name='L2_RQSTS.MISS'/" in line
    assert re.search("[{,]branches[,}]", line)


def test_a_unit_is_named_whole_so_that_perf_adds_up_its_boxes():
    event = "UNC_M_CAS_COUNT.RD"
    assert arguments(*SKX, event) == [f"uncore_imc/config=0x304,name='{event}'/"]


@pytest.mark.parametrize("cpu", [SKX, ADL], ids=["skx", "adl"])
def test_what_perf_would_print_gives_the_metrics(cpu):
    options = [*cpu, "-M", "TopdownL1,l2_mpki", "--const", "smt_on=0"]
    names = re.findall("name='?([^'/]*)", ",".join(arguments(*options)))
    names += re.findall(r"[{,]((?:\w+/)?[a-z-]+/?)(?=[,}])", ",".join(arguments(*options)))
    text = "".join(f"{1000 + n};;{name};9;100.00;;\n" for n, name in enumerate(names))
    metrics = pmukit_json("report", *options, "-", input=text)["metrics"]
    assert len(metrics) >= 5 and not [metric for metric in metrics if metric["error"]]


@pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")
def test_perf_reads_the_names():
    [line] = arguments(*SKX, "faults/name=mine/u", "UOPS_RETIRED.RETIRE_SLOTS:c1")
    report = run("perf", "stat", "-x,", "-e", line, "true").stderr
    assert ",mine," in report and ",UOPS_RETIRED.RETIRE_SLOTS:c1," in report


def test_metrics_and_events_are_planned_together():
    plan = pmukit_json("plan", *SKX, "-M", "r = L2_RQSTS.MISS / instructions", "branches")
    [placed] = plan["passes"]
    assert sorted(it["event"] for it in placed) == ["L2_RQSTS.MISS", "branches", "instructions"]
    assert pmukit("plan", *SKX, "-M", "no_such_metric").returncode == 1
