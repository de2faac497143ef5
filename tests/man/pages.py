"""The manual pages that the build wrote."""

import functools
import re

import pytest
from support import BUILD

MAN = BUILD / "man"

needs_pages = pytest.mark.skipif(
    not (MAN / "pages.stamp").exists(), reason="the build found no scdoc, or left the pages out"
)
needs_pmu_pages = pytest.mark.skipif(
    not (MAN / "man3/libpfm_perf.3").exists(), reason="this build leaves the PMUs' pages out"
)


def files(pattern="*"):
    return sorted(MAN.glob(f"man?/{pattern}"))


def is_link(path):
    return path.read_text().startswith(".so ")


@functools.cache
def words(name, section):
    """A page's text on one line, with links followed and roff's markup taken out."""
    roff = (MAN / f"man{section[0]}" / f"{name}.{section}").read_text()
    if roff.startswith(".so "):
        roff = (MAN / roff.split()[1]).read_text()
    roff = re.sub(r"^\.S[HS] |^\..*|\\f[BIR]|\\[&:]", "", roff, flags=re.M)
    for escape, character in {"-": "-", "(aq": "'", "(ga": "`", "(ha": "^", "(ti": "~"}.items():
        roff = roff.replace("\\" + escape, character)
    return " ".join(roff.split())
