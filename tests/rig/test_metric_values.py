"""With dictated rates, `stat -M` gives the values that follow from the vendors' definitions."""

import pytest

TICKS = 255


def values(machine, metrics, *options, work=(f"0:{TICKS}",)):
    rows = machine.json("stat", *options, "-M", metrics, "--", "work", *work)["metrics"]
    assert [row["error"] for row in rows] == [None] * len(rows)
    return {(row["pmu"], row["metric"].lower()): row["value"] for row in rows}


def dictate(machine, unit, rates):
    machine.control(*(f"rate {unit} {code:x} 0 {rate}" for code, rate in rates.items()))


def level_1(pmu, retiring, bad_speculation, frontend, backend, ipc):
    names = "retiring", "bad_speculation", "frontend_bound", "backend_bound", "ipc"
    found = retiring, bad_speculation, frontend, backend, ipc
    return {(pmu, name): value for name, value in zip(names, found)}


LEVEL_1 = "retiring,bad_speculation,frontend_bound,backend_bound,ipc"


def test_skylake_server(boot):
    machine = boot("skx")
    # 1,000 cycles have 4,000 slots. Of 1,600 issued, 1,200 retire, and recovery takes 50 cycles.
    dictate(
        machine, "cpu", {0x3C: 1000, 0xC0: 2500, 0x2C2: 1200, 0x10E: 1600, 0x19C: 800, 0x10D: 50}
    )
    assert values(machine, LEVEL_1) == pytest.approx(level_1("skx", 30, 15, 20, 35, 2.5))


def golden_cove(machine, pmu):
    machine.control("metrics 51 17 85 102 17 0 51 51")
    # The 60 slots in which operations were dropped are bad speculation, not the front end's.
    dictate(machine, "cpu", {0x3C: 1000, 0xC0: 1500, 0x400: 6000, 0x10AD: 60})
    return level_1(pmu, 20, 100 / 15 + 1, 100 / 3 - 1, 40, 1.5)


def test_sapphire_rapids(boot):
    machine = boot("spr")
    expected = golden_cove(machine, "spr")
    level_2 = {
        "heavy_operations": 100 / 15,
        "fetch_latency": 19,
        "memory_bound": 20,
        "core_bound": 20,
    }
    expected |= {("spr", name): value for name, value in level_2.items()}
    found = values(machine, ",".join([LEVEL_1, *level_2]))
    assert found == pytest.approx(expected, rel=1e-4)


def test_alder_lake_keeps_its_core_types_apart(boot):
    machine = boot("adl")
    expected = golden_cove(machine, "adl_glc")
    # Gracemont has five slots in a cycle.
    dictate(machine, "atom", {0x3C: 1000, 0xC0: 500, 0xC2: 500, 0x73: 250, 0x71: 1250, 0x74: 3000})
    expected |= level_1("adl_grt", 10, 5, 25, 60, 0.5)
    found = values(machine, LEVEL_1, "--exact", work=[f"0:{TICKS}", "1:1000"])
    assert found == pytest.approx(expected, rel=1e-4)


def test_zen_4(boot):
    machine = boot("zen4")
    # Six slots in a cycle. Of 2,100 operations dispatched, 1,500 retire.
    empty = {0x1_0000_01A0: 1200, 0x1_0000_1EA0: 2700}
    dictate(machine, "cpu", {0x76: 1000, 0xC0: 1250, 0xC1: 1500, 0x7AA: 2100, **empty})
    expected = level_1("amd64_fam19h_zen4", 25, 10, 20, 45, 1.25)
    assert values(machine, LEVEL_1, "--exact") == pytest.approx(expected)


def times_seconds(machine, metrics, *options):
    found = {
        name: value
        for (_, name), value in values(
            machine, f"{metrics},seconds = duration_time", *options
        ).items()
    }
    seconds = found.pop("seconds")
    return {name: value * seconds for name, value in found.items()}


@pytest.mark.parametrize(
    ("model", "options", "unit", "rates", "channels"),
    [
        ("skx", {}, "imc", {0x304: 3000, 0xC04: 1000}, 6),
        ("skx", {"sockets": 2}, "imc", {0x304: 3000, 0xC04: 1000}, 12),
        ("spr", {}, "imc", {0xCF05: 3000, 0xF005: 1000}, 4),
        ("adl", {}, "imc", {0x20FF: 3000, 0x30FF: 1000}, 2),
        ("zen4", {}, "umc", {0x10A: 3000, 0x20A: 1000, 0x00A: 4000}, 2),
    ],
)
def test_memory_bandwidth(boot, model, options, unit, rates, channels):
    machine = boot(model, **options)
    dictate(machine, unit, rates)
    gigabytes = 64 * 1000 * channels * TICKS / 1e9
    expected = {"memory_bandwidth": 4, "memory_read_bandwidth": 3, "memory_write_bandwidth": 1}
    found = times_seconds(machine, ",".join(expected), "-a")
    assert found == pytest.approx({name: n * gigabytes for name, n in expected.items()})


@pytest.mark.parametrize("model", ["skx", "spr", "adl", "zen4"])
def test_package_power(boot, model):
    machine = boot(model)
    dictate(machine, "pkg", {0: 3 << 14})  # three joules
    assert times_seconds(machine, "package_power", "-a") == pytest.approx(
        {"package_power": 3 * TICKS}
    )


def test_a_hybrids_package_belongs_to_no_core_type(boot):
    formula = "joules_each = package_energy / instruction_count"
    command = "pmukit", "stat", "-a", "-M", f"package_power,ipc,{formula}", "--", "tick", "1"
    text = boot("adl").run(*command).stderr
    assert " package_power " in text and " adl_glc::ipc " in text
    assert "it would combine one type of core's count" in text


def test_a_threads_own_events_need_no_whole_core(boot):
    machine = boot("skx", smt=True)
    names = "Info_System_Kernel_Utilization,Info_Thread_SLOTS"

    def rows(*options):
        return machine.json("stat", *options, "-M", names, "--", "tick", "300", "100")["metrics"]

    kernel, slots = rows()
    assert kernel["value"] == 0.25 and "whole core" in slots["error"]["message"]
    assert "privilege levels" in rows("--plm", "u")[0]["error"]["message"]


@pytest.mark.parametrize("target", ["-a", "-a -A", "-a --per-socket", "-C 0", "-C 0-2"])
def test_a_mean_over_packages_is_over_those_that_were_counted(boot, target):
    machine = boot("skx", sockets=2, cores=2)
    dictate(machine, "pkg", {0: 3 << 14})
    formulas = "each = package_energy / #packages, size = #cores / #packages"
    report = machine.json("stat", *target.split(), "-M", formulas, "--", "tick", "1")
    found = {(row["metric"], row["value"]) for row in report["metrics"]}
    assert found == {("each", 3), ("size", 2)}
