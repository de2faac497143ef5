"""Regions on this machine's kernel, as the environment turns them on."""

import json
import pathlib
import shutil
import sys
import tempfile

import pytest
from counting import WATCH
from support import ASAN_RUNTIME, BUILD, FOREIGN, ROOT, pmukit, pmukit_json, run

# The first use of any code may fault.
WARM = "faults=1 hits=1"
EVENTS = f"{WATCH},page-faults"


@pytest.fixture
def folder():
    """One in which any user may write, with the program `marked` in it."""
    with tempfile.TemporaryDirectory() as name:
        pathlib.Path(name).chmod(0o777)
        shutil.copy(BUILD / "tests/region/marked", name)
        yield pathlib.Path(name)


def files_in(folder):
    files = (json.loads(path.read_text()) for path in folder.rglob("pmukit-regions.*.json"))
    return sorted(files, key=lambda file: -len(file["notes"]))


def mark(account, folder, steps, **variables):
    """The statuses of the calls that failed, and the processes' files."""
    words = steps.split() if isinstance(steps, str) else steps
    env = {f"PMUKIT_{name}": value for name, value in {"EVENTS": EVENTS, **variables}.items()}
    result = account.run(folder / "marked", *words, env=env, cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split(), files_in(folder)


def hits(file):
    return {it["region"]: (it["calls"], it["events"][0]["count"]) for it in file["regions"]}


def messages(file):
    return "\n".join(note["message"] for note in file["notes"])


def test_nested_regions_on_eight_threads_are_exact(anyone, folder):
    inner = "+inner hits=1# faults=2# +leaf hits=1 -leaf -inner"
    steps = f"threads=8 {WARM} +outer hits=10# faults=30# {inner} {inner} -outer hits=7 {inner}"
    failures, [file] = mark(anyone, folder, steps)
    assert (failures, file["notes"]) == ([], [])
    threads = {}
    for it in file["regions"]:
        row = (it["calls"], *(event["count"] for event in it["events"]))
        threads.setdefault(it["thread"], {})[it["region"]] = row
    assert len(threads) == 8 and all(name.startswith("marked-") for name in threads)
    for n, regions in enumerate(sorted(threads.values(), key=lambda it: it["outer"]), 1):
        expected = {
            "outer": (1, 100 + n + 2 * (11 + n), 300 + n + 2 * (20 + n)),
            "outer/inner": (2, 2 * (11 + n), 2 * (20 + n)),
            "outer/inner/leaf": (2, 2, 0),
            "inner": (1, 11 + n, 20 + n),
            "inner/leaf": (1, 1, 0),
        }
        # AddressSanitizer's shadow memory has page faults of its own.
        width = 2 if ASAN_RUNTIME else 3
        assert {name: row[:width] for name, row in regions.items()} == {
            name: row[:width] for name, row in expected.items()
        }


@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="the sanitizer has its own allocator")
def test_regions_do_not_change_how_malloc_serves_the_program(anyone, folder):
    """glibc unmaps the first large block that is freed, and from then on keeps such blocks. So
    the second one is new memory too, unless the library has freed a large block before."""
    (folder / "events").write_text("page-faults")
    steps = "+a -a write malloc=4096 +second malloc=4096 -second"
    failures, [file] = mark(anyone, folder, steps, EVENTS="@events")
    assert failures == []
    assert hits(file)["second"][1] > 0  # pages that the heap has kept do not fault again


@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="the sanitizer has page faults of its own")
def test_new_regions_add_no_faults_to_the_outer_one(me, folder):
    _, [file] = mark(me, folder, "many=2 +outer many=5000 write -outer")
    assert len(file["regions"]) == 5003
    assert {it["events"][1]["count"] for it in file["regions"]} == {0}


def test_switched_off_they_do_nothing(me, folder):
    assert mark(me, folder, "+a -b - write", EVENTS="") == ([], [])


def test_the_folder_is_made_and_outlasts_a_change_of_folder(me, folder):
    _, [file] = mark(me, folder, "+a chdir spin=3 -a", EVENTS="", REGIONS="new/one")
    [path] = (folder / "new/one").iterdir()
    assert path.name.endswith(f".{file['process']['pid']}.json")
    [region] = file["regions"]
    clock = region["events"][0]
    assert (clock["event"], clock["unit"]) == ("task-clock", "ns")
    assert 2e6 <= clock["count"] <= region["elapsed_s"] * 1.01e9


