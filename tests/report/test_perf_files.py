"""`pmukit report` on the forms in which people save the output of `perf stat`."""

import json
import random
import shutil

import pytest
from support import pmukit, run

SKX = ["--cpuid", "GenuineIntel-6-55-4"]
RATIO = "r = instructions / cycles"


def reports(text, *options):
    result = pmukit("report", "--json", *SKX, *options, "-", input=text)
    assert result.returncode == 0, result.stderr
    decoder, found, rest = json.JSONDecoder(), [], result.stdout
    while rest:
        report, end = decoder.raw_decode(rest)
        found.append(report)
        rest = rest[end:].strip()
    return found


def counts(text, *options):
    [report] = reports(text, *options)
    return {event["event"]: event["count"] for event in report["events"]}


def values(text, metrics, *options):
    found = reports(text, "-M", metrics, *options)
    return [metric["value"] for report in found for metric in report["metrics"]]


def refusal(text, *options):
    result = pmukit("report", *SKX, *options, "-", input=text)
    assert result.returncode == 1, result.stdout
    return result.stderr


def text_form(cycles, mark, indent=""):
    text = f"""# started on Mon Jan  1 00:00:00 2024

100 files copied

 Performance counter stats for 'make -j 2' (3 runs):

        1{mark}24 msec task-clock       #    0{mark}770 CPUs utilized    ( +-  6{mark}16% )
     {cycles}      cycles               #    2{mark}586 GHz      ( +-  0{mark}50% )  (58{mark}73%)
                                        #     17{mark}2 %  tma_retiring
             TopdownL1 (cpu_core)       #      nan %  tma_backend_bound
   <not supported>      branches
     <not counted>      instructions                      (0{mark}00%)

       0{mark}001610 +- 0{mark}000103 seconds time elapsed  ( +-  8{mark}44% )

Some events weren't counted. Try disabling the NMI watchdog:
\techo 0 > /proc/sys/kernel/nmi_watchdog
"""
    return "".join(indent + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    "cycles, mark, indent",
    [
        ("3207022", ".", ""),
        ("3,207,022", ".", "> "),
        ("3.207.022", ",", ""),
        ("3\u202f207\u202f022", ",", ""),
        ("3\u2019207\u2019022", ".", ""),
        ("32,07,022", ".", "> > "),
    ],
)
def test_text_in_each_locale(cycles, mark, indent):
    [report] = reports(text_form(cycles, mark, indent))
    rows = [(e["event"], e["state"], e["count"], e["unit"]) for e in report["events"]]
    assert rows == [
        ("task-clock", "counted", 1240000, "ns"),
        ("cycles", "counted", 3207022, ""),
        ("branches", "not supported", None, ""),
        ("instructions", "not counted", None, ""),
    ]
    row = report["events"][1]
    assert (row["counted_percent"], row["estimated"], row["runs"]) == (58.73, True, 3)
    assert row["ratio"] == {"value": pytest.approx(3207022 / 1240000), "unit": "GHz"}
    assert (report["elapsed_s"], report["target"]["name"]) == (0.00161, "make -j 2")


def test_old_text():
    text = "   1.240000   task-clock (msec)  #  0.5 CPUs utilized\n  5,000   cycles    [20.22%]\n"
    clock, cycles = reports(text)[0]["events"]
    assert (clock["count"], cycles["count"], cycles["counted_percent"]) == (1240000, 5000, 20.22)


def test_a_number_that_could_have_either_mark():
    row = "   2.909      cycles\n"
    assert ":1: 2.909 is ambiguous" in refusal(row)
    assert counts(row + "  1,002 seconds time elapsed\n") == {"cycles": 2909}
    assert counts(row + "  1.002 seconds time elapsed\n") == {"cycles": 2.909}
    assert counts(row, "--decimal", ",") == {"cycles": 2909}
    assert "both decimal marks" in refusal(row + "  1,5 msec a\n  1.5 msec b\n")


