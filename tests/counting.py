"""What the tests of counting share: who counts, on which kernel, and how to read the answers."""

import contextlib
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest
from support import BUILD, environment, run

# From <pmukit/count.h> and count/work.h.
THREAD, PROCESS, COMMAND, CPUS, CGROUP = range(5)
CHILDREN, PARTIAL, ONE_PASS, NO_USER_READS, NO_INHERIT = 1, 2, 4, 8, 16
COUNTED, NOT_COUNTED, NOT_SUPPORTED, NOT_PERMITTED, ABSENT = range(5)
SCALED, USER_ONLY, MACHINE, SOME_CORES, USER_READ = 1, 2, 4, 8, 16
UNCERTAIN, INCOMPLETE, SNAPSHOT, SOME_PACKAGES, WALL_TIME, PER_CORE = (32 << n for n in range(6))
WATCH = "mem:0x10000000/4:w"

WRITES = "syscalls:sys_enter_write"
NOBODY = 65534
DEVICES = pathlib.Path("/sys/bus/event_source/devices")
PARANOID = pathlib.Path("/proc/sys/kernel/perf_event_paranoid")
PROGRAMS = ["bin/pmukit", "tests/count/probe", "tests/count/workload"]
PROGRAMS += ["tests/count/probe_on_driver", "tests/count/churn"]
PROGRAMS += ["examples/count_region", "examples/sample"]


class Account:
    """Runs the project's programs by their bare names. Subclasses provide `run`."""

    def probe(self, events, steps="", how=None, program="probe", **options):
        """The answer of count/probe.c, which must have left no descriptor behind."""
        options = [f"--{name}={value}" for name, value in options.items()]
        result = self.run(program, *options, *events.split(), "--", *steps.split(), **how or {})
        assert result.returncode == 0, result.stderr
        answer = json.loads(result.stdout)
        assert (answer["leaked"], answer["inheritable"]) == (0, 0)
        return answer

    def reads(self, events, steps, how=None, **options):
        answer = self.probe(events, steps, how, **options)
        assert answer["status"] == "ok", answer["message"]
        return answer["reads"]

    def counts(self, events, steps, how=None, **options):
        """The counts of all the reads, in one list."""
        values = [value for read in self.reads(events, steps, how, **options) for value in read]
        assert all(value["state"] == COUNTED for value in values), values
        return [value["count"] for value in values]

    def parts(self, events, steps, how=None, **options):
        """The parts of the last reading, which must add up to it."""
        answer = self.probe(events, f"{steps} split", how, **options)
        assert answer["status"] == "ok", answer["message"]
        for event, total in enumerate(answer["reads"][-1]):
            values = [part["values"][event] for part in answer["parts"]]
            for key in ("count", "raw", "enabled_ns", "running_ns"):
                add = max if total["flags"] & WALL_TIME else sum
                assert add(value[key] for value in values) == total[key]
        return answer["parts"]

    def stat(self, *arguments, **how):
        """The report of a `pmukit stat --json` that succeeds."""
        result = self.run("pmukit", "stat", "--json", *arguments, **how)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stderr)

    def stat_counts(self, *arguments, **how):
        return [event["count"] for event in self.stat(*arguments, **how)["events"]]


class Local(Account):
    """Root or an ordinary user on this machine."""

    def __init__(self, folder, is_root):
        self.is_root = is_root
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}"}
        self.ids = {}
        if not is_root and os.geteuid() == 0:
            self.ids = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def run(self, *command, mount=None, env=None, **options):
        """`mount` is the arguments of a mount that only this command sees."""
        if mount:
            script = f'mount {mount} && exec "$@"'
            command = ["unshare", "-m", "sh", "-c", script, "sh", *command]
        return run(*command, env={**self.env, **(env or {})}, **self.ids, **options)

    @contextlib.contextmanager
    def start(self, *command, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {**pipes, "text": True, "env": environment(**self.env), **self.ids, **options}
        with subprocess.Popen([str(word) for word in command], **options) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextlib.contextmanager
    def waiting_workload(self, steps):
        """A process that has stopped at the first `wait` of its steps."""
        with self.start("workload", *steps.split()) as process:
            process.stdout.readline()
            yield process


def _account(folder, is_root):
    if not PARANOID.exists():
        pytest.skip("needs a kernel with perf events")
    if is_root and os.geteuid() != 0:
        pytest.skip("needs root")
    if not is_root and int(PARANOID.read_text()) != 2:
        pytest.skip("needs kernel.perf_event_paranoid=2")
    account = Local(folder, is_root)
    message = account.probe("task-clock")["message"]
    if "seccomp" in message:
        pytest.skip(message)
    return account


@pytest.fixture(scope="session")
def programs():
    """A folder with the programs, which any user may enter."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for program in PROGRAMS:
            shutil.copy(BUILD / program, folder)
        yield folder


@pytest.fixture(scope="session")
def root(programs):
    return _account(programs, True)


@pytest.fixture(scope="session")
def user(programs):
    return _account(programs, False)


@pytest.fixture(params=["root", "user"])
def anyone(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def me(request):
    """For what is the same for every user."""
    return request.getfixturevalue("root" if os.geteuid() == 0 else "user")


@pytest.fixture(scope="session")
def mounting(root):
    if run("unshare", "-m", "true").returncode:
        pytest.skip("needs mount namespaces")


@pytest.fixture(scope="session")
def tracefs(root, mounting):
    """The options with which `root.run` sees the tracepoints."""
    folder = pathlib.Path("/sys/kernel/tracing")
    how = {} if (folder / "events").is_dir() else {"mount": f"-t tracefs nodev {folder}"}
    if root.run("test", "-d", folder / "events/syscalls", **how).returncode:
        pytest.skip("needs the system call tracepoints")
    return how


@pytest.fixture
def two_cpus():
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    return cpus[:2]


@pytest.fixture
def no_pmu():
    if (DEVICES / "cpu").exists() or list(DEVICES.glob("*/cpus")):
        pytest.skip("needs a machine with no hardware PMU")
