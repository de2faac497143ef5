"""How `pmukit stat` treats its command: exit status, signals, and wrong usage."""

import json
import os
import pty
import signal

import pytest

STAT = ["pmukit", "stat", "--json", "-e", "faults"]


def has_counts(text):
    return json.loads(text)["events"][0]["count"] > 0


def test_status_and_streams_pass_through(me):
    result = me.run(*STAT, "sh", "-c", "cat; exit 42", input="text")
    assert (result.returncode, result.stdout) == (42, "text")
    assert json.loads(result.stderr)["exit_status"] == 42


def test_the_status_survives_an_ignored_sigchld(me):
    result = me.run(
        *STAT, "false", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    )
    assert result.returncode == 1 and has_counts(result.stderr)


def test_the_command_gets_the_signals_as_they_were(me):
    command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert me.run(*STAT, *command).stdout == me.run(*command).stdout != ""


def test_the_signal_that_ends_the_command_passes_through(me):
    result = me.run(*STAT, "-r5", "sh", "-c", "echo ran; kill -USR1 $$")
    assert (result.returncode, result.stdout) == (-signal.SIGUSR1, "ran\n")
    assert has_counts(result.stderr)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_goes_on_to_the_command(me, number):
    def restore():
        signal.signal(number, signal.SIG_DFL)

    with me.start(*STAT, "workload", "wait", preexec_fn=restore) as stat:
        stat.stdout.readline()
        stat.send_signal(number)
        assert stat.wait(30) == -number and has_counts(stat.stderr.read())


def test_ctrl_c_prints_the_counts_and_ends_the_runs(me):
    keyboard, terminal = pty.openpty()
    script = "trap 'echo interrupted; exit 0' INT; echo ready; read x"
    command = ["setsid", "--ctty", "env", "--default-signal=INT", *STAT, "-r5", "sh", "-c", script]
    with me.start(*command, stdin=terminal) as stat:
        stat.stdout.readline()
        os.write(keyboard, b"\x03\n")
        output, report = stat.communicate(timeout=30)
    os.close(keyboard)
    os.close(terminal)
    assert (stat.returncode, output) == (-signal.SIGINT, "interrupted\n") and has_counts(report)


def test_a_signal_is_the_normal_end_without_a_command(me):
    with me.waiting_workload("wait") as process, me.start(*STAT, "-I10", "-p", process.pid) as stat:
        stat.stderr.readline()
        stat.send_signal(signal.SIGINT)
        assert json.loads(stat.stderr.readlines()[-1])["events"] and stat.wait() == 0


@pytest.mark.parametrize("command", ["no-such-command", "/dev/null", "/", ""])
def test_a_command_that_cannot_start(me, command):
    result = me.run("pmukit", "stat", command)
    assert result.returncode == 127
    assert f'cannot run "{command}"' in result.stderr and "task-clock" not in result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-e page-fualts", "page-fualts"),
        ("-p 2147483647", "does not exist"),
        ("-C 0-x", "no list of CPUs"),
        ("-G no/such/cgroup", "no/such/cgroup"),
        ("-o /no/such/folder/file", "No such file"),
        ("-o /", "file's name"),
    ],
)
def test_a_failure_comes_before_the_command_runs(me, arguments, message):
    result = me.run("pmukit", "stat", *arguments.split(), "echo", "ran")
    assert result.returncode and not result.stdout and message in result.stderr


@pytest.mark.parametrize("option, advice", [("--all-user", "--plm u"), ("--log-fd=5", "-o")])
def test_an_option_of_perfs_gets_advice(me, option, advice):
    result = me.run("pmukit", "stat", option, "true")
    assert result.returncode == 2 and advice in result.stderr
    assert me.run("pmukit", "stat", "true", option).returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "-r 0 true",
        "-I 0 true",
        "-p x",
        "-p 0",
        "-p 1 -a",
        "-a -r 2",
        "-a --exact",
        "-I 10 -r 2 true",
        "--json --csv true",
        "--append true",
        "-G a,,b",
        "-A true",
        "--per-thread true",
        "--per-thread -C 0 true",
        "-n -e faults true",
        "-a -A --per-core true",
        "-D -1 true",
        "--table true",
        "--interval-count 2 true",
        "-e faults --filter x true",
        "--regions -a true",
    ],
)
def test_wrong_usage(me, arguments):
    assert me.run("pmukit", "stat", *arguments.split()).returncode == 2
