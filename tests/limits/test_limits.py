"""Each limit of docs/limits.md, from both sides, under a cap on memory and time."""

import itertools
import json
import os
import resource
import subprocess

import pytest
from hosts import machines
from support import BUILD, build_setting, run

MIB = 1 << 20
MEMORY, SECONDS = 512 * MIB, 5
ZED = ("--cpuid", "GenuineIntel-6-FE", "--pmu", "zed")
MODEL = """
layout zed
  register SELECT code=0 perf=config always
    field event 0-63 "event select"
model zed
  title "Zed"
  arch x86
  kind core
  layout zed
  counters 1
"""


def cap():
    # A sanitizer reserves terabytes of addresses, and takes several times as long.
    sanitized = bool(build_setting("PMUKIT_SANITIZE"))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS * (1 + 9 * sanitized),) * 2)
    if not sanitized:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def capped(program, *arguments, env=None, **options):
    env = {"ASAN_OPTIONS": "hard_rss_limit_mb=2048", **(env or {})}
    return run(BUILD / program, *arguments, env=env, preexec_fn=cap, **options)


def pmukit(*arguments, **options):
    return capped("bin/pmukit", *arguments, **options)


def assert_refused(result, words):
    assert result.returncode == 1 and words in result.stderr, result.stderr[:500]


def assert_limit(attempt, limit, words=None):
    """`attempt(n)` works at the limit, and one past it is refused with the limit's number."""
    result = attempt(limit)
    assert (result.returncode, result.stderr[:500]) == (0, "")
    assert_refused(attempt(limit + 1), words or str(limit))


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, size)
    return path


@pytest.fixture
def compile_text(tmp_path):
    def attempt(text):
        (tmp_path / "a.pmu").write_text(text)
        return capped("tools/pmukit-tablec", "little", "table", "a.pmu", cwd=tmp_path)

    return attempt


@pytest.fixture
def import_text(tmp_path):
    def attempt(text, *options):
        (tmp_path / "zed.json").write_text(text)
        return pmukit("import", *(options or ZED), "-o", "zed.pack", "zed.json", cwd=tmp_path)

    return attempt


def vendor_file(*names, **more):
    events = [{"EventName": name, "EventCode": "0x3c", "UMask": "1", **more} for name in names]
    return json.dumps({"Events": events})


def test_an_event_string():
    def attempt(size):
        return pmukit("encode", "--pmu", "skl", "INST_RETIRED:ANY_P:c=".ljust(size, "0"))

    assert_limit(attempt, 4096)


def test_modifiers_may_fill_a_string():
    assert pmukit("encode", "--pmu", "skl", "INST_RETIRED:ANY_P" + ":u" * 2039).returncode == 0


def test_unit_masks_and_the_qualified_string(tmp_path):
    """With a model of this test's own, since no real event has that many that combine."""
    long = ["A" * 250, "B" * 250, "C" * 250, "D" * 250]
    names = [*(f"M{n}" for n in range(65)), *long, "E" * 12, "E" * 13]
    masks = "".join(f"    umask {name} mask={n + 1}\n" for n, name in enumerate(names))
    text = MODEL.replace('0-63 "event select"', '0-7 "event select"\n    field mask 8-15 "mask"')
    (tmp_path / "a.pmu").write_text(f"{text}  event E event=1\n{masks}")
    assert capped("tests/limits/write_pack", "a.pmu", "a.pack", cwd=tmp_path).returncode == 0

    def encode(masks):
        return pmukit("encode", ":".join(["zed::E", *masks]), env={"PMUKIT_DATA": tmp_path})

    assert_limit(lambda count: encode(names[:count]), 64)
    assert_limit(lambda size: encode([*long, "E" * (size - 1011)]), 1023)


def test_events_in_a_list():
    """The list is read whole before its first name is looked at."""
    assert_refused(pmukit("encode", "-", input="nonsense\n" * 100_000), "stopping after 20")
    assert_refused(pmukit("encode", "-", input="nonsense\n" * 100_001), "limit of 100000")


