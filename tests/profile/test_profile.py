"""`pmukit profile` on this machine's kernel, where page faults give exact shares."""

import json
import pathlib
import re
import resource
import shutil
import signal

import pytest
from support import build_setting, pmukit, run

HERE = pathlib.Path(__file__).parent
FAULTS = ["-e", "page-faults"]

pytestmark = pytest.mark.skipif(not build_setting("ELFUTILS_LINKS"), reason="needs elfutils")


def compile_into(folder, *options):
    common = ["cc", "-O1", "-g", "-fno-omit-frame-pointer", "-D_GNU_SOURCE"]
    library = [*common, "-fPIC", "-shared", HERE / "library.c", "-o", folder / "libtouch.so"]
    program = [*common, *options, HERE / "program.c", "-o", folder / "profiled", "-pthread"]
    for command in (library, [*program, f"-L{folder}", "-ltouch", "-Wl,-rpath,$ORIGIN,-z,now"]):
        result = run(*command)
        assert result.returncode == 0, result.stderr
    return folder / "profiled"


@pytest.fixture(scope="session")
def program(programs):
    return compile_into(pathlib.Path(programs), "-fPIE", "-pie")


def copy_of(program, folder, name="profiled"):
    shutil.copy(program.with_name("libtouch.so"), folder)
    return pathlib.Path(shutil.copy(program, folder / name))


def profile(account, *arguments, **how):
    result = account.run("pmukit", "profile", "--json", *arguments, **how)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stderr)


def our_two(report):
    rows = {(it["function"], it["module"]): it["samples"] for it in report["functions"]}
    return rows.get(("in_program", "profiled")), rows.get(("in_library", "libtouch.so"))


def test_a_program_and_its_library_get_their_exact_shares(anyone, program):
    report = profile(anyone, *FAULTS, "--", program, 1000)
    assert (report["event"], report["lost"], our_two(report)) == ("page-faults", 0, (3000, 1000))
    first, second, *_ = rows = report["functions"]
    assert first["percent"] == pytest.approx(3 * second["percent"])
    assert sum(it["samples"] for it in rows) == report["samples"]
    assert sum(it["percent"] for it in rows) == pytest.approx(100)
    assert any("only user level" in note for note in report["notes"]) != anyone.is_root


def test_a_program_at_a_fixed_address(root, tmp_path):
    fixed = compile_into(tmp_path, "-fno-PIE", "-no-pie")
    assert our_two(profile(root, *FAULTS, "--", fixed, 100)) == (300, 100)


def test_threads_forks_and_programs_add_up(root, program):
    script = f"{program} 100 thread & {program} 100 here; wait"
    assert our_two(profile(root, *FAULTS, "--", "sh", "-c", script)) == (600, 200)
    # A child must fault the page of each function's code in again.
    in_program, in_library = our_two(profile(root, *FAULTS, "--", program, 100, "child"))
    assert in_program in (300, 301) and in_library in (100, 101)


def test_a_program_that_is_deleted_before_the_report(root, program, tmp_path):
    script = f"{copy_of(program, tmp_path)} 100; sleep 0.5; rm {tmp_path}/*"
    assert our_two(profile(root, *FAULTS, "--", "sh", "-c", script)) == (300, 100)


def test_a_running_process(anyone, program):
    with anyone.start(program, 100, "wait", "wait") as running:
        running.stdout.readline()
        # The command lets it go on, and ends once the process has done its work.
        script = "echo go; read done"
        with anyone.start(
            "pmukit", "profile", "--json", *FAULTS, "-p", running.pid, "--", "sh", "-c", script
        ) as profiler:
            assert profiler.stdout.readline() == "go\n", profiler.stderr.read()
            print(file=running.stdin, flush=True)
            running.stdout.readline()
            assert our_two(json.loads(profiler.communicate("\n")[1])) == (300, 100)


def test_lines(root, program):
    report = profile(root, *FAULTS, "--lines", "--", program, 100)
    rows = {it["function"]: it for it in reversed(report["lines"])}
    for function, file, samples in (
        ("in_program", "program.c", 300),
        ("in_library", "library.c", 100),
    ):
        row = rows[function]
        assert (pathlib.Path(row["file"]).name, row["samples"]) == (file, samples)
        assert "the line in the" in (HERE / file).read_text().splitlines()[row["line"] - 1]


def test_symbols_in_a_separate_debug_file(root, program, tmp_path):
    stripped = copy_of(program, tmp_path)
    debug = tmp_path / "profiled.debug"
    run("objcopy", "--only-keep-debug", stripped, debug)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", stripped)
    assert our_two(profile(root, *FAULTS, "--", stripped, 100)) == (300, 100)
    debug.unlink()
    first = profile(root, *FAULTS, "--", stripped, 100)["functions"][0]
    assert (first["function"], first["module"]) == (None, "profiled") and first["samples"] >= 300


