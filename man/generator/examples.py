"""Examples for a PMU's page. Each kind proposes strings, and the encoder says what they give."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pmukit
from pmukit import EventFlag

from .families import CONTEXT

TRIES = 40  # of one kind
_OBSCURE = EventFlag.SYNONYM | EventFlag.DEPRECATED | EventFlag.EXPERIMENTAL | EventFlag.REFUSED


@dataclass
class Entry:
    """An event, with its lists read once."""

    event: pmukit.Event
    modifiers: tuple[pmukit.Modifier, ...]
    groups: list[list[pmukit.Umask]]
    umasks: tuple[pmukit.Umask, ...]

    @staticmethod
    def of(event: pmukit.Event) -> Entry:
        umasks = event.umasks
        plain = [each for each in umasks if not each.alias_of]
        groups = [[each for each in plain if each.group == n] for n in range(event.group_count)]
        return Entry(event, event.modifiers, [group for group in groups if group], umasks)

    @cached_property
    def bases(self) -> list[str]:
        """A short string that encodes, if there is one."""
        umasks = sorted(self.umasks[:8], key=lambda each: bool(each.flags & _OBSCURE))
        texts = [*(f"{self.event}:{each.name}" for each in umasks), str(self.event)]
        return list(islice((t for t in texts if isinstance(_outcome(t), pmukit.Encoding)), 1))

    def numeric(self) -> list[pmukit.Modifier]:
        return [each for each in self.modifiers if not each.boolean and not each.perf]


def _plain(entry: Entry) -> Iterable[str]:
    return entry.bases


def _user_level(entry: Entry) -> Iterable[str]:
    return (f"{base}:u" for each in entry.modifiers if each.name == "u" for base in entry.bases)


def _two_umasks(entry: Entry, alone: bool = False) -> Iterator[str]:
    for group in entry.groups:
        names = [each.name for each in group if (EventFlag.ALONE in each.flags) == alone]
        if len(names) > 1:
            yield f"{entry.event}:{names[0]}:{names[1]}"


def _two_groups(entry: Entry) -> Iterator[str]:
    if len(entry.groups) > 1:
        yield ":".join([str(entry.event), *(group[0].name for group in entry.groups[:2])])


def _numbers(entry: Entry, values: Callable[[pmukit.Modifier], list[int]]) -> Iterator[str]:
    for modifier in entry.numeric():
        for base in entry.bases:
            yield ":".join([base, *(f"{modifier.name}={value}" for value in values(modifier))])


def _lone_switch(entry: Entry) -> Iterable[str]:
    switches = [each.name for each in entry.modifiers if each.boolean and not each.perf]
    return (f"{base}:{name}" for name in switches for base in entry.bases)


# What each kind must give: an encoding, or the refusal with this code.
KINDS: list[tuple[str | None, Callable[[Entry], Iterable[str]]]] = [
    (None, _plain),
    (None, _user_level),
    (None, _two_umasks),
    (None, _two_groups),
    (None, lambda entry: _numbers(entry, lambda each: [min(each.min + 2, each.max)])),
    (
        "needs-umask",
        lambda entry: [str(entry.event)] * (EventFlag.NEEDS_UMASK in entry.event.flags),
    ),
    ("conflict", lambda entry: _two_umasks(entry, alone=True)),
    ("needs-modifier", _lone_switch),
    ("value", lambda entry: _numbers(entry, lambda each: [each.max + 1])),
    ("already-set", lambda entry: _numbers(entry, lambda each: [each.min, each.min + 1])),
]


def _outcome(text: str) -> pmukit.Encoding | pmukit.Error:
    try:
        return pmukit.encode(text, context=CONTEXT)
    except pmukit.Error as error:
        return error


def examples(pmu: pmukit.Pmu, entries: list[Entry]) -> dict[str, pmukit.Encoding | pmukit.Error]:
    usable = [each for each in entries if not each.event.alias_of]
    usable.sort(key=lambda entry: bool(entry.event.flags & _OBSCURE))
    found = {}
    for wanted, propose in KINDS:
        for text in islice((text for entry in usable for text in propose(entry)), TRIES):
            outcome = _outcome(text)
            if getattr(outcome, "code", None) == wanted:
                found[text] = outcome
                break
    if not any(isinstance(outcome, pmukit.Error) for outcome in found.values()):
        text = f"{next(iter(found))}:NO_SUCH_MASK" if found else f"{pmu.name}::NO_SUCH_EVENT"
        found[text] = _outcome(text)
    return found
