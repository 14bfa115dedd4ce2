"""From the answers' raw log odds and the other evidence to a probability that means what it says.

A latent-class regression. The raw odds treat a hundred answers as independent, so they are tempered. Symptoms, such as
failed checks, show how far to trust them in this survey; without any, the priors stand.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from personfit.arrays import Floats, consecutive
from personfit.model.evidence import SOURCES
from personfit.model.evidence.base import Normal, Source
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Moderate, Positive, by_name

BEND = 3.0
# A short scale needs no tempering: its trust is the bend, which leaves moderate log odds as they are.
SHORT = 8  # items
LONG = 16
LONG_INTERCEPT = -0.3
LONG_TRUST = 2.1
# One rating scale has no others to check it, and on a test guessing looks like not knowing.
UNCHECKED_TRUST = 1.7
INTERCEPT_SD = 0.7
TRUST_SD = 0.8
LEAST_TRUST = 0.1


@dataclass(frozen=True)
class Weighing:
    """log odds = intercept + trust * asinh(raw log odds / bend) + each source's evidence."""

    trust: Positive
    intercept: Moderate = 0.0
    bend: Positive = BEND
    sources: Annotated[dict[str, Source], *by_name(SOURCES)] = field(default_factory=dict)

    @classmethod
    def before_any_data(cls, questionnaire: Questionnaire) -> "Weighing":
        """The prior's mean, without sources."""
        length = float(np.clip(np.log(len(questionnaire) / SHORT) / np.log(LONG / SHORT), 0, 1))
        n_rating_scales = len(np.unique(questionnaire.scale_of_item[questionnaire.is_rating]))
        long_trust = LONG_TRUST if n_rating_scales > 1 else UNCHECKED_TRUST
        return cls(trust=BEND + length * (long_trust - BEND), intercept=length * LONG_INTERCEPT)

    def tempered(self, raw_log_odds: Floats | float) -> Floats:
        """The log odds from the answers alone."""
        return self.intercept + self.trust * np.arcsinh(raw_log_odds / self.bend)

    def evidence(self, responses: Responses) -> dict[str, Floats]:
        """What each source adds to each person's log odds."""
        return {name: source.terms(source.observed(responses)).evidence for name, source in self.sources.items()}


def fit_weighing(responses: Responses, raw_log_odds: Floats) -> Weighing:
    """The weighing at its posterior mode, with every registered source that the responses hold."""
    sources = {name: source for name, kind in SOURCES.items() if (source := kind.start(responses))}
    start = replace(Weighing.before_any_data(responses.questionnaire), sources=sources)
    if not any(source.is_symptom for source in sources.values()):
        return start
    loss = WeighingLoss(start, responses, raw_log_odds)
    bounds = [(None, None), (LEAST_TRUST, None), *[(None, None)] * (len(loss.prior.mean) - 2)]
    return loss.weighing(minimize(loss, loss.prior.mean, jac=True, bounds=bounds, options={"ftol": 1e-12}).x)


class WeighingLoss:
    """The negative log posterior of the symptoms, with its gradient, over the intercept, the trust and the sources."""

    def __init__(self, start: Weighing, responses: Responses, raw_log_odds: Floats) -> None:
        self.start = start
        self.weights = np.ones(len(responses)) if responses.weights is None else responses.weights
        self.predictors = np.array([np.ones(len(responses)), np.arcsinh(raw_log_odds / start.bend)])
        self.observed = [source.observed(responses) for source in start.sources.values()]
        of_answers = Normal(np.array([start.intercept, start.trust]), np.array([INTERCEPT_SD, TRUST_SD]))
        priors = [of_answers, *(source.prior for source in start.sources.values())]
        self.prior = Normal(*map(np.concatenate, zip(*priors)))
        self.places = consecutive(len(prior.mean) for prior in priors)[1:]

    def weighing(self, point: Floats) -> Weighing:
        moved = {name: source.moved(point[at]) for (name, source), at in zip(self.start.sources.items(), self.places)}
        return replace(self.start, intercept=float(point[0]), trust=float(point[1]), sources=moved)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        parts = list(zip(self.weighing(point).sources.values(), self.observed))
        before = point[:2] @ self.predictors
        of_symptoms = np.zeros(len(before))
        log_likelihoods = np.zeros(len(before))
        for source, observed in parts:
            terms = source.terms(observed)
            if source.is_symptom:
                of_symptoms += terms.evidence
                log_likelihoods += terms.if_attentive
            else:
                before += terms.evidence
        log_likelihoods += np.logaddexp(0, before + of_symptoms) - np.logaddexp(0, before)

        careless = self.weights * expit(before + of_symptoms)
        surprise = careless - self.weights * expit(before)
        gradients = [self.predictors @ surprise]
        for source, observed in parts:
            sides = (self.weights - careless, careless) if source.is_symptom else (-surprise, surprise)
            gradients.append(source.gradient(observed, *sides))
        distance = (point - self.prior.mean) / self.prior.sd
        value = distance @ distance / 2 - self.weights @ log_likelihoods
        return float(value), distance / self.prior.sd - np.concatenate(gradients)
