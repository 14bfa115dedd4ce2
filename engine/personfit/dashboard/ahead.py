"""Prepares the other pages while nobody is waiting for the server."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from personfit.dashboard.tasks import first_views
from personfit.dashboard.workspace import Workspace
from personfit.progress import checkpoint
from personfit.review.outcome import Outcome

PAUSE = 0.5  # seconds between looks at whether a page is running

_running_pages: set[int] = set()
_turn = threading.Lock()  # one task at a time, however many visitors there are


@contextmanager
def page_running() -> Iterator[None]:
    _running_pages.add(threading.get_ident())
    try:
        yield
    finally:
        _running_pages.remove(threading.get_ident())


def prepare_pages(workspace: Workspace) -> None:
    """Once for each fit. An error ends it, and waits in its job for the page that needs the result."""
    data, jobs = workspace.data, workspace.jobs
    assert data
    fit, fit_key = workspace.fit(workspace.choices), workspace.fit_key(workspace.choices)

    def work() -> None:
        result = fit.future.result()
        for task in first_views(Outcome(result, workspace.zone, data.log), workspace.presenting):
            with _turn_when_idle():
                jobs.get((task.label, fit_key, task.depends_on), task.work).future.result()

    workspace.ahead.get(fit_key, work)


@contextmanager
def _turn_when_idle() -> Iterator[None]:
    checkpoint()
    while _running_pages or not _turn.acquire(blocking=False):
        time.sleep(PAUSE)
        checkpoint()
    try:
        yield
    finally:
        _turn.release()
