"""Prepares the other pages while nobody is waiting for the server."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager

from personfit.dashboard.jobs import Jobs
from personfit.dashboard.tasks import first_views
from personfit.dashboard.workspace import Workspace
from personfit.progress import checkpoint

PAUSE = 0.6  # seconds for a page to run and the browser to draw it


class Traffic:
    """The pages that are running, for all visitors."""

    def __init__(self) -> None:
        self._running: dict[int, float] = {}  # since when, by thread
        self._last_start = -PAUSE
        self._turn = threading.Lock()

    @contextmanager
    def page(self) -> Iterator[None]:
        self._last_start = self._running[threading.get_ident()] = time.monotonic()
        try:
            yield
        finally:
            del self._running[threading.get_ident()]

    @contextmanager
    def idle_turn(self) -> Iterator[None]:
        """One at a time, however many visitors there are."""
        checkpoint()
        while self._running or not self._turn.acquire(blocking=False):
            time.sleep(PAUSE / 4)
            checkpoint()
        try:
            yield
        finally:
            self._turn.release()

    def pause(self) -> float:
        """Seconds to rest for the latest page. Zero while one is kept waiting, as it may need this very work."""
        now = time.monotonic()
        is_waiting = any(now - since >= PAUSE for since in list(self._running.values()))
        return 0 if is_waiting else max(self._last_start + PAUSE - now, 0)


TRAFFIC = Traffic()


def prepare_pages(workspace: Workspace) -> None:
    """Once for each fit. An error ends it, and waits in its job for the page that needs the result."""
    jobs = workspace.jobs
    fit = workspace.fit()
    fit_key = workspace.fit_key

    def work() -> None:
        fit.future.result()
        checkpoint()
        outcome = workspace.outcome()
        if workspace.fit_key != fit_key:
            return
        for task in first_views(outcome):
            with TRAFFIC.idle_turn():
                _see_through(jobs, task.key(fit_key), task.work)

    workspace.ahead.get(fit.future, work)


def _see_through(jobs: Jobs, key: Hashable, work: Callable[[], object]) -> None:
    """If the fit is superseded meanwhile the task is stopped, unless a page has asked for it."""
    job = jobs.get(key, work, TRAFFIC.pause)
    try:
        while not wait([job.future], PAUSE / 4).done:
            checkpoint()
    finally:
        if not job.future.done() and job.progress.pause:
            jobs.forget(key)
    job.future.result()
