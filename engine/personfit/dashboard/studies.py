"""One visitor's simulation studies. They belong to no file, and run on while other pages are open."""

import threading
from dataclasses import dataclass, field
from typing import Any

from personfit.dashboard.jobs import Job
from personfit.dashboard.launch import LAUNCH
from personfit.errors import InputError
from personfit.progress import Cancelled, checkpoint
from personfit.study.design import FACTORS, PAPER, Design
from personfit.study.replication import Row
from personfit.study.runner import remaining_batches
from personfit.wording import counted
from personfit.workers import cluster

MOST_STUDIES = 10
PAPER_REPLICATIONS = 100
# Studies take turns: they share one pool of processes, which the cancelling of any of them shuts down.
_WORKERS = threading.Lock()


@dataclass
class Study:
    number: int
    design: Design
    replications: int  # of each condition
    rows: list[Row] = field(default_factory=list)
    job: Job | None = None
    is_waiting: bool = False

    @property
    def total(self) -> int:
        return self.replications * len(self.design.conditions)

    @property
    def is_running(self) -> bool:
        return self.job is not None and not self.job.future.done()

    @property
    def is_complete(self) -> bool:
        return len(self.rows) >= self.total

    @property
    def activity(self) -> str:
        """What a running study is doing, as the predicate of a sentence."""
        if self.job and self.job.progress.cancelled:
            return "is stopping"
        return "waits for another to end" if self.is_waiting else "is running"

    @property
    def status(self) -> str:
        """A sentence on how far the study has come."""
        rows = self.rows[:]
        begun = len({tuple(row[factor] for factor in FACTORS) for row in rows})
        if self.is_complete:
            return f"All {len(rows):,} replications are done, {self.replications} in each condition."
        conditions = counted(len(self.design.conditions), "condition")
        return f"{len(rows):,} of {self.total:,} replications are done, in {begun} of {conditions}."

    @property
    def problem(self) -> InputError | None:
        """What stopped the study, if the user can mend it. Any other error is raised."""
        error = self.job.future.exception() if self.job and not self.is_running else None
        if error is None or isinstance(error, Cancelled):
            return None
        if isinstance(error, InputError):
            return error
        raise error

    def cancel(self) -> None:
        """The replications that are done stay."""
        if self.job:
            self.job.progress.cancelled = True

    def start(self) -> None:
        self.job = Job()
        threading.Thread(target=self.job.run, args=(self._replicate,), daemon=True).start()

    def _replicate(self) -> None:
        self.is_waiting = True
        while not _WORKERS.acquire(timeout=0.1):
            checkpoint()
        self.is_waiting = False
        try:
            with cluster(LAUNCH.scheduler):
                for batch in remaining_batches(self.design, self.replications, self.rows):
                    self.rows.extend(batch)
        finally:
            _WORKERS.release()


def _papers_factors() -> dict[str, Any]:
    levels = {factor: list(getattr(PAPER, factor)) for factor in FACTORS}
    return levels | {"items": PAPER.items, "categories": PAPER.categories}


@dataclass
class Studies:
    """`factors`, `scale` and `replications` are what the page's form shows."""

    by_number: dict[int, Study] = field(default_factory=dict)
    shown: int | None = None
    factors: dict[str, Any] = field(default_factory=_papers_factors)
    scale: str | None = None  # of the open survey, whose items stand as the truth
    replications: int = PAPER_REPLICATIONS
    started: int = 0

    def __len__(self) -> int:
        return len(self.by_number)

    @property
    def running(self) -> Study | None:
        return next((study for study in self.by_number.values() if study.is_running), None)

    def find(self, design: Design) -> Study | None:
        """The study of this design, if there is one."""
        return next((study for study in self.by_number.values() if study.design == design), None)

    def run(self, design: Design, replications: int) -> None:
        """Start a study and show it. One of the same design goes on from the replications that it has."""
        if running := self.running:
            raise InputError(f"Study {running.number} is still running. Wait for it, or cancel it.")
        study = self.find(design) or self._add(design, replications)
        study.replications = max(replications, 1 + max((row["replication"] for row in study.rows), default=0))
        study.start()
        self.shown = study.number

    def delete(self, number: int) -> None:
        if study := self.by_number.pop(number, None):
            study.cancel()
        self.shown = max(self.by_number, default=None)

    def cancel(self) -> None:
        for study in self.by_number.values():
            study.cancel()

    def _add(self, design: Design, replications: int) -> Study:
        if len(self) >= MOST_STUDIES:
            raise InputError(f"{MOST_STUDIES} studies are kept, which is the limit. Delete one to run another.")
        self.started += 1
        self.by_number[self.started] = Study(self.started, design, replications)
        return self.by_number[self.started]
