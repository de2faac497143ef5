"""Strings that counted rightly with libpfm4, or whose intent is plain, by their kind."""

import sys

import machines
import pytest
from pfm4_walk import walk
from support import BUILD, FOREIGN, ROOT, pmukit_json, run

ANY_MODEL = {"LIBPFM_FORCE_PMU": "perf_raw", "LIBPFM_ENCODE_INACTIVE": 1}
SNOOPS = 0x3F80000000
ANY_RESPONSE = 0x10000


def ask(*events, layer=(), **env):
    """The words of libpfm.so.4's answer to each event."""
    script = ROOT / "tests" / "pfm4" / "ask.py"
    library = BUILD / "lib" / "libpfm.so.4"
    result = run(sys.executable, "-S", script, library, *layer, *events, env=FOREIGN | env)
    return [line.split() for line in result.stdout.splitlines()]


def check(cases, layer=()):
    answers = ask(*cases, layer=layer, **ANY_MODEL)
    assert {event: answer[0] for event, answer in zip(cases, answers, strict=True)} == cases


# The valid bits of MSR_OFFCORE_RSP in Linux's arch/x86/events/intel/core.c.
@pytest.mark.parametrize(
    ("models", "hitm", "valid"),
    [
        ("snb ivb", "HITM", 0x3F807F8FFF),
        ("snb_ep ivb_ep", "HITM", 0x3FFFFF8FFF),
        ("hsw hsw_ep bdw bdw_ep skl skx clx", "SNP_HITM", 0x3FFFFF8FFF),
    ],
)
def test_a_snoop_with_no_supplier(models, hitm, valid):
    events = [f"{m}::OFFCORE_RESPONSE_{n}:DMND_DATA_RD:" for m in models.split() for n in "01"]

    def responses(snoop):
        answers = ask(*(event + snoop for event in events), **ANY_MODEL)
        assert len(answers) == len(events)
        return {int(answer[0].split(",")[1], 16) for answer in answers}

    assert responses("SNP_ANY") == {SNOOPS | ANY_RESPONSE | 1}
    for response in responses(hitm):
        assert response & (SNOOPS | ANY_RESPONSE | 0xFFFF) == 1 << 36 | 1
        assert response & 0x1E0000 == 0x1E0000 and not response & ~valid


def test_an_edge_needs_no_counter_mask_where_the_event_lasts():
    check(
        {
            "slm::PAGE_WALKS:D_SIDE_CYCLES:e": "0x570105",
            "slm::PAGE_WALKS:D_SIDE_WALKS:e": "0x570105",
            "slm::NO_ALLOC_CYCLES:e": "0x573fca",
            "knl::PAGE_WALKS:I_SIDE_WALKS:e": "0x570205",
            "slm::LLC_MISSES:e": "!ATTR",
            "slm::LLC_MISSES:e:c=1": "0x157412e",
            "skl::UOPS_ISSUED:ANY:e": "!ATTR",
        }
    )


def test_a_precise_event_gets_the_bits_that_can_be_precise():
    cases = {
        "snb::BR_INST_RETIRED:ALL_BRANCHES": "config=0xc4",
        "snb::BR_INST_RETIRED:ALL_BRANCHES:precise=0": "config=0xc4",
        "snb::BR_INST_RETIRED:ALL_BRANCHES:precise=1": "config=0x4c4",
        "snb::BR_INST_RETIRED:pp": "config=0x4c4",
        "snb_ep::MISPREDICTED_BRANCH_RETIRED:precise=2": "config=0x4c5",
        "wsm::INST_RETIRED:precise=1": "config=0x1c0",
    }
    check(cases, layer=["perf"])


