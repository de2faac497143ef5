"""Portable metrics and PAPI's presets, on Linux's drivers with simulated counters.

Set X86_RIG_ALL=1 to try every CPU of the rig.
"""

import os
import re
import shutil

import pytest
from support import BUILD
from x86rig import rate

# The event selects of mispredicted branches, L2 misses and the page walks for data.
SKYLAKE = 0xC5, [0x2724], [0x0E08, 0x0E49]
GOLDEN_COVE = 0xC5, [0x2724], [0x0E12, 0x0E13]
ZEN = 0xC3, [0x0964], [0xF045]
SELECTS = {
    "snb": (0xC5, [0x0324, -0x0124, 0x0824, 0x2024], [0x0208, 0x0249]),
    **dict.fromkeys("ivb slm glm lnl".split()),
    **dict.fromkeys("hsw bdx skl skx clx icx tgl".split(), SKYLAKE),
    **dict.fromkeys("spr emr gnr adl mtl".split(), GOLDEN_COVE),
    **dict.fromkeys("snr srf".split()),
    **dict.fromkeys("zen1 zen2 zen3 zen4 zen5".split(), ZEN),
}
NAMES = ["ipc", "branch_mpki", "l2_mpki", "dtlb_mpki"]


# A boot takes seconds, so the others are tried only on request.
CPUS = SELECTS if os.environ.get("X86_RIG_ALL") else ["snb", "skx", "spr", "adl", "zen4"]


@pytest.mark.parametrize("cpu", CPUS)
def test_one_command_works_on_every_cpu(boot, cpu):
    # Silvermont has two counters, so it needs a run for each pass.
    exact = ["--exact"] if cpu == "slm" else []
    report = boot(cpu).json("stat", *exact, "-M", ",".join(NAMES), "--", "work", "0:100")
    first = report["metrics"][0]["pmu"]
    values = {m["metric"]: m["value"] for m in report["metrics"] if m["pmu"] == first}
    instructions = rate("cpu", 0xC0)
    cycles = rate("cpu", 0x76 if cpu.startswith("zen") else 0x3C)
    assert values["ipc"] == pytest.approx(instructions / cycles)
    assert None not in [values[name] for name in NAMES]
    if SELECTS[cpu]:
        branches, misses, walks = SELECTS[cpu]
        totals = [
            sum(rate("cpu", abs(select)) * (1 if select > 0 else -1) for select in selects)
            for selects in ([branches], misses, walks)
        ]
        wanted = [1000 * total / instructions for total in totals]
        assert [values[name] for name in NAMES[1:]] == pytest.approx(wanted)


@pytest.mark.skipif(not shutil.which("papi_command_line"), reason="needs papi_command_line")
@pytest.mark.parametrize(
    ("cpu", "not_taken"),
    [("spr", (0x11C4, 0x01C4)), ("adl", (0x11C4, 0x01C4)), ("zen4", (0xC2, 0xC4))],
)
def test_papi_counts_our_presets(boot, cpu, not_taken):
    machine = boot(cpu, files=[shutil.which("papi_command_line"), BUILD / "lib/libpfm.so.4"])
    output = machine.output(
        "pmukit list --papi-presets > presets.csv && PAPI_CSV_EVENT_FILE=presets.csv "
        "LD_PRELOAD=/files/preload_papi taskset 1 papi_command_line "
        "PAPI_TOT_INS PAPI_TOT_CYC PAPI_BR_NTK"
    )
    found = {name: int(count) for name, count in re.findall(r"^(\S+) : \s*(-?\d+)", output, re.M)}
    assert found == {
        "PAPI_TOT_INS": 1000 * rate("cpu", 0xC0),
        "PAPI_TOT_CYC": 1000 * rate("cpu", 0x76 if cpu == "zen4" else 0x3C),
        "PAPI_BR_NTK": 1000 * (rate("cpu", not_taken[0]) - rate("cpu", not_taken[1])),
    }
