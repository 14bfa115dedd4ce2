"""Fitting the whole-survey model to the answers: one class for each person, over all scales together."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from personfit.model.estimation import Convergence, Estimate, best_of, climb, jittered
from personfit.model.mixture import orientation
from personfit.model.objective import STEEPEST_SLOPE, Prior
from personfit.model.parameters import Parameters
from personfit.model.repetition import repetition_in
from personfit.model.sample import Sample
from personfit.model.starts import (
    PSEUDO_COUNT,
    Keys,
    least_blind_weights,
    typical_start,
    unmechanical_weights,
    with_classes,
)
from personfit.progress import taking

TYPICAL_PERSONS = 10.0
TOLERANCE = 0.01
LARGE_TOLERANCE = 0.03  # for each thousand persons
PILOT_TOLERANCE = 0.5  # where a larger sample follows
PILOT = 700  # starts are compared on so many persons, and only the best goes on to a larger sample
PILOT_ITEMS = 60


def prior_for(sample: Sample, keys: Keys) -> Prior:
    """Declared keys bound the slopes' signs: with a majority who lean to one side, a GRM of them fits best."""
    signs = [
        np.zeros(len(scale.n_categories)) if reverse is None else np.where(reverse, -1, 1)
        for scale, reverse in zip(sample.scales, keys)
    ]
    sign = np.concatenate(signs)
    lowest = np.where(sign > 0, 0, -STEEPEST_SLOPE)
    highest = np.where(sign < 0, 0, STEEPEST_SLOPE)
    return Prior(PSEUDO_COUNT, TYPICAL_PERSONS, lowest, highest)


def fit_whole_survey(sample: Sample, keys: Keys, starts: int = 2, seed: int = 0) -> tuple[Parameters, Convergence]:
    """The parameters at the best maximum found, and how the starts fared."""
    prior = prior_for(sample, keys)
    pilot = _pilot_of(sample)
    with taking(0.5):
        rough, convergence = _best_start(
            pilot, keys, prior, starts, seed, TOLERANCE if pilot is sample else PILOT_TOLERANCE
        )
    attentive = expit(-logit(rough.parameters.prevalence) - rough.scores.log_ratios)
    start = with_classes(_oriented(rough.parameters, sample, keys), pilot, pilot.weights * attentive)
    # Shares move slowly away from zero, where a pilot may have left one that the whole sample needs.
    start = replace(start, prevalence=max(start.prevalence, 0.002), style=start.style and max(start.style, 0.01))
    best = climb(start, sample, prior, tolerance=TOLERANCE if pilot is sample else LARGE_TOLERANCE * sample.size / 1000)
    # At exactly 0 nobody in a later sample could be flagged, whatever they answered.
    fitted = replace(best.parameters, prevalence=max(best.parameters.prevalence, 0.1 / sample.size))
    return fitted, replace(convergence, converged=best.converged)


def _pilot_of(sample: Sample) -> Sample:
    """A short survey keeps more persons: each says less, and costs less."""
    n = PILOT * max(1, PILOT_ITEMS // sample.item_slices[-1].stop)
    return sample.thinned(n) if len(sample) > 2.5 * n else sample


def _best_start(
    pilot: Sample, keys: Keys, prior: Prior, starts: int, seed: int, tolerance: float
) -> tuple[Estimate, Convergence]:
    weights = unmechanical_weights(pilot)
    start = with_classes(typical_start(pilot, keys, weights), pilot, weights)
    start = replace(start, prevalence=0.1, repetition=repetition_in(pilot, weights, start.items))
    first = climb(start, pilot, prior, tolerance=tolerance)

    assert first.fixed.careless
    if_careless = first.fixed.careless.mixed(start.shares(careless=True)).log_likelihood * start.repetition
    blindness = (if_careless - first.fixed.random) / (1 - first.fixed.random)
    second = typical_start(pilot, keys, least_blind_weights(pilot, blindness))
    second = replace(second, prevalence=0.5, classes=start.classes, repetition=start.repetition)
    rng = np.random.default_rng(seed)
    others = [second, *(jittered(second, rng) for _ in range(starts - 2))]
    return best_of(others[: starts - 1], pilot, prior, first, tolerance)


def _oriented(parameters: Parameters, sample: Sample, keys: Keys) -> Parameters:
    slopes = parameters.items.slopes
    flips = np.array([orientation(slopes[items], reverse) for items, reverse in zip(sample.item_slices, keys)])
    items = parameters.items.scaled(slopes=np.repeat(flips, [len(scale.n_categories) for scale in sample.scales]))
    if parameters.loadings is None:
        return replace(parameters, items=items)
    loadings = parameters.loadings * flips
    return replace(parameters, items=items, loadings=loadings * orientation(loadings, None))
