"""One guest serves every test of this folder."""

import os
import shutil

import pytest
import rig


@pytest.fixture(scope="session")
def guest():
    missing = [tool for tool in rig.TOOLS if not shutil.which(tool)]
    if missing:
        pytest.skip(f"needs {', '.join(missing)}")
    failure = rig.fetch()
    if failure:
        (pytest.fail if "PMUKIT_GUEST_FILES" in os.environ else pytest.skip)(failure)
    with rig.boot(rig.build()) as running:
        yield running
