"""Results that are computed on first use."""

import threading
from collections.abc import Callable
from copy import copy
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

_under_way: WeakValueDictionary[tuple[int, str], Any] = WeakValueDictionary()
_guard = threading.Lock()


class computed(Generic[T]):
    """A cached property that threads compute once for each object.

    `functools.cached_property` makes all objects of a class wait for each other in Python 3.11, and so one visitor
    for another's survey. From 3.12 it lets two threads do the same long work.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        with _guard:
            lock = _under_way.setdefault((id(instance), self.name), threading.RLock())
        with lock:
            if self.name not in vars(instance):
                vars(instance)[self.name] = self.compute(instance)
            return vars(instance)[self.name]


def relabelled(result: T, **fields: Any) -> T:
    """A copy with other fields that keeps what has been computed, so none of that may depend on the change."""
    twin = copy(result)
    vars(twin).update(fields)
    return twin
