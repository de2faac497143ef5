"""The filters of Intel's caching agents, as Intel's metrics and libpfm4's users write them."""

import pytest
from support import pmukit_json

OPCODE_SHIFTS = {"jaketown": 23, "ivytown": 52, "haswellx": 52, "broadwellx": 52}


def words(cpu, *events):
    encodings = pmukit_json("encode", "--cpuid", cpu, *events)
    by_input = {it["input"]: it["perf"] for it in encodings}
    return [tuple(int(by_input[e][w], 16) for w in ("config", "config1")) for e in events]


@pytest.mark.parametrize("cpu", OPCODE_SHIFTS)
def test_every_opcode_name_takes_an_opcode(cpu):
    listed = pmukit_json("list", "--cpuid", cpu, "--all", "UNC_C_TOR_*OPCODE")
    names = [it["name"] + ":nf=1" * ("NID" in it["name"]) for it in listed]
    assert len(names) >= 8
    by_number = words(cpu, *(f"{name}:opc=0x182" for name in names))
    assert by_number == words(cpu, *(f"{name}:OPC_DRD" for name in names))
    assert {config1 >> OPCODE_SHIFTS[cpu] for _, config1 in by_number} == {0x182}


def test_the_suffixes_of_intels_metrics():
    assert words("broadwellx", "UNC_C_TOR_INSERTS.OPCODE:opc=0x180:tid=0x3e") == [
        (0x80135, 0x180 << 52 | 0x3E)
    ]
    assert words("haswellx", "UNC_C_TOR_OCCUPANCY.MISS_OPCODE:opc=0x182:c1") == [
        (0x1000336, 0x182 << 52)
    ]
    assert words("skx", "UNC_CHA_TOR_INSERTS.IA_MISS:filter1=0x40433") == [(0x2135, 0x40433 << 32)]


def test_both_directions_of_the_distress_signal_combine():
    assert words("skx", "skx_unc_cha0::UNC_C_FAST_ASSERTED:VERT:HORZ") == [(0x3A5, 0)]


def test_linux_masks_ext_sel_on_the_power_unit_and_u_box_but_not_on_qpi():
    masked = 0
    for cpu in ("jaketown", "ivytown"):
        listed = pmukit_json("list", "--cpuid", cpu, "--all", "UNC_*")
        rows = [it for it in listed if it["name"].startswith(("UNC_P_", "UNC_U_", "UNC_Q_"))]
        rows = [it for it in rows if not it["needs"]]
        for row, (config, _) in zip(rows, words(cpu, *(it["name"] for it in rows))):
            loses_bit = bool(config >> 21 & 1) and not row["name"].startswith("UNC_Q_")
            assert row["uncountable"] == loses_bit, row["name"]
            masked += loses_bit
    assert masked == 47