def test_a_file_of_events():
    assert_limit(lambda size: pmukit("encode", "-", input="cs".ljust(size)), 16 * MIB, "16 MiB")
    assert_refused(pmukit("encode", "@/dev/zero"), "not a text file")
    with subprocess.Popen(["yes", "cs"], stdout=subprocess.PIPE) as endless:
        assert_refused(pmukit("encode", "-", stdin=endless.stdout), "16 MiB")
        endless.kill()


def test_a_line_of_saved_counts():
    """With -I and --json, all the rows of an interval are on one line."""

    def attempt(size):
        report = '{"events": [{"event": "cs", "count": 1}]}'
        return pmukit("report", "--pmu", "skl", "-", input=report.ljust(size))

    assert_limit(attempt, 128 * MIB, "128 MiB")


def test_events_in_a_plan():
    names = ["L2_RQSTS.MISS\n", "L1D_PEND_MISS.PENDING\n", "OFFCORE_RESPONSE_0:DMND_RFO\n"]

    def attempt(count):
        events = "".join(itertools.islice(itertools.cycle(names), count))
        return pmukit("plan", "--pmu", "skl", "--json", "-", input=events)

    assert_limit(attempt, 10_000)


def test_events_to_count():
    assert_refused(pmukit("stat", "-e", "-", "true", input="cs\n" * 10_001), "10000")


def test_a_cpu_identity():
    def of_cores(count):
        return pmukit("host", "--cpuid", "+".join(f"0x410fd0c{n}" for n in range(count)))

    assert_limit(of_cores, 8)
    assert_limit(lambda size: pmukit("host", "--cpuid", "GenuineIntel-6-55-".ljust(size, "0")), 256)


def test_a_machines_files(tmp_path):
    sparse(tmp_path / "proc/cpuinfo", 1 << 40)
    assert_refused(pmukit("host", "--host", tmp_path), "File too large")


def test_cpus_of_a_machine(tmp_path):
    def count(last):
        machines.write({"sys/devices/system/cpu/online": f"0-{last}"}, tmp_path)
        return json.loads(pmukit("host", "--json", "--host", tmp_path).stdout)["online_cpus"]

    assert (count(8191), count(8192)) == ("0-8191", None)


def test_a_json_file(import_text):
    assert_limit(lambda size: import_text(vendor_file("A.B").ljust(size)), 16 * MIB, "16 MiB")


def test_json_depth(import_text):
    def attempt(depth):
        inner = "[" * (depth - 1) + "]" * (depth - 1)
        return import_text(f'{{"Header": {inner}, {vendor_file("A.B")[1:]}')

    assert_limit(attempt, 32)
    assert_refused(import_text("[" * 8 * MIB), "32")


def test_imported_names(import_text, tmp_path):
    assert_limit(lambda size: import_text(vendor_file("A" * size)), 200)
    (tmp_path / "zed.pack").unlink()
    result = import_text(vendor_file("A"), *ZED[:3], "z" * 49)
    assert result.returncode and "a letter, then up to 47" in result.stderr
    assert import_text(vendor_file("A"), *ZED[:3], "z" * 48).returncode == 0


@pytest.mark.parametrize("pattern", ["E{}.M", "E.M{}"])
def test_the_events_of_a_model_and_the_unit_masks_of_an_event(import_text, pattern):
    names = [pattern.format(n) for n in range(65_536)]
    assert import_text(vendor_file(*names[:60_000])).returncode == 0
    assert_refused(import_text(vendor_file(*names)), "65535")


def test_folders_that_lead_back_to_themselves(tmp_path):
    for name in "abcdefgh":
        (tmp_path / name).symlink_to(".")
    assert_refused(pmukit("import", *ZED, "-o", tmp_path / "out", tmp_path), "100000")


