#!/usr/bin/env python3
"""Usage: samples.py PMUKIT

Times `pmukit profile` as it samples each of a hundred thousand and of a million page faults. The
program that faults is no child of pmukit's, so that its time and memory are left out.
"""

import json
import pathlib
import subprocess
import sys
import tempfile

from usage import measure

FAULTS = """
import mmap, sys, time
pages = mmap.mmap(-1, 1000 * mmap.PAGESIZE, mmap.MAP_PRIVATE)
pages.madvise(mmap.MADV_NOHUGEPAGE)
time.sleep(1)  # for pmukit to attach
for _ in range(int(sys.argv[1]) // 1000):
    pages[:: mmap.PAGESIZE] = bytes(1000)
    pages.madvise(mmap.MADV_DONTNEED)
"""


def profile(pmukit: str, faults: int, *options: str | pathlib.Path) -> str:
    with subprocess.Popen([sys.executable, "-c", FAULTS, str(faults)]) as program:
        every_fault = ["-e", "page-faults", "-c", "1", "-p", str(program.pid)]
        return measure(pmukit, "profile", *every_fault, *options)


def main(pmukit: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = pathlib.Path(folder, "report")
        for faults in (100_000, 1_000_000):
            stacks = profile(pmukit, faults, "--folded", "-o", output)
            functions = profile(pmukit, faults, "--json", "-o", output)
            report = json.loads(output.read_text())
            samples = f"{report['samples']:,} samples, {report['lost']:,} lost"
            print(f"profile, {samples:30} {functions}; with --folded {stacks}")


if __name__ == "__main__":
    main(sys.argv[1])
