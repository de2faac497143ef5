"""Everything has a page, and the pages are well formed."""

import re
import shutil
import sys

import pytest
from pages import MAN, files, is_link, needs_pages, needs_pmu_pages, words
from support import BUILD, ROOT, pmukit, pmukit_json, run

pytestmark = needs_pages

LIBRARIES = {"libpmukit.so": "3", "libpfm.so.4": "3", "libpmc.so": "3", "libpfm.so.3": "3pfm3"}
OTHERS_PAGES = {
    "perf(1)",
    "perf-list(1)",
    "perf-record(1)",
    "perf-stat(1)",
    "perf_event_open(2)",
    "printf(3)",
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@needs("nm")
@pytest.mark.parametrize("library, section", LIBRARIES.items())
def test_every_export_has_a_page_that_declares_and_describes_it(library, section):
    symbols = run("nm", "-D", "--defined-only", BUILD / "lib" / library).stdout
    exports = re.findall(r" T (p\w+)", symbols)
    assert len(exports) >= 12
    for name in exports:
        assert (MAN / "man3" / f"{name}.{section}").exists(), f"add {name} to a page in man/pages"
        synopsis, _, description = words(name, section).partition(" DESCRIPTION ")
        assert re.search(rf"SYNOPSIS .*[ *]{name}\(", synopsis), name
        for_any_itanium = re.sub(r"pfm_(ita|ita2|mont)_", "*_", name)
        assert f"{name}()" in description or f"{for_any_itanium}()" in description, name


def test_every_subcommand_has_a_page_with_all_its_options():
    commands = re.findall(r"^  ([a-z]+) ", pmukit("--help").stdout, flags=re.M)
    assert {"list", "encode", "stat"} <= set(commands)
    for command in commands:
        assert f"pmukit-{command}(1)" in words("pmukit", "1")
        options = words(f"pmukit-{command}", "1").partition(" OPTIONS ")[2]
        for option in re.findall(r"^ .{5}(--[\w-]+)", pmukit(command, "--help").stdout, flags=re.M):
            assert option in options, (command, option)


@needs_pmu_pages
def test_every_model_is_on_a_page():
    text = " ".join(words(path.stem, "3") for path in files("libpfm_*") if not is_link(path))
    pmus = [pmu for pmu in pmukit_json("list", "--pmus", "--all") if pmu["arch"] != "any"]
    models = {pmu["model"] for pmu in pmus}
    assert len(models) > 400
    assert models <= set(re.findall(r"\b(?=(\w+) .{1,90}?\. Events: )", text))


@needs_pmu_pages
@needs("dpkg")
def test_every_page_of_libpfm4_has_its_namesake():
    theirs = re.findall(r"man3/(.+\.3)\.gz", run("dpkg", "-L", "libpfm4-dev").stdout)
    if not theirs:
        pytest.skip("needs Debian's libpfm4-dev")
    assert set(theirs) - {path.name for path in files()} == set()


@needs_pmu_pages
def test_a_pmu_page_has_ranges_groups_and_both_kinds_of_example():
    text = words("libpfm_intel_slm", "3")
    assert re.search(r"MODIFIERS .* c=N [^=]* Range: 0 to 255\.", text)
    assert re.search(r"Group 0 DMND_DATA_RD, .* Group 1 ANY_RESPONSE \(default", text)
    assert re.search(r"Valid slm::.* Invalid .*:c=256 Refused \(value\)", text)


@needs_pmu_pages
def test_a_pmu_page_marks_the_groups_that_may_stay_empty():
    text = words("libpfm_intel_glm", "3")
    assert "Group 3 (optional) OUTSTANDING" in text
    assert "Group 0 (optional)" not in text


@needs_pmu_pages
def test_the_table_of_pmus_is_current(tmp_path):
    variables = {"PYTHONPATH": BUILD / "python"}
    command = sys.executable, "-B", "-m", "generator.table", tmp_path / "pmus.md"
    run(*command, cwd=ROOT / "man", env=variables, check=True)
    is_current = (tmp_path / "pmus.md").read_text() == (ROOT / "docs/pmus.md").read_text()
    assert is_current, "run `cmake --build build --target pmus-table`"


@needs_pmu_pages
def test_references_lead_to_pages():
    known = {f"{path.stem}({path.suffix[1:]})" for path in files()} | OTHERS_PAGES
    for path in files():
        text = words(path.stem, path.suffix[1:])
        assert not re.search(r"@(docs|index|help|header|see|declaration)\b|\]\(|\|---", text), path
        mentioned = re.findall(r"\b((?:pm|pfm|libp|perf)[\w-]*\((?:\d|3pfm3)\))(?![;)])", text)
        assert set(mentioned) <= known, path


@needs("groff")
def test_groff_has_no_warning():
    pages = [path for path in files() if not is_link(path)]
    result = run("groff", "-k", "-man", "-Tutf8", "-ww", "-z", "-rLL=78n", *pages)
    assert (result.returncode, result.stderr) == (0, "")


@needs("man")
def test_man_tells_the_two_libpfms_apart():
    def show(*arguments):
        return run("man", "-M", MAN, *arguments, env={"MANWIDTH": 200}).stdout

    assert "libpfm4's interface" in show("libpfm").replace("’", "'")
    assert "void pfm_terminate(void);" in show("pfm_initialize")
    assert "pfm_force_pmu(int type);" in show("3pfm3", "pfm_initialize")
    assert "pmk_encode_all(const" in show("pmk_encode_all")
