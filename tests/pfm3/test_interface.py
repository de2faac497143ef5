"""Selecting a PMU, looking events up, and what bad arguments get."""

import ctypes as c
import random
import re
import sys

import libpfm3 as pfm
import pytest
from libpfm3 import lib
from support import BUILD, ROOT, run

HEADERS = ROOT / "compat" / "pfm3" / "perfmon"


def masks(name):
    event = pfm.find(name)
    return event if isinstance(event, int) else event.unit_masks[: event.num_masks]


def full_name(event, size=8192):
    return pfm.text("pfm_get_full_event_name", c.byref(event), size=size)


@pytest.mark.parametrize(
    ("model", "number", "name", "width", "counts", "cycles"),
    [
        ("gen_ia64", 1, "IA-64", 47, (4, 8, 4), "CPU_CYCLES"),
        ("itanium", 2, "itanium", 32, (4, 14, 18), "CPU_CYCLES"),
        ("itanium2", 3, "itanium2", 47, (4, 16, 18), "CPU_CYCLES"),
        ("montecito", 4, "dual-core Itanium 2", 47, (12, 27, 36), "CPU_OP_CYCLES_ALL"),
        ("amd64_k8", 16, "AMD64 (K8 RevF)", 48, (4, 4, 4), "CPU_CLK_UNHALTED"),
        ("i386_p6", 32, "Intel P6 Processor Family", 32, (2, 2, 2), "CPU_CLK_UNHALTED"),
        ("i386_pm", 35, "Intel Pentium M", 32, (2, 2, 2), "CPU_CLK_UNHALTED"),
    ],
)
def test_model_facts(model, number, name, width, counts, cycles):
    pfm.select(model)
    assert (pfm.get("pfm_get_pmu_type"), pfm.text("pfm_get_pmu_name")) == (number, name)
    assert pfm.text("pfm_get_pmu_name_bytype", number, size=4) == name[:3]
    assert pfm.get("pfm_get_hw_counter_width") == width
    for kind, count in zip(("counters", "pmcs", "pmds"), counts):
        assert pfm.get(f"pfm_get_num_{kind}") == len(pfm.numbers(f"pfm_get_impl_{kind}")) == count
    assert full_name(pfm.get("pfm_get_cycle_event", kind=pfm.Event)) == cycles
    assert "RETIRED" in full_name(pfm.get("pfm_get_inst_retired_event", kind=pfm.Event))


@pytest.mark.parametrize(
    ("cpuid", "number"),
    [
        ("ia64:7", 2),
        ("ia64:31", 3),
        ("ia64:32", 4),
        ("ia64:33", 1),
        ("GenuineIntel-6-1-1", 37),
        ("GenuineIntel-6-5-1", 38),
        ("GenuineIntel-6-8-1", 32),
        ("GenuineIntel-6-D-1", 35),
        ("GenuineIntel-15-4-1", 33),
    ],
)
def test_detection(cpuid, number):
    assert pfm.initialize(PMUKIT_CPUID=cpuid) == 0
    assert pfm.get("pfm_get_pmu_type") == number


@pytest.mark.parametrize(
    "variables",
    [{"LIBPFM_FORCE_PMU": it} for it in ("0", "42", "-1", "skl", "3,1", "16,", "9" * 30)]
    + [{"PMUKIT_CPUID": it} for it in ("0x410fd490", "nonsense")],
)
def test_a_failed_selection_keeps_the_old_pmu(variables):
    pfm.select("itanium")
    assert pfm.initialize(**variables) == pfm.NOTSUPP
    assert pfm.text("pfm_get_pmu_name") == "itanium"


@pytest.mark.parametrize("number", [1, 2, 3, 4, 16, *range(32, 42), 63])
def test_a_forced_pmu_can_dispatch(number):
    assert lib.pfm_force_pmu(number) == lib.pfm_is_pmu_supported(number) == 0
    assert pfm.dispatch([pfm.get("pfm_get_cycle_event", kind=pfm.Event)])["rc"] == 0


def test_finding_by_code():
    pfm.select("itanium2")
    first = pfm.get("pfm_find_event", b"0x58")
    assert pfm.text("pfm_get_event_name", first) == "ALAT_CAPACITY_MISS_ALL"
    assert pfm.get("pfm_find_event_bycode_next", 0x58, first) == first + 1
    assert pfm.get("pfm_find_event_bycode_next", 0x58, first + 2) == pfm.NOTFOUND
    assert (
        pfm.get("pfm_find_event", b"88x") == pfm.get("pfm_find_event", b"4294967384") == pfm.INVAL
    )
    assert pfm.get("pfm_find_event", b"cpu_cycles:anything") == pfm.find("CPU_CYCLES").event
    assert pfm.find("0x12") == pfm.find("") == pfm.find("CPU_CYCLE") == pfm.NOTFOUND


def test_unit_masks_by_name_code_and_bit_set():
    pfm.select("i386_p6")
    assert masks("l2_ld:m:I:m") == [3, 0]
    assert masks("L2_LD:4") == [2]
    assert masks("L2_LD:0xb") == [0, 1, 3]
    for bad in ("L2_LD", "L2_LD:", "L2_LD:M:", "L2_LD:X", "L2_LD:0x11", "L2_LD:0", "FLOPS:M"):
        assert masks(bad) == pfm.UMASK, bad
    assert full_name(pfm.find("l2_ld:m:i")) == "L2_LD:M:I"


