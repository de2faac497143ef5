"""`pmukit stat --regions`, and `pmukit report` on the files that regions leave."""

import csv
import json

from counting import WATCH
from support import BUILD, pmukit_json

MARKED = [BUILD / "tests/region/marked", "faults=1", "hits=1"]
HALF = f"half = '{WATCH}' / 2"


def rows(report):
    return [
        (it["region"], it["calls"], it["events"][0]["count"], it["metrics"][0]["value"])
        for it in report["regions"]
    ]


def test_nested_regions_on_each_thread(me, tmp_path):
    steps = "threads=3 +a hits=10 +b hits=# -b +b hits=1 -b -a".split()
    report = me.stat(
        "--regions", "-e", WATCH, "-M", HALF, *MARKED, *steps, env={"TMPDIR": tmp_path}
    )
    expected = [("a", 1, 11 + n, (11 + n) / 2) for n in (1, 2, 3)]
    expected += [("a/b", 2, 1 + n, (1 + n) / 2) for n in (1, 2, 3)]
    assert sorted(rows(report)) == expected
    assert len({it["thread"] for it in report["regions"]}) == 3 and not list(tmp_path.iterdir())


def test_repeats_pair_the_threads(me):
    steps = "threads=2 +a hits=# -a".split()
    report = me.stat("--regions", "-r3", "-e", WATCH, "-M", HALF, *MARKED, *steps)
    assert sorted(rows(report)) == [("a", 1, 1, 0.5), ("a", 1, 2, 1)]
    assert {it["events"][0]["runs"] for it in report["regions"]} == {3}


def test_a_command_with_no_regions_is_told_so(me):
    assert "ended no region" in str(me.stat("--regions", "true")["notes"])


def test_a_name_stays_text_in_every_format(me):
    name = '=a"b\\c,d\ne\x1b[31m'

    def report(*form):
        words = ["stat", "--regions", *form, "-e", "faults", *MARKED, f"+{name}", f"-{name}"]
        text = me.run("pmukit", *words).stderr
        assert "\x1b" not in text
        return text

    spelled = '=a"b\\c,d\\x0ae\\x1b[31m'
    assert f"Region {spelled}, thread" in report()
    assert json.loads(report("--json"))["regions"][0]["region"] == name
    assert json.loads(report("-j"))["region"] == name
    assert next(csv.DictReader(report("--csv").splitlines()))["region"] == "'" + spelled
    assert next(csv.reader(report("-x,").splitlines()))[0] == "'" + spelled
    assert 'region="=a\\"b\\\\c,d\\ne\\\\x1b[31m"' in report("--openmetrics")


def test_report_merges_the_files_of_processes(me, tmp_path):
    env = {"PMUKIT_REGIONS": tmp_path, "PMUKIT_EVENTS": WATCH, "PMUKIT_METRICS": HALF}
    for hits in 10, 30:
        me.run(*MARKED, "+a", f"hits={hits}", "-a", env=env)
    report = pmukit_json("report", *tmp_path.iterdir())
    [metric] = report["regions"][0]["metrics"]
    assert (rows(report), metric["least"], metric["most"]) == ([("a", 1, 20, 10)], 5, 15)
