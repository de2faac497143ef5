"""The examples in the manual pages, in docs/ and in the README give what they say."""

import json
import os
import re
import textwrap

import pytest
from pages import files, is_link, needs_pmu_pages, words
from support import BUILD, ROOT, pmukit, pmukit_json, run

DOCUMENTS = [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("man/pages/*.md")]
BLOCK = re.compile(r"^```(c|console)\n((?s:.*?))^```|^( {4}\$ .*\n(?:\n* {4}.*\n)*)", re.M)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
OURS = re.compile(r"(\w+=\S+ )*(pmukit |cc .*\bexample\.c|\./a\.out)")
IS_SANITIZED = not re.search(r"PMUKIT_SANITIZE:\w+=\n", (BUILD / "CMakeCache.txt").read_text())


def sessions():
    """Each block of `$` lines, with the C program that stands before it."""
    for path in sorted(DOCUMENTS):
        text, program = path.read_text(), ""
        for block in BLOCK.finditer(text):
            if block[1] == "c":
                program = block[2]
                continue
            steps = STEP.findall(block[2] or textwrap.dedent(block[3]))
            if steps := [step for step in steps if OURS.match(step[0])]:
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(steps, program, id=f"{path.relative_to(ROOT)}:{line}")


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
    for command, shown in steps:
        if command.startswith("cc ") and IS_SANITIZED:
            pytest.skip("a plain cc cannot link a sanitized library")
        if "pmk_counters_open" in program and "a.out" in command:
            require_counting("task-clock")
        if command.startswith("pmukit host") and not re.search(r"--(host|cpuid)", command):
            pytest.skip("it shows one particular machine")
        printed = shell(command, tmp_path)
        if command.startswith("pmukit stat"):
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
