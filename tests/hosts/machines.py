"""Machines to replay, each a map from a path to the text of that file."""

import atexit
import functools
import pathlib
import shutil
import sys
import tempfile

DEVICES = "sys/bus/event_source/devices"
TRACING = "sys/kernel/tracing/events"

FREE = "event=0-7 umask=8-15"
CORE = f"{FREE} edge=18 pc=19 inv=23 cmask=24-31"
UNCORE = f"{FREE} edge=18 inv=23 thresh=24-31"
WIDE = f"{UNCORE} umask=8-15,32-55"
EXTRA = "offcore_rsp=config1:0-63 ldlat=config1:0-15"
BIG_CORE = f"{CORE} {EXTRA} frontend=config1:0-23"
PMUV3 = "event=0-15 long=config1:0 rdpmc=config1:1 threshold=config1:5-16"

MIB = ("6.103515625e-5", "MiB")
JOULES = ("2.3283064365386962890625e-10", "Joules")
GENERIC = {
    "cpu-cycles": "event=0x3c",
    "instructions": "event=0xc0",
    "cache-references": "event=0x2e,umask=0x4f",
    "cache-misses": "event=0x2e,umask=0x41",
    "branch-instructions": "event=0xc4",
    "branch-misses": "event=0xc5",
    "bus-cycles": "event=0x3c,umask=0x01",
    "ref-cycles": "event=0x00,umask=0x03",
}
METRICS = "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound"
GOLDEN_COVE = {
    **GENERIC,
    **{f"topdown-{m}": f"event=0x00,umask={0x80 + n:#x}" for n, m in enumerate(METRICS.split())},
    "slots": "event=0x00,umask=0x4",
    "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
    "mem-stores": "event=0xcd,umask=0x2",
    "mem-loads-aux": "event=0x03,umask=0x82",
}
GRACEMONT = {
    **GENERIC,
    "topdown-retiring": "event=0xc2,umask=0x0",
    "topdown-bad-spec": "event=0x73,umask=0x0",
    "mem-loads": "event=0xd0,umask=0x5,ldlat=3",
    "mem-stores": "event=0xd0,umask=0x6",
}
ARM_EVENTS = {
    "cpu_cycles": "event=0x0011",
    "inst_retired": "event=0x0008",
    "l1d_cache": "event=0x0004",
    "l1d_cache_refill": "event=0x0003",
    "br_mis_pred": "event=0x0010",
}
DOMAINS = {"cores": 1, "pkg": 2, "ram": 3, "gpu": 4, "psys": 5}


def pmu(name, type_, formats="", events=None, **files):
    """One PMU. A format is NAME=BITS; an event is its terms, or (terms, scale, unit)."""
    files["type"] = type_
    for field, bits in (word.split("=") for word in formats.split()):
        files[f"format/{field}"] = bits if ":" in bits else f"config:{bits}"
    for event, parts in (events or {}).items():
        parts = (parts,) if isinstance(parts, str) else parts
        for suffix, text in zip(("", ".scale", ".unit"), parts):
            files[f"events/{event}{suffix}"] = text
    return {f"{DEVICES}/{name}/{path}": text for path, text in files.items()}


def boxes(name, count, first_type, *description, **files):
    each = (pmu(f"{name}_{n}", first_type + n, *description, **files) for n in range(count))
    return functools.reduce(dict.__or__, each)


def power(type_, domains, cpumask):
    events = {f"energy-{d}": (f"event={DOMAINS[d]:#04x}", *JOULES) for d in domains.split()}
    return pmu("power", type_, "event=0-7", events, cpumask=cpumask)


def msr(type_):
    events = {"tsc": "event=0x00", "aperf": "event=0x01", "mperf": "event=0x02"}
    return pmu("msr", type_, "event=0-63", events)


def linux(cpuinfo, cpus, smt=0):
    """What every machine has. `cpuinfo` is the whole file, or a function of the CPU's number."""
    if callable(cpuinfo):
        cpuinfo = "\n".join(f"processor\t: {cpu}\n{cpuinfo(cpu)}\n" for cpu in range(cpus))
    return {
        "proc/cpuinfo": cpuinfo,
        "proc/sys/kernel/osrelease": "6.12.0",
        "proc/sys/kernel/perf_event_paranoid": 2,
        "proc/sys/kernel/nmi_watchdog": 0,
        "sys/devices/system/cpu/online": f"0-{cpus - 1}",
        "sys/devices/system/cpu/smt/active": smt,
        f"{TRACING}/sched/sched_switch/id": 316,
        f"{TRACING}/sched/sched_wakeup/id": 318,
        f"{TRACING}/syscalls/sys_enter_write/id": 701,
        **pmu("software", 1),
        **pmu("tracepoint", 2),
        **pmu("breakpoint", 5),
    }


def x86(vendor, family, model, stepping, name, cpus, smt=1, flags="fpu msr"):
    block = (
        f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\n"
        f"model name\t: {name}\nstepping\t: {stepping}\nflags\t\t: {flags}"
    )
    return linux(lambda cpu: block, cpus, smt)


