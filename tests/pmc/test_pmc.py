"""libpmc through a C program: its classes and names, its errors, and exact counts."""

import csv
import errno
import shlex
import subprocess

import pytest
from support import BUILD, SHARED, needs_shared, pmukit, pmukit_json, run

DRIVER = BUILD / "tests" / "pmc" / "pmc_driver"
pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="libpmc was not built")

K7, PENTIUM_III, XSCALE = "AuthenticAMD-6-8-1", "GenuineIntel-6-8-1", "0x69052000"
SKYLAKE = "GenuineIntel-6-5E-3"
GENERIC = 0x50000
# Name: a CPU of the class, its number, its counters and its events.
CLASSES = {
    "i80200": (XSCALE, 0x40000, 3, 22),
    "i586": ("GenuineIntel-5-2-5", 0x10000, 3, 38),
    "i686": (PENTIUM_III, 0x20000, 3, 119),
    "K7": (K7, 0x30000, 5, 74),
}


def calls(script, cpuid=None, driver=DRIVER):
    """The answers, with numbers as numbers and a failure as its errno's name."""
    result = run(driver, *shlex.split(script), env={"PMUKIT_CPUID": cpuid} if cpuid else {})
    assert (result.returncode, result.stderr) == (0, "")
    return [answer(line) for line in result.stdout.splitlines()]


def answer(line):
    if line.startswith("errno "):
        return errno.errorcode[int(line[6:])]
    return int(line) if line.lstrip("-").isdigit() else line


def listed(cpuid):
    rows = [line.split() for line in calls("list", cpuid)]
    assert all(name == named_by_id for name, _, named_by_id in rows)
    assert len({name for name, _, _ in rows}) == len(rows)
    return {name: int(value) for name, value, _ in rows}


def require(event):
    outcome = calls(f"configure 0 {event} 0")[0]
    if outcome in ("EACCES", "ENODEV"):
        pytest.skip(f"this machine cannot count {event}: {outcome}")


@pytest.mark.parametrize("name", CLASSES)
def test_class(name):
    cpuid, number, counters, events = CLASSES[name]
    assert calls("class counters", cpuid) == [number, counters]
    types = calls(" ".join(f"type {n}" for n in range(-1, counters + 1)), cpuid)
    assert types == ["ENODEV", number + 1] + [number + 2] * (counters - 1) + [-1]
    assert len(listed(cpuid)) == events
    assert calls(f"class-name {number} type-name {number + 1} type-name {number + 2}") == [
        name,
        f"{name} cycle counter",
        f"{name} performance counter",
    ]


@needs_shared
@pytest.mark.parametrize("name", CLASSES)
def test_names_and_numbers_are_netbsds(name):
    with open(SHARED / "facts" / "pmc" / "events.tsv") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["class"] == name]
    selects = [int(row["use_select"], 16) for row in rows]
    masks = [int(row["use_umask"].replace("-", "0"), 16) for row in rows]
    ids = {row["name"]: mask << 16 | select for row, select, mask in zip(rows, selects, masks)}
    assert listed(CLASSES[name][0]) == ids

    rest = {"i80200": 0, "i586": 0xC0}.get(name, 0x530000)
    for encoding, select, mask in zip(pmukit_json("encode", "--pmu", name, *ids), selects, masks):
        clocks = {0x100: 0xFE, 0x101: 0x1FE}
        assert int(encoding["codes"][0], 16) == rest | mask << 8 | clocks.get(select, select)


def registers(*arguments):
    (only_pass,) = pmukit_json("plan", *arguments)["passes"]
    return [{it["name"]: int(it["value"], 16) for it in event["registers"]} for event in only_pass]


def test_plan_joins_events_in_one_control_register():
    assert registers("--pmu", "i586", "ins-executed:u", "branch:k")[0] == {"CESR": 0x520096}
    xscale = registers("--pmu", "i80200", "dcache-miss", "itlb-miss", "clock-div-64")
    assert xscale == [{"PMNC": 0x30B009}] * 3


@pytest.mark.parametrize("model, address", [("k7", 0xC0010000), ("i686", 0x186)])
def test_plan_names_the_event_select(model, address):
    (event,) = pmukit_json("plan", "--pmu", model, "ins-retired")["passes"][0]
    select = event["registers"][0]
    assert (int(select["address"], 16), select["value"]) == (address, "0x5300c0")


def test_plan_shares_counters_with_the_cpus_own_names():
    def passes(cpuid, *events):
        return len(pmukit_json("plan", "--cpuid", cpuid, *events)["passes"])

    four = ["ins-retired", "ops-retired", "l1cache-miss", "branch-retired"]
    assert passes(K7, *four) == 1
    assert passes(K7, *four, "CPU_CLK_UNHALTED") == 2
    assert passes(PENTIUM_III, "fpu-flops", "fpu-mul") == 1
    assert passes(PENTIUM_III, "fpu-div", "fpu-mul") == 2


