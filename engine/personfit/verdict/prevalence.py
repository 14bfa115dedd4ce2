"""The whole-survey model's prevalence with an interval, overall and by group."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, expit, logit

from personfit.arrays import Floats, Ints
from personfit.model.estimation import climb
from personfit.model.objective import Prior
from personfit.model.sample import kish_effect, person_weights
from personfit.model.whole_survey import PSEUDO_COUNT
from personfit.verdict.judgement import Judgement

EDGE = 1e-9
MOST_PERSONS, MOST_CLIMBS = 5000, 3


class Prevalence(NamedTuple):
    estimate: float
    low: float
    high: float
    unsettled: float = 0.0  # a further share that looks careless but may be honest; only `high` counts it

    def settled(self, part: float) -> "Prevalence":
        """If only this part of the evidence is beyond what honest answers can mimic."""
        estimate, low, unsettled = self.estimate * part, self.low * part, self.estimate * (1 - part)
        return Prevalence(round(estimate, 6), round(low, 6), self.high, round(unsettled, 6))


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


def calibration_inflation(judged: Judgement) -> float:
    """How much flatter prevalence's likelihood is when all else is refitted than when it is held.

    One refit, three standard errors above the estimate, gives the ratio of the two curvatures.
    """
    sample = replace(judged.respondents).sample  # of a copy, so that it is not kept
    sample = sample.thinned(MOST_PERSONS) if len(sample) > 1.5 * MOST_PERSONS else sample
    prior, start = Prior(PSEUDO_COUNT), judged.model.parameters
    for _ in range(MOST_CLIMBS):
        top = climb(start, sample, prior, tolerance=1e-2)
        share = top.parameters.prevalence
        error = np.sqrt((share * (1 - share) + 1 / sample.size) / sample.size)
        moved = replace(top.parameters, prevalence=min(share + 3 * error, (1 + share) / 2))
        held, refitted = (
            climb(moved, sample, prior, tolerance=tolerance, hold_prevalence=True) for tolerance in (np.inf, 1e-2)
        )
        if refitted.value < top.value:
            break
        start = refitted.parameters  # the climb had stopped short on a ridge
    return float(np.clip((top.value - held.value) / max(top.value - refitted.value, 1e-3), 1, 100))
