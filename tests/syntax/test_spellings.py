"""The ways to spell one event and its modifiers give the same bits, or are all refused."""

import json
import random

import pytest
from hosts import machines
from support import pmukit, pmukit_json

HOST = "--host", machines.folder("skylake-x")


def encode(text, *options):
    """The perf_event_attr and the codes of each encoding, or the code of the refusal."""
    result = pmukit("encode", "--json", *(options or HOST), "--", text)
    if result.returncode:
        return json.loads(result.stderr.splitlines()[-1])["error"]["code"]
    return [it["perf"] | {"codes": it["codes"], "string": ""} for it in json.loads(result.stdout)]


@pytest.mark.parametrize(
    ("text", "ordinary"),
    [
        ("cpu/event=0xc0,u=0/u", "INST_RETIRED.ANY_P:u=0:u"),
        ("cpu/event=0xc0,mg=1/H", "INST_RETIRED.ANY_P:mg=1:H"),
        ("cpu/event=0xc0,precise=1/pp", "INST_RETIRED.ANY_P:precise=1:pp"),
        ("cpu/event=0xc0,pinned=0/D", "INST_RETIRED.ANY_P:pinned=0:D"),
        ("sched:sched_switch/k=0/k", "sched:sched_switch:k=0:k"),
        ("tsc:u=0:uk", "cycles:mg=1:H"),
    ],
)
def test_no_modifier_is_dropped_in_silence(text, ordinary):
    assert encode(text) == encode(ordinary) == "already-set"


@pytest.mark.parametrize(
    ("group", "members"),
    [
        ("{task-clock:uk,page-faults}:D", "task-clock:ukD,page-faults:D"),
        ("{cycles:pp,instructions}:u", "cycles:upp,instructions:u"),
        ("{cycles:u,cycles:G}:H", "cycles:uH,cycles:GH"),
        (
            "{cycles:p,cpu/event=1/up,mem:0x40/8:w:k}:up",
            "cycles:upp,cpu/event=1/upp,mem:64/8:w:ukp",
        ),
        (
            "{inst_retired.any_p:I,sched:sched_switch:uk}:u",
            "inst_retired.any_p:uI,sched:sched_switch:uk",
        ),
    ],
)
def test_a_groups_letters_join_those_of_its_members(group, members):
    assert isinstance(encode(group), list) and encode(group) == encode(members)


@pytest.mark.parametrize("event", ["cycles", "instructions", "inst_retired.any_p", "event=0xc0"])
def test_letters_may_stand_inside_the_slashes(event):
    host = "--host", machines.folder("alder-lake")
    (inside,) = encode(f"cpu_core/{event}:pp/", *host)
    assert inside["precise_ip"] == 2 and [inside] == encode(f"cpu_core/{event}/pp", *host)


@pytest.mark.parametrize(
    ("text", "start", "length"),
    [
        ("l2_rqsts.miss/mas,cmask=2/", 14, 3),
        ("L2_RQSTS.MISS:c2:c", 17, 1),
        ("INST_RETIRED:ANY_P/u=0/u", 23, 1),
        ("cpu::L2_RQSTS.MISS:cmask=256", 19, 9),
        ("sched:sched_switch/period=1,e=1/", 28, 1),
        ("cpu/l2_rqsts.miss:ss/", 18, 2),
    ],
)
def test_the_caret_is_under_the_fault(text, start, length):
    error = json.loads(pmukit("encode", "--json", *HOST, text).stderr)["error"]
    assert (error["start"], error["length"]) == (start, length)


# One setting: as an ordinary modifier, a term, Intel's suffix and perf's letters.
SETTINGS = [
    ("c=2", "cmask=2", "c2", None),
    ("c=256", "cmask=256", "c256", None),
    ("i=1", "inv", "i1", None),
    ("u", "u", "USER", "u"),
    ("k", "k=1", "SUP", "k"),
    ("u=0", "u=0", None, None),
    ("precise=2", "precise=2", None, "pp"),
    ("precise=1", "precise=1", None, None),
    ("pinned", "pinned", None, "D"),
    ("pinned=0", "pinned=0", None, None),
    ("mg=0:mh=1", "mg=0,mh=1", None, "H"),
    ("mg=1", "mg=1", None, None),
    ("period=1000", "period=1000", None, None),
    ("freq=99", "freq=99", None, None),
]
EVENTS = [
    ("L2_RQSTS.MISS", "event=0x24,umask=0x3f"),
    ("INST_RETIRED.ANY_P", "event=0xc0"),
    ("BR_INST_RETIRED.NEAR_CALL", "r2c4"),
]


def spellings(rng, name, fields, settings):
    """Each string mixes the forms that its own grammar allows."""

    def split(forms):
        words, letters = [], ""
        for setting in rng.sample(settings, len(settings)):
            form = rng.choice([n for n in forms if setting[n]])
            if form == 3:
                letters += setting[form]
            else:
                words.append(setting[form])
        return words, letters

    yield ":".join([name, *split([0])[0]])
    words, letters = split([0, 2, 3])
    yield ":".join([name, *words, *filter(None, [letters])])
    yield "{" + ":".join([name, *words]) + "}" + (letters and f":{letters}")
    yield ":".join([f"cpu::{name}", *words, *filter(None, [letters])])
    yield "cpu/" + ":".join([name, *words, *filter(None, [letters])]) + "/"
    words, letters = split([1, 3])
    yield f"{name.lower()}/{','.join(words)}/{letters}"
    yield f"cpu/{','.join([*words, name])}/{letters}"
    yield f"cpu/{','.join([fields, *words])}/{letters}"


def bits(text, names_a_side):
    """perf's own defaults differ from ours in two bits: see docs/perf-syntax.md."""
    result = encode(text)
    if isinstance(result, str):
        return "refused"
    (perf,) = result
    return perf | {"exclude_hv": None} | ({} if names_a_side else {"exclude_guest": None})


@pytest.mark.parametrize("seed", range(60))
def test_the_spellings_of_one_event_agree(seed):
    rng = random.Random(seed)
    settings = rng.sample(SETTINGS, rng.randint(1, 4))
    names_a_side = any("mg" in setting[0] for setting in settings)
    first, *others = spellings(rng, *rng.choice(EVENTS), settings)
    wanted = bits(first, names_a_side)
    assert {text: bits(text, names_a_side) for text in others} == dict.fromkeys(others, wanted)


@pytest.mark.parametrize(
    "text", ["msr/tsc/H", "msr/tsc,u/ukh", "imc/unc_m_cas_count.rd/ukh", "cpu/uops_issued:any:k/"]
)
def test_the_qualified_string_of_terms_parses_back(text):
    first = pmukit_json("encode", *HOST, text)[0]
    assert encode(first["event"]) == encode(text)[:1]


@pytest.mark.parametrize(
    ("manual", "listed"),
    [
        ("ExRetInstr", "ex_ret_instr"),
        ("LsDispatch.LdDispatch:u", "ls_dispatch.ld_dispatch:u"),
        ("ls_dispatch.StoreDispatch/cmask=1/", "ls_dispatch.store_dispatch:c=1"),
    ],
)
def test_the_names_in_amds_manuals(manual, listed):
    zen4 = "--pmu", "amd64_fam19h_zen4"
    assert isinstance(encode(listed, *zen4), list)
    assert encode(manual, *zen4) == encode(listed, *zen4)
    assert encode("exretinstr", *zen4) == "unknown-event"
    assert encode("LsDispatch.Nothing", *zen4) == "unknown-attribute"
