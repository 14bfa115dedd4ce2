"""Lets whoever started long work watch it and cancel it, without a callback in every signature."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """The watcher asked for the work to stop."""


@dataclass
class Progress:
    done: float = 0.0
    span: float = 1.0  # the share of the whole that the innermost running step stands for
    cancelled: bool = False
    give_way: Callable[[], None] | None = None  # may pause work that nobody is waiting for


_watcher: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def watched_by(progress: Progress | None) -> Iterator[None]:
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    progress = _watcher.get()
    if progress and (give_way := progress.give_way):
        give_way()
    if progress and progress.cancelled:
        raise Cancelled


def tracked(steps: Sequence[T]) -> Iterator[T]:
    """Yield the steps, advancing the watcher. Nested loops subdivide their parent's step."""
    progress = _watcher.get() or Progress()
    start, span = progress.done, progress.span
    for count, step in enumerate(steps):
        checkpoint()
        progress.done, progress.span = start + span * count / len(steps), span / len(steps)
        yield step
    progress.done, progress.span = start + span, 0.0
