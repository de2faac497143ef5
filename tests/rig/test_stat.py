"""The parts, metrics and marks of `pmukit stat`, on simulated counters."""

import csv
import json
import shutil

import pytest
from support import BUILD, pmukit, run
from x86rig import rate

WORK = ["--", "work", "0:1", "1:20", "2:300", "3:4000"]
CODE = rate("cpu", 0x1234)


def by_part(report, key="events", value="count"):
    return {row["part"]: row[value] for row in report[key]}


@pytest.fixture
def server(boot):
    return boot("spr", sockets=2, cores=2)


@pytest.mark.parametrize(
    "option, ticks",
    [
        ("-A", {"CPU0": 1, "CPU1": 20, "CPU2": 300, "CPU3": 4000}),
        ("--per-core", {"S0-D0-C0": 1, "S0-D0-C1": 20, "S1-D1-C0": 300, "S1-D1-C1": 4000}),
        ("--per-die", {"S0-D0": 21, "S1-D1": 4300}),
        ("--per-socket", {"S0": 21, "S1": 4300}),
        ("--per-node", {"N0": 4321}),
    ],
)
def test_parts_have_the_predicted_counts(server, option, ticks):
    report = server.json("stat", "-a", option, "-M", "twice = 2 * r1234", *WORK)
    assert by_part(report) == {part: n * CODE for part, n in ticks.items()}
    assert by_part(report, "metrics", "value") == {part: 2 * n * CODE for part, n in ticks.items()}


def test_an_uncore_event_belongs_to_its_package(server):
    event = ["-e", "UNC_M_CAS_COUNT.RD", "--", "tick", "10"]
    [total] = server.json("stat", "-a", *event)["events"]
    report = server.json("stat", "-a", "--per-socket", *event)
    assert by_part(report) == {"S0": total["count"] / 2, "S1": total["count"] / 2}
    assert report["events"][0]["some_packages"] and not total["some_packages"]
    assert (report["scope"], report["constants"]["packages"]) == ("package", 1)
    assert list(by_part(server.json("stat", "-a", "-A", *event))) == ["CPU0", "CPU2"]
    assert "(whole package)" in server.run("pmukit", "stat", "-C2", *event).stderr


def test_many_processes_share_one_count_of_the_machine(server):
    report = server.json("stat", "-a", "--per-thread", "-e", "r1234,UNC_M_CAS_COUNT.RD", *WORK)
    alone = server.json("stat", "-a", "-e", "UNC_M_CAS_COUNT.RD", *WORK)["events"][0]
    [row] = [it for it in report["events"] if it["event"] == alone["event"]]
    assert (row["count"], row["estimated"], row["part"]) == (alone["count"], False, None)
    assert sum(it["count"] for it in report["events"] if it["event"] == "r1234") == 4321 * CODE


def test_each_core_type_has_its_own_metric(boot):
    machine = boot("adl")
    machine.control("rate cpu c0 0 3000", "rate cpu 3c 0 1000")
    machine.control("rate atom c0 0 500", "rate atom 3c 0 1000")
    report = machine.json("stat", "-a", "-A", "-M", "ipc", "--", "work", "0:5", "1:7")
    rows = [(metric["part"], metric["pmu"], metric["value"]) for metric in report["metrics"]]
    assert rows == [("CPU0", "adl_glc", 3), ("CPU1", "adl_grt", 0.5)]
    report = machine.json("stat", "-a", "-A", "-e", "instructions", "--", "work", "0:5", "1:7")
    assert by_part(report) == {"CPU0": 15000, "CPU1": 3500}


def test_several_cgroups(server):
    script = """cd /sys/fs/cgroup; mkdir a 'b,"c'
    pmukit stat --json -e r1234,r1234 -G 'a,b\\,"c' -o - -- sh -c '
        for step in a:3 b*c:50; do (echo 0 >$(echo ${step%:*})/cgroup.procs; tick ${step#*:}); done'
    rmdir a b*c"""
    assert by_part(json.loads(server.output(script))) == {"a": 3 * CODE, 'b,"c': 50 * CODE}


