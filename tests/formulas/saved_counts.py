"""Computing metrics from invented counts, through `pmukit report`."""

from support import pmukit_json

SECOND = {"duration_time": 10**9}


def listed(cpuid, **options):
    """The CPU's metrics, by core type and by name in lower case."""
    found = {}
    for entry in pmukit_json("list", "--metrics", "--cpuid", cpuid, **options):
        found.setdefault(entry["pmu"], {})[entry["metric"].lower()] = entry
    return found


def report(folder, cpuid, names, counts, constants=None, pmu=None, **options):
    """The value of each metric, by its name in lower case. `pmu` picks a hybrid's core type."""
    path = folder / "counts.csv"
    path.write_text(
        "".join(
            f"{count};{'ns' if event == 'duration_time' else ''};{event};1000;100.00;;\n"
            for event, count in counts.items()
        )
    )
    words = [f"--const={name}={value}" for name, value in (constants or {}).items()]
    answer = pmukit_json("report", "--cpuid", cpuid, *words, "-M", ",".join(names), path, **options)
    return {
        entry["metric"].lower(): entry["value"]
        for entry in answer["metrics"]
        if pmu in (None, entry["pmu"])
    }
