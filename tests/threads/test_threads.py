"""Threads that share a library, and programs that have more rights than their user."""

import ctypes
import os
import pathlib
import shutil
import tempfile

import pytest
from hosts import machines
from support import BUILD, run

NOBODY = 65534
IN_OPEN = 0x20
KERNELS = "sched:sched_switch syscalls:sys_enter_write sched:sched_wakeup cycles"
LIBRARIES = ["native", "pfm4", "pfm3", "pmc"]
PATHS = ["PMUKIT_DATA", "XDG_DATA_HOME", "XDG_DATA_DIRS", "HOME", "PMUKIT_HOST"]


def program(library):
    path = BUILD / f"tests/threads/race_{library}"
    if not path.exists():
        pytest.skip("needs Linux and the compatibility libraries")
    return path


def race(library, events="", **env):
    result = run(program(library), *events.split(), env=env)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "machine, events",
    [
        ("skylake-x", "UNC_M_CAS_COUNT:RD imc/cas_count_read/ msr/tsc/ energy-pkg sched:* xyz"),
        ("alder-lake", "INST_RETIRED.ANY_P cpu_atom/event=0xc0/ data_read c6-residency x/y/"),
        ("big-little", "INST_RETIRED arm_dsu_0/cycles/"),
    ],
)
def test_threads_share_a_context(machine, events):
    race("native", f"{events} {KERNELS}", PMUKIT_HOST=machines.folder(machine))


@pytest.mark.parametrize(
    "machine, events",
    [
        ("sapphire-rapids", "INST_RETIRED:ANY_P spr_unc_imc1::UNC_M_CLOCKTICKS"),
        ("alder-lake", "adl_grt::INST_RETIRED:ANY_P INST_RETIRED:ANY_P"),
    ],
)
def test_threads_race_to_start_libpfm4(machine, events):
    race("pfm4", f"{events} {KERNELS}", PMUKIT_HOST=machines.folder(machine))


@pytest.mark.parametrize("cpu", ["ia64:31", "GenuineIntel-6-37-3"])
def test_threads_race_to_start_libpfm3(cpu):
    race("pfm3", PMUKIT_CPUID=cpu)


def test_threads_share_libpmc():
    race("pmc", PMUKIT_CPUID="ia64:99")


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as name:
        if os.geteuid() != 0 or os.statvfs(name).f_flag & os.ST_NOSUID:
            pytest.skip("needs root, and a file system that honours set-uid")
        os.chmod(name, 0o755)
        yield pathlib.Path(name)


def opens_a_file_in(folder, command, env):
    libc = ctypes.CDLL(None)
    folders = [it for it in folder.rglob("*") if it.is_dir()]
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        for it in folders:
            assert libc.inotify_add_watch(events.fileno(), bytes(it), IN_OPEN) >= 0
        assert run(command, "start", env=env).returncode in (0, 1)
        return bool(events.read(4096))


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_privileged_program_takes_no_path_from_the_environment(public_folder, library):
    plain = shutil.copy(program(library), public_folder / "plain")
    privileged = [shutil.copy(plain, public_folder / name) for name in ("set-uid", "set-gid")]
    for copy, mode in zip(privileged, (0o4755, 0o2755)):
        os.chown(copy, NOBODY, NOBODY)
        os.chmod(copy, mode)
    files = {"pmukit/a.pack": "", ".local/share/pmukit/a.pack": "", "proc/cpuinfo": machines.MIPS}
    planted = machines.write(files, public_folder / "planted")

    settings = {name: planted for name in PATHS}
    if library == "pfm4":
        settings["LIBPFM_PROC_CPUINFO"] = planted / "proc/cpuinfo"
    for name, path in settings.items():
        env = {"XDG_DATA_HOME": "", name: path}
        assert opens_a_file_in(public_folder, plain, env), name
        assert not any(opens_a_file_in(public_folder, it, env) for it in privileged), name
