"""An x86 guest under QEMU, in which Linux's own PMU drivers run on simulated counters.

README.md says what is simulated, and how a count is predicted.
"""

import base64
import collections
import dataclasses
import gzip
import json
import os
import pathlib
import platform
import re
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
import time

import image

_USER_CACHE = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
KERNEL = pathlib.Path(os.environ.get("X86_RIG_CACHE") or _USER_CACHE / "pmukit/x86-rig") / "vmlinux"
TOOLS = ["qemu-system-x86_64", "busybox", "cpio", "objdump", "nm", "ldd", "setpriv"]
MODELS = {
    words[0]: words[1:]
    for words in map(str.split, (image.SIM / "models").read_text().splitlines())
    if words and words[0] != "#"
}
CONTROL = "/proc/simpmu/control"
FRACTIONS = (102, 17, 51, 85, 34, 11, 30, 60)  # of PERF_METRICS after a boot, in 255ths
ANSWER_SECONDS = 300

# A line of /proc/simpmu/last. `place` is the CPU, or for the uncore the package.
Counter = collections.namedtuple(
    "Counter", "unit place box counter select_at select extra_at extra added"
)


def rate(unit, select, extra=0):
    """What a counter gains in a tick, unless its rate was dictated."""
    value = 2166136261
    for byte in f"{unit} {select:x} {extra:x}".encode():
        value = (value ^ byte) * 16777619 % 2**32
    return 1 + value % 1000000


def counters_in(text):
    """Parses the lines of /proc/simpmu/last."""
    lines = map(str.split, text.splitlines())
    return [Counter(unit, *(int(number, 0) for number in numbers)) for unit, *numbers in lines]


