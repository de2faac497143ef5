"""What the planner accepts, Linux's driver accepts and counts; and the planner says why not."""

import errno

import pytest
from sweeps import try_plans
from x86rig import FRACTIONS, rate

SLOTS = 255 * rate("cpu", 0x400)


def share(metric):
    return SLOTS * FRACTIONS[metric] // 255


def test_slots_and_metrics_take_one_pass_in_any_spelling(boot):
    lines = [
        "TOPDOWN.SLOTS topdown-retiring",
        "topdown-mem-bound slots",
        "r8000 r8100 r8200 r8300 TOPDOWN.SLOTS INT_MISC.UOP_DROPPING",
        "r8400:u TOPDOWN.SLOTS:u",
    ]
    assert try_plans(boot("spr"), lines) == [
        ("ok", 0, [SLOTS, share(0)]),
        ("ok", 0, [share(7), SLOTS]),
        ("ok", 0, [*map(share, range(4)), SLOTS, 255 * rate("cpu", 0x10AD)]),
        ("ok", 0, [share(4), SLOTS]),
    ]


def test_the_command_counts_a_group_of_slots_and_a_metric(boot):
    report = boot("spr").json(
        "stat", "-e", "{TOPDOWN.SLOTS,topdown-retiring}", "--", "work", "0:255"
    )
    # The rig's slots counter reads 1 on a CPU that had no tick.
    assert [row["count"] for row in report["events"]] == pytest.approx([SLOTS, share(0)], abs=4)
    assert report["passes"] == 1


REFUSED = {
    "spr": [
        ("INST_RETIRED.PREC_DIST:ppp", "use instructions:ppp"),
        ("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4:ppp", "only counter 0 has the precision of :ppp"),
        ("TOPDOWN.SLOTS r8000:p", "a top-down metric cannot be sampled"),
        ("TOPDOWN.SLOTS:p r8000", "the sampling of the slots counter"),
        ("r1000081d0:p", "a transaction filter cannot be sampled precisely"),
        ("r2000004a4", "only counter 2 can discard aborted transactions"),
    ],
    "skx": [
        ("UOPS_RETIRED.STALL_CYCLES:p", "only with no edge, invert, counter mask"),
        ("r10020003c", "cannot count for both threads"),
    ],
    "adl": [("adl_grt::OCR.FULL_STREAMING_WR.ANY_RESPONSE", "no offcore bit above 37")],
    "zen4": [("instructions:p", "through IBS")],
}


@pytest.mark.parametrize("model", REFUSED)
def test_what_linux_refuses_the_planner_refuses_with_the_cause(boot, model):
    lines, causes = zip(*REFUSED[model])
    for line, cause, (plan, failure, _) in zip(lines, causes, try_plans(boot(model), lines)):
        assert cause in plan, line
        assert failure in (errno.EINVAL, errno.EOPNOTSUPP), line


def test_the_ways_out_that_the_refusals_name_work(boot):
    lines = [
        "instructions:ppp",
        "INST_RETIRED.PREC_DIST:pp",
        "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4:pp",
    ]
    counts = [rate("cpu", 0xC0), rate("cpu", 0xC0), rate("cpu", 0x1CD, 4)]
    assert try_plans(boot("spr"), lines) == [("ok", 0, [255 * count]) for count in counts]


def test_a_guest_with_slots_but_no_metrics_and_no_precise_sampling(boot):
    machine = boot("spr", guest=True, set="metrics=0 pebs=0")
    slots, metric, precise = try_plans(machine, ["r400", "r400 r8000", "instructions:p"])
    assert slots == ("ok", 0, [SLOTS])
    assert "sysfs has no cpu/events/topdown-retiring" in metric[0]
    assert metric[2][1] != share(0)
    assert "cpu/caps/max_precise in sysfs is 0" in precise[0] and precise[1] == errno.EOPNOTSUPP
