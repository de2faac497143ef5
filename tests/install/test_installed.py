"""What is installed serves a user's program, from a prefix with a space in its name."""

import pathlib
import re
import shlex
import shutil

import pytest
from support import BUILD, run

CLIENT = pathlib.Path(__file__).with_name("client")
MODULES = {"pmukit": "pmukit", "pfm": "libpfm", "pfm3": "libpfm3", "pmc": "libpmc"}
SONAMES = {
    "pmukit": "libpmukit.so.0",
    "pfm": "libpfm.so.4",
    "pfm3": "libpfm.so.3",
    "pmc": "libpmc.so.1",
}
LINES = {
    "pmukit": "pmukit 0x3f24\n",
    "pfm": "pfm 0x3f24\n",
    "pfm3": "pfm3 0x3000a\n",
    "pmc": "pmc 0x50000\n",
}
SKYLAKE = {"PMUKIT_CPUID": "GenuineIntel-6-5E-3"}
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

pytestmark = [
    pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config"),
    pytest.mark.skipif(not (BUILD / "compat").is_dir(), reason="needs all four libraries"),
]


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def flags(prefix, *options):
    only_here = {"PKG_CONFIG_LIBDIR": prefix / "lib/pkgconfig", "PKG_CONFIG_PATH": ""}
    return shlex.split(output("pkg-config", *options, env=only_here))


def needed(path):
    return set(re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "-d", path)))


def test_the_command_needs_no_variable(installed):
    assert "0x3f24" in output(
        "env", "-i", installed / "bin/pmukit", "encode", "--pmu", "skl", "L2_RQSTS.MISS"
    )


@pytest.mark.parametrize("library", MODULES)
def test_pkg_config(installed, library, tmp_path):
    program = tmp_path / "program"
    build = ["cc", "-o", program, CLIENT / "main.c", CLIENT / f"{library}.c"]
    output(*build, *flags(installed, "--cflags", "--libs", MODULES[library]))
    assert SONAMES[library] in needed(program)
    assert output(program, env={**SKYLAKE, "LD_LIBRARY_PATH": installed / "lib"}) == LINES[library]

    output(*build, "-static", *flags(installed, "--static", "--cflags", "--libs", MODULES[library]))
    assert output(program, env=SKYLAKE) == LINES[library]


def test_cmake_package(installed, tmp_path):
    output("cmake", "-S", CLIENT, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={installed}")
    output("cmake", "--build", tmp_path)
    for library, line in LINES.items():
        assert output(tmp_path / library, env=SKYLAKE) == line
        assert output(tmp_path / f"{library}_static", env=SKYLAKE) == line
        assert needed(tmp_path / library) - needed(tmp_path / f"{library}_static") == {
            SONAMES[library]
        }


@pytest.mark.parametrize(
    "order", ["pmukit pfm pfm3 pmc", "pmc pfm pmukit pfm3", "pfm pfm3 pmc pmukit"]
)
def test_the_static_libraries_link_together(installed, order, tmp_path):
    for library, module in MODULES.items():
        options = [*flags(installed, "--cflags", module), "-DPFMLIB_BESIDE_LIBPFM4"]
        output("cc", "-c", CLIENT / f"{library}.c", *options, cwd=tmp_path)
    archives = [installed / f"lib/lib{library}.a" for library in order.split()]
    output("cc", CLIENT / "main.c", *tmp_path.glob("*.o"), *archives, "-pthread", cwd=tmp_path)
    assert output(tmp_path / "a.out", env=SKYLAKE) == "".join(LINES.values())


@pytest.mark.parametrize("library", MODULES)
def test_a_library_needs_only_libc_and_keeps_to_its_names(installed, library):
    def names(*options):
        return re.findall(r" [B-Z] (\w+)", output("nm", "--defined-only", *options))

    shared = installed / "lib" / SONAMES[library]
    assert all(name.startswith(("libc.", "libpthread.", "ld")) for name in needed(shared))
    own = {"pmukit": "pmk_", "pmc": "pmc_"}.get(library, "pfm_")
    assert {name[:4] for name in names("-D", shared)} == {own}
    static = names("-g", installed / f"lib/lib{library}.a")
    assert [name for name in static if not name.startswith((own, "pmk_", "pfm3_", "__"))] == []


@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
def test_each_header_compiles_alone(installed, compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip("needs a C++ compiler")
    include = installed / "include"
    headers = sorted(include.rglob("*.h"))
    assert include / "pmukit/pmukit.h" in headers
    for header in headers:
        folder = include / "pfm3" if "pfm3" in header.relative_to(include).parts else include
        source = f"#include <{header.relative_to(folder)}>\n" * 2 + "int used;\n"
        output(*compiler.split(), *STRICT, "-I", folder, "-fsyntax-only", "-", input=source)


@pytest.mark.parametrize("library", MODULES)
def test_cplusplus_finds_every_export(installed, library, tmp_path):
    if not shutil.which("c++"):
        pytest.skip("needs a C++ compiler")
    pattern = {"pmukit": "pmukit/pmukit.h", "pfm": "perfmon/*", "pfm3": "pfm3/*/*", "pmc": "pmc.h"}
    source = [f'#include "{header}"' for header in (installed / "include").glob(pattern[library])]
    exports = re.findall(r" T (\w+)", output("nm", "-D", installed / "lib" / SONAMES[library]))
    source += [f"auto *use_{name} = {name};" for name in exports] + ["int main() {}"]
    options = flags(installed, "--cflags", "--libs", MODULES[library])
    output("c++", "-xc++", "-", *options, input="\n".join(source), cwd=tmp_path)
