"""The libpfm4 examples and libpmc on the kernel's armv8_pmuv3 driver."""

import errno
import re

import pytest

EVENT = "INST_RETIRED:u"
SHORT, LONG = 1_000_000, 9_000_000
DIFFERENCE = 2 * (LONG - SHORT)
BUSY = f"errno {errno.EBUSY}"


def output(guest, *command, **how):
    result = guest.run(*command, **how)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def counts(guest, *command, **how):
    return [int(count) for count in re.findall(r"(?m)^ +(\d+) ", output(guest, *command, **how))]


def pmc(guest, script, **how):
    answers = output(guest, "pmc_driver_static", *script.split(), **how).splitlines()
    return [int(answer) if answer.isdigit() else answer for answer in answers]


def test_self_is_exact(guest):
    (short,), (long,) = (counts(guest, "self", "-n", rounds, EVENT) for rounds in (SHORT, LONG))
    assert long - short == DIFFERENCE


def test_self_scales_events_that_take_turns(guest):
    found = counts(guest, "self", "-n", 100_000_000, *[EVENT] * 12)
    assert found == [pytest.approx(200_000_000, rel=0.01)] * 12


def test_twenty_overflows_give_twenty_signals_and_samples(guest):
    arguments = ["-n", 10_250_000, "-p", 1_000_000, EVENT]
    assert counts(guest, "notify_self", *arguments)[1] == 20
    assert counts(guest, "self_smpl", *arguments)[1:] == [20, 0]


def test_an_ordinary_user_gets_exact_counts_at_user_level(guest):
    script = "configure 0 ins-retired 0 loop 0 {} value 0"
    assert pmc(guest, "configure 0 ins-retired 0", as_user=True) == [f"errno {errno.EACCES}"]
    with guest.setting("/proc/sys/kernel/perf_event_paranoid", 2):
        short, long = (pmc(guest, script.format(n), as_user=True)[-1] for n in (SHORT, LONG))
        assert "(user level only)" in output(guest, "self", "-n", 1, "INST_RETIRED", as_user=True)
    assert long - short == DIFFERENCE


@pytest.mark.parametrize("event", [EVENT, "ins-retired:u"])
def test_libpmc_is_exact(guest, event):
    script = f"configure 1 {event} 0 loop 1 {SHORT} value 1 "
    script += f"configure 1 {event} 500 loop 1 {LONG} value 1"
    *_, short, _, _, long = pmc(guest, script)
    assert long - 500 - short == DIFFERENCE


def test_libpmc_accumulates_a_child(guest):
    script = f"configure 0 {EVENT} 0 start 0 fork 5 stop 0 loop 0 {{}} stop 0 value 0 accumulated 0"
    (*_, own, short), (*_, long) = (pmc(guest, script.format(n)) for n in (SHORT, LONG))
    assert own < SHORT and long - short == pytest.approx(DIFFERENCE, abs=100)


def test_libpmc_keeps_every_counters_own_value_exact(guest):
    assert pmc(guest, "counters") == [6]
    script = "".join(f"configure {n} {EVENT} 0 " for n in range(6))
    script += "".join(f"start {n} " for n in range(5)) + "loop 5 {} "
    script += "".join(f"stop {n} " for n in range(5))
    script += "".join(f"value {n} " for n in range(6)) + "accumulated 5"
    short, long = (pmc(guest, script.format(rounds))[-7:] for rounds in (SHORT, LONG))
    assert [b - a for a, b in zip(short[:6], long[:6])] == [DIFFERENCE] * 6
    assert short[6] == long[6] == BUSY


def test_libpmc_sends_no_other_cpus_code_to_the_counters(guest):
    k7 = {"PMUKIT_CPUID": "AuthenticAMD-6-8-1"}
    assert pmc(guest, "configure 1 ins-retired 0", env=k7) == [f"errno {errno.ENODEV}"]
