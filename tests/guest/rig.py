"""An arm64 guest under QEMU, in which Linux's own PMU driver counts instructions exactly.

The kernel comes from fetch.sh, the programs from programs/CMakeLists.txt, and `init` runs the
commands. Everything is kept in the build folder, or the download in $PMUKIT_GUEST_FILES.
"""

import base64
import contextlib
import os
import pathlib
import shlex
import shutil
import subprocess
import threading

from counting import Account
from support import BUILD, run

HERE = pathlib.Path(__file__).resolve().parent
WORK = BUILD / "guest"
FILES = pathlib.Path(os.environ.get("PMUKIT_GUEST_FILES", WORK / "files")).resolve()
COMPILER = "aarch64-linux-gnu-gcc"
TOOLS = ["qemu-system-aarch64", COMPILER, "cpio", "apt-get"]
ANSWER_SECONDS = 90


def _must(*command, **options):
    result = run(*command, timeout=900, **options)
    assert result.returncode == 0, f"{result.stdout}{result.stderr}"


def fetch():
    """Downloads the kernel unless it is there. Gives the reason if that fails."""
    result = run(HERE / "fetch.sh", FILES, timeout=900)
    return f"cannot download the guest's kernel: {result.stderr}" if result.returncode else None


def build():
    """Makes the guest's file system, and gives its path."""
    tree = WORK / "build"
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_C_COMPILER": COMPILER,
        "JANSSON_INCLUDE_DIR": FILES / "usr/include",
        "JANSSON_LIBRARY": FILES / "usr/lib/aarch64-linux-gnu/libjansson.a",
        "ELFUTILS_INCLUDE_DIR": FILES / "usr/include",
        "ELFUTILS_LIBRARIES": ";".join(
            str(next(FILES.glob(f"**/lib{name}.a"))) for name in ("dw", "elf", "z", "lzma", "bz2")
        ),
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    _must("cmake", "-S", HERE / "programs", "-B", tree, *definitions)
    _must("cmake", "--build", tree, "--target", "guest", "--parallel", os.cpu_count())

    root = WORK / "root"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(tree / "root", root / "programs")
    (root / "bin").mkdir()
    shutil.copy(next(FILES.glob("**/bin/busybox")), root / "bin")
    shutil.copy(HERE / "init", root)
    _must("sh", "-c", "chmod -R a+rX . && find . | cpio -o -H newc -R 0:0 >../initrd", cwd=root)
    return WORK / "initrd"


class Guest(Account):
    """Root in a running guest."""

    def __init__(self, qemu):
        self.qemu = qemu
        self._answer("boot")

    def _answer(self, command):
        watchdog = threading.Timer(ANSWER_SECONDS, self.qemu.kill)
        watchdog.start()
        console = []
        try:
            for line in self.qemu.stdout:
                if "@answer," in line:
                    status, *outputs = line.strip().partition("@answer,")[2].split(",")
                    outputs = [base64.b64decode(output).decode() for output in outputs]
                    return subprocess.CompletedProcess(command, int(status), *outputs)
                console.append(line)
        finally:
            watchdog.cancel()
        raise AssertionError(f"the guest died or hung in `{command}`:\n{''.join(console)}")

    def shell(self, line):
        """Runs one line of BusyBox's shell, and gives its status and output."""
        print(line, file=self.qemu.stdin, flush=True)
        return self._answer(line)

    def run(self, *command, env=None, as_user=False):
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        line = shlex.join(["env", "PATH=/programs:/bin", *settings, *map(str, command)])
        return self.shell(shlex.join(["su", "nobody", "-c", line]) if as_user else line)

    @contextlib.contextmanager
    def setting(self, path, value):
        """Changes a file of /proc or /sys for a while."""
        before = self.run("cat", path).stdout.strip()
        assert self.shell(f"echo {value} >{path}").returncode == 0
        try:
            yield
        finally:
            self.shell(f"echo {before} >{path}")


@contextlib.contextmanager
def boot(initrd, cpu="neoverse-n1"):
    # Without -icount no instruction is counted, and with a shift below 2 overflows get lost. The
    # second CPU starts offline, because QEMU's count of instructions is one for all CPUs.
    command = f"qemu-system-aarch64 -M virt -cpu {cpu} -smp 2 -icount shift=3,sleep=off -m 512"
    command += " -display none -monitor none -serial stdio -nic none -no-reboot"
    files = ["-kernel", FILES / "boot/vmlinuz", "-initrd", initrd]
    options = ["-append", "console=ttyAMA0 loglevel=1 panic=-1 maxcpus=1 norandmaps"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*command.split(), *files, *options], errors="replace", **pipes) as qemu:
        try:
            yield Guest(qemu)
        finally:
            qemu.kill()
