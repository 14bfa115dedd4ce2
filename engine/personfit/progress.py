"""Lets whoever started long work watch it and cancel it, without a callback in every signature."""

import time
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
    pause: Callable[[], float] | None = None  # for work that nobody is waiting for: how long it should rest now


_watcher: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def watched_by(progress: Progress | None) -> Iterator[None]:
    """A context whose work reports to this progress."""
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    progress = _watcher.get()
    if progress and (pause := progress.pause):
        time.sleep(pause())
    if progress and progress.cancelled:
        raise Cancelled


def tracked(steps: Sequence[T]) -> Iterator[T]:
    """Yield the steps, advancing the watcher. Nested loops subdivide their parent's step."""
    progress = _watcher.get() or Progress()
    start = progress.done
    span = progress.span
    for count, step in enumerate(steps):
        checkpoint()
        progress.done = start + span * count / len(steps)
        progress.span = span / len(steps)
        yield step
    progress.done = start + span
    progress.span = 0.0


@contextmanager
def taking(share: float) -> Iterator[None]:
    """The block stands for this share of the work that is left."""
    progress = _watcher.get() or Progress()
    start = progress.done
    span = progress.span
    progress.span = span * share
    yield
    progress.done = start + span * share
    progress.span = span * (1 - share)
