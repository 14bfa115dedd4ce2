"""Attention checks. Each has its own failure rate among the attentive and among the careless.

So a trick question that nearly everybody fails counts for little.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, log_expit

from personfit.arrays import Bools, Floats
from personfit.model.evidence.base import Normal, Source, Terms
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Moderates

# The attentive fail a check 2% of the time, and the surest careless about half the time.
PRIOR = Normal(mean=np.array([-3.8, 0.0]), sd=np.array([1.0, 0.7]))


@dataclass(frozen=True)
class Checks(Source):
    failing_if_attentive: Moderates  # log odds, by check
    failing_if_careless: Moderates

    name = "checks"
    column = "check_evidence"
    title = "attention checks"
    remark = "an attention check was failed"
    is_symptom = True

    @classmethod
    def start(cls, responses: Responses) -> Self | None:
        if responses.failed is None:
            return None
        return cls(*(np.full(responses.failed.shape[1], mean) for mean in PRIOR.mean))

    @property
    def prior(self) -> Normal:
        return Normal(*(values.repeat(len(self.failing_if_careless)) for values in PRIOR))

    def moved(self, coefficients: Floats) -> Self:
        return type(self)(*np.split(coefficients, 2))

    def observed(self, responses: Responses) -> Floats:
        """(2, persons, checks) as one row a person: failed, and passed."""
        if responses.failed is None:
            return np.zeros((len(responses), 2 * len(self.failing_if_careless)))
        return np.hstack([responses.failed == 1, responses.failed == 0]).astype(float)

    def terms(self, observed: Floats) -> Terms:
        sides = self.failing_if_attentive, self.failing_if_careless
        return Terms(*(observed @ log_expit(np.concatenate([failing, -failing])) for failing in sides))

    def gradient(self, observed: Floats, attentive: Floats, careless: Floats) -> Floats:
        def of_side(failing: Floats, weights: Floats) -> Floats:
            failed, passed = np.split(weights @ observed, 2)
            return failed - (failed + passed) * expit(failing)

        return np.concatenate(
            [of_side(self.failing_if_attentive, attentive), of_side(self.failing_if_careless, careless)]
        )

    def draw(self, responses: Responses, is_careless: Bools, rng: np.random.Generator) -> Responses:
        rates = expit(np.where(is_careless[:, None], self.failing_if_careless, self.failing_if_attentive))
        return replace(responses, failed=(rng.random(rates.shape) < rates).astype(float))

    def suits(self, questionnaire: Questionnaire) -> bool:
        return len(self.failing_if_attentive) == len(self.failing_if_careless) == len(questionnaire.checks)
