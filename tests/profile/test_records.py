"""The sampler's records about tasks, and the end of a command that the caller starts."""

import collections
import os

import pytest
from support import BUILD

TASKS, MONOTONIC = 2, 4
SAMPLE, MMAP, COMM, FORK, EXIT = 1, 4, 5, 6, 7
EXEC = 1
Record = collections.namedtuple("Record", "kind time pid tid parent flags ip address length name")


def sample(account, flags, script):
    result = account.run(BUILD / "tests" / "profile" / "profile_records", flags, script, timeout=30)
    assert result.returncode == 0, result.stderr
    lines = [line.split(maxsplit=10) for line in result.stdout.splitlines()]
    times = {line[0]: int(line[1]) for line in lines if line[0] != "record"}
    records = [Record(*map(int, line[1:10]), line[10]) for line in lines if line[0] == "record"]
    return sorted(records, key=lambda it: it.time), times


def test_the_records_tell_what_ran_where(root):
    records, times = sample(root, TASKS | MONOTONIC, "/bin/true; exit")
    assert all(times["start"] <= it.time <= times["end"] for it in records)
    story = [it for it in records if it.kind in (COMM, FORK, EXIT)]
    shell, child = story[0].pid, story[1].pid
    assert [(it.kind, it.pid, it.flags, it.name) for it in story] == [
        (COMM, shell, EXEC, "sh"),
        (FORK, child, 0, "-"),
        (COMM, child, EXEC, "true"),
        (EXIT, child, 0, "-"),
        (EXIT, shell, 0, "-"),
    ]
    assert story[1].parent == shell
    later = [it for it in records if it.pid == child and it.time > story[2].time]
    mappings = [it for it in later if it.kind == MMAP]
    assert os.path.realpath("/bin/true") in [it.name for it in mappings]
    samples = [it for it in later if it.kind == SAMPLE]
    assert len(samples) > 10
    assert all(any(0 <= it.ip - m.address < m.length for m in mappings) for it in samples)


def test_a_caller_that_does_not_ask_gets_samples_alone(root):
    records, _ = sample(root, 0, "/bin/true; exit")
    assert {it.kind for it in records} == {SAMPLE}


@pytest.mark.parametrize(
    "script", ["sleep 0.2; touch {}", "(sleep 0.2; touch {}) >/dev/null 2>&1 &"]
)
def test_a_command_ends_with_its_last_descendant(root, script, tmp_path):
    records, _ = sample(root, TASKS, script.format(tmp_path / "done"))
    assert "touch" in [it.name for it in records]


def test_more_processes_than_are_followed_at_once(root):
    script = "i=0; while [ $i -lt 1100 ]; do i=$((i + 1)); (:); done; (sleep 0.1; /bin/true) &"
    records, _ = sample(root, TASKS, script)
    assert "true" in [it.name for it in records]
