"""Whose events are counted: the keywords that `count`, `measure` and `sample` share."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Union

from . import _c

Cpus = Union[str, Iterable[int]]
Cgroups = Union[str, "os.PathLike[str]", Iterable[Union[str, "os.PathLike[str]"]]]


def _set_cpus(options: _c.pmk_count_options, cpus: Cpus) -> None:
    listed = cpus if isinstance(cpus, str) else ",".join(map(str, cpus))
    if not listed:
        raise ValueError("`cpus` is empty")
    options.target = _c.PMK_TARGET_CPUS
    options.cpus = None if listed == "all" else _c.string(listed)


def _set_cgroups(options: _c.pmk_count_options, cgroups: Cgroups) -> None:
    each = [cgroups] if isinstance(cgroups, (str, os.PathLike)) else list(cgroups)
    if not each:
        raise ValueError("`cgroup` is empty")
    options.target = _c.PMK_TARGET_CGROUP
    options.cgroups, options.cgroup_count = _c.strings([os.fspath(it) for it in each]), len(each)


def target_options(
    thread: int | None,
    process: int | None,
    commands: bool,
    cpus: Cpus | None,
    cgroup: Cgroups | None,
    children: bool,
) -> _c.pmk_count_options:
    options = _c.pmk_count_options(flags=_c.PMK_COUNT_CHILDREN if children else 0)
    if cpus is not None:
        _set_cpus(options, cpus)
    if cgroup is not None:
        _set_cgroups(options, cgroup)
    if sum([thread is not None, process is not None, commands, options.target != 0]) > 1:
        raise TypeError("give one of `thread`, `process`, `commands`, and `cpus` or `cgroup`")
    if process is not None:
        options.target = _c.PMK_TARGET_PROCESS
    if commands:
        options.target = _c.PMK_TARGET_COMMAND
    options.pid = _c.number(thread or process or 0, "an id", high=2**31 - 1)
    return options