def test_the_size_of_a_pack(tmp_path):
    sparse(tmp_path / "large.pack", 256 * MIB + 1)
    result = pmukit("encode", "cs", env={"PMUKIT_DATA": tmp_path})
    assert result.returncode == 0 and "256 MiB" in result.stderr


def test_the_number_of_packs(tmp_path, import_text):
    import_text(vendor_file("A.B"))
    for count in range(2, 258):
        os.link(tmp_path / "zed.pack", tmp_path / f"{count}.pack")
        if count >= 256:
            result = pmukit("encode", "zed::A.B", env={"PMUKIT_DATA": tmp_path})
            assert result.returncode == 0 and ("limit of 256" in result.stderr) == (count > 256)


def test_inheritance(compile_text):
    def attempt(depth):
        heirs = (f"model m{n} from m{n - 1}\n" for n in range(2, depth + 1))
        return compile_text(MODEL.replace("model zed", "model m1") + "".join(heirs))

    assert_limit(attempt, 32)
    assert_refused(compile_text("model a from b\nmodel b from a\n"), "circle")


def test_aliases_that_stand_for_aliases(compile_text):
    def attempt(depth):
        aliases = (f"  event E{n} = E{n + 1}\n" for n in range(depth + 1))
        return compile_text(f"{MODEL}{''.join(aliases)}  event E{depth + 1} event=1\n")

    assert_limit(attempt, 32)


def test_terms_on_a_line(compile_text):
    words = "words zed\n  plain "
    assert_limit(
        lambda n: compile_text(MODEL + words + " ".join(f"w{i}" for i in range(n - 1))), 128
    )


def test_a_name_in_the_data(compile_text):
    assert_limit(lambda size: compile_text(f"{MODEL}  event {'E' * size} event=1\n"), 255)


def test_the_parts_of_a_layout(compile_text):
    def with_layout(lines, settings=""):
        return compile_text(MODEL.replace("model zed", "".join(lines) + "model zed") + settings)

    def registers(count):
        return with_layout(f"  register R{n} code=1\n" for n in range(count - 1))

    def fields(count):
        return with_layout(f'    field f{n} {n} view "bit"\n' for n in range(count - 1))

    def modifiers(count):
        names = [f"m{n}" for n in range(count)]
        lines = (f'  modifier {name} field=event "bits"\n' for name in names)
        return with_layout(lines, f"  modifiers {' '.join(names)}\n")

    assert_limit(registers, 8)
    assert_limit(fields, 64)
    assert_limit(modifiers, 16)


def test_a_description_is_cut(tmp_path, import_text):
    assert import_text(vendor_file("A", BriefDescription="z" * MIB)).returncode == 0
    result = pmukit("info", "--json", "zed::A", env={"PMUKIT_DATA": tmp_path})
    assert 990 < len(json.loads(result.stdout)[0]["description"]) <= 1000


def test_schedules_that_double_at_each_step(compile_text):
    steps = "".join(f"schedule s{n}\n  use s{n + 1} s{n + 1}\n" for n in range(30))
    text = f"{MODEL}schedule zed\n  models zed\n  use s0\n{steps}schedule s30\n"
    assert_refused(compile_text(text), "4096")


def test_boxes(compile_text):
    def attempt(count):
        sizes = [min(1024, count - first) for first in range(1, count, 1024)]
        heirs = (f"model m{n}x from zed\n  boxes 0-{size - 1}\n" for n, size in enumerate(sizes))
        return compile_text(MODEL + "".join(heirs))

    assert_limit(attempt, 16_384)


def test_a_short_text_that_stands_for_a_huge_table(compile_text):
    events = "".join(f"  event E{n} event={n}\n" for n in range(10_000))
    heirs = "".join(f"model m{n} from zed\n" for n in range(10_000))
    assert_refused(compile_text(MODEL + events + heirs), "4000000")
