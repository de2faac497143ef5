"""Counting events by name. This needs Linux."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from ctypes import byref, c_char_p, c_int, c_void_p, pointer
from dataclasses import dataclass
from typing import Any

from . import _c
from ._c import lib
from ._context import Context, choose
from ._encode import Events, flatten, level_mask
from ._enums import Level, ValueFlag, ValueState
from ._errors import Error, call, check, from_c


@dataclass(frozen=True)
class Value:
    """One event's count."""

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


def _close(handle: c_void_p, context: Context) -> None:
    """Takes the context only to keep it alive until now."""
    lib.pmk_counters_close(handle)


class Counters:
    """Open counters, as `count()` returns them. Threads may share them.

    A `with` block starts them, and at its end stops and closes them. The last values stay readable.
    Iterating reads all the values, and `counters[name]` or `counters[n]` one.
    """

    def __init__(self, context: Context, handle: c_void_p, names: list[str]) -> None:
        self._handle, self._names = handle, names
        self._close = weakref.finalize(self, _close, handle, context)
        self._close.atexit = False
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._last: list[Value] | None = None
        self._errors = [self._error(n) for n in range(len(names))]

    def _error(self, n: int) -> Error | None:
        info = _c.pmk_counter_info()
        check(lib.pmk_counter_get(self._handle, n, byref(info)))
        return from_c(info.error.contents, self._names[n]) if info.error else None

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            if not self._close.alive:
                raise ValueError("the counters are closed")
            call(function, self._handle, *arguments)

    def _values(self, function: Any) -> list[Value]:
        raws = (_c.pmk_value * len(self._names))()
        self._call(function, raws, len(raws))
        return [
            Value(
                event=name,
                count=raw.count if raw.state == ValueState.COUNTED else None,
                raw=raw.raw if raw.state == ValueState.COUNTED else None,
                enabled_ns=raw.enabled_ns,
                running_ns=raw.running_ns,
                scale=raw.scale,
                unit=_c.text(raw.unit),
                state=ValueState(raw.state),
                flags=ValueFlag(raw.flags),
                error=error,
            )
            for name, raw, error in zip(self._names, raws, self._errors)
        ]

    def start(self) -> None:
        """Starts counting. After `stop()` it adds to the counts."""
        self._call(lib.pmk_counters_start)

    def stop(self) -> None:
        self._call(lib.pmk_counters_stop)

    def reset(self) -> None:
        """Sets the counts and their times to zero."""
        self._call(lib.pmk_counters_reset)

    def read(self) -> list[Value]:
        """One value for each event, in the order given, whether running, stopped or closed."""
        with self._lock:
            return self._values(lib.pmk_counters_read) if self._last is None else list(self._last)

    def lap(self) -> list[Value]:
        """Reads and resets in one step, so that no event falls between two intervals."""
        return self._values(lib.pmk_counters_lap)

    def close(self) -> None:
        """Stops the counters, keeps their last values, and gives back the descriptors."""
        with self._lock:
            try:
                if self._close.alive:
                    # A forked child shares the counters, and its parent may not be done.
                    if os.getpid() == self._process:
                        self.stop()
                    self._last = self.read()
            finally:
                self._close()

    def __enter__(self) -> Counters:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.read())

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, key: str | int) -> Value:
        if isinstance(key, str) and key not in self._names:
            raise KeyError(key)
        return self.read()[self._names.index(key) if isinstance(key, str) else key]


def _target(
    thread: int | None,
    process: int | None,
    commands: bool,
    cpus: str | Iterable[int] | None,
    cgroup: str | os.PathLike[str] | None,
) -> _c.pmk_count_options:
    options = _c.pmk_count_options()
    if cpus is not None:
        listed = cpus if isinstance(cpus, str) else ",".join(map(str, cpus))
        if not listed:
            raise ValueError("`cpus` is empty")
        options.target = _c.PMK_TARGET_CPUS
        options.cpus = None if listed == "all" else _c.string(listed)
    if cgroup is not None:
        options.target, options.cgroup = _c.PMK_TARGET_CGROUP, _c.string(os.fspath(cgroup))
    if sum([thread is not None, process is not None, commands, options.target != 0]) > 1:
        raise TypeError("give one of `thread`, `process`, `commands`, and `cpus` or `cgroup`")
    if process is not None:
        options.target = _c.PMK_TARGET_PROCESS
    if commands:
        options.target = _c.PMK_TARGET_COMMAND
    options.pid = _c.number(thread or process or 0, "an id", high=2**31 - 1)
    return options


def count(
    events: Events,
    *,
    thread: int | None = None,
    process: int | None = None,
    commands: bool = False,
    cpus: str | Iterable[int] | None = None,
    cgroup: str | os.PathLike[str] | None = None,
    children: bool = False,
    partial: bool = False,
    one_pass: bool = False,
    levels: Level | None = None,
    context: Context | None = None,
) -> Counters:
    """Opens events, stopped. By default they count for the calling thread alone.

    `thread` and `process` take an id, or 0 for the caller's; `children` adds what these make from
    now on. `commands` counts only the programs that this thread goes on to run. `cpus` is "all", a
    list such as "0-3,8", or numbers. `cgroup` counts its tasks, on `cpus` if that is given.

    With `partial`, an event that cannot be opened has a value with an `error`, unless none opens.
    `one_pass` refuses events that would have to take turns.
    """
    context, flat = choose(context), flatten(events)
    names = [text for text, _ in flat]
    options = _target(thread, process, commands, cpus, cgroup)
    at_fault, handle, error = c_int(-1), c_void_p(), _c.pmk_error()
    options.groups = (c_int * len(flat))(*(group for _, group in flat))
    options.at_fault, options.levels = pointer(at_fault), level_mask(levels)
    options.flags = (
        (_c.PMK_COUNT_CHILDREN if children else 0)
        | (_c.PMK_COUNT_PARTIAL if partial else 0)
        | (_c.PMK_COUNT_ONE_PASS if one_pass else 0)
    )
    request = context._handle, (c_char_p * len(names))(*map(_c.string, names)), len(names)
    if lib.pmk_counters_open(*request, byref(options), byref(handle), byref(error)):
        raise from_c(error, names[at_fault.value] if at_fault.value >= 0 else None)
    return Counters(context, handle, names)
