"""`pmukit profile` on the kernel's armv8_pmuv3 driver."""

import json

import pytest
from counting import PARANOID


@pytest.mark.parametrize("as_user", [False, True])
def test_it_finds_the_hot_loop_by_instructions(guest, as_user):
    # With a shorter period, QEMU merges overflows.
    command = "pmukit profile --json -e instructions -c 1000000 -- workload loop=20000000"
    with guest.setting(PARANOID, 2):
        result = guest.run(*command.split(), as_user=as_user)
    assert result.returncode == 0, result.stderr
    first = json.loads(result.stderr)["functions"][0]
    assert (first["function"], first["module"]) == ("work_loop", "workload")
    assert 37 <= first["samples"] <= 41 and first["percent"] > 90


def test_the_default_is_cycles(guest):
    result = guest.run(*"pmukit profile --json -- workload loop=20000000".split())
    report = json.loads(result.stderr)
    assert (report["event"], report["functions"][0]["function"]) == ("cycles", "work_loop")
