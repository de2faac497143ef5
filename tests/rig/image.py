"""Makes the guest's file system: BusyBox, the programs under test and their libraries."""

import os
import pathlib
import re
import shutil
import struct
import subprocess

SIM = pathlib.Path(__file__).resolve().parent / "sim"
END = b"\0\1end of part\1\0"
CPUID, TRAPPED_CPUID = b"\x0f\xa2", b"\x0f\x04"
LONGEST_INSTRUCTION = 15
PT_LOAD, PF_X = 1, 1


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def _is_program(path):
    with open(path, "rb") as file:
        return file.read(5) == b"\x7fELF\x02"


def _cpuid_candidates(image):
    """The offset and address of each place in the code that has the bytes of CPUID."""
    (table,), (size, count) = (
        struct.unpack_from("<Q", image, 32),
        struct.unpack_from("<HH", image, 54),
    )
    for n in range(count):
        kind, flags, offset, address, _, length = struct.unpack_from(
            "<IIQQQQ", image, table + size * n
        )
        if kind == PT_LOAD and flags & PF_X:
            for found in re.finditer(re.escape(CPUID), image[offset : offset + length]):
                yield offset + found.start(), address + found.start()


def trap_cpuid(program):
    """The program, with each CPUID turned into an invalid opcode that the kernel then answers."""
    image = bytearray(program.read_bytes())
    functions = [int(at, 16) for at in re.findall(r"^(\w+) [tT] ", _output("nm", program), re.M)]
    for offset, address in list(_cpuid_candidates(image)):
        # The bytes may be the inside of another instruction. Disassembling only their function
        # tells that in a fraction of the time that the whole program takes. The span must hold that
        # instruction whole, or objdump skips its first bytes and decodes the rest anew.
        start = max((at for at in functions if at <= address), default=0)
        span = f"--start-address={start}", f"--stop-address={address + LONGEST_INSTRUCTION}"
        if re.search(rf"\b{address:x}:\t0f a2 +\tcpuid", _output("objdump", "-d", *span, program)):
            image[offset : offset + len(CPUID)] = TRAPPED_CPUID
    return image


def _libraries(programs):
    found = re.findall(r"(/\S+) \(0x", _output("ldd", *programs))
    return {pathlib.Path(library) for library in found}


def _add_files(root, files):
    programs = [path for path in files if path.is_file() and _is_program(path)]
    for library in _libraries([shutil.which("busybox"), *programs]):
        if library.parts[1] in ("lib", "lib64", "usr"):
            (root / library.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library.relative_to("/"))
        else:
            programs.append(library)
    for path in {*files, *programs}:
        copy = root / "files" / path.name
        if path in programs:
            copy.write_bytes(trap_cpuid(path))
            copy.chmod(0o755)
        else:
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)


def make(folder, files):
    """Writes an initrd in the empty `folder`, with `files` in /files, and gives its path."""
    root = folder / "root"
    for name in "", "bin", "dev", "etc", "files", "proc", "sys", "tmp":
        (root / name).mkdir()
        (root / name).chmod(0o1777 if name == "tmp" else 0o755)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n")
    (root / "end").write_bytes(END)
    shutil.copy(SIM / "init", root)
    shutil.copy(SIM / "tick", root / "bin")
    shutil.copy(shutil.which("busybox"), root / "bin")
    _add_files(root, [pathlib.Path(os.path.abspath(path)) for path in files])
    pack = "find . | cpio -o -H newc -R 0:0 --quiet >../initrd"
    subprocess.run(pack, shell=True, cwd=root, check=True)
    shutil.rmtree(root)
    return folder / "initrd"
