"""The examples in the pages on events and on decoding give what the pages say."""

import re
import shlex

import pytest
from support import ROOT, pmukit

EXAMPLE = re.compile(r"^    \$ pmukit (.*)\n((?:    (?!\$).*\n)+)", re.MULTILINE)


@pytest.mark.parametrize("page", ["events.md", "decoding.md"])
def test_examples(page):
    examples = EXAMPLE.findall((ROOT / "docs" / page).read_text())
    assert examples
    for command, shown in examples:
        result = pmukit(*shlex.split(command), "--cpuid", "GenuineIntel-6-5E-3")
        assert (result.stdout + result.stderr).splitlines() == [
            line[4:] for line in shown.splitlines()
        ]