def test_a_folder_that_cannot_be_written(me, folder):
    assert mark(me, folder, "+a -a write", REGIONS="marked/below") == (["system"], [])


def test_an_end_with_no_begin(me, folder):
    failures, [file] = mark(me, folder, "+a hits=1 -b -b + - hits=2 -a")
    assert (failures, hits(file)) == (["argument"] * 4, {"a": (1, 3)})
    assert '"b" ended with no begin' in messages(file) and file["notes"][0]["times"] == 2


def test_an_end_closes_what_was_left_open_inside(me, folder):
    _, [file] = mark(me, folder, "+a +b hits=2 -a +c hits=5 -c")
    assert hits(file) == {"a": (1, 2), "a/b": (1, 2), "c": (1, 5)}
    assert '"a/b" was still open' in messages(file)


@pytest.mark.parametrize("prefix, why", [("threads=1", "thread exited"), ("", "process exited")])
def test_an_exit_inside_a_region(me, folder, prefix, why):
    _, [file] = mark(me, folder, f"{prefix} +a +b hits=4")
    assert hits(file) == {"a": (1, 4), "a/b": (1, 4)} and why in messages(file)


def test_a_thread_that_is_still_running_at_exit(me, folder):
    _, [file] = mark(me, folder, "detach +a hits=2 -a +a hits=9")
    assert hits(file) == {"a": (1, 2)} and "other threads were inside" in messages(file)


def test_a_fork_gives_each_process_its_own_counts(me, folder):
    steps = "+before hits=1 -before +a hits=20 fork +b hits=300 -b -a +c hits=4 -c"
    failures, [parent, child] = mark(me, folder, steps)
    assert hits(parent) == {"before": (1, 1), "a": (1, 320), "a/b": (1, 300), "c": (1, 4)}
    assert hits(child) == {"a/b": (1, 300), "c": (1, 4)}
    assert failures == [] and 'forked inside region "a"' in messages(parent)


def test_a_child_with_no_regions_writes_no_file(me, folder):
    assert len(mark(me, folder, "+a -a fork")[1]) == 1


def test_writing_before_an_abrupt_exit(me, folder):
    _, [file] = mark(me, folder, "+a hits=1 -a write +a hits=1 -a write +a -a _exit")
    assert hits(file) == {"a": (2, 2)}


def test_counters_that_the_program_closed(me, folder):
    failures, [file] = mark(me, folder, "+a -a +b hits=1 close -b")
    assert (failures, hits(file)) == (["system"], {"a": (1, 0), "b": (1, None)})


UNLOAD = """
import _ctypes, ctypes, os, sys
before = os.listdir("/proc/self/fd")
library = ctypes.CDLL(sys.argv[1])
assert library.pmk_region_begin(b"a") == library.pmk_region_end(b"a") == 0
_ctypes.dlclose(library._handle)
assert os.listdir("/proc/self/fd") == before
os._exit(0)
"""


def test_unloading_the_library_writes_the_file_and_closes_the_counters(me, folder):
    env = {**FOREIGN, "PMUKIT_EVENTS": EVENTS}
    result = run(sys.executable, "-c", UNLOAD, BUILD / "lib/libpmukit.so.0", env=env, cwd=folder)
    assert result.returncode == 0, result.stderr
    assert [hits(file) for file in files_in(folder)] == [{"a": (1, 0)}]


