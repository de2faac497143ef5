"""`pmukit report` on our own files, today's and those of release 0.1, and on several at once."""

import csv
import decimal
import json
import math
import pathlib
import random

import pytest
from support import pmukit, pmukit_json

RELEASED = pathlib.Path(__file__).parent / "release-0.1"
SPR = ["--cpuid", "GenuineIntel-6-8F"]
RATIO = ["-M", "r = instructions / cycles"]


def reports(*arguments):
    result = pmukit("report", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return objects(result.stdout)


def objects(text):
    try:
        return [json.loads(text)]
    except ValueError:
        return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("name", ["run", "repeats", "intervals", "appended"])
def test_released_json_opens_whole(name):
    path = RELEASED / f"{name}.json"
    for old, new in zip(objects(path.read_text()), reports(*SPR, *RATIO, path), strict=True):
        for before, after in zip(old.pop("events"), new["events"], strict=True):
            ratio = before.pop("ratio")
            assert before == {key: after[key] for key in before}
            assert after["ratio"] == (ratio and pytest.approx(ratio))
        assert all(note in new["notes"] for note in old.pop("notes"))
        for key, value in old.items():
            assert new[key] == (pytest.approx(value) if isinstance(value, float) else value)
        assert new["metrics"][0]["value"] == 1.5


@pytest.mark.parametrize("name", ["run", "repeats", "intervals", "appended"])
def test_released_csv_opens_whole_and_its_columns_keep_their_places(name):
    path = RELEASED / f"{name}.csv"
    result = pmukit("report", "--csv", *SPR, *RATIO, path)
    old = list(csv.reader(path.read_text().splitlines()))
    new = [row for row in csv.reader(result.stdout.splitlines()) if row[0]]
    for before, after in zip(old, new, strict=True):
        for was, now in zip(before, after, strict=False):
            assert was == now or float(was) == pytest.approx(float(now), rel=1e-4)
    values = [row["value"] for row in csv.DictReader(result.stdout.splitlines()) if row["metric"]]
    assert set(values) == {"1.5"}


def saved(path, *events, **keys):
    rows = [{"event": name, "count": count, **more} for name, count, more in events]
    path.write_text(json.dumps({"events": rows, "cpuid": SPR[1], **keys}))
    return path


@pytest.mark.parametrize("form", ["--json", "--csv"])
def test_a_file_carries_its_cpu_constants_and_marks(tmp_path, form):
    marks = {"whole_machine": True, "some_cores": True, "counted_percent": 25, "part": "=a-1"}
    first = saved(tmp_path / "a", ("cycles", 8, marks), constants={"cpus": 4}, split_by="thread")
    assert not pmukit("report", form, "-o", tmp_path / "b", first).returncode
    [report] = reports("-M", "r = cycles / #cpus", tmp_path / "b")
    [metric] = report["metrics"]
    assert (report["cpuid"], metric["value"]) == (SPR[1], 2)
    assert {key: metric[key] for key in marks} == marks


def test_counts_that_name_no_target_are_those_of_their_file(tmp_path):
    path = saved(tmp_path / "a", ("cycles", 8, {}))
    assert reports(path)[0]["target"] == {"kind": "file", "name": str(path)}


def test_a_saved_formula_comes_back(tmp_path):
    path = saved(tmp_path / "a", ("cycles", 8, {}), metric_list="twice = 2 * cycles")
    assert reports(path)[0]["metrics"][0]["value"] == 16


def test_a_metric_comes_from_one_pass(tmp_path):
    events = [("cycles", 10, {"pass": 0}), ("cycles", 20, {"pass": 1})]
    path = saved(tmp_path / "a", *events, ("instructions", 40, {"pass": 1}))
    assert reports(*RATIO, path)[0]["metrics"][0]["value"] == 2


def test_the_files_of_a_plans_passes_are_joined(tmp_path):
    first = saved(tmp_path / "a", ("cycles", 10, {}), ("branches", 5, {}))
    second = saved(tmp_path / "b", ("cycles", 30, {}), ("instructions", 60, {}))
    report = pmukit_json("report", *RATIO, "-M", "b = branches / instructions", first, second)
    assert [(m["value"], m["least"]) for m in report["metrics"]] == [(2, 2), (5 / 60, None)]
    assert "different runs" in str(report["notes"])


def test_different_cpus_are_not_merged(tmp_path):
    first = saved(tmp_path / "a", ("cycles", 10, {}))
    second = saved(tmp_path / "b", ("cycles", 10, {}), cpuid="GenuineIntel-6-55-4")
    assert "different CPUs" in pmukit("report", first, second).stderr


def rank(path, *threads):
    def region(number, instructions, cycles):
        events = [{"event": "instructions", "count": instructions}]
        events.append({"event": "cycles", "count": cycles})
        named = {"region": '=a,"b"/c', "thread": f"t-{number}", "calls": 2, "elapsed_s": 1}
        return {**named, "events": events}

    regions = [region(number, *counts) for number, counts in enumerate(threads)]
    path.write_text(json.dumps({"process": {"name": "p"}, "cpuid": SPR[1], "regions": regions}))
    return path


def test_ranks_give_the_least_mean_and_most(tmp_path):
    files = [rank(tmp_path / "a", (10, 5), (10, 15)), rank(tmp_path / "b", (60, 20))]
    [region] = pmukit_json("report", *RATIO, *files)["regions"]
    event, metric = region["events"][0], region["metrics"][0]
    assert (region["region"], region["thread"], region["calls"]) == ('=a,"b"/c', None, 3)
    assert (event["least"], event["count"], event["most"]) == (20, 40, 60)
    assert (metric["least"], metric["value"], metric["most"]) == (1, 2, 3)
    assert "least 20  most 60" in pmukit("report", *RATIO, *files).stdout


def test_regions_survive_csv(tmp_path):
    pmukit("report", "--csv", "-o", tmp_path / "b", rank(tmp_path / "a", (10, 5), (10, 20)))
    regions = pmukit_json("report", *RATIO, tmp_path / "b")["regions"]
    assert [(r["region"], r["thread"], r["metrics"][0]["value"]) for r in regions] == [
        ('=a,"b"/c', "t-0", 2),
        ('=a,"b"/c', "t-1", 0.5),
    ]


def test_any_value_comes_back_from_json(tmp_path):
    rng = random.Random(2)
    counts = [rng.random() * 10 ** rng.randrange(-3, 19) for _ in range(5000)]
    path = saved(tmp_path / "a", *((f"e{n}", count, {}) for n, count in enumerate(counts)))
    assert [event["count"] for event in reports(*RATIO, path)[0]["events"]] == counts


def test_long_decimals_round_to_the_nearest_double(tmp_path):
    """Those near the middle between two doubles come out wrong if they are rounded twice."""
    rng = random.Random(5)
    starts = [rng.uniform(1, 10) * 10 ** rng.randrange(12) for _ in range(5000)]
    middles = [decimal.Decimal(it) + decimal.Decimal(math.ulp(it)) / 2 for it in starts]
    texts = [f"{it:.{rng.randrange(16, 21)}g}" for it in middles]
    rows = ", ".join(f'{{"event": "e{n}", "count": {text}}}' for n, text in enumerate(texts))
    (tmp_path / "a").write_text(f'{{"events": [{rows}]}}')
    events = reports(*SPR, *RATIO, tmp_path / "a")[0]["events"]
    assert [event["count"] for event in events] == [float(text) for text in texts]


@pytest.mark.parametrize("layout", [{}, {"indent": "\t"}, {"ensure_ascii": False}])
def test_any_name_comes_back_from_json(tmp_path, layout):
    rng = random.Random(3)
    names = [f"{n}" + "".join(rng.choices('a"\\/{}[],: é𝄞', k=8)) + "." for n in range(300)]
    rows = [{"event": name, "count": n} for n, name in enumerate(names)]
    (tmp_path / "a").write_text(json.dumps({"events": rows}, **layout))
    assert [row["event"] for row in reports(*SPR, *RATIO, tmp_path / "a")[0]["events"]] == names


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("2.909", 2.909),
        ("1e3", 1000),
        ("1.500E+2", 150),
        ("0.250", 0.25),
        (f"{2**63 - 1}", 2**63 - 1),
    ],
)
def test_a_point_in_json_is_the_decimal_mark(tmp_path, text, count):
    (tmp_path / "a").write_text(f'{{"events": [{{"event": "cycles", "count": {text}}}]}}')
    assert reports(*SPR, *RATIO, tmp_path / "a")[0]["events"][0]["count"] == count


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ('"count": 1, "count": 2', "a key twice"),
        ('"count": 1, "\\u0063ount" :2', "a key twice"),
        ('"more": {"a": 1, "b": {"a": 2}, "a": 3}', "a key twice"),
        ('"unit": "ns}', "a string has no closing quote"),
        ('"count": 1,5', "a key in double quotes is missing"),
        ('"count": 1.2.3', "a comma or a closing bracket is missing"),
        ('"count": 1 000', "a comma or a closing bracket is missing"),
        ('"count": nan', "missing or misspelt"),
        ('"count" 1', "a colon is missing"),
        ('"unit": "\\q"', "invalid escape"),
        ('"more": ' + "[" * 40 + "]" * 40, "limit of 32"),
        (", ".join(f'"k{n}": 0' for n in range(2000)), "limit of 2000 keys"),
    ],
    ids=range(12),
)
def test_damaged_json_is_refused_at_its_line(tmp_path, members, cause):
    (tmp_path / "a").write_text(f'{{\n"events": [\n{{"event": "cycles", {members}}}\n]}}\n')
    result = pmukit("report", *SPR, tmp_path / "a")
    assert result.returncode == 1 and "a:3: it is not valid JSON" in result.stderr
    assert cause in result.stderr


