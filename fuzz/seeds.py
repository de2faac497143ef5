"""Writes the recorded machines that the targets replay, and each target's first inputs."""

import json
import pathlib
import random
import re
import struct
import sys
from collections.abc import Callable, Iterable, Iterator

ROOT = pathlib.Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from hosts import machines  # noqa: E402

STRINGS = b"""
    cycles:ppu l1d-loads r1a8:uk inst_retired.any_p:upp cpu/event=0xc0,umask=1,inv,cmask=2/kGD
    msr/tsc/ cpu_atom/instructions/ msr::tsc cpu_atom::cycles:u slots cas_count_read
    cycles/period=1000,name=x/u syscalls:sys_enter_write perf::sched:sched_switch sched:sched_wak*
    l2_rqsts.miss/cmask=2,inv/u L2_RQSTS.MISS:c1:e1:SUP skx::L2_RQSTS:MISS:cmask=2 tsc/name=x/
    cha/unc_cha_tor_inserts.ia_miss,filter_opc0=0x202/ cpu/l2_rqsts,umask=0x3f,name='a,b'/
    mem:0x404028/8:w:u uncore_imc_*/cas_count_read/ cpu/config=1,config1=0x2,r3,freq=9,cpu=1/
    power/energy-pkg/ cpu/mem-loads,ldlat=30/P armv8_cortex_a55/cpu_cycles,long/h task-clock
    L2_RQSTS:0x3f:c=2:i:e skl::OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE UNC_M_CAS_COUNT:RD
    PERF_COUNT_HW_CACHE_L1D:READ:MISS:mg:excl:precise=2 power9::PM_RUN_CYC:h=y
""".split()


def folder(files: dict[str, object]) -> bytes:
    """Several files as one input."""
    texts = {
        k: json.dumps(v, indent=0) if isinstance(v, (dict, list)) else v for k, v in files.items()
    }
    return "".join(f"== {name}\n{text}\n" for name, text in texts.items()).encode()


def noise(size: int) -> Iterator[bytes]:
    """For the targets that take numbers. Zeros are what most of them mean by the default."""
    chance = random.Random(size)
    for _ in range(48):
        yield bytes(chance.choice([0, chance.randrange(256)]) for _ in range(size))


def event() -> Iterator[bytes]:
    return (head + text for text in STRINGS for head in (b"00", b"10", b"30", b"6\0"))


def data() -> Iterator[bytes]:
    text = (ROOT / "fuzz/example.pmu").read_bytes()
    return iter([text, text[: text.index(b"words zed\n  describe")] + b"words zed\n"])


def host() -> Iterator[bytes]:
    sysfs = {
        **machines.pmu("cpu", 4, machines.FREE, {"cpu-cycles": "event=0x3c"}),
        **machines.pmu(
            "uncore_imc_0",
            20,
            "event=0-7,32-35 low=config1:0",
            {"reads": ("event=0x04,low", *machines.MIB), "open": "event=?"},
            cpumask="0,2-3",
            alias="imc",
        ),
        f"{machines.DEVICES}/cpu/caps/max_precise": 3,
        f"{machines.TRACING}/sched/sched_switch/id": 316,
    }
    for describe in machines.MACHINES.values():
        files = {k: str(v)[:400] for k, v in describe().items()}
        yield folder({k: v for k, v in files.items() if re.search("^proc|/cpus$|cpu/online", k)})
    yield folder({"proc/cpuinfo": machines.intel(0x55, cpus=1)["proc/cpuinfo"], **sysfs})
    leaves = "0 0: 20 756e6547 6c65746e 49656e69\n1 0: 906a2 0 0 0\na 0: 7300605 0 7 8603"
    yield folder({"pmukit-host": "version: 1", "cpuid": leaves, "proc/cpuinfo": ""})
    midr = "sys/devices/system/cpu/cpu0/regs/identification/midr_el1"
    yield folder({midr: "0x410fd490", **machines.pmu("armv8_pmuv3", 8, "event=0-15", cpus="0")})
    for cpuid in "GenuineIntel-6-BA-2 0x412fd050+0x414fd0b0 pvr:0x3f0201+torrent".split():
        yield folder({"pmukit-host": f"version: 1\ncpuid: {cpuid}", **sysfs})
    for cpuid in "IBM,3931,3.7 0x489-0x8000000000000007-0x0 sparc:niagara2 ia64:31".split():
        yield folder({"pmukit-host": f"version: 1\ncpuid: {cpuid}"})


