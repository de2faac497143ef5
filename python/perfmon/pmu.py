"""The PMUs and their events."""

from __future__ import annotations

import contextlib
from os import cpu_count

from . import _calls
from ._constants import PFM_OS_PERF_EVENT_EXT, PFM_PMU_MAX
from ._structs import pfm_event_attr_info_t, pfm_event_info_t


class Event:
    def __init__(self, info: pfm_event_info_t) -> None:
        self.info = info

    def attrs(self) -> list[pfm_event_attr_info_t]:
        """Its unit masks, then its modifiers."""
        get, index = _calls.pfm_get_event_attr_info, self.info.idx
        return [get(index, n, System.os)[1] for n in range(self.info.nattrs)]

    def __repr__(self) -> str:
        return f"<Event {self.info.name}>"


class PMU:
    def __init__(self, id: int) -> None:
        self.info = _calls.pfm_get_pmu_info(id)[1]

    def events(self) -> list[Event]:
        found, index = [], self.info.first_event
        while index != -1:
            found.append(Event(_calls.pfm_get_event_info(index, System.os)[1]))
            index = _calls.pfm_get_event_next(index)
        return found

    def __repr__(self) -> str:
        return f"<PMU {self.info.name}>"


class System:
    """`ncpus` is the number of CPUs online, and `pmus` every PMU, present or not."""

    os: int = PFM_OS_PERF_EVENT_EXT
    """The interface whose events and modifiers are listed."""

    def __init__(self) -> None:
        self.ncpus = cpu_count() or 1
        self.pmus: list[PMU] = []
        for id in range(PFM_PMU_MAX):
            with contextlib.suppress(_calls.Error):
                self.pmus.append(PMU(id))

    def __repr__(self) -> str:
        return f"<System with {self.ncpus} CPUs and {len(self.pmus)} PMUs>"