def shuffled(value, rng):
    if isinstance(value, list):
        return [shuffled(item, rng) for item in value]
    if not isinstance(value, dict):
        return value
    members = [
        *value.items(),
        ("count_2", 1),
        ("", {"event": 2}),
        ("events_of_a_later_release", []),
    ]
    return {
        key: shuffled(item, rng) if key in value else item
        for key, item in rng.sample(members, len(members))
    }


@pytest.mark.parametrize(
    "separators", [(", ", ": "), (",", ":"), (" ,\t", " :  "), ("\n,", "\n:\n")]
)
def test_the_order_and_layout_of_keys_do_not_matter(tmp_path, separators):
    path, rng = RELEASED / "intervals.json", random.Random(4)
    mixed = [it for old in objects(path.read_text()) for it in (old, shuffled(old, rng))]
    for number, report in enumerate(mixed):
        report["time_s"] = number + 1
    plain = [{**mixed[n - n % 2], "time_s": n + 1} for n in range(len(mixed))]
    (tmp_path / "a").write_text("[\n" + json.dumps(mixed, separators=separators)[1:])
    (tmp_path / "b").write_text("\n".join(map(json.dumps, plain)))
    assert reports(*SPR, tmp_path / "a") == reports(*SPR, tmp_path / "b")


def test_an_object_may_have_more_lines_than_one_block_holds(tmp_path):
    rows = [
        {"event": f"e{n}" + "x" * (70000 if n % 1000 == 7 else 0), "count": n} for n in range(3000)
    ]
    (tmp_path / "a").write_text(json.dumps({"events": rows}, indent=1) * 2)
    first, second = reports(*SPR, *RATIO, tmp_path / "a")
    assert first == second
    assert [{"event": it["event"], "count": it["count"]} for it in first["events"]] == rows


