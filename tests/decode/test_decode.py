"""`pmukit decode`. tests/unit/test_round_trip.c covers every name through the API."""

import pytest
from hosts import machines
from support import pmukit, pmukit_json


def best(*arguments, **options):
    return pmukit_json("decode", *arguments, **options)[0]["event"]


def refused(*arguments, **options):
    result = pmukit("decode", *arguments, **options)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize(
    ("pmu", "codes", "event"),
    [
        ("core", "0x2d300a0", "RS_UOPS_DISPATCHED:i=1:c=2:u=1:k=1"),
        ("skl", "0x513f24", "L2_RQSTS:MISS:u=1:k=0"),
        ("skl", "0x53003c", "CPU_CLK_UNHALTED:THREAD_P:u=1:k=1"),
        ("skl", "0x1d3010e", "UOPS_ISSUED:STALL_CYCLES:u=1:k=1"),
        ("skl", "0x7d3010e", "UOPS_ISSUED:ANY:i=1:c=7:u=1:k=1"),
        ("skl", "0x5301cd 50", "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=50:u=1:k=1"),
        ("amd64_fam19h_zen3", "0x5303cb", "RETIRED_MMX_FP_INSTRUCTIONS:MMX_INSTR:X87_INSTR"),
        ("arm_n1", "0x80000011", "CPU_CYCLES:hv=0:u=1:k=0"),
        ("power9", "0x400f4", "PM_RUN_PURR"),
        ("skx_unc_imc3", "0x304", "UNC_M_CAS_COUNT:RD"),
    ],
)
def test_register_values(pmu, codes, event):
    assert best("--pmu", pmu, *codes.split()).startswith(f"{pmu}::{event}")


@pytest.mark.parametrize(
    ("pmu", "event"),
    [
        ("slm", "OFFCORE_RESPONSE_1:ANY_RFO:LLC_HITM:SNOOP_ANY:u"),
        ("slm", "OFFCORE_RESPONSE_0:DMND_DATA_RD:DMND_RFO:WB:c=9:i"),
        ("hswep_unc_cbo0", "UNC_C_LLC_LOOKUP:DATA_READ:NID:STATE_M:nf=5:cf=3"),
        ("netburst", "instr_retired:NBOGUSNTAG:BOGUSTAG:thr=3:u"),
    ],
)
def test_every_match_encodes_to_the_same_codes(pmu, event):
    (encoding,) = pmukit_json("encode", "--pmu", pmu, event)
    for match in pmukit_json("decode", "--pmu", pmu, *encoding["codes"]):
        (again,) = pmukit_json("encode", "--pmu", pmu, match["event"])
        assert again["codes"] == match["codes"] == encoding["codes"]
        assert match["exact"]


def test_a_name_comes_before_a_name_with_modifiers():
    lines = pmukit("decode", "--pmu", "skl", "0x1d3010e").stdout.splitlines()
    assert lines[0] == "skl::UOPS_ISSUED:STALL_CYCLES:u=1:k=1"
    assert "skl::UOPS_ISSUED:ANY:i=1:c=1:u=1:k=1" in lines[1:]


@pytest.mark.parametrize(
    "words",
    [
        "0x3f24",
        "0X533F24",
        "0x433f24",
        "533f24",
        "5455652",
        '["0x533f24"]',
        "r3f24",
        "r533f24",
        "config=0x3f24",
        "type=4 config=0x3f24 exclude_guest=1",
    ],
)
def test_one_event_in_many_forms(words):
    assert best("--pmu", "skl", *words.split()) == "skl::L2_RQSTS:MISS:u=1:k=1"


def test_raw_events_keep_their_modifiers_and_suit_the_uncore():
    assert best("--pmu", "skl", "r3f24:k:period=1000") == "skl::L2_RQSTS:MISS:u=0:k=1:period=1000"
    assert best("--pmu", "skx_unc_imc", "r304") == "skx_unc_imc0::UNC_M_CAS_COUNT:RD"


def test_the_type_picks_the_pmu():
    host = ["--host", machines.folder("skylake-x")]
    box = pmukit_json("encode", *host, "UNC_M_CAS_COUNT.RD")[2]
    assert best(*host, f"type={box['perf']['type']}", "config=0x304") == box["event"]
    assert best(*host, "type=1", "config=1").startswith("perf::TASK-CLOCK:")
    assert "type 999" in refused(*host, "type=999", "config=1")
    host = ["--host", machines.folder("alder-lake")]
    for core in pmukit_json("encode", *host, "LONGEST_LAT_CACHE.MISS"):
        assert best(*host, f"type={core['perf']['type']}", "config=0x412e") == core["event"]


