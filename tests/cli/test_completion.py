"""Completion, tried by typing into real shells on a pseudo-terminal."""

import os
import pty
import select
import shlex
import shutil
import subprocess

import pytest
from support import BUILD, ROOT, environment, pmukit, run

# After the line is completed, a key prints it between marks and clears it.
SETUP = {
    "bash": f"""source {ROOT}/completion/pmukit.bash
        show() {{ printf '<%s>%s\\n' "$READLINE_LINE" done; READLINE_LINE=; }}
        bind -x '"\\C-t": show'""",
    "zsh": f"""fpath=({ROOT}/completion $fpath); autoload -U compinit; compinit -u -D
        show() {{ printf '\\n<%s>%s\\n' "$BUFFER" done; BUFFER=; }}
        zle -N show; bindkey -e; bindkey '^T' show; unsetopt always_last_prompt""",
}
COMMANDS = {"bash": ["bash", "--norc", "--noprofile", "-i"], "zsh": ["zsh", "-f", "-i"]}


class Shell:
    def __init__(self, name, folder):
        (folder / "setup").write_text(SETUP[name] + "\n")
        self.terminal, inner = pty.openpty()
        variables = environment(
            PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}",
            TERM="vt100",
            HOME=folder,
            INPUTRC=os.devnull,
        )
        self.process = subprocess.Popen(
            COMMANDS[name],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            cwd=folder,
            env=variables,
            start_new_session=True,
        )
        os.close(inner)
        os.write(self.terminal, b"source ./setup; PS1=rea''dy\n")
        self.read_until(b"ready")

    def read_until(self, mark):
        seen = b""
        while mark not in seen:
            assert select.select([self.terminal], [], [], 60)[0], seen
            seen += os.read(self.terminal, 65536)
        return seen[: seen.index(mark)].decode()

    def complete(self, line):
        os.write(self.terminal, line.encode() + b"\t\x14")
        completed = self.read_until(b">done").rpartition("<")[2]
        os.write(self.terminal, b"PS1=rea''dy; echo cle''ar\n")
        self.read_until(b"clear")
        return " ".join(shlex.split(completed))


@pytest.fixture(scope="module", params=["bash", "zsh"])
def shell(request, tmp_path_factory):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "my-events.txt").touch()
    it = Shell(request.param, folder)
    yield it
    it.process.kill()
    it.process.wait()
    os.close(it.terminal)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("enc", "encode"),
        ("list --syno", "list --synonyms"),
        ("encode --pmu amd64_fam19h_zen4", "encode --pmu amd64_fam19h_zen4"),
        ("encode --pmu=arm_thunde", "encode --pmu=arm_thunderx2"),
        ("encode task-cl", "encode task-clock"),
        ("encode --pmu skl mem_load_ret", "encode --pmu skl MEM_LOAD_RETIRED:"),
        ("encode --pmu skl L2_RQSTS:REFER", "encode --pmu skl L2_RQSTS:REFERENCES"),
        ("info --pmu=skl L2_RQSTS.REFER", "info --pmu=skl L2_RQSTS.REFERENCES"),
        ("--pmu skl encode L2_RQSTS:MISS:pin", "--pmu skl encode L2_RQSTS:MISS:pinned"),
        ("encode power9::PM_RUN_PUR", "encode power9::PM_RUN_PURR"),
        ("stat -e cycles,task-cl", "stat -e cycles,task-clock"),
        ("stat --event=task-cl", "stat --event=task-clock"),
        ("stat -o my-ev", "stat -o my-events.txt"),
        ("encode @my-ev", "encode @my-events.txt"),
        ("topd", "topdown"),
        ("prof", "profile"),
        ("help comp", "help compare"),
        ("topdown --dri", "topdown --drill"),
        ("topdown -- whoam", "topdown -- whoami"),
        ("profile -e task-cl", "profile -e task-clock"),
        ("profile cat my-ev", "profile cat my-events.txt"),
        ("report my-ev", "report my-events.txt"),
        ("compare my-ev", "compare my-events.txt"),
        ("list --cpuid sapphirer", "list --cpuid sapphirerapids"),
        ("stat --cpuid spr -M ipc,branch_mp", "stat --cpuid spr -M ipc,branch_mpki"),
        ("plan --cpuid zen4 -M Pipel", "plan --cpuid zen4 -M PipelineL"),
        ("info --cpuid spr dtlb_mp", "info --cpuid spr dtlb_mpki"),
        ("encode no-such-thing", "encode no-such-thing"),
    ],
)
def test_tab(shell, typed, completed):
    assert shell.complete(f"pmukit {typed}") == f"pmukit {completed}"


def test_a_unit_mask_with_dots_is_completed_whole():
    start = "OFFCORE_RESPONSE.DEMAND_RFO.L3_HIT.ANY_S"
    offered = pmukit("list", "--pmu", "skl", "--complete", start).stdout.split()
    assert offered == [f"{start}NOOP"]


def test_both_scripts_are_installed(tmp_path):
    result = run("cmake", "--install", BUILD / "cli", "--prefix", tmp_path)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "share/bash-completion/completions/pmukit").is_file()
    assert list(tmp_path.glob("share/zsh/*/_pmukit"))
