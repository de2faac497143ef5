"""What a program needs to be built from source against our headers and static libraries."""

import collections
import pathlib
import re
import shutil

import pytest
from support import BUILD, ROOT, run

THEIRS = pathlib.Path("/usr/include/perfmon")
OURS = [f"-I{top}/compat/pfm4/include" for top in (ROOT, BUILD)]
HEADER = "#include <perfmon/pfmlib_perf_event.h>\n"

# Parameters of libpfm4's prototypes and macros, and what serves only its own build or SWIG.
NO_INTERFACE = r"hw_event_uptr|SWIG\w*|u64|_\w+"


def compile_text(text, *options, compiler="cc"):
    result = run(compiler, *options, "-", input=text)
    assert result.returncode == 0, result.stderr
    return result.stdout


def declared_names(*options):
    """Macros, and the identifiers outside parentheses, which leaves out names of parameters."""
    macros = compile_text(HEADER, "-xc", "-E", "-dM", *options)
    text = compile_text(HEADER, "-xc", "-E", "-P", *options)
    functions = re.findall(r"(\w+)\s*\(", text)
    while (shorter := re.sub(r"\([^()]*\)", " ", text)) != text:
        text = shorter
    tags = re.findall(r"\b(?:struct|union|enum) \w+", text)
    return {
        *re.findall(r"#define (\w+)", macros),
        *re.findall(r"\b[a-zA-Z_]\w*", text),
        *functions,
        *tags,
    }


@pytest.mark.skipif(
    not (THEIRS / "pfmlib.h").exists() or (THEIRS / "pfmlib_pmus.h").exists(),
    reason="needs libpfm4-dev",
)
def test_every_name_of_libpfm4s_headers_is_in_ours():
    theirs = declared_names()
    assert {"PFM_PMU_INTEL_SKX", "pfm_pmu_info_t", "enum perf_hw_id", "sig_data"} <= theirs
    missing = theirs - declared_names(*OURS)
    assert sorted(name for name in missing if not re.fullmatch(NO_INTERFACE, name)) == []


@pytest.mark.parametrize("language", ["c -std=c99 -Wpedantic", "c++"])
def test_the_structs_have_libpfm4s_types(language):
    if language == "c++" and not shutil.which("c++"):
        pytest.skip("needs a C++ compiler")
    program = """
        #include <linux/perf_event.h>
        #include <stddef.h>
        #include <stdio.h>
        enum { END = offsetof(perf_event_attr_t, config3) + 8 };
        typedef char config3_is_last[END == PERF_ATTR_SIZE_VER8 ? 1 : -1];
        int show(struct perf_event_attr *attr, struct perf_event_mmap_page *page)
        {
            uint64_t *words[] = {&attr->config, &attr->config1, &attr->config3, &page->data_head};
            int64_t *offset = &page->offset;
            attr->branch_sample_type = PERF_SAMPLE_BRANCH_COUNTERS;
            return printf("%" PRIx64 " %p %p", attr->config, (void *)words, (void *)offset);
        }
    """
    options = ["-x", *language.split(), "-fsyntax-only", "-Wall", "-Werror", *OURS]
    compile_text(HEADER + program, *options)


def test_linuxs_header_may_come_first():
    compile_text(
        "#include <linux/perf_event.h>\n" + HEADER, "-xc", "-fsyntax-only", "-Werror", *OURS
    )


def test_our_attr_is_laid_out_as_linuxs(tmp_path):
    linux = compile_text("#include <linux/perf_event.h>", "-xc", "-E", "-P")
    body = re.search(r"struct perf_event_attr \{(.*?)\n\};", linux, re.S)[1]
    members = re.findall(r"(\w+)\s*(?::\s*\d+)?\s*[,;]", body)
    assert {"config", "precise_ip", "config2"} <= set(members)
    shown = "".join(f"memset(&a, 0, sizeof a); a.{it}--; fwrite(&a, 128, 1, f);" for it in members)
    program = "#include <stdio.h>\n#include <string.h>\nint main(int n, char **v) {"
    program += f'struct perf_event_attr a; FILE *f = fopen(v[1], "w"); {shown} return fclose(f); }}'
    for name, header in (("ours", HEADER), ("linux", "#include <linux/perf_event.h>\n")):
        compile_text(header + program, "-xc", "-o", tmp_path / name, *OURS)
        assert run(tmp_path / name, tmp_path / f"{name}.bytes").returncode == 0
    assert (tmp_path / "ours.bytes").read_bytes() == (tmp_path / "linux.bytes").read_bytes()


@pytest.mark.parametrize("library", ["pmukit", "pfm", "pfm3", "pmc"])
def test_an_archive_unpacks_into_one_folder(library):
    members = collections.Counter(run("ar", "t", BUILD / "lib" / f"lib{library}.a").stdout.split())
    assert len(members) > 50 and max(members.values()) == 1
