"""`pmukit profile` on Linux's x86 drivers. The simulated counters give no precise samples."""

import pytest


@pytest.mark.parametrize(
    ("cpu", "event", "precision"),
    [
        ("skx", "cycles", 3),
        ("skx", "MEM_LOAD_RETIRED.L3_MISS", 3),
        ("skx", "UOPS_ISSUED.ANY", 0),
        ("skx", "cache-misses", 0),
        ("skx", "branch-misses", 3),
        ("spr", "INST_RETIRED.PREC_DIST", 2),
        ("spr", "cycles:precise=0", 0),
        ("adl", "instructions", 3),
        ("zen4", "instructions", 0),
    ],
)
def test_it_asks_for_the_precision_that_the_event_has_and_linux_takes(boot, cpu, event, precision):
    report = boot(cpu).json("profile", "-e", event, "--", "true")
    assert report["added_precision"] == precision


@pytest.mark.parametrize("cpu", ["spr", "adl", "zen4"])
def test_each_overflow_is_a_sample_on_every_type_of_core(boot, cpu):
    steps = ["0:100", "1:100"] * 3
    report = boot(cpu).json("profile", "-e", "instructions:precise=0", "-c", 1000, "work", *steps)
    assert (report["samples"], report["lost"]) == (len(steps), 0)
