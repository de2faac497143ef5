"""The examples on the libpfm4 API, on this machine's software events."""

import os
import re

import pytest
from support import BUILD, run

FOLDER = BUILD / "examples" / "perf_examples"
PROGRAMS = ["self", "task", "syst", "self_smpl", "notify_self"]
TOUCH = BUILD / "tests" / "pmc" / "pmc_driver"
CORE_2 = {"PMUKIT_CPUID": "GenuineIntel-6-F-6"}
pytestmark = pytest.mark.skipif(not (FOLDER / "self").exists(), reason="they were not built")


def example(name, *arguments, **options):
    result = run(FOLDER / name, *arguments, **options)
    if "perf_event_paranoid" in result.stderr or "not implemented" in result.stderr:
        pytest.skip(result.stderr.strip())
    return result


def counts(name, *arguments):
    result = example(name, *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return {event: int(count) for count, event in re.findall(r"(?m)^ +(\d+) (\S+)", result.stdout)}


def test_self_counts_its_loop():
    found = counts("self", "-n", 20_000_000, "task-clock,page-faults", "major-faults")
    assert found["task-clock"] > 1_000_000 and found["page-faults"] < 10
    assert found["major-faults"] <= found["page-faults"]


def test_the_default_set_works_without_hardware_counters():
    assert counts("self", "-n", 1000)["perf::task-clock"] > 0


def test_verbose_shows_another_cpus_register_but_does_not_count_it():
    result = example("self", "RS_UOPS_DISPATCHED:u:k:c=2:i", env={"LIBPFM_VERBOSE": 1, **CORE_2})
    register, perf, refusal = result.stderr.splitlines()
    for term in ["=0x2d300a0 ", "event=0xa0", "usr=1", "os=1", "inv=1", "cmask=2"]:
        assert term in register
    for term in ["type=4", "config=0x28000a0", "exclude_user=0", "exclude_kernel=0"]:
        assert term in perf
    assert "is not counted" in refusal and (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize("group", [[], ["-g"]])
def test_task_counts_children_on_request(group):
    command = ["-e", "task-clock,page-faults", "sh", "-c", f"'{TOUCH}' touch 5000; exit"]
    assert counts("task", *group, *command)["page-faults"] < 5000
    assert counts("task", "-i", *group, *command)["page-faults"] > 5000


def test_task_passes_the_status_on():
    assert example("task", "sh", "-c", "exit 7").returncode == 7
    assert example("task", "sh", "-c", "kill $$").returncode == 143
    missing = example("task", "/no/such/program")
    assert missing.returncode == 127 and "cannot run /no/such/program" in missing.stderr


def test_task_runs_nothing_if_it_cannot_count(tmp_path):
    result = example("task", "-e", "RS_UOPS_DISPATCHED", "touch", tmp_path / "ran", env=CORE_2)
    assert result.returncode == 1 and not (tmp_path / "ran").exists()


def test_syst_counts_each_cpu():
    result = example("syst", "-d", 1, "-e", "cpu-clock")
    rows = re.findall(r"CPU(\d+) +(\d+) cpu-clock", result.stdout)
    assert len(rows) == os.sysconf("SC_NPROCESSORS_ONLN")
    assert all(int(nanoseconds) >= 990_000_000 for _, nanoseconds in rows)


@pytest.mark.parametrize("name, what", [("self_smpl", "samples"), ("notify_self", "overflows")])
def test_sampling_follows_the_period(name, what):
    found = counts(name, "-p", 2_000_000, "task-clock")
    assert 1 <= found[what] <= found["task-clock"] // 2_000_000 + 1


@pytest.mark.parametrize("name", PROGRAMS)
def test_usage(name):
    assert example(name, "-h").stdout.startswith(f"usage: {name} ")
    assert example(name, "-Z").returncode == 2


def test_bad_input_is_named():
    assert "NO_SUCH_EVENT: event not found" in example("self", "NO_SUCH_EVENT").stderr
    for number in ["0", "-5", "1e3", "9" * 30]:
        assert f'"{number}" is not a number' in example("self", "-n", number).stderr
