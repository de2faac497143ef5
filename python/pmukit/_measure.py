"""Counting the events of some metrics, and reading the metrics' values. This needs Linux."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from ctypes import byref, c_void_p

from . import _c
from ._c import lib
from ._context import Context, choose
from ._count import Counters
from ._enums import Level, Scope
from ._errors import call
from ._metrics import MetricNames, MetricSet, MetricValue
from ._parts import By, check_by
from ._target import Cgroups, Cpus, target_options

# What each part of a whole machine covers. A die or a node may be less than a package.
_SCOPES = {
    None: Scope.MACHINE,
    "socket": Scope.PACKAGE,
    **dict.fromkeys(["core", "die", "node"], Scope.CORE),
}


class Measurement:
    """Open metrics, as `measure()` returns them. They start, stop and close as `Counters` do.

    Iterating reads all the rows, and `measurement[name]` one.
    """

    metrics: MetricSet
    counters: Counters
    """The counts behind the values."""

    def __init__(self, metrics: MetricSet, counters: Counters, by: By | None) -> None:
        self.metrics, self.counters, self._by = metrics, counters, by

    def _rows(self, lap: bool) -> list[MetricValue]:
        uncounted = [None] * (len(self.metrics.events) - len(self.counters))
        return [
            dataclasses.replace(row, part=label)
            for label, values in self.counters._read_parts(lap, self._by).items()
            if label is not None or self._by is None
            for row in self.metrics.evaluate([*values, *uncounted])
        ]

    def start(self) -> None:
        self.counters.start()

    def stop(self) -> None:
        self.counters.stop()

    def reset(self) -> None:
        self.counters.reset()

    def read(self) -> list[MetricValue]:
        """One row for each metric, and with `by` for each part; also once it is closed."""
        return self._rows(lap=False)

    def lap(self) -> list[MetricValue]:
        """Reads and resets in one step."""
        return self._rows(lap=True)

    def close(self) -> None:
        self.counters.close()

    def __enter__(self) -> Measurement:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[MetricValue]:
        return iter(self.read())

    def __getitem__(self, name: str) -> MetricValue:
        rows = [row for row in self.read() if row.metric.lower() == name.lower()]
        if len(rows) > 1:
            raise LookupError(f"{name} has a row for each core type or part; read() gives them all")
        if not rows:
            raise KeyError(name)
        return rows[0]


def measure(
    metrics: MetricNames,
    *,
    by: By | None = None,
    constants: Mapping[str, float] | None = None,
    thresholds: bool = True,
    thread: int | None = None,
    process: int | None = None,
    commands: bool = False,
    cpus: Cpus | None = None,
    cgroup: Cgroups | None = None,
    children: bool = False,
    levels: Level | None = None,
    context: Context | None = None,
) -> Measurement:
    """Opens the events of some metrics, stopped. The target's keywords are those of `count`.

    A metric that cannot be had gets a row with an `error`, and the others go on. If no event at
    all can be opened, the call raises.
    """
    check_by(by)
    context, handle = choose(context), c_void_p()
    options = target_options(thread, process, commands, cpus, cgroup, children)
    whole_machine = options.target == _c.PMK_TARGET_CPUS and options.cpus is None
    scope = _SCOPES.get(by, Scope.THREAD) if whole_machine else Scope.THREAD
    compiled = MetricSet(
        metrics,
        constants=constants,
        scope=scope,
        thresholds=thresholds,
        levels=levels,
        context=context,
    )
    call(lib.pmk_metrics_open, compiled._handle, byref(options), byref(handle))
    names = [event.name for event in compiled.events if event.pass_number is not None]
    counters = Counters(context, handle, names)
    if by is not None:
        counters._group(by)
    return Measurement(compiled, counters, by)
