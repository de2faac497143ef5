"""The wheel builds with no package index, and works alone in a new virtual environment."""

import base64
import csv
import hashlib
import importlib.util
import shutil
import sys
import tarfile
import zipfile

import pytest
from support import ROOT, run

# Unoptimized, because that compiles in half the time.
QUICK = {"CMAKE_ARGS": "-DCMAKE_BUILD_TYPE=None", "PIP_NO_INDEX": "1", "PYTHONPATH": ""}


def succeed(*command, **options):
    result = run(*command, env=QUICK, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(pmukit, tmp_path_factory):
    """Source package, then git repository, then wheel: each step shows that the last is whole."""
    if not importlib.util.find_spec("ensurepip") or not shutil.which("git"):
        pytest.skip("needs git and Python's venv (Debian: python3-venv)")
    folder = tmp_path_factory.mktemp("wheel")
    script = f"import pmukit_build; print(pmukit_build.build_sdist({str(folder)!r}))"
    name = succeed(sys.executable, "-Bc", script, cwd=ROOT / "python/backend").strip()
    with tarfile.open(folder / name) as archive:
        archive.extractall(folder)
    source = folder / name.removesuffix(".tar.gz")
    git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "test"]:
        succeed(*git, *step)

    succeed(sys.executable, "-m", "venv", folder / "venv")
    python = folder / "venv/bin/python"
    succeed(python, "-m", "pip", "wheel", "--no-cache-dir", f"git+file://{source}", cwd=folder)
    shutil.rmtree(source)
    (wheel,) = folder.glob("*.whl")
    succeed(python, "-m", "pip", "install", wheel)
    return python, wheel


def test_it_encodes(installed, pmukit):
    script = """
import importlib.metadata, perfmon, pmukit
print(hex(pmukit.encode("skl::L2_RQSTS.MISS:u").codes[0]), perfmon.PMU(200).info.name)
print(importlib.metadata.version("pmukit"), "site-packages" in pmukit.__file__)
"""
    assert succeed(installed[0], "-Ic", script) == f"0x513f24 skl\n{pmukit.__version__} True\n"


def test_it_counts(installed, counting):
    script = """
import pmukit
with pmukit.count("task-clock") as counters:
    sum(range(10**6))
print(counters[0].count)
"""
    assert int(succeed(installed[0], "-Ic", script)) > 10**5


def test_its_record_lists_every_file(installed):
    with zipfile.ZipFile(installed[1]) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    (record,) = (name for name in files if name.endswith("/RECORD"))
    listed = {name: digest for name, digest, _ in csv.reader(files.pop(record).decode().split())}
    assert listed.pop(record) == "" and {"pmukit/py.typed", "perfmon/py.typed"} <= set(files)
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        assert listed.pop(name) == f"sha256={digest}"
    assert not listed


@pytest.mark.skipif(not shutil.which("mypy"), reason="needs mypy")
def test_users_get_its_types(installed, tmp_path):
    (tmp_path / "user.py").write_text("import pmukit\nreveal_type(pmukit.encode('x').perf.type)\n")
    printed = succeed("mypy", "--python-executable", installed[0], "user.py", cwd=tmp_path)
    assert "builtins.int" in printed and "None" in printed


def test_the_metadata_is_new_enough_for_a_source_distribution():
    first = (ROOT / "python/METADATA.in").read_text().splitlines()[0]
    assert tuple(map(int, first.removeprefix("Metadata-Version: ").split("."))) >= (2, 2)