@pytest.mark.parametrize(
    "row",
    [
        "1.16,msec,task-clock,1160000,50.00,0.5,CPUs utilized",
        "1.16,msec,task-clock,0.69%,1160000,50.00,,",
        "1.160000,,task-clock,1160000,50.00",
        "1,16,msec,task-clock,1160000,50,00,0,5,CPUs utilized",
        "1,16,msec,task-clock,0,69%,1160000,50,00,,",
        "1,16;msec;task-clock;1160000;50,00;;",
        "1.16\tmsec\ttask-clock\t1160000\t50.00\t\t",
        "S0,2,1,16,msec,task-clock,1160000,50,00,,",
        "     1.000123456,CPU3,1,16,msec,task-clock,1160000,50,00,,",
        '{"counter-value" : "1.160000", "unit" : "msec", "event" : "task-clock", '
        '"event-runtime" : 1160000, "pcnt-running" : 50.00, "metric-value" : -nan, '
        '"metric-unit" : "(null)"}\n{"metric-value" : 1.5, "metric-unit" : "x"}',
        '{"counter-value" : "1,160000", "unit" : "msec", "event" : "task-clock", '
        '"event-runtime" : 1160000, "pcnt-running" : 50,00, "metric-value" : 0,5}',
    ],
)
def test_fields_and_objects(row):
    [event] = reports(f"a warning\n{row}\n")[0]["events"]
    keys = ["event", "count", "running_ns", "counted_percent"]
    assert [event[key] for key in keys] == ["task-clock", 1160000, 1160000, 50]


@pytest.mark.parametrize(
    "row, part, cgroup",
    [
        ("CPU0,7,,cycles,9,100.00,,", "CPU0", None),
        ("S268435456,2,7,,cycles,9,100.00,,", "S268435456", None),
        ("S0-D0-C1,1,7,,cycles,9,100.00,,", "S0-D0-C1", None),
        ("N0,2,7,,cycles,9,100.00,,", "N0", None),
        ("a,b c-12,7,,cycles,9,100.00,,", "a,b c-12", None),
        ("7,,cycles,user.slice,0.00%,9,100.00,,", "user.slice", "user.slice"),
        ("CPU1                7      cycles", "CPU1", None),
        ("S0-D0        2      7      cycles", "S0-D0", None),
        ("   Web Content-12   7      cycles", "Web Content-12", None),
        ("                    7      cycles       /", "/", "/"),
        ('{"cpu" : "3", "counter-value" : "7.000000", "event" : "cycles"}', "CPU3", None),
        ('{"socket" : "S1", "counter-value" : "7", "event" : "cycles"}', "S1", None),
    ],
)
def test_parts(row, part, cgroup):
    [event] = reports(row + "\n")[0]["events"]
    assert [event[key] for key in ("event", "count", "part", "cgroup")] == [
        "cycles",
        7,
        part,
        cgroup,
    ]


def test_an_event_with_terms_spreads_over_fields():
    assert counts("7,,cpu/event=0x3c,umask=0/u,9,100.00,,\n") == {"cpu/event=0x3c,umask=0/u": 7}


def intervals(*times):
    return "".join(f"{time:16.9f},1000,,cycles,9,100.00,,\n" for time in times)


def test_an_interval_lasts_from_the_one_before():
    rate = "r = cycles / duration_time"
    assert values(intervals(1, 2, 2.5), rate) == [1000, 1000, 2000]
    assert values(intervals(1, 1.25), rate) == [1000, 4000]
    assert values(intervals(50, 51, 52), rate) == [None, 1000, 1000]


def test_added_runs_are_reports_of_their_own():
    one = "# started on Mon\n\n{},,instructions,9,100.00,,\n10,,cycles,9,100.00,,\n"
    assert values(one.format(10) + one.format(30), RATIO) == [1, 3]
    [metric] = reports(one.format(10) + one.format(30), "--merge", "-M", RATIO)[0]["metrics"]
    assert (metric["least"], metric["value"], metric["most"]) == (1, 2, 3)


def rows(**named):
    return "".join(f"{count},,{name},9,100.00,,\n" for name, count in named.items())


def test_privilege_levels_are_never_mixed():
    assert values(rows(**{"instructions:u": 6, "cycles": 2}), RATIO) == [None]
    [report] = reports(rows(**{"cycles:k": 1, "instructions:u": 6, "cycles:u": 2}), "-M", RATIO)
    assert (report["metrics"][0]["value"], report["metrics"][0]["user_only"]) == (3, True)