def test_a_name_that_the_vendor_lacks_keeps_its_meaning():
    check(
        {
            "wsm::INST_RETIRED:ANY:ANY_P": "0x5301c0",
            "wsm::INST_RETIRED:TOTAL_CYCLES:ANY": "0x10d301c0",
            "wsm::INST_RETIRED:ANY:X87": "!FEATCOMB",
            "nhm::OFFCORE_RESPONSE_0:ANY_DATA:LOCAL_DRAM": "0x5301b7,0x4033",
            "nhm::OFFCORE_RESPONSE_0:LOCAL_DRAM:ANY_DATA": "0x5301b7,0x4033",
            "nhm::OFFCORE_RESPONSE_0:ANY_DATA:LOCAL_DRAM:REMOTE_DRAM": "0x5301b7,0x6033",
            "nhm_ex::OFFCORE_RESPONSE_0:ANY_DATA:ANY_LLC_MISS": "0x5301b7,0xf833",
            "nhm::OFFCORE_RESPONSE_0.ANY_DATA.LOCAL_DRAM": "0x5301b7,0x4011",
            "nhm::BRANCH_INSTRUCTIONS_RETIRED": "0x5300c4",
            "wsm_dp::MISPREDICTED_BRANCH_RETIRED": "0x5300c5",
        }
    )


def test_two_names_of_one_unit_mask_stay_one_value():
    check(
        {
            "hsw::L2_RQSTS:PF_MISS": "0x533024",
            "hsw::L2_RQSTS:L2_PF_MISS": "0x533024",
            "bdw::L2_RQSTS:PF_HIT:L2_PF_HIT": "0x53d024",
            "hsw_ep::L2_RQSTS:DEMAND_RFO_HIT:RFO_HIT": "0x53c224",
        }
    )


def test_what_the_vendor_overrules_still_combines():
    check(
        {
            "skx_unc_cha0::UNC_C_FAST_ASSERTED:VERT:HORZ": "0x3a5",
            "skx_unc_cha0::UNC_C_FAST_ASSERTED": "0x2a5",
            "spr::ARITH:IDIV_ACTIVE:c=3": "0x35308b0",
            "spr::ARITH:INT_DIVIDER_ACTIVE:c=4:e": "0x45708b0",
            "hsw::UOPS_RETIRED:ANY:TOTAL_CYCLES": "0x10d301c2",
            "spr_unc_cha0::UNC_CHA_LLC_LOOKUP:0xff:e": "0x4ff34",
        }
    )


def test_a_default_unit_mask_gives_way_to_the_string():
    check(
        {
            "spr::INST_RETIRED:c=1:i": "0x1d300c0",
            "gnr::INST_RETIRED:intx": "0x1005300c0",
            "spr::INST_RETIRED:ANY:c=1": "!ATTR_SET",
            "skl::ARITH:c=2": "0x2530114",
            "niagara2::tlb_miss": "0xc00000b,0x3",
        }
    )


def test_an_opcode_picks_the_unit_mask_that_heeds_it():
    check(
        {
            "snbep_unc_cbo0::UNC_C_TOR_INSERTS:OPC_RFO": "0x135,0xc0000000",
            "snbep_unc_cbo0::UNC_C_TOR_OCCUPANCY:MISS_ALL:OPC_RFO": "0x336,0xc0000000",
            "ivbep_unc_cbo0::UNC_C_TOR_INSERTS:OPC_DRD:MISS_LOCAL": "0x2335,0x0,0x18200000",
            "bdx_unc_cbo0::UNC_C_TOR_OCCUPANCY:ALL:OPC_DRD": "0x136,0x0,0x18200000",
            "hswep_unc_cbo0::UNC_C_TOR_INSERTS:NID_ALL:OPC_DRD:nf=1": "0x4135,0x0,0x18200001",
            "hswep_unc_cbo0::UNC_C_TOR_INSERTS:MISS_LOCAL": "0x2a35",
            "hswep_unc_cbo0::UNC_C_TOR_INSERTS:EVICTION:OPC_DRD": "!FEATCOMB",
        }
    )


