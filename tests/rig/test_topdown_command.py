"""`pmukit topdown` on dictated counts. The shares expected are worked out by hand."""

import json

import pytest
from support import ROOT, pmukit_json

CPUIDS = {
    "skx": "GenuineIntel-6-55-4",
    "icx": "GenuineIntel-6-6A-6",
    "spr": "GenuineIntel-6-8F-8",
    "adl": "GenuineIntel-6-97-2",
    "zen4": "AuthenticAMD-25-11-1",
}
FIXED_CODES = {0x100: 0xC0, 0x200: 0x3C}


def dictate(machine, cpu, rates):
    """Gives these events their rates, and every other core event of the tree the rate 1."""
    levels = [f"TopdownL{n}" for n in range(1, 7)]
    tree = pmukit_json("list", "--metrics", "--cpuid", CPUIDS[cpu], *levels)
    nodes = pmukit_json("info", "--cpuid", CPUIDS[cpu], *{f"tma_{it['metric']}" for it in tree})
    quiet = {name: 1 for node in nodes for name in node["events"] if "TSC" != name}
    names = [name for name in quiet if name not in rates] + list(rates)
    lines = []
    for name, event in zip(names, pmukit_json("encode", "--cpuid", CPUIDS[cpu], *names)):
        config, extra = (int(event["perf"][key], 16) for key in ("config", "config1"))
        unit = "atom" if name.startswith("cpu_atom") else "cpu"
        lines.append(
            f"rate {unit} {FIXED_CODES.get(config, config):x} {extra:x} {rates.get(name, 1)}"
        )
    machine.control(*lines)


