"""Counts by CPU, core, die, socket, node, thread or cgroup."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import Literal, NamedTuple, get_args

from . import _c
from ._c import lib
from ._context import Context

By = Literal["cpu", "core", "die", "socket", "node", "thread", "cgroup"]
"""What to break a count down by."""

_LABELS = {
    "core": ("S{}-D{}-C{}", "package die core"),
    "die": ("S{}-D{}", "package die"),
    "socket": ("S{}", "package"),
    "node": ("N{}", "node"),
}


class Part(NamedTuple):
    """The smallest share of a target that is counted by itself. What it lacks is None."""

    cpu: int | None
    thread: str | None
    cgroup: str | None


def parts_of(handle: c_void_p) -> list[Part]:
    raw = _c.pmk_part_info()
    parts: list[Part] = []
    while not lib.pmk_part_get(handle, len(parts), byref(raw)):
        thread = None if raw.thread < 0 else f"{_c.text(raw.thread_name)}-{raw.thread}"
        parts.append(Part(None if raw.cpu < 0 else raw.cpu, thread, _c.optional_text(raw.cgroup)))
    return parts


def _place(context: Context, cpu: int, by: str) -> str:
    if by == "cpu":
        return f"CPU{cpu}"
    info = _c.pmk_cpu_info()
    form, names = _LABELS[by]
    failed = lib.pmk_cpu_get(context._handle, cpu, byref(info)) or info.cpu != cpu
    numbers = [getattr(info, name) for name in names.split()]
    if failed or _c.PMK_HOST_UNKNOWN in numbers:
        raise ValueError(f"the machine does not say which {by} CPU {cpu} belongs to")
    return form.format(*numbers)


def check_by(by: By | None) -> None:
    if by is not None and by not in get_args(By):
        raise ValueError(f"`by` takes one of {', '.join(get_args(By))}, not {by!r}")


def group_parts(context: Context, parts: Sequence[Part], by: By) -> dict[str | None, list[int]]:
    """The numbers of the parts under each label. Those that have no such label are under None."""
    groups: dict[str | None, list[int]] = {}
    for number, part in enumerate(parts):
        if by in ("thread", "cgroup"):
            label = part.thread if by == "thread" else part.cgroup
        else:
            label = None if part.cpu is None else _place(context, part.cpu, by)
        groups.setdefault(label, []).append(number)
    if set(groups) <= {None}:
        needed = {"thread": "`process` or `thread`", "cgroup": "`cgroup`"}.get(by, "`cpus`")
        raise ValueError(f"counting by {by} needs {needed} as the target")
    return groups


def add_up(values: Sequence[_c.pmk_value]) -> _c.pmk_value:
    total = _c.pmk_value.from_buffer_copy(values[0])
    for value in values[1:]:
        lib.pmk_value_add(byref(total), byref(value))
    return total
