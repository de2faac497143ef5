"""The package pmukit, apart from counting. The command is the reference."""

import concurrent.futures
import doctest
import gc
import pickle
import struct

import pytest
from support import HOSTS, ROOT, pmukit_json

RAPTOR_LAKE, SKYLAKE_SERVER = "GenuineIntel-6-BA-2", "GenuineIntel-6-55-4"
FIVE_LOADS = [f"MEM_LOAD_RETIRED.{n}" for n in "L1_HIT L2_HIT L3_HIT L1_MISS L2_MISS".split()]


def test_the_examples_of_the_manual(pmukit):
    for path in [ROOT / "docs/python.md", *ROOT.glob("README.md")]:
        # A closing fence would count as output.
        text = path.read_text().replace("```\n", "\n")
        test = doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)
        assert doctest.DocTestRunner().run(test).failed == 0
        assert test.examples or path.name == "README.md"


def test_the_catalog_is_the_commands(pmukit):
    ours = [(each.name, each.title, each.present, len(each.events)) for each in pmukit.pmus()]
    theirs = pmukit_json("list", "--pmus")
    assert ours[0] == tuple(theirs[0][key] for key in ("name", "title", "present", "events"))
    assert len(pmukit.pmus(all=True)) > 1000
    event = pmukit.event("OFFCORE_RESPONSE_0", pmu="slm")
    (info,) = pmukit_json("info", "--pmu", "slm", "OFFCORE_RESPONSE_0")
    assert (str(event), event.description) == ("slm::OFFCORE_RESPONSE_0", info["description"])
    assert {each.name for each in event.umasks} >= {each["name"] for each in info["umasks"]}
    assert [each.name for each in event.modifiers] == [each["name"] for each in info["modifiers"]]
    assert event in pmukit.events(pmu="slm")


def test_events_of_a_unit_are_listed_once(pmukit):
    context = pmukit.Context(cpuid=SKYLAKE_SERVER)
    owners = {event.pmu.name for event in pmukit.events(context=context)}
    assert {"skx", "skx_unc_cha0", "perf"} <= owners
    assert "skx_unc_cha1" not in owners


@pytest.mark.parametrize(
    "cpuid, text",
    [
        (RAPTOR_LAKE, "INST_RETIRED.ANY_P:u:c=2"),
        (SKYLAKE_SERVER, "UNC_M_CAS_COUNT.RD"),
        (SKYLAKE_SERVER, "OFFCORE_RESPONSE_0:DMND_DATA_RD:period=1000"),
        ("pvr:0x004e1202", "PM_RUN_CYC"),
        ("0x410fd490", "cycles:k"),
    ],
)
def test_encodings_are_the_commands(pmukit, cpuid, text):
    context = pmukit.Context(cpuid=cpuid)
    ours = pmukit.encode_all(text, context=context)
    theirs = pmukit_json("encode", "--cpuid", cpuid, text)
    assert ours[0] == pmukit.encode(text, context=context)
    assert [(each.name, each.pmu, list(map(hex, each.codes))) for each in ours] == [
        (each["event"], each["pmu"], each["codes"]) for each in theirs
    ]
    perf, expected = ours[0].perf, theirs[0]["perf"]
    assert (perf.type, hex(perf.config), hex(perf.config1), ours[0].perf_string) == tuple(
        expected[key] for key in ("type", "config", "config1", "string")
    )


def test_levels_fields_and_the_attr(pmukit):
    encoding = pmukit.encode("skl::L2_RQSTS.MISS:c=3", levels=pmukit.Level.KERNEL)
    fields = {field.name: field.value for field in encoding.fields}
    assert [fields[name] for name in ("event", "umask", "cmask", "os", "usr")] == [36, 63, 3, 1, 0]
    attr = encoding.perf.attr()
    assert struct.unpack_from("IIQ", attr) == (4, len(attr), 0x3003F24)
    for bits in encoding.codes, encoding.codes[0], encoding.perf, attr:
        assert pmukit.decode(bits, pmu="skl")[0].name == encoding.name


def test_an_attr_needs_a_type(pmukit):
    perf = pmukit.encode("skx_unc_imc0::UNC_M_CAS_COUNT:RD", pmu="slm").perf
    with pytest.raises(pmukit.EventError, match="type is unknown"):
        perf.attr()


def test_decoding_refuses_or_comes_near(pmukit):
    with pytest.raises(pmukit.EventError):
        pmukit.decode(0x5B3F24, pmu="skl")
    (best,) = pmukit.decode(0x5B3F24, pmu="skl", nearest=True, limit=1)
    assert (best.exact, best.leftover) == (False, (0x80000,))


def test_a_plan_is_the_commands(pmukit):
    plan = pmukit.plan([("cycles", "instructions"), *FIVE_LOADS], pmu="spr", unavailable=[1])
    arguments = "--pmu", "spr", "--unavailable", "1", "{cycles,instructions}", *FIVE_LOADS
    theirs = pmukit_json("plan", *arguments)["passes"]
    assert len(plan.passes) == plan.least_passes == 2
    assert [
        [
            (it.event, it.counter + 32 * it.fixed, [hex(r.value) for r in it.registers])
            for it in each
        ]
        for each in plan.passes
    ] == [
        [(it["event"], it["counter"], [r["value"] for r in it["registers"]]) for it in each]
        for each in theirs
    ]