def test_netbursts_replays_have_linuxs_numbers():
    names = "L1_LD_MISS L2_LD_MISS DTLB_LD_MISS DTLB_ST_MISS DTLB_ALL_MISS BR_MSP MOB_LD_REPLAY"
    cases = {
        f"netburst::replay_event:{name}": f"config={0x4A00020F0003B000 | number:#x}"
        for number, name in enumerate([*names.split(), "SP_LD_RET", "SP_ST_RET"], 1)
    }
    cases["netburst_p::replay_event:BOGUS:L1_LD_MISS"] = "config=0x4a00040f0003b001"
    cases["netburst::replay_event:L1_LD_MISS:BR_MSP"] = "!FEATCOMB"
    cases["netburst::replay_event"] = "!UMASK"
    check(cases, layer=["perf"])


def test_a_number_must_fit_the_offcore_register():
    models = ["nhm", "snb", "hsw_ep", "skl", "clx", "icl"]
    check({f"{model}::offcore_response_0:0x7fffffffff": "!ATTR" for model in models})
    check({"spr::OCR:0x4000000001": "!ATTR", "spr::OCR:0x3fffffffff": "0x53012a,0x3fffffffff"})


@pytest.mark.parametrize(
    ("sides", "excluded"),
    [("mg=0", {"guest"}), ("mh=0", {"host"}), ("mg", {"host"}), ("mg=1:mh=1", set())],
)
def test_switching_one_side_off_counts_the_other(sides, excluded):
    (answer,) = ask(f"skl::INST_RETIRED:{sides}", layer=["perf"], **ANY_MODEL)
    assert {side for side in ("guest", "host") if f"exclude_{side}" in answer} == excluded


@pytest.mark.parametrize(
    "event",
    [
        "skl::OFFCORE_RESPONSE_0:SNP_ANY",
        "hsw::OFFCORE_RESPONSE_1:DMND_RFO:SNP_FWD",
        "snb::L1D_BLOCKS:c=4",
        "snb::BRANCH_INSTRUCTIONS_RETIRED:precise=1",
        "spr::INST_RETIRED:c=2",
        "bdx_unc_cbo0::UNC_C_TOR_INSERTS:MISS_REMOTE:OPC_DRD",
    ],
)
def test_the_native_qualified_string_gives_the_same_bits(event):
    pmu = ["--pmu", event.split("::")[0]]
    (first,) = pmukit_json("encode", *pmu, event)
    (again,) = pmukit_json("encode", *pmu, first["event"])
    assert (again["codes"], again["perf"]) == (first["codes"], first["perf"])


def top_down_host(folder, retiring, pmu="cpu"):
    events = {"slots": "event=0x00,umask=0x4", "topdown-retiring": retiring}
    core = machines.pmu(pmu, 4, "event=config:0-7 umask=config:8-15", events)
    return {"PMUKIT_HOST": machines.write(machines.intel(0xF0) | core, folder)}


def perf_events(**env):
    return next(pmu for pmu in walk("events", **env) if pmu.name == "perf").events


@pytest.mark.parametrize("pmu", ["cpu", "cpu_core"])
def test_perf_has_the_top_down_events_that_sysfs_has(pmu, tmp_path):
    host = top_down_host(tmp_path, "event=0x00,umask=0x80", pmu)
    events = ["perf::slots", "slots:u", "perf::topdown-retiring", "topdown-retiring"]
    answers = ask(*events, "perf::topdown-mem-bound", layer=["perf"], **host)
    wanted = ["config=0x400"] * 2 + ["config=0x8000"] * 2 + ["!NOTFOUND"]
    assert [answer[0] for answer in answers] == wanted
    listed = {name for name in perf_events(**host) if name.startswith(("SLOTS", "TOPDOWN"))}
    assert listed == {"SLOTS", "TOPDOWN-RETIRING"}


def test_an_atom_does_not_get_the_big_cores_code_for_the_same_name(tmp_path):
    host = top_down_host(tmp_path, "event=0xc2,umask=0x0")
    answers = ask("perf::topdown-retiring", "topdown-retiring", layer=["perf"], **host)
    assert [answer[0] for answer in answers] == ["config=0xc2", "config=0xc2"]
