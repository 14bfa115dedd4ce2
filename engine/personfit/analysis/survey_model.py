"""The whole-survey model, the respondents as it sees them, and its calibration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.caching import computed
from personfit.models import speed
from personfit.models.estimation import Convergence
from personfit.models.parameters import Parameters
from personfit.models.posterior import posterior_of
from personfit.models.runtime import in_waves, slices
from personfit.models.sample import Sample, person_weights, sample_of
from personfit.models.whole_survey import fit_whole_survey
from personfit.persons import directions, other_group
from personfit.survey.structure import correlations, near_duplicates
from personfit.survey.survey import Survey

T = TypeVar("T")

ENOUGH_TO_CALIBRATE = 100_000  # persons
PERSON_SCALES_IN_PART = 80_000
FEWEST_TIMED = 20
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
    heeding: float = 0.0  # the share of the flagged who turn round on the reversed items


@dataclass(frozen=True)
class Respondents:
    """Some rows of a survey, prepared."""

    survey: Survey = field(repr=False)
    rows: Ints = field(repr=False)
    preparation: Preparation

    @computed
    def answers(self) -> list[tuple[Codes, Ints]]:
        return self.split(self.survey.codes[self.rows])

    def split(self, codes: Codes) -> list[tuple[Codes, Ints]]:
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

    def at_most(self, n: int) -> "Respondents":
        if len(self.rows) <= n:
            return self
        counted = replace(self, rows=self.rows[self.survey.counted[self.rows]])
        return replace(self, rows=counted.rows[counted.sample.spread_persons(n)])

    def in_parts(self, work: Callable[["Respondents"], T]) -> list[T]:
        """The likelihood's tables are large, so they are made for a part of the rows at a time."""
        parts = slices(len(self.rows), PERSON_SCALES_IN_PART // len(self.survey.scales))
        return in_waves(lambda part: work(replace(self, rows=self.rows[part])), parts)


def calibrate(survey: Survey, times: bool, starts: int, seed: int, rows: Ints) -> SurveyModel:
    scales = survey.scales.values()
    guessing = np.concatenate([np.zeros(len(s.items)) if s.guessing is None else s.guessing for s in scales])
    answered = survey.answered[rows]
    centres = _time_centres(survey, rows) if times else {}
    preparation = Preparation(_repeated_items(survey, rows), centres, float(np.median(answered[answered > 0])))
    respondents = Respondents(survey, rows, preparation).at_most(ENOUGH_TO_CALIBRATE)
    sample = respondents.sample
    fitted, convergence = fit_whole_survey(
        sample, survey.usable_keys, guessing if guessing.any() else None, starts, seed
    )
    flagged = np.concatenate(respondents.in_parts(lambda part: _log_odds(fitted, part.sample))) > 0
    typical = ~flagged & (survey.answered[respondents.rows] > 0)
    profile = other_group.other_profile(other_group.centred_answers(respondents.answers), flagged, typical)
    suspects = replace(respondents, rows=respondents.rows[flagged & survey.counted[respondents.rows]])
    return SurveyModel(preparation, fitted, convergence, profile, directions.share_heeding(fitted, suspects.answers))


def _log_odds(fitted: Parameters, sample: Sample) -> Floats:
    return posterior_of(fitted, sample).log_odds[sample.case_of]


def _repeated_items(survey: Survey, rows: Ints) -> dict[str, str]:
    """Of two near-duplicates one is left out. Together they would capture the trait, and misfit the honest."""
    repeats = {}
    for scale in survey.scales.values():
        for pair in near_duplicates(correlations(scale.codes[rows])):
            kept, dropped = sorted(scale.items[item] for item in pair)
            repeats[dropped] = kept
    return repeats


def _time_centres(survey: Survey, rows: Ints) -> dict[str, float]:
    logs = np.log(survey.seconds.iloc[rows][survey.answered[rows] > 0])
    return {
        name: float(own.median()) for name, own in logs.items() if own.count() >= FEWEST_TIMED and own.nunique() > 1
    }
