"""Counting events by name. This needs Linux."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_int, c_void_p, pointer
from typing import Any, NamedTuple

from . import _c
from ._c import lib
from ._context import Context, choose
from ._encode import level_mask
from ._enums import Level, ValueState
from ._errors import Error, call, check, from_c
from ._lists import Events, flatten
from ._locks import Lock
from ._parts import By, add_up, check_by, group_parts, parts_of
from ._target import Cgroups, Cpus, target_options
from ._values import Value, value_from_c


class _Reading(NamedTuple):
    totals: list[Value]
    split: bytes
    """A pmk_value for each part and event, if it was asked for."""


def _release(close: Callable[[c_void_p], None], handle: c_void_p, owner: object) -> None:
    """Takes the owner only to keep it alive until now."""
    close(handle)


class Counters:
    """Open counters, as `count()` returns them. Threads may share them.

    A `with` block starts them, and at its end stops and closes them. The last values stay readable.
    Iterating reads all the values, and `counters[name]` or `counters[n]` one.
    """

    def __init__(
        self,
        context: Context,
        handle: c_void_p,
        names: list[str],
        labels: Sequence[str | None] = (),
        sampler: c_void_p | None = None,
    ) -> None:
        close = lib.pmk_sampler_close if sampler else lib.pmk_counters_close
        self._close = weakref.finalize(self, _release, close, sampler or handle, context)
        self._close.atexit = False
        self._context, self._handle, self._names = context, handle, names
        keys = [*enumerate(names), *((n, label) for n, label in enumerate(labels) if label)]
        self._numbers = {key: n for n, key in reversed(keys)}
        self._lock = Lock()
        self._process = os.getpid()
        self._last: _Reading | None = None
        self._errors = [self._error(n) for n in range(len(names))]
        self._parts = parts_of(handle)
        self._groups: dict[By, dict[str | None, list[int]]] = {}

    def _error(self, n: int) -> Error | None:
        info = _c.pmk_counter_info()
        check(lib.pmk_counter_get(self._handle, n, byref(info)))
        return from_c(info.error.contents, self._names[n]) if info.error else None

    def _call(self, function: Any, *arguments: Any, handle: c_void_p | None = None) -> None:
        with self._lock():
            if not self._close.alive:
                raise ValueError("the counters are closed")
            call(function, handle or self._handle, *arguments)

    def _take(self, function: Any, split: bool) -> _Reading:
        raws = (_c.pmk_value * len(self._names))()
        parts = (_c.pmk_value * (len(raws) * len(self._parts) * split))()
        with self._lock():
            self._call(function, raws, len(raws))
            if parts:
                self._call(lib.pmk_counters_split, parts, len(parts))
            rows = zip(raws, self._names, self._errors)
            totals = [value_from_c(raw, name, _c.text(raw.unit), why) for raw, name, why in rows]
        return _Reading(totals, bytes(parts))

    def _group(self, by: By) -> dict[str | None, list[int]]:
        check_by(by)
        if by not in self._groups:
            self._groups[by] = group_parts(self._context, self._parts, by)
        return self._groups[by]

    def _read_parts(self, lap: bool, by: By | None) -> dict[str | None, list[Value]]:
        """Every event's value under each label, the absent ones too."""
        groups = None if by is None else self._group(by)
        with self._lock():
            function = lib.pmk_counters_lap if lap else lib.pmk_counters_read
            reading = self._last if self._last and not lap else self._take(function, bool(groups))
        if groups is None:
            return {None: list(reading.totals)}
        width = len(self._names)
        split = (_c.pmk_value * (width * len(self._parts))).from_buffer_copy(reading.split)
        found: dict[str | None, list[Value]] = {label: [] for label in groups}
        for label, parts in groups.items():
            for event, total in enumerate(reading.totals):
                raw = add_up([split[part * width + event] for part in parts])
                found[label].append(value_from_c(raw, total.event, total.unit, total.error, label))
        return found

    def _rows(self, lap: bool, by: By | None) -> list[Value]:
        parts = self._read_parts(lap, by).values()
        return [value for part in parts for value in part if value.state != ValueState.ABSENT]

    def start(self) -> None:
        """Starts counting. After `stop()` it adds to the counts."""
        self._call(lib.pmk_counters_start)

    def stop(self) -> None:
        self._call(lib.pmk_counters_stop)

    def reset(self) -> None:
        """Sets the counts and their times to zero."""
        self._call(lib.pmk_counters_reset)

    def read(self, by: By | None = None) -> list[Value]:
        """One value for each event, in the order given, whether running, stopped or closed.

        With `by`, one for each part and each event that has a counter there.
        """
        return self._rows(False, by)

    def lap(self, by: By | None = None) -> list[Value]:
        """Reads and resets in one step, so that no event falls between two intervals."""
        return self._rows(True, by)

    def _is_ours(self) -> bool:
        """False once closed, and in a forked child, whose parent may not be done."""
        return self._close.alive and os.getpid() == self._process

    def close(self) -> None:
        """Stops the counters, keeps their last values, and gives back the descriptors."""
        with self._lock():
            try:
                if self._is_ours():
                    self.stop()
                if self._close.alive:
                    self._last = self._take(lib.pmk_counters_read, split=True)
            finally:
                self._close()

    def __enter__(self) -> Counters:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("counters cannot be copied or pickled; the values of read() can")

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.read())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._numbers

    def __getitem__(self, key: str | int) -> Value:
        number = self._numbers[key] if isinstance(key, str) else key
        return self.read()[number]


def count(
    events: Events,
    *,
    thread: int | None = None,
    process: int | None = None,
    commands: bool = False,
    cpus: Cpus | None = None,
    cgroup: Cgroups | None = None,
    children: bool = False,
    partial: bool = False,
    one_pass: bool = False,
    levels: Level | None = None,
    context: Context | None = None,
) -> Counters:
    """Opens events, stopped. By default they count for the calling thread alone.

    `thread` and `process` take an id, or 0 for the caller's; `children` adds what these make from
    now on. `commands` counts only the programs that this thread goes on to run. `cpus` is "all", a
    list such as "0-3,8", or numbers. `cgroup` is one or several; their tasks are counted, on `cpus`
    if that is given.

    With `partial`, an event that cannot be opened has a value with an `error`, unless none opens.
    `one_pass` refuses events that would have to take turns.
    """
    context, flat = choose(context), flatten(events)
    names = [item.text for item in flat]
    options = target_options(thread, process, commands, cpus, cgroup, children)
    at_fault, handle, error = c_int(-1), c_void_p(), _c.pmk_error()
    options.groups = (c_int * len(flat))(*(item.group for item in flat))
    options.at_fault, options.levels = pointer(at_fault), level_mask(levels)
    options.flags |= _c.PMK_COUNT_PARTIAL if partial else 0
    options.flags |= _c.PMK_COUNT_ONE_PASS if one_pass else 0
    request = context._handle, _c.strings(names), len(names)
    if lib.pmk_counters_open(*request, byref(options), byref(handle), byref(error)):
        raise from_c(error, names[at_fault.value] if at_fault.value >= 0 else None)
    return Counters(context, handle, names, [item.label for item in flat])
