"""An open file and its document. Every change goes through here, so every change is kept and can be undone."""

import hashlib
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd

from personfit.caching import computed, relabelled
from personfit.errors import InputError
from personfit.results.decisions import Action, Entry, Log
from personfit.results.outcome import Outcome
from personfit.storage.comparing import differences, joined
from personfit.storage.document import Document
from personfit.storage.journal import Review
from personfit.storage.reviews import Reviews
from personfit.survey.files.formats import load_table
from personfit.survey.proposals.questions import Question
from personfit.survey.reader import interpret
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.survey.table import Table

MOST_STEPS = 200


def new_review() -> str:
    """A key for a new review, which nobody can guess."""
    return secrets.token_hex(16)


@dataclass(frozen=True)
class State:
    """A document and what the file gives under it. It is replaced whole, so no tab sees half a change."""

    document: Document
    table: Table
    survey: Survey | None = None
    problem: str = ""  # why there is no survey
    review: str = field(default_factory=new_review)  # the key under which the document is kept


@dataclass(frozen=True)
class Step:
    """What an act replaced."""

    what: str  # the act in a few words, which name no respondent
    document: Document
    review: str


def state_of(table: Table, document: Document) -> State:
    """The table read by the document, whose open settings are proposed. Where that fails, it says why."""
    try:
        reading = interpret(table, document.settings)
    except InputError as error:
        return State(document, table, problem=str(error))
    # Completing the settings overrules nothing, so the calibration stays.
    completed = replace(document.with_settings(reading.survey.settings), calibration_json=document.calibration_json)
    return State(completed.asking(reading.questions), table, reading.survey)


