"""CPU performance counters, by name: list, encode, decode, plan and count.

    import pmukit

    pmukit.encode("L2_RQSTS.MISS:u", pmu="skl").codes
    with pmukit.count(["task-clock", "page-faults"]) as counters:
        work()
    counters["page-faults"].count

The functions work on this machine. `pmu=` takes one model for the machine's instead, and
`context=` a Context, which can stand for any CPU or recorded machine.
"""

from . import _c
from ._catalog import Event, Modifier, Pmu, Umask, event, events, pmu, pmus
from ._context import Context, Host, Obstacle, host
from ._count import Counters, Value, count
from ._decode import Decoding, decode
from ._encode import Encoding, Events, Field, Perf, encode, encode_all
from ._enums import EventFlag, HostFlag, Level, PerfFlag, PmuFlag, PmuKind, ValueFlag, ValueState
from ._errors import Error, EventError, NoFitError, NotPermittedError, UnsupportedError
from ._plan import Placement, Plan, Register, plan

__version__ = _c.text(_c.lib.pmk_version())

# fmt: off
__all__ = [
    "Context", "Counters", "Decoding", "Encoding", "Error", "Event", "EventError", "EventFlag",
    "Events", "Field", "Host", "HostFlag", "Level", "Modifier", "NoFitError", "NotPermittedError",
    "Obstacle", "Perf", "PerfFlag", "Placement", "Plan", "Pmu", "PmuFlag", "PmuKind", "Register",
    "Umask", "UnsupportedError", "Value", "ValueFlag", "ValueState",
    "count", "decode", "encode", "encode_all", "event", "events", "host", "plan", "pmu", "pmus",
]
# fmt: on

# So that tracebacks and pickles say pmukit.EventError.
for _class in (Error, EventError, NoFitError, NotPermittedError, UnsupportedError):
    _class.__module__ = __name__
