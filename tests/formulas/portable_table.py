"""The table of docs/portable-metrics.md. Run this file to renew it."""

import json
import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))

from support import ROOT, pmukit, pmukit_json

PAGE = ROOT / "docs" / "portable-metrics.md"
MARK = "<!-- Generated from data/ by `python3 tests/formulas/portable_table.py`. -->\n"
NAMES = """ipc ghz branch_miss_percent branch_mpki l1d_mpki l1i_mpki l2_mpki llc_mpki dtlb_mpki
    itlb_mpki gflops gflops_sp gflops_dp memory_bandwidth memory_read_bandwidth
    memory_write_bandwidth package_power retiring frontend_bound bad_speculation
    backend_bound""".split()
FOR_ANY_CPU = NAMES[:4]


def portable_names(model):
    entries = json.loads(pmukit("list", "--json", "--metrics", "--pmu", model).stdout or "[]")
    found = {e["metric"].lower() for e in entries if e["portable"] and e["pmu"] == model}
    return tuple(name for name in NAMES if name in found)


def table():
    """One row for each set of names, with the models that have it."""
    rows = {}
    for pmu in pmukit_json("list", "--pmus", "--all"):
        if pmu["kind"] == "core":
            rows.setdefault(portable_names(pmu["name"]), []).append(pmu["name"])
    del rows[tuple(FOR_ANY_CPU)]
    rows.pop((), None)  # these are no cores of their own
    lines = ["| Models | Names | Lacks |", "|---|---|---|"]
    for names, models in sorted(rows.items(), key=lambda row: (-len(row[0]), min(row[1]))):
        lacks = " ".join(f"`{name}`" for name in NAMES if name not in names) or "None"
        lines.append(f"| {', '.join(sorted(models))} | {len(names)} | {lacks} |")
    lines.append(f"| Any other | 4 | All but {' '.join(f'`{name}`' for name in FOR_ANY_CPU)} |")
    return "\n".join(lines) + "\n"


def renewed_page():
    before, _, rest = PAGE.read_text().partition(MARK)
    return before + MARK + "\n" + table() + "\n## " + rest.partition("\n## ")[2]


if __name__ == "__main__":
    PAGE.write_text(renewed_page())
