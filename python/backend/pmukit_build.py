"""The build backend (PEP 517). It needs only the standard library, so pip downloads nothing.

CMake builds and lays out the packages; this packs them. Run as a program, it writes the wheel
into the folder given. CMake reads CC and CFLAGS, and CMAKE_ARGS holds further arguments for it.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = "CMakeLists.txt LICENSE pyproject.toml cmake compat data include python src tools".split()


def _name() -> str:
    header = (ROOT / "include/pmukit/base.h").read_text(encoding="utf-8")
    return "pmukit-" + str(re.findall(r'define PMK_VERSION "(.+)"', header)[0])


def _metadata() -> str:
    template = (ROOT / "python/METADATA.in").read_text(encoding="utf-8")
    return template.replace("@PROJECT_VERSION@", _name().partition("-")[2])


def _cmake(*arguments: str | Path) -> None:
    if not shutil.which("cmake"):
        sys.exit("Building pmukit needs CMake 3.20 or later (Debian: apt install cmake).")
    if subprocess.run(["cmake", *arguments]).returncode:
        sys.exit("CMake failed; see above. Building pmukit needs a C compiler, make and CMake.")


def _install_packages(build: Path, prefix: Path) -> None:
    options = [
        "-DPMUKIT_CLI=OFF",
        "-DPMUKIT_MAN=OFF",
        "-DPMUKIT_PYTHON=ON",
        "-DPMUKIT_PYTHON_DIR=.",
    ]
    options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    os.environ.pop("DESTDIR", None)
    _cmake("-S", ROOT, "-B", build, "--log-level=WARNING", *options)
    _cmake("--build", build, "--target", "pmukit_python", "--parallel", jobs)
    _cmake("--install", build, "--prefix", prefix, "--component", "python", "--strip")


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


def _write_wheel(path: Path, files: dict[str, bytes]) -> None:
    record = f"{_name()}.dist-info/RECORD"
    lines = [_record_line(name, content) for name, content in files.items()]
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in {**files, record: "".join([*lines, f"{record},,\n"]).encode()}.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date, so that builds are repeatable
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return [] if shutil.which("cmake") else ["cmake>=3.20"]


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    folder = Path(metadata_directory, f"{_name()}.dist-info")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_text(_metadata(), encoding="utf-8")
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory(prefix="pmukit-wheel-") as scratch:
        prefix = Path(scratch, "wheel")
        _install_packages(Path(scratch, "build"), prefix)
        paths = sorted(path for path in prefix.rglob("*") if path.is_file())
        files = {path.relative_to(prefix).as_posix(): path.read_bytes() for path in paths}

    # The library uses nothing of Python's, so one wheel suits every Python 3 of a platform.
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    wheel = f"Wheel-Version: 1.0\nGenerator: pmukit_build\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files[f"{_name()}.dist-info/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{_name()}.dist-info/WHEEL"] = wheel.encode()
    path = Path(wheel_directory, f"{_name()}-{tag}.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    _write_wheel(path, files)
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    def wanted(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if re.search(r"/(__pycache__|\.\w+_cache)$", entry.name) else entry

    path = Path(sdist_directory, f"{_name()}.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(path, "w:gz") as archive:
        info = prepare_metadata_for_build_wheel(scratch)
        archive.add(Path(scratch, info, "METADATA"), f"{_name()}/PKG-INFO")
        for source in SOURCES:
            archive.add(ROOT / source, f"{_name()}/{source}", filter=wanted)
    return path.name


if __name__ == "__main__":
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))
