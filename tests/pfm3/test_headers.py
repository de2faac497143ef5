"""The headers: they compile alone in C99 and C++, and lay their structs out as libpfm 3 did."""

import ctypes as c
import shutil

import libpfm3 as pfm
import pytest
from support import ROOT, run

INCLUDE = ROOT / "compat" / "pfm3"
HEADERS = sorted(path.name for path in (INCLUDE / "perfmon").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-I", INCLUDE]

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.mark.parametrize("command", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
def test_each_header_compiles_alone(command):
    if not shutil.which(command.split()[0]):
        pytest.skip("needs a C++ compiler")
    for header in HEADERS:
        source = f"#include <perfmon/{header}>\n"
        result = run(*command.split(), *STRICT, "-fsyntax-only", "-", input=source)
        assert result.returncode == 0, result.stderr


def members(kind, path="", offset=0):
    if issubclass(kind, c.Array):
        last = kind._length_ - 1
        yield from members(kind._type_, f"{path}[{last}]", offset + last * c.sizeof(kind._type_))
    elif issubclass(kind, c.Structure):
        for name, inner in kind._fields_:
            yield from members(inner, f"{path}.{name}", offset + getattr(kind, name).offset)
    else:
        yield path[1:], offset


def test_layouts_and_inline_functions(tmp_path):
    structs = {"input": pfm.Input, "output": pfm.Output}
    structs |= {f"{prefix}_input": kind for prefix, kind in pfm.MODEL_INPUT.items()}
    structs |= {f"{prefix}_output": kind for prefix, kind in pfm.MODEL_OUTPUT.items()}
    lines = [f"#include <perfmon/{header}>" for header in HEADERS] + ["#include <assert.h>"]
    for name, kind in structs.items():
        it = f"pfmlib_{name}_param_t"
        lines.append(f'static_assert(sizeof({it}) == {c.sizeof(kind)}, "");')
        lines += [
            f'static_assert(offsetof({it}, {path}) == {at}, "");' for path, at in members(kind)
        ]
    lines.append("""
        int main(void)
        {
            pfmlib_regmask_t a = {{0}}, b, result;
            unsigned weight;
            assert(!pfm_regmask_set(&a, 3) && !pfm_regmask_set(&a, 511) && a.bits[0] == 8);
            assert(pfm_regmask_set(&a, 512) == PFMLIB_ERR_INVAL && !pfm_regmask_isset(&a, 512));
            assert(!pfm_regmask_copy(&b, &a) && pfm_regmask_eq(&a, &b));
            assert(!pfm_regmask_clr(&b, 3) && !pfm_regmask_eq(&a, &b));
            assert(!pfm_regmask_and(&result, &a, &b) && pfm_regmask_eq(&result, &b));
            assert(!pfm_regmask_andnot(&result, &a, &b) && pfm_regmask_isset(&result, 3));
            assert(!pfm_regmask_not(&result) && !pfm_regmask_weight(&result, &weight));
            assert(weight == 511 && pfm_regmask_or(&result, &a, NULL) == PFMLIB_ERR_INVAL);
            pfm_amd64_sel_reg_t select = {0x100028500c0};
            assert(select.perfsel.sel_cnt_mask == 2 && select.perfsel.sel_guest);
            pfm_ita2_pmc_reg_t pmc = {0xe0088};
            assert(pmc.pmc11_ita2_reg.dear_umask == 14 && pmc.pmc11_ita2_reg.dear_mode == 1);
        }""")
    built = run("cc", "-xc", *STRICT, "-o", tmp_path / "test", "-", input="\n".join(lines))
    assert built.returncode == 0, built.stderr
    assert run(tmp_path / "test").returncode == 0
