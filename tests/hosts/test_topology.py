"""Packages, cores, nodes and the other constants of metrics, as `pmukit host` reports them."""

import os

import pytest
from hosts import machines
from support import HOSTS, pmukit, pmukit_json

CPUS = "sys/devices/system/cpu"
UNKNOWN = dict.fromkeys(["smt_on", "cpus", "packages", "cores", "tsc_hz", "slots"])


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"{text}\n")
    return folder


@pytest.fixture
def two_packages(tmp_path):
    """Each package has cores 0 and 4, and is a node. CPU 6, the second thread of 2, is offline."""
    files = machines.x86("GenuineIntel", 6, 0x55, 4, "Xeon(R) Gold 6130 CPU @ 2.10GHz", 8)
    files[f"{CPUS}/online"] = "0-5,7"
    threads = ["0,4", "1,5", "2", "3,7"]
    packages = ["0-1,4-5", "2-3,7"]
    for cpu in (0, 1, 2, 3, 4, 5, 7):
        folder, package = f"{CPUS}/cpu{cpu}/topology", cpu % 4 // 2
        files[f"{folder}/core_id"] = cpu % 2 * 4
        files[f"{folder}/physical_package_id"] = package
        files[f"{folder}/thread_siblings_list"] = threads[cpu % 4]
        files[f"{folder}/core_siblings_list"] = packages[package]
        files[f"sys/devices/system/node/node{2 * package}/cpulist"] = packages[package]
    return write(tmp_path / "host", files)


def test_cores_are_counted_though_their_numbers_repeat(two_packages):
    report = pmukit_json("host", "--host", two_packages)
    known = {"smt_on": 1, "cpus": 7, "packages": 2, "cores": 4, "tsc_hz": 2_100_000_000}
    assert report["constants"] == UNKNOWN | known
    assert [cpu["cpu"] for cpu in report["topology"]] == [0, 1, 2, 3, 4, 5, 7]
    assert report["topology"][-1] == {"cpu": 7, "core": 4, "die": 0, "package": 1, "node": 2}


def test_cpuid_gives_the_frequency_before_the_name_does(two_packages):
    write(two_packages, {"cpuid": "0 0: 16 0 0 0\n15 0: 2 a0 17d7840 0"})
    assert pmukit_json("host", "--host", two_packages)["constants"]["tsc_hz"] == 2_000_000_000


@pytest.mark.parametrize(("texts", "slots"), [("0x10 0x10", 16), ("0x0 0x0", None), ("3 5", None)])
def test_slots_are_known_if_every_core_has_the_same(tmp_path, texts, slots):
    files = {}
    for n, text in enumerate(texts.split()):
        files |= machines.pmu(f"armv8_pmuv3_{n}", 8 + n, cpus=n, **{"caps/slots": text})
    assert pmukit_json("host", "--host", write(tmp_path, files))["constants"]["slots"] == slots


def test_a_recording_keeps_the_topology(two_packages, tmp_path):
    for n, source in enumerate([("--host", two_packages), ()]):
        assert pmukit("host", *source, "--record", tmp_path / f"copy{n}").returncode == 0
        original = pmukit_json("host", *source)
        copy = pmukit_json("host", "--host", tmp_path / f"copy{n}")
        assert original["topology"] == copy["topology"]
        assert original["constants"] == copy["constants"]
    assert original["constants"]["cpus"] == os.sysconf("SC_NPROCESSORS_ONLN")


def test_what_is_not_known_is_null():
    imagined = pmukit_json("host", "--cpuid", "GenuineIntel-6-8F")
    assert (imagined["constants"], imagined["topology"]) == (UNKNOWN, [])
    old = pmukit_json("host", "--host", HOSTS / "format-1")
    assert old["constants"]["cores"] is None
