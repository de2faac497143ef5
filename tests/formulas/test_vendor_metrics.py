"""The vendors' metrics, against the vendors' own files."""

import importlib.util
import random
import sys
import tarfile

import pytest
from saved_counts import listed, report
from support import BUILD, ROOT, SHARED, needs_shared, pmukit, pmukit_json, run

SCORER = SHARED / "conformance" / "metrics.py"
FOLDERS = "intel-perfmon intel-tma arm-telemetry linux-pmu-events linux-7.2-pmu-events".split()


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """A folder with the vendors' archives unpacked."""
    folder = tmp_path_factory.mktemp("vendors")
    for path in (SHARED / "vendor").glob("*.t*xz"):
        with tarfile.open(path) as archive:
            archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def scorer():
    spec = importlib.util.spec_from_file_location("metrics_scorer", SCORER)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@needs_shared
def test_every_sound_metric_gives_the_vendors_value_and_flag():
    result = run(sys.executable, SCORER, BUILD / "bin" / "pmukit", timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr


@needs_shared
def test_the_data_is_what_the_importer_writes(archives, tmp_path):
    result = pmukit("import", "--text", tmp_path, "--metrics", *FOLDERS, cwd=archives)
    assert (result.returncode, result.stderr) == (0, "")
    committed = sorted((ROOT / "data" / "vendor").glob("*-metrics.pmu"))
    assert [path.name for path in committed] == sorted(path.name for path in tmp_path.iterdir())
    for path in committed:
        assert path.read_text() == (tmp_path / path.name).read_text(), path.name


@needs_shared
def test_a_vendors_text_is_not_written_from_a_part_of_its_files(archives, tmp_path):
    result = pmukit("import", "--text", tmp_path, "--metrics", archives / "intel-perfmon")
    assert result.returncode == 1
    assert "TMA_Metrics-full.csv is missing" in result.stderr
    assert not list(tmp_path.iterdir())


@needs_shared
@pytest.mark.parametrize(
    ("folder", "cpuid"),
    [
        ("intel-perfmon/ICX", "GenuineIntel-6-6A-6"),
        ("intel-perfmon/MTL", "GenuineIntel-6-AA-4"),
        ("linux-pmu-events/x86/amdzen4", "AuthenticAMD-25-11-1"),
        ("arm-telemetry/neoverse-v3.json", "0x410fd840"),
    ],
)
def test_a_pack_of_the_same_files_changes_no_metric(archives, tmp_path, folder, cpuid):
    def everything(**options):
        names = sorted({name for core in listed(cpuid, **options).values() for name in core})
        entries = pmukit_json("info", "--cpuid", cpuid, *names, **options)
        return {
            (entry["pmu"], entry["metric"]): entry | {"source": "", "groups": set(entry["groups"])}
            for entry in entries
            if "metric" in entry
        }

    env = {"PMUKIT_DATA": tmp_path}
    result = pmukit("import", archives / folder, env=env)
    assert result.returncode == 0 and "metric" not in result.stderr, result.stderr
    assert everything(env=env) == everything()


LATENCIES = ["L3_Hit_Latency", "Contested_Accesses", "Data_Sharing"]


@needs_shared
@pytest.mark.parametrize(
    ("cpuid", "pmu", "column", "names"),
    [
        ("GenuineIntel-6-AA-4", "mtl_rwc", "MTL", LATENCIES),
        ("GenuineIntel-6-BD-1", "lnl_lnc", "LNL/ARL", LATENCIES),
        ("GenuineIntel-6-C5-2", "arl_lnc", "LNL/ARL", LATENCIES),
        (
            "GenuineIntel-6-CF-2",
            None,
            "EMR",
            ["Bottleneck_Data_Cache_Memory_Bandwidth", "Bottleneck_Data_Cache_Memory_Latency"],
        ),
    ],
)
@pytest.mark.parametrize("latency", [2, 500])
def test_corrections_agree_with_intels_sheet(
    archives, scorer, tmp_path, cpuid, pmu, column, names, latency
):
    text = (archives / "intel-tma" / "TMA_Metrics-full.csv").read_text(encoding="utf-8-sig")
    sheet = {metric.name: metric for metric in scorer.Sheet(text, column).metrics()}
    constants, counts, numbers = {"tsc_hz": 2e9, "smt_on": 0}, {}, random.Random(1)

    def leaf(kind, name):
        if kind == "metric":
            return scorer.evaluate(sheet[name].formula, leaf)
        if kind == "constant":
            return constants[name]
        row = f"cpu_core/{name}/" if pmu and name != "duration_time" else name
        count = latency if name.endswith(":retire_latency") else numbers.randrange(10**8, 10**9)
        return counts.setdefault(row, count)

    wanted = {name.lower(): leaf("metric", name) * sheet[name].scale for name in names}
    assert report(tmp_path, cpuid, names, counts, constants, pmu) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("cpuid", "child", "parent"),
    [
        ("GenuineIntel-6-55-4", "serializing_operation", "Core_Bound"),
        ("GenuineIntel-6-A7-1", "nop_instructions", "Other_Light_Ops"),
        ("GenuineIntel-6-6A-6", "mem_latency", "L3_Miss_Bound"),
        ("GenuineIntel-6-86-4", "backend_bound_aux", "Backend_Bound"),
    ],
)
def test_corrected_parents(cpuid, child, parent):
    assert [core[child]["parent"] for core in listed(cpuid).values() if child in core] == [parent]


@pytest.mark.parametrize(("cpuid", "share"), [("0x410fd492", 10), ("0x410fd493", 30)])
def test_neoverse_n2_has_a_surplus_slot_up_to_r0p2(tmp_path, cpuid, share):
    counts = {"STALL_SLOT_FRONTEND": 1500, "CPU_CYCLES": 1000, "BR_MIS_PRED": 0}
    values = report(tmp_path, cpuid, ["frontend_bound"], counts)
    assert values == {"frontend_bound": pytest.approx(share)}
