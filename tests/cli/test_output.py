"""What the subcommands share: help, usage errors, colour, and output that cannot be written."""

import os
import pty
import subprocess

import pytest
from support import BUILD, environment, pmukit

RUNS = [
    ["list", "--pmu", "skl"],
    ["list", "--pmu", "skl", "--json"],
    ["info", "--pmu", "skl", "L2_RQSTS"],
    ["encode", "--pmu", "skl", "L2_RQSTS:MISS"],
    ["encode", "--pmu", "skl", "L2_RQSTS:MISS", "--json"],
    ["decode", "--pmu", "skl", "0x533f24"],
]


@pytest.mark.parametrize("command", ["list", "info", "encode", "decode"])
def test_help(command):
    assert f"\n  {command} " in pmukit("--help").stdout
    result = pmukit(command, "--help")
    assert result.returncode == 0
    for option in ["--json", "--pmu", "--cpuid", "--host"]:
        assert option in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["encdoe"], "did you mean encode?"),
        (["encode"], "at least one event"),
        (["info"], "at least one event"),
        (["decode"], "needs register values"),
        (["encode", "--jsno", "cycles"], "did you mean --json?"),
        (["encode", "cycles", "--pmu"], "needs a value"),
        (["encode", "--plm", "x", "cycles"], "--plm takes"),
    ],
)
def test_wrong_usage(arguments, words):
    result = pmukit(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_with_no_arguments_it_shows_the_help():
    result = pmukit()
    assert (result.returncode, result.stdout) == (0, pmukit("--help").stdout)
    assert "topdown" in result.stdout


def on_terminal(arguments, **variables):
    outer, inner = pty.openpty()
    variables = environment(**{"TERM": "xterm", "NO_COLOR": "", **variables})
    with subprocess.Popen([BUILD / "bin/pmukit", *arguments], stdout=inner, env=variables):
        os.close(inner)
        output = b""
        try:
            while chunk := os.read(outer, 65536):
                output += chunk
        except OSError:  # how Linux ends a terminal
            pass
    os.close(outer)
    return output.decode()


@pytest.mark.parametrize("arguments", [RUNS[0], RUNS[2], RUNS[3]], ids=lambda run: run[0])
def test_colour_is_only_for_a_terminal_that_wants_it(arguments):
    assert "\x1b[" in on_terminal(arguments)
    assert "\x1b" not in on_terminal(arguments, NO_COLOR="1")
    assert "\x1b" not in on_terminal(arguments, TERM="dumb")
    assert "\x1b" not in on_terminal([*arguments, "--json"])
    assert "\x1b" not in pmukit(*arguments, env={"TERM": "xterm"}).stdout


def test_a_terminal_gets_the_same_words_wrapped():
    arguments = ["list", "--pmu", "perf"]
    wrapped = on_terminal(arguments, NO_COLOR="1")
    assert max(map(len, wrapped.splitlines())) <= 80
    assert wrapped.split() == pmukit(*arguments).stdout.split()


def writing_to(stream, arguments):
    return pmukit(*arguments, capture_output=False, stdout=stream, stderr=subprocess.PIPE)


@pytest.mark.parametrize("arguments", RUNS, ids=" ".join)
def test_a_full_disk_is_a_failure(arguments):
    with open("/dev/full", "w") as full:
        result = writing_to(full, arguments)
    assert result.returncode == 1
    assert "No space left" in result.stderr


@pytest.mark.parametrize("arguments", RUNS, ids=" ".join)
def test_a_closed_pipe_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = writing_to(writer, arguments)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, "")
