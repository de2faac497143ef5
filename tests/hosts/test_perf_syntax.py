"""perf's spellings, tracepoints and the PMUs of sysfs, on recorded machines."""

import json

import pytest
from hosts import machines
from hosts.machines import DEVICES, TRACING, pmu
from support import pmukit, pmukit_json

SKX = "--cpuid", "GenuineIntel-6-55-4"


def on(machine):
    return "--host", machines.folder(machine)


def one(event, *options):
    (encoding,) = pmukit_json("encode", *options, event)
    return encoding


def refusal(event, *options):
    result = pmukit("encode", "--json", *options, "--", event)
    assert result.returncode == 1, result.stdout
    error = json.loads(result.stderr.splitlines()[-1])["error"]
    return error | {"blamed": event[error["start"] :][: error["length"]]}


@pytest.mark.parametrize(
    "options, event, codes, config",
    [
        (SKX, "cpu/event=0xc0,umask=1/u", ["0x5101c0"], "0x1c0"),
        (SKX, "cpu/event=0xcd,umask=1,ldlat=30/", ["0x5301cd", "0x1e"], "0x1cd"),
        (SKX, "cpu/l2_rqsts.miss,cmask=2/k", ["0x2523f24"], "0x2003f24"),
        (
            ("--pmu", "amd64_fam19h_zen4"),
            "cpu/event=0x120,umask=1/",
            ["0x100530120"],
            "0x100000120",
        ),
        (("--pmu", "arm_n1"), "cpu/event=0x11/u", ["0x80000011"], "0x11"),
    ],
)
def test_fields_come_from_the_layout_where_there_is_no_sysfs(options, event, codes, config):
    encoding = one(event, *options)
    assert (encoding["codes"], encoding["perf"]["config"]) == (codes, config)


def test_another_vendors_sysfs_does_not_describe_a_forced_model():
    options = *on("skylake-x"), "--pmu", "amd64_fam19h_zen4"
    assert one("cpu/event=0x120/", *options)["perf"]["config"] == "0x100000020"
    assert refusal("cpu/topdown-total-slots/", *options)["code"] == "unknown-event"


def test_scale_unit_and_cpus():
    energy = one("power/energy-pkg/", *on("skylake-x"))
    assert (energy["scale"], energy["unit"], energy["perf"]["cpus"]) == (2**-32, "Joules", "0,16")
    assert one("RAPL_ENERGY_PKG", *on("skylake-x"))["perf"]["string"] == "power/energy-pkg/"
    boxes = pmukit_json("encode", *on("alder-lake"), "imc_free_running/data_read/")
    assert [(it["scale"], it["unit"], it["perf"]["type"]) for it in boxes] == [
        (2**-14, "MiB", 23),
        (2**-14, "MiB", 24),
    ]


@pytest.mark.parametrize("event", ["msr/aperf/", "msr::aperf", "MSR::APERF", "aperf"])
def test_a_pmu_that_filters_nothing_gets_no_exclude_bit(event):
    perf = one(event, *on("guest"), "--plm", "u")["perf"]
    assert (perf["type"], perf["config"]) == (6, "0x1")
    assert not any(value for key, value in perf.items() if key.startswith("exclude_"))


@pytest.mark.parametrize(
    "event", ["syscalls:sys_enter_write", "perf::SYSCALLS:SYS_ENTER_WRITE", "sys*:*_write"]
)
@pytest.mark.parametrize("mount", [TRACING, "sys/kernel/debug/tracing/events"])
def test_a_tracepoint_is_found_in_tracefs_or_debugfs(event, mount, tmp_path):
    machines.write({f"{mount}/syscalls/sys_enter_write/id": 701}, tmp_path)
    perf = one(event, "--host", tmp_path)["perf"]
    assert (perf["type"], perf["config"]) == (2, hex(701))


def test_a_missing_tracefs_is_named(tmp_path):
    machines.write(pmu("software", 1), tmp_path)
    assert "mount -t tracefs" in refusal("sched:sched_switch", "--host", tmp_path)["hint"]


def test_capitals_are_perfs_unless_the_event_has_such_a_unit_mask():
    assert one("cycles:H", *SKX)["perf"]["exclude_user"] is False
    idle = one("inst_retired.any_p:I", *SKX)["perf"]
    assert (idle["config"], idle["exclude_idle"]) == ("0xc0", True)
    assert one("INST_RETIRED:ANY_P:c=1:I", *SKX)["perf"]["config"] == "0x18000c0"
    assert one("l2_lines_in:I", "--pmu", "snb")["perf"]["config"] == "0x1f1"