def obstacle():
    """Why the rig cannot run here, or None."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "the x86 rig needs Linux on x86-64"
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        return f"the x86 rig needs {', '.join(missing)}"
    if not KERNEL.exists():
        return f"the x86 rig has no kernel at {KERNEL}: run tests/rig/make-kernel"
    return None


def built_programs(build):
    """The command and the programs of programs/, as far as they have been built."""
    return [*build.glob("bin/pmukit"), *sorted(build.glob("tests/rig/bin/*"))]


@dataclasses.dataclass(frozen=True)
class Hardware:
    """The machine to simulate."""

    model: str
    smt: bool = False  # two threads to a core
    cores: int = 0  # in a package; by default enough for two CPUs in all
    sockets: int = 1
    watchdog: bool = False  # the NMI watchdog holds a counter
    guest: bool = False  # the hypervisor bit is set
    steady: bool = False  # the clock follows the instructions, not this machine's load
    set: str = ""  # overrules options of the model, as in "metrics=0 fixed=7"

    def qemu_options(self):
        family, number, stepping, *settings = MODELS[self.model]
        hybrid = any(setting.startswith("atom_") for setting in settings)
        threads = 2 if self.smt else 1
        cores = self.cores or (1 if not hybrid and threads * self.sockets > 1 else 2)
        cpus = threads * cores * self.sockets
        settings = [re.sub(r"(\d+)/(\d+)", r"\1" if self.smt else r"\2", s) for s in settings]
        if hybrid:
            settings.append(f"atom_cpus={(1 << cpus) - (1 << cpus // 2)}")
        vendor = "AuthenticAMD" if "design=zen" in settings else "GenuineIntel"
        cpu = f"max,vendor={vendor},family={family},model={int(number, 0)},stepping={stepping}"
        cpu += f",model-id=Simulated {self.model},-la57,-svm{'' if self.guest else ',-hypervisor'}"
        line = "console=ttyS0 loglevel=5 panic=-1 reboot=t tsc=reliable no_timer_check nosoftlockup"
        # With random addresses, QEMU would translate each program anew every time that it starts.
        # It emulates MWAIT as a busy loop, so an idle CPU has to halt.
        line += f" norandmaps idle=halt nmi_watchdog={int(self.watchdog)}"
        line += "".join(f" simpmu.{setting}" for setting in settings + self.set.split())
        shape = f"{cpus},sockets={self.sockets},cores={cores},threads={threads}"
        clock = ["-icount", "shift=3,sleep=off"] if self.steady else []
        return ["-cpu", cpu, "-smp", shape, "-append", line, *clock]


class Machine:
    """Root in a running guest, in /tmp, with the programs of /files on its PATH."""

    def __init__(self, hardware, initrd):
        self.hardware = hardware
        self._console = tempfile.NamedTemporaryFile("r", errors="replace")
        self._unread = bytearray()
        command = "setpriv --pdeathsig KILL"  # so that a test run which is killed leaves no guest
        command += " qemu-system-x86_64 -accel tcg -nodefaults -display none -nic none -no-reboot"
        command += " -m 512"
        ports = ["-serial", f"file:{self._console.name}", "-serial", "stdio"]
        self._qemu = subprocess.Popen(
            [
                *command.split(),
                *ports,
                "-kernel",
                KERNEL,
                "-initrd",
                initrd,
                *hardware.qemu_options(),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._receive(1, "the boot", ANSWER_SECONDS)

    @property
    def running(self):
        return self._qemu.poll() is None

    def pause(self):
        """Keeps the guest off this machine's CPUs until its next command."""
        self._qemu.send_signal(signal.SIGSTOP)

    def close(self):
        with self._qemu, self._console:
            self._qemu.kill()

    def _fail(self, what, doing):
        console = pathlib.Path(self._console.name).read_text(errors="replace")
        self.close()
        raise AssertionError(f"{self.hardware} {what} in {doing[:500]}\n{console}")

    def _receive(self, count, doing, seconds):
        deadline, pipe = time.monotonic() + seconds, self._qemu.stdout.fileno()
        while not (self._unread.endswith(image.END) and self._unread.count(image.END) == count):
            if not select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
                self._fail(f"gave no answer for {seconds} s", doing)
            if not (more := os.read(pipe, 1 << 16)):
                self._fail("stopped", doing)
            self._unread += more
            time.sleep(0.002)  # The serial port gives single bytes, so let some gather.
        if re.search(r"WARNING: CPU|BUG:|Uhhuh|Oops", self._console.read()):
            self._fail("has a kernel that complained", doing)
        if self.hardware.steady:
            # An idle guest with this clock races from timer to timer, and takes a whole CPU.
            self.pause()
        parts, self._unread = self._unread.split(image.END)[:count], bytearray()
        return [part.decode(errors="replace") for part in parts]

    def shell(self, script, timeout=ANSWER_SECONDS):
        """Runs a script of BusyBox's shell, and gives its returncode, stdout and stderr."""
        request = script.encode() + b"\n"
        self._qemu.send_signal(signal.SIGCONT)
        self._qemu.stdin.write(b"%d\n%s" % (len(request), request))
        self._qemu.stdin.flush()
        status, output, errors = self._receive(3, script, timeout)
        return subprocess.CompletedProcess(script, int(status), output, errors)

    def run(self, *command, env=None, as_user=False, **options):
        """Runs one program, as root or as an ordinary user."""
        settings = [f"{name}={shlex.quote(str(value))}" for name, value in (env or {}).items()]
        line = " ".join([*settings, "exec", shlex.join(map(str, command))])
        if as_user:
            line = shlex.join(["su", "user", "-c", f"export PATH=/files:/bin; {line}"])
        return self.shell(line, **options)

    def output(self, script):
        """The output of a script that must succeed."""
        result = self.shell(script)
        assert result.returncode == 0, result
        return result.stdout

    def json(self, subcommand, *arguments, **options):
        """The report of `pmukit SUBCOMMAND --json`, which must succeed."""
        result = self.run("pmukit", subcommand, "--json", *arguments, **options)
        assert result.returncode == 0, result
        # Those that run a command report on stderr, after any warning.
        text = result.stdout if result.stdout.startswith(("{", "[")) else result.stderr
        start = re.search(r"^[{\[]", text, re.M)
        assert start, result
        return json.JSONDecoder().raw_decode(text, start.start())[0]

    def read(self, path):
        """The text of a file. It travels packed, since the serial port is slow."""
        packed = self.output(f"set -o pipefail; gzip -1 <{shlex.quote(str(path))} | base64")
        return gzip.decompress(base64.b64decode(packed)).decode()

    def write(self, path, text):
        packed = base64.b64encode(gzip.compress(text.encode())).decode()
        self.output(f"echo {packed} | base64 -d | gunzip >{shlex.quote(str(path))}")

    def control(self, *lines):
        """Gives the simulation orders, such as "rate cpu c0 0 3000"."""
        self.output("\n".join(f"echo {shlex.quote(line)} >{CONTROL} || exit" for line in lines))

    def last(self):
        """The counters that the last tick found enabled."""
        return counters_in(self.output("cat /proc/simpmu/last"))

    def reset(self):
        """Undoes what a test leaves in the guest: its processes, rates, files and settings."""
        self.shell(f"""kill -9 -1; rm -rf /tmp/*
            echo forget >{CONTROL}; echo metrics {" ".join(map(str, FRACTIONS))} >{CONTROL}
            echo 2 >/proc/sys/kernel/perf_event_paranoid""")