def import_() -> Iterator[bytes]:
    keys = "EventName EventCode UMask Counter CounterMask MSRIndex MSRValue PEBS BriefDescription"
    rows = [
        "WIDGETS.BLUE 0xA7 0x1C 0,1,2,3 2 0x00 0x00 1 Widgets",
        "OCR.GADGET_RD.FAR 0x2A,0x2B 0x01 0,1 0 0x1a6,0x1a7 0xFE7F8000001 0 Gadgets",
    ]
    core = {"Events": [dict(zip(keys.split(), row.split())) for row in rows]}
    box = {"Unit": "CHA", "EventName": "UNC_CHA_COGS.ALL", "EventCode": "0x35", "UMask": "0x01"}
    uncore = {"Events": [{**box, "UMaskExt": "0xC817FE", "Filter": "na", "Counter": "0,1"}]}
    mapfile = (
        "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
        "GenuineIntel-6-FE-[0-3],V1,/ZED/big.json,hybridcore,0x40,0x000001,Core\n"
        "GenuineIntel-6-(FE|FD),V1,/ZED/uncore.json,uncore,,,"
    )
    yield b"3" + folder({"zed_core.json": core})
    yield b"0" + folder({"mapfile.csv": mapfile, "ZED/big.json": core, "ZED/uncore.json": uncore})
    limit = {"Formula": "a > 15", "ThresholdMetrics": [{"Alias": "a", "Value": "old(%)"}]}
    blue = {"MetricName": "Blue", "LegacyName": "old(%)", "UnitOfMeasure": "percent"}
    metrics = [
        {**blue, "BaseFormula": "min( widgets.blue , 3 ) if smt_on else 1 / 2", "Threshold": limit},
        {"MetricName": "Navy", "ParentCategory": "Blue", "BaseFormula": "tma_blue * tsc"},
        {"MetricName": "rate", "Formula": "a[0]", "Events": [{"Name": "TSC", "Alias": "a"}]},
    ]
    yield b"3" + folder({"zed_core.json": core, "zed_metrics.json": {"Metrics": metrics}})
    half = {"MetricName": "half", "MetricExpr": "d_ratio(cpu@cogs@, #slots)", "ScaleUnit": "100%"}
    yield b"3" + folder({"a.json": [{"EventName": "cogs", "EventCode": "0x11"}, half]})
    arm = {"cpu": "Cortex-Z1", "events": [{"code": 9, "name": "GIZMOS", "description": "Gizmos"}]}
    cpus = {"cpus": [{"name": "Cortex-Z1", "cpuid": "0x41ffd"}]}
    yield b"0" + folder({"pmu/z1.json": arm, "cpus.json": cpus})
    gears = {"EventName": "gears.fast", "EventCode": "0x1c7", "UMask": "0x05"}
    for arch, cpu, events in [
        ("x86", "AuthenticAMD-27-([12][0-9A-F]|[0-9A-F])", [gears, {**gears, "Unit": "L3PMC"}]),
        ("riscv", "0x123-0x9-0x[[:xdigit:]]+", [{"ArchStdEvent": "fw_nap"}]),
        ("powerpc", "0x009[ab][[:xdigit:]]{4}", [{"EventName": "PM_COGS", "EventCode": "0x300F4"}]),
    ]:
        files: dict[str, object] = {
            "mapfile.csv": f"{cpu},v1,new,core",
            "new/a.json": events,
            "standard.json": [{"EventName": "FW_NAP", "ConfigCode": "0x8000000000000009"}],
        }
        yield b"4" + folder({f"{arch}/{name}": text for name, text in files.items()})


def lists() -> Iterator[bytes]:
    text = '# a list\r\n"cycles"; {INST_RETIRED.ANY_P:c=1, cpu/event=1,umask=2/}:u,\u00a0r1a8\n'
    attr = b"perf_event_attr:\n  type  4\n  config  0x1b7\n  { bp_addr, config1 }  0x10001\n"
    for command in range(2):
        yield from (bytes([command, 0]) + text.encode(it) for it in ("utf-8-sig", "utf-16"))
    yield from (b"\2\2" + it for it in (attr, b"0x5301b7 10001", b"type=0 config=1", b"r3c:k"))
    yield from (b"\3\1PAGE_WALKS.WALKS", b"\3\3slm", b"\4\1slm::BR_* mi?s")


