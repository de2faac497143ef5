"""A recorded machine as one JSON file, in which a unit's boxes share one copy of their files."""

import json
import pathlib

DEVICES = "sys/bus/event_source/devices"
FOLDER = pathlib.Path(__file__).resolve().parent / "recordings"


def save(name, files):
    """Saves a map from each path of a recording to its text."""
    pmus, others, units = {}, {}, {}
    for path, text in files.items():
        pmu, _, rest = path.removeprefix(f"{DEVICES}/").partition("/")
        if path.startswith(DEVICES):
            pmus.setdefault(pmu, {})[rest] = text
        else:
            others[path] = text
    for pmu, its_files in pmus.items():
        type_ = int(its_files.pop("type"))
        unit = units.setdefault(json.dumps(its_files), {"types": {}, "files": its_files})
        unit["types"][pmu] = type_
    text = json.dumps({"files": others, "pmus": list(units.values())}, indent=1)
    (FOLDER / f"{name}.json").write_text(f"{text}\n")


def _read(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def pmu_files(name, pmu):
    """The files in the folder of one PMU of a recording, but for its type."""
    return next(unit["files"] for unit in _read(name)["pmus"] if pmu in unit["types"])


def load(name):
    """The map that was saved."""
    saved = _read(name)
    files = saved["files"]
    for unit in saved["pmus"]:
        for pmu, type_ in unit["types"].items():
            for path, text in {**unit["files"], "type": str(type_)}.items():
                files[f"{DEVICES}/{pmu}/{path}"] = text
    return files
