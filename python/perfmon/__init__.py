"""libpfm4's Python interface, on pmukit's engine. New programs are better served by `pmukit`."""

# ruff: noqa: F403
from ._calls import pfm_initialize as pfm_initialize
from .perfmon_int import *
from .pmu import PMU as PMU
from .pmu import Event as Event
from .pmu import System as System
from .session import PerThreadSession as PerThreadSession
from .session import Session as Session
from .session import SystemWideSession as SystemWideSession

pfm_initialize()
