"""Sampling: where the program was, each time that a counter overflows. This needs Linux."""

from __future__ import annotations

import math
import os
import time
from ctypes import byref, c_int, c_uint64, c_void_p
from dataclasses import dataclass

from . import _c
from ._c import lib
from ._context import Context, choose
from ._count import Counters
from ._encode import level_mask
from ._enums import Level, RecordKind, Wakeup
from ._errors import call
from ._target import Cgroups, Cpus, target_options

_MOST_RECORDS_AT_ONCE = 100_000
_LONGEST_WAIT_MS = 100  # in the library, where no other thread can use the sampler


@dataclass(frozen=True)
class Record:
    """A sample, or news of the target. A field that its kind does not have is 0 or empty."""

    kind: RecordKind
    level: Level
    """Of the code that ran."""
    ip: int
    address: int
    """Of a sample's data, for events that know it; or where an MMAP starts."""
    time_ns: int
    period: int
    """The events that a sample stands for."""
    lost: int
    pid: int
    tid: int
    cpu: int
    chain: tuple[int, ...]
    """The return addresses, innermost first. The first `kernel_depth` are the kernel's."""
    kernel_depth: int
    exact: bool
    """`ip` is the very instruction that caused the event."""
    name: str
    """The file of an MMAP, or the thread's name in a COMM."""
    length: int
    offset: int
    parent_pid: int
    parent_tid: int
    exec: bool
    """Of a COMM: a new program starts, and the old mappings are gone."""


def _record_from_c(raw: _c.pmk_record) -> Record:
    plain = "ip address time_ns period lost pid tid cpu kernel_depth length offset"
    return Record(
        kind=RecordKind(raw.kind),
        level=Level(raw.level),
        chain=tuple(raw.chain[: raw.depth]) if raw.depth else (),
        exact=bool(raw.flags & _c.PMK_RECORD_EXACT),
        name=os.fsdecode(raw.name or b""),
        parent_pid=raw.parent_pid,
        parent_tid=raw.parent_tid,
        exec=bool(raw.flags & _c.PMK_RECORD_EXEC),
        **{name: getattr(raw, name) for name in plain.split()},
    )


class Sampler:
    """An open sampler, as `sample()` returns it. Threads may share it.

    A `with` block starts it, and at its end stops and closes it. The records that were not taken by
    then can still be.
    """

    counters: Counters
    """The sampled event's count."""

    def __init__(self, context: Context, handle: c_void_p, event: str) -> None:
        counters = c_void_p(lib.pmk_sampler_counters(handle))
        self.counters = Counters(context, counters, [event], sampler=handle)
        self._handle = handle
        self._left: list[Record] | None = None
        self._lost = c_uint64()

    def start(self) -> None:
        self.counters.start()

    def stop(self) -> None:
        self.counters.stop()

    def records(self) -> list[Record]:
        """Takes the records that are there, without waiting. One CPU's or thread's are in order."""
        # Samples can come faster than Python takes them, and this call must still return.
        return self._take(_MOST_RECORDS_AT_ONCE)

    def _take(self, limit: float) -> list[Record]:
        with self.counters._lock():
            if self._left is not None:
                found, self._left = self._left, []
                return found
            found, raw = [], _c.pmk_record()
            while len(found) < limit:
                self.counters._call(lib.pmk_sampler_next, byref(raw), handle=self._handle)
                if raw.kind == _c.PMK_RECORD_NONE:
                    break
                found.append(_record_from_c(raw))
            return found

    @property
    def lost(self) -> int:
        """How many records were dropped because a buffer was full."""
        with self.counters._lock():
            if self._left is None:
                self.counters._call(lib.pmk_sampler_lost, byref(self._lost), handle=self._handle)
            return self._lost.value

    def wait(self, timeout: float | None = None) -> Wakeup:
        """Waits until a buffer has reached its mark, the target has ended, or so many seconds."""
        deadline, wakeup = time.monotonic() + (math.inf if timeout is None else timeout), c_int()
        while True:
            left_ms = max(deadline - time.monotonic(), 0) * 1000
            step = math.ceil(min(left_ms, _LONGEST_WAIT_MS))
            self.counters._call(lib.pmk_sampler_wait, step, byref(wakeup), handle=self._handle)
            if wakeup.value != Wakeup.NONE or time.monotonic() >= deadline:
                return Wakeup(wakeup.value)
            time.sleep(0.001)  # Python's locks are not fair, so give other threads their turn.

    def close(self) -> None:
        """Stops the sampler, keeps its last records, and gives back the buffers."""
        with self.counters._lock():
            try:
                if self.counters._is_ours():
                    self.stop()
                    self._lost.value = self.lost
                    self._left = self._take(math.inf)
            finally:
                self._left = self._left or []
                self.counters.close()

    def __enter__(self) -> Sampler:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a sampler cannot be copied or pickled; its records can")


def sample(
    event: str,
    *,
    period: int = 0,
    frequency: int = 0,
    call_chain: bool = False,
    tasks: bool = False,
    monotonic: bool = False,
    buffer_size: int = 0,
    wakeup: int = 0,
    thread: int | None = None,
    process: int | None = None,
    commands: bool = False,
    cpus: Cpus | None = None,
    cgroup: Cgroups | None = None,
    children: bool = False,
    levels: Level | None = None,
    context: Context | None = None,
) -> Sampler:
    """Opens one event for sampling, stopped. The target's keywords are those of `count`.

    A sample comes every `period` events, or `frequency` times a second; by default 1,000 times.
    `tasks` adds the MMAP, COMM, FORK and EXIT records. With `monotonic`, times are those of
    `time.monotonic_ns()`. `buffer_size` is in bytes, and `wakeup` samples end a `wait()`.
    """
    context, handle = choose(context), c_void_p()
    target = target_options(thread, process, commands, cpus, cgroup, children)
    target.levels = level_mask(levels)
    options = _c.pmk_sample_options(
        period=_c.number(period, "period"),
        frequency=_c.number(frequency, "frequency"),
        buffer_size=_c.number(buffer_size, "buffer_size"),
        wakeup=_c.number(wakeup, "wakeup", high=2**32 - 1),
        flags=(_c.PMK_SAMPLE_CALL_CHAIN if call_chain else 0)
        | (_c.PMK_SAMPLE_TASKS if tasks else 0)
        | (_c.PMK_SAMPLE_MONOTONIC if monotonic else 0),
    )
    request = context._handle, _c.string(event), byref(target), byref(options)
    call(lib.pmk_sampler_open, *request, byref(handle), text=event)
    return Sampler(context, handle, event)