@pytest.mark.parametrize(
    "event, code, blamed, words",
    [
        ("cpu/evnt=1/", "unknown-attribute", "evnt=1", "did you mean event?"),
        ("cpu/event=0x100/", "value", "event=0x100", "0 to 255"),
        ("cpu/event=0xZZ/", "value", "event=0xZZ", "needs a number"),
        ("cpu/instructions,cache-misses/", "conflict", "cache-misses", "one event"),
        ("cpu/cycles,cmask=1/", "conflict", "cycles,cmask=1", "generic"),
        ("cpu/task-clock/", "unknown-event", "task-clock", "software event"),
        ("cpu/event=1/uu", "unknown-attribute", "uu", "each once"),
        ("cpu/event=1,period=1,freq=1/", "value", "freq=1", "exclude"),
        ("cpu/event=1", "syntax", "/", "no partner"),
        ("a'b/c'", "syntax", "/", "no partner"),
        ("cpu/event=1,,edge/", "syntax", "", "missing"),
        ("mrs/tsc/", "unknown-pmu", "mrs", "msr"),
        ("../cpu/", "unknown-pmu", "..", "no PMU"),
        ("power/energy-pk/", "unknown-event", "energy-pk", "did you mean energy-pkg?"),
        ("sched", "needs-umask", "sched", "sched:sched_switch"),
        ("sched:sched_swich", "unknown-attribute", "sched_swich", "did you mean sched_switch?"),
        ("shed:sched_switch", "unknown-event", "shed", "tracepoints of sched"),
        ("sched:sched_switch:sched_wakeup", "conflict", "sched_wakeup", "one tracepoint"),
        ("sched:sched_switch:x", "unknown-attribute", "x", "no modifier"),
        ("mem:0x1000/x", "value", "x", "length"),
        ("mem:0x1000:wx", "value", "wx", "not on both"),
        ("cycles:k=0:kpp", "already-set", "kpp", "k already has another value"),
        ("FP_ARITH:upp", "needs-umask", "FP_ARITH", "SCALAR_DOUBLE"),
        ("L2_RQSTS:MISS:S", "unknown-attribute", "S", "L2_RQSTS"),
        ("UNC_M_CAS_COUNT:RD:uk", "unknown-attribute", "uk", "UNC_M_CAS_COUNT"),
    ],
)
def test_refusals(event, code, blamed, words):
    error = refusal(event, *on("skylake-x"))
    assert (error["code"], error["blamed"]) == (code, blamed)
    assert words in f"{error['message']} {error['hint']}"


def test_a_hybrid_has_no_plain_cpu():
    assert "each kind of core" in refusal("cpu/event=1/", *on("alder-lake"))["hint"]


def test_a_bare_name_must_not_span_unlike_pmus(tmp_path):
    files = pmu("left", 8, "event=0-7", {"ticks": "event=1"})
    machines.write(files | pmu("right", 9, "event=0-7", {"ticks": "event=2"}), tmp_path)
    assert refusal("ticks", "--host", tmp_path)["code"] == "conflict"


def test_odd_and_damaged_descriptions(tmp_path):
    events = {"open": "event=1,core=?", "scaled": ("event=1", "x"), "strange": "colour=1"}
    files = pmu("odd", 8, "event=0-3,8-11 core=config3:4-7 broken=config9:1", events)
    options = "--host", machines.write(files | {f"{DEVICES}/untyped/type": "x"}, tmp_path)
    perf = one("odd/open,core=3,event=0x20/", *options)["perf"]
    assert (perf["config"], perf["config3"]) == ("0x201", "0x30")
    assert refusal("odd/open/", *options)["code"] == "needs-modifier"
    for event in "odd/scaled/", "odd/strange/", "odd/broken=1/", "untyped/config=1/":
        assert refusal(event, *options)["code"] == "data"


@pytest.mark.parametrize("machine", ["skylake-x", "alder-lake", "big-little"])
def test_the_qualified_string_parses_back_at_any_default_level(machine):
    events = "cycles cycles:k cycles:pp cycles:G cycles:I cycles:uDe LLC-loads:u r11:k task-clock "
    events += "cs:ukp mem:0x40/2:w sched:sched_switch:k cycles/freq=99/u software/config=2/"
    if machine != "big-little":
        events += " msr::tsc INST_RETIRED.ANY_P:upp inst_retired.any_p:I instructions"
    first = pmukit_json("encode", *on(machine), *events.split())
    again = pmukit_json("encode", *on(machine), "--plm", "k", *(it["event"] for it in first))
    assert [(it["codes"], it["perf"]) for it in again] == [
        (it["codes"], it["perf"]) for it in first
    ]
