"""libpfm4's functions. What C returns through a pointer comes back after the status."""

from __future__ import annotations

import ctypes
import os
from ctypes import byref

import pmukit
from pmukit import _c
from pmukit._c import lib

from ._structs import perf_event_attr, pfm_event_attr_info_t, pfm_event_info_t, pfm_pmu_info_t

SIGNATURES = {
    "pfm_initialize": "i:",
    "pfm_terminate": "v:",
    "pfm_get_version": "i:",
    "pfm_strerror": "s:i",
    "pfm_get_pmu_info": "i:ip",
    "pfm_find_event": "i:s",
    "pfm_get_event_next": "i:i",
    "pfm_get_event_info": "i:iip",
    "pfm_get_event_attr_info": "i:iiip",
    "pfm_get_perf_event_encoding": "i:sippp",
    "perfmon_event_open": "i:piiiz",
}
_c.declare(SIGNATURES)


class libpfmError(Exception):
    """A call failed. `args` holds its PFM_ERR_* status and that status's text."""


Error = libpfmError


def _checked(status: int, event: str | None = None) -> int:
    if status >= 0:
        return status
    cause = None
    try:
        if event is not None:
            pmukit.encode(event)
    except pmukit.Error as error:
        cause = error  # it says which part is wrong, which a status cannot
    raise libpfmError(status, pfm_strerror(status)) from cause


def _int(value: int) -> int:
    return _c.number(value, "the argument", -(2**31), 2**31 - 1)


def pfm_initialize() -> int:
    """Importing the module has already called this."""
    return _checked(lib.pfm_initialize())


def pfm_terminate() -> None:
    """Other calls fail from now on, until the next `pfm_initialize()`."""
    lib.pfm_terminate()


def pfm_get_version() -> int:
    return int(lib.pfm_get_version())


def pfm_strerror(code: int) -> str:
    return _c.text(lib.pfm_strerror(_int(code)))


def pfm_get_pmu_info(pmu: int) -> tuple[int, pfm_pmu_info_t]:
    info = pfm_pmu_info_t(size=ctypes.sizeof(pfm_pmu_info_t))
    return _checked(lib.pfm_get_pmu_info(_int(pmu), byref(info))), info


def pfm_find_event(name: str) -> int:
    """The event's index, or a PFM_ERR_* status."""
    return int(lib.pfm_find_event(_c.string(name)))


def pfm_get_event_next(index: int) -> int:
    """The index of the PMU's next event, or -1."""
    return int(lib.pfm_get_event_next(_int(index)))


def pfm_get_event_info(index: int, os: int) -> tuple[int, pfm_event_info_t]:
    info = pfm_event_info_t(size=ctypes.sizeof(pfm_event_info_t))
    return _checked(lib.pfm_get_event_info(_int(index), _int(os), byref(info))), info


def pfm_get_event_attr_info(index: int, n: int, os: int) -> tuple[int, pfm_event_attr_info_t]:
    info = pfm_event_attr_info_t(size=ctypes.sizeof(pfm_event_attr_info_t))
    return _checked(lib.pfm_get_event_attr_info(_int(index), _int(n), _int(os), byref(info))), info


def pfm_get_perf_event_encoding(
    name: str, plm: int, fstr: None = None, idx: None = None
) -> tuple[int, perf_event_attr]:
    attr = perf_event_attr()
    status = lib.pfm_get_perf_event_encoding(_c.string(name), _int(plm), byref(attr), None, None)
    return _checked(status, name), attr


def perf_event_open(attr: perf_event_attr, pid: int, cpu: int, group_fd: int, flags: int) -> int:
    """The system call. Returns a descriptor, or raises OSError."""
    if not isinstance(attr, perf_event_attr) or attr.size > ctypes.sizeof(attr):
        raise TypeError("`attr` must be a perf_event_attr, with no more than its own `size`")
    descriptor: int = lib.perfmon_event_open(byref(attr), *map(_int, (pid, cpu, group_fd, flags)))
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
