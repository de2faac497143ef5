"""Metrics: formulas that turn counts into answers. Nothing here needs a kernel."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref, c_double, c_int, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Union

from . import _c
from ._c import lib
from ._catalog import pmu_name
from ._context import Context, choose
from ._encode import level_mask
from ._enums import Level, MetricFlag, Scope
from ._errors import call, check, from_c
from ._locks import Lock
from ._values import Value

MetricNames = Union[str, Iterable[str]]
"""A string as `pmukit stat -M` takes it, or a list of such: metrics, groups or `NAME = FORMULA`."""


@dataclass(frozen=True)
class Metric:
    """A metric's definition."""

    name: str
    pmu: str
    formula: str
    scale: float
    """The formula's value times this is the metric's, in `unit`."""
    unit: str
    description: str
    groups: tuple[str, ...]
    level: int
    """In the top-down tree, from 1; 0 if it is no node of it."""
    parent: str | None
    threshold: str | None
    sample: tuple[str, ...]
    """The events to sample next."""
    scope: Scope
    """The least that its counts must cover."""
    flags: MetricFlag
    source: str | None
    note: str | None
    advice: str | None


@dataclass(frozen=True)
class MetricEvent:
    """An event that a set of metrics needs. It is listed once for each pass that needs it."""

    name: str
    unit: str
    """Of the amount that the set expects."""
    pass_number: int | None
    """None if there is no plan, or it is not to be counted."""
    group: int


@dataclass(frozen=True)
class MetricValue:
    """One row of results. A list of them goes straight into `pandas.DataFrame`."""

    metric: str
    pmu: str
    value: float | None
    unit: str
    flagged: bool | None
    """Whether it is past its threshold. None if it has none, or no value."""
    counted_percent: float | None
    """The least share of the time that any of its events was counted."""
    error: str | None
    """Why there is no value."""
    part: str | None = None
    default_latency: bool = False
    """It rests on the vendor's typical retire latency, not on a measured one."""


def _metric_from_c(context: Context, raw: _c.pmk_metric_info) -> Metric:
    optional = "parent threshold source note advice".split()
    parent, threshold, source, note, advice = (_c.optional_text(getattr(raw, n)) for n in optional)
    return Metric(
        name=_c.text(raw.name),
        pmu=pmu_name(context, raw.pmu),
        formula=_c.text(raw.formula),
        scale=raw.scale,
        unit=_c.text(raw.unit),
        description=_c.text(raw.description),
        groups=tuple(filter(None, _c.text(raw.groups).split(","))),
        level=raw.level,
        parent=parent,
        threshold=threshold,
        sample=tuple(_c.text(raw.sample or b"").split()),
        scope=Scope(raw.scope),
        flags=MetricFlag(raw.flags),
        source=source,
        note=note,
        advice=advice,
    )


def metrics(*, pmu: str | None = None, context: Context | None = None) -> list[Metric]:
    """The machine's metrics. A hybrid CPU has a set for each core type."""
    context, cursor, raw = choose(context, pmu), c_uint64(), _c.pmk_metric_info()
    found = []
    while not lib.pmk_metric_next(context._handle, byref(cursor), byref(raw)):
        found.append(_metric_from_c(context, raw))
    return found


def _free(handle: c_void_p, context: Context) -> None:
    """Takes the context only to keep it alive until now."""
    lib.pmk_metrics_free(handle)


def _amount(count: float | Value | None) -> tuple[float, float]:
    """A count in its own unit or NaN, and the percentage of the time that it was counted."""
    if not isinstance(count, Value):
        return math.nan if count is None else float(count), 100
    if count.count is None:
        return math.nan, 0
    share = count.running_ns / count.enabled_ns if count.enabled_ns else 1
    return count.count * count.scale, 100 * share


