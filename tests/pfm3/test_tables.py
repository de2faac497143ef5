"""Descriptors, names, codes and the Itanium queries, against libpfm 3.10's tables."""

import ctypes as c

import libpfm3 as pfm
import pytest
from pfm3_rules import table
from support import needs_shared

pytestmark = needs_shared

VARIANTS = [(model, None) for model in pfm.MODELS if model != "amd64_k8"]
VARIANTS += [("amd64_k8", revision) for revision in pfm.K8_REVISIONS]


def is_in(row, revision):
    return not revision or row["rev_min"] <= revision <= row["rev_max"]


def check_masks(index, event, revision):
    assert pfm.get("pfm_get_num_event_masks", index) == len(event["masks"])
    for n, mask in enumerate(event["masks"]):
        name = mask["umask_name"] if is_in(mask, revision) else pfm.BADHOST
        assert pfm.text("pfm_get_event_mask_name", index, n) == name
        assert pfm.get("pfm_get_event_mask_code", index, n) == mask["umask"]
        if is_in(mask, revision):
            assert pfm.get("pfm_find_event_mask", index, name.lower().encode()) == n
    if len(event["masks"]) > 1:
        usable = [n for n, mask in enumerate(event["masks"]) if is_in(mask, revision)]
        both = pfm.Event(index, 0, 0, (usable[0], usable[-1]), 2)
        assert pfm.dispatch([both])["rc"] == (0 if "combo" in event["flags"] else pfm.FEATCOMB)


@pytest.mark.parametrize(("model", "revision"), VARIANTS)
def test_events_have_their_old_descriptors(model, revision):
    pfm.select(model, revision)
    assert pfm.get("pfm_get_num_events") == len(table(model))
    for index, event in enumerate(table(model)):
        assert pfm.get("pfm_get_event_code", index) == event["code"]
        assert pfm.numbers("pfm_get_event_counters", index) == event["counters"], event["name"]
        found = pfm.get("pfm_find_event", event["name"].lower().encode())
        if is_in(event, revision):
            assert (pfm.text("pfm_get_event_name", index), found) == (event["name"], index)
            check_masks(index, event, revision)
        else:
            assert (pfm.text("pfm_get_event_name", index), found) == (pfm.BADHOST, pfm.NOTFOUND)
            assert pfm.get("pfm_get_num_event_masks", index) == 0


@pytest.mark.parametrize("model", ["itanium", "itanium2", "montecito"])
def test_itanium_queries(model):
    pfm.select("gen_ia64")  # they answer for their own model, whichever is current
    prefix = f"pfm_{pfm.MODELS[model][1]}_"
    kinds = ["ear", "iear", "dear", "iear_cache", "iear_tlb", "dear_cache", "dear_tlb"]
    kinds += {"itanium": ["btb"], "itanium2": ["btb", "dear_alat"]}.get(model, ["etb", "dear_alat"])
    for index, event in enumerate(table(model)):
        for kind in kinds:
            assert getattr(pfm.lib, f"{prefix}is_{kind}")(index) == (kind in event["kind"])
        for query, flag in {"opcm": "opm", "iarr": "iar", "darr": "dar"}.items():
            assert getattr(pfm.lib, f"{prefix}support_{query}")(index) == (flag in event["flags"])
        assert pfm.get(prefix + "get_event_maxincr", index) == int(event["max_incr"])
        assert pfm.get(prefix + "get_event_umask", index, kind=pfm.ulong) == event["umask"]
        mode = {"cache": 0, "tlb": 1, "alat": 2}.get(event["kind"][5:], pfm.INVAL)
        assert pfm.get(prefix + "get_ear_mode", index) == mode
        if model != "itanium":
            group = ["-", "L1", "L2"].index(event["group"])
            assert pfm.get(prefix + "get_event_group", index) == group
            wanted = int(event["set"]) if group else -1
            assert pfm.get(prefix + "get_event_set", index, kind=c.c_int) == wanted
    past = len(table(model))
    assert getattr(pfm.lib, prefix + "is_ear")(past) == 0
    assert pfm.get(prefix + "get_event_maxincr", past) == pfm.INVAL
    assert getattr(pfm.lib, prefix + "get_event_maxincr")(0, None) == pfm.INVAL