def intel(model, stepping=0, name="Intel", cpus=4, **more):
    return x86("GenuineIntel", 6, model, stepping, name, cpus, **more)


def denying_intel():
    """An unknown model. Its CPUID describes six architectural events, and denies the first two."""
    leaves = "0 0: 16 756e6547 6c65746e 49656e69\n1 0: f0600 0 0 0\na 0: 6300404 3 0 603"
    return {"cpuid": leaves} | pmu("cpu", 4)


def arm(*midrs):
    def block(cpu):
        midr = midrs[cpu]
        return (
            f"BogoMIPS\t: 48.00\nCPU implementer\t: {midr >> 24:#04x}\nCPU architecture: 8\n"
            f"CPU variant\t: {midr >> 20 & 15:#x}\nCPU part\t: {midr >> 4 & 0xFFF:#05x}\n"
            f"CPU revision\t: {midr & 15}"
        )

    return linux(block, len(midrs))


def powerpc(name, pvr):
    block = f"cpu\t\t: {name}\nrevision\t: 2.2 (pvr {pvr >> 16:04x} {pvr & 0xFFFF:04x})"
    return linux(lambda cpu: block, 4, smt=1) | pmu("cpu", 4, "event=0-51")


def s390(machine, versions):
    cpuinfo = (
        "vendor_id       : IBM/S390\n# processors    : 2\n"
        f"processor 0: version = FF,  identification = 0133E8,  machine = {machine}"
    )
    return {
        **linux(cpuinfo, 2),
        "proc/sysinfo": f"Manufacturer:         IBM\nType:                 {machine}",
        "proc/service_levels": f"CPU-MF: Counter facility: version={versions} authorization=002f",
        **pmu("cpum_cf", 8, "event=0-63"),
        **pmu("cpum_sf", 4, "event=0-63"),
    }


def alder_lake():
    traffic = {"total": 0x10, "read": 0x20, "write": 0x30}
    data = {f"data_{k}": (f"event=0xff,umask={v:#x}", *MIB) for k, v in traffic.items()}
    return {
        **intel(0x97, 2, "12th Gen Intel(R) Core(TM) i9-12900K", 24),
        **pmu("cpu_core", 4, BIG_CORE, GOLDEN_COVE, cpus="0-15"),
        **pmu("cpu_atom", 10, f"{CORE} {EXTRA}", GRACEMONT, cpus="16-23"),
        **msr(11),
        **power(12, "cores pkg gpu psys", "0"),
        **pmu("cstate_core", 13, "event=0-63", {"c6-residency": "event=0x02"}, cpumask="0,2,4"),
        **pmu("uncore_clock", 14, "event=0-7", {"clockticks": "event=0xff"}, cpumask="0"),
        **boxes("uncore_cbox", 4, 15, f"{FREE} edge=18 inv=23 threshold=24-29", cpumask="0"),
        **boxes("uncore_arb", 2, 19, f"{FREE} edge=18 inv=23 cmask=24-28", cpumask="0"),
        **boxes("uncore_imc", 2, 21, "event=0-7 chmask=8-11 edge=18", cpumask="0"),
        **boxes("uncore_imc_free_running", 2, 23, FREE, data, cpumask="0"),
    }


def memory_events(clock, read, write):
    return {"clockticks": clock, "cas_count_read": (read, *MIB), "cas_count_write": (write, *MIB)}


def sapphire_rapids():
    imc = memory_events("event=0x01,umask=0x00", "event=0x05,umask=0xcf", "event=0x05,umask=0xf0")
    cha = f"{UNCORE} umask=8-15,32-63 tid_en=16 filter_tid=config1:0-9"
    iio = f"{UNCORE} thresh=24-35 ch_mask=36-47 fc_mask=48-50"
    dclk = {"dclk": "event=0xff,umask=0x10"}
    return {
        **intel(0x8F, 8, "Intel(R) Xeon(R) Platinum 8480+", 112),
        **pmu("cpu", 4, BIG_CORE, GOLDEN_COVE),
        **msr(10),
        **power(11, "pkg ram psys", "0,56"),
        **pmu("uncore_pcu", 12, UNCORE, cpumask="0,56"),
        **boxes("uncore_imc", 8, 20, WIDE, imc, cpumask="0,56"),
        **boxes("uncore_imc_free_running", 4, 28, FREE, dclk, cpumask="0,56"),
        **boxes("uncore_upi", 3, 32, WIDE, cpumask="0,56"),
        **boxes("uncore_iio", 2, 35, iio, cpumask="0,56"),
        **boxes("uncore_cha", 12, 40, cha, cpumask="0,56"),
    }