def test_folded_stacks(root, program, tmp_path):
    result = root.run(
        "pmukit", "profile", *FAULTS, "--folded", "-o", tmp_path / "out", program, 100
    )
    assert (result.returncode, result.stderr) == (0, "")
    stacks = dict(line.rsplit(" ", 1) for line in (tmp_path / "out").read_text().splitlines())
    # A function that calls no other need not set up a frame, which hides its direct caller.
    pattern = r"profiled;.*;main;warm_up_and_run;(both;)?in_(program|library)"
    assert [int(n) for stack, n in stacks.items() if re.fullmatch(pattern, stack)] == [300, 100]


def test_names_stay_text(root, program, tmp_path):
    name = 'a;b "c"\x1b\n'
    odd = copy_of(program, tmp_path, name)
    assert profile(root, *FAULTS, "--", odd, 100)["functions"][0]["module"] == name
    table = root.run("pmukit", "profile", *FAULTS, odd, 100).stderr
    assert re.search(r'\d+\.\d\d% +300  in_program +a;b "c"\\x1b\\x0a\n', table, re.I)
    folded = root.run("pmukit", "profile", *FAULTS, "--folded", odd, 100).stderr
    assert re.search(r'^a:b "c"\\x1b\\x0a;.*;in_program 300$', folded, re.I | re.M)


def test_the_default_event_finds_a_loop(me):
    report = profile(me, "--", "workload", "spin=100")
    assert report["functions"][0]["function"] == "work_loop" and report["samples"] > 20
    fell_back = any("cycles cannot be sampled" in note for note in report["notes"])
    assert report["event"] == ("cpu-clock" if fell_back else "cycles")


def test_lost_samples_are_reported(user, program):
    def lock_no_memory():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))

    # The buffers are then small, and pmukit stands still while the command overfills one.
    script = f"kill -STOP $PPID; {program} 1000{' here' * 10}; kill -CONT $PPID"
    report = profile(user, *FAULTS, "--", "sh", "-c", script, preexec_fn=lock_no_memory)
    assert report["lost"] > 0 and report["lost"] + report["samples"] >= 40_000
    assert any("samples were lost" in note for note in report["notes"])


def test_the_kernels_functions(root):
    report = profile(root, "-e", "context-switches", "--", "sleep", "0.01")
    assert report["functions"][0]["module"] == "[kernel]"
    assert "sched" in report["functions"][0]["function"]


@pytest.mark.parametrize(
    ("command", "status"),
    [(["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill $$"], -signal.SIGTERM), (["/no/such"], 127)],
)
def test_the_exit_status_is_the_commands(me, command, status):
    assert me.run("pmukit", "profile", *FAULTS, "--", *command).returncode == status


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "needs a command"),
        ("-c 1 -F 1 true", 2, "not both"),
        ("-c 0 true", 2, "--count"),
        ("-e cs -e faults true", 2, "one event"),
        ("--folded --lines true", 2, "--folded"),
        ("-e page-fautls true", 1, "did you mean"),
        ("-o /no/such/file true", 1, "/no/such/file"),
        ("-e faults -p 2147483647", 1, "2147483647"),
    ],
)
def test_refusals(arguments, status, message):
    result = pmukit("profile", *arguments.split())
    assert result.returncode == status and message in result.stderr


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN1n1VIcE4fillEPci", "n::V<char>::fill(char*, int)"),
        ("_Znot_mangled", None),
        ("_ZN4core3ptr14drop$LT$u8$GT$17h0123456789abcdefE", None),  # Rust's is left to c++filt
    ],
)
def test_the_names_of_cxx_are_demangled(root, program, tmp_path, symbol, name):
    copy = copy_of(program, tmp_path)
    assert run("objcopy", f"--redefine-sym=in_program={symbol}", copy).returncode == 0
    first, *_ = profile(root, *FAULTS, copy, 100)["functions"]
    assert (first["function"], first["samples"]) == (name or symbol, 300)


@pytest.mark.skipif(build_setting("ELFUTILS_LIBRARIES") != "dw;elf", reason="libdw is linked")
def test_only_profile_needs_libdw(root, program, tmp_path):
    (tmp_path / "libdw.so.1").write_text("no library")
    how = {"env": {"LD_LIBRARY_PATH": tmp_path}}
    assert root.stat_counts("-e", "faults", "true", **how)[0] > 0
    report = profile(root, *FAULTS, program, 100, **how)
    assert "libdw.so.1 cannot be loaded" in str(report["notes"])
    assert [(it["function"], it["module"]) for it in report["functions"]][0] == (None, "profiled")
    assert root.run("pmukit", "profile", "--lines", "true", **how).returncode == 1
