"""One visitor's data and work. It outlives the browser session, so a refresh loses nothing."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from personfit.dashboard.jobs import Job, Jobs
from personfit.dashboard.launch import LAUNCH
from personfit.dashboard.memory import give_back_soon
from personfit.dashboard.studies import Studies
from personfit.errors import InputError
from personfit.progress import taking
from personfit.results.decisions import Log
from personfit.screening.calibration import Calibration, survey_for
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import Screening
from personfit.storage.journal import Journal, KeptReview, latest_of
from personfit.storage.project import SUFFIX, Choices, open_project
from personfit.survey.editing import with_scale
from personfit.survey.files.formats import load_table
from personfit.survey.proposals.propose import reversed_items
from personfit.survey.proposals.questions import Question
from personfit.survey.reader import Reading, interpret
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.survey import Survey
from personfit.survey.table import Table
from personfit.verdict.verdicts import GrayZone
from personfit.workers import cluster

FITS_KEPT = 4


@dataclass
class Data:
    """A file, how it is read, and the decisions about its rows."""

    content: bytes
    table: Table
    settings: Settings
    survey: Survey | None = None
    problem: str = ""  # why there is no survey
    questions: dict[str, tuple[Question, int]] = field(default_factory=dict)  # by text, with the option chosen
    known_scales: dict[str, ScaleSettings] = field(default_factory=dict)  # those left out too
    calibration: Calibration | None = None
    scale_fits: ScaleFits | None = None
    log: Log = field(default_factory=Log)
    review: str = field(default_factory=secrets.token_hex)
    offers: list[KeptReview] = field(default_factory=list)
    journal_problem: str = ""
    notes: dict[tuple[int, ...], str] = field(default_factory=dict)  # typed for these rows, awaiting a decision
    person: int | None = None  # the row whose card is open
    queued: int | None = None  # the row that the review queue stands at
    callbacks: WeakKeyDictionary[object, deque[Callable[..., None]]] = field(
        default_factory=WeakKeyDictionary
    )  # by tab

    def take(self, reading: Reading, calibration: Calibration | None = None) -> None:
        self.survey, self.settings, self.problem, self.calibration = (
            reading.survey,
            reading.survey.settings,
            "",
            calibration,
        )
        self.known_scales |= self.settings.scales
        self.questions |= {q.text: (q, 0) for q in reading.questions if q.text not in self.questions}

    @property
    def open_questions(self) -> list[tuple[Question, int]]:
        return [
            (q, chosen) for q, chosen in self.questions.values() if q.scale is None or q.scale in self.settings.scales
        ]

    @property
    def guesses(self) -> list[str]:
        return [
            f"{question.text} Taken as: {question.options[chosen].label}." for question, chosen in self.open_questions
        ]


@dataclass
class Workspace:
    journal: Journal | None
    owner: str = ""
    data: Data | None = None
    choices: Choices = field(default_factory=Choices)
    zone: GrayZone = field(default_factory=GrayZone)
    presenting: bool = False
    revision: int = 0  # widgets that show the settings are keyed by it
    seen: float = field(default_factory=time.monotonic)
    closed_reviews: dict[str, list[KeptReview]] = field(default_factory=dict)  # by the table's digest, newest first
    fits: Jobs = field(default_factory=lambda: Jobs(FITS_KEPT))
    jobs: Jobs = field(default_factory=Jobs)
    ahead: Jobs = field(default_factory=lambda: Jobs(1))
    studies: Studies = field(default_factory=Studies)

    def open(self, content: bytes, name: str, stated: Settings | None = None) -> None:
        """What was open stays open if the file cannot be read. A table without scales opens, to be given some."""
        if name.endswith(SUFFIX):
            self._open_project(content, name)
            return
        stated = stated or Settings()
        data = Data(content, load_table(content, name, stated), stated)
        try:
            data.take(interpret(data.table, stated))
        except InputError as error:
            data.problem = str(error)
        self._begin(data, Choices())
        for latest in self.closed_reviews.get(data.table.digest, [])[:1]:
            data.log, data.review = latest.log, latest.review
        self._offer_other_reviews(data)

    def read_as(self, stated: Settings) -> None:
        """The settings stay as they were if these do not work."""
        data = self.data
        assert data
        if stated.layout == data.settings.layout:
            data.take(interpret(data.table, stated))
            self.revision += 1
        else:
            interpret(load_table(data.content, data.table.name, stated), stated)
            self.open(data.content, data.table.name, stated)

    def read_again(self, layout: Settings) -> None:
        """Under the present settings if they suit the new table; otherwise with new proposals."""
        data = self.data
        assert data
        try:
            self.read_as(data.settings.laid_out_as(layout))
        except InputError:
            self.open(data.content, data.table.name, layout)

    def save_scale(self, name: str, scale: ScaleSettings, replacing: str | None) -> list[str]:
        """A new scale's reversed items are proposed. Returns the scales that lost too many items to it."""
        data = self.data
        assert data
        before = data.settings.scales
        self.read_as(with_scale(data.settings, name, scale, replacing))
        if replacing is None and data.survey and not scale.key:
            keyed = replace(data.settings.scales[name], reverse=reversed_items(data.survey.scales[name]))
            self.read_as(with_scale(data.settings, name, keyed, name))
        gone = {
            other for other, own in data.known_scales.items() if other == replacing or set(own.items) & {*scale.items}
        }
        data.known_scales = {other: own for other, own in data.known_scales.items() if other not in gone - {name}}
        data.questions = {text: own for text, own in data.questions.items() if own[0].scale != (replacing or name)}
        return [other for other in before if other != replacing and other not in data.settings.scales]

    def set_roles(self, changes: dict[str, Any]) -> None:
        """Choosing a column by hand settles the question about it."""
        data = self.data
        assert data
        self.read_as(replace(data.settings, **changes))
        data.questions = {text: own for text, own in data.questions.items() if not own[0].keys & changes.keys()}

    def answer(self, question: Question, choice: int) -> None:
        assert self.data
        self.read_as(question.answered(self.data.settings, choice))
        self.data.questions[question.text] = question, choice

    def judge_by(self, calibration: Calibration) -> None:
        data = self.data
        assert data
        reading = Reading(survey_for(calibration, data.table, data.settings), ())
        data.questions, data.known_scales = {}, {}
        data.take(reading, calibration)
        self.choices, self.revision = Choices(), self.revision + 1

    def keep(self, log: Log) -> None:
        """On disk before the page is redrawn. If the disk fails the decision still stands, and the page says so."""
        data = self.data
        assert data
        data.log, data.journal_problem = log, ""
        if self.journal and log.entries:
            try:
                self.journal.record(data.review, data.table.digest, data.table.name, data.settings, log.entries)
            except InputError as error:
                data.journal_problem = str(error)

    def resume(self, kept: KeptReview) -> None:
        """Decisions made since the file was opened follow the restored ones, in a review of their own."""
        self.read_as(kept.settings)
        data = self.data
        assert data
        data.review, data.offers, data.questions = secrets.token_hex(), [], {}
        self.keep(kept.log if kept.log.continues(data.log) else Log((*kept.log.entries, *data.log.entries)))

    def fit_key(self, choices: Choices) -> Hashable:
        assert self.data and self.data.survey
        return self.data.survey.digest, choices, self.data.calibration and self.data.calibration.digest

    def fit(self, choices: Choices) -> Job:
        assert self.data and self.data.survey
        survey, calibration, scales = self.data.survey, self.data.calibration, self.scale_fits(choices.starts)

        def work() -> Screening:
            with cluster(LAUNCH.scheduler if choices.by_group else None), taking(0.7):
                result = replace(choices.screen(survey, calibration), fits=scales)
            return _ready(result)

        return self.fits.get(self.fit_key(choices), work)

    def scale_fits(self, starts: int) -> ScaleFits:
        """The same under either model, and fitted on first use."""
        data = self.data
        assert data and data.survey
        if not data.scale_fits or (data.scale_fits.survey.digest, data.scale_fits.starts) != (
            data.survey.digest,
            starts,
        ):
            data.scale_fits = ScaleFits(data.survey, starts)
        return data.scale_fits

    def close(self) -> None:
        had_data = self.data is not None
        for jobs in (self.ahead, self.fits, self.jobs):
            jobs.clear()
        self.jobs = Jobs()  # what work ahead adds as it stops goes with the old ones
        if (data := self.data) and data.log.entries:
            own, digest = KeptReview(data.review, data.log.entries[-1].time, data.settings, data.log), data.table.digest
            self.closed_reviews[digest] = latest_of([own, *self.closed_reviews.get(digest, [])])
        self.data = None
        if had_data:
            give_back_soon()

    def _begin(self, data: Data, choices: Choices) -> None:
        self.close()
        self.data, self.choices, self.revision = data, choices, self.revision + 1

    def _offer_other_reviews(self, data: Data) -> None:
        """Any with decisions that the open one lacks, as an older project does."""
        reviews = list(self.closed_reviews.get(data.table.digest, []))
        try:
            reviews += self.journal.recall(data.table.digest, len(data.table)) if self.journal else []
        except InputError as error:
            data.journal_problem = str(error)
        data.offers = [kept for kept in latest_of(reviews) if not data.log.continues(kept.log)]

    def _open_project(self, content: bytes, name: str) -> None:
        project = open_project(content, name)
        result = project.outcome.result
        survey = result.survey
        assert project.table
        data = Data(project.content, project.table, survey.settings, survey, known_scales=dict(survey.settings.scales))
        data.calibration, data.log, self.zone = project.calibration, project.outcome.log, project.outcome.zone
        data.scale_fits = result.fits
        self._begin(data, project.choices)
        self._offer_other_reviews(data)
        self.fits.get(self.fit_key(project.choices), lambda: _ready(result))


def _ready(result: Screening) -> Screening:
    """With what the first page needs, so that the wait shows its progress."""
    with taking(0.7):
        result.verdict_table(result.zone, slice(1))
    result.prevalence, result.notes, result.doubt  # noqa: B018
    return result