def test_a_cpu_has_only_its_part_of_the_class():
    assert pmukit("encode", "--cpuid", PENTIUM_III, "ins-pref-miss-t1").returncode == 0
    assert pmukit("encode", "--cpuid", "GenuineIntel-6-1-9", "ins-pref-miss-t1").returncode == 1
    assert calls("configure 1 ins-pref-miss-t1 0", "GenuineIntel-6-1-9") == ["ENODEV"]


@pytest.mark.parametrize(
    "script, expected",
    [
        ("configure 99 no-such-event 0", ["ESRCH"]),
        ("configure 1 INS-RETIRED 0 configure 1 page-faults 0", ["ESRCH"] * 2),
        ("configure 1 ins-retired:nonsense 0", ["ESRCH"]),
        ("configure 5 ins-retired 0 configure -1 ins-retired 0", ["EINVAL"] * 2),
        ("configure 0 ins-retired 0 configure 1 tsc 0", ["ENODEV"] * 2),
        ("configure 1 null 0 pass-null", ["EFAULT"] * 4),
        ("start 1 stop 1 start 5 stop -1", ["ENXIO"] * 4),
        ("value 5 accumulated -1 value 1", ["EINVAL", "EINVAL", 0]),
        ("class-name 7 type-name 0x30003 event-name 0x12345", ["ESRCH"] * 3),
        ("event-name 0x1f0042", ["l1cache-refill"]),
    ],
)
def test_errors(script, expected):
    assert calls(script, K7) == expected


def test_another_cpus_codes_are_not_counted():
    assert calls("configure 1 ins-retired 0 start 1", K7) == ["ENODEV", "ENXIO"]
    assert calls("configure 0 L2_RQSTS:MISS 0", SKYLAKE) == ["ENODEV"]


def test_a_bad_identity_is_a_failure_of_every_call():
    answers = calls("class counters configure 0 page-faults 0 list", "no such CPU")
    assert answers == [0, 0, "ENXIO", "ESRCH"]


@pytest.mark.parametrize(
    "cpuid, own", [(SKYLAKE, "L2_RQSTS:MISS"), ("0x414fd0c1", "L1D_CACHE_REFILL")]
)
def test_generic_class(cpuid, own):
    assert calls(f"class class-name {GENERIC} type 0", cpuid) == [GENERIC, "generic", GENERIC + 2]
    names = {name.lower() for name in listed(cpuid)}
    assert {own.lower(), "page-faults", "ins-retired", "l1cache-miss"} <= names
    assert "mmx-retire" not in names


def test_a_hybrid_lists_each_name_once():
    assert "INST_RETIRED:ANY_P" in listed("GenuineIntel-6-97-2")


@pytest.mark.parametrize("driver", [DRIVER, DRIVER.with_name("pmc_driver_static")])
def test_page_faults(driver):
    require("page-faults")
    # The first round brings the program's own pages in.
    one_round = "configure 0 page-faults 0 start 0 touch 300 stop 0 value 0 "
    assert calls(one_round * 2, driver=driver)[-1] == 300


@pytest.mark.parametrize(
    "script, expected",
    [
        ("hit 9 start 0 hit 5 value 0 hit 2 stop 0 hit 9 value 0", [0, 1005, 0, 1007]),
        ("value 0 accumulated 0", [1000, 1000]),
        ("start 0 start 0 hit 5 stop 0 stop 0", [0, "EINPROGRESS", 0, 0]),
        ("start 0 hit 5 stop 0 hit 9 start 0 hit 1 value 0", [0, 0, 0, 1006]),
        ("start 0 hit 5 configure 0 hits 7 hit 9 value 0 start 0 hit 1 value 0", [0, 0, 7, 0, 8]),
        ("start 0 hit 5 configure 0 nothing 0 hit 1 value 0", [0, "ESRCH", 1006]),
        ("start 0 thread 2 hit 40 hit 2 value 0 accumulated 0", [0, 1042, 1042]),
        ("start 0 hit 5 fork 2 hit 70 value 0 accumulated 0", [0, 1005, 1075]),
        ("start 0 hit 5 fork 6 hit 70 value 0 accumulated 0", [0, 1070, 1070]),
        ("start 0 fork 4 stop 0 hit 70 hit 5 value 0 accumulated 0", [0, 0, 1005, 1075]),
        ("fork 6 hit 70 start 0 value 0 accumulated 0", [0, 1000, 1000]),
    ],
)
def test_exact_counts(script, expected):
    require("hits")
    assert calls("configure 0 hits 1000 " + script) == [0, *expected]


def test_an_overflow_loads_the_reset_value():
    require("hits")
    reset = 2**64 - 10
    assert calls(f"configure 0 hits {reset} start 0 hit 25 value 0")[-1] == reset + 5


def test_programs_that_children_run_are_accumulated():
    require("page-faults")
    command = shlex.quote(f"{DRIVER} touch 5000")
    script = f"configure 0 page-faults 0 start 0 system {command} stop 0 value 0 accumulated 0"
    own, with_children = calls(script)[-2:]
    assert own < 5000 <= with_children - own


def test_exports_are_the_twelve_functions():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib" / "libpmc.so"])
    names = [line.split()[-1] for line in symbols.decode().splitlines()]
    assert len(names) == 12 and all(name.startswith("pmc_") for name in names)
