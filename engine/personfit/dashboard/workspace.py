"""One visitor's open file and running work. It outlives the browser session, so a refresh loses nothing."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from personfit.caching import relabelled
from personfit.dashboard.data import Data, State, state_of
from personfit.dashboard.jobs import Job, Jobs
from personfit.dashboard.launch import LAUNCH
from personfit.dashboard.memory import give_back_soon
from personfit.dashboard.studies import Studies
from personfit.errors import InputError
from personfit.progress import taking
from personfit.results.outcome import Outcome
from personfit.screening.calibration import calibration_of, settings_with_batch
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import Screening
from personfit.storage.document import Document
from personfit.storage.project import SUFFIX, open_project
from personfit.storage.reviews import Reviews
from personfit.survey.files.batches import Batch, batches_in, bundled
from personfit.survey.files.formats import load_table
from personfit.survey.plan import Registration
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.workers import cluster

FITS_KEPT = 4


class Shown(NamedTuple):
    state: State
    outcome: Outcome


@dataclass
class Workspace:
    reviews: Reviews = field(default_factory=Reviews)
    owner: str = ""
    data: Data | None = None
    presenting: bool = False
    seen: float = field(default_factory=time.monotonic)
    fits: Jobs = field(default_factory=lambda: Jobs(FITS_KEPT))
    jobs: Jobs = field(default_factory=Jobs)
    ahead: Jobs = field(default_factory=lambda: Jobs(1))
    studies: Studies = field(default_factory=Studies)
    draft: Registration = field(default_factory=Registration)  # a plan that is written before there are data
    before_batch: Data | None = None  # the file as it was before the last batch was added
    _scale_fits: ScaleFits | None = None
    _latest: Shown | None = None

    def open(self, content: bytes, name: str, stated: Settings | None = None, **parts: Any) -> None:
        """What was open stays open if the file cannot be read. A table without scales opens, to be given some.

        `parts` are those of the new document, such as `choices` and `zone`.
        """
        if name.endswith(SUFFIX):
            self._open_project(content, name)
            return
        stated = stated or Settings()
        data = Data(content, state_of(load_table(content, name, stated), Document(stated)), self.reviews)
        self.close()
        self.data = data
        for kept in data.offers[:1]:
            if self.reviews.latest(kept.key):  # this visitor's own, from before the file was closed
                data.restore(kept)
        data.change("the model and the gray zone", **parts)

    def add_batch(self, content: bytes, name: str) -> None:
        """Open the file with this batch below it, judged by the present calibration. The document comes along."""
        result = self.outcome().result
        earlier = self.data
        assert earlier
        calibration = earlier.document.calibration or calibration_of(result)
        bundle = bundled([*batches_in(earlier.content, earlier.table.name), Batch(name, content)])
        table = load_table(bundle, earlier.table.name, earlier.settings)
        settings = settings_with_batch(calibration, table, earlier.settings, len(earlier.table))
        state = state_of(table, replace(earlier.document, settings=settings, calibration_json=""))
        if state.problem:
            raise InputError(state.problem)
        data = Data(bundle, state, self.reviews)
        data.change("judging by the earlier calibration", calibration_json=calibration.to_json())
        data.news.append(table.notes[-1])
        self.close()
        self.data = data
        self.before_batch = earlier

    def drop_batch(self) -> None:
        """Go back to the file as it was before the last batch."""
        if earlier := self.before_batch:
            self.close()
            self.data = earlier

    def close(self) -> None:
        """The document stays among the reviews, and comes back with its file."""
        had_data = self.data is not None
        for jobs in (self.ahead, self.fits, self.jobs):
            jobs.clear()
        self.jobs = Jobs()  # what work ahead adds as it stops goes with the old ones
        self.data = self.before_batch = self._scale_fits = self._latest = None
        if had_data:
            give_back_soon()

    @property
    def fit_key(self) -> Hashable:
        """Whatever the fit depends on; None without a survey."""
        return _fit_key(self.data.state) if self.data else None

    def fit(self) -> Job:
        """The fit of the document as it is now, started if need be."""
        return self._fit(self._state)

    def outcome(self) -> Outcome:
        """Of the document as it is now. It waits for the fit, and is the same object until the document changes."""
        state = self._state
        document = state.document
        latest = self._latest
        if latest and latest.state is state:
            return latest.outcome
        outcome = Outcome(self._fit(state).future.result(), document.zone, document.log, document.settings)
        if self.data and self.data.state is state:
            self._latest = Shown(state, outcome)
        return outcome

    def scale_fits(self) -> ScaleFits:
        """The same under either model, and fitted on first use."""
        return self._scale_fits_of(self._state)

    @property
    def _state(self) -> State:
        if not (self.data and self.data.survey):
            raise InputError("The file has been closed in another tab. Open it again on the Data page.")
        return self.data.state

    def _scale_fits_of(self, state: State) -> ScaleFits:
        survey = _survey(state)
        starts = state.document.choices.starts
        known = self._scale_fits
        if not known or known.survey.digest != survey.digest or known.starts != starts:
            known = self._scale_fits = ScaleFits(survey, starts)
        return known

    def _fit(self, state: State) -> Job:
        document = state.document
        scales = self._scale_fits_of(state)
        # A faulty rule must not fail the fit, which outlasts the plan.
        unplanned = relabelled(_survey(state), settings=replace(document.settings, plan=None, registered=None))

        def work() -> Screening:
            with cluster(LAUNCH.scheduler if document.choices.by_group else None), taking(0.7):
                result = replace(document.screen(unplanned), fits=scales)
            give_back_soon()  # the fit that this one has pushed out
            return _ready(result)

        return self.fits.get(_fit_key(state), work)

    def _open_project(self, content: bytes, name: str) -> None:
        project = open_project(content, name)
        result = project.result
        data = Data(project.content, State(project.document, project.table, result.survey), self.reviews)
        data.changed_verdicts = project.changed_verdicts()
        self.close()
        self.data = data
        self._scale_fits = result.fits
        self.fits.get(self.fit_key, lambda: _ready(result))


def _survey(state: State) -> Survey:
    assert state.survey
    return state.survey


def _fit_key(state: State) -> Hashable:
    document = state.document
    return (state.survey.digest, document.choices, document.calibration_json) if state.survey else None


def _ready(result: Screening) -> Screening:
    """With what the first page needs, so that the wait shows its progress."""
    with taking(0.7):
        result.verdict_table(result.zone, slice(1))
    result.prevalence, result.notes, result.doubt, result.copies  # noqa: B018
    return result
