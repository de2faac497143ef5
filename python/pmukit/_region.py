"""Named regions of a program. `pmukit stat --regions` or the environment says what to count."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from . import _c
from ._c import lib
from ._errors import call

_F = TypeVar("_F", bound=Callable[..., Any])


class Region:
    """A name for a `with` block or, as a decorator, for each call of a function.

    It holds no state, so threads may share it, and it may be entered again inside itself.
    """

    def __init__(self, name: str) -> None:
        self.name, self._string = name, _c.string(name)
        if not 0 < len(self._string) <= _c.PMK_MAX_REGION_NAME:
            raise ValueError(f"a region's name has 1 to {_c.PMK_MAX_REGION_NAME} bytes")

    # A failure to count must not stop the program. It becomes a note in the report.
    def __enter__(self) -> None:
        lib.pmk_region_begin(self._string)

    def __exit__(self, *exception: object) -> None:
        lib.pmk_region_end(self._string)

    def __call__(self, function: _F) -> _F:
        if isinstance(function, (staticmethod, classmethod)):
            return cast(_F, type(function)(self(function.__func__)))
        kinds = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
        if any(is_kind(function) for is_kind in kinds):
            raise TypeError(
                "a generator or coroutine does its work after the call has returned; "
                "put a `with` block round the code that drives it"
            )

        @functools.wraps(function)
        def inside_region(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(_F, inside_region)


@overload
def region(name: str, /) -> Region: ...
@overload
def region(function: _F, /) -> _F: ...
def region(name: str | Callable[..., Any], /) -> Any:
    """`with region("solve"):`, `@region("solve")`, or `@region` for the function's own name."""
    function: Any = getattr(name, "__func__", name)
    if not callable(function):
        return Region(function)
    if not hasattr(function, "__qualname__"):
        raise TypeError(f'{function!r} has no name of its own; use region("name")')
    return Region(function.__qualname__)(cast(Callable[..., Any], name))


def write_regions() -> None:
    """Writes this process's regions now. Call it before `os._exit()`, which would lose them."""
    call(lib.pmk_regions_write)
