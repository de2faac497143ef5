"""From events to counters, register values and passes."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import byref, c_int, c_ubyte, c_void_p
from dataclasses import dataclass

from . import _c
from ._c import lib
from ._catalog import pmu as find_pmu
from ._catalog import pmu_name
from ._context import Context, choose
from ._encode import Encoding, encode_all, encoding_from_c
from ._enums import Level, PmuKind
from ._errors import NoFitError, call, check
from ._lists import Events, flatten

_FIRST_FIXED = 32


@dataclass(frozen=True)
class Register:
    """A register to load."""

    name: str
    address: int | None
    value: int


@dataclass(frozen=True)
class Placement:
    """Where one event counts."""

    event: str
    """As given; for a leader that the planner added, its qualified string."""
    encoding: Encoding
    pmu: str
    counter: int | None
    """None if it needs none. Fixed counters are numbered apart from the others, from 0."""
    fixed: bool
    counter_name: str
    counter_address: int | None
    registers: tuple[Register, ...]
    leader: bool
    """It starts a kernel group, which runs up to the next leader."""
    added: bool
    """It was not asked for, but others need it as their leader."""
    rewritten: bool
    """It has another code than was given, which counts the same."""


@dataclass(frozen=True)
class Plan:
    """The events of one pass can count at the same time."""

    passes: tuple[tuple[Placement, ...], ...]
    least_passes: int
    """No plan has fewer. It equals `len(passes)` if that is proved least."""


def _address(value: int) -> int | None:
    return None if value < 0 else value


def _register(handle: c_void_p, index: int, n: int) -> Register:
    info = _c.pmk_register_info()
    check(lib.pmk_register_get(handle, index, n, byref(info)))
    return Register(_c.text(info.name), _address(info.address), info.value)


def _read(context: Context, handle: c_void_p, names: list[str]) -> Plan:
    info, raw = _c.pmk_plan_info(), _c.pmk_placement()
    check(lib.pmk_plan_get(handle, byref(info)))
    passes: list[list[Placement]] = [[] for _ in range(info.pass_count)]
    for index in range(info.placement_count):
        check(lib.pmk_placement_get(handle, index, byref(raw)))
        encoding = encoding_from_c(context, raw.encoding.contents)
        fixed = bool(raw.flags & _c.PMK_PLACED_FIXED)
        placement = Placement(
            event=encoding.name if raw.event < 0 else names[raw.event],
            encoding=encoding,
            pmu=pmu_name(context, raw.pmu),
            counter=None if raw.counter < 0 else raw.counter - (_FIRST_FIXED if fixed else 0),
            fixed=fixed,
            counter_name=_c.text(raw.counter_name),
            counter_address=_address(raw.counter_address),
            registers=tuple(_register(handle, index, n) for n in range(raw.register_count)),
            leader=bool(raw.flags & _c.PMK_PLACED_LEADER),
            added=raw.event < 0,
            rewritten=bool(raw.flags & _c.PMK_PLACED_REWRITTEN),
        )
        passes[getattr(raw, "pass")].append(placement)
    return Plan(tuple(map(tuple, passes)), info.least_passes)


def _counter_set(counters: Iterable[int]) -> int:
    return sum({1 << _c.number(n, "a counter", high=_FIRST_FIXED - 1) for n in counters})


def _switch(name: str, value: object, on: int, off: int) -> int:
    """The command's "off" is true as a string, so only booleans will do."""
    if value not in (None, True, False):
        raise TypeError(f"`{name}` takes True, False or None, not {value!r}")
    return 0 if value is None else on if value else off


def plan(
    events: Events,
    *,
    one_pass: bool = False,
    unavailable: Iterable[int] = (),
    unavailable_fixed: Iterable[int] = (),
    smt: bool | None = None,
    watchdog: bool | None = None,
    bare: bool = False,
    levels: Level | None = None,
    pmu: str | None = None,
    context: Context | None = None,
) -> Plan:
    """Puts events on counters, in the fewest passes. The options are those of `pmukit plan`."""
    context = choose(context, pmu)
    names: list[str] = []
    groups: list[int] = []
    raws: list[_c.pmk_encoding] = []
    for text, group, _ in flatten(events):
        parts = encode_all(text, levels=levels, context=context)
        # An event's core types share a pass, or their sum would mix different runs.
        tied = len(parts) > 1 and find_pmu(parts[0].pmu, context=context).kind == PmuKind.CORE
        groups += [group or (-1 - len(raws) if tied else 0)] * len(parts)
        names += [text] * len(parts)
        raws += [part._to_c() for part in parts]
    count, handle = len(raws), c_void_p()
    conflict = (c_ubyte * count)()
    options = _c.pmk_plan_options(
        unavailable=_counter_set(unavailable) | _counter_set(unavailable_fixed) << _FIRST_FIXED,
        groups=(c_int * count)(*groups),
        conflict=conflict,
        names=_c.strings(names),
        flags=(_c.PMK_PLAN_ONE_PASS if one_pass else 0) | (_c.PMK_PLAN_BARE if bare else 0),
    )
    options.flags |= _switch("smt", smt, _c.PMK_PLAN_SMT_ON, _c.PMK_PLAN_SMT_OFF)
    options.flags |= _switch(
        "watchdog", watchdog, _c.PMK_PLAN_WATCHDOG_ON, _c.PMK_PLAN_WATCHDOG_OFF
    )
    encodings = (_c.pmk_encoding * count)(*raws)
    try:
        call(lib.pmk_plan_new, context._handle, encodings, count, byref(options), byref(handle))
        return _read(context, handle, names)
    except NoFitError as error:
        error.conflict = tuple(name for name, blamed in zip(names, conflict) if blamed)
        raise
    finally:
        lib.pmk_plan_free(handle)
