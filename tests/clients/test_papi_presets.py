"""On no CPU does PAPI have fewer presets than with Debian's libpfm4."""

import re
import shutil

import pytest
from support import FOREIGN, SHARED, needs_shared, run

pytestmark = pytest.mark.skipif(not shutil.which("papi_avail"), reason="needs papi_avail")

# PAPI has presets for these, and Debian's libpfm4 for this machine can be forced to each.
INTEL = "core atom nhm nhm_ex wsm wsm_dp snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep skl skx clx"
INTEL += " icx slm knl knm knc netburst netburst_p"
AMD = "k8_revb k8_revg fam10h_barcelona fam10h_shanghai fam10h_istanbul fam11h_turion fam12h_llano"
AMD += " fam14h_bobcat fam15h_interlagos fam16h fam17h_zen1 fam17h_zen2 fam19h_zen3"


def presets(pmu, env):
    output = run("papi_avail", env={"LIBPFM_FORCE_PMU": pmu} | env).stdout
    return set(re.findall(r"^(PAPI_\w+) +\S+ +Yes", output, re.M))


@pytest.mark.parametrize("pmu", INTEL.split() + [f"amd64_{name}" for name in AMD.split()])
def test_papi_loses_no_preset(pmu):
    theirs = presets(pmu, {})
    assert len(theirs) > 10 and theirs - presets(pmu, FOREIGN) == set()


@needs_shared
@pytest.mark.parametrize("pmu", ["hsw", "skl", "icl", "icx", "spr", "amd64_fam19h_zen4"])
def test_nor_with_its_newest_table(pmu):
    table = {"PAPI_CSV_EVENT_FILE": SHARED / "vendor" / "papi_events.csv"}
    theirs = presets(pmu, table)
    assert len(theirs) > 10 and theirs - presets(pmu, FOREIGN | table) == set()
