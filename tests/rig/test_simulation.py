"""The rig itself: a count is what its rules predict."""

import subprocess

import image
import pytest
import recording
from hosts import compact
from x86rig import obstacle, rate


def test_a_count_is_the_rate_times_the_ticks(boot):
    machine = boot("spr")
    report = machine.json("stat", "-e", "r1234:u,r1234:k", "--", "work", "0:3:4", "1:10")
    assert [row["count"] for row in report["events"]] == [n * rate("cpu", 0x1234) for n in (13, 4)]
    assert {counter.select & 0xFFFF for counter in machine.last()} == {0x1234}


def test_a_rate_can_be_dictated_and_an_ordinary_user_counts(boot):
    machine = boot("spr")
    machine.control("rate cpu c0 0 3000")
    report = machine.json("stat", "-e", "instructions", "--", "tick", 5, 7, as_user=True)
    assert report["events"][0]["count"] == 5 * 3000


def test_the_programs_see_the_simulated_cpuid(boot):
    machine = boot("spr")
    machine.output("pmukit host --record host")
    assert "0000000a 0: 08300805" in machine.output("cat host/cpuid")
    result = machine.shell("echo a; echo b >&2; exit 3")
    assert (result.returncode, result.stdout, result.stderr) == (3, "a\n", "b\n")


@pytest.mark.parametrize("model", ["adl", "zen4"])
def test_the_saved_recordings_are_what_the_drivers_export(boot, model):
    def pmus(files):
        return {path: text for path, text in files.items() if path.startswith(compact.DEVICES)}

    assert pmus(compact.load(model)) == pmus(recording.files_of(boot(model)))


@pytest.mark.skipif(bool(obstacle()), reason="the x86 rig cannot run here")
def test_only_a_real_cpuid_is_patched(tmp_path):
    # The first instruction has the bytes of CPUID in its operand.
    (tmp_path / "a.s").write_text(".globl _start\n_start: movl $0xa20f, %eax\ncpuid\n")
    subprocess.run("as a.s -o a.o && ld a.o -o a", shell=True, cwd=tmp_path, check=True)
    assert bytes.fromhex("b80fa20000 0f04") in image.trap_cpuid(tmp_path / "a")
