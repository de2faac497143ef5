"""No object files call one another in a circle, so each can be understood from those below it."""

import graphlib
import re

import pytest
from support import BUILD, run

GROUPS = {
    "the libraries": "src/CMakeFiles",
    "the command": "cli/CMakeFiles",
    **{name: f"compat/{name}/CMakeFiles" for name in ("pfm4", "pfm3", "pmc")},
}


def uses_among(objects):
    """For each object, those of the others that define a symbol which it needs."""
    symbols = re.findall(r"^(.*?): (\S+) (\w)", run("nm", "-APg", *objects).stdout, re.M)
    homes = {name: path for path, name, kind in symbols if kind != "U"}
    uses = {str(path): set() for path in objects}
    for path, name, kind in symbols:
        if kind == "U" and name in homes:
            uses[path].add(homes[name])
    return uses


@pytest.mark.parametrize("group", GROUPS)
def test_files_do_not_call_one_another_in_a_circle(group):
    objects = sorted((BUILD / GROUPS[group]).rglob("*.c.o"))
    if not objects:
        pytest.skip(f"this build leaves out {group}")
    uses = uses_among(objects)
    assert any(uses.values())
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" <- ".join(path.split(".dir/")[-1] for path in error.args[1]))
