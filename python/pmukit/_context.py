"""A context, and what it knows about its machine."""

from __future__ import annotations

import functools
import itertools
import os
import weakref
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import Any

from . import _c
from ._c import lib
from ._enums import HostFlag
from ._errors import call, check


class Context:
    """The event data joined with one machine. Threads may share it.

    `pmu`, `cpuid` and `host` are the command's --pmu, --cpuid and --host. With none of them it is
    this machine, or the one that PMUKIT_CPUID or PMUKIT_HOST names. `environment=False` reads no
    variable, and `packs=False` no imported pack.

    A copy is the same object. Unpickling opens a new context with the same arguments.
    """

    def __init__(
        self,
        *,
        pmu: str | None = None,
        cpuid: str | None = None,
        host: str | os.PathLike[str] | None = None,
        environment: bool = True,
        packs: bool = True,
    ) -> None:
        folder = None if host is None else os.path.abspath(host)
        self._arguments: dict[str, Any] = dict(
            pmu=pmu, cpuid=cpuid, host=folder, environment=environment, packs=packs
        )
        options = _c.pmk_context_options(
            pmu=None if pmu is None else _c.string(pmu),
            cpuid=None if cpuid is None else _c.string(cpuid),
            host=None if host is None else _c.string(os.fspath(host)),
            flags=(0 if environment else _c.PMK_CONTEXT_NO_ENVIRONMENT)
            | (0 if packs else _c.PMK_CONTEXT_NO_PACKS),
        )
        self._handle = c_void_p()
        given = [name for name in (pmu, cpuid) if name is not None]
        blamed = given[0] if len(given) == 1 and host is None else None
        call(lib.pmk_context_new, byref(options), byref(self._handle), text=blamed)
        # There is no close(): whatever points into the context keeps it alive.
        weakref.finalize(self, lib.pmk_context_free, self._handle).atexit = False

    def __copy__(self) -> Context:
        return self

    def __deepcopy__(self, memo: object) -> Context:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Context, **self._arguments), ()

    @property
    def warnings(self) -> list[str]:
        """What the user should know though nothing failed, such as a CPU newer than the data."""
        texts = (lib.pmk_context_warning(self._handle, n) for n in itertools.count())
        return [_c.text(text) for text in itertools.takewhile(bool, texts)]

    def scan_kernel(self, *, tracepoints: bool = True) -> None:
        """Adds the PMUs of sysfs, and the tracepoints, to what can be walked."""
        what = _c.PMK_SCAN_PMUS | (_c.PMK_SCAN_TRACEPOINTS if tracepoints else 0)
        call(lib.pmk_kernel_scan, self._handle, what)


@functools.lru_cache(maxsize=32)
def _shared(pmu: str | None) -> Context:
    return Context(pmu=pmu)


def choose(context: Context | None, pmu: str | None = None) -> Context:
    """The context that a function's `context` and `pmu` arguments stand for."""
    if context is not None and pmu is not None:
        raise TypeError("give `pmu` or `context`, not both; Context() takes `pmu` too")
    return _shared(pmu) if context is None else context


@dataclass(frozen=True)
class Obstacle:
    """Something that keeps this user from counting some events."""

    name: str
    message: str
    hint: str


@dataclass(frozen=True)
class Host:
    """A machine. A number that it does not give is None, and such a string is empty."""

    cpuid: str
    cpu_name: str
    kernel: str
    online_cpus: str
    cpu_count: int | None
    paranoid: int | None
    counters: int | None
    fixed_counters: int | None
    smt: bool | None
    nmi_watchdog: bool | None
    flags: HostFlag
    obstacles: tuple[Obstacle, ...]


def host(*, context: Context | None = None) -> Host:
    """What the machine is, and what stands between this user and counting."""

    def known(value: int) -> int | None:
        return None if value == _c.PMK_HOST_UNKNOWN else value

    context = choose(context)
    info, raw = _c.pmk_host_info(), _c.pmk_obstacle()
    check(lib.pmk_host_get(context._handle, byref(info)))
    obstacles: list[Obstacle] = []
    while not lib.pmk_obstacle_get(context._handle, len(obstacles), byref(raw)):
        obstacles.append(Obstacle(_c.text(raw.name), _c.text(raw.message), _c.text(raw.hint)))
    return Host(
        cpuid=_c.text(info.cpuid),
        cpu_name=_c.text(info.cpu_name),
        kernel=_c.text(info.kernel),
        online_cpus=_c.text(info.online_cpus),
        cpu_count=known(info.cpu_count),
        paranoid=known(info.paranoid),
        counters=known(info.counters),
        fixed_counters=known(info.fixed_counters),
        smt=None if known(info.smt) is None else bool(info.smt),
        nmi_watchdog=None if known(info.nmi_watchdog) is None else bool(info.nmi_watchdog),
        flags=HostFlag(info.flags),
        obstacles=tuple(obstacles),
    )