def skylake_x():
    imc = memory_events("event=0x00,umask=0x00", "event=0x04,umask=0x03", "event=0x04,umask=0x0c")
    cha = f"{UNCORE} tid_en=19 filter_tid=config1:0-8 filter_state=config1:17-26"
    events = {**GENERIC, "topdown-total-slots": ("event=0x3c,umask=0x0,any=1", "2")}
    return {
        **intel(0x55, 4, "Intel(R) Xeon(R) Gold 6130 CPU @ 2.10GHz", 32),
        "proc/sys/kernel/nmi_watchdog": 1,
        **pmu("cpu", 4, f"{BIG_CORE} any=21 in_tx=32 in_tx_cp=33", events),
        **msr(10),
        **power(11, "pkg ram", "0,16"),
        **pmu("uncore_pcu", 12, f"{UNCORE} occ_invert=30 occ_edge_det=31", cpumask="0,16"),
        **pmu("uncore_ubox", 13, f"{UNCORE} thresh=24-28", cpumask="0,16"),
        **boxes("uncore_imc", 6, 20, UNCORE, imc, cpumask="0,16"),
        **boxes("uncore_upi", 2, 26, f"{UNCORE} umask=8-15,32-43,45-55", cpumask="0,16"),
        **boxes("uncore_cha", 8, 30, cha, cpumask="0,16"),
    }


def zen4():
    events = {"cpu-cycles": "event=0x76", "instructions": "event=0xc0"}
    events["ref-cycles"] = "event=0x120,umask=0x01"
    l3 = f"{FREE} coreid=42-44 enallslices=46 enallcores=47 sliceid=48-50 threadmask=56-57"
    return {
        **x86("AuthenticAMD", 25, 0x11, 1, "AMD EPYC 9124 16-Core Processor", 32),
        **pmu("cpu", 4, "event=0-7,32-35 umask=8-15 edge=18 inv=23 cmask=24-31", events),
        **msr(10),
        **power(11, "pkg", "0"),
        **pmu("amd_l3", 12, l3, cpumask="0,4,8,12"),
        **pmu("amd_df", 13, "event=0-7,32-37 umask=8-15,24-27", cpumask="0"),
        **pmu("ibs_op", 14, "cnt_ctl=19 l3missonly=16"),
        **boxes("amd_umc", 4, 20, "event=0-7 rdwrmask=8-9", cpumask="0"),
    }


def big_little():
    return {
        **arm(*[0x412FD050] * 4, *[0x414FD0B0] * 4),
        **pmu("armv8_cortex_a55", 8, PMUV3, ARM_EVENTS, cpus="0-3"),
        **pmu("armv8_cortex_a76", 9, PMUV3, ARM_EVENTS, cpus="4-7"),
        **pmu("arm_dsu_0", 10, "event=0-31", {"cycles": "event=0x11"}, cpumask="0"),
    }


RISCV = "hart\t\t: 1\nuarch\t\t: sifive,u74-mc\nmvendorid\t: 0x489\nmarchid\t\t: 0x8000000000000007"
ITANIUM = "vendor     : GenuineIntel\narch       : IA-64\nfamily     : 32\nrevision   : 7"
SPARC = (
    "cpu\t\t: UltraSparc T2 (Niagara2)\nfpu\t\t: UltraSparc T2 integrated FPU\npmu\t\t: niagara2"
)
MIPS = "system type\t\t: Broadcom BCM4716\nprocessor\t\t: 0\ncpu model\t\t: MIPS 74Kc V4.0"

MACHINES = {
    "alder-lake": alder_lake,
    "sapphire-rapids": sapphire_rapids,
    "skylake-x": skylake_x,
    "zen4": zen4,
    "big-little": big_little,
    "cortex-a57": lambda: arm(*[0x411FD070] * 2) | pmu("armv8_pmuv3", 8, PMUV3, cpus="0-1"),
    "guest": lambda: intel(0x55, 7, smt=0, flags="fpu hypervisor") | msr(6),
    "power9": lambda: powerpc("POWER9, altivec supported", 0x004E1202),
    "torrent": lambda: powerpc("POWER7", 0x003F0201) | {"proc/device-tree/hfi-iohub@3/name": "hfi"},
    "z16": lambda: s390(3931, "3.7"),
    "niagara2": lambda: linux(SPARC, 8) | pmu("cpu", 4),
    "mips-74k": lambda: linux(MIPS, 1) | pmu("cpu", 4),
    "sifive-u74": lambda: linux(lambda cpu: f"{RISCV}\nmimpid\t\t: 0x4210427", 4) | pmu("cpu", 4),
    "montecito": lambda: linux(lambda cpu: ITANIUM, 2),
}


def write(files, root):
    """Writes a machine into the folder `root`, and returns that."""
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return root


@functools.cache
def folder(name):
    """The machine in a temporary folder, which lasts as long as the process. Do not change it."""
    root = pathlib.Path(tempfile.mkdtemp(prefix=f"pmukit-{name}-"))
    atexit.register(shutil.rmtree, root)
    root.chmod(0o755)
    return write(MACHINES[name](), root)


if __name__ == "__main__":
    for machine, describe in MACHINES.items():
        write(describe(), pathlib.Path(sys.argv[1]) / machine)
