"""PMUs that only sysfs describes. The kernel's software PMU counts for them: see driver.c."""

import json

import pytest
from counting import CPUS, DEVICES, MACHINE, NOBODY, SNAPSHOT

SOFTWARE, DEMANDS_STOPPED, NO_LEVELS, NEVER_RUNS_GROUPS = 1, 9001, 9002, 9003


@pytest.fixture
def describe(mounting, tmp_path):
    """Describes the PMU `made_up`, and gives the options with which a command sees it."""

    def write(perf_type, more):
        files = {"type": perf_type, "format/event": "config:0-7", **more}
        files |= {"events/time": "event=0", "events/faults": "event=2"}
        for name, text in files.items():
            path = tmp_path / "made_up" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        tmp_path.chmod(0o755)
        return {"mount": f"--bind {tmp_path} {DEVICES}"}

    return write


@pytest.mark.parametrize("driver", [DEMANDS_STOPPED, NEVER_RUNS_GROUPS])
def test_each_event_of_an_unknown_pmu_runs(root, describe, two_cpus, driver):
    how = describe(driver, {"cpumask": two_cpus[0]})
    [read] = root.reads("made_up/time/ " * 3, "start sleeps=5 read", how, program="probe_on_driver")
    assert all(value["count"] >= 5e6 and value["pass"] == 0 for value in read)


def test_a_pmu_with_no_privilege_levels_needs_permission(root, user, describe):
    how = describe(NO_LEVELS, {})
    assert (
        root.counts("made_up/faults/", "start faults=9 read", how, program="probe_on_driver")[0]
        >= 9
    )
    as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    answer = json.loads(root.run(*as_user, "probe_on_driver", "made_up/faults/", **how).stdout)
    assert answer["status"] == "permission" and "paranoid=1" in answer["hint"]


def test_a_snapshot_is_a_level_and_no_difference(root, describe):
    how = describe(SOFTWARE, {"events/faults.snapshot": 1})
    steps = "start faults=500 lap faults=200 stop lap reset read"
    first, second, third = (read[0] for read in root.reads("made_up/faults/", steps, how))
    assert 500 <= first["count"] <= second["count"] - 200 == third["count"] - 200
    assert first["flags"] == SNAPSHOT


def test_a_per_package_event_is_read_once_in_each(root, describe):
    how = describe(SOFTWARE, {"events/time.per-pkg": 1})
    parts = root.parts("made_up/time/", "start sleeps=2 read", how, target=CPUS)
    lists = DEVICES.parents[2].glob("devices/system/cpu/cpu*/topology/core_siblings_list")
    assert len(parts) == len({path.read_text() for path in lists})
    assert parts[0]["values"][0]["flags"] == MACHINE
