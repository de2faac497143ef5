"""The PMUs, their events, and each event's unit masks and modifiers."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import byref, c_int
from dataclasses import dataclass, field

from . import _c
from ._c import lib
from ._context import Context, choose
from ._enums import EventFlag, Level, PmuFlag, PmuKind
from ._errors import call, check
from ._lookup import LooksUp, looked_up


@dataclass(frozen=True)
class Modifier:
    """A setting that an event string may give, such as `u` or `c=2`."""

    name: str
    description: str
    min: int
    max: int
    boolean: bool
    perf: bool
    """It acts through perf_event_attr, not through a register."""


@dataclass(frozen=True)
class _Entry:
    name: str
    description: str
    alias_of: str | None
    code: int
    flags: EventFlag


def _entry(info: _c.Sized) -> tuple[str, str, str | None, int, EventFlag]:
    texts = _c.text(info.name), _c.text(info.description), _c.optional_text(info.alias_of)
    return *texts, info.code, EventFlag(info.flags)


@dataclass(frozen=True)
class Umask(_Entry):
    """A unit mask, which narrows its event."""

    group: int | None
    """None if it stands outside the groups, and joins no other unit mask."""


@dataclass(frozen=True)
class Event(_Entry, LooksUp):
    """An event of one PMU. `str()` gives `pmu::name`."""

    pmu: Pmu = field(repr=False)
    group_count: int
    _index: int = field(repr=False)

    def __str__(self) -> str:
        return f"{self.pmu.name}::{self.name}"

    @looked_up
    def umasks(self) -> tuple[Umask, ...]:
        handle, info = self.pmu._context._handle, _c.pmk_umask_info()
        found: list[Umask] = []
        while not lib.pmk_umask_get(handle, self.pmu._index, self._index, len(found), byref(info)):
            found.append(Umask(*_entry(info), None if info.group < 0 else info.group))
        return tuple(found)

    @looked_up
    def modifiers(self) -> tuple[Modifier, ...]:
        where = self.pmu._context._handle, self.pmu._index, self._index, _c.PMK_DIALECT_NATIVE
        info = _c.pmk_modifier_info()
        found: list[Modifier] = []
        while not lib.pmk_modifier_get(*where, len(found), byref(info)):
            name, description = _c.text(info.name), _c.text(info.description)
            boolean = bool(info.flags & _c.PMK_MODIFIER_BOOLEAN)
            perf = bool(info.flags & _c.PMK_MODIFIER_PERF)
            found.append(Modifier(name, description, info.min, info.max, boolean, perf))
        return tuple(found)


@dataclass(frozen=True)
class Pmu(LooksUp):
    """A core PMU, one box of an uncore unit, or a PMU of the kernel's."""

    name: str
    model: str
    """The description that its boxes share."""
    title: str
    arch: str
    kind: PmuKind
    flags: PmuFlag
    counters: int
    fixed_counters: int
    levels: Level
    kernel_pmu: str | None
    cpus: str | None
    """The CPUs to open it on, such as "0,56". None for all, or unknown."""
    perf_type: int | None
    known_as: str | None
    """The name that libpfm4 gives this CPU, where it differs."""
    pfm4_id: int | None
    _context: Context = field(repr=False, compare=False)
    _index: int = field(repr=False)

    @property
    def present(self) -> bool:
        return PmuFlag.PRESENT in self.flags

    @looked_up
    def events(self) -> tuple[Event, ...]:
        count = _pmu_info(self._context, self._index).event_count
        return tuple(self._event(index) for index in range(count))

    def _event(self, index: int) -> Event:
        info = _c.pmk_event_info()
        handle = self._context._handle
        check(lib.pmk_event_get(handle, self._index, index, _c.PMK_DIALECT_NATIVE, byref(info)))
        return Event(*_entry(info), self, info.group_count, index)


def _pmu_info(context: Context, index: int) -> _c.pmk_pmu_info:
    info = _c.pmk_pmu_info()
    check(lib.pmk_pmu_get(context._handle, index, byref(info)))
    return info


def pmu_name(context: Context, index: int) -> str:
    return _c.text(_pmu_info(context, index).name)


def _pmu(context: Context, index: int) -> Pmu:
    info = _pmu_info(context, index)
    return Pmu(
        name=_c.text(info.name),
        model=_c.text(info.model),
        title=_c.text(info.title),
        arch=_c.text(info.arch),
        kind=PmuKind(info.kind),
        flags=PmuFlag(info.flags),
        counters=info.counters,
        fixed_counters=info.fixed_counters,
        levels=Level(info.levels),
        kernel_pmu=_c.optional_text(info.kernel_pmu),
        cpus=_c.optional_text(info.cpus),
        perf_type=None if info.perf_type < 0 else info.perf_type,
        known_as=_c.optional_text(info.known_as),
        pfm4_id=info.pfm4_id or None,
        _context=context,
        _index=index,
    )


def pmus(*, all: bool = False, context: Context | None = None) -> list[Pmu]:
    """The machine's PMUs, in the order in which names are looked up. `all` gives every one."""
    context = choose(context)
    known = range(lib.pmk_pmu_count(context._handle))
    if all:
        return [_pmu(context, index) for index in known]
    ordered: list[int] = []
    while (index := lib.pmk_pmu_present(context._handle, len(ordered))) >= 0:
        ordered.append(index)
    ordered += [n for n in known if _pmu_info(context, n).flags & PmuFlag.FROM_KERNEL]
    return [_pmu(context, index) for index in ordered]


def pmu(name: str, *, context: Context | None = None) -> Pmu:
    """A PMU by its name, present or not, or a model's first box."""
    context, index = choose(context), c_int()
    call(lib.pmk_pmu_find, context._handle, _c.string(name), byref(index), text=name)
    return _pmu(context, index.value)


def events(*, pmu: str | None = None, context: Context | None = None) -> Iterator[Event]:
    """The events of the machine's PMUs, the kernel's among them. A unit's are given for one box."""
    models = set()
    for each in pmus(context=choose(context, pmu)):
        if each.model not in models:
            models.add(each.model)
            yield from each.events


def event(text: str, *, pmu: str | None = None, context: Context | None = None) -> Event:
    """The event that a string names. It needs no unit mask here."""
    context, owner, index = choose(context, pmu), c_int(), c_int()
    found = byref(owner), byref(index)
    call(lib.pmk_event_find, context._handle, _c.string(text), *found, text=text)
    return _pmu(context, owner.value)._event(index.value)
