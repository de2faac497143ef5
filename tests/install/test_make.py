"""The Makefile's settings. A whole build takes too long here, so most of these use the real build
files on a library of one function. .ci/packages and .ci/platforms use them on the real one."""

import json
import os
import pathlib
import shutil

import pytest
from support import ROOT, build_setting, run

pytestmark = pytest.mark.skipif(
    bool(build_setting("PMUKIT_SANITIZE")), reason="nothing to sanitize"
)

LIBRARY = """
add_library(objects OBJECT one.c)
pmukit_add_library(pmukit SOVERSION 0 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpmukit.map OBJECTS objects)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmukit TYPE INCLUDE)
"""
SOURCE = """
#ifndef NAME
#define NAME pmk_plain
#endif
int NAME;
"""
# A user's shell has none of what an outer make hands down.
CLEAN = (
    "MAKEFLAGS MFLAGS MAKELEVEL PREFIX LIBDIR DESTDIR OPTIM COMPAT CC CFLAGS CMAKE_OPTIONS".split()
)


@pytest.fixture
def project(tmp_path):
    top = tmp_path / "project"
    for folder in ("cmake", "include"):
        shutil.copytree(ROOT / folder, top / folder)
    (top / "src").mkdir()
    for file in ("Makefile", "config.mk", "CMakeLists.txt", "src/libpmukit.map"):
        shutil.copy(ROOT / file, top / file)
    (top / "src/CMakeLists.txt").write_text(LIBRARY)
    (top / "src/one.c").write_text(SOURCE)
    return top


def make(project, *arguments, status=0):
    unset = [f"-u{name}" for name in CLEAN]
    result = run("env", *unset, "make", "LDCONFIG=true", *arguments, cwd=project)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_prefix_libdir_and_destdir(project, tmp_path):
    stage, home = tmp_path / "a stage", pathlib.Path.home()
    for settings, prefix, libdir in [
        ([], "usr/local", "usr/local/lib"),
        (["PREFIX=/usr", "LIBDIR=/usr/lib64"], "usr", "usr/lib64"),
        (["PREFIX=/opt/my tools/", "LIBDIR=lib32"], "opt/my tools", "opt/my tools/lib32"),
        (["PREFIX=/opt/a", "LIBDIR=/srv/lib"], "opt/a", "srv/lib"),
        (["PREFIX=~/x"], f"{home}/x"[1:], f"{home}/x/lib"[1:]),
        (["PREFIX=out"], f"{project}/out"[1:], f"{project}/out/lib"[1:]),
    ]:
        make(project, "install", f"DESTDIR={stage}", *settings)
        assert {f"{prefix}/include/pmukit/pmukit.h", f"{libdir}/libpmukit.so.0"} <= files(stage)
        assert all(file.startswith((f"{prefix}/include/", f"{libdir}/")) for file in files(stage))
        said = run(
            "pkg-config",
            "--variable=libdir",
            "pmukit",
            env={"PKG_CONFIG_PATH": stage / libdir / "pkgconfig"},
        )
        assert said.stdout.strip().replace("\\ ", " ") == f"/{libdir}"
        shutil.rmtree(stage)


def test_uninstall_removes_its_own_files_from_its_own_prefix(project, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second one"
    make(project, "install", f"PREFIX={second}")
    make(project, "install", f"PREFIX={first}")
    kept = files(first)
    (second / "lib/libother.so").touch()
    make(project, "clean")
    make(project, "uninstall", f"PREFIX={second}")
    assert files(second) == {"lib/libother.so"} and not list(second.rglob("pmukit"))
    assert files(first) == kept
    make(project, "uninstall", "PREFIX=/first", f"DESTDIR={tmp_path}")
    assert not files(first)


def test_optim_holds_until_the_next_make(project, tmp_path):
    def symbols(*arguments):
        make(project, "install", f"PREFIX={tmp_path}", *arguments)
        return run("nm", "-D", tmp_path / "lib/libpmukit.so").stdout

    make(project, "OPTIM=-O1 -DNAME=pmk_chosen")
    assert "pmk_chosen" in symbols()
    assert "pmk_other" in symbols("OPTIM=-DNAME=pmk_other")
    make(project)
    assert "pmk_plain" in symbols()


def test_install_replaces_another_build_of_the_same_second(project, tmp_path):
    make(project, "install", f"PREFIX={tmp_path}")
    make(project, "OPTIM=-DNAME=pmk_other")
    built, installed = (top / "lib/libpmukit.so" for top in (project / "build", tmp_path))
    os.utime(installed, (built.stat().st_mtime,) * 2)
    make(project, "install", f"PREFIX={tmp_path}")
    assert "pmk_other" in run("nm", "-D", installed).stdout


def test_a_cross_compiler_replaces_the_last_one(project):
    if not shutil.which("aarch64-linux-gnu-gcc"):
        pytest.skip("needs gcc-aarch64-linux-gnu")
    make(project)
    said = make(project, "CC=aarch64-linux-gnu-gcc")
    assert "AArch64" in run("readelf", "-h", project / "build/lib/libpmukit.so").stdout
    # This machine's Jansson is of no use to it.
    assert "NOT the pmukit command" in said and "libjansson-dev" in said


def test_compat_leaves_out_the_three_libraries(project, tmp_path):
    assert "yes or no" in make(project, "COMPAT=maybe", status=2)
    for setting, folders in [("yes", {"common", "pfm4", "pfm3", "pmc"}), ("no", set())]:
        # Configuring the real project shows what it would compile.
        make(ROOT, "configure", f"BUILD={tmp_path}/build", f"COMPAT={setting}")
        commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
        sources = [command["file"].removeprefix(f"{ROOT}/").split("/") for command in commands]
        assert {source[1] for source in sources if source[0] == "compat"} == folders


def test_the_packages_have_the_version_of_the_header():
    version = build_setting("CMAKE_PROJECT_VERSION")
    assert (ROOT / "debian/changelog").read_text().startswith(f"pmukit ({version}) ")
    assert ["Version:", version] in map(str.split, (ROOT / "pmukit.spec").read_text().splitlines())
