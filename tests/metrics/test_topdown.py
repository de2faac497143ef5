"""`pmukit topdown` on this machine, whatever PMU it has. tests/rig has the trees themselves."""

import json

import pytest
from support import pmukit, pmukit_json


def test_with_no_pmu_it_says_so_and_gives_the_software_events():
    if pmukit_json("host")["core_pmu"]:
        pytest.skip("needs a machine with no hardware PMU")
    text = pmukit("topdown", "--", "sleep", "0.5").stderr
    assert "no hardware PMU" in text and "mostly waited" in text and "page-faults" in text
    assert "pmukit profile -e context-switches --folded -- sleep 0.5" in text
    report = json.loads(pmukit("topdown", "--json", "--drill", "--", "true").stderr)
    assert (report["passes"], report["bottlenecks"], report["metrics"]) == (1, [], [])
    assert "task-clock" in [it["event"] for it in report["events"]]


def test_it_passes_on_the_status_and_keeps_the_command_as_text():
    result = pmukit("topdown", "--", "sh", "-c", "exit 3 # it's \x1b[31m")
    assert result.returncode == 3 and "\x1b" not in result.stderr
    assert pmukit("topdown", "--", "/no/such/program").returncode == 127


@pytest.mark.parametrize("arguments", [[], ["-l", "0", "true"], ["--exact", "-a"]])
def test_bad_usage(arguments):
    assert pmukit("topdown", *arguments).returncode == 2
