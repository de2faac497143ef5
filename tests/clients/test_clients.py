"""Debian's unmodified programs, with our libpfm.so.4 in place of libpfm4's."""

import os
import pathlib
import re
import shutil

import pytest
from support import ASAN_RUNTIME, BUILD, FOREIGN, run

# Where PCP's packages are installed or unpacked. Installing them needs systemd.
PCP = pathlib.Path(os.environ.get("PCP_ROOT", "/"))
SKX = {"LIBPFM_FORCE_PMU": "skx"}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def native_names(**env):
    """Each event, and each event with each of its unit masks and modifiers."""
    names, event = set(), None
    for line in run("papi_native_avail", env=env).stdout.splitlines():
        if found := re.match(r"\| (\S+)", line):
            event = found[1]
            names.add(event)
        elif found := re.match(r"\|     (:\S+)", line):
            names.add(event + found[1])
    return names


@needs("papi_native_avail")
def test_papi_loses_no_name():
    theirs = native_names(**SKX)
    assert len(theirs) > 1000
    assert theirs - native_names(**SKX, **FOREIGN) == set()


@needs("papi_command_line")
@pytest.mark.parametrize("machine", [{}, {"PMUKIT_CPUID": "pvr:0x00990200"}])
def test_papi_counts(machine):
    output = run("papi_command_line", "perf::TASK-CLOCK", env=FOREIGN | machine).stdout
    assert re.search(r"^perf::TASK-CLOCK : \s*[1-9]\d+", output, re.M), output


@needs("papi_component_avail")
@pytest.mark.parametrize(
    ("cpuid", "pmu"),
    [
        ("GenuineIntel-6-97-2", "adl_grt"),
        ("GenuineIntel-6-F0-0", "intel_arch"),
        ("GenuineIntel-6-CF-2", "emr"),
        ("AuthenticAMD-26-44-0", "amd64_fam1ah_zen5"),
    ],
)
def test_papi_stays_enabled(cpuid, pmu):
    output = run("papi_component_avail", env=FOREIGN | {"PMUKIT_CPUID": cpuid}).stdout
    active = output.partition("Active components:")[2]
    assert re.search(rf"Name: +perf_event .*\n.*\n.*PMUs supported:.*\b{pmu}\b", active), output


@needs("papi_command_line")
@pytest.mark.skipif(
    os.geteuid() != 0 or not os.path.exists("/sys/bus/event_source/devices/msr/events/tsc"),
    reason="needs the kernel's msr PMU, and root",
)
def test_papi_counts_on_a_pmu_that_only_the_kernel_describes():
    output = run("papi_command_line", "msr::tsc:u=1:k=1:h=1", env=FOREIGN).stdout
    assert re.search(r"^msr::tsc\S* : \s*[1-9]\d+", output, re.M), output


@needs("papi_component_avail")
@pytest.mark.parametrize(
    ("cpuid", "pmus"),
    [
        ("GenuineIntel-6-6A-6", "rapl icx_unc_imc11 icx_unc_upi3 icx_unc_cha39"),
        ("GenuineIntel-6-8F-8", "rapl spr_unc_imc11 spr_unc_upi3 spr_unc_cha0"),
        ("GenuineIntel-6-AD-1", "rapl gnr_unc_imc11 gnr_unc_upi0 gnr_unc_iio0"),
    ],
)
def test_a_big_uncore_does_not_overflow_papi(cpuid, pmus):
    result = run("papi_component_avail", env=FOREIGN | {"PMUKIT_CPUID": cpuid})
    assert set(pmus.split()) <= set(re.findall(r"\w+", result.stdout))
    assert "num_mpx_cntrs" not in result.stderr


@needs("llvm-exegesis-14")
@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="its preload cannot go before the sanitizer's")
def test_exegesis_asks_for_the_right_configs(tmp_path):
    preload = {"LD_PRELOAD": BUILD / "tests" / "clients" / "liblog_open.so", "TMPDIR": tmp_path}
    options = ["-mode=uops", "-mcpu=skylake-avx512", "-opcode-name=ADD64rr"]
    result = run("llvm-exegesis-14", *options, env=SKX | FOREIGN | preload)
    asked = re.findall(r"raw config (\w+)", result.stderr)
    assert asked == "1a1 2a1 4a1 8a1 10a1 20a1 40a1 80a1 10e".split()


@needs(PCP / "usr/bin/dbpmda")
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to count on every CPU")
def test_pcp_counts(tmp_path):
    (tmp_path / "perfevent").mkdir()
    (tmp_path / "perfevent" / "perfevent.conf").write_text("[perf]\nperf::CPU-CLOCK\n")
    (tmp_path / "names").write_text("root {\n perfevent 127:*:*\n}\n")
    agent = PCP / "usr/lib/pcp/pmdas/perfevent/pmdaperfevent"
    value = "perfevent.hwcounters.perf__CPU_CLOCK.value"
    commands = f"open pipe {agent} -U root -d 127 -l {tmp_path}/log\n"
    commands += f"traverse perfevent.hwcounters\nfetch {value}\nwait 1\nfetch {value}\n"
    env = FOREIGN | {
        "LD_LIBRARY_PATH": f"{BUILD / 'lib'}:{PCP / 'usr/lib'}",
        "PCP_CONF": PCP / "etc/pcp.conf",
        "PCP_BINADM_DIR": PCP / "usr/lib/pcp/bin",
        "PCP_PMDAS_DIR": tmp_path,
        "PCP_VAR_DIR": tmp_path,
    }
    result = run(PCP / "usr/bin/dbpmda", "-f", "-n", tmp_path / "names", input=commands, env=env)
    counts = [int(count) for count in re.findall(r"inst \[0 .*value (\d+)", result.stdout)]
    assert counts and counts[-1] > 500_000_000, result.stdout + result.stderr
    assert "ALIGNMENT-FAULTS" in (tmp_path / "log").read_text()  # which only our library has


@needs("papi_native_avail")
def test_papi_can_tell_each_software_event_by_its_description():
    output = run("papi_native_avail", "--noqual", env=FOREIGN).stdout
    for name in ("PERF_COUNT_SW_TASK_CLOCK", "TASK-CLOCK", "CS", "FAULTS", "CGROUP-SWITCHES"):
        description = re.search(rf"\| perf::{name} +\|\n(.*?)\n-", output, re.S)[1]
        assert "PERF_COUNT_SW" in re.sub(r"[|\s]", "", description), name
