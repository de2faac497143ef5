"""`pmukit import` brings a new CPU's metrics, and leaves out the faulty ones."""

import json
import random

import pytest
from saved_counts import SECOND, listed, report
from support import pmukit, pmukit_json

CPU = "GenuineIntel-6-FE"
COUNTS = {"WIDGETS.BLUE": 30, "WIDGETS.ALL": 120, **SECOND}
EVENTS = [
    {"EventName": name, "EventCode": "0xA7", "UMask": umask, "Counter": "0,1,2,3"}
    for name, umask in (("WIDGETS.BLUE", "0x01"), ("WIDGETS.ALL", "0x03"))
]


def node(name, formula, **more):
    return {
        "MetricName": name,
        "LegacyName": f"metric_TMA_{name}(%)",
        "Level": 1,
        "UnitOfMeasure": "percent",
        "Events": [{"Name": event["EventName"], "Alias": "a"} for event in EVENTS],
        "BaseFormula": formula,
        **more,
    }


BLUE = node(
    "Blue",
    "widgets.blue / ( widgets.all )",
    MetricGroup="Colour;Cold",
    Threshold={
        "Formula": "a > 20",
        "ThresholdMetrics": [{"Alias": "a", "Value": "metric_TMA_Blue(%)"}],
    },
)


class Importer:
    def __init__(self, folder):
        self.folder, self.env = folder, {"PMUKIT_DATA": folder / "packs"}

    def run(self, files, cpuid=CPU):
        for name, content in files.items():
            path = self.folder / "zed" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        arguments = "--cpuid", cpuid, "--pmu", "zed", self.folder / "zed"
        result = pmukit("import", *arguments, env=self.env)
        assert result.returncode == 0, result.stderr
        return result.stderr

    def intel(self, *metrics):
        return self.run(
            {
                "events/zed_core.json": {"Events": EVENTS},
                "metrics/zed_metrics.json": {"Metrics": list(metrics)},
            }
        )

    def metrics(self, cpuid=CPU):
        return listed(cpuid, env=self.env)["zed"]

    def values(self, names, counts=COUNTS, cpuid=CPU):
        return report(self.folder, cpuid, names, counts, env=self.env)


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)


