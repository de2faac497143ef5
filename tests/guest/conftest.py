"""One guest serves every test of this folder."""

import shutil

import pytest
import rig


@pytest.fixture(scope="session")
def guest():
    missing = [tool for tool in rig.TOOLS if not shutil.which(tool)]
    if missing:
        pytest.skip(f"needs {', '.join(missing)}")
    with rig.boot(rig.build()) as running:
        yield running
