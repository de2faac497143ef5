"""One event's count, and the difference of two."""

from __future__ import annotations

from ctypes import byref
from dataclasses import dataclass

from . import _c
from ._c import lib
from ._enums import ValueFlag, ValueState
from ._errors import Error


@dataclass(frozen=True)
class Value:
    """One event's count. `later - earlier` gives what it gained between two readings."""

    event: str
    count: int | None
    """`raw`, scaled up to the whole time enabled. None unless `state` is COUNTED."""
    raw: int | None
    enabled_ns: int
    running_ns: int
    scale: float
    """`count` times this is in `unit`."""
    unit: str
    state: ValueState
    flags: ValueFlag
    error: Error | None
    """Why it is not supported or not permitted."""
    margin: int = 0
    """How far `count` may be off, either way, with ValueFlag.UNCERTAIN."""
    part: str | None = None
    """Such as "CPU3" or "S0", from a reading with `by`. None for a total."""

    def _to_c(self) -> _c.pmk_value:
        raw = _c.pmk_value(self.count or 0, self.raw or 0, self.enabled_ns, self.running_ns)
        raw.scale, raw.unit, raw.state, raw.flags = self.scale, b"", self.state, self.flags
        raw.reserved[:] = vars(self).get("_reserved", (0, 0))
        return raw

    def __sub__(self, earlier: Value) -> Value:
        """Estimates can shrink, so this scales the differences of the raw counts and the times."""
        if not isinstance(earlier, Value):
            return NotImplemented
        if (self.event, self.part) != (earlier.event, earlier.part):
            raise ValueError("only two readings of the same event and part have a difference")
        raw = lib.pmk_value_difference(byref(self._to_c()), byref(earlier._to_c()))
        return value_from_c(raw, self.event, self.unit, self.error, self.part)


def value_from_c(
    raw: _c.pmk_value, event: str, unit: str, error: Error | None, part: str | None = None
) -> Value:
    counted = raw.state == ValueState.COUNTED
    value = Value(
        event=event,
        count=raw.count if counted else None,
        raw=raw.raw if counted else None,
        enabled_ns=raw.enabled_ns,
        running_ns=raw.running_ns,
        scale=raw.scale,
        unit=unit,
        state=ValueState(raw.state),
        flags=ValueFlag(raw.flags),
        error=error,
        margin=lib.pmk_value_margin(byref(raw)),
        part=part,
    )
    # The library's own words are no field, so that they make no column of a DataFrame.
    vars(value)["_reserved"] = tuple(raw.reserved)
    return value
