"""Locks that a forked child finds free, whichever of its parent's threads held them."""

from __future__ import annotations

import os
import threading
import weakref


class Lock:
    """A reentrant lock, to use as `with lock():`."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _all.add(self)

    def __call__(self) -> threading.RLock:
        """A block keeps the lock that it took, even if its own thread forks inside it."""
        return self._lock


def _renew_all() -> None:
    for lock in list(_all):
        lock._lock = threading.RLock()


_all: weakref.WeakSet[Lock] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_all)