def test_short_buffers():
    pfm.select("i386_p6")
    event = pfm.find("L2_LD:M")
    assert [full_name(event, size) for size in (0, 7, 8)] == [pfm.INVAL, pfm.FULL, "L2_LD:M"]
    names = [pfm.text("pfm_get_event_name", event.event, size=size) for size in (5, 6)]
    assert names == [pfm.INVAL, "L2_LD"]
    names = [pfm.text("pfm_get_event_mask_name", event.event, 3, size=size) for size in (2, 3)]
    assert names == [pfm.FULL, "M"]
    everything = pfm.find("MMX_INSTR_TYPE_EXEC:0x3f")
    assert pfm.get("pfm_get_max_event_name_len", kind=c.c_size_t) == len(full_name(everything))


def test_descriptions_and_messages():
    pfm.select("amd64_k8")
    assert pfm.get("pfm_get_event_description", 0, kind=c.c_char_p)
    assert pfm.get("pfm_get_event_mask_description", 0, 1, kind=c.c_char_p)
    assert pfm.get("pfm_get_event_mask_description", 0, 99, kind=c.c_char_p) == pfm.INVAL
    texts = {lib.pfm_strerror(code) for code in (*range(-25, 3), -(2**31), 2**31 - 1)}
    assert len(texts) == 25


def declared_functions():
    """The name and the parameters of each function in the headers that is not inline."""
    source = "".join(path.read_text() for path in sorted(HEADERS.glob("*.h")))
    found = re.findall(r"^(?:pfm_err_t |int |char \*)(pfm_\w+)\((.*?)\);", source, re.M | re.S)
    return {name: re.sub(r"\(.*\)", "*", parameters).split(",") for name, parameters in found}


def test_the_library_exports_what_the_headers_declare():
    symbols = run("nm", "-D", "--defined-only", pfm.PATH).stdout.split()[2::3]
    assert set(symbols) == {"LIBPFM_3"} | {f"{name}@@LIBPFM_3" for name in declared_functions()}
    assert "[libpfm.so.3]" in run("readelf", "-d", BUILD / "lib" / "libpfm3.so").stdout


def test_each_null_pointer_is_refused():
    pfm.select("amd64_k8")
    for name, parameters in declared_functions().items():
        for null in (i for i, it in enumerate(parameters) if "*" in it and "model_" not in it):
            room = [c.create_string_buffer(c.sizeof(pfm.Input)) for _ in parameters]
            arguments = [
                None if i == null else room[i] if "*" in it else c.c_size_t(3)
                for i, it in enumerate(parameters)
            ]
            assert getattr(lib, name)(*arguments) == (0 if "is_fine" in name else pfm.INVAL), name


def test_calls_before_initialization():
    free = "initialize|force|options|version|strerror|list_|bytype|_ita|_mont"
    names = [name for name in declared_functions() if not re.search(free, name)]
    script = "import ctypes, sys; lib = ctypes.CDLL(sys.argv[1])\n"
    script += "print({getattr(lib, name)(0, 0, 0, 0) for name in sys.argv[2:]})"
    assert run(sys.executable, "-c", script, pfm.PATH, *names).stdout == f"{{{pfm.NOINIT}}}\n"


def test_absurd_counts():
    pfm.select("amd64_k8")
    assert pfm.dispatch([pfm.Event(0, 0, 0, (0,) * 48, 48)])["rc"] == 0
    assert pfm.dispatch([pfm.Event(0, 0, 0, (), 49)])["rc"] == pfm.TOOMANY
    assert full_name(pfm.Event(0, 0, 0, (), 2**32 - 1)) == pfm.TOOMANY
    for count, status in {511: pfm.NOASSIGN, 512: pfm.INVAL, 2**32 - 1: pfm.INVAL}.items():
        request = pfm.Input(count, pfm.USER)
        assert (
            lib.pfm_dispatch_events(c.byref(request), None, c.byref(pfm.Output()), None) == status
        )


@pytest.mark.parametrize("model", pfm.MODELS)
def test_wild_structs_get_an_answer(model):
    pfm.select(model)
    chance, prefix, statuses = random.Random(model), pfm.MODELS[model][1], set()
    event_count, output = pfm.get("pfm_get_num_events"), pfm.Output()

    def wild(kind, density):
        size = c.sizeof(kind)
        noise = bytes(
            chance.randrange(256) if chance.random() < density else 0 for _ in range(size)
        )
        return kind.from_buffer_copy(noise)

    for _ in range(400):
        request = pfm.Input(chance.randrange(4), chance.choice([8, 9, chance.getrandbits(32)]))
        for i in range(request.pfp_event_count):
            request.pfp_events[i] = wild(pfm.Event, chance.choice([0, 0, 0, 0.01, 1]))
            request.pfp_events[i].event ^= chance.randrange(event_count)
        request.pfp_unavail_pmcs = wild(pfm.Regmask, 0.1)
        model_in = wild(pfm.MODEL_INPUT[prefix], chance.choice([0.02, 0.2, 1]))
        pointers = map(c.byref, (request, model_in, output, wild(pfm.MODEL_OUTPUT[prefix], 1)))
        statuses.add(lib.pfm_dispatch_events(*pointers))
    assert {0, pfm.INVAL} <= statuses <= set(range(-22, 1))
