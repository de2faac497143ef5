"""The ABI: one program on libpfm4 and on our library, and the environment variables."""

import pathlib
import re
import sys

import machines
import pytest
from pfm4_walk import CORE, OS_GENERIC, PROGRAMS, UNCORE, present, walk
from support import BUILD, FOREIGN, ROOT, run

HERE = pathlib.Path(__file__).parent
LIBRARY = BUILD / "lib" / "libpfm.so.4"
SKX = {"LIBPFM_FORCE_PMU": "skx"}


def ask(*arguments, **env):
    result = run(sys.executable, "-S", HERE / "ask.py", LIBRARY, *arguments, env=FOREIGN | env)
    return result.stdout.split(), result.stderr


def test_a_program_built_for_libpfm4_cannot_tell_the_difference(tmp_path):
    program = tmp_path / "interface"
    if run("cc", HERE / "interface.c", "-o", program, "-lpfm").returncode:
        pytest.skip("needs libpfm4-dev")
    theirs = run(program, env=SKX)
    assert theirs.returncode == 0 and len(theirs.stdout.splitlines()) > 100
    assert str(LIBRARY) in run("ldd", program, env={"LD_LIBRARY_PATH": BUILD / "lib"}).stdout
    assert run(program, env=SKX | FOREIGN).stdout == theirs.stdout
    assert run(PROGRAMS / "pfm4_interface", env=SKX).stdout == theirs.stdout


def test_calls_that_libpfm4_lacks_or_does_not_survive():
    result = run(PROGRAMS / "pfm4_edges", env=SKX)
    assert result.returncode == 0, result.stdout + result.stderr


def test_it_exports_the_interface_alone_and_opens_no_counter():
    symbols = run("nm", "-D", LIBRARY).stdout
    exported = re.findall(r" T (\S+)", symbols)
    assert len(exported) == 14 and all(re.fullmatch(r"pfm_\w+", name) for name in exported)
    assert not re.search(r" U (syscall|ioctl)\b", symbols)


