"""The built-in models, gathered into the families that share a page."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase

import pmukit

from .page import ROOT

# The same on every machine that builds the pages. A `pmu::` prefix reaches every model.
CONTEXT = pmukit.Context(pmu="perf", environment=False, packs=False)


@dataclass
class Model:
    boxes: list[pmukit.Pmu]

    @property
    def first(self) -> pmukit.Pmu:
        return self.boxes[0]

    @property
    def page(self) -> str:
        name = self.first.model
        is_bare = self.first.title.startswith("Intel") and not name.startswith("intel")
        return f"libpfm_intel_{name}" if is_bare else f"libpfm_{name}"

    @property
    def counters(self) -> str:
        general, fixed = self.first.counters, self.first.fixed_counters
        return " + ".join([str(general)] * (general > 0) + [f"{fixed} fixed"] * (fixed > 0))


def families() -> dict[str, list[Model]]:
    """The models of each page, by the page's name."""
    models: dict[str, Model] = {}
    for pmu in pmukit.pmus(all=True, context=CONTEXT):
        models.setdefault(pmu.model, Model([])).boxes.append(pmu)
    lines = (ROOT / "man/families.txt").read_text(encoding="utf-8").splitlines()
    rules = [line.split() for line in lines if line and not line.startswith("#")]
    found: dict[str, list[Model]] = {}
    for name, model in models.items():
        pages = (page for page, *patterns in rules if any(fnmatchcase(name, p) for p in patterns))
        found.setdefault(next((f"libpfm_{page}" for page in pages), model.page), []).append(model)
    return dict(sorted(found.items()))
