"""Checks of many events on one CPU. test_sweeps.py takes a sample of each, and all-cpus all."""

import collections
import dataclasses
import json
import random
import shlex

import predict
import recording
import x86rig
from hosts import machines
from support import pmukit_json

USER, KERNEL = 255, 510  # ticks on each CPU. Top-down's metrics are exact for multiples of 255.
WORK = f"work 0:{USER}:{KERNEL} 1:{USER}:{KERNEL}"
GENERIC = ["cycles", "instructions", "branches", "branch-misses"]


@dataclasses.dataclass
class Tally:
    right: int = 0
    refused: list = dataclasses.field(default_factory=list)  # with a reason
    wrong: list = dataclasses.field(default_factory=list)

    def check(self, holds, complaint):
        self.right += bool(holds)
        self.wrong += [] if holds else [complaint]


class Cpu:
    """A running guest, and what pmukit says of a recording of it, which is far quicker to ask."""

    def __init__(self, machine, folder, share=1.0):
        self.machine, self.model, self.share = machine, machine.hardware.model, share
        self.host = machines.write(recording.files_of(machine), folder)
        pmus = [p for p in self.ask("list", "--pmus") if p["arch"] == "x86"]
        self.simulated = {
            p["model"]: p for p in pmus if predict.unit_of(self.model, p["kernel_pmu"])
        }
        self.events = [
            e for e in self.ask("list", "--experimental", "--synonyms") if not e["needs"]
        ]

    def ask(self, subcommand, *arguments, **options):
        return pmukit_json(subcommand, "--host", self.host, *arguments, **options)

    def draw(self, seed):
        return random.Random(f"{self.model} {seed}")

    def sample(self, items, seed):
        items = list(items)
        return self.draw(seed).sample(items, min(len(items), int(len(items) * self.share) + 1))

    def cores(self):
        """The names of the core types, in the order of their CPUs."""
        used = {event["pmu"] for event in self.events if "vendor" in event["flags"]}
        return [
            name for name, pmu in self.simulated.items() if pmu["kind"] == "core" and name in used
        ]

    def boxes(self):
        return [name for name, pmu in self.simulated.items() if pmu["kind"] == "uncore"]

    def names(self, pmus):
        """The vendor's names of these PMUs' events, each with its PMU."""
        chosen = [e for e in self.events if e["pmu"] in pmus and "vendor" in e["flags"]]
        return [f"{event['pmu']}::{event['name']}" for event in chosen]

    def encode(self, names):
        encodings = collections.defaultdict(list)
        for encoding in self.ask("encode", "-", input="\n".join(set(names))):
            encodings[encoding["input"]].append(encoding["perf"])
        return encodings

    def random_sets(self, core, count, most, seed):
        draw, names = self.draw(f"{core} {seed}"), self.names([core])
        for _ in range(max(2, int(count * self.share))):
            chosen = draw.sample(names, draw.randint(2, most))
            yield [name + draw.choice(["", "", "", ":u", ":k"]) for name in chosen]


def _count_exactly(cpu, sets):
    tally = Tally()
    for names in sets:
        encodings = cpu.encode(names)
        cpu.machine.write("events", "\n".join(names))
        result = cpu.machine.shell(f"pmukit stat --exact --json -o report -e @events -- {WORK}")
        assert result.returncode == 0, result.stderr
        rows = json.loads(cpu.machine.read("report"))["events"]
        assert len(rows) == len(names)
        for name, row in zip(names, rows):
            if row["state"] == "not supported" and row["error"]:
                tally.refused.append(f"{name}: {row['error']['message']}")
                continue
            expected = predict.count(cpu.model, encodings[name], USER, KERNEL)
            exact = row["raw"] == expected and not row["estimated"]
            tally.check(exact, f"{name}: {row['raw']} ({row['state']}), not {expected}")
    return tally


def core_events(cpu):
    """Each of the vendor's core events gives the predicted count under `stat --exact`."""
    return _count_exactly(cpu, [cpu.sample(cpu.names(cpu.cores()), "core")])


def uncore_events(cpu):
    """The same for the uncore, summed over the boxes."""
    names = cpu.sample(cpu.names(cpu.boxes()), "uncore")
    # With all their boxes, more names would be more events than a plan takes.
    return _count_exactly(cpu, [names[at : at + 1000] for at in range(0, len(names), 1000)])


def random_sets(cpu):
    """So do sets of events with privilege levels, beside generic events."""
    sets = [names for core in cpu.cores() for names in cpu.random_sets(core, 6, 20, "exact")]
    return _count_exactly(cpu, [names + GENERIC[: n % 5] for n, names in enumerate(sets)])


def _first_address(address):
    """From version 6 of Intel's PMU an event select has two addresses. The rig tells the first."""
    return 0x186 + (address - 0x1901) // 4 if address in range(0x1901, 0x1940, 4) else address


