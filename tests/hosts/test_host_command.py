"""`pmukit host`: identities, obstacles, and recording a machine."""

import os
import resource

import pytest
from hosts import machines
from support import pmukit, pmukit_json


def report(folder, *options):
    return pmukit_json("host", "--host", folder, *options)


def obstacles(folder):
    return [obstacle["name"] for obstacle in report(folder)["obstacles"]]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "machine, identity",
    [
        ("alder-lake", "GenuineIntel-6-97-2"),
        ("zen4", "AuthenticAMD-25-11-1"),
        ("big-little", "0x412fd050+0x414fd0b0"),
        ("power9", "pvr:0x004e1202"),
        ("torrent", "pvr:0x003f0201+torrent"),
        ("z16", "IBM,3931,3.7"),
        ("niagara2", "sparc:niagara2"),
        ("mips-74k", "mips:74k"),
        ("sifive-u74", "0x489-0x8000000000000007-0x4210427"),
        ("montecito", "ia64:32"),
    ],
)
def test_a_machine_is_identified_and_survives_being_recorded(machine, identity, tmp_path):
    original = report(machines.folder(machine), "--record", tmp_path / "copy")
    assert original["cpuid"] == identity
    assert report(tmp_path / "copy") == original
    assert pmukit_json("host", "--cpuid", identity)["cpuid"] == identity


def test_this_machine_replays(tmp_path):
    live = pmukit_json("host", "--record", tmp_path)
    replayed = pmukit_json("host", env={"PMUKIT_HOST": tmp_path})
    assert replayed["recorded"] and not live["recorded"]
    for key in "cpuid pmus kernel_pmus guest smt counters online_cpus perf_event_paranoid".split():
        assert replayed[key] == live[key]


def test_a_given_identity_is_recorded(tmp_path):
    pmukit_json("host", "--cpuid", "0x410fd490", "--record", tmp_path)
    assert report(tmp_path)["cpuid"] == "0x410fd490"


def test_cpuinfo_alone_is_a_machine_however_it_was_saved(tmp_path):
    text = "\ufeffvendor_id : GenuineIntel\r\ncpu family : 6\r\nmodel : 94\r\nmodel name : a\033[2J"
    machines.write({"proc/cpuinfo": text}, tmp_path)
    assert report(tmp_path)["pmus"][0]["name"] == "skl"
    assert "no-sysfs" in obstacles(tmp_path)
    assert "\033" not in pmukit("host", "--host", tmp_path).stdout


def test_a_cpuinfo_that_names_no_cpu_is_reported(tmp_path):
    machines.write({"proc/cpuinfo": ""}, tmp_path)
    assert "names no CPU" in pmukit("encode", "--host", tmp_path, "cycles").stderr


def test_arm_is_identified_without_proc(tmp_path):
    path = "sys/devices/system/cpu/cpu0/regs/identification/midr_el1"
    machines.write({path: "0x00000000413fd0c1"}, tmp_path)
    assert report(tmp_path)["cpuid"] == "0x413fd0c1"


def test_obstacles(tmp_path):
    assert obstacles(machines.folder("guest")) == ["no-core-pmu", "paranoid"]
    assert "virtual machine" in pmukit("host", "--host", machines.folder("guest")).stdout
    assert obstacles(machines.folder("skylake-x")) == ["paranoid", "nmi-watchdog"]
    files = machines.big_little() | {"proc/sys/kernel/perf_event_paranoid": -1}
    assert obstacles(machines.write(files, tmp_path / "open")) == []
    untraced = {path: text for path, text in files.items() if "tracing" not in path}
    assert obstacles(machines.write(untraced, tmp_path / "untraced")) == ["no-tracefs"]


INTEL = "0 0: 23 756e6547 6c65746e 49656e69\n1 0: a06f3 0 0 0\na 0: 8300805 0 7 8603\n"
AMD = "0 0: 10 68747541 444d4163 69746e65\n1 0: a10f11 0 0 0\n80000000 0: 80000028 0 0 0\n"


@pytest.mark.parametrize(
    "leaves, counters",
    [
        (INTEL, (8, 3)),
        (INTEL + "7 1: 100 0 0 0\n23 0: 3 0 0 0\n23 1: 3ff 77 0 0", (10, 6)),
        (INTEL + "7 0: 0 0 0 8000", (None, None)),
        (AMD + "80000001 0: 0 0 800000 0", (6, 0)),
        (AMD + "80000001 0: 0 0 800000 0\n80000022 0: 1 4005 0 0", (5, 0)),
    ],
)
def test_counter_counts_come_from_cpuid(leaves, counters, tmp_path):
    found = report(machines.write({"cpuid": leaves} | machines.pmu("cpu", 4), tmp_path))
    assert (found["counters"], found["fixed_counters"]) == counters


@pytest.mark.parametrize(
    "files, words",
    [
        ({}, "cannot open the recorded host"),
        ({"notes.txt": "x"}, "is not a recorded host"),
        ({"pmukit-host": "version: 2"}, "newer pmukit"),
        ({"pmukit-host": "garbage"}, "damaged"),
        ({"proc/cpuinfo/folder": "x"}, "cannot read"),
    ],
)
def test_a_bad_folder_is_refused(files, words, tmp_path):
    result = pmukit("host", "--host", machines.write(files, tmp_path / "machine"))
    assert result.returncode == 1 and words in result.stderr


def test_a_pipe_in_a_recording_does_not_hang(tmp_path):
    (tmp_path / "proc").mkdir()
    os.mkfifo(tmp_path / "proc/cpuinfo")
    assert report(tmp_path)["cpuid"] is None


def test_recording_leaves_an_unrelated_folder_alone(tmp_path):
    before = files_in(machines.write({"sys/thesis.tex": "mine"}, tmp_path))
    result = pmukit("host", "--record", tmp_path)
    assert result.returncode == 1 and "left alone" in result.stderr
    assert files_in(tmp_path) == before


def test_recording_again_replaces_only_the_recording(tmp_path):
    report(machines.folder("zen4"), "--record", tmp_path)
    (tmp_path / "notes").write_text("mine")
    expected = report(machines.folder("guest"), "--record", tmp_path)
    assert report(tmp_path) == expected
    assert sorted(os.listdir(tmp_path)) == ["notes", "pmukit-host", "proc", "sys"]


def test_a_failed_recording_keeps_the_old_one(tmp_path):
    report(machines.folder("guest"), "--record", tmp_path)
    before = files_in(tmp_path)
    result = pmukit(
        *("host", "--host", machines.folder("zen4"), "--record", tmp_path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert result.returncode == 1 and "cannot record" in result.stderr
    assert files_in(tmp_path) == before
