"""The whole-survey model, and the respondents as it sees them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, ScaleCodes
from personfit.caching import computed
from personfit.model import speed
from personfit.model.estimation import Convergence
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample, person_weights, sample_of
from personfit.numerics.runtime import in_waves, slices
from personfit.survey.survey import Survey
from personfit.verdict.directions import Heeding

T = TypeVar("T")

PERSON_SCALES_IN_PART = 80_000
NEARLY_COMPLETE = 0.8
ENOUGH_TIMERS = 3


@dataclass(frozen=True)
class Preparation:
    """How a survey's answers and times are put to the model."""

    left_out: Mapping[str, str]  # item -> the item that it repeats
    time_centres: Mapping[str, float]  # each timer's median log time
    usual_answered: float


@dataclass(frozen=True)
class SurveyModel:
    """Everything needed to judge a respondent, and nothing about any respondent."""

    preparation: Preparation
    parameters: Parameters
    convergence: Convergence
    other_profile: Floats | None = None
    heeding: Heeding = field(default_factory=Heeding)


@dataclass(frozen=True)
class Respondents:
    """Some rows of a survey, prepared."""

    survey: Survey = field(repr=False)
    rows: Ints = field(repr=False)
    preparation: Preparation

    @computed
    def answers(self) -> ScaleCodes:
        return self.split(self.survey.codes[self.rows])

    def split(self, codes: Codes) -> ScaleCodes:
        left_out = np.isin(self.survey.items, list(self.preparation.left_out))
        return self.survey.split(np.where(left_out, MISSING, codes) if left_out.any() else codes)

    @computed
    def pace(self) -> Floats | None:
        centres = self.preparation.time_centres
        if not centres:
            return None
        seconds = self.survey.seconds.iloc[self.rows].reindex(columns=list(centres)).to_numpy(float)
        # A drop-out's short total says nothing, but the median over several pages survives it.
        dropped_out = self.survey.answered[self.rows] < NEARLY_COMPLETE * self.preparation.usual_answered
        unusable = dropped_out & (np.isfinite(seconds).sum(axis=1) < ENOUGH_TIMERS)
        pace = np.where(unusable, np.nan, speed.pace_of(seconds, np.array(list(centres.values()))))
        return None if np.isnan(pace).all() else pace

    @property
    def weights(self) -> Floats:
        weights = self.survey.weights
        return person_weights(self.survey.answered[self.rows] > 0, None if weights is None else weights[self.rows])

    @computed
    def sample(self) -> Sample:
        return sample_of(self.answers, self.weights, self.pace)

    def where(self, chosen: Bools | Ints | slice) -> "Respondents":
        return replace(self, rows=self.rows[chosen])

    def at_most(self, n: int) -> "Respondents":
        return self if len(self.rows) <= n else self.where(self.sample.spread_persons(n))

    def in_parts(self, work: Callable[["Respondents"], T]) -> list[T]:
        """The likelihood's tables are large, so they are made for a part of the rows at a time."""
        parts = slices(len(self.rows), PERSON_SCALES_IN_PART // len(self.survey.scales))
        return in_waves(lambda part: work(self.where(part)), parts)
