"""The libraries keep their ABI. `make abi-baselines` renews the baselines: see docs/install.md."""

import platform
import shutil

import baseline
import pytest
from support import BUILD, build_setting, run

pytestmark = [
    pytest.mark.skipif(not shutil.which("abidiff"), reason="needs abigail-tools"),
    pytest.mark.skipif(
        (platform.system(), platform.machine()) != ("Linux", "x86_64")
        or "-m32" in build_setting("CMAKE_C_FLAGS"),
        reason="the baselines are those of x86-64 Linux",
    ),
]


@pytest.fixture(params=baseline.LIBRARIES)
def library(request):
    if request.param != "libpmukit.so.0" and not (BUILD / "compat").is_dir():
        pytest.skip("built without the compatibility libraries")
    return request.param


def test_functions_and_types(library):
    now = baseline.describe(BUILD / "lib" / library, baseline.headers_of(library, BUILD))
    if not baseline.has_types(now):
        pytest.skip("needs a build with -g, as `make test` makes")
    report = baseline.breaks(baseline.HERE / f"{library}.abi", now)
    assert not report, report


def test_constants(library):
    before = (baseline.HERE / f"{library}.constants").read_text().splitlines()
    assert set(before) - set(baseline.constants(baseline.headers_of(library, BUILD))) == set()


HEADER = """
#include <stddef.h>
typedef struct handle handle;
typedef enum { PMK_GOOD, PMK_BAD } status;
enum { PMK_FLAG = 4 };
#define PMK_LIMIT 16
typedef struct options { size_t size; int first; int second; } options;
typedef struct result { long value; } result;
"""
SOURCE = """
struct handle { int private_part; };
status start(handle *it, const options *how, result *out) { return !it || !how || !out; }
int stop(handle *it) { return it->private_part; }
"""
ADDITIONS = {
    "function": ("int stop", "void pause_it(void) {}\nint stop"),
    "member of a sized struct": ("int second;", "int second; long third;"),
    "enumerator": ("PMK_BAD", "PMK_BAD, PMK_WORSE"),
    "flag": ("PMK_FLAG = 4", "PMK_FLAG = 4, PMK_MORE = 8"),
    "private member": ("int private_part;", "long more; int private_part;"),
}
BREAKS = {
    "function gone": ("int stop", "static int stop"),
    "parameter added": ("stop(handle *it)", "stop(handle *it, int now)"),
    "handle dropped": ("stop(handle *it) { return it->private_part;", "stop(void) { return 0;"),
    "return type": ("int stop", "long stop"),
    "members swapped": ("int first; int second;", "int second; int first;"),
    "member inserted": ("int first;", "long zeroth; int first;"),
    "member retyped beside an addition": ("int second;", "float second; long third;"),
    "unsized struct grown": ("long value;", "long value; long more;"),
    "enumerator renumbered": ("PMK_GOOD,", "PMK_GOOD, PMK_FAIR,"),
    "flag renumbered": ("PMK_FLAG = 4", "PMK_FLAG = 2"),
    "macro changed": ("PMK_LIMIT 16", "PMK_LIMIT 8"),
}


def toy_library(folder, change=("", "")):
    header = folder / "toy" / "toy.h"
    header.parent.mkdir()
    header.write_text(HEADER.replace(*change))
    (folder / "toy.c").write_text(f'#include "{header}"' + SOURCE.replace(*change))
    built = run("cc", "-g", "-shared", "-fPIC", "-o", folder / "toy.so", folder / "toy.c")
    assert built.returncode == 0, built.stderr
    return baseline.describe(folder / "toy.so", [header]), set(baseline.constants([header]))


@pytest.fixture(scope="module")
def toy_baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    corpus, constants = toy_library(folder)
    (folder / "toy.abi").write_text(baseline.text_of(corpus))
    return folder / "toy.abi", constants


@pytest.mark.parametrize("name", [*ADDITIONS, *BREAKS])
def test_the_guard_passes_additions_and_stops_breaks(name, toy_baseline, tmp_path):
    path, before = toy_baseline
    corpus, after = toy_library(tmp_path, {**ADDITIONS, **BREAKS}[name])
    complaint = baseline.breaks(path, corpus) or before - after
    assert bool(complaint) == (name in BREAKS), complaint
