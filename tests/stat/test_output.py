"""The formats of `pmukit stat`, and what happens to its file when writing fails."""

import csv
import json
import os
import resource
import shlex
import shutil

import pytest
from counting import WATCH
from support import BUILD, run

AWKWARD = 'a"b\\c,d\ne\x1b[31m\u00e9\udcff'
HITS = ["-e", WATCH, "workload", "hits=1234"]


def stat(account, *arguments, **options):
    return account.run("pmukit", "stat", *arguments, **options)


def samples(text):
    """Both of Prometheus's parsers must read the same."""
    strict = pytest.importorskip("prometheus_client.openmetrics.parser")
    older = pytest.importorskip("prometheus_client.parser")
    found = [
        [
            (s.name, s.labels, s.value)
            for f in p.text_string_to_metric_families(text)
            for s in f.samples
        ]
        for p in (strict, older)
    ]
    assert found[0] == found[1]
    return found[0]


def test_table(me):
    result = stat(me, *HITS)
    assert result.stdout == ""
    assert ["1,234", WATCH] in [line.split()[:2] for line in result.stderr.splitlines()]


def test_json(me):
    [event] = me.stat(*HITS)["events"]
    assert (event["event"], event["count"], event["raw"], event["unit"]) == (WATCH, 1234, 1234, "")
    assert event["enabled_ns"] == event["running_ns"] > 0


def test_csv(me):
    [row] = csv.DictReader(stat(me, "--csv", "-o", "-", *HITS).stdout.splitlines())
    assert (row["event"], row["count"], row["target"]) == (WATCH, "1234", "workload hits=1234")
    assert None not in row and None not in row.values()


def test_openmetrics(me):
    found = samples(stat(me, "--openmetrics", "-e", WATCH, *HITS).stderr)
    counts = [
        (labels.get("copy"), value) for name, labels, value in found if name == "pmukit_events"
    ]
    assert counts == [(None, 1234), ("2", 1234)]


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
@pytest.mark.parametrize("options", ["-r2", "-I5", "-a -A -I5", "-a --per-thread", "--regions"])
def test_promtool_accepts_it(root, tmp_path, options):
    command = [BUILD / "tests/region/marked", f"+{AWKWARD}", "spin=15", f"-{AWKWARD}"]
    rows = ["-e", "faults,faults,cycles,task-clock", "-M", "twice = 2 * faults, none = faults / 0"]
    file = tmp_path / "counts.prom"
    stat(root, "--openmetrics", "-o", file, *options.split(), *rows, *command)
    text = file.read_text()
    result = run("promtool", "check", "metrics", input=text)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    # Prometheus drops a file that has one series twice, which promtool does not check.
    series = [(name, *sorted(labels.items())) for name, labels, _ in samples(text)]
    assert len(set(series)) == len(series) > 10


def test_a_command_stays_text_in_every_format(me):
    def report(*options):
        text = stat(me, *options, "-e", "faults", "true", AWKWARD).stderr
        assert "\x1b" not in text
        return text

    spelled = "true " + shlex.quote('a"b\\c,d\\x0ae\\x1b[31m\u00e9\\xff')
    assert spelled in report()
    assert json.loads(report("--json"))["command"][1] == AWKWARD.replace("\udcff", "\ufffd")
    assert next(csv.DictReader(report("--csv").splitlines()))["target"] == spelled
    assert samples(report("--openmetrics"))[0][1]["command"] == spelled.replace("\\x0a", "\n")


def test_a_command_is_no_formula(me, tmp_path):
    (tmp_path / "=1+1").symlink_to("/bin/true")
    result = stat(me, "--csv", "=1+1", env={"PATH": f"{me.env['PATH']}:{tmp_path}"})
    assert next(csv.DictReader(result.stderr.splitlines()))["target"] == "'=1+1"


def test_a_collector_always_reads_a_whole_file_of_totals(me, tmp_path):
    file = tmp_path / "pmu.prom"
    script = 'until [ -e "$0" ]; do sleep .01; done; '
    script += 'for i in $(seq 20); do workload hits=5; cat "$0"; done'
    result = stat(me, "--openmetrics", "-I2", "-o", file, "-e", WATCH, "sh", "-c", script, file)
    *copies, rest = (result.stdout + file.read_text()).split("# EOF\n")
    firsts = [samples(copy + "# EOF\n")[0] for copy in copies]
    totals = [value for _, _, value in firsts]
    assert (len(copies), rest, firsts[-1][0]) == (21, "", "pmukit_events_total")
    assert totals == sorted(totals) and totals[-1] == 100
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("options, runs", [(["--append"], 2), (["-I5"], 1)])
def test_added_reports_share_one_header(me, tmp_path, options, runs):
    for _ in range(2):
        stat(me, "--csv", "-o", tmp_path / "out", *options, *HITS, "sleeps=20")
    rows = csv.DictReader((tmp_path / "out").read_text().splitlines())
    assert sum(int(row["count"] or 0) for row in rows) == 1234 * runs


def test_a_link_and_the_mode_of_its_file_are_kept(me, tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    link.symlink_to(file)
    for _ in range(2):
        assert stat(me, "-o", link, *HITS).returncode == 0
        mode = file.stat().st_mode & 0o777
        file.chmod(0o600)
    assert link.is_symlink() and "1,234" in file.read_text() and mode == 0o600


def test_a_file_that_is_also_stdout_keeps_the_commands_output(me, tmp_path):
    with open(tmp_path / "log", "w") as log:
        stat(me, "-o", log.name, "echo", "hello", capture_output=False, stdout=log)
    text = (tmp_path / "log").read_text()
    assert text.startswith("hello\n") and "task-clock" in text


def test_the_old_file_stays_if_the_command_cannot_start(me, tmp_path):
    (tmp_path / "out").write_text("old")
    assert stat(me, "-o", tmp_path / "out", "no-such-command").returncode == 127
    assert (tmp_path / "out").read_text() == "old"


def test_a_full_disk_keeps_the_old_file_and_shows_the_counts(root, mounting, tmp_path):
    script = (
        'cd "$0"; echo old >out; cat /dev/zero >rest; pmukit stat -o out "$@"; echo $? *; cat out'
    )
    mount = f"-t tmpfs -o size=64k none {tmp_path}"
    result = root.run("sh", "-c", script, tmp_path, *HITS, mount=mount)
    assert result.stdout == "1 out rest\nold\n"
    assert "cannot write" in result.stderr and "1,234" in result.stderr


def test_a_file_that_fills_up_ends_in_a_whole_report(me, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    file = tmp_path / "out"
    arguments = ["--json", "-I5", "-e", "faults", "-o", file, "sh", "-c", "read x; echo done"]
    with me.start("pmukit", "stat", *arguments, preexec_fn=limit) as process:
        assert "cannot write" in process.stderr.readline()
        assert (process.communicate("\n")[0], process.returncode) == ("done\n", 1)
    assert [json.loads(line) for line in file.read_text().splitlines()]


def test_a_closed_pipe_ends_the_counting(me):
    reader, writer = os.pipe()
    os.close(reader)
    with me.waiting_workload("wait") as process:
        arguments = ["-I5", "-p", process.pid, "-o", "-"]
        result = stat(me, *arguments, capture_output=False, stdout=writer, stderr=-1)
    os.close(writer)
    assert result.returncode == 1 and "error" not in result.stderr