def test_core_types_are_never_added():
    named = {"cpu_atom/cycles/": 10, "cpu_core/cycles/": 20}
    named |= {"cpu_core/instructions/": 60, "cpu_atom/instructions/": 10}
    [report] = reports(rows(**named), "--cpuid", "GenuineIntel-6-97", "-M", "ipc")
    assert {m["pmu"]: m["value"] for m in report["metrics"]} == {"adl_glc": 3, "adl_grt": 1}
    assert [event["ratio"]["value"] for event in report["events"][2:]] == [3, 1]


def test_a_scaled_row_does_not_stand_for_a_count():
    text = "5.00,MiB,uncore_imc/event=0x4,umask=0x3/,9,100.00,,\n"
    assert values(text, "lines = UNC_M_CAS_COUNT.RD") == [None]


def test_with_no_list_the_counts_choose_the_metrics():
    [report] = reports(rows(instructions=6, cycles=2))
    found = {metric["metric"].lower(): metric["value"] for metric in report["metrics"]}
    assert found["ipc"] == 3 and "branch_mpki" not in found


def test_a_constant_is_given_or_missed():
    [metric] = reports(rows(cycles=8), "-M", "r = cycles / #cpus")[0]["metrics"]
    assert metric["value"] is None and "--const cpus=" in metric["error"]["hint"]
    assert values(rows(cycles=8), "r = cycles / #cpus", "--const", "cpus=4") == [2]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "holds no counts"),
        ("hello\n", "holds no counts"),
        (rows(cycles=1) + "12,,instruc", ":2: this is no whole row"),
        (rows(cycles=1) + "1x2,,instructions,9,100.00,,\n", ":2: this is no whole row"),
        ("n/a,,cycles,9,100.00,,\n" + rows(cycles=1), ":1: this is no whole row"),
        ('{"counter-value" : "7', "no whole line"),
        ('{\n"events": [', "never ends"),
        ('{"a": 1}', "neither"),
        ("\nCounts for true:\n\n  5  cycles\n", "--json or --csv"),
        pytest.param(rows(cycles=1) * 10001, "at most 10000 events", id="limit"),
    ],
)
def test_refusals(text, cause):
    assert cause in refusal(text)


def test_any_grouping_gives_the_number_back():
    rng = random.Random(1)
    for group, mark in (",", "."), (".", ","), (" ", ","), ("'", "."):
        numbers = {f"e{n}": rng.randrange(10 ** rng.randrange(1, 20)) // 2 for n in range(200)}
        lines = [f"{f'{v:,}'.replace(',', group):>30}      {k}\n" for k, v in numbers.items()]
        assert counts("".join(lines) + f" 1{mark}5 seconds time elapsed\n") == numbers


@pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")
@pytest.mark.parametrize("form", ["", "-x,", "-j", "-r2", "-r2 -x;", "-I1000", "-I1000 -j"])
def test_what_the_installed_perf_prints(form):
    # With -I, perf prints nothing if the command has ended before perf first looks.
    command = ["sleep", "0.5"] if "-I" in form else ["true"]
    saved = run("perf", "stat", *form.split(), "-e", "faults,page-faults,duration_time", *command)
    if saved.returncode:
        pytest.skip("perf may not count here")
    assert values(saved.stderr, "same = faults / page-faults") == [1]


def test_a_count_with_an_exponent_is_no_time_stamp():
    assert counts("1.23456E+06,,cycles,1000,100.00,,\n") == {"cycles": 1234560}


@pytest.mark.parametrize("cpuid", ["GenuineIntel-6-55-4", "AuthenticAMD-25-11-1"])
def test_energy_by_the_kernels_name_gives_the_power(cpuid):
    text = "12.50,Joules,power/energy-pkg/,9,100.00,,\n500000000,ns,duration_time,9,100.00,,\n"
    assert values(text, "package_power", "--cpuid", cpuid) == [25]


@pytest.mark.parametrize(("event", "notes"), [("unc_m_cas_count.rd", 1), ("cycles", 0)])
def test_repeated_rows_that_could_be_boxes_get_a_note(event, notes):
    [report] = reports(f"100,,{event},1,100.00,,\n200,,{event},1,100.00,,\n", "-M", f"m = {event}")
    assert report["metrics"][0]["value"] == 100
    assert sum("several rows" in note["message"] for note in report["notes"]) == notes
