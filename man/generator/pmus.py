"""One page for each PMU family, from the event data."""

from __future__ import annotations

import os
from collections import defaultdict

import pmukit
from pmukit import EventFlag

from .examples import Entry, examples
from .families import Model, families
from .page import Page, literal, sentence, table

LEVELS = "u", "k", "h"  # listed with the PMU's own, whichever layer applies them
NAMED = 6  # events that a list names before it only counts them


def _code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _some(names: list[str], named: int = NAMED) -> str:
    more = len(names) - named
    return _code(names[:named]) + (f" and {more} more" if more > 0 else "")


def _number(value: int) -> str:
    is_all_ones = value & (value + 1) == 0
    return f"2^{value.bit_length()} - 1" if is_all_ones and value > 0xFFFF else str(value)


def _model_row(model: Model, event_count: int) -> tuple[str, str]:
    pmu = model.first
    text = f"{pmu.title}. Events: {event_count}."
    if model.counters:
        text += f" Counters: {model.counters}."
    if len(model.boxes) > 1:
        text += f" It has up to {len(model.boxes)} boxes, `{pmu.name}` to `{model.boxes[-1].name}`."
    if pmu.kernel_pmu:
        text += f" Linux calls {'the first' if model.boxes[1:] else 'it'} `{pmu.kernel_pmu}`."
    if pmu.known_as:
        text += f" libpfm(3) reports it as `{pmu.known_as}`."
    return f"`{pmu.model}`", text


def _modifiers(entries: list[Entry]) -> str:
    takers: dict[pmukit.Modifier, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        for modifier in entry.modifiers:
            takers[modifier][entry.event.name] = None
    every = dict.fromkeys(entry.event.name for entry in entries)
    rows: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    for modifier, events in takers.items():
        text = sentence(modifier.description)
        if not modifier.boolean:
            text += f" Range: {modifier.min} to {_number(modifier.max)}."
        if others := [name for name in every if name not in events]:
            few = len(events) <= len(others)
            text += f" Only for {_some(list(events))}." if few else f" Not for {_some(others)}."
        rows[modifier.perf and modifier.name not in LEVELS].append(
            (f"`{modifier.name}{'' if modifier.boolean else '=N'}`", text)
        )
    text = "## Modifiers\n\n"
    text += table(rows[False]) if rows[False] else "The PMU's registers take none.\n\n"
    if rows[True]:
        text += "### Through perf_event_attr\n\nThese say how Linux is to count or sample.\n"
        text += table(rows[True])
    return text


def _umask(umask: pmukit.Umask) -> str:
    marks = [flag.name for flag in (EventFlag.DEFAULT, EventFlag.ALONE) if flag in umask.flags]
    return f"`{umask.name}`" + (f" ({', '.join(map(str, marks)).lower()})" if marks else "")


def _group_name(group: list[pmukit.Umask]) -> str:
    optional = EventFlag.OPTIONAL in group[0].flags
    return f"Group {group[0].group}" + (" (optional)" if optional else "")


def _groups(entries: list[Entry]) -> str:
    sharing: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        if len(entry.groups) > 1 and not entry.event.alias_of:
            rows = [(_group_name(each), ", ".join(map(_umask, each))) for each in entry.groups]
            if aliases := [each.name for each in entry.umasks if each.alias_of]:
                rows.append(("Short for one or more of these", _some(aliases, 5 * NAMED)))
            sharing[table(rows)][entry.event.name] = None
    text = "## Unit mask groups\n\n"
    if not any(entry.groups for entry in entries):
        return text + "No event has unit masks that combine.\n\n"
    if not sharing:
        return text + "The unit masks of each event form one group.\n\n"
    text += (
        "These events have several groups; the others have at most one. A group that a string "
        "leaves out gets its *default*. If it has none, it stays empty where it is *optional* or "
        "another unit mask rules it out; otherwise the string is refused. "
        "A unit mask marked *alone* joins no other of its group.\n\n"
    )
    return text + "".join(f"### {', '.join(events)}\n{rows}" for rows, events in sharing.items())


def _examples(pmu: pmukit.Pmu, entries: list[Entry]) -> str:
    valid, invalid = [], []
    for text, outcome in examples(pmu, entries).items():
        if isinstance(outcome, pmukit.Error):
            invalid.append((f"`{text}`", f"Refused ({outcome.code}): {outcome.message}."))
        else:
            valid.append((f"`{text}`", f"Encodes as {' '.join(map(hex, outcome.codes))}."))
    return (
        "## Examples\n\nThe codes are those of `pmukit encode`, at its default levels. "
        "Under `PFM_OS_NONE`, libpfm(3) takes only the modifiers that a register holds.\n\n"
        + (f"### Valid\n{table(valid)}" if valid else "")
        + f"### Invalid\n{table(invalid)}"
    )


def _summary(models: list[Model]) -> str:
    words = os.path.commonprefix([model.first.title.split() for model in models])
    if len(models) > 1 and len(words) < 2:
        return "events of " + ", ".join(model.first.title for model in models)
    return "events of " + " ".join(words)


def _page(name: str, models: list[Model], others: list[str]) -> Page:
    entries = [[Entry.of(event) for event in model.first.events] for model in models]
    everything = [entry for each in entries for entry in each]
    first = models[0].first
    body = (
        "Write an event as `PMU::EVENT:UMASK:MODIFIER`, as pmukit-events(7) describes. "
        "A machine that has the PMU needs no `PMU::`.\n"
        + table(_model_row(model, len(each)) for model, each in zip(models, entries))
        + "These commands list the events, and describe one:\n"
        + literal(f"pmukit list --pmu {first.model}\npmukit info --pmu {first.model} EVENT")
        + _modifiers(everything)
        + _groups(everything)
        + _examples(first, entries[0])
    )
    names = list(dict.fromkeys([name, *(model.page for model in models)]))
    related = [f"{other}(3)" for other in others if other.startswith(f"{name}_")]
    return Page(names, "3", _summary(models), body, see=["libpfm(3)", "pmukit-events(7)", *related])


def pmu_pages() -> list[Page]:
    found = families()
    return [_page(name, models, list(found)) for name, models in found.items()]
