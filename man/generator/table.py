"""Writes docs/pmus.md, the table of supported PMUs, into the file given."""

from __future__ import annotations

import sys
from pathlib import Path

from pmukit import PmuKind

from .families import families
from .page import table

HEADER = "Model", "PMU", "Boxes", "Counters", "In libpfm4", "Manual page"
INTRODUCTION = """\
# Supported PMUs

<!-- Generated from data/ by `cmake --build build --target pmus-table`. -->

A *model* is pmukit's description of one kind of performance monitoring unit (PMU). A *core* PMU
counts what one core does. An *uncore* PMU belongs to a unit that cores share, such as a memory
controller, and each copy of that unit is a *box*.

Every build has these {models} models, which make {pmus} PMUs when each box counts as one.
`--pmu MODEL` and the prefix `MODEL::` pick one on any machine. A [pack](packs.md) adds more, and
any other PMU in sysfs works through [perf's spellings](perf-syntax.md).

"Boxes" is the most that a machine may have. "In libpfm4" marks a model that libpfm4 has too, or
gives the name under which libpfm4 knows that CPU. Each manual page has the model's modifiers, its
groups of unit masks, and examples.
"""


def text() -> str:
    found = [(model, page) for page, models in families().items() for model in models]
    parts: dict[tuple[str, PmuKind], list[tuple[str, ...]]] = {}
    for model, page in found:
        pmu, boxes = model.first, str(len(model.boxes)) if model.boxes[1:] else ""
        in_libpfm4 = "yes" if pmu.pfm4_id else f"`{pmu.known_as}`" if pmu.known_as else ""
        row = f"`{pmu.model}`", pmu.title, boxes, model.counters, in_libpfm4, f"`{page}`"
        parts.setdefault((pmu.arch, pmu.kind), []).append(row)
    out = INTRODUCTION.format(models=len(found), pmus=sum(len(model.boxes) for model, _ in found))
    out += "\n"
    for (arch, kind), rows in sorted(
        parts.items(), key=lambda part: (part[0][0] == "any", part[0])
    ):
        title = "The kernel's own" if kind == PmuKind.OS else f"{arch}: {kind.name.lower()}"
        out += f"## {title}\n{table(sorted(rows), HEADER)}"
    return out.rstrip() + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(text(), encoding="utf-8")
