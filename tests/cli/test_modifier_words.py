"""Other tools' words for a modifier: perf's terms, the names of fields, and Intel's suffixes."""

import pytest
from hosts import machines
from support import pmukit, pmukit_json


@pytest.mark.parametrize(
    ("typed", "ordinary"),
    [
        ("l2_rqsts.miss/cmask=2,inv/u", "L2_RQSTS:MISS:c=2:i:u"),
        ("l2_rqsts.miss/cmask=010, name=misses/", "L2_RQSTS:MISS:c=10"),
        ("l2_rqsts.miss/cmask,edge/", "L2_RQSTS:MISS:c=1:e"),
        ("uops_issued.any/any/", "UOPS_ISSUED:ANY:t"),
        ("uops_issued/any/", "UOPS_ISSUED:ANY"),
        ("L2_RQSTS:MISS:cmask=2:inv=1", "L2_RQSTS:MISS:c=2:i"),
        ("L2_RQSTS.MISS:c1:e1:i0:SUP", "L2_RQSTS:MISS:c=1:e:i=0:k"),
        ("skx::L2_RQSTS.MISS:c12:USER", "L2_RQSTS:MISS:c=12:u"),
        ("L2_RQSTS.MISS:c2:upp", "L2_RQSTS:MISS:c=2:u:precise=2"),
        ("unc_m_cas_count.rd/thresh=1/", "UNC_M_CAS_COUNT:RD:t=1"),
        ("tsc/name=ticks/", "msr/tsc/"),
    ],
)
def test_they_give_the_ordinary_strings_encodings(typed, ordinary):
    host = machines.folder("skylake-x")
    ours, theirs = (pmukit_json("encode", "--host", host, text) for text in (typed, ordinary))
    assert [(it["codes"], it["perf"]) for it in ours] == [
        (it["codes"], it["perf"]) for it in theirs
    ]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        # Each of these is a unit mask on another model.
        ("cpu_clk_unhalted.thread:c02", 'no unit mask "c02"'),
        ("CPU_CLK_UNHALTED.THREAD:C1", '"C1"'),
        ("cpu_clk_unhalted:c1", '"c1"'),
        ("L2_RQSTS.MISS:any", '"any"'),
        ("L2_RQSTS.MISS:c256", "the range is 0 to 255"),
        ("L2_RQSTS.MISS:c2:c3", "already has another value"),
        ("l2_rqsts.miss/umask=2/", "PMU/l2_rqsts.miss,umask=2/"),
    ],
)
def test_refusals(typed, words):
    result = pmukit("encode", "--pmu", "skx", typed)
    assert result.returncode == 1 and words in result.stderr
