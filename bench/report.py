#!/usr/bin/env python3
"""Usage: report.py PMUKIT

Times `pmukit report` on a hundred thousand and on a million rows of each kind of file, and gives
the range of five runs and their peak memory. Each interval has ten events. It works out one metric
from them, and then every metric that they allow.
"""

import pathlib
import subprocess
import sys
import tempfile

from usage import measure

EVENTS = "cycles instructions branches branch-misses cache-references cache-misses ref-cycles"
EVENTS += " page-faults context-switches L2_RQSTS.MISS"
ROWS = {
    "perf -x": "{time:16.9f},{count},,{event},1000000000,100.00,,\n",
    "perf's text": "{time:16.9f} {count:18,}      {event:32} #    1.234 M/sec\n",
    "perf -j": '{{"interval" : {time:.9f}, "counter-value" : "{count}.000000", "unit" : "", '
    '"event" : "{event}", "event-runtime" : 1000000000, "pcnt-running" : 100.00, '
    '"metric-value" : 0.000000, "metric-unit" : ""}}\n',
}
CPU = ["--cpuid", "GenuineIntel-6-8F"]


def write(path: pathlib.Path, row: str, rows: int) -> None:
    names = EVENTS.split()
    with path.open("w") as file:
        for n in range(rows):
            count = 10**6 + n * 7919 % 10**9
            file.write(row.format(time=n // 10 + 1, count=count, event=names[n % 10]))


def main(pmukit: str) -> None:
    sizes = (100_000, 1_000_000)
    columns = [f"{sizes[1]:,} rows, -M ipc", *(f"{size:,} rows" for size in sizes)]
    print(f"{'report, from and to':24}" + "".join(f"{column:>27}" for column in columns))
    with tempfile.TemporaryDirectory() as folder:
        files = [pathlib.Path(folder, str(size)) for size in sizes]

        def show(label: str, *options: str) -> None:
            inputs: list[list[str | pathlib.Path]] = [
                ["-M", "ipc", files[1]],
                [files[0]],
                [files[1]],
            ]
            figures = (
                measure(pmukit, "report", *CPU, *options, *words, runs=5) for words in inputs
            )
            print(f"{label:24}" + "".join(f"{figure:>27}" for figure in figures), flush=True)

        for name, row in reversed(ROWS.items()):
            for file, size in zip(files, sizes, strict=True):
                write(file, row, size)
            show(f"{name}, table")
        show("perf -x, CSV", "--csv")
        show("perf -x, JSON", "--json")
        for name in ("csv", "json"):
            for file in files:
                convert = [pmukit, "report", *CPU, "-M", "ipc", f"--{name}", "-o", str(file)]
                subprocess.run([*convert, file], check=True, stderr=subprocess.DEVNULL)
            show(f"our {name.upper()}, table")


if __name__ == "__main__":
    main(sys.argv[1])
