"""Runs every benchmark: run.py BUILD [PEER]. PEER is libpfm4's library. See docs/speed.md."""

from __future__ import annotations

import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Union

ROOT = pathlib.Path(__file__).resolve().parent.parent
Word = Union[str, pathlib.Path]


def show(*command: Word) -> None:
    sys.stdout.flush()
    subprocess.run(command, check=True)


def least_ms(*command: Word, runs: int = 11, packs: Word = "", perf_cpuid: str = "") -> float:
    """The least time from a command's start to its exit, with its output thrown away."""
    environment = {**os.environ, "PMUKIT_DATA": str(packs)}
    if perf_cpuid:
        environment["PERF_CPUID"] = perf_cpuid
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment
        )
        if result.returncode:
            sys.exit(f"{command[0]} failed: {result.stderr.decode()}")
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def row(title: str, *figures: float) -> None:
    print(f"{title:40}", *(f"{figure:12.1f}" for figure in figures))


def heading(title: str, *columns: str) -> None:
    print(f"\n{title:40}", *(f"{column:>12}" for column in columns))


def find_peer() -> list[str]:
    found = [*pathlib.Path("/usr").glob("lib*/libpfm.so.4")]
    found += pathlib.Path("/usr/lib").glob("*/libpfm.so.4")
    return [str(path) for path in found[:1]]


def tenfold_data(folder: pathlib.Path) -> list[pathlib.Path]:
    """data/, with nine more copies of each model, its vendor's names and their corrections."""
    files = sorted((ROOT / "data").rglob("*.pmu"))
    text = "".join(path.read_text() for path in files)
    copies = []
    for suffix in (f"_copy{n}" for n in range(9)):
        for model in re.findall(r"^model (\S+)", text, re.M):
            copies.append(f"model {model}{suffix} from {model}\n")
        for models, names in re.findall(r"^vendor (.*)\n((?:  .*\n)*)", text, re.M):
            copies.append(f"vendor {models.replace(' ', suffix + ' ')}{suffix}\n{names}")
    for models, name, rest in re.findall(r"^correct (\S+) (\S+) (.*)", text, re.M):
        copies.append(f"correct {models.replace(',', '_copy*,')}_copy* {name} optional {rest}\n")
    (folder / "copies.pmu").write_text("".join(copies))
    return [*files, folder / "copies.pmu"]


def tenfold_library(build: pathlib.Path, folder: pathlib.Path) -> pathlib.Path:
    compiler, table = build / "tools" / "pmukit-tablec", folder / "table.bin"
    usual = sorted((ROOT / "data").rglob("*.pmu"))
    heading("The catalog", "usual", "10 times")
    times, sizes = [], []
    for files in (usual, tenfold_data(folder)):
        times.append(least_ms(compiler, "--compact", sys.byteorder, table, *files, runs=2))
        sizes.append(table.stat().st_size / 1e6)
    row("table, MB", *sizes)
    row("compile, ms", *times)
    library = folder / "libpfm.so.4"
    sources = [f"{ROOT}/src/context/builtin.c", f"-I{ROOT}/src", f"-I{ROOT}/include"]
    wanted = [f"-Wl,-u,pfm_{name}" for name in ("get_os_event_encoding", "get_pmu_info")]
    linking = ["-shared", "-fPIC", "-Wl,--gc-sections", *wanted, "-o", str(library)]
    show("cc", "-O2", f'-DPMK_TABLE_PATH="{table}"', *sources, build / "lib/libpfm.a", *linking)
    return library


def time_packs(pmukit: pathlib.Path, folder: pathlib.Path) -> None:
    imports, loads = [], []
    for count in (2_000, 20_000):
        events = [
            {"EventName": f"E{n // 20}.U{n % 20}", "EventCode": n % 255 + 1, "UMask": n // 255}
            for n in range(count)
        ]
        source, packs = folder / "new_core.json", folder / f"packs{count}"
        source.write_text(json.dumps({"Events": events}))
        cpu = ("--cpuid", "GenuineIntel-18-5")
        imports.append(
            least_ms(pmukit, "import", *cpu, "--pmu", "new", source, runs=3, packs=packs)
        )
        loads.append(least_ms(pmukit, "encode", *cpu, "E7.U3", packs=packs))
    heading("A pack", "2,000 events", "20,000")
    row("import, ms", *imports)
    row("pmukit encode, ms", *loads)


def time_event_sets(pmukit: pathlib.Path, folder: pathlib.Path) -> None:
    heading("An event set", "200 events", "2,000")
    for count in (200, 2_000):
        events = (f"L2_RQSTS:{n % 250 + 1:#x}:c={n // 250}\n" for n in range(count))
        (folder / f"set{count}").write_text("".join(events))
    for verb in ("encode", "plan"):
        sets = (f"@{folder}/set{count}" for count in (200, 2_000))
        row(f"pmukit {verb}, ms", *(least_ms(pmukit, verb, "--pmu", "skl", it) for it in sets))


def time_commands(build: pathlib.Path, pmukit: pathlib.Path) -> None:
    if not shutil.which("perf"):
        print("\nThe comparisons with perf need perf.")
        return
    heading("Commands", "pmukit", "perf")
    row("list, ms", least_ms(pmukit, "list"), least_ms("perf", "list"))
    cpu = "GenuineIntel-6-8F-8"
    row(
        "list the metrics of spr, ms",
        least_ms(pmukit, "list", "--metrics", "--cpuid", cpu, runs=101),
        least_ms("perf", "list", "metric", runs=101, perf_cpuid=cpu),
    )
    show(build / "bench" / "stat_true", pmukit)


def main(build: pathlib.Path, peer: list[str]) -> None:
    pmukit = build / "bin" / "pmukit"
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        libraries = [build / "lib" / "libpfm.so.4", tenfold_library(build, folder)]
        heading("libpfm.so.4", "pmukit", "10x catalog", *["libpfm4"][: len(peer)])
        show(build / "bench" / "pfm4", *libraries, *peer)
        time_packs(pmukit, folder)
        time_event_sets(pmukit, folder)
    time_commands(build, pmukit)
    for program in ("group_read", "regions", "plan", "metrics"):
        print()
        show(build / "bench" / program)
    for script in ("report.py", "samples.py"):
        print()
        show(sys.executable, "-B", ROOT / "bench" / script, pmukit)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]).resolve(), sys.argv[2:] or find_peer())
