"""Each allocation and each system call fails in turn, through every interface."""

import json
import re
import shutil

import pytest
from hosts import machines
from support import ROOT, pmukit
from sweep import Program, sweep

ZED = ("--cpuid", "GenuineIntel-6-FE", "--pmu", "zed")


def smaller(name, unwanted):
    files = machines.MACHINES[name]()
    return {path: text for path, text in files.items() if not re.search(unwanted, path)}


HOSTS = {
    "server": smaller("skylake-x", "imc_[2-5]|upi|cha|pcu|ubox|cpu/events/[bcr]|cas_count_write"),
    "hybrid": smaller("alder-lake", "uncore|cstate|power|events/(top|mem|[bcr])|msr"),
    "arm": smaller("big-little", "dsu|events/[lb]"),
}
HOSTS["server"][f"{machines.DEVICES}/cpu/caps/max_precise"] = 3


@pytest.fixture
def host(tmp_path):
    return lambda name: machines.write(HOSTS[name], tmp_path / "host")


@pytest.fixture
def counting():
    if pmukit("stat", "-e", "task-clock", "true").returncode:
        pytest.skip("this user may not count")


def write_events(folder, code):
    event = {"EventName": "COGS.ALL", "EventCode": code, "UMask": "0x01", "Counter": "0,1"}
    (folder / "in").mkdir(exist_ok=True)
    (folder / "in/zed_core.json").write_text(json.dumps({"Events": [event]}))
    return folder / "in"


def without_numbers(text):
    return re.sub(r"[\d.]+", "0", text)


def files_in(folder):
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def old_or_new(folder, is_new):
    """A check that a run leaves the folder as it was if it fails, and new if not."""
    old, copy = files_in(folder), shutil.copytree(folder, folder.with_name("copy"))

    def check(run):
        now = files_in(folder)
        if now != old:
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        if "move the earlier recording back" in run.stderr:
            return not set(old.values()) <= set(now.values()) and "the old files are lost"
        if not is_new(now) and not (run.status and now == old):
            return f"status {run.status} leaves {sorted(map(str, set(now) ^ set(old)))[:4]}"

    return check


@pytest.mark.parametrize(
    "machine, arguments",
    [
        ("server", "encode UNC_M_CAS_COUNT:RD INST_RETIRED.ANY_P:c=1 cycles:P"),
        ("server", "encode imc/cas_count_read/ energy-pkg msr/tsc/ sched:sched_*"),
        ("server", "encode" + " L1D_PEND_MISS.PENDING OFFCORE_RESPONSE_0:DMND_RFO cycles" * 6),
        ("server", "walk msr skx_unc_imc1 perf"),
        ("hybrid", "encode INST_RETIRED.ANY_P instructions cpu_atom/event=0xc0/"),
        ("arm", "encode INST_RETIRED cycles"),
    ],
    ids="names spellings plan walk hybrid arm".split(),
)
def test_the_native_api(tmp_path, host, machine, arguments):
    sweep(Program(tmp_path, "native", *arguments.split(), PMUKIT_HOST=host(machine)))


@pytest.mark.parametrize("pack", ["of this release", "to compile"])
def test_a_pack(tmp_path, pack):
    path = tmp_path / "packs/zed.pack"
    assert pmukit("import", *ZED, "-o", path, write_events(tmp_path, "0xA7")).returncode == 0
    if pack == "to compile":
        shutil.copy(ROOT / "tests/vendor/format1.pack", path)
    env = {"PMUKIT_DATA": path.parent, "PMUKIT_CPUID": ZED[1]}
    event = "WIDGETS_RETIRED.BLUE" if pack == "to compile" else "COGS.ALL"
    sweep(Program(tmp_path, "native", "encode", event, **env))


def test_counting_and_sampling(tmp_path, counting):
    sweep(Program(tmp_path, "native", "count", "task-clock", "page-faults", "cpu-clock"))


@pytest.mark.parametrize(
    "machine, events",
    [
        ("server", "INST_RETIRED:ANY_P skx_unc_imc1::UNC_M_CAS_COUNT:RD sched:sched_switch"),
        ("hybrid", "INST_RETIRED:ANY_P adl_grt::INST_RETIRED:ANY_P"),
    ],
    ids=["server", "hybrid"],
)
def test_libpfm4(tmp_path, host, machine, events):
    sweep(Program(tmp_path, "pfm4", *events.split(), PMUKIT_HOST=host(machine)))


@pytest.mark.parametrize("cpu", ["ia64:31", "AuthenticAMD-15-41-2", "GenuineIntel-6-37-3"])
def test_libpfm3(tmp_path, cpu):
    sweep(Program(tmp_path, "pfm3", PMUKIT_CPUID=cpu), keeps=True)


def test_libpmc(tmp_path, counting):
    """On a small machine, for a short list of events."""
    host = machines.write({"proc/cpuinfo": ""}, tmp_path / "host")
    sweep(Program(tmp_path, "pmc", PMUKIT_CPUID="ia64:99", PMUKIT_HOST=host), keeps=True)


@pytest.mark.parametrize(
    "line",
    [
        "list cas_count",
        "list --pmus",
        "info --json UNC_M_CLOCKTICKS",
        "encode @events",
        "decode type=20 config=0x304",
        "plan @events",
        "host",
    ],
)
def test_the_command(tmp_path, host, line):
    (tmp_path / "events").write_text("{cycles,INST_RETIRED.ANY_P}:u\nUNC_M_CAS_COUNT:RD\n")
    sweep(Program(tmp_path, "pmukit", *line.split(), PMUKIT_HOST=host("server")))


@pytest.mark.parametrize("form", ["--json", "--openmetrics"])
def test_stat_replaces_its_file_or_keeps_it(tmp_path, counting, form):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/counts").write_text("old")
    line = f"stat {form} -e task-clock,page-faults -o out/counts true"

    def is_new(files):
        return len(files) == 1 and re.search(b"page.faults", *files.values())

    check = old_or_new(tmp_path / "out", is_new)
    sweep(Program(tmp_path, "pmukit", *line.split()), without_numbers, check=check)


def test_import_replaces_its_pack_or_keeps_it(tmp_path):
    for folder, code in (("out", "0xA7"), ("new", "0xA8")):
        events = write_events(tmp_path, code)
        assert not pmukit("import", *ZED, "-o", tmp_path / folder / "zed.pack", events).returncode
    check = old_or_new(tmp_path / "out", files_in(tmp_path / "new").__eq__)
    program = Program(tmp_path, "pmukit", "import", *ZED, "-o", "out/zed.pack", "in")
    sweep(program, keeps=True, check=check)


def test_a_recording_is_replaced_or_kept(tmp_path):
    source = machines.write(
        smaller("guest", "^sys/(?!.*msr/type|.*sched_switch)|kernel/[np]"), tmp_path / "host"
    )
    older = machines.write({"proc/cpuinfo": machines.MIPS}, tmp_path / "older")
    for folder, machine in (("out", older), ("new", source)):
        assert not pmukit("host", "--host", machine, "--record", tmp_path / folder).returncode
    check = old_or_new(tmp_path / "out", files_in(tmp_path / "new").__eq__)
    sweep(Program(tmp_path, "pmukit", "host", "--host", source, "--record", "out"), check=check)
