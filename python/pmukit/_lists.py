"""Lists of events, as `count` and `plan` take them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from ctypes import byref, c_void_p
from typing import NamedTuple, Union

from . import _c
from ._c import lib
from ._errors import call

Events = Union[str, Iterable[Union[str, Sequence[str]]]]
"""A string as `pmukit stat -e` takes it, such as "a,{b,c}:u" or "@FILE", or a list of such strings.
A list or tuple inside the list is a group, which counts together."""


class Item(NamedTuple):
    text: str
    group: int
    """0 for none."""
    label: str | None
    """From perf's term name=LABEL."""


def _parse(text: str) -> list[Item]:
    handle, raw = c_void_p(), _c.pmk_event_list_item()
    call(lib.pmk_event_list_new, byref(handle))
    try:
        string = _c.string(text)
        call(lib.pmk_event_list_add, handle, string, text=None if text[:1] == "@" else text)
        items: list[Item] = []
        while not lib.pmk_event_list_get(handle, len(items), byref(raw)):
            items.append(Item(os.fsdecode(raw.event), raw.group, _c.optional_text(raw.label)))
        return items
    finally:
        lib.pmk_event_list_free(handle)


def flatten(events: Events) -> list[Item]:
    """Each event, with its groups numbered across the whole list."""
    flat: list[Item] = []
    for entry in [events] if isinstance(events, str) else events:
        # No earlier group has a number above the count of the earlier events.
        base = len(flat)
        if isinstance(entry, Sequence) and not isinstance(entry, str):
            flat += [item._replace(group=base + 1) for text in entry for item in _parse(text)]
        else:
            flat += [
                item._replace(group=item.group and base + item.group) for item in _parse(entry)
            ]
    return flat
