"""The document: all that a user has said about one file. Pages, downloads, projects and crash copies read it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated

from pydantic import Field, FiniteFloat, NonNegativeInt, PlainSerializer, PlainValidator

from personfit.diagnostics.fit import STARTS
from personfit.results.decisions import Log
from personfit.screening.calibration import Calibration, apply
from personfit.screening.screen import Model, Screening, screen
from personfit.survey.proposals.questions import Question
from personfit.survey.settings import ScaleSettings, Settings, settings_of
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import GrayZone

MOST_STARTS = 100
StoredSettings = Annotated[Settings, PlainValidator(settings_of), PlainSerializer(Settings.to_dict)]


@dataclass(frozen=True)
class Choices:
    """The arguments of `screen` that change the fit."""

    model: Model = "survey"
    times: bool = True
    checks: bool = True
    by_group: bool = False
    starts: Annotated[int, Field(ge=1, le=MOST_STARTS)] = STARTS


@dataclass(frozen=True)
class Asked:
    """A question that the file left open, and the option that was taken."""

    question: Question
    chosen: NonNegativeInt = 0
    is_answered: bool = False  # by the user; otherwise the option is a guess

    def __post_init__(self) -> None:
        if self.chosen >= len(self.question.options):
            raise ValueError("the question has no such option")

    def __str__(self) -> str:
        taken = "Answered" if self.is_answered else "Taken as"
        return f"{self.question.text} {taken}: {self.question.options[self.chosen].label}."

    def holds_in(self, settings: Settings) -> bool:
        """Whether the settings say what the option says."""
        return self.question.answered(settings, self.chosen) == settings


@dataclass(frozen=True)
class Document:
    """A new field is saved, restored and undone with the rest. Give it a default, and words in `comparing`."""

    settings: StoredSettings
    questions: Mapping[str, Asked] = field(default_factory=dict)  # by their text
    known_scales: Mapping[str, ScaleSettings] = field(default_factory=dict)  # those left out for now too
    choices: Choices = field(default_factory=Choices)
    calibration_json: str = ""
    zone: GrayZone = field(default_factory=GrayZone)
    cutoffs: Mapping[str, FiniteFloat] = field(default_factory=dict)  # of the classical indices, where they were moved
    log: Log = field(default_factory=Log)

    @property
    def calibration(self) -> Calibration | None:
        return _calibration(self.calibration_json) if self.calibration_json else None

    @property
    def open_questions(self) -> list[Asked]:
        """Without those about a scale that is left out."""
        return [asked for asked in self.questions.values() if asked.question.applies_to(self.settings)]

    def screen(self, survey: Survey) -> Screening:
        """The survey judged by this document's model choices, or by its calibration."""
        choices = self.choices
        if self.calibration and choices.model == "survey":
            return apply(self.calibration, survey, GrayZone())
        by_group = choices.by_group and choices.model == "survey" and survey.groups is not None
        return screen(
            survey, choices.model, times=choices.times, checks=choices.checks, by_group=by_group, starts=choices.starts
        )

    def with_settings(self, settings: Settings) -> "Document":
        """The document under other settings, without the scales, questions and calibration that they overrule."""
        screened = {item for scale in settings.scales.values() for item in scale.items}
        known_scales = {
            name: scale
            for name, scale in {**self.known_scales, **settings.scales}.items()
            if name in settings.scales or screened.isdisjoint(scale.items)
        }
        before = replace(self.settings, scales=self.known_scales)
        after = replace(settings, scales=known_scales)
        questions = {
            text: asked
            for text, asked in self.questions.items()
            if asked.question.applies_to(after) and (asked.holds_in(after) or not asked.holds_in(before))
        }
        is_calibrated = _calibrated_part(settings) == _calibrated_part(self.settings)
        return replace(
            self,
            settings=settings,
            questions=questions,
            known_scales=known_scales,
            calibration_json=self.calibration_json if is_calibrated else "",
        )

    def asking(self, questions: Iterable[Question]) -> "Document":
        """The document with these questions too. One that is known keeps its answer."""
        new = {question.text: Asked(question) for question in questions if question.text not in self.questions}
        return replace(self, questions={**self.questions, **new})


def _calibrated_part(settings: Settings) -> tuple[object, ...]:
    return list(settings.scales.items()), settings.timers, settings.pages


@lru_cache(4)
def _calibration(stored: str) -> Calibration:
    return Calibration.from_json(stored.encode(), "The stored calibration")
