"""A portable metric on the kernel's armv8_pmuv3 driver."""

import pytest


def test_ipc(guest):
    (metric,) = guest.stat("-M", "ipc", "workload", "loop=9000000")["metrics"]
    # Under -icount shift=3 an instruction takes 8 ns, and the clock runs at 1 GHz.
    assert (metric["metric"], metric["value"]) == ("ipc", pytest.approx(1 / 8, rel=0.01))
