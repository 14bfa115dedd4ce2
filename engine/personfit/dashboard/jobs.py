"""Long work runs in a thread, is remembered by key, and can be cancelled."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from personfit.dashboard.memory import give_back_soon
from personfit.progress import Progress, watched_by

MOST_KEPT = 24


@dataclass
class Job:
    future: Future[Any] = field(default_factory=Future)
    progress: Progress = field(default_factory=Progress)

    def run(self, work: Callable[[], Any]) -> None:
        try:
            with watched_by(self.progress):
                self.future.set_result(work())
        except Exception as error:
            self.future.set_exception(error)
        if self.progress.cancelled:
            give_back_soon()  # it may have outlasted its file


class Jobs:
    """The least recently wanted are forgotten, and stopped if they still run."""

    def __init__(self, most: int = MOST_KEPT) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._most = most
        self._lock = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], Any], pause: Callable[[], float] | None = None) -> Job:
        """A job stops pausing once somebody asks for it without `pause`."""
        with self._lock:
            job = self._jobs.pop(key, None)
            if job is None:
                job = Job(progress=Progress(pause=pause))
                threading.Thread(target=job.run, args=(work,), daemon=True).start()
            elif pause is None:
                job.progress.pause = None
            self._jobs[key] = job
        self.forget(*list(self._jobs)[: -self._most])
        return job

    def find(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    def forget(self, *keys: Hashable) -> None:
        for job in filter(None, [self._jobs.pop(key, None) for key in keys]):
            job.progress.cancelled = True

    def clear(self) -> None:
        self.forget(*self._jobs)