def examples():
    lines = (ROOT / "tests" / "conformance" / "pfm4-differences.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("row", examples(), ids=lambda row: row[-1].split(" => ")[0])
def test_each_difference_gives_our_value(row, tmp_path):
    question, answer = (part.split() for part in row[3].split(" => "))
    assert re.search(row[1], question[-1], re.IGNORECASE)
    uncore = machines.pmu("uncore_cbox_0", 20) | machines.pmu("uncore_upi_0", 21)
    host = machines.write(machines.intel(0x3F) | uncore, tmp_path)
    words, _ = ask(*question, LIBPFM_FORCE_PMU=question[-1].split("::")[0], PMUKIT_HOST=host)
    for word in answer:
        assert word[1:] not in words if word.startswith("-") else word in words


def test_an_exact_forced_name_wins_and_an_ambiguous_prefix_lists_the_choices():
    assert list(present(LIBPFM_FORCE_PMU="snb,ignored")) == ["snb"]
    assert list(present(LIBPFM_FORCE_PMU="amd64_fam16")) == ["amd64_fam16h"]
    words, message = ask("CPU_CLK_UNHALTED", LIBPFM_FORCE_PMU="amd64")
    assert not words and "amd64_fam16h" in message and "pfm_initialize failed" in message


def test_an_absent_pmu_encodes_only_on_request():
    assert ask("snb::INST_RETIRED", **SKX)[0] == ["!NOTFOUND"]
    assert ask("snb::INST_RETIRED", LIBPFM_ENCODE_INACTIVE=1, **SKX)[0][0] == "0x5300c0"


def test_an_event_whose_pmu_the_kernel_lacks_is_found_but_not_supported():
    machine = {"PMUKIT_CPUID": "GenuineIntel-6-55-4", "LIBPFM_ENCODE_INACTIVE": 1}
    machine["PMUKIT_HOST"] = machines.folder("guest")
    assert ask("skx_unc_imc0::UNC_M_CAS_COUNT:RD", **machine)[0][0] == "0x304"
    assert ask("perf", "skx_unc_imc0::UNC_M_CAS_COUNT:RD", **machine)[0] == ["!NOTSUPP"]


def test_disabled_pmus_are_absent():
    skylake = {"PMUKIT_CPUID": "GenuineIntel-6-55-4"}
    assert {"skx", "skx_unc_imc0", "rapl"} <= set(present(**skylake))
    left = present(LIBPFM_DISABLED_PMUS="_unc_,rapl", **skylake)
    assert set(left) == {"skx", "ix86arch", "perf", "perf_raw"}


def test_verbose_says_why_and_where():
    assert ask("L2_RQSTS:MIS", **SKX)[1] == ""
    assert "did you mean MISS?" in ask("L2_RQSTS:MIS", LIBPFM_VERBOSE=1, **SKX)[1]
    words, message = ask("BACLEARS", LIBPFM_DEBUG=1, LIBPFM_DEBUG_STDOUT=1, **SKX)
    assert "[PERFEVTSEL=0x5301e6" in words and not message


def test_another_cpuinfo_can_be_named(tmp_path):
    cpuinfo = tmp_path / "cpuinfo"
    cpuinfo.write_text(machines.arm(0x410FD0C0)["proc/cpuinfo"])
    host = machines.folder("cortex-a57")
    assert "arm_n1" in present(LIBPFM_PROC_CPUINFO=cpuinfo, PMUKIT_HOST=host)


@pytest.mark.parametrize(
    ("cpuid", "name"),
    [
        ("GenuineIntel-6-55-4", "skx"),
        ("GenuineIntel-6-8C-1", "icl"),
        ("GenuineIntel-6-97-2", "adl_glc"),
        ("GenuineIntel-6-CF-2", "emr"),
        ("GenuineIntel-6-AA-4", None),
        ("GenuineIntel-6-F0-0", "intel_arch"),
        ("AuthenticAMD-6-8-1", "amd64_k7"),
        ("AuthenticAMD-23-1-1", "amd64_fam17h_zen1"),
        ("AuthenticAMD-26-44-0", "amd64_fam1ah_zen5"),
        ("AuthenticAMD-48-1-0", "amd64_arch"),
        ("IBM,3931,3.7", "cpum_cf"),
        ("IBM,8561,3.6", "cpum_cf"),
        ("pvr:0x00990200", "perf_raw"),
        ("CentaurHauls-7-3B", "perf_raw"),
    ],
)
def test_one_core_pmu_is_present_once_under_an_id_that_old_programs_reach(cpuid, name):
    pmus = [pmu for pmu in walk(PMUKIT_CPUID=cpuid) if pmu.present]
    (core,) = [pmu for pmu in pmus if pmu.type == CORE and pmu.name != "ix86arch"]
    assert core.id < 517 and core.name == (name or core.name)
    assert len({pmu.name for pmu in pmus}) == len(pmus)


def test_ix86arch_has_the_events_that_cpuid_reports(tmp_path):
    host = machines.write(machines.denying_intel(), tmp_path)
    (pmu,) = [it for it in walk("events", PMUKIT_HOST=host) if it.name == "ix86arch"]
    kept = "UNHALTED_REFERENCE_CYCLES LLC_REFERENCES LLC_MISSES BRANCH_INSTRUCTIONS_RETIRED"
    assert list(pmu.events) == kept.split() and not pmu.stuck
    assert ask("UNHALTED_CORE_CYCLES", PMUKIT_HOST=host)[0] == ["!NOTFOUND"]


def test_system_z_excludes_the_kernel_only_if_the_string_says_so():
    z16 = {"PMUKIT_HOST": machines.folder("z16")}
    words, _ = ask("perf", "L1I_DIR_WRITES", ASK_LEVELS=8, **z16)
    assert "config=0x2" in words and "exclude_kernel" not in words
    assert "exclude_kernel" in ask("perf", "INSTRUCTIONS:u", **z16)[0]


def test_a_damaged_pack_is_reported_unasked_and_an_unknown_cpu_is_not(tmp_path):
    (tmp_path / "cpu.pack").write_text("not a pack")
    words, message = ask("perf::CYCLES", PMUKIT_DATA=tmp_path, PMUKIT_CPUID="GenuineIntel-6-F0-0")
    assert words[0] == "0x0"
    (line,) = message.splitlines()
    assert line.startswith("libpfm: skipped") and "cpu.pack" in line


def test_the_walk_has_the_pmus_that_only_the_kernel_describes(tmp_path):
    states = machines.pmu("cstate_core", 90, "event=0-63", {"c6": "event=0x02"}, cpumask="0")
    host = {"PMUKIT_HOST": machines.write(machines.skylake_x() | states, tmp_path)}
    pmus = {pmu.name: pmu for pmu in walk("events", **host) if pmu.present}
    assert pmus["msr"].type == OS_GENERIC and pmus["cstate_core"].type == UNCORE
    assert {"u*", "k*", "h*", "cpu=*"} <= set(pmus["cstate_core"].events["C6"][3])
    assert not pmus["msr"].stuck and not pmus["cstate_core"].stuck
    assert not {"cpu", "power", "uncore_pcu"} & set(pmus)  # models stand for these
    assert "msr" not in present(LIBPFM_DISABLED_PMUS="msr", **host)


def test_a_model_that_the_walk_has_no_room_for_is_left_out_whole_and_still_encodes(tmp_path):
    few = present(PMUKIT_HOST=machines.folder("sapphire-rapids"))
    assert {"spr_unc_iio0", "spr_unc_iio1", "spr_unc_pcu"} <= set(few)
    more = machines.boxes("uncore_cha", 60, 100) | machines.boxes("uncore_iio", 12, 200)
    host = machines.write(machines.sapphire_rapids() | more, tmp_path)
    many = present(PMUKIT_HOST=host)
    assert "spr_unc_pcu" in many and not [name for name in many if "iio" in name]
    words, _ = ask("perf", "spr_unc_iio11::UNC_IIO_CLOCKTICKS", PMUKIT_HOST=host)
    assert "config=0x1" in words


def test_a_hybrids_small_cores_are_generic_and_reachable():
    atom = present(PMUKIT_HOST=machines.folder("alder-lake"))["adl_grt"]
    assert atom.type == OS_GENERIC and "E-Core" in atom.description and atom.id < 517


def test_the_examples_show_and_encode():
    shown = run(BUILD / "examples" / "showevtinfo", "longest_lat_cache", env=SKX).stdout
    assert "Name     : LONGEST_LAT_CACHE\n" in shown and "Code     : 0x2e\n" in shown
    assert re.search(r"Umask-\d+ : 0x41 : PMU : \[MISS\] : \w", shown)
    assert re.search(r"\[c\] : .* \[0-255\] \(integer\)", shown)
    assert "skx::BACLEARS:ANY\n" in run(BUILD / "examples" / "showevtinfo", "-L", env=SKX).stdout
    checked = run(BUILD / "examples" / "check_events", "INST_RETIRED:u", "NO_SUCH", env=SKX)
    assert "Codes          : 0x5100c0\n" in checked.stdout
    assert checked.returncode == 1 and "NO_SUCH: event not found" in checked.stderr
