"""Counting, with one descriptor for each event."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable

from ._calls import perf_event_open, pfm_get_perf_event_encoding
from ._constants import PFM_PLM0, PFM_PLM3
from ._linux import PERF_FLAG_FD_CLOEXEC
from .pmu import System


def _event_names(events: Iterable[str] | None, names: Iterable[str] | None) -> Iterable[str]:
    """libpfm4 calls this argument `events`, and this package has also called it `names`."""
    if events is not None and names is None:
        return events
    if names is not None and events is None:
        return names
    raise TypeError("give the events once, as `events`")


class Session:
    """`events` holds each name's perf_event_attr, which may be changed before `start()`.

    By itself it only encodes the events. Its subclasses say for whom they are counted.
    """

    fds: list[int] = []  # for __del__, if __init__ fails early

    def __init__(self, events: Iterable[str], targets: Iterable[tuple[int, int]] = ()) -> None:
        self.fds = []
        self._targets = list(targets)
        self.event_names = list(events)
        self.events = [
            pfm_get_perf_event_encoding(name, PFM_PLM0 | PFM_PLM3)[1] for name in self.event_names
        ]

    @functools.cached_property
    def system(self) -> System:
        return System()

    def start(self) -> None:
        """Opens and starts each event, from zero. If one fails, none stays open."""
        self.close()
        for pid, cpu in self._targets:
            for name, attr in zip(self.event_names, self.events):
                try:
                    self.fds.append(perf_event_open(attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC))
                except OSError as error:
                    self.close()
                    message = f"cannot count {name}: {error.strerror}"
                    if isinstance(error, PermissionError) and pid >= 0 and not attr.exclude_kernel:
                        message += "; add :u to count at user level alone"
                    raise OSError(error.errno, message) from None

    def close(self) -> None:
        while self.fds:
            os.close(self.fds.pop())

    def __del__(self) -> None:
        self.close()

    def _read(self, target: int, event: int) -> bytes:
        if not self.fds:
            raise ValueError("the session has not been started")
        count = len(self.events)
        return os.read(self.fds[target * count + range(count)[event]], 8)


class PerThreadSession(Session):
    """Counts for thread `pid`, or for the caller if that is 0."""

    def __init__(
        self, pid: int, events: Iterable[str] | None = None, *, names: Iterable[str] | None = None
    ) -> None:
        super().__init__(_event_names(events, names), [(pid, -1)])
        self.pid = pid

    def read(self, i: int) -> bytes:
        """Event i's count, as 8 bytes in native order."""
        return self._read(0, i)


class SystemWideSession(Session):
    """Counts whatever runs on each of `cpus`."""

    def __init__(
        self,
        cpus: Iterable[int],
        events: Iterable[str] | None = None,
        *,
        names: Iterable[str] | None = None,
    ) -> None:
        self.cpus = list(cpus)
        super().__init__(_event_names(events, names), [(-1, cpu) for cpu in self.cpus])

    def read(self, cpu: int, i: int) -> bytes:
        """Event i's count on one CPU, as 8 bytes in native order."""
        if cpu not in self.cpus:
            raise ValueError(f"CPU {cpu} is not among the session's")
        return self._read(self.cpus.index(cpu), i)
