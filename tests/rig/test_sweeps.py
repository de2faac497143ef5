"""A sample of the checks that all-cpus runs in full."""

import pytest
import sweeps

SHARE = 0.1
# Linux 6.12 takes no offcore bit above 37 on Gracemont, and these two names need one.
REFUSED_BY_LINUX = "STREAMING_WR"


@pytest.fixture(scope="module", params=["skx", "spr", "adl", "zen4"])
def cpu(request, boot, tmp_path_factory):
    return sweeps.Cpu(boot(request.param), tmp_path_factory.mktemp("host"), SHARE)


@pytest.mark.parametrize("check", sweeps.ALL, ids=lambda check: check.__name__)
def test_sweep(cpu, check):
    tally = check(cpu)
    assert tally.wrong == []
    assert tally.right or (check is sweeps.uncore_events and not cpu.boxes())
    if check in (sweeps.core_events, sweeps.random_sets):
        assert [text for text in tally.refused if REFUSED_BY_LINUX not in text] == []
