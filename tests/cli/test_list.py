"""`pmukit list` and `pmukit info`."""

import collections

import pytest
from hosts import machines
from support import pmukit, pmukit_json


def names(*arguments):
    return [it["name"].replace(".", ":") for it in pmukit_json("list", *arguments)]


def test_this_machine_lists_names_that_encode():
    listed = pmukit_json("list")
    assert {"task-clock", "L1-dcache-load-misses"} <= {it["name"] for it in listed}
    first = next(it for it in listed if not it["needs"])
    assert pmukit("encode", first["name"]).returncode == 0


@pytest.mark.parametrize("pmu", ["skl", "amd64_fam19h_zen4", "arm_n1", "skx_unc_cha", "perf"])
def test_every_name_encodes_unless_it_says_what_it_needs(pmu):
    listed = pmukit_json("list", "--all", "--pmu", pmu)
    assert {it["pmu"] for it in listed} == {pmu}
    complete = "\n".join(it["name"] for it in listed if not it["needs"])
    result = pmukit("encode", "--pmu", f"{pmu}0" if "_unc_" in pmu else pmu, "-", input=complete)
    assert result.returncode == 0, result.stderr


def test_a_pattern_is_a_part_of_the_name_in_any_spelling():
    for pattern in ["l2_rqsts.miss", "L2_RQSTS:MISS", "2_rqsts:mis"]:
        assert names("--pmu", "skl", pattern) == ["L2_RQSTS:MISS"]


def test_a_pattern_with_wildcards_fits_the_whole_name():
    found = names("--pmu", "skl", "L?_rqsts*hit")
    assert found
    assert all(name.startswith("L2_RQSTS") and name.endswith("HIT") for name in found)


def test_descriptions_are_searched_for_every_word():
    assert names("--pmu", "perf", "nanoseconds TASK") == ["task-clock"]


def test_several_patterns_add_up():
    assert set(names("--pmu", "perf", "task-clock", "ref-cycles")) == {"ref-cycles", "task-clock"}


def test_a_prefix_searches_a_pmu_that_the_machine_lacks():
    assert pmukit("list", "--names", "power9::pm_run_purr").stdout == "power9::PM_RUN_PURR\n"
    assert "did you mean power9?" in pmukit("list", "powr9::").stderr


def test_all_pmus_are_searched_on_request():
    arguments = ["--cpuid", "GenuineIntel-6-5E-3", "PM_RUN_PURR"]
    result = pmukit("list", *arguments)
    assert result.returncode == 1
    assert "--all-pmus" in result.stderr
    assert "power9" in {it["pmu"] for it in pmukit_json("list", "--all-pmus", *arguments)}


def test_an_event_has_one_name_and_its_synonyms_lead_to_it():
    assert names("--pmu", "perf", "PERF_COUNT_HW_CPU_CYCLES") == ["cycles"]
    listed = pmukit_json("list", "--synonyms", "--pmu", "perf")
    synonyms = {it["name"] for it in listed if it["synonym_of"] == "cycles"}
    assert synonyms == {"PERF_COUNT_HW_CPU_CYCLES", "cpu-cycles"}
    encodings = pmukit_json("encode", "--pmu", "perf", *names("--pmu", "perf"))
    bits = collections.Counter((it["perf"]["type"], it["perf"]["config"]) for it in encodings)
    assert max(bits.values()) == 1


def test_core_types_are_listed_apart_and_boxes_together():
    hybrid = pmukit_json("list", "--host", machines.folder("alder-lake"), "LONGEST_LAT_CACHE.MISS")
    assert [it["pmu"] for it in hybrid] == ["adl_glc", "adl_grt"]
    text = pmukit("list", "--cpuid", "GenuineIntel-6-55-4", "UNC_M_CAS_COUNT?RD").stdout
    assert len(text.splitlines()) == 2
    assert text.splitlines()[0].endswith("(6 boxes)")


def test_pmus():
    here = pmukit_json("list", "--pmus", "--cpuid", "GenuineIntel-6-55-4")
    assert here[0]["name"] == "skx"
    assert all(it["present"] for it in here)
    everywhere = {it["name"]: it for it in pmukit_json("list", "--pmus", "--all")}
    assert len(everywhere) >= 675
    assert everywhere["skx_unc_cha3"]["model"] == "skx_unc_cha"
    assert "arm_n1 " in pmukit("list", "--pmus", "--all", "neoverse").stdout


def test_info_describes_unit_masks_and_modifiers():
    (event,) = pmukit_json("info", "--pmu", "slm", "offcore_response_0")
    umasks = {it["name"]: it for it in event["umasks"]}
    assert "default" in umasks["ANY_RESPONSE"]["flags"]
    assert umasks["DMND_DATA_RD"]["group"] != umasks["ANY_RESPONSE"]["group"]
    modifiers = {it["name"]: it for it in event["modifiers"]}
    assert (modifiers["c"]["min"], modifiers["c"]["max"]) == (0, 255)
    assert modifiers["u"]["boolean"]


def test_info_takes_an_incomplete_event_and_narrows_to_a_unit_mask():
    whole = pmukit("info", "--pmu", "skl", "MEM_LOAD_RETIRED").stdout
    assert "L1_HIT" in whole
    assert "L3_MISS" in whole
    one = pmukit("info", "--pmu", "skl", "MEM_LOAD_RETIRED.L1_HIT").stdout
    assert "0x5301d1" in one
    assert "L3_MISS" not in one


def test_info_covers_each_core_type():
    events = pmukit_json("info", "--host", machines.folder("alder-lake"), "LONGEST_LAT_CACHE")
    assert [it["pmu"] for it in events] == ["adl_glc", "adl_grt"]


def test_info_describes_a_pmu():
    for arguments in [["skl"], ["--pmu", "skl"]]:
        (pmu,) = pmukit_json("info", *arguments)
        assert (pmu["name"], pmu["kind"], pmu["fixed_counters"]) == ("skl", "core", 3)


def test_info_refuses_a_typo_before_it_prints():
    result = pmukit("info", "--json", "--pmu", "skl", "cycles", "L2_RQST")
    assert (result.returncode, result.stdout) == (1, "")
    assert "did you mean L2_RQSTS?" in result.stderr


def test_the_kernels_own_names_are_listed_and_tracepoints_on_request():
    host = ["--host", machines.folder("alder-lake")]
    assert names(*host, "msr/tsc") == ["msr/tsc/"]
    assert "--tracepoints" in pmukit("list", *host, "sched_switch").stderr
    assert names(*host, "--tracepoints", "sched_switch") == ["sched:sched_switch"]
    boxes = names("--host", machines.folder("skylake-x"), "cas_count_read")
    assert boxes == ["uncore_imc/cas_count_read/"]


def test_experimental_events_come_on_request():
    arguments = ["--pmu", "skx_unc_cha"]
    assert not [it for it in pmukit_json("list", *arguments) if "experimental" in it["flags"]]
    listed = pmukit_json("list", "--experimental", *arguments)
    name = next(it["name"] for it in listed if "experimental" in it["flags"])
    assert "--all shows" in pmukit("list", *arguments, f"{name[:-1]}?").stderr


def test_the_vendors_name_is_the_one_listed():
    assert names("--pmu", "skl", "L2_RQSTS:DEMAND_RFO_MISS") == ["L2_RQSTS:RFO_MISS"]
    assert names("--pmu", "skl", "CPU_CLK_*.THREAD_P") == ["CPU_CLK_UNHALTED:THREAD_P"]
