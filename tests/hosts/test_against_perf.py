"""Our perf_event_attr against the one that `perf stat -vv` shows for the same string."""

import functools
import json
import os
import re
import shlex
import shutil

import pytest
from hosts import machines
from support import BUILD, run

pytestmark = pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")

FIELDS = """type config config1 config2 bp_type precise_ip pinned exclusive exclude_user
    exclude_kernel exclude_hv exclude_idle exclude_host exclude_guest""".split()
DEVICES = "/sys/bus/event_source/devices"
TRACEFS = "/sys/kernel/tracing"


def number(value):
    return int(value, 16) if isinstance(value, str) else int(value)


class Machine:
    """Runs commands in a mount namespace of their own, after `mount ARGUMENTS`."""

    def __init__(self, mount=None, cpuid=None):
        flags = "-m" if os.geteuid() == 0 else "-Urm"
        script = f'mount {shlex.join(map(str, mount))} && exec "$@"' if mount else None
        self.prefix = ["unshare", flags, "sh", "-c", script, "sh"] if mount else []
        self.options = ["--cpuid", cpuid] if cpuid else []
        if mount and run(*self.prefix, "true").returncode:
            pytest.skip(f"cannot mount {mount[-1]} in a namespace")

    def encode(self, event):
        result = run(*self.prefix, BUILD / "bin/pmukit", "encode", "--json", *self.options, event)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def perfs(self, event):
        """The attrs that perf tries first. Later ones are its retreats from a refusal."""
        output = run(*self.prefix, "perf", "stat", "-vv", "-e", event, "true").stderr
        if "Access to performance monitoring" in output or "trying to fall back" in output:
            pytest.skip("perf may not count the kernel here")
        attrs = {}
        for block in re.findall(r"^perf_event_attr:\n(.*?)^-----", output, re.M | re.S):
            values = dict(re.findall(r"(\w+)(?: \})? +(0x[0-9a-f]+|\d+)\b.*$", block, re.M))
            attr = {key: int(values.get(key, "0"), 0) for key in FIELDS}
            attrs.setdefault((attr["type"], attr["config"]), attr)
        assert attrs, output
        return [attrs[key] for key in sorted(attrs)]

    def check(self, event, spelling=None, ignored=()):
        encodings = [it["perf"] for it in self.encode(event)]
        ours = [{key: number(it[key]) for key in FIELDS} for it in encodings]
        ours.sort(key=lambda it: (it["type"], it["config"]))
        theirs = self.perfs(spelling or event)
        for attr in ours + theirs:
            for key in (*ignored, *(() if excludes_guests() else ("exclude_guest",))):
                attr.pop(key, None)
        assert ours == theirs


@functools.cache
def excludes_guests():
    """perf stopped doing so by default in 6.13."""
    return Machine().perfs("task-clock")[0]["exclude_guest"]


def faked(name, cpuid=None):
    return Machine(("--bind", machines.folder(name) / machines.DEVICES, DEVICES), cpuid=cpuid)


@pytest.mark.parametrize(
    "event",
    """task-clock task-clock:u cs:k faults:uk dummy cycles cycles:u cycles:k cycles:uk cycles:h
    cycles:pp cycles:kpp cycles:G cycles:H cycles:uG cycles:I cycles:D cycles:e branches:ukh
    L1-dcache-load-misses:u l1d-loads LLC-store-miss dTLB r1a8 r1a8:up software/config=3/
    cycles/name=x/u mem:0x1000 mem:0x1000/8:w mem:4096:x mem:0x1000/4:rw:u""".split(),
)
def test_this_machine(event):
    Machine().check(event)


@pytest.mark.parametrize("event", ["msr/tsc/", "tsc", "msr/event=0/"])
def test_the_time_stamp_counter(event):
    if not os.path.exists(f"{DEVICES}/msr/events/tsc"):
        pytest.skip("needs the msr PMU")
    # The kernel refuses exclude_guest here, and perf tries again without it.
    Machine().check(event, ignored=["exclude_guest"])


@pytest.mark.parametrize(
    "event", ["syscalls:sys_enter_write", "sched:sched_switch:k", "sched:sched_wak*:u"]
)
def test_tracepoints(event):
    mounted = os.path.exists(f"{TRACEFS}/events")
    Machine(None if mounted else ("-t", "tracefs", "nodev", TRACEFS)).check(event)


@pytest.mark.parametrize(
    "machine, event",
    [
        ("skylake-x", "cpu/event=0xc0,umask=1/u"),
        ("skylake-x", "cpu/event=0xc0,inv,cmask=010/k"),
        ("skylake-x", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/"),
        ("skylake-x", "cpu/event=2, config=0x100,name=x/pp"),
        ("skylake-x", "cpu/cache-misses,umask=2/"),
        ("skylake-x", "cpu/event=instructions/"),
        ("skylake-x", "cpu/r1a8/G"),
        ("zen4", "cpu/event=0x1a0,umask=3/"),
        ("zen4", "cpu/ref-cycles/"),
        ("alder-lake", "cycles:u"),
        ("alder-lake", "r1a8"),
        ("alder-lake", "slots"),
        ("alder-lake", "topdown-retiring"),
        ("alder-lake", "cpu_atom/instructions/"),
        ("alder-lake", "cpu_atom/cycles/"),
        ("alder-lake", "cpu_atom/mem-loads/pp"),
        ("big-little", "armv8_cortex_a76/inst_retired,long/u"),
    ],
)
def test_core_pmus_in_a_mounted_sysfs(machine, event):
    faked(machine).check(event)


@pytest.mark.parametrize(
    "event",
    """uncore_imc/cas_count_read/ imc_1/cas_count_write/ cas_count_read power/energy-pkg/
    uncore_upi_0/event=2,umask=0x1ff0f/ uncore_cha/event=0x34,filter_state=0xf1/""".split(),
)
def test_uncore_pmus_in_a_mounted_sysfs(event):
    faked("skylake-x").check(event, ignored=["exclude_guest"])


@pytest.mark.parametrize(
    "event",
    """cycles cycles:k CYCLES:mg LLC-STORE-MISSES:u PERF_COUNT_SW_PAGE_FAULTS_MIN:u r1a8:u:pinned
    mem:0x40/2:w:u L2_RQSTS:MISS:u UOPS_ISSUED:STALL_CYCLES:precise=2 cpu/event=0x3c,any/
    OFFCORE_RESPONSE_0:DMND_DATA_RD MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=9:k
    skx_unc_imc2::UNC_M_CAS_COUNT:RD RAPL_ENERGY_PKG msr::aperf""".split(),
)
def test_perf_reads_our_string_for_it_as_the_same_event(event):
    machine = faked("skylake-x", "GenuineIntel-6-55-4")
    (encoding,) = machine.encode(event)
    on_cpu = encoding["perf"]["kernel_pmu"] in (None, "cpu")
    ignored = ["exclude_hv"] * (encoding["pmu"] == "skx") + ["exclude_guest"] * (not on_cpu)
    machine.check(event, encoding["perf"]["string"], ignored)
