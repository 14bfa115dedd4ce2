"""Response times. What counts is a person's *haste*: how fast their fastest pages or items were.

Few people rush throughout, and a pause hides a rushed page in a total or a median.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, Bools, Floats
from personfit.model.classes.random import draw_from
from personfit.model.evidence.base import Normal, Source, Terms
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chance, Moderate, Moderates, Positives

PRIOR = Normal(mean=np.array([1.3]), sd=np.array([0.4]))
SD_PER_DEVIATION = 1.4826  # of a normal distribution, for its median absolute deviation
LEAST_SPREAD = 0.1


@dataclass(frozen=True)
class Times(Source):
    centres: Moderates  # each timer's median log seconds an answer
    spreads: Positives  # and their robust SD
    usual_haste: Moderate = 0.0
    slope: Moderate = float(PRIOR.mean[0])  # log odds for each unit of haste
    fastest_part: Chance = 0.2  # of a person's timers, and at least one
    least_haste: Moderate = 0.0  # slower people all count alike: a pause is no evidence of attention
    most_haste: Moderate = 4.0
    neutral_haste: Moderate = 0.4  # where the times say nothing either way

    name = "times"
    column = "time_evidence"
    title = "response times"
    remark = "the answers came unusually fast"
    is_symptom = False

    @classmethod
    def start(cls, responses: Responses) -> Self | None:
        if responses.seconds is None:
            return None
        paces = pd.DataFrame(log_paces(responses))
        centres = paces.median()
        spreads = SD_PER_DEVIATION * (paces - centres).abs().median()
        times = cls(centres.fillna(0).to_numpy(), spreads.fillna(1).clip(lower=LEAST_SPREAD).to_numpy())
        return replace(times, usual_haste=float(np.nan_to_num(pd.Series(times._haste(responses)).median())))

    @property
    def prior(self) -> Normal:
        return PRIOR

    def moved(self, coefficients: Floats) -> Self:
        return replace(self, slope=float(coefficients[0]))

    def observed(self, responses: Responses) -> Floats:
        """Each person's haste beyond the neutral; 0 without times."""
        if responses.seconds is None:
            return np.zeros(len(responses))
        haste = (self._haste(responses) - self.usual_haste).clip(self.least_haste, self.most_haste)
        return np.nan_to_num(haste - self.neutral_haste)

    def terms(self, observed: Floats) -> Terms:
        return Terms(np.zeros(len(observed)), self.slope * observed)

    def gradient(self, observed: Floats, attentive: Floats, careless: Floats) -> Floats:
        return np.array([careless @ observed])

    def draw(self, responses: Responses, is_careless: Bools, rng: np.random.Generator) -> Responses:
        hastes = np.linspace(-4, 8, 121)
        if_attentive = np.exp(-(hastes**2) / 2)
        if_careless = if_attentive * np.exp(self.slope * hastes.clip(self.least_haste, self.most_haste))
        haste = self.usual_haste + hastes[draw_from(np.where(is_careless[:, None], if_careless, if_attentive), rng)]
        paces = np.exp(self.centres - haste[:, None] * self.spreads)
        return replace(responses, seconds=paces * answers_timed(responses))

    def suits(self, questionnaire: Questionnaire) -> bool:
        return len(self.centres) == len(self.spreads) == len(questionnaire.timers)

    def _haste(self, responses: Responses) -> Floats:
        """The mean robust z score of the fastest timers, with fast positive. NaN without times."""
        fastest_first = -np.sort((log_paces(responses) - self.centres) / self.spreads, axis=1)
        n_counted = np.maximum(np.round(self.fastest_part * np.isfinite(fastest_first).sum(axis=1)), 1).astype(int)
        return fastest_first.cumsum(axis=1)[np.arange(len(responses)), n_counted - 1] / n_counted


def answers_timed(responses: Responses) -> Floats:
    """(persons, timers): the answers given under each timer; all of a person's, where its items are not known."""
    answered = responses.codes != MISSING
    pages = responses.questionnaire.timers.values()
    return np.column_stack([answered[:, page].sum(axis=1) if page else responses.answered for page in pages])


def log_paces(responses: Responses) -> Floats:
    """(persons, timers): the log seconds an answer, so that a drop-out's short time is no haste. NaN where unknown."""
    assert responses.seconds is not None
    answers = answers_timed(responses)
    return np.log(responses.seconds / np.where(answers > 0, answers, np.nan))
