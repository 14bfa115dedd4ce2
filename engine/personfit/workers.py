"""Independent tasks, run by joblib on this machine or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeVar

from personfit.errors import InputError
from personfit.numerics.runtime import in_waves
from personfit.progress import tracked

T = TypeVar("T")
R = TypeVar("R")

_on_cluster = ContextVar("on_cluster", default=False)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within this block the study, bootstraps and per-group screening run on the Dask scheduler at `address`."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs the `dask` extra: install personfit[dask].") from error
    from joblib import parallel_config

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check the address, as in tcp://host:8786."
        ) from error
    token = _on_cluster.set(True)
    try:
        with client, parallel_config(backend="dask"):
            yield
    finally:
        _on_cluster.reset(token)


def run_all(
    work: Callable[[T], R], tasks: Sequence[T], locally: Literal["threads", "processes"] | None, workers: int = -1
) -> Iterator[R]:
    """Results in task order. `locally=None` suits tasks that already use every core."""
    if not _on_cluster.get() and (locally != "processes" or len(tasks) < 2):
        yield from in_waves(work, tasks) if locally == "threads" else map(work, tracked(tasks))
        return
    from joblib import Parallel, delayed

    prefer = None if _on_cluster.get() else locally
    results = Parallel(workers, prefer=prefer, return_as="generator", batch_size=1)(map(delayed(work), tasks))
    try:
        for _ in tracked(tasks):
            yield next(results)
    finally:
        # Stop the remaining tasks now, and quietly: leaving them unused is what cancelling means.
        with warnings.catch_warnings(action="ignore"):
            results.close()
