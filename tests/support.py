"""What the Python tests share: where things are, and how to run the command."""

import json
import os
import pathlib
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = pathlib.Path(os.environ.get("PMUKIT_BUILD", ROOT / "build")).resolve()
HOSTS = ROOT / "tests" / "hosts"
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the ../shared folder")

# For a program that was not built here to load our libraries, which may need a sanitizer's runtime.
ASAN_RUNTIME = os.environ.get("ASAN_RUNTIME")
FOREIGN = {"LD_LIBRARY_PATH": BUILD / "lib"}
if ASAN_RUNTIME:
    FOREIGN |= {"LD_PRELOAD": ASAN_RUNTIME, "ASAN_OPTIONS": "detect_leaks=0"}


def build_setting(name):
    """The value of one of CMake's variables in the build under test, or ""."""
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.partition("=")[2] for line in lines if line.startswith(f"{name}:")), "")


def environment(**extra):
    """This process's environment, less whatever would steer pmukit, plus `extra`."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PMUKIT_", "LIBPFM_"))}
    no_packs = {"XDG_DATA_HOME": "/nonexistent", "XDG_DATA_DIRS": "/nonexistent"}
    return {**kept, **no_packs, **{key: str(value) for key, value in extra.items()}}


def run(*command, env=None, **options):
    """Runs a program and returns its status and output, whatever the status."""
    options = {"capture_output": True, "text": True, "timeout": 120, **options}
    return subprocess.run([str(word) for word in command], env=environment(**env or {}), **options)


def pmukit(*arguments, **options):
    return run(BUILD / "bin" / "pmukit", *arguments, **options)


def pmukit_json(subcommand, *arguments, **options):
    result = pmukit(subcommand, "--json", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
