"""CPU performance counters and metrics, by name: list, encode, plan, count and sample.

    import pmukit

    pmukit.encode("L2_RQSTS.MISS:u", pmu="skl").codes
    with pmukit.count(["task-clock", "page-faults"]) as counters:
        work()
    counters["page-faults"].count
    with pmukit.measure("ipc") as measurement:
        work()
    measurement["ipc"].value

The functions work on this machine. `pmu=` takes one model for the machine's instead, and
`context=` a Context, which can stand for any CPU or recorded machine.
"""

from . import _c
from ._catalog import Event, Modifier, Pmu, Umask, event, events, pmu, pmus
from ._context import Context, Host, Obstacle, host
from ._count import Counters, count
from ._decode import Decoding, decode
from ._encode import Encoding, Field, Perf, encode, encode_all
from ._enums import (
    EventFlag,
    HostFlag,
    Level,
    MetricFlag,
    PerfFlag,
    PmuFlag,
    PmuKind,
    RecordKind,
    Scope,
    ValueFlag,
    ValueState,
    Wakeup,
)
from ._errors import Error, EventError, NoFitError, NotPermittedError, UnsupportedError
from ._lists import Events
from ._measure import Measurement, measure
from ._metrics import Metric, MetricEvent, MetricSet, MetricValue, metrics
from ._plan import Placement, Plan, Register, plan
from ._region import Region, region, write_regions
from ._sample import Record, Sampler, sample
from ._values import Value

__version__ = _c.text(_c.lib.pmk_version())

# fmt: off
__all__ = [
    "Context", "Counters", "Decoding", "Encoding", "Error", "Event", "EventError", "EventFlag",
    "Events", "Field", "Host", "HostFlag", "Level", "Measurement", "Metric", "MetricEvent",
    "MetricFlag", "MetricSet", "MetricValue", "Modifier", "NoFitError", "NotPermittedError",
    "Obstacle", "Perf", "PerfFlag", "Placement", "Plan", "Pmu", "PmuFlag", "PmuKind", "Record",
    "RecordKind", "Region", "Register", "Sampler", "Scope", "Umask", "UnsupportedError", "Value",
    "ValueFlag", "ValueState", "Wakeup", "count", "decode", "encode", "encode_all", "event",
    "events", "host", "measure", "metrics", "plan", "pmu", "pmus", "region", "sample",
    "write_regions",
]
# fmt: on

# So that tracebacks and pickles say pmukit.EventError.
for _class in (Error, EventError, NoFitError, NotPermittedError, UnsupportedError):
    _class.__module__ = __name__