def test_a_locale_with_a_decimal_comma(me, folder):
    (folder / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    run("localedef", "--force", "-i", folder / "source", folder / "comma")
    if not (folder / "comma/LC_NUMERIC").exists():
        pytest.skip("needs localedef and its character maps")
    env = {"LOCPATH": folder, "LC_ALL": "", "LC_NUMERIC": "comma", "PMUKIT_METRICS": "x = 2.5"}
    assert me.run(folder / "marked", "locale", "+a", "-a", env=env, cwd=folder).returncode == 0
    assert files_in(folder)[0]["regions"][0]["metrics"][0]["value"] == 2.5


def test_names_stay_text(me, folder):
    names = ['say "hi", \\ =1+1\n\t\x1b', "größe 測定 🙂", "bad\udcff\udced\udca0\udc80"]
    _, [file] = mark(me, folder, [sign + name for name in names for sign in "+-"])
    assert list(hits(file)) == [*names[:2], "bad\\xff\\xed\\xa0\\x80"]


@pytest.mark.parametrize(
    "steps, refused, kept, limit",
    [
        (["deep=258"], 4, 256, "256 deep"),
        (["+" + "x" * 4095, "+y", "-y", "-" + "x" * 4095], 2, 1, "4096 bytes"),
        (["many=100001"], 2, 100000, "100000 regions"),
    ],
)
def test_limits(me, folder, steps, refused, kept, limit):
    failures, [file] = mark(me, folder, steps, EVENTS="", METRICS="nothing = 0")
    assert (failures, len(file["regions"])) == (["limit"] * refused, kept)
    assert limit in messages(file) and len(file["notes"]) == 1


@pytest.mark.parametrize(
    "variables, cause",
    [
        ({"EVENTS": "page-fault"}, "page-fault"),
        ({"EVENTS": "{page-faults"}, "PMUKIT_EVENTS"),
        ({"EVENTS": "@nowhere"}, "nowhere"),
        ({"METRICS": "x = 1 +"}, "PMUKIT_METRICS"),
        ({"REGION_LEVELS": "all"}, "PMUKIT_REGION_LEVELS"),
    ],
)
def test_a_bad_setting_is_named_and_calls_are_still_timed(me, folder, variables, cause):
    failures, [file] = mark(me, folder, "+a sleeps=1 -a", **variables)
    [region] = file["regions"]
    assert len(failures) == 2 and cause in messages(file)
    assert region["calls"] == 1 and region["elapsed_s"] >= 1e-3
    assert all(event["count"] is None for event in region["events"])


def test_an_event_that_the_machine_lacks(me, folder, no_pmu):
    _, [file] = mark(me, folder, "+a hits=3 -a", EVENTS=f"{WATCH},cycles")
    watch, cycles = file["regions"][0]["events"]
    assert (watch["count"], cycles["state"]) == (3, "not supported")
    assert "no hardware PMU" in cycles["error"]["message"]


def test_metrics_and_times(me, folder):
    variables = {"EVENTS": f"{WATCH},duration_time", "METRICS": "half = page-faults / 2"}
    _, [file] = mark(me, folder, f"{WARM} +a faults=101 -a sleeps=1 +a sleeps=2 -a", **variables)
    [region] = file["regions"]
    _, wall, faults = region["events"]
    assert [(it["metric"], it["value"]) for it in region["metrics"]] == [
        ("half", faults["count"] / 2)
    ]
    assert faults["count"] >= 101 and 2e6 <= wall["count"] <= region["elapsed_s"] * 1e9
    assert file["constants"]["cpus"] >= 1


@pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="needs libmpich-dev")
@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="MPI's compiler links no sanitizer")
def test_two_ranks(me, folder):
    sources = [ROOT / "tests/region/ranks.c", ROOT / "tests/count/work.c"]
    includes = [f"-I{ROOT}/include", f"-I{ROOT}/tests/count", "-D_GNU_SOURCE"]
    linking = [BUILD / "lib/libpmukit.a", "-pthread", "-o", folder / "ranks"]
    built = run("mpicc.mpich", *includes, *sources, *linking)
    assert built.returncode == 0, built.stderr
    # The ranks are children of this process, and talk through shared memory.
    env = {"PMUKIT_EVENTS": EVENTS, "UCX_TLS": "self,sm"}
    launch = ["mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"]
    result = me.run(*launch, "-n", 2, folder / "ranks", env=env, cwd=folder)
    assert result.returncode == 0, result.stderr
    ranks = {file["process"]["rank"]: file for file in files_in(folder)}
    assert sorted(ranks) == [0, 1]
    for rank, file in ranks.items():
        calls = rank + 1
        assert hits(file) == {"step": (1, 10 * calls), "step/solve": (calls, 10 * calls)}
        assert file["regions"][1]["events"][1]["count"] == 100 * calls

    paths = list(folder.glob("*.json"))
    solve = pmukit_json("report", *paths)["regions"][1]
    assert (solve["region"], solve["calls"], solve["merged"]) == ("step/solve", 1.5, 2)
    ranges = [(it["least"], it["count"], it["most"]) for it in solve["events"]]
    assert ranges == [(10, 15, 20), (100, 150, 200)]
    # The metrics that these events cannot give take no room in the table.
    assert f"15    {WATCH}  #" in pmukit("report", *paths).stdout
