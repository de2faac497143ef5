"""From an event string to register values and a perf_event_attr."""

from __future__ import annotations

import ctypes
import struct
from ctypes import byref, c_size_t
from dataclasses import dataclass, field

from . import _c
from ._c import lib
from ._catalog import pmu_name
from ._context import Context, choose
from ._enums import EventFlag, Level, PerfFlag
from ._errors import call, check, from_c, from_status
from ._lookup import LooksUp, looked_up

_ATTR_SIZE = 136  # up to config3
_ALL_EVENT_FLAGS = 0xFFFF  # those above belong to the encoding


@dataclass(frozen=True)
class Perf:
    """What perf_event_open needs to know of an event."""

    type: int | None
    """None if only the kernel of a machine with this PMU could tell."""
    config: int
    config1: int = 0
    config2: int = 0
    config3: int = 0
    period: int = 0
    """A frequency with PerfFlag.FREQ."""
    flags: PerfFlag = PerfFlag(0)
    precise: int = 0
    bp_type: int = 0
    cpu: int | None = None

    def attr(self) -> bytes:
        """A whole `struct perf_event_attr`, in this machine's byte order."""
        if self.type is None:
            message = "the type is unknown, because this machine's kernel lacks the PMU"
            raise from_status(_c.PMK_ERR_ABSENT_PMU, message)
        buffer = ctypes.create_string_buffer(struct.pack("II", 0, _ATTR_SIZE), _ATTR_SIZE)
        check(lib.pmk_perf_attr(byref(self._to_c()), buffer, _ATTR_SIZE))
        return buffer.raw

    @staticmethod
    def from_attr(attr: bytes) -> Perf:
        """Reads a `struct perf_event_attr`."""
        raw, data = _c.pmk_perf(), bytes(memoryview(attr))
        if status := lib.pmk_perf_from_attr(data, len(data), byref(raw)):
            raise from_status(status, f"{len(data)} bytes are not a perf_event_attr")
        return Perf._from_c(raw)

    @staticmethod
    def _from_c(raw: _c.pmk_perf) -> Perf:
        words = raw.config, raw.config1, raw.config2, raw.config3, raw.period
        type, cpu = (None if number < 0 else number for number in (raw.type, raw.cpu))
        return Perf(type, *words, PerfFlag(raw.flags), raw.precise, raw.bp_type, cpu)

    def _to_c(self) -> _c.pmk_perf:
        raw = _c.pmk_perf(type=-1, cpu=-1)
        widths = dict.fromkeys(["config", "config1", "config2", "config3", "period"], 64)
        for name, bits in dict(widths, type=32, flags=32, precise=2, bp_type=32, cpu=31).items():
            if (value := getattr(self, name)) is not None:
                setattr(raw, name, _c.number(value, name, high=2**bits - 1))
        return raw


@dataclass(frozen=True)
class Field:
    """One bit field of an encoding's registers."""

    register: str
    name: str
    description: str
    mask: int
    value: int
    code: int
    """The index of its register in `codes`."""


@dataclass(frozen=True)
class Encoding(LooksUp):
    """How to program one event."""

    name: str
    """The qualified string, which encodes to the same bits again."""
    pmu: str
    codes: tuple[int, ...]
    """The vendor's register values, the event select first."""
    perf: Perf
    levels: Level
    flags: EventFlag
    scale: float
    unit: str
    _context: Context = field(repr=False, compare=False)
    _raw: bytes = field(repr=False, compare=False)

    def _to_c(self) -> _c.pmk_encoding:
        return _c.pmk_encoding.from_buffer_copy(self._raw)

    @looked_up
    def fields(self) -> tuple[Field, ...]:
        handle, info = self._context._handle, _c.pmk_field_info()
        found: list[Field] = []
        while not lib.pmk_field_get(handle, byref(self._to_c()), len(found), byref(info)):
            register, name, text = map(_c.text, (info.register_name, info.name, info.description))
            found.append(Field(register, name, text, info.mask, info.value, info.code))
        return tuple(found)

    @looked_up
    def perf_string(self) -> str | None:
        """The string with which `perf -e` counts the same, if perf has one."""
        buffer = ctypes.create_string_buffer(_c.PMK_MAX_NAME)
        failed = lib.pmk_perf_string(
            self._context._handle, byref(self._to_c()), buffer, len(buffer)
        )
        return None if failed else _c.text(buffer.value)


def encoding_from_c(context: Context, raw: _c.pmk_encoding) -> Encoding:
    return Encoding(
        name=_c.text(raw.name),
        pmu=pmu_name(context, raw.pmu),
        codes=tuple(raw.codes[: raw.code_count]),
        perf=Perf._from_c(raw.perf),
        levels=Level(raw.levels),
        flags=EventFlag(raw.flags & _ALL_EVENT_FLAGS),
        scale=raw.scale,
        unit=_c.text(raw.unit),
        _context=context,
        _raw=bytes(raw),
    )


def level_mask(levels: Level | None) -> int:
    return 0 if levels is None else _c.number(levels, "levels", 1, sum(Level))


def _options(levels: Level | None) -> _c.pmk_encode_options:
    return _c.pmk_encode_options(levels=level_mask(levels), flags=_c.PMK_ENCODE_ABSENT)


def encode(
    text: str,
    *,
    levels: Level | None = None,
    pmu: str | None = None,
    context: Context | None = None,
) -> Encoding:
    """Encodes an event string. Where several core types or boxes have it, this is the first.

    `levels` applies if the string names none. The default is user and kernel.
    """
    context, raw = choose(context, pmu), _c.pmk_encoding()
    options = _options(levels)
    call(lib.pmk_encode, context._handle, _c.string(text), byref(options), byref(raw), text=text)
    return encoding_from_c(context, raw)


def encode_all(
    text: str,
    *,
    levels: Level | None = None,
    pmu: str | None = None,
    context: Context | None = None,
) -> list[Encoding]:
    """The same for each core type of a hybrid CPU and each box of an uncore unit."""
    context, count, error = choose(context, pmu), c_size_t(1), _c.pmk_error()
    request = context._handle, _c.string(text), byref(_options(levels))
    while True:
        raws = (_c.pmk_encoding * count.value)()
        if not lib.pmk_encode_all(*request, raws, len(raws), byref(count), byref(error)):
            return [encoding_from_c(context, raw) for raw in raws[: count.value]]
        if error.code != _c.PMK_ERR_TOO_SMALL or count.value <= len(raws):
            raise from_c(error, text)