def metrics() -> Iterator[bytes]:
    lists = [
        b"TopdownL1,ipc\n# a comment\r\ncpu_core::tma_*_bound, memory",
        b"a = min(page-faults/task-clock, 1e-3) if #smt_on else -d_ratio('r1a8', 0x10),b=a*ipc",
        b"x = has_event(cpu@event\\=1@) & cpu/event=0xc0,cmask=1/u >= (UOPS_ISSUED.ANY:c1 + .5)",
    ]
    return (bytes([n, 9 * n]) + text for text in lists for n in range(5))


def report() -> Iterator[bytes]:
    region = b'{"region": "a/b", "thread": "t-1", "calls": 2, "elapsed_s": 1, "events": '
    files = [
        b"     1.000000000,S0,2,1,16,msec,task-clock,9,50,00,,\n"
        b"2.000000000,S0,2,7,,cycles,9,50,00\n",
        b"a-1;5;;cpu/event=1,umask=2/u;g;0.1%;9;100.00;;\n"
        b"b-2;<not counted>;;cycles:u;g;0%;0;0.00\n",
        b'{"interval" : 1.5, "cpu" : "0", "counter-value" : "7,000000", "event" : "cycles"}\n',
        b"> Performance counter stats for 'a' (2 runs):\n 2.909  cycles [cpu] # 1,5 GHz (50,00%)\n"
        b" 3 207 022      instructions ( +- 1,0% )\n 1,002 +- 0,1 seconds time elapsed\n",
        b'{"process": {}, "regions": [' + region + b'[{"event": "cycles", "count": 5}]}]}',
        b"event,count,part,region,calls,pass,constants\ncycles,5,t-1,a,2,0,cpus=2\n",
    ]
    saved = ROOT / "tests" / "report" / "release-0.1"
    files += [path.read_bytes() for path in sorted(saved.iterdir())]
    return (bytes([5 * n % 24]) + text for text in files for n in range(4))


def ring() -> Iterator[bytes]:
    sample = struct.pack("<IHH9Q", 9, 2, 80, 1, 2, 3, 4, 5, 6, 2, 2**64 - 512, 7)
    others = struct.pack("<IHH2QIHH3Q", 2, 0, 24, 1, 9, 5, 0, 32, 1, 2, 3)
    return (struct.pack("<BQ", shape, 200) + sample + others for shape in (5, 21, 37))


def pfm4() -> Iterator[bytes]:
    for n, text in enumerate(STRINGS):
        yield struct.pack("<6BIH", n % 4, 16 + n % 5, n % 3, 9, 0, 0, 200 << 21, n) + text


def pmc() -> Iterator[bytes]:
    names = b"tsc inst-retired l2-ifetch:u retired-instructions cycles task-clock".split()
    return (struct.pack("<BBQI", n, 1, 5, 0x43125) + name for name in names for n in range(5))


TARGETS: dict[str, Callable[[], Iterable[bytes]]] = {
    "data": data,
    "decode": lambda: noise(16),
    "event": event,
    "host": host,
    "import": import_,
    "lists": lists,
    "metrics": metrics,
    "pack": lambda: [b"", b"\1", b"\3\1\20\0\0x", *noise(12)],
    "pfm3": lambda: [*noise(24), *(bytes([n, 2, 1, 0, 1, 0]) for n in range(8))],
    "pfm4": pfm4,
    "plan": lambda: noise(64),
    "pmc": pmc,
    "report": report,
    "ring": ring,
}


def dictionary(target: str) -> str:
    """The words that the parser knows are its short string literals."""
    folders = {"data": "src/compile", "host": "src/host", "import": "cli/import"}
    folders["report"] = "cli/report"
    folders["metrics"] = "src/metric"
    sources = (ROOT / folders.get(target, "src/perf")).glob("*.c")
    words = {word for it in sources for word in re.findall(r'"[\w -]{2,24}"', it.read_text())}
    return "\n".join(sorted(words))


def main(out: pathlib.Path) -> None:
    for name, describe in machines.MACHINES.items():
        machines.write(describe(), out / "hosts" / name)
    for target, inputs in TARGETS.items():
        (out / target).mkdir(exist_ok=True)
        (out / f"{target}.dict").write_text(dictionary(target))
        for number, content in enumerate(inputs()):
            (out / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
