"""One visitor's simulation studies. They belong to no file, and run on while other pages are open."""

import threading
from dataclasses import dataclass, field

from personfit.dashboard.jobs import Job
from personfit.dashboard.launch import LAUNCH
from personfit.errors import InputError
from personfit.study.design import Design
from personfit.study.runner import Row, remaining_batches
from personfit.workers import cluster

MOST_STUDIES = 10
PAPER_REPLICATIONS = 100


@dataclass
class Study:
    number: int
    design: Design
    replications: int  # of each condition
    rows: list[Row] = field(default_factory=list)
    job: Job | None = None

    @property
    def total(self) -> int:
        return self.replications * len(self.design.conditions)

    @property
    def is_running(self) -> bool:
        return self.job is not None and not self.job.future.done()

    @property
    def is_complete(self) -> bool:
        return len(self.rows) >= self.total

    def cancel(self) -> None:
        """The replications that are done stay."""
        if self.job:
            self.job.progress.cancelled = True

    def start(self) -> None:
        self.job = Job()
        threading.Thread(target=self.job.run, args=(self._replicate,), daemon=True).start()

    def _replicate(self) -> None:
        with cluster(LAUNCH.scheduler):
            for batch in remaining_batches(self.design, self.replications, self.rows):
                self.rows.extend(batch)


@dataclass
class Studies:
    """`draft` and `replications` are the factors as the page's form shows them."""

    by_number: dict[int, Study] = field(default_factory=dict)
    shown: int | None = None
    draft: Design = field(default_factory=Design)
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
