"""Every recorded dispatch of libpfm 3.10, with its parameters, error code and whole output.

A line that is tagged with a defect is checked against what it should have been.
"""

import functools
import json
import lzma
import sys

import libpfm3 as pfm
import pytest
from pfm3_rules import is_valid, table, watched
from support import SHARED, needs_shared, run

pytestmark = needs_shared

RANGE_DEFECTS = {"range_undercovered", "fine_offsets_overwritten", "fine_high_bits_ignored"}


def unhex(value):
    if isinstance(value, dict):
        return {key: unhex(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unhex(item) for item in value]
    return int(value, 16) if isinstance(value, str) and value.startswith("0x") else value


@functools.cache
def recordings(model):
    with lzma.open(SHARED / f"conformance/pfm3/{model}.jsonl.xz", "rt") as file:
        return [unhex(json.loads(line)) for line in file]


def replay(model, asked):
    events = []
    for event in asked["events"]:
        masks = event.get("umask_idx", [])
        events.append(pfm.Event(event["idx"], event["plm"], 0, tuple(masks), len(masks)))
    options = {"plm": asked["dfl_plm"], "flags": asked["flags"], "unavail": asked["unavail"]}
    prefix = pfm.MODELS[model][1]
    return pfm.dispatch(events, prefix, asked.get("model_in"), asked.get("model_out"), **options)


def itanium_btb(asked):
    given = {key.split(".btb_")[-1]: value for key, value in asked.get("model_in", {}).items()}
    value = (asked["flags"] & 1) << 6
    if not given.get("used"):
        return value | 0xFF80 | asked["dfl_plm"]
    places = {"tar": 7, "tm": 8, "ptm": 10, "ppm": 12, "tac": 14, "bac": 15}
    value |= sum(given.get(name, 0) << place for name, place in places.items())
    return value | (given.get("plm") or asked["dfl_plm"])


def corrected(case):
    """The recorded answer, with each defect put right that has only one right answer."""
    notes = case.get("notes", [])
    if "ear_conflict" in notes:
        return {"rc": pfm.FEATCOMB, "pmcs": [], "pmds": []}
    if "no_enable_bit" in notes:
        return {"rc": pfm.NOASSIGN, "pmcs": [], "pmds": []}
    answer = {key: case[key] for key in ("rc", "pmcs", "pmds", "irange", "drange") if key in case}
    pmcs = answer["pmcs"] = [list(pmc) for pmc in case["pmcs"]]
    if "pmc11_twice" in notes:
        assert pmcs.pop()[0] == 11
    for pmc in pmcs:
        if "pmc_addr_is_position" in notes:
            pmc[1] = pmc[0]
        if "pmc12_value_lost" in notes and pmc[0] == 12:
            pmc[1:] = [12, itanium_btb(case["in"]), 12]
        if "pmc11_pt_with_drange" in notes and pmc[0] == 11:
            pmc[2] &= ~(1 << 28)
    return answer


def check_ranges(model, asked, answer):
    """Each range is watched, and in fine mode its offsets tell by how much more."""
    for side in {"irange", "drange"} & set(answer):
        ranges = answer[side]
        for i, offsets in enumerate(ranges["rr_infos"]):
            path = f"pfp_{pfm.MODELS[model][1]}_{side}.rr_limits[{i}]"
            start, end = (asked["model_in"].get(f"{path}.rr_{it}", 0) for it in ("start", "end"))
            if not end:
                break
            if ranges.get("fine"):
                low, high = ranges["rr_br"][4 * i][2], ranges["rr_br"][4 * i + 2][2]
                assert low >> 12 == high >> 12 and offsets == [start - low, high + 16 - end]
            else:
                assert watched(ranges, start - offsets[0], end + offsets[1])


def without_counters(answer, count):
    """The answer, less which counter each event has."""
    pmcs, pmds = answer["pmcs"], answer["pmds"]
    return {**answer, "pmcs": [pmc[2] for pmc in pmcs[:count]] + pmcs[count:], "pmds": pmds[count:]}


def has_valid_counters(model, asked, answer):
    events = [table(model)[event["idx"]] for event in asked["events"]]
    counters = [pmc[0] for pmc in answer["pmcs"][: len(events)]]
    assert answer["pmds"][: len(events)] == [[n, n, n] for n in counters]
    return is_valid(model, events, counters, asked["unavail"])


def has_placement(model, asked):
    """Whether we place the events, rightly, once nothing else is asked."""
    events = [table(model)[event["idx"]] for event in asked["events"]]
    plain = next(it for it in table(model) if it["name"] == "IA64_INST_RETIRED")
    bare = {**asked, "model_in": None, "model_out": False}
    bare["events"] = [
        given if event["kind"] == "-" else {"idx": int(plain["index"]), "plm": 0}
        for given, event in zip(asked["events"], events)
    ]
    answer = replay(model, bare)
    return answer["rc"] == 0 and has_valid_counters(model, bare, answer)


def check(model, case):
    asked, notes = case["in"], set(case.get("notes", []))
    answer, wanted = replay(model, asked), corrected(case)
    count = len(asked["events"])
    if answer["rc"] == 0 and model.startswith(("itanium", "montecito")):
        assert has_valid_counters(model, asked, answer)
        check_ranges(model, asked, answer)
    if answer == wanted and "false_noassign" not in notes:
        return
    if "false_noassign" in notes:
        assert answer["rc"] == 0
    elif "l2d_bank_violated" in notes and answer["rc"]:
        assert answer["rc"] in (pfm.NOASSIGN, pfm.EVTSET, pfm.FEATCOMB)
    elif notes & RANGE_DEFECTS and wanted["rc"] == 0:
        assert (answer["rc"], answer["pmds"]) == (0, wanted["pmds"])
        assert "fine_high_bits_ignored" in notes or answer["pmcs"] == wanted["pmcs"]
    elif wanted["rc"] and answer["rc"] == pfm.EVTSET and model == "montecito":
        # libpfm 3 takes L2 sets 0 and 8 for one, so it refuses three sets for another reason.
        events = [table(model)[event["idx"]] for event in asked["events"]]
        assert {event["set"] for event in events if event["group"] == "L2"} > {"0", "8"}
    elif wanted["rc"] == pfm.NOASSIGN and model in ("itanium2", "montecito"):
        # A false refusal that is not tagged, since the line has parameters or another fault.
        assert answer["rc"] != pfm.NOASSIGN and has_placement(model, asked)
    elif model == "montecito":  # libpfm 3 places greedily, and any valid placement will do
        assert without_counters(answer, count) == without_counters(wanted, count)
    else:
        assert answer == wanted


CASES = [(model, kind) for model in pfm.MODELS for kind in ("single", "random", "edge")]
CASES += [(model, "param") for model in pfm.MODELS if model != "gen_ia64"]


@pytest.mark.parametrize(("model", "kind"), [*CASES, ("amd64_k8", "revision")])
def test_recorded_dispatches(model, kind):
    cases = [case for case in recordings(model) if case["kind"] == kind]
    assert cases
    for revision in {case.get("rev") for case in cases}:
        pfm.select(model, revision)
        for case in (case for case in cases if case.get("rev") == revision):
            try:
                check(model, case)
            except AssertionError as error:
                raise AssertionError(f"{case}\n{error}") from error


def test_conformance_program():
    result = run(sys.executable, SHARED / "conformance/pfm3.py", pfm.PATH)
    assert result.returncode == 0, result.stdout + result.stderr