@pytest.mark.parametrize(
    ("machine", "event"),
    [
        ("alder-lake", "cpu_atom/dTLB-loads/u"),
        ("alder-lake", "cpu_core/LLC-load-misses/"),
        ("alder-lake", "msr/tsc/"),
        ("alder-lake", "sched:sched_switch"),
        ("alder-lake", "mem:0x1000/8:w:u"),
        ("alder-lake", "dummy:u"),
    ],
)
def test_what_only_the_kernel_names(machine, event):
    host = ["--host", machines.folder(machine)]
    perf = pmukit_json("encode", *host, event)[0]["perf"]
    told = ["type", "config", "config1", "config2", "bp_type"]
    fields = [f"{key}={perf[key]}" for key in told]
    fields += [f"{key}={int(value)}" for key, value in perf.items() if key.startswith("exclude")]
    assert pmukit_json("encode", *host, best(*host, *fields))[0]["perf"] == perf


PERF_STAT = """\
------------------------------------------------------------
perf_event_attr:
  type                             4
  size                             128
  config                           0x1b7
  { sample_period, sample_freq }   4000
  sample_type                      IDENTIFIER
  read_format                      TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING
  disabled                         1
  exclude_kernel                   1
  freq                             1
  exclude_guest                    1
  { bp_addr, config1 }             0x10001
------------------------------------------------------------
"""


def test_an_attr_as_perf_prints_it():
    (encoding,) = pmukit_json(
        "encode", "--pmu", "slm", best("--pmu", "slm", "-", input=PERF_STAT.replace("\n", "\r\n"))
    )
    assert (encoding["codes"], encoding["perf"]["sample_freq"]) == (["0x5101b7", "0x10001"], 4000)
    assert "one event" in refused("--pmu", "slm", "-", input=PERF_STAT * 2)
    zeros_left_out = "perf_event_attr:\n size 128\n exclude_guest 1\n"
    assert best("--pmu", "slm", "-", input=zeros_left_out).startswith("perf::CYCLES:")


def test_a_unit_mask_with_no_name_is_a_number():
    result = pmukit("decode", "--pmu", "skl", "0x5377c0")
    assert ":0x77:" in result.stdout
    assert "no unit mask has these bits" in result.stderr


def test_bits_that_no_string_gives_are_refused_and_named():
    pin_control = ["--pmu", "skl", "0x5b3f24"]
    assert "skl::L2_RQSTS:MISS:u=1:k=1, which lacks bits 0x80000" in refused(*pin_control)
    nearest = pmukit_json("decode", "--nearest", *pin_control)[0]
    assert (nearest["exact"], nearest["codes"]) == (False, ["0x533f24"])
    assert nearest["leftover"][0] == "0x80000"
    assert "0x5 of config1" in refused("--pmu", "skl", "config=0x3f24", "config1=5")
    assert "0x5 of config3" in refused("--pmu", "skl", "config=0x3f24", "config3=5")


def test_digits_that_could_be_hex_get_a_warning():
    result = pmukit("decode", "--pmu", "arm_n1", "11")
    assert "CID_WRITE_RETIRED" in result.stdout and "read as decimal" in result.stderr
    assert pmukit("decode", "--pmu", "arm_n1", "0x11").stderr == ""


@pytest.mark.parametrize(
    "text",
    [
        "event=0xd1,umask=0x20",
        "type=PERF_TYPE_RAW config=0x20d1",
        "perf_event_open({type=PERF_TYPE_RAW, size=PERF_ATTR_SIZE_VER7, config=0x20d1, "
        "precise_ip=0 /* arbitrary skid */, exclude_guest=1, ...}, 0, -1, -1, 0) = 3",
    ],
)
def test_an_event_as_sysfs_and_strace_write_it(text):
    assert best("--pmu", "skl", text) == "skl::MEM_LOAD_RETIRED:L3_MISS:u=1:k=1"


def test_other_refusals():
    assert "no event select 0x77" in refused("--pmu", "skl", "0x530177")
    assert "further register" in refused("--pmu", "slm", "0x5301b7")
    assert "read as decimal" in refused("--pmu", "skl", "530177")
    assert "64 bits" in refused("--pmu", "skl", "0x1" + "0" * 16)
    assert "did you mean config1?" in refused("--pmu", "skl", "type=4", "confg1=1")
    assert pmukit("decode", "1", "2", "3", "4", "5").returncode == 2


def test_a_flag_that_no_string_gives_is_named():
    result = pmukit("decode", "--pmu", "skl", "config=0x3f24", "exclude_idle=1")
    assert "leaves out exclude_idle=1" in result.stderr


@pytest.mark.parametrize("pmu", ["ivb", "hsw", "skl"])
def test_any_snoop_with_no_supplier_decodes_to_its_names(pmu):
    result = pmukit("decode", "--pmu", pmu, "0x5301b7", "0x3f80010001")
    assert result.stdout.startswith(f"{pmu}::OFFCORE_RESPONSE_0:DMND_DATA_RD:SNP_ANY:u=1:k=1")
