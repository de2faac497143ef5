"""`pmukit list --papi-presets`, and Debian's unchanged PAPI with that file."""

import re
import shutil

import pytest
from support import BUILD, FOREIGN, pmukit, run

SPR, ZEN4 = "GenuineIntel-6-8F-8", "AuthenticAMD-25-11-1"
RAPTOR_LAKE, LUNAR_LAKE = "GenuineIntel-6-B7-1", "GenuineIntel-6-BD-1"
needs_papi = pytest.mark.skipif(
    not shutil.which("papi_avail") or not (BUILD / "lib" / "libpfm.so.4").exists(),
    reason="needs papi_avail and our libpfm.so.4",
)


def file_for(cpuid):
    result = pmukit("list", "--papi-presets", "--cpuid", cpuid)
    assert result.returncode == 0, result.stderr
    return result.stdout


def presets(cpuid):
    """What follows each preset's name, without its note."""
    return dict(re.findall(r"^PRESET,(\w+),(.*?)(?:,NOTE,.*)?$", file_for(cpuid), re.M))


@needs_papi
@pytest.mark.parametrize(
    ("cpuid", "least"),
    [
        (SPR, 30),
        ("GenuineIntel-6-AD-1", 30),
        (RAPTOR_LAKE, 30),
        (LUNAR_LAKE, 30),
        (ZEN4, 30),
        ("AuthenticAMD-26-2-1", 30),
        ("GenuineIntel-6-8C-1", 30),  # Tiger Lake, which libpfm4 calls icl
        ("GenuineIntel-6-AF-3", 20),
        ("GenuineIntel-6-F0-0", 3),  # a CPU that the data does not know
    ],
)
def test_papi_takes_every_preset_of_the_file(tmp_path, cpuid, least):
    path = tmp_path / "presets.csv"
    path.write_text(file_for(cpuid))
    result = run("papi_avail", env=FOREIGN | {"PMUKIT_CPUID": cpuid, "PAPI_CSV_EVENT_FILE": path})
    available = set(re.findall(r"^(PAPI_\w+) +\S+ +Yes", result.stdout, re.M))
    assert available == set(presets(cpuid)), result.stderr
    assert len(available) >= least


def test_weights_and_signs():
    found = presets(SPR)
    assert found["PAPI_TOT_INS"] == "NOT_DERIVED,INST_RETIRED:ANY"
    assert found["PAPI_BR_NTK"] == (
        "DERIVED_POSTFIX,N0|N1|-|,BR_INST_RETIRED:COND,BR_INST_RETIRED:COND_TAKEN"
    )
    assert found["PAPI_DP_OPS"].startswith("DERIVED_POSTFIX,N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|,")


def test_an_event_that_cancels_out_is_not_counted():
    assert presets(ZEN4)["PAPI_BR_NTK"].count(",") == 3


@pytest.mark.parametrize("cpuid", [SPR, "GenuineIntel-6-6A-6"])
def test_a_preset_takes_the_first_of_its_formulas_that_fits(cpuid):
    """With half precision, Sapphire Rapids would need ten counters."""
    [line] = re.findall(r"^PRESET,PAPI_FP_OPS,.*", file_for(cpuid), re.M)
    assert ",N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|N4|16|*|+|," in line
    assert ("not half precision" in line) == (cpuid == SPR)


def test_what_cannot_be_met_is_left_out():
    assert not {"PAPI_L3_TCM", "PAPI_LD_INS", "PAPI_DP_OPS"} & set(presets(ZEN4))


def test_a_hybrid_gets_the_big_cores_presets():
    text = file_for(LUNAR_LAKE)
    assert re.findall(r"^CPU,(.*)", text, re.M) == ["lnl_lnc"]
    assert "big cores only" in text


@pytest.mark.parametrize("extra", ["--json", "pattern"])
def test_it_takes_no_other_form(extra):
    result = pmukit("list", "--papi-presets", "--cpuid", SPR, extra)
    assert (result.returncode, result.stdout) == (2, "")
