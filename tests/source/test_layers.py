"""Dependencies between the folders point one way, and the inner layers stay pure."""

import re

import pytest
from support import ASAN_RUNTIME, BUILD, ROOT, run

MAY_INCLUDE = {
    "base": "",
    "syntax": "base",
    "catalog": "base",
    "metric": "base",
    "compile": "base catalog metric",
    "event": "base syntax catalog",
    "plan": "base catalog event",
    "host": "base",
    "pack": "base catalog compile host",
    "context": "base catalog event host pack",
    "lookup": "base syntax catalog event host context",
    "perf": "base syntax catalog event host context lookup",
    "api": "base syntax catalog metric event plan host context lookup perf",
    "count": "base host context",
    "sample": "base count",
    "region": "base host count",
}
# The command's folders, each of which may include only `common` and these.
COMMAND_MAY_INCLUDE = {
    "common": "",
    "decode": "",
    "import": "compile pack",  # the compiler reads the data text for it
    "info": "",
    "list": "",
    "results": "",
    "plan": "results",
    "report": "results",
    "stat": "results report",
    "compare": "results report stat",
    "profile": "results stat",
    "topdown": "results stat",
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


@pytest.mark.parametrize("folder", sorted((ROOT / "cli").glob("*/.")), ids=lambda it: it.name)
def test_a_folder_of_the_command_uses_the_public_api_and_those_below_it(folder):
    if folder.is_dir():
        allowed = {"base", "common", folder.name, *COMMAND_MAY_INCLUDE[folder.name].split()}
        assert included_folders(folder) <= allowed


def test_the_compatibility_libraries_read_neither_the_host_nor_schedules():
    text = "".join(path.read_text() for path in (ROOT / "compat").rglob("*.[ch]"))
    included = re.findall(r'#include "((\w+)/.*)"', text)
    engine = {path for path, folder in included if folder in set(MAY_INCLUDE) - {"base"}}
    assert engine <= {"catalog/catalog.h", "api/compat.h"}


def test_the_compatibility_libraries_hold_no_metrics():
    assert b"Frontend_Bound" in (BUILD / "lib" / "libpmukit.so").read_bytes()
    for library in (BUILD / "lib").glob("libp[fm][mc].so.?"):
        assert b"Frontend_Bound" not in library.read_bytes(), library


def test_the_drop_in_for_libpfm4_stays_small(tmp_path):
    if ASAN_RUNTIME or not (BUILD / "lib" / "libpfm.so.4").exists():
        pytest.skip("needs a plain build with the compatibility libraries")
    assert run("strip", "-o", tmp_path / "lib", BUILD / "lib" / "libpfm.so.4").returncode == 0
    assert (tmp_path / "lib").stat().st_size <= 6_000_000


@pytest.mark.parametrize("layer", ["syntax", "catalog", "metric", "event", "plan"])
def test_the_inner_layers_have_no_io_and_no_globals(layer):
    banned = SYSTEM if layer == "plan" else f"{SYSTEM}|{HEAP}"
    assert not [name for name in symbols(layer, "U") if re.fullmatch(banned, name)]
    assert ASAN_RUNTIME or not symbols(layer, "bB")


def test_no_library_has_two_copies_of_a_header_s_variable():
    """Each file that includes such a header gets its own, so a lock would no longer exclude."""
    headers = [path for top in ("src", "compat") for path in (ROOT / top).rglob("*.h")]
    variable = re.compile(r"^static (?!const|inline)[^(\n]*[;=]", re.M)
    for header in (it for it in headers if variable.search(it.read_text())):
        for library in (ROOT / "src", *(ROOT / "compat").iterdir()):
            users = [it for it in library.rglob("*.[ch]") if f'{header.name}"' in it.read_text()]
            assert len(users) <= 1, header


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