class MetricSet:
    """Compiled metrics, which say what to count and evaluate the counts. Threads may share it.

    `constants` overrule the machine's, such as `tsc_hz`. `scope` is what the counts will cover.
    `plan=False` is for counts that exist already: each event is listed once, in no pass.
    `thresholds=False` flags nothing, and so saves the events that only thresholds need.
    """

    metrics: tuple[Metric, ...]
    events: tuple[MetricEvent, ...]
    pass_count: int
    constants: dict[str, float | None]

    def __init__(
        self,
        metrics: MetricNames,
        *,
        constants: Mapping[str, float] | None = None,
        scope: Scope = Scope.UNKNOWN,
        plan: bool = True,
        thresholds: bool = True,
        levels: Level | None = None,
        pmu: str | None = None,
        context: Context | None = None,
    ) -> None:
        self._context, self._handle, self._lock = choose(context, pmu), c_void_p(), Lock()
        text = metrics if isinstance(metrics, str) else "\n".join(metrics)
        given = [_c.pmk_constant(_c.string(k), v) for k, v in (constants or {}).items()]
        options = _c.pmk_metrics_options(
            constants=(_c.pmk_constant * len(given))(*given),
            constant_count=len(given),
            scope=Scope(scope),
            levels=level_mask(levels),
            flags=(0 if plan else _c.PMK_METRICS_NO_PLAN)
            | (0 if thresholds else _c.PMK_METRICS_NO_THRESHOLDS),
        )
        request = self._context._handle, _c.string(text), byref(options)
        call(lib.pmk_metrics_new, *request, byref(self._handle), text=text)
        weakref.finalize(self, _free, self._handle, self._context).atexit = False
        self._describe()

    def _describe(self) -> None:
        info = _c.pmk_metrics_info()
        check(lib.pmk_metrics_get(self._handle, byref(info)))
        self.metrics = tuple(map(self._metric, range(info.metric_count)))
        self.events = tuple(map(self._event, range(info.event_count)))
        self.pass_count = info.pass_count
        pairs = ((_c.text(it.name), it.value) for it in info.constants[: info.constant_count])
        self.constants = {name: None if math.isnan(value) else value for name, value in pairs}

    def _metric(self, number: int) -> Metric:
        raw = _c.pmk_metric_info()
        check(lib.pmk_metrics_metric(self._handle, number, byref(raw)))
        return _metric_from_c(self._context, raw)

    def _event(self, number: int) -> MetricEvent:
        raw = _c.pmk_metric_event()
        check(lib.pmk_metrics_event(self._handle, number, byref(raw)))
        pass_number = None if getattr(raw, "pass") < 0 else getattr(raw, "pass")
        return MetricEvent(_c.text(raw.name), _c.text(raw.unit), pass_number, raw.group)

    def _match(self, counts: Mapping[str, float | Value | None]) -> list[float | Value | None]:
        names, sources = list(counts), (c_int * len(self.events))()
        with self._lock():
            call(lib.pmk_metrics_match, self._handle, _c.strings(names), len(names), sources)
        return [None if source < 0 else counts[names[source]] for source in sources]

    def _why(self, number: int, raw: _c.pmk_metric_value, counts: Sequence[object]) -> str | None:
        error = _c.pmk_error()
        if not lib.pmk_metrics_explain(self._handle, number, byref(raw), byref(error)):
            return None
        cause = counts[raw.cause] if raw.state == _c.PMK_METRIC_NO_COUNT else None
        return str(cause.error if isinstance(cause, Value) and cause.error else from_c(error))

    def _row(self, number: int, raw: _c.pmk_metric_value, error: str | None) -> MetricValue:
        metric = self.metrics[number]
        return MetricValue(
            metric=metric.name,
            pmu=metric.pmu,
            value=None if error else raw.value,
            unit=metric.unit,
            flagged=None if raw.flagged < 0 else bool(raw.flagged),
            counted_percent=None if error else raw.counted_percent,
            error=error,
            default_latency=bool(raw.flags & _c.PMK_METRIC_VALUE_DEFAULT_LATENCY),
        )

    def evaluate(
        self, counts: Mapping[str, float | Value | None] | Iterable[float | Value | None]
    ) -> list[MetricValue]:
        """One row for each metric.

        `counts` maps events, in any spelling, to their amounts; or it has one amount for each of
        `events`. An amount is a number in the event's unit, a Value, or None if there is none.
        """
        given = self._match(counts) if isinstance(counts, Mapping) else list(counts)
        if len(given) != len(self.events):
            raise ValueError(f"the set has {len(self.events)} events, not {len(given)}")
        amounts, percents = (c_double * len(given))(), (c_double * len(given))()
        for number, count in enumerate(given):
            amounts[number], percents[number] = _amount(count)
        raws = (_c.pmk_metric_value * len(self.metrics))()
        with self._lock():
            check(lib.pmk_metrics_evaluate(self._handle, amounts, percents, raws, len(raws)))
            return [self._row(n, raw, self._why(n, raw, given)) for n, raw in enumerate(raws)]

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a MetricSet cannot be copied or pickled; its rows can")