def _planned_registers(placements):
    """The addresses and values of the registers that the rig reports."""
    control = ("IA32_PERF_GLOBAL_CTRL", "PerfCntrGlobalCtl")
    registers = (r for placement in placements for r in placement["registers"])
    return {
        (_first_address(int(r["address"], 16)), int(r["value"], 16))
        for r in registers
        if r["name"] not in control
    }


def _compare_registers(placements, counters, tally):
    planned = _planned_registers(placements)
    counters = [counter for counter in counters if counter.unit in ("cpu", "atom")]
    written = {(c.select_at, c.select) for c in counters}
    written |= {(c.extra_at, c.extra) for c in counters if c.extra_at and c.extra}
    same = planned == written
    if not {p["counter"] for p in placements if p["counter"] < 48} <= {c.counter for c in counters}:
        # Linux's tables let some events use counters that the vendor's list does not.
        same = sorted(value for _, value in planned) == sorted(value for _, value in written)
    sides = [
        [f"{at:#x}={value:#x}" for at, value in sorted(side)]
        for side in (planned - written, written - planned)
    ]
    tally.check(same, f"{[p['event'] for p in placements]}: planned {sides[0]}, written {sides[1]}")


def registers(cpu):
    """The registers that `plan` lists for a pass are those that the driver wrote."""
    tally, passes, script = Tally(), [], ["rm -f log"]
    for number, core in enumerate(cpu.cores()):
        for names in cpu.random_sets(core, 8, 12, "registers"):
            first = [p["event"] for p in cpu.ask("plan", *names)["passes"][0] if not p["added"]]
            passes.append(cpu.ask("plan", "--one-pass", *first)["passes"][0])
            events = shlex.quote(",".join(first))
            script.append(
                f"pmukit stat -o /dev/null -e {events} -- work -l log {number}:{USER} || exit"
            )
    logs = cpu.machine.output("\n".join([*script, "cat log"])).split("end\n")
    for placements, log in zip(passes, logs):
        _compare_registers(placements, x86rig.counters_in(log), tally)
    return tally


def try_plans(machine, lines):
    """For each line of events: the planner's refusal or "ok", Linux's errno, and the counts."""
    machine.write("lines", "\n".join(lines))
    machine.output("try_plan lines >answers")
    answers = [line.split("\t") for line in machine.read("answers").splitlines()]
    assert len(answers) == len(lines)
    return [(plan, int(errno), list(map(int, counts))) for plan, errno, *counts in answers]


def plans(cpu):
    """Linux opens and runs every group that `plan` accepts, also with precise events."""
    lines = []
    for core in cpu.cores():
        precise = {
            f"{core}::{e['name']}"
            for e in cpu.events
            if e["pmu"] == core and "precise" in e["flags"]
        }
        lines += [
            name + level
            for name in cpu.sample(sorted(precise), "precise")
            for level in (":p", ":ppp")
        ]
        for n, names in enumerate(cpu.random_sets(core, 150, 8, "plans")):
            bare = [name.removesuffix(":u").removesuffix(":k") for name in names]
            lines.append(" ".join(name + ":pp" * (n % 2 and name in precise) for name in bare))
    tally = Tally()
    for line, (plan, errno, counts) in zip(lines, try_plans(cpu.machine, lines)):
        if plan != "ok":
            tally.refused.append(f"{line}: {plan} (Linux gives errno {errno})")
        else:
            tally.check(errno == 0 and all(counts), f"{line}: errno {errno}, counts {counts}")
    return tally


def _check_metrics(cpu, names, tally):
    cpu.machine.write("metrics", "\n".join(names))
    options = "-a --exact --json -o report --const tsc_hz=2e9"  # The rig's CPUs name no frequency.
    cpu.machine.output(f"pmukit stat {options} -M @metrics -- {WORK}")
    report = json.loads(cpu.machine.read("report"))
    missing = set(names) - {row["metric"] for row in report["metrics"]}
    tally.wrong += [f"{name} has no row" for name in missing]
    tally.wrong += [
        f"{e['event']} never ran" for e in report["events"] if e["state"] == "not counted"
    ]
    for row in report["metrics"]:
        if row["value"] is None and row["error"]:
            tally.refused.append(f"{row['pmu']}::{row['metric']}: {row['error']['message']}")
        else:
            tally.check(row["value"] is not None and row["counted_percent"] == 100, str(row))


def metrics(cpu):
    """Each metric gives a value, or a reason other than that a counter which opened never ran."""
    listed = dict.fromkeys(row["metric"] for row in cpu.ask("list", "--metrics"))
    chosen, tally = set(cpu.sample(listed, "metrics")), Tally()
    names = [name for name in listed if name in chosen]
    # Planning hundreds of metrics at once takes the emulated CPU half a minute.
    for at in range(0, len(names), 40):
        _check_metrics(cpu, names[at : at + 40], tally)
    return tally


ALL = [core_events, uncore_events, random_sets, registers, plans, metrics]
