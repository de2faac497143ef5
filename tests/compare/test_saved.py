"""compare on saved results, where the right intervals can be worked out."""

import json
import math
import random
import statistics

import pytest
from support import pmukit, pmukit_json


def report(**events):
    """A report of compare's own, with one command."""
    rows = [{"event": name, "unit": "", "values": values} for name, values in events.items()]
    return {"commands": [{"command": "saved", "events": rows, "metrics": []}]}


@pytest.fixture
def save(tmp_path):
    def write(*contents):
        paths = [tmp_path / f"{n}.txt" for n in range(len(contents))]
        for path, it in zip(paths, contents):
            path.write_text(it if isinstance(it, str) else json.dumps(it))
        return paths

    return write


def last_rows(*arguments):
    command = pmukit_json("compare", *arguments)["commands"][-1]
    return command["events"] + command["metrics"]


# The critical values are those of any table of Student's t, at 97.5%.
@pytest.mark.parametrize(
    ("old", "new", "change", "margin"),
    [
        ([99, 101], [109, 111], 10, 4.302653 * 2**0.5),
        ([100, 100, 100, 100], [97, 99, 101, 103], 0, 3.182446 * (20 / 3 / 4) ** 0.5),
        ([98, 99, 100, 101, 102] * 2, [99, 100, 101, 102, 103] * 2, 1, 2.100922 * 2 / 3),
        ([100], [129, 131], 30, 12.706205 * 3**0.5),
        ([100, 100], [100, 100], 0, 0),
        # Counts that never vary have the variance of rounding, 1/12.
        ([100, 100], [101, 101], 1, 4.302653 / 12**0.5),
        ([100] * 10, [101] * 10, 1, 2.100922 / 60**0.5),
    ],
)
def test_the_interval_is_welchs(save, old, new, change, margin):
    (row,) = last_rows(*save(report(x=old), report(x=new)))
    assert row["change_percent"] == pytest.approx(change)
    assert row["change_margin_percent"] == pytest.approx(margin, rel=1e-5)
    assert row["significant"] == (change > margin)


def chance_within(t, degrees):
    """Student's distribution, by Simpson's rule on its density."""
    factor = math.exp(math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2))
    factor /= math.sqrt(degrees * math.pi)
    steps = 2000
    weights = [1, *[4, 2] * (steps // 2 - 1), 4, 1]
    heights = (
        (1 + (t * n / steps) ** 2 / degrees) ** (-(degrees + 1) / 2) for n in range(steps + 1)
    )
    return 2 * factor * sum(w * h for w, h in zip(weights, heights)) * t / steps / 3


@pytest.mark.parametrize(("runs", "rows"), [(2, 1), (3, 6), (10, 12), (300, 1), (3000, 5)])
def test_degrees_of_freedom_need_not_be_whole(save, runs, rows):
    rng = random.Random(runs)
    old, new = ([rng.gauss(1000, spread) for _ in range(runs)] for spread in (8, 20))
    files = save(*(report(**{f"e{n}": side for n in range(rows)}) for side in (old, new)))
    margin = last_rows(*files)[0]["change_margin_percent"] / 100 * statistics.fmean(old)
    a, b = (statistics.variance(side) / runs for side in (old, new))
    degrees = (a + b) ** 2 / (a**2 + b**2) * (runs - 1)
    risk = 1 - chance_within(margin / math.sqrt(a + b), degrees)
    assert risk == pytest.approx(0.05 / rows, rel=1e-4)


def test_one_report_in_twenty_marks_a_change_that_is_not_there(save):
    rng, marked = random.Random(1), 0
    for _ in range(200):
        sides = [
            report(**{f"e{n}": [rng.gauss(1000, 10) for _ in range(10)] for n in range(12)})
            for _ in range(2)
        ]
        marked += any(row["significant"] for row in last_rows(*save(*sides)))
    assert 1 <= marked <= 14


def perf_csv(instructions, cycles=1000):
    return f"{instructions},,instructions,1000,100.00,,\n{cycles},,cycles,1000,100.00,,\n"


def test_perfs_files_give_events_and_metrics(save):
    files = save(perf_csv(2000), perf_csv(2100))
    rows = last_rows("-e", "instructions", "-M", "per_cycle = instructions / cycles", *files)
    assert [(it.get("event") or it["metric"], it["significant"]) for it in rows] == [
        ("instructions", None),
        ("per_cycle", None),
    ]
    assert [it["change_percent"] for it in rows] == pytest.approx([5, 5])


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ([100], [102], 1, "FAILED: x of"),
        ([100], [101], 0, "one value from each side"),
        ([90, 110], [95, 125], 0, "may be chance"),
        ([0, 0], [5, 5], 1, "changed from 0"),
    ],
)
def test_a_limit_fails_unless_the_change_may_be_chance(save, old, new, status, words):
    result = pmukit("compare", "--fail-above", "x=1%", *save(report(x=old), report(x=new)))
    assert result.returncode == status and words in result.stdout


def test_a_limit_on_a_row_with_no_value_fails(save):
    files = save(perf_csv(2000), perf_csv("<not supported>"))
    result = pmukit("compare", "--fail-above", "instructions=1%", *files)
    assert result.returncode == 1 and "not supported" in result.stderr


@pytest.mark.parametrize("limit", ["x", "x=1", "=1%", "x=%", "x=-1%", "x=nan%", "x=1,5%"])
def test_a_malformed_limit_is_wrong_usage(limit):
    assert pmukit("compare", "--fail-above", limit, "true", "true").returncode == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("     1.000,5,,cycles,1000,100.00,,\n", "intervals"),
        ("CPU0,5,,cycles,1000,100.00,,\n", "parts"),
        ('{"commands": [{"command": "a", "events": [{"event": "x", "values": ["1"]}]}]}', "number"),
        ('{"commands": [', "line 1"),
    ],
)
def test_a_file_that_holds_no_totals_is_refused(save, text, words):
    result = pmukit("compare", *save(perf_csv(1), text))
    assert result.returncode == 1 and words in result.stderr


def test_names_stay_text_in_markdown(save):
    name = "a|b `c` @d\n<e>"
    files = save(report(**{name: [10, 10]}), report(**{name: [20, 20]}))
    lines = pmukit("compare", "--markdown", *files).stdout.splitlines()
    assert lines[2] == (
        "| `` a\\|b `c` @d\\x0a<e> `` | 10.00 +- 0.00 | 20.00 +- 0.00 | **+100.00% +- 12.42%** |"
    )
