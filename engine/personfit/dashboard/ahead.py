"""Prepares the other pages while nobody is waiting for the server."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from personfit.dashboard.tasks import first_views
from personfit.dashboard.workspace import Workspace
from personfit.progress import checkpoint
from personfit.review.outcome import Outcome

PAUSE = 0.6  # seconds for a page to run and the browser to draw it


class Traffic:
    """The pages that are running, for all visitors."""

    def __init__(self) -> None:
        self._running: set[int] = set()
        self._last_start, self._turn = -PAUSE, threading.Lock()

    @contextmanager
    def page(self) -> Iterator[None]:
        self._last_start = time.monotonic()
        self._running.add(threading.get_ident())
        try:
            yield
        finally:
            self._running.remove(threading.get_ident())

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

    def give_way(self) -> None:
        """Not until the page ends, since it may need a result that the paused work holds."""
        if (left := self._last_start + PAUSE - time.monotonic()) > 0:
            time.sleep(left)


TRAFFIC = Traffic()


def prepare_pages(workspace: Workspace) -> None:
    """Once for each fit. An error ends it, and waits in its job for the page that needs the result."""
    data, jobs = workspace.data, workspace.jobs
    assert data
    fit, fit_key = workspace.fit(workspace.choices), workspace.fit_key(workspace.choices)

    def work() -> None:
        result = fit.future.result()
        for task in first_views(Outcome(result, workspace.zone, data.log), workspace.presenting):
            with TRAFFIC.idle_turn():
                jobs.get((task.label, fit_key, task.depends_on), task.work, TRAFFIC.give_way).future.result()

    workspace.ahead.get(fit_key, work)