def topdown(machine, *arguments):
    result = machine.run("pmukit", "topdown", "--json", "-o", "-", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def shares(report, pmu=None):
    rows = [it for it in report["metrics"] if pmu in (None, it["pmu"])]
    return {it["metric"]: it["value"] for it in rows}


def notes(report):
    return " ".join(note["message"] for note in report["notes"])


@pytest.mark.parametrize("cpu, depth", [("spr", 2), ("icx", 1)])
def test_one_run_names_the_back_end(boot, cpu, depth):
    machine = boot(cpu)
    dictate(machine, cpu, {"TOPDOWN.SLOTS": 6_000_000})
    machine.control("metrics 26 17 51 161 5 10 30 120")
    report = topdown(machine, "--", "tick", "255")
    assert report["passes"] == 1 and max(it["level"] for it in report["metrics"]) == depth
    assert all(it["counted_percent"] == 100 for it in report["metrics"])
    assert round(shares(report)["Retiring"], 1) == 10.2
    assert report["core_types"][0]["path"] == ["Backend_Bound", "Memory_Bound"][:depth]
    options = "--const tsc_hz=2e9 --plm u -- tick 255"
    text = machine.run("pmukit", "topdown", *options.split()).stderr
    assert f"pmukit topdown --drill {options}\n" in text
    assert "The bottleneck is Backend_Bound" in text and text.count("<== bottleneck") == 1
    assert "pmukit profile -e" in text and "Light_Operations" not in text


M = 1_000_000
PLANTED = {
    "skx": {
        "CPU_CLK_UNHALTED.THREAD": M,
        "UOPS_ISSUED.ANY": M // 4,
        "UOPS_RETIRED.RETIRE_SLOTS": M // 4,
        "CYCLE_ACTIVITY.STALLS_TOTAL": 800_000,
        "CYCLE_ACTIVITY.STALLS_MEM_ANY": 800_000,
        "CYCLE_ACTIVITY.STALLS_L1D_MISS": 800_000,
        "CYCLE_ACTIVITY.STALLS_L2_MISS": 800_000,
        "CYCLE_ACTIVITY.STALLS_L3_MISS": 800_000,
    },
    "spr": {
        "TOPDOWN.SLOTS": 6 * M,
        "CPU_CLK_UNHALTED.THREAD": M,
        "EXE_ACTIVITY.BOUND_ON_LOADS": 800_000,
        "MEMORY_ACTIVITY.STALLS_L1D_MISS": 800_000,
        "MEMORY_ACTIVITY.STALLS_L2_MISS": 800_000,
        "MEMORY_ACTIVITY.STALLS_L3_MISS": 800_000,
    },
}
REMOTE_LOADS = {
    "CPU_CLK_UNHALTED.REF_TSC": M,
    "OFFCORE_REQUESTS_OUTSTANDING.CYCLES_WITH_DATA_RD": 900_000,
    "MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM": 2000,
}


@pytest.mark.parametrize("cpu", PLANTED)
def test_drill_follows_a_bottleneck_to_its_leaf(boot, cpu):
    machine = boot(cpu)
    dictate(machine, cpu, PLANTED[cpu] | REMOTE_LOADS)
    machine.control("metrics 16 2 5 232 1 1 2 225")
    report = topdown(machine, "--drill", "--const", "tsc_hz=2e9", "--", "tick", "255")
    assert report["bottlenecks"] == ["Remote_MEM"] and report["passes"] <= 8
    assert len(report["core_types"][0]["path"]) == 5
    assert "Divider" not in shares(report) and "different amounts" not in notes(report)


def test_drill_takes_a_time_slice_for_each_step_of_a_running_target(boot):
    machine = boot("spr")
    dictate(machine, "spr", PLANTED["spr"] | REMOTE_LOADS)
    machine.control("metrics 16 2 5 232 1 1 2 225")
    script = "work -ms 60000 0:255 & pmukit topdown --json -o - --drill -l 3 --timeout 400 -p $!"
    report = json.loads(machine.output(f"{script}; kill $!"))
    assert report["passes"] == 2 and report["core_types"][0]["path"][1] == "Memory_Bound"
    assert "L1_Bound" in shares(report)


def test_runs_that_differ_are_noted(boot):
    machine = boot("skx")
    dictate(machine, "skx", PLANTED["skx"])
    growing = "echo >>runs; tick $(wc -l <runs)"
    report = topdown(machine, "--drill", "-l", "2", "--", "sh", "-c", growing)
    assert "different amounts of work" in notes(report)


def test_a_program_that_waits_or_is_brief_is_noted(boot):
    report = topdown(boot("spr"), "--", "sh", "-c", "tick 255; sleep 1")
    assert "mostly waited" in notes(report)
    assert "too short" in notes(topdown(boot("spr", steady=True), "--", "work", "0:255"))


def beside_a_busy_sibling(boot, model, command):
    """Only the steady clock shows a busy CPU as busy whatever the host's load."""
    machine = boot(model, smt=True, steady=True)
    return json.loads(machine.output(f"work -ms 60000 1:1 & {command}; kill $!"))


def test_a_busy_sibling_is_noted(boot):
    measure = "taskset 1 pmukit topdown --json -o - -- work -ms 300 0:255"
    assert "sibling" not in notes(json.loads(boot("spr", smt=True).output(measure)))
    assert "a sibling thread was busy" in notes(beside_a_busy_sibling(boot, "spr", measure))


def test_zen4(boot):
    machine = boot("zen4")
    rates = {
        "ls_not_halted_cyc": 1000,
        "de_no_dispatch_per_slot.no_ops_from_frontend": 3000,
        "de_no_dispatch_per_slot.backend_stalls": 600,
        "de_no_dispatch_per_slot.smt_contention": 0,
        "de_src_op_disp.all": 2400,
        "ex_ret_ops": 1800,
    }
    dictate(machine, "zen4", rates)
    report = topdown(machine, "--", "tick", "1")
    assert shares(report) == pytest.approx(
        {"frontend_bound": 50, "bad_speculation": 10, "backend_bound": 10}
        | {"retiring": 30, "smt_contention": 0}
    )
    assert report["bottlenecks"] == ["frontend_bound"]


def test_each_core_type_of_a_hybrid_gets_a_tree(boot):
    machine = boot("adl")
    rates = {
        "cpu_core/TOPDOWN.SLOTS/": 6 * M,
        "cpu_atom/CPU_CLK_UNHALTED.CORE/": 1000,
        "cpu_atom/TOPDOWN_FE_BOUND.ALL/": 3000,
        "cpu_atom/TOPDOWN_BE_BOUND.ALL/": 500,
        "cpu_atom/TOPDOWN_RETIRING.ALL/": 1000,
    }
    dictate(machine, "adl", rates)
    machine.control("metrics 51 0 0 204 0 0 0 0")
    report = topdown(machine, "-l", "1", "--", "work", "0:255", "1:255")
    names = "Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"
    assert shares(report, "adl_glc") == pytest.approx(dict(zip(names, (0, 0, 80, 20))), abs=0.01)
    assert shares(report, "adl_grt") == pytest.approx(dict(zip(names, (60, 10, 10, 20))))
    assert report["bottlenecks"] == ["Backend_Bound", "Frontend_Bound"]
    assert sum(it["time_percent"] for it in report["core_types"]) == pytest.approx(100)


def test_where_the_tree_is_the_cores_a_program_gets_it_only_while_it_has_the_core(boot):
    machine = boot("skx", smt=True)
    dictate(machine, "skx", PLANTED["skx"] | {"INT_MISC.RECOVERY_CYCLES": 50_000})
    measure = "taskset 1 pmukit topdown --json -o - -- work -ms 500 0:255"
    alone = json.loads(machine.output(measure))
    expected = {"Frontend_Bound": 0, "Bad_Speculation": 5, "Backend_Bound": 88.75, "Retiring": 6.25}
    assert shares(alone) == pytest.approx(expected, abs=1e-3) and "taken for" in notes(alone)
    shared = beside_a_busy_sibling(boot, "skx", measure)
    assert (shared["metrics"], shared["bottlenecks"]) == ([], []) and "with -a" in shared["error"]


def test_one_cpu_of_a_core_whose_tree_is_the_cores_is_refused_before_the_run(boot):
    machine = boot("skx", smt=True)
    result = machine.run("pmukit", "topdown", "-C", "0", "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (1, "") and "with -a" in result.stderr
    assert len(shares(topdown(machine, "-l", "1", "-a", "--", "tick", "1"))) == 4


def test_a_cpu_with_no_tree_gets_what_it_has(boot):
    report = topdown(boot("zen2"), "--", "tick", "1")
    assert "no top-down tree" in report["error"] and shares(report)["ipc"] > 0


def test_the_readmes_example_is_this_output(boot):
    machine = boot("spr", steady=True)
    dictate(machine, "spr", PLANTED["spr"] | REMOTE_LOADS)
    machine.control("metrics 26 17 31 181 5 10 12 150")
    machine.write("bench", "#!/bin/sh\nexec work -ms 150 0:255\n")
    output = machine.output("chmod +x bench; pmukit topdown -o - -- ./bench")
    assert f"$ pmukit topdown -- ./bench\n{output}```" in (ROOT / "README.md").read_text(), output
