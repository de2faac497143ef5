"""Exceptions that carry the library's message, hint and span."""

from __future__ import annotations

import os
from ctypes import byref
from typing import Any

from . import _c


class Error(Exception):
    """A refusal by the library."""

    code: str
    """The cause, as the command's JSON names it, such as "unknown-event"."""
    message: str
    hint: str = ""
    """The way out, if there is one."""
    text: str | None = None
    """The event string or name at fault."""
    span: tuple[int, int] | None = None
    """The start and end of the characters of `text` that are to blame."""
    errno: int | None = None

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.message, self.code = message, code

    def __str__(self) -> str:
        if self.text is None or self.span is None or len(self.text) > 200:
            return f"{self.message}; {self.hint}" if self.hint else self.message
        start, end = self.span
        shown = [ascii(part)[1:-1] for part in self.text]
        carets = " " * len("".join(shown[:start])) + "^" * len("".join(shown[start:end]))
        return f"{self.message}\n  {''.join(shown)}\n  {carets} {self.hint}".rstrip()


class EventError(Error, ValueError):
    """A string names no event, metric or PMU, or one that cannot be encoded as written."""


class NoFitError(Error):
    """The events do not fit on the counters."""

    conflict: tuple[str, ...] = ()
    """From `plan`: a smallest set of events that do not fit together."""


class NotPermittedError(Error):
    """This user may not count it."""


class UnsupportedError(Error):
    """This system or PMU cannot do it."""


_CLASSES: dict[int, type[Error]] = {
    **dict.fromkeys(range(_c.PMK_ERR_SYNTAX, _c.PMK_ERR_NEEDS_MODIFIER + 1), EventError),
    _c.PMK_ERR_UNKNOWN_METRIC: EventError,
    _c.PMK_ERR_NO_FIT: NoFitError,
    _c.PMK_ERR_PERMISSION: NotPermittedError,
    _c.PMK_ERR_UNSUPPORTED: UnsupportedError,
}


def from_status(status: int, message: str) -> Error:
    return _CLASSES.get(status, Error)(message, _c.text(_c.lib.pmk_status_name(status)))


def from_c(raw: _c.pmk_error, text: str | None = None) -> Error:
    error = from_status(raw.code, _c.text(raw.message))
    error.hint, error.text, error.errno = _c.text(raw.hint), text, raw.system_error or None
    if text is not None and raw.length:
        # The library counts bytes. A character is to blame if any of its bytes is.
        owners = [
            n for n, part in enumerate(text[: raw.start + raw.length]) for _ in os.fsencode(part)
        ]
        blamed = owners[raw.start : raw.start + raw.length]
        error.span = (blamed[0], blamed[-1] + 1) if blamed else None
    return error


def call(function: Any, *arguments: Any, text: str | None = None) -> None:
    """Calls a function whose last argument is a pmk_error, and raises that if it fails."""
    raw = _c.pmk_error()
    if function(*arguments, byref(raw)):
        raise from_c(raw, text)


def check(status: int) -> None:
    """For the functions that only a bad index can fail."""
    if status:
        raise from_status(status, "the library refused an argument")
