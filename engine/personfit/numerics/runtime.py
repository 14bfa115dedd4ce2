"""How kernels are compiled and spread over cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, lru_cache
from threading import Lock
from typing import Any, TypeVar, cast

import numba
from threadpoolctl import ThreadpoolController

from personfit.progress import tracked

T = TypeVar("T")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and cache on disk.

    A kernel may call only kernels of its own file, because the disk cache misses edits elsewhere.
    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
    """
    compiler = numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
    return cast(F, compiler(function))


def in_threads(work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """Results in task order. Callers cut tasks by the data alone, so any thread count gives the same bits.

    The caller takes the tasks that no thread has begun, so it never waits behind another visitor's work.
    numba's own `parallel=True` would abort the server when two browser tabs compute at once.
    """
    if len(tasks) < 2 or (helpers := thread_count() - 1) == 0:
        return [work(task) for task in tasks]
    futures = [_pool(os.getpid(), helpers).submit(work, task) for task in tasks[:-1]]
    try:
        done_here = {len(futures): work(tasks[-1])}
        done_here |= {at: work(tasks[at]) for at in reversed(range(len(futures))) if futures[at].cancel()}
        return [done_here[at] if at in done_here else futures[at].result() for at in range(len(tasks))]
    finally:
        for future in futures:
            future.cancel()


def in_waves(work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """`in_threads` for long work: it reports progress, and can be cancelled between the waves."""
    waves = slices(len(tasks), thread_count())
    with one_blas_thread:
        return [result for wave in tracked(waves) for result in in_threads(work, tasks[wave])]


class _OneBlasThread:
    """A context for work that spreads itself. After each small product, BLAS's threads would spin on its cores.

    The limit holds for the whole process, so the last to leave lifts it.
    """

    def __init__(self) -> None:
        self.lock = Lock()
        self.users = 0
        self.limits = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limits.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self.users += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limits.close()


one_blas_thread = _OneBlasThread()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def thread_count() -> int:
    """How many threads a fit may use: PERSONFIT_THREADS, or else the cores."""
    return max(1, int(os.environ.get("PERSONFIT_THREADS") or _cores()))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=256)
def slices(length: int, most: int) -> Sequence[slice]:
    """Cut range(length) into equal parts of at most `most`."""
    count = max(1, -(-length // max(1, most)))
    return tuple(slice(length * part // count, length * (part + 1) // count) for part in range(count))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(threads, "personfit")
