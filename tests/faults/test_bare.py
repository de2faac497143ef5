"""A machine with no /proc or no /sys, as in a container or a chroot."""

import json
import os

import pytest
from support import BUILD, build_setting, run


@pytest.fixture(params=["/proc", "/sys", "/proc /sys"])
def bare(request):
    """Runs a program of the build with empty folders in place of these."""
    if run("unshare", "-m", "true").returncode:
        pytest.skip("needs the right to make a mount namespace")
    if build_setting("PMUKIT_SANITIZE") and "/proc" in request.param:
        pytest.skip("a sanitizer needs /proc")
    mounts = "".join(f"mount -t tmpfs none {it} && " for it in request.param.split())

    def start(program, *arguments, **env):
        script = f'{mounts}exec "$@"'
        return run("unshare", "-m", "sh", "-c", script, "sh", BUILD / program, *arguments, env=env)

    start.hidden = request.param
    return start


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "list --pmus",
        "info task-clock",
        "encode task-clock skl::L2_RQSTS.MISS",
        "decode type=1 config=1",
        "plan cycles instructions",
        "host --json",
    ],
)
def test_what_needs_no_file_works(bare, line):
    result = bare("bin/pmukit", *line.split())
    assert result.returncode == 0 and result.stdout, result.stderr


def test_what_needs_sysfs_says_so(bare):
    if "/sys" in bare.hidden:
        assert "no-sysfs" in bare("bin/pmukit", "host", "--json").stdout
        for event, cause in ("msr/tsc/", "/sys"), ("sched:sched_switch", "tracefs"):
            result = bare("bin/pmukit", "encode", event)
            assert result.returncode == 1 and cause in result.stderr, result.stderr


def test_a_command_is_counted(bare):
    line = "stat --json -e page-faults true".split()
    if run(BUILD / "bin/pmukit", *line).returncode:
        pytest.skip("this user may not count")
    assert json.loads(bare("bin/pmukit", *line).stderr)["events"][0]["count"] > 0
    if "/proc" in bare.hidden:
        result = bare("bin/pmukit", "stat", "-e", "page-faults", "-p", os.getpid(), "true")
        assert result.returncode == 1 and "/proc must be mounted" in result.stderr


@pytest.mark.parametrize("library", ["pfm4", "pfm3", "pmc"])
def test_the_compatibility_libraries_start_as_usual(bare, library):
    program = f"tests/threads/race_{library}"
    if not (BUILD / program).exists():
        pytest.skip("needs the compatibility libraries")
    assert bare(program, "start", PMUKIT_CPUID="GenuineIntel-6-37-3").returncode == 0
    assert bare(program, "start").returncode in (0, 1)