@pytest.mark.parametrize("indent", [None, 1])
def test_json_that_is_cut_short_anywhere_says_so(tmp_path, indent):
    row = {"event": 'a}"', "count": -1.5e-30, "user_only": False, "ratio": {}, "error": None}
    text = json.dumps({"events": [row]}, indent=indent)
    for length in range(1, len(text)):
        (tmp_path / "a").write_text(text[:length])
        result = pmukit("report", *SPR, tmp_path / "a")
        assert "a:1: the JSON object that starts here never ends" in result.stderr, text[:length]


def test_a_bad_byte_inside_an_object_is_the_only_fault_named(tmp_path):
    (tmp_path / "a").write_bytes(b'{"events": [\n' + b"\n" * 70000 + b'{"event": "\xe9"}]}\n')
    result = pmukit("report", *SPR, tmp_path / "a")
    assert result.stderr.count("error") == 1 and "a:70002: it is not valid UTF-8" in result.stderr


def intervals_with(tmp_path, change):
    """A released file of intervals, with `change(number, line)` in place of each line."""
    lines = (RELEASED / "intervals.json").read_text().splitlines(keepends=True)
    path = tmp_path / "stderr.txt"
    path.write_text("".join(change(*it) for it in enumerate(lines)))
    return path


def test_an_interval_is_found_after_the_unfinished_line_of_a_program(tmp_path):
    path = intervals_with(tmp_path, lambda _, line: f"working... {line}")
    assert reports(*SPR, path) == reports(*SPR, RELEASED / "intervals.json")


@pytest.mark.parametrize("options", [[], ["--csv"]], ids=["table", "csv"])
def test_a_note_that_first_arises_in_a_later_interval_is_shown_once(tmp_path, options):
    path = intervals_with(tmp_path, lambda number, line: line + "hello\n" + line * number)
    result = pmukit("report", *SPR, *options, path)
    said = result.stdout + result.stderr
    assert said.count("1 line holds no counts, from line 2") == 1
    assert said.count("hold no counts either") == 1
