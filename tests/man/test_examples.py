"""The examples in the manual pages, in docs/ and in the README give what they say."""

import json
import os
import re
import textwrap

import pytest
from pages import files, is_link, needs_pmu_pages, words
from support import BUILD, ROOT, build_setting, pmukit, pmukit_json, run

DOCUMENTS = [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("man/pages/*.md")]
BLOCK = re.compile(r"^```(c|console)\n((?s:.*?))^```|^( {4}\$ .*\n(?:\n* {4}.*\n)*)", re.M)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
OURS = re.compile(r"(\w+=\S+ )*(pmukit |cc .*\bexample(\.c|s/)|\./a\.out)")
BUILDS_AN_EXAMPLE = re.compile(r"cc .* examples/")
MEASURES = re.compile(r"pmukit (stat|topdown|profile|compare) ")
IS_SANITIZED = not re.search(r"PMUKIT_SANITIZE:\w+=\n", (BUILD / "CMakeCache.txt").read_text())


def sessions():
    """Each block of `$` lines, with the C program that stands before it.

    A program of examples/ that one block builds is built again for the page's later blocks.
    """
    for path in sorted(DOCUMENTS):
        text, program, builds = path.read_text(), "", []
        for block in BLOCK.finditer(text):
            if block[1] == "c":
                program = block[2]
                continue
            steps = STEP.findall(block[2] or textwrap.dedent(block[3]))
            if steps := [step for step in steps if OURS.match(step[0])]:
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(builds + steps, program, id=f"{path.relative_to(ROOT)}:{line}")
                builds += [step for step in steps if BUILDS_AN_EXAMPLE.match(step[0])]


def shell(command, folder):
    """Runs it as if the build were installed."""
    includes = [ROOT / "include", ROOT / "compat/pfm4/include", BUILD / "compat/pfm4/include"]
    variables = {
        "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
        "CPATH": ":".join(map(str, includes)),
        "LIBRARY_PATH": BUILD / "lib",
        "LD_LIBRARY_PATH": BUILD / "lib",
    }
    command = command.replace("/usr/local/include/pfm3", str(ROOT / "compat/pfm3"))
    return run("bash", "-c", f"exec 2>&1; {command}", cwd=folder, env=variables).stdout


def says(shown, printed):
    """`...` stands for any text."""
    shown, printed = (re.sub(r" +$", "", text, flags=re.M).strip() for text in (shown, printed))
    return re.fullmatch("(?s:.*)".join(map(re.escape, shown.split("..."))), printed)


def without_figures(text):
    return re.sub(r"[ \t]+", " ", re.sub(r" *\d[\d,.]*( [KMG](?= per))? *", " N ", text))


def require_counting(events):
    if pmukit("stat", "-e", events, "--", "true").returncode:
        pytest.skip(f"this machine cannot count {events}")


@pytest.mark.parametrize("steps, program", sessions())
def test_session(steps, program, tmp_path):
    (tmp_path / "example.c").write_text(program)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command, shown in steps:
        if command.startswith("cc ") and " -l" in command and IS_SANITIZED:
            pytest.skip("a plain cc cannot link a sanitized library")
        if "pmk_counters_open" in program and "a.out" in command:
            require_counting("task-clock")
        if command.startswith("pmukit host") and not re.search(r"--(host|cpuid)", command):
            pytest.skip("it shows one particular machine")
        if "has no hardware PMU" in shown and pmukit_json("host")["core_pmu"]:
            pytest.skip("it shows a machine with no hardware PMU")
        if command.startswith("pmukit profile") and not build_setting("ELFUTILS_LINKS"):
            pytest.skip("needs elfutils")
        printed = shell(command, tmp_path)
        if MEASURES.match(command):
            # Counts differ from run to run, so only the rest is compared.
            require_counting("task-clock")
            if re.search(r"\d +(cycles|instructions)\b", shown):
                require_counting("cycles")
            shown, printed = map(without_figures, (shown.replace("...", "\0"), printed))
            shown = shown.replace("\0", "...")
        assert says(shown, printed), f"$ {command}\n{printed}"


def test_a_wrong_output_would_be_noticed():
    assert len(list(sessions())) >= 10
    assert says("a 0x1\n...\nz", "a 0x1  \nb\nc\nz\n")
    assert not says("a 0x1\n...", "a 0x10\nb")
    assert not says("a", "a\nb")


@pytest.mark.parametrize("command", ["list", "info", "encode", "decode", "plan"])
def test_the_examples_of_help_succeed(command, tmp_path):
    (tmp_path / "events.txt").write_text("task-clock\n")
    examples = re.findall(r"^  (pmukit .*)", pmukit(command, "--help").stdout, flags=re.M)
    assert examples
    for example in examples:
        machine = "" if "--pmu " in example else "export PMUKIT_CPUID=GenuineIntel-6-5E-3; "
        printed = shell(f"{machine}{example} && echo succeeded", tmp_path)
        assert printed.endswith("succeeded\n"), f"$ {example}\n{printed}"


def pmu_examples(pattern):
    """Every page has at least one."""
    for path in files("libpfm_*"):
        if not is_link(path):
            found = re.findall(pattern, words(path.stem, "3").partition(" EXAMPLES ")[2])
            assert found, path
            yield from found


@needs_pmu_pages
def test_the_valid_examples_of_the_pmus_encode_as_shown():
    shown = dict(pmu_examples(r"(\S+) Encodes as ([0-9a-fx ]+)\."))
    encodings = pmukit_json("encode", "-", input="\n".join(shown))
    assert {each["input"]: " ".join(each["codes"]) for each in encodings} == shown


@needs_pmu_pages
def test_the_invalid_examples_of_the_pmus_are_refused_as_shown():
    shown = list(pmu_examples(r"(\S+) Refused \(([\w-]+)\): (.*?)\.(?= \w+::| SEE ALSO)"))
    reported_at_once = 20
    for start in range(0, len(shown), reported_at_once):
        batch = shown[start : start + reported_at_once]
        result = pmukit("encode", "--json", *(text for text, _, _ in batch))
        errors = [json.loads(line)["error"] for line in result.stderr.splitlines()]
        assert [(each["input"], each["code"], each["message"]) for each in errors] == batch