def test_the_core_types_of_an_event_share_a_pass(pmukit):
    plan = pmukit.plan(["branches"] * 7, context=pmukit.Context(cpuid="GenuineIntel-6-BA-2"))
    assert [len(each) for each in plan.passes] == [12, 2]


def test_plan_options(pmukit):
    def cycles(**options):
        return pmukit.plan("cycles", pmu="skl", **options).passes[0][0]

    assert cycles().fixed and not cycles(unavailable_fixed=[1]).fixed
    assert not cycles(watchdog=True).fixed
    eight = ["BR_INST_RETIRED.ALL_BRANCHES"] * 8
    assert [len(pmukit.plan(eight, pmu="skl", smt=smt).passes) for smt in (True, False)] == [2, 1]
    with pytest.raises(TypeError, match="`smt` takes True, False or None, not 'off'"):
        cycles(smt="off")


def test_a_conflict_names_its_events(pmukit):
    with pytest.raises(pmukit.NoFitError) as caught:
        pmukit.plan(["cycles", *FIVE_LOADS], pmu="spr", one_pass=True)
    assert caught.value.conflict == tuple(FIVE_LOADS)


def test_errors_carry_the_message_and_span_through_pickle(pmukit):
    with pytest.raises(ValueError) as caught:
        pmukit.encode("L2_RQSTS:MISS:c=256", pmu="skl")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.code) == (pmukit.EventError, "value")
    assert "256" in error.text[slice(*error.span)] and "out of range" in error.message
    assert str(error) == str(caught.value)


@pytest.mark.parametrize("odd", ["é", "\U0001f600", "\udcff", "\x1b"])
def test_a_span_counts_characters(pmukit, odd):
    with pytest.raises(pmukit.EventError) as caught:
        pmukit.encode(f"L2_RQSTS:{odd}:u", pmu="skl")
    assert caught.value.span == (9, 10)
    assert str(caught.value).isascii() and "\x1b" not in str(caught.value)


@pytest.mark.parametrize(
    "call, kind, words",
    [
        (lambda p: p.encode("task-clock\0:nonsense"), ValueError, "null character"),
        (lambda p: p.encode(b"task-clock"), TypeError, "expected a str"),
        (lambda p: p.encode("task-clock", levels=0), ValueError, "levels"),
        (lambda p: p.encode("x" * 5000), Exception, "4096|4,096"),
        (lambda p: p.encode("cycles", pmu="skl", context=p.Context()), TypeError, "not both"),
        (lambda p: p.encode("cycles", pmu="sky"), ValueError, "sky"),
        (lambda p: p.decode(2**64 + 0x513F24, pmu="skl"), ValueError, "register value"),
        (lambda p: p.decode("0x513f24", pmu="skl"), TypeError, "str"),
        (lambda p: p.decode(p.Perf(4, -1), pmu="skl"), ValueError, "config"),
        (lambda p: p.decode(b"short"), Exception, "perf_event_attr"),
        (lambda p: p.plan([]), Exception, "event"),
        (lambda p: p.plan([["cycles", ["branches"]]]), TypeError, "expected a str"),
        (lambda p: p.plan("cycles", unavailable=[32]), ValueError, "counter"),
        (lambda p: p.Context(host="/nonexistent"), Exception, "nonexistent"),
        (lambda p: p.count("task-clock", thread=2**32), ValueError, "id"),
        (lambda p: p.count("task-clock", process=0, cpus="all"), TypeError, "one of"),
        (lambda p: p.count("task-clock", cpus=[]), ValueError, "empty"),
    ],
)
def test_bad_arguments_are_refused(pmukit, call, kind, words):
    with pytest.raises(kind, match=words):
        call(pmukit)


def test_a_recorded_host(pmukit):
    folder = HOSTS / "format-1"
    host = pmukit.host(context=pmukit.Context(host=folder))
    assert pmukit.HostFlag.RECORDED in host.flags
    assert host.cpuid == pmukit_json("host", "--host", folder)["cpuid"]
    assert pmukit.Context(cpuid="GenuineIntel-6-FE-0").warnings


def test_results_keep_their_context_alive(pmukit):
    encoding = pmukit.encode("L2_RQSTS.MISS", context=pmukit.Context(pmu="skl"))
    event = pmukit.event("L2_RQSTS", context=pmukit.Context(pmu="skl"))
    gc.collect()
    others = [pmukit.Context(pmu="power9") for _ in range(20)]
    assert others and encoding.fields[0].value == 0x24
    assert "MISS" in [each.name for each in event.umasks]


def test_threads_share_a_context(pmukit):
    context = pmukit.Context(pmu="skl")

    def cmask(n):
        return pmukit.encode(f"L2_RQSTS.MISS:c={n % 256}", context=context).perf.config >> 24

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cmask, range(1024))) == list(range(256)) * 4
