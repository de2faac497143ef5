"""What the info calls list: it encodes, and it has all that libpfm4 lists."""

import csv
import functools
import json
import re

import pytest
from pfm4_walk import walk
from support import ROOT, SHARED, needs_shared, pmukit_json

FACTS = SHARED / "facts" / "pfm4"
PFM_ERR_NOTSUPP = -1


@pytest.fixture(scope="module")
def pmus():
    return {
        pmu.name: pmu
        for pmu in walk("events", LIBPFM_FORCE_PMU="perf_raw", LIBPFM_ENCODE_INACTIVE=1)
    }


def table(name):
    with open(FACTS / name) as file:
        return list(csv.DictReader(file, delimiter="\t"))


@functools.cache
def facts(name):
    events = [json.loads(line) for line in (FACTS / "events" / f"{name}.jsonl").open()]
    return {event["name"].upper(): event for event in reversed(events)}  # the first of a name holds


def test_every_name_encodes_given_what_it_requires(pmus):
    stuck = {name: code for pmu in pmus.values() for name, code in pmu.stuck.items()}
    unknown_bits = r"amd64_fam16h::MAB_|spr_unc_imc0::UNC_M_RDB_FULL:"
    assert all(re.match(unknown_bits, name) for name in stuck if stuck[name] == PFM_ERR_NOTSUPP)
    rest = [name for name in stuck if stuck[name] != PFM_ERR_NOTSUPP]
    assert [name for name in rest if name != "snb::MEM_LOAD_UOPS_LLC_MISS_RETIRED"] == []


def test_each_id_in_the_data_is_a_constant_that_is_not_spare(pmus):
    lines = (ROOT / "data" / "pfm4-ids.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line[:1].isdigit()]
    assert [int(row[0]) for row in rows] == list(range(len(rows)))
    assert len(pmus) >= 675 and all(len(rows[pmu.id]) == 2 for pmu in pmus.values())


def check_event(ours, fact):
    umasks, raw, plain, extended = ours
    assert {umask["name"].upper() for umask in fact.get("umasks", [])} <= set(
        map(str.upper, umasks)
    )
    wanted = fact["perf_modifiers"].split()
    assert set(fact["modifiers"].split()) <= set(raw)
    assert set(wanted) <= set(extended)
    assert {m for m in wanted if not re.fullmatch(r"\w{3,}=?\*", m)} <= set(plain)


@needs_shared
def test_it_lists_all_that_libpfm4_lists(pmus):
    faults = []
    for row in table("pmus.tsv"):
        pmu = pmus[row["name"]]
        assert pmu.id == int(row["id"])
        for name, fact in facts(row["events"]).items():
            try:
                check_event(pmu.events[name], fact)
            except (AssertionError, KeyError):
                faults.append((row["events"], name))
    assert not faults, sorted(set(faults))


@needs_shared
@pytest.mark.parametrize(
    ("machine", "kind", "first", "second"),
    [
        ("z10", 2097, 1, 1),
        ("z196", 2818, 1, 2),
        ("zec12", 2827, 1, 3),
        ("z13", 2964, 1, 4),
        ("z13", 2965, 3, 4),
        ("z14", 3906, 3, 5),
        ("z15", 8561, 3, 6),
        ("z16", 3932, 3, 7),
        ("z17", 9175, 3, 8),
        ("unknown", 9999, 3, 9),
    ],
)
def test_system_z_has_the_counters_of_its_machine_and_versions(machine, kind, first, second):
    wanted = {
        row["name"]: int(row["counter"])
        for row in table("s390x-counters.tsv")
        if row["applies_to"] in (machine, "all", f"first_version_{first}")
        and (second >= 6 or not row["name"].startswith("ECC"))
    }
    cpuid = f"IBM,{kind},{first}.{second}"
    (pmu,) = [p for p in walk("events", PMUKIT_CPUID=cpuid) if p.present and p.name == "cpum_cf"]
    assert set(pmu.events) == set(wanted)
    names = [f"cpum_cf::{name}" for name in wanted]
    encoded = pmukit_json("encode", "--cpuid", cpuid, *names)
    assert [int(it["perf"]["config"], 16) for it in encoded] == list(wanted.values())
