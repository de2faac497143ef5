"""Where Linux would drop a bit, counting refuses; where other bits work, it counts."""

import json

import pytest
from x86rig import rate


def row(machine, event):
    script = f"pmukit stat --json -o report -e '{event}',task-clock -- work 0:3"
    assert machine.shell(script).returncode == 0
    return json.loads(machine.read("report"))["events"][0]


@pytest.mark.parametrize(
    ("model", "options", "event", "field"),
    [
        ("skx", {"set": "rtm=0"}, "CPU_CLK_UNHALTED.THREAD_P:intx", "in_tx"),
        ("skx", {"set": "rtm=0"}, "r1000000c0", "in_tx"),
        ("lnl", {"set": "leaf23_ebx=0"}, "lnl_lnc::BR_INST_RETIRED.COND_TAKEN_FWD", "umask2"),
        ("skx", {}, "UNC_UPI_TxL_HDR_MATCH.DATA_HDR", "umask_ext"),
        ("skx", {}, "UNC_CHA_UPI_CREDIT_OCCUPANCY.VN0_AD_REQ:link=1", "filter_link"),
        ("skx", {}, "UNC_C_LLC_LOOKUP:DATA_READ:WRITE", "filter_state"),
        ("skx", {}, "uncore_cha/event=0x1,config1=0x20000/", "filter_state"),
        ("skx", {}, "uncore_ubox/event=0x42,umask=8,config=0x20000000/", "config:29"),
        ("spr", {}, "cpu/event=0xc0,ldlat=5/", "ldlat"),
        ("spr", {}, "r2000c0", "any"),
        ("spr", {}, "r5100c0", "privilege level"),
        ("zen4", {}, "r100000000c0", "config:40"),
    ],
)
def test_counting_refuses_and_names_the_field(boot, model, options, event, field):
    refused = row(boot(model, **options), event)
    assert refused["state"] == "not supported" and refused["count"] is None
    assert "Linux would" in refused["error"]["message"] and field in refused["error"]["message"]


def test_the_same_bit_counts_where_the_cpu_has_it(boot):
    counted = row(boot("skx"), "CPU_CLK_UNHALTED.THREAD_P:intx")
    assert counted["count"] == 3 * rate("cpu", 0x10000003C)


def test_a_register_value_counts_as_a_raw_code(boot):
    assert row(boot("spr"), "r531234")["count"] == 3 * rate("cpu", 0x1234)


def test_each_frequency_band_gets_its_filter(boot):
    machine = boot("skx")
    events = ",".join(f"UNC_P_FREQ_BAND{n}_CYCLES:ff={20 + n}" for n in range(4))
    machine.json("stat", "-e", events, "--", "work", "0:3")
    bands = [((it.select & 0xFF) - 0xB, it.extra) for it in machine.last() if it.unit == "pcu"]
    assert sorted(extra >> 8 * band for band, extra in bands) == [20, 21, 22, 23]


def test_the_filters_of_the_caching_agents_reach_their_registers(boot):
    for model, event, extra in [
        ("skx", "UNC_C_LLC_LOOKUP:DATA_READ", 0xFF << 17),
        ("skx", "UNC_CHA_TOR_INSERTS.IA_MISS:filter1=0x40433", 0x40433 << 32),
        ("skx", "UNC_CHA_CLOCKTICKS:tid=9", 9),
        ("spr", "UNC_CHA_CLOCKTICKS:tid=9", 9),
    ]:
        machine = boot(model)
        assert row(machine, event)["count"]
        assert {it.extra for it in machine.last() if it.unit == "cha"} == {extra}
