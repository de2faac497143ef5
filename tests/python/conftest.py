"""Makes the build's packages importable. Tests that need them ask for the module as a fixture."""

import gc
import importlib
import os
import re
import sys

import pytest
from support import BUILD, environment


def load(name):
    if not re.search(r"PMUKIT_SANITIZE:\w+=\n", (BUILD / "CMakeCache.txt").read_text()):
        pytest.skip("Python cannot load a sanitized library")
    if not (BUILD / "python" / name).is_dir():
        pytest.skip(f"this build leaves the package {name} out")
    if str(BUILD / "python") not in sys.path:
        sys.path.insert(0, str(BUILD / "python"))
        clean = environment()
        os.environ.clear()
        os.environ.update(clean)
    return importlib.import_module(name)


@pytest.fixture(scope="session")
def pmukit():
    return load("pmukit")


@pytest.fixture(scope="session")
def perfmon():
    return load("perfmon")


@pytest.fixture(scope="session")
def counting(pmukit):
    try:
        pmukit.count("page-faults").close()
    except (pmukit.NotPermittedError, pmukit.UnsupportedError) as error:
        pytest.skip(error.message)


@pytest.fixture(scope="session")
def privileged(pmukit, counting):
    try:
        pmukit.count("cpu-clock", cpus="all").close()
    except pmukit.NotPermittedError as error:
        pytest.skip(error.message)


@pytest.fixture
def no_garbage():
    """An earlier test's objects would close their descriptors at any moment."""
    gc.collect()
