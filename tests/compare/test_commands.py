"""compare on commands whose page faults are known."""

import json
import signal

import pytest
from support import ASAN_RUNTIME

OLD, NEW = "workload faults=5000", "workload faults=5100"
FAULTS = "-e", "page-faults"


def compare(account, *arguments, status=0):
    result = account.run("pmukit", "compare", "--json", *arguments)
    assert result.returncode == status, result.stderr
    return json.loads(result.stderr)


def rows(command):
    return {it.get("event") or it["metric"]: it for it in command["events"] + command["metrics"]}


def test_a_rise_of_two_percent_is_found(user):
    report = compare(user, *FAULTS, "-M", "twice = 2 * page-faults", OLD, NEW)
    assert [it["command"] for it in report["commands"]] == [OLD, NEW]
    old, new = map(rows, report["commands"])
    assert list(new) == [
        *("duration_time", "user_time", "system_time", "peak_memory", "page-faults", "twice")
    ]
    faults = new["page-faults"]
    assert faults["significant"] and len(faults["values"]) == 10
    assert faults["count"] == pytest.approx(sum(faults["values"]) / 10)
    assert faults["count"] - old["page-faults"]["count"] == pytest.approx(100, abs=15)
    assert new["twice"]["values"] == [2 * value for value in faults["values"]]
    assert new["twice"]["change_percent"] == pytest.approx(faults["change_percent"])
    assert old["page-faults"]["change_percent"] is old["page-faults"]["significant"] is None


def test_peak_memory_is_each_commands_own(user):
    big = "dd if=/dev/zero of=/dev/null bs=64M count=1"
    first, second = map(rows, compare(user, *FAULTS, "-r2", big, "true")["commands"])
    assert first["peak_memory"]["count"] > 64 << 20 > second["peak_memory"]["count"]


def test_the_commands_take_turns_after_a_warm_up(root, tmp_path):
    log = tmp_path / "log"
    report = compare(root, *FAULTS, "-r3", "-w1", f"printf a >> {log}", f"printf b >> {log}")
    assert log.read_text() == "abbaabba"
    assert [it["runs"] for it in report["commands"]] == [3, 3]
    assert "/bin/sh" in report["notes"][0]["message"]


@pytest.mark.parametrize(
    ("option", "order", "status"),
    [
        ("--fail-above=page-faults=1%", (OLD, NEW), 1),
        ("--fail-above=PAGE-FAULTS=3%", (OLD, NEW), 0),
        ("--fail-above=page-faults=1%", (NEW, OLD), 0),
        ("--fail-below=page-faults=1%", (NEW, OLD), 1),
    ],
)
def test_a_limit_sets_the_exit_status(user, option, order, status):
    assert len(compare(user, *FAULTS, "-r6", option, *order, status=status)["failures"]) == status


def test_a_limit_that_cannot_be_checked_fails_after_one_round(root, tmp_path):
    log = tmp_path / "log"
    arguments = *FAULTS, "-w0", "--fail-above", "cs=1%", f"printf a >> {log}", "true"
    result = root.run("pmukit", "compare", *arguments)
    assert result.returncode == 1 and "cs, which was not measured" in result.stderr
    assert log.read_text() == "a"


def test_a_failing_command_is_not_compared(user):
    result = user.run("pmukit", "compare", *FAULTS, "true", "sh -c 'exit 3'")
    assert result.returncode == 3 and "ended with status 3" in result.stderr
    assert compare(user, *FAULTS, "-r1", "--ignore-failure", "true", "false")["commands"]
    assert user.run("pmukit", "compare", *FAULTS, "true", "no-such-program").returncode == 127


def test_output_is_hidden_unless_it_is_asked_for(user):
    arguments = "pmukit", "compare", *FAULTS, "-r1", "-w0", "echo 'a  b'"
    assert user.run(*arguments).stdout == ""
    assert user.run(*arguments, "--show-output").stdout == "a  b\n"


def test_a_report_of_its_own_is_a_baseline(root, tmp_path):
    saved = tmp_path / "main.json"
    assert root.run("pmukit", "compare", *FAULTS, "-r4", "--json", "-o", saved, OLD).returncode == 0
    old, new = map(rows, compare(root, *FAULTS, "-r4", saved, NEW)["commands"])
    assert old == rows(json.loads(saved.read_text())["commands"][0])
    assert new["page-faults"]["significant"] and new["peak_memory"]["change_percent"] is not None


def test_a_report_of_stat_is_a_baseline(root, tmp_path):
    saved = tmp_path / "main.json"
    root.run("pmukit", "stat", *FAULTS, "-r5", "--json", "-o", saved, *OLD.split())
    old, new = map(rows, compare(root, *FAULTS, "-r5", saved, NEW)["commands"])
    assert old["page-faults"]["runs"] == old["duration_time"]["runs"] == 5
    assert new["page-faults"]["significant"]


def test_an_interrupt_leaves_a_report_of_the_finished_runs(user):
    command = "sh -c 'echo ready; exec sleep 0.05'"
    arguments = *FAULTS, "-r1000", "-w0", "--show-output", "--json", command
    with user.start("pmukit", "compare", *arguments) as process:
        for _ in range(3):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate()[1])
    assert process.returncode == -signal.SIGINT
    assert 2 <= report["commands"][0]["runs"] < 1000


def test_a_label_names_its_row_in_stat_and_in_compare(user):
    event = "-e", "page-faults/name='a,b'/"
    assert user.stat(*event, "true")["events"][0]["event"] == "a,b"
    assert "a,b" in rows(compare(user, *event, "-r1", "true")["commands"][0])


def test_a_comment_is_no_argument(user):
    report = compare(user, "-r1", *FAULTS, "workload # old", "workload # new")
    assert [it["runs"] for it in report["commands"]] == [1, 1]


@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="a sanitizer makes pmukit's own size vary")
def test_our_own_size_is_no_change_in_peak_memory(root, tmp_path):
    row = {"event": "peak_memory", "unit": "bytes", "values": [1 << 19] * 5}
    saved = tmp_path / "small.json"
    saved.write_text(json.dumps({"commands": [{"command": "", "events": [row], "metrics": []}]}))
    report = compare(root, *FAULTS, saved, "true", "workload faults=5000")
    marks = [rows(it)["peak_memory"]["significant"] for it in report["commands"]]
    assert marks == [None, False, True] and "pmukit itself" in str(report["notes"])