class Data:
    def __init__(self, content: bytes, state: State, reviews: Reviews) -> None:
        self.content = content
        self.state = state
        self.reviews = reviews
        self.revision = secrets.token_hex(4)  # widgets that show the settings are keyed by it
        self.news: list[str] = []  # for the next page that is drawn
        self.changed_verdicts: pd.DataFrame | None = None  # since its project was saved
        self.notes: dict[tuple[int, ...], str] = {}  # typed for these rows, awaiting a decision
        self.person: int | None = None  # the row whose card is open
        self.queued: int | None = None  # the row that the review queue stands at
        self.callbacks: WeakKeyDictionary[object, deque[Callable[..., None]]] = WeakKeyDictionary()  # by tab
        self.lock = threading.RLock()  # tabs share the file, and so do the runs of one tab, which can overlap
        self.undone: Step | None = None
        self._done: deque[Step | Entry] = deque(maxlen=MOST_STEPS)
        self._opened = {state.table.digest: state.document}  # each table's document before any act
        kept = reviews.of(self.digest, state.table.digest)
        self._superseded = [review for review in kept if review.document == state.document]
        self.offers = self._worth_offering(kept)

    @property
    def document(self) -> Document:
        return self.state.document

    @property
    def settings(self) -> Settings:
        return self.state.document.settings

    @property
    def table(self) -> Table:
        return self.state.table

    @property
    def survey(self) -> Survey | None:
        return self.state.survey

    @computed
    def digest(self) -> str:
        """Of the file's bytes."""
        return hashlib.blake2b(self.content, digest_size=16).hexdigest()

    @property
    def last_act(self) -> Step | Entry | None:
        """What `undo` would take back. The decisions that came with a project can be taken back too."""
        standing = self.document.log.standing
        return self._done[-1] if self._done else next(reversed(standing), None)

    def change(self, what: str, **parts: Any) -> None:
        """Set parts of the document other than its settings and log, such as `zone`."""
        with self.lock:
            self._act(what, replace(self.state, document=replace(self.document, **parts)))

    def change_settings(self, settings: Settings, what: str, questions: Iterable[Question] = ()) -> None:
        """Nothing changes if the settings do not work. A change to the plan or the analyses refits nothing."""
        with self.lock:
            if settings.layout != self.settings.layout:
                self._lay_out(settings, what)
            else:
                self.adopt(self.document.with_settings(settings).asking(questions), what)

    def adopt(self, document: Document, what: str) -> None:
        """Take a whole document for the same table and log. Nothing changes if its settings do not work."""
        with self.lock:
            state = self._state_under(document)
            if state.problem:
                raise InputError(state.problem)
            if self.document.calibration_json and not state.document.calibration_json:
                self.news.append("The saved calibration does not suit these settings, so this file gets its own fit.")
            self._act(what, replace(state, review=self.state.review))

    def decide(
        self, outcome: Outcome, rows: Sequence[int], action: Action, scales: Sequence[str] = (), note: str | None = None
    ) -> None:
        with self.lock:
            log = self.document.log.decide(outcome.result, outcome.zone, rows, action, scales, note)
            if log is not self.document.log:
                self._done.append(log.entries[-1])
                self._become(replace(self.state, document=replace(self.document, log=log)))

    def restore(self, kept: Review) -> None:
        """Bring earlier work back. Whatever has been changed or decided since the file was opened stays."""
        with self.lock:
            state = self._restored(kept)
            if state.problem:
                raise InputError(state.problem)
            self.news.append(f"Restored {', '.join(self.brings(kept)) or 'your answers to the questions'}.")
            if state.table.digest == self.table.digest:
                self._superseded += self.reviews.latest(self.state.review)
            self._superseded.append(kept)
            self._act("restoring earlier work", replace(state, review=new_review()))

    def decline(self, kept: Review) -> None:
        """It stays on disk, and is offered when the file is next opened."""
        self.offers = [other for other in self.offers if other.key != kept.key]

    def brings(self, kept: Review) -> list[str]:
        """What `restore` would change, in words."""
        return differences(self._joined(kept), self.document)

    def undo(self, shown: Step | Entry | None = None) -> None:
        """Take back the last act. If the page has shown which that is, then no other."""
        with self.lock:
            last = self.last_act
            if shown is not None and shown is not last:
                return
            if isinstance(last, Step):
                self.undone = self._return_to(last)
                self._done.pop()
            else:
                self.undo_decision()

    def undo_decision(self) -> None:
        """Take back the last decision, whatever else has changed since, and show its card in the queue."""
        with self.lock:
            log = self.document.log
            for last in log.standing[-1:]:
                if last in self._done:
                    self._done.remove(last)
                self._become(replace(self.state, document=replace(self.document, log=log.undo())))
                self.queued = last.rows[0]

    def redo(self) -> None:
        with self.lock:
            if self.undone:
                self._done.append(self._return_to(self.undone))

    def _act(self, what: str, state: State) -> None:
        if state.document != self.document or state.review != self.state.review:
            self._done.append(Step(what, self.document, self.state.review))
            self._become(state)

    def _return_to(self, step: Step) -> Step:
        """Returns the step that leads back. A review's log only grows, so it stays as it was last kept."""
        back = replace(step, document=self.document, review=self.state.review)
        document = step.document
        for kept in self.reviews.latest(step.review):
            document = replace(document, log=kept.document.log)
        self._become(replace(self._state_under(document), review=step.review))
        return back

    def _become(self, state: State) -> None:
        """On disk before the page is redrawn."""
        before = self.state
        self.state = state
        self.undone = None
        table = state.table
        review = Review(state.review, self.digest, table.digest, table.name, datetime.now(UTC), state.document)
        self.reviews.keep(review, self._superseded)
        self._superseded = []
        if state.document.settings is not before.document.settings:
            self.revision = secrets.token_hex(4)
        if table.digest != before.table.digest:
            self.person = self.queued = self.changed_verdicts = None
            self.notes = {}
        if state.review != before.review:
            self.offers = self._worth_offering(self.reviews.of(self.digest, table.digest))

    def _state_under(self, document: Document) -> State:
        settings = document.settings
        if settings.layout != self.settings.layout:
            return state_of(load_table(self.content, self.table.name, settings), document)
        if self.survey and _of_the_fit(settings) == _of_the_fit(self.settings):
            return State(document, self.table, relabelled(self.survey, settings=settings))
        return state_of(self.table, document)

    def _lay_out(self, settings: Settings, what: str) -> None:
        """Another layout gives another table. Whatever does not suit it is set aside, and comes back with its own."""
        table = load_table(self.content, self.table.name, settings)
        is_layout_only = settings == self.settings.laid_out_as(settings)
        document = self.document.with_settings(settings)
        if table.digest == self.table.digest or (
            settings.sheet == self.settings.sheet and len(table) == len(self.table)
        ):
            state = replace(state_of(table, document), review=self.state.review)
        elif kept := self.reviews.of_this_visit(table.digest):
            document = kept.document if is_layout_only else kept.document.with_settings(settings)
            state = replace(state_of(table, document), review=kept.key)
        else:
            state = state_of(table, replace(document, log=Log()))
        if state.problem and not is_layout_only:
            raise InputError(state.problem)
        if state.problem:
            state = state_of(table, Document(Settings().laid_out_as(settings)))
        self._opened.setdefault(table.digest, state.document)
        done = differences(self.document, self._opened.get(self.table.digest, self.document))
        if set_aside := [part for part in done if part in differences(self.document, state.document)]:
            self.news.append(f"This is another table. Set aside, until you undo or go back: {', '.join(set_aside)}.")
        self._act(what, state)

    def _joined(self, kept: Review) -> Document:
        if kept.digest != self.table.digest:
            return kept.document
        both = joined(self._opened.get(kept.digest, self.document), self.document, kept.document)
        if kept.content == self.digest:
            return both
        # The same table came in another format, whose layout means nothing for this file.
        return replace(both, settings=both.settings.laid_out_as(self.settings))

    def _restored(self, kept: Review) -> State:
        """Two sets of settings can contradict each other. Then the present ones stay."""
        document = self._joined(kept)
        state = self._state_under(document)
        if state.problem and self.survey and kept.digest == self.table.digest:
            self.news.append(f"The present settings stay, since the earlier ones contradict them: {state.problem}")
            state = self._state_under(document.with_settings(self.settings))
        if not document.log.fits(len(state.table)):
            raise InputError("The decisions that were kept name rows that this file does not have.")
        return state

    def _worth_offering(self, kept: Iterable[Review]) -> list[Review]:
        return [review for review in kept if review.key != self.state.review and self._adds(review)]

    def _adds(self, kept: Review) -> bool:
        return bool(self.brings(kept)) or _answers(self._joined(kept)) != _answers(self.document)


def _answers(document: Document) -> dict[str, int]:
    """The option that the user chose, by question. Guesses are no work of theirs."""
    return {text: asked.chosen for text, asked in document.questions.items() if asked.is_answered}


def _of_the_fit(settings: Settings) -> str:
    """As text, since the order of the scales counts."""
    return repr(settings.of_the_fit())