def test_ratios_stand_beside_the_vendors_names(server):
    server.control("rate cpu c0 0 3000", "rate cpu 3c 0 2000")
    events = "INST_RETIRED.ANY,CPU_CLK_UNHALTED.THREAD,instructions:k,instructions:u,cycles:u"
    report = server.json("stat", "-e", events, "--", "tick", "5", "5")
    ratios = [event["ratio"] for event in report["events"]]
    assert ratios[0] == ratios[3] == {"value": 1.5, "unit": "instructions per cycle"}
    assert ratios[2]["unit"] == "per second"


def test_topdown_is_level_one_and_its_file_needs_no_options(server):
    server.control("metrics 26 17 51 161")
    report = server.json("stat", "--topdown", "--", "tick", "255")
    found = {metric["metric"]: metric["value"] for metric in report["metrics"]}
    assert len(found) == 4 and found["Retiring"] == pytest.approx(100 * 26 / 255)
    again = json.loads(pmukit("report", "--json", "-", input=json.dumps(report)).stdout)
    assert found.items() <= {m["metric"]: m["value"] for m in again["metrics"]}.items()


def test_exact_metrics_are_counted_all_the_time(boot):
    report = boot("skx").json("stat", "--exact", "-M", "TopdownL2", "--", "tick", "10")
    assert report["passes"] > 1
    assert {metric["counted_percent"] for metric in report["metrics"]} == {100}


def test_metrics_work_round_a_held_counter(boot):
    machine = boot("skx")
    words = ["stat", "--json", "--exact", "-M", "TopdownL2", "--", "tick", "10"]
    holder = ["stat", "-a", "-o", "/dev/null", "-e", "r1c4:D", "pmukit"]
    free, held = (json.loads(machine.run("pmukit", *it, *words).stderr) for it in ([], holder))
    assert held["passes"] > free["passes"] and "holds counters" in str(held["notes"])
    assert [it["value"] for it in held["metrics"]] == [it["value"] for it in free["metrics"]]


def test_regions_with_exact_count_every_event(boot):
    machine = boot("skx", files=[BUILD / "tests/region/marked"])
    codes = range(0x1C4, 0xBC4, 0x100)
    events = ",".join(f"r{code:x}" for code in codes)
    steps = "+a tick=3 +b tick=40 -b -a".split()
    report = machine.json("stat", "--regions", "--exact", "-e", events, "--", "marked", *steps)
    found = {it["region"]: [event["count"] for event in it["events"]] for it in report["regions"]}
    ticks = {"a": 43, "a/b": 40}
    assert report["passes"] > 1
    assert found == {name: [n * rate("cpu", code) for code in codes] for name, n in ticks.items()}


def test_csv_and_openmetrics_keep_the_marks(boot):
    machine = boot("adl")
    many = ",".join(f"cpu_core/event=0xc4,umask={n}/" for n in range(1, 13))
    events = ["-e", f"power/energy-pkg/,{many}", "--", "work", "-ms", "100", "0:1"]
    energy, core, *_ = csv.DictReader(
        machine.run("pmukit", "stat", "--csv", *events).stderr.split("\n")
    )
    marks = ["whole_machine", "some_cores", "estimated"]
    assert [energy[mark] for mark in marks] == ["true", "false", "false"]
    assert [core[mark] for mark in marks] == ["false", "true", "true"]
    lines = machine.run("pmukit", "stat", "--openmetrics", *events).stderr.splitlines()
    energy, core, *_ = (line for line in lines if line.startswith("pmukit_event_estimated"))
    assert energy.endswith('whole_machine="true"} 0') and core.endswith('some_cores="true"} 1')


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
@pytest.mark.parametrize("interval", [[], ["-I", "20"]])
def test_promtool_accepts_it(server, interval):
    options = ["-a", "--per-socket", "-e", "power/energy-pkg/", "-M", "TopdownL1", *interval]
    server.run("pmukit", "stat", "--openmetrics", "-o", "/tmp/pmu.prom", *options, *WORK)
    text = server.output("cat /tmp/pmu.prom")
    result = run("promtool", "check", "metrics", input=text)
    assert 'part="S1"' in text and (result.returncode, result.stdout + result.stderr) == (0, "")
