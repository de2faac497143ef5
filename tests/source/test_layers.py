"""Dependencies between the folders point one way, and the inner layers stay pure."""

import re

import pytest
from support import ASAN_RUNTIME, BUILD, ROOT, run

MAY_INCLUDE = {
    "base": "",
    "catalog": "base",
    "compile": "base catalog",
    "event": "base catalog",
    "plan": "base catalog event",
    "host": "base",
    "pack": "base catalog compile host",
    "context": "base catalog event plan host pack",
    "lookup": "base catalog event host context",
    "perf": "base catalog event host context lookup",
    "api": "base catalog event plan host context lookup perf",
    "count": "base host context",
    "region": "base host",
}
CALLS = r"f?open(at|dir)?|read|write|f?stat|getenv|syscall|ioctl|f?printf|f?puts|_?exit"
SYSTEM = rf"(__)?({CALLS})(64|_chk|_2)?"
HEAP = r"malloc|calloc|realloc|strn?dup"


def included_folders(folder):
    text = "".join(path.read_text() for path in folder.rglob("*.[ch]"))
    return set(re.findall(r'#include "(\w+)/', text))


def symbols(layer, kinds):
    objects = list((BUILD / "src").glob(f"CMakeFiles/*/{layer}/*.o"))
    assert objects
    return set(re.findall(rf" [{kinds}] (\S+)", run("nm", *objects).stdout))


@pytest.mark.parametrize("folder", sorted((ROOT / "src").glob("*/.")), ids=lambda it: it.name)
def test_a_layer_includes_only_those_below_it(folder):
    if folder.is_dir():
        assert included_folders(folder) <= {folder.name, *MAY_INCLUDE[folder.name].split()}


def test_counting_sees_only_the_host_of_a_context():
    text = "".join(path.read_text() for path in (ROOT / "src/count").glob("*.[ch]"))
    assert set(re.findall(r'#include "context/(.*)"', text)) <= {"host.h"}


def test_the_command_uses_the_public_api():
    for path in (ROOT / "cli").rglob("*.[ch]"):
        # The importer has the compiler read the data text, of the built-in models and of packs.
        allowed = {"base", "compile", "pack"} if "import" in path.parts[-3:-1] else {"base"}
        included = set(re.findall(r'#include "(\w+)/', path.read_text()))
        assert included & set(MAY_INCLUDE) <= allowed, path


@pytest.mark.parametrize("layer", ["catalog", "event", "plan"])
def test_the_inner_layers_have_no_io_and_no_globals(layer):
    banned = SYSTEM if layer == "plan" else f"{SYSTEM}|{HEAP}"
    assert not [name for name in symbols(layer, "U") if re.fullmatch(banned, name)]
    assert ASAN_RUNTIME or not symbols(layer, "bB")


def test_only_the_host_layer_opens_procfs_and_sysfs():
    for path in (ROOT / "src").glob("*/*.c"):
        if path.parent.name != "host":
            assert not re.search(
                r'\b(f?open|opendir|access|stat)\("/(proc|sys)', path.read_text()
            ), path


def test_the_native_library_exports_only_its_prefix_and_never_prints():
    lines = run("nm", "-D", BUILD / "lib" / "libpmukit.so").stdout
    exported = re.findall(r" [TDRB] (\S+)", lines)
    assert exported and all(name.startswith("pmk_") for name in exported)
    assert not re.findall(r" U (?:stdout|stderr|printf|puts|exit|abort)\b", lines)
