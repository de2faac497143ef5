"""Results that ask their context for details only when these are wanted, and yet can be pickled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class looked_up(Generic[_T]):
    """A property that gives way to a value stored in the object, as an unpickled one has."""

    def __init__(self, function: Callable[[Any], _T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _T:
        return self if instance is None else self._function(instance)  # type: ignore[return-value]


class LooksUp:
    """A pickle or a copy holds all the details, and no context: it may go to another machine."""

    def __getstate__(self) -> dict[str, Any]:
        names = [name for name, it in vars(type(self)).items() if isinstance(it, looked_up)]
        details = {name: getattr(self, name) for name in names}
        return {**vars(self), **details, "_context": None, "_raw": b""}
