"""Each way of counting, on Linux's x86 drivers."""

import re
import shutil

import pytest
from support import BUILD
from x86rig import FRACTIONS, rate


def counts(machine, *arguments, **options):
    return [row["count"] for row in machine.json("stat", *arguments, **options)["events"]]


@pytest.mark.parametrize("model", ["spr", "zen4"])
def test_events_that_take_turns_are_estimated(boot, model):
    codes = [0x1C4 + 0x100 * n for n in range(20)]
    events = ",".join(f"r{code:x}" for code in codes)
    work = ["work", "-ms", 300, "0:1"]
    rows = boot(model, steady=True).json("stat", "-e", events, "--", *work)["events"]
    assert all(row["estimated"] and row["running_ns"] < row["enabled_ns"] for row in rows)
    expected = [300_000 * rate("cpu", code) for code in codes]
    assert [row["count"] for row in rows] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("model", ["spr", "zen4"])
def test_a_thread_reads_its_counters_with_rdpmc(boot, model):
    lines = boot(model).output("read_own rc4 rc0").splitlines()
    rates = rate("cpu", 0xC4), rate("cpu", 0xC0)
    assert lines == [" ".join(f"{ticks * each}:rdpmc" for each in rates) for ticks in (255, 765)]


def test_a_thread_reads_top_down_metrics_through_the_kernel(boot):
    last = boot("spr").output("read_own slots topdown-fe-bound").splitlines()[-1]
    slots = 765 * rate("cpu", 0x400)
    found = [int(word.partition(":")[0]) for word in last.split()]
    assert found == pytest.approx([slots, slots * FRACTIONS[2] / 255], abs=4)


@pytest.mark.parametrize("model", ["spr", "adl"])
def test_top_down_follows_the_fractions(boot, model):
    machine = boot(model)
    machine.control("metrics 26 17 51 161 5 6 7 8", "rate cpu 400 0 6000")
    names = "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound"
    pmu = "cpu_core" if model == "adl" else "cpu"
    events = ",".join(f"{pmu}/topdown-{name}/" for name in names.split())
    expected = [6000 * share for share in (26, 17, 51, 161, 5, 6, 7, 8)]
    assert counts(machine, "-e", events, "--", "work", "0:255") == pytest.approx(expected, abs=2)


def test_a_hybrid_adds_up_its_core_types(boot):
    events = "instructions,cpu_atom/instructions/,BR_INST_RETIRED.ALL_BRANCHES"
    assert counts(boot("adl"), "-e", events, "--", "work", "0:3", "1:10") == [
        3 * rate("cpu", 0xC0) + 10 * rate("atom", 0xC0),
        10 * rate("atom", 0xC0),
        3 * rate("cpu", 0xC4) + 10 * rate("atom", 0xC4),
    ]


def test_the_watchdog_leaves_one_counter_fewer(boot):
    machine = boot("zen4", watchdog=True)
    codes = [0x1C4 + 0x100 * n for n in range(6)]
    report = machine.json(
        "stat", "--exact", "-e", ",".join(f"r{code:x}" for code in codes), "--", "tick", 3
    )
    assert [row["count"] for row in report["events"]] == [3 * rate("cpu", code) for code in codes]
    assert report["passes"] == 2


def test_the_uncore_and_energy_are_summed_over_boxes_and_packages(boot):
    machine = boot("skx", sockets=2)
    machine.control("rate imc 304 0 1000", "rate pkg 0 0 16384", "rate ram 0 0 8192")
    events = "UNC_M_CAS_COUNT.RD,power/energy-pkg/,power/energy-ram/"
    reads, package, memory = machine.json("stat", "-e", events, "--", "tick", 5)["events"]
    assert (reads["count"], reads["whole_machine"]) == (5 * 1000 * 6 * 2, True)
    # A count of the rig's energy counters is 2^-14 J, but Linux fixes the memory's at 2^-16.
    assert (package["raw"] * package["scale"], package["unit"]) == (5 * 2, "Joules")
    assert memory["raw"] * memory["scale"] == 5 * 2 / 8


@pytest.mark.parametrize("model", ["skx", "zen4"])
def test_libpmc_counts(boot, model):
    branches = 0xC2 if model == "zen4" else 0xC4
    values = boot(model).output("pmc_count ins-retired branches").split()
    assert values == [str(7 * rate("cpu", code)) for code in (0xC0, branches)]


@pytest.mark.skipif(not shutil.which("papi_command_line"), reason="needs papi_command_line")
def test_papi_counts_through_our_libpfm(boot):
    machine = boot("spr", files=[shutil.which("papi_command_line"), BUILD / "lib/libpfm.so.4"])
    assert "/files/libpfm.so.4" in machine.output("LD_TRACE_LOADED_OBJECTS=1 papi_command_line")
    names = {"BR_MISP_RETIRED:COND": 0x11C5, "INST_RETIRED:ANY_P": 0xC0}
    output = machine.output(f"LD_PRELOAD=/files/preload_papi papi_command_line {' '.join(names)}")
    found = dict(re.findall(r"^(\S+) : \s*(\d+)", output, re.M))
    assert found == {name: str(1000 * rate("cpu", code)) for name, code in names.items()}
