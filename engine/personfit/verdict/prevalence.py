"""The whole-survey model's prevalence with an interval, overall and by group."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, expit, logit

from personfit.arrays import Floats, Ints
from personfit.model.estimation import climb
from personfit.model.objective import Prior
from personfit.model.responses import Responses
from personfit.model.sample import kish_effect, person_weights, sample_from
from personfit.model.sides import closed_forms
from personfit.model.starts import PSEUDO_COUNT
from personfit.verdict.survey_model import SurveyModel, without_items

EDGE = 1e-9
MOST_PERSONS = 1500
MOST_CLIMBS = 3
TOLERANCE = 0.02


class Prevalence(NamedTuple):
    """The share whose answers are detectably careless throughout, with its 95% interval."""

    estimate: float
    low: float
    high: float


def prevalence_of(
    log_ratios: Floats, weights: Floats | None, clusters: Ints | None, inflation: float = 1.0
) -> Prevalence:
    """The maximum-likelihood share given each person's likelihood ratio, with a 95% likelihood interval.

    The interval is widened by the design effect, and by `inflation` for the calibration's own uncertainty.
    """
    weights = person_weights(np.ones(len(log_ratios), bool), weights)

    def scores(share: float) -> Floats:
        return (expit(log_ratios + logit(share)) - share) / (share * (1 - share))

    def height(share: float) -> float:
        return float(weights @ np.logaddexp(np.log1p(-share), np.log(share) + log_ratios))

    def root(function: Callable[[float], float], low: float, high: float) -> float:
        """Of a falling function; an end of the range if there is none."""
        return low if function(low) <= 0 else high if function(high) >= 0 else brentq(function, low, high, xtol=1e-7)

    estimate = root(lambda share: float(weights @ scores(share)), EDGE, 1 - EDGE)
    design_effect = kish_effect(weights)
    if 5 < estimate * weights.sum() < weights.sum() - 5:
        weighted = weights * scores(estimate)
        totals = weighted if clusters is None else np.bincount(clusters, weighted)
        design_effect = float(totals @ totals) / max(float(weighted @ scores(estimate)), EDGE)
    floor = height(estimate) - chdtri(1, 0.05) / 2 * inflation * design_effect
    low = root(lambda share: floor - height(share), EDGE, estimate)
    high = root(lambda share: height(share) - floor, estimate, 1 - EDGE)
    return Prevalence(round(estimate, 6), round(low, 6), round(high, 6))


def calibration_inflation(model: SurveyModel, responses: Responses) -> float:
    """How much flatter prevalence's likelihood is when all else is refitted than when it is held.

    One refit, three standard errors above the estimate, gives the ratio of the two curvatures.
    """
    sample = sample_from(without_items(responses, model.left_out))
    sample = sample.thinned(MOST_PERSONS) if len(sample) > 1.5 * MOST_PERSONS else sample
    start = model.parameters
    refit = partial(climb, sample=sample, prior=Prior(PSEUDO_COUNT), fixed=closed_forms(start, sample))
    for _ in range(MOST_CLIMBS):
        top = refit(start, tolerance=TOLERANCE)
        share = top.parameters.prevalence
        error = np.sqrt((share * (1 - share) + 1 / sample.size) / sample.size)
        moved = replace(top.parameters, prevalence=min(share + 3 * error, (1 + share) / 2))
        held = refit(moved, tolerance=np.inf, hold_prevalence=True)
        refitted = refit(moved, tolerance=TOLERANCE, hold_prevalence=True)
        if refitted.value < top.value:
            break
        start = refitted.parameters  # the climb had stopped short on a ridge
    return float(np.clip((top.value - held.value) / max(top.value - refitted.value, 1e-3), 1, 100))
