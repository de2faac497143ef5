"""Machines to replay, each a map from a path to the text of that file."""

import atexit
import functools
import pathlib
import shutil
import sys
import tempfile

from hosts import compact

DEVICES = "sys/bus/event_source/devices"
TRACING = "sys/kernel/tracing/events"

FREE = "event=0-7 umask=8-15"
UNCORE = f"{FREE} edge=18 inv=23 thresh=24-31"
PMUV3 = "event=0-15 long=config1:0 rdpmc=config1:1 threshold=config1:5-16"

MIB = ("6.103515625e-5", "MiB")
ARM_EVENTS = {
    "cpu_cycles": "event=0x0011",
    "inst_retired": "event=0x0008",
    "l1d_cache": "event=0x0004",
    "l1d_cache_refill": "event=0x0003",
    "br_mis_pred": "event=0x0010",
}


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


def recorded(cpu, name, type_, count=0, **files):
    """A PMU as Linux's driver described it on the rig, but for its type, CPUs and boxes."""
    theirs = compact.pmu_files(cpu, f"{name}_0" if count else name)
    theirs.pop("alias", None)
    return (
        boxes(name, count, type_, **theirs | files) if count else pmu(name, type_, **theirs | files)
    )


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
    like_rig = functools.partial(recorded, "adl")
    return {
        **intel(0x97, 2, "12th Gen Intel(R) Core(TM) i9-12900K", 24),
        **like_rig("cpu_core", 4, cpus="0-15"),
        **like_rig("cpu_atom", 10, cpus="16-23"),
        **msr(11),
        **like_rig("power", 12),
        **pmu("cstate_core", 13, "event=0-63", {"c6-residency": "event=0x02"}, cpumask="0,2,4"),
        **like_rig("uncore_clock", 14),
        **boxes("uncore_cbox", 4, 15, f"{FREE} edge=18 inv=23 threshold=24-29", cpumask="0"),
        **like_rig("uncore_arb", 19, 2),
        **like_rig("uncore_imc", 21, 2),
        **like_rig("uncore_imc_free_running", 23, 2),
    }


def sapphire_rapids():
    uncore = functools.partial(recorded, "spr", cpumask="0,56")
    return {
        **intel(0x8F, 8, "Intel(R) Xeon(R) Platinum 8480+", 112),
        **recorded("spr", "cpu", 4),
        **msr(10),
        **uncore("power", 11),
        **uncore("uncore_pcu", 12),
        **uncore("uncore_imc", 20, 8),
        **uncore("uncore_imc_free_running", 28, 4),
        **uncore("uncore_upi", 32, 3),
        **uncore("uncore_iio", 35, 2),
        **uncore("uncore_cha", 40, 12),
    }


def skylake_x():
    uncore = functools.partial(recorded, "skx", cpumask="0,16")
    return {
        **intel(0x55, 4, "Intel(R) Xeon(R) Gold 6130 CPU @ 2.10GHz", 32),
        "proc/sys/kernel/nmi_watchdog": 1,
        **recorded("skx", "cpu", 4),
        **msr(10),
        **uncore("power", 11),
        **uncore("uncore_pcu", 12),
        **uncore("uncore_ubox", 13),
        **uncore("uncore_imc", 20, 6),
        **uncore("uncore_upi", 26, 2),
        **uncore("uncore_cha", 30, 8),
    }


def zen4():
    like_rig = functools.partial(recorded, "zen4")
    return {
        **x86("AuthenticAMD", 25, 0x11, 1, "AMD EPYC 9124 16-Core Processor", 32),
        **like_rig("cpu", 4),
        **msr(10),
        **like_rig("power", 11),
        **like_rig("amd_l3", 12, cpumask="0,4,8,12"),
        **like_rig("amd_df", 13),
        **pmu("ibs_op", 14, "cnt_ctl=19 l3missonly=16"),
        **like_rig("amd_umc", 20, 4),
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
    is_whole_recording = name.startswith("rig-")
    return write(compact.load(name[4:]) if is_whole_recording else MACHINES[name](), root)


if __name__ == "__main__":
    for machine, describe in MACHINES.items():
        write(describe(), pathlib.Path(sys.argv[1]) / machine)