def test_intels_tree_and_plain_metrics(importer):
    rate = {
        "MetricName": "widget_rate",
        "Events": [{"Name": "WIDGETS.ALL", "Alias": "a"}],
        "Formula": "(a * 64 / 1000) / DURATIONTIMEINSECONDS",
        "UnitOfMeasure": "MB/sec",
    }
    child = node("Navy", "tma_blue / 5", ParentCategory="Blue", Level=2)
    assert importer.intel(BLUE, child, rate) == ""
    metrics = importer.metrics()
    assert (metrics["navy"]["parent"], metrics["widget_rate"]["unit"]) == ("Blue", "MB/s")
    assert {"Colour", "Cold", "TopdownL1"} <= set(metrics["blue"]["groups"])
    wanted = {"blue": 25, "navy": 5, "widget_rate": 7.68}
    assert importer.values(wanted) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("widgets.red / 2", "no event widgets.red"),
        ("tma_faulty + 1", "depends on itself"),
        ("widgets.all +", "no operand"),
        ("( widgets.all", "missing operator or bracket"),
        ("source_count( widgets.all )", "unknown name or function"),
        ("#no_such_constant * widgets.all", "unknown name or function"),
        ("(" * 5000 + "1" + ")" * 5000, "too many brackets"),
        ("widgets.all + " * 20000 + "1", "limit on its length"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_metric_is_left_out_with_what_needs_it(importer, formula, cause):
    needy = node("Needy", "tma_faulty * 2")
    orphan = node("Orphan", "tma_blue", ParentCategory="Faulty", Level=2)
    warnings = importer.intel(node("Faulty", formula), needy, orphan, BLUE)
    assert "the metric Faulty is left out" in warnings and cause in warnings
    assert "the metric Needy is left out: it needs Faulty" in warnings
    assert not {"faulty", "needy"} & set(importer.metrics())
    assert importer.values(["Blue", "Orphan"]) == {"blue": 25, "orphan": 25}


@pytest.mark.parametrize("unit", ["Percent", " percent ", "%"])
def test_any_spelling_of_percent_scales_a_node(importer, unit):
    assert importer.intel(BLUE | {"UnitOfMeasure": unit}) == ""
    assert importer.values(["Blue"]) == {"blue": 25}


def test_a_suffix_that_does_not_encode_costs_only_its_metric(importer):
    importer.intel(node("Odd", "widgets.all:no_such_suffix"), BLUE)
    result = pmukit("plan", "--cpuid", CPU, "-M", "Odd,Blue", env=importer.env)
    assert "no_such_suffix" in result.stderr and "WIDGETS.BLUE" in result.stdout


@pytest.mark.parametrize("name", ["", "two words", 'quo"te', "line\nbreak", "x" * 300])
def test_a_name_cannot_break_the_packs_text(importer, name):
    assert "is left out" in importer.intel(node(name, "widgets.all"), BLUE)
    assert importer.values(["Blue"]) == {"blue": 25}


def random_formula(numbers, depth):
    """One that Python reads in the same way, with brackets that may or may not be needed."""
    if not depth:
        return numbers.choice(["a", "b", "a", "b", "0", "1", "2.5", "1000000"])
    x, y, z, w = (random_formula(numbers, numbers.randrange(depth)) for _ in range(4))
    forms = [f"{x} {symbol} {y}" for symbol in "+-*/"] + [f"( {x} {s} {y} )" for s in "+-*/"]
    forms += [f"max( {x} , {y} )", f"( {x} if ( {z} ) > ( {w} ) else {y} )"]
    return numbers.choice(forms)


def test_the_rewriting_keeps_a_formulas_value(importer):
    numbers, wanted, metrics = random.Random(1), {}, []
    events = [{"Name": "WIDGETS.BLUE", "Alias": "a"}, {"Name": "WIDGETS.ALL", "Alias": "b"}]
    for n in range(400):
        formula = random_formula(numbers, 5)
        metrics.append({"MetricName": f"m{n}", "Formula": formula, "Events": events})
        try:
            wanted[f"m{n}"] = pytest.approx(eval(formula, {"a": 30, "b": 120}))
        except ZeroDivisionError:
            wanted[f"m{n}"] = None
    assert importer.intel(*metrics) == ""
    assert importer.values(wanted) == wanted


def test_linuxs_metrics(importer):
    amd = "AuthenticAMD-27-1-0"
    entries = [
        {"EventName": "widgets.all", "EventCode": "0xa7", "UMask": "0x03"},
        {"MetricName": "half", "MetricExpr": "widgets.all / 2", "ScaleUnit": "1e3things"},
        {"MetricName": "more", "MetricExpr": r"d_ratio(half, cpu@widgets.all\,cmask\=0x2@)"},
    ]
    assert importer.run({"core.json": entries}, amd) == ""
    counts = {"widgets.all": 120, "cpu/widgets.all,cmask=0x2/": 20}
    assert importer.values(["half", "more"], counts, amd) == {"half": 60000, "more": 3}


def test_arms_metrics(importer):
    arm = "0x410fdff0"
    specification = {
        "product_configuration": {
            "product_name": "Zed",
            "implementer": "0x41",
            "part_num": "0xdff",
        },
        "events": {"WIDGETS": {"code": "0x8100"}, "CPU_CYCLES": {"code": "0x11"}},
        "metrics": {"widget_share": {"formula": "WIDGETS / CPU_CYCLES * 100", "units": "percent"}},
    }
    assert importer.run({"zed.json": specification}, arm) == ""
    counts = {"WIDGETS": 5, "CPU_CYCLES": 20}
    assert importer.values(["widget_share"], counts, arm) == {"widget_share": 25}


def test_a_known_name_gets_our_words(importer):
    assert importer.intel(node("Retiring", "widgets.blue / widgets.all")) == ""
    (entry,) = pmukit_json("info", "--cpuid", CPU, "Retiring", env=importer.env)
    (built_in,) = pmukit_json("info", "--cpuid", "GenuineIntel-6-8F-8", "Retiring")
    for key in "description", "advice", "portable":
        assert entry[key] and entry[key] == built_in[key]
