"""Runs a program once for each of its calls that can fail, with that call failing."""

import collections
import os
import subprocess

import pytest
from support import BUILD, environment

Run = collections.namedtuple(
    "Run", "failed status returned calls blocks mappings descriptors inheritable stdout stderr"
)
FOR_GOOD = 2**31
CANNOT_RUN = 127

# Past this many calls in one run, an even sample of them fails. FAULTS=all takes every one.
MOST = FOR_GOOD if os.environ.get("FAULTS") == "all" else 120

injected = collections.Counter()


class Program:
    """One of the programs in this folder, with its arguments. See server.c."""

    def __init__(self, folder, name, *arguments, **env):
        path = BUILD / "tests/faults" / f"faulty_{name}"
        if not path.exists():
            pytest.skip("needs 64-bit glibc, the command and the compatibility libraries")
        self.folder, self.name = folder, name
        self.server = subprocess.Popen(
            [path, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            text=True,
            # The server counts the blocks itself, which is faster and works in any build.
            env=environment(ASAN_OPTIONS="detect_leaks=0:exitcode=99", **env),
        )

    def run(self, first=0, last=0):
        print(first, last, file=self.server.stdin, flush=True)
        failed, *numbers = self.server.stdout.readline().split()
        texts = ((self.folder / name).read_text(errors="replace") for name in ("stdout", "stderr"))
        return Run(failed, *map(int, numbers), *texts)


def flaw(run, clean, same, keeps):
    if run.status not in (0, 1, CANNOT_RUN):
        return f"status {run.status}"
    if run.inheritable:
        return "a descriptor is not closed on exec"
    for held in ("blocks", "mappings", "descriptors"):
        if run.returned and getattr(run, held) > (getattr(clean, held) if keeps else 0):
            return f"{getattr(run, held)} {held} left"
    if run.status and not run.stderr:
        return "a failure with no message"
    if "misleading" in run.stdout:
        return run.stdout[run.stdout.index("misleading") :].splitlines()[0]
    if not run.status and same(run.stdout) != same(clean.stdout):
        return f"another result: {set(run.stdout.splitlines()) ^ set(clean.stdout.splitlines())}"
    return None


def sweep(program, same=str, keeps=False, check=lambda run: None):
    """Each call fails alone, and then with all that follow. A run must give the result of a clean
    one, as `same` sees it, or fail and say so. With `keeps`, it may hold what a clean run does.
    `check` sees each run, and returns what else is wrong."""
    with program.server:
        clean = program.run()
        assert not (clean.status or flaw(clean, clean, same, keeps) or check(clean)), clean
        flaws = {}
        for first in range(1, clean.calls + 1, -(-clean.calls // MOST) | 1):
            for last in (first, FOR_GOOD):
                run = program.run(first, last)
                injected[program.name] += run.failed != "-"
                other = check(run)
                if found := flaw(run, clean, same, keeps) or other:
                    where = f"calls {first} to {last}, {run.failed}"
                    flaws.setdefault(found[:300], f"{where}: {run.stderr[:300]}")
    assert clean.calls and not flaws, "\n".join(f"{k}\n    {v}" for k, v in flaws.items())
