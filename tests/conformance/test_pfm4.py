"""libpfm4's recorded answers."""

import pathlib
import sys

import pytest
from support import ASAN_RUNTIME, BUILD, SHARED, needs_shared, run

DIFFERENCES = pathlib.Path(__file__).with_name("pfm4-differences.tsv")


@needs_shared
@pytest.mark.skipif(bool(ASAN_RUNTIME), reason="674 sanitized Python processes take too long")
def test_every_recording_is_exact_or_explained():
    scorer = [sys.executable, SHARED / "conformance" / "pfm4.py", BUILD / "lib" / "libpfm.so.4"]
    result = run(*scorer, "--differences", DIFFERENCES, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
