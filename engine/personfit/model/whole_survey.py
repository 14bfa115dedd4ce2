"""Fitting the whole-survey model: one class for each person, over all scales together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from personfit.arrays import MISSING, Bools, Floats
from personfit.model import speed
from personfit.model.careless import CarelessClasses, even_composition
from personfit.model.estimation import Convergence, best_of, climb, jittered, starting_items
from personfit.model.items import Items
from personfit.model.mixture import orientation
from personfit.model.objective import STEEPEST_SLOPE, Prior
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample
from personfit.progress import tracked

PSEUDO_COUNT = 0.1
TYPICAL_PERSONS = 10.0
TOLERANCE, PILOT_TOLERANCE, ROUGH_TOLERANCE = 1e-4, 1e-3, 0.1
PILOT = 1000  # starts are compared on so many persons, and only the best goes on to a larger sample
PILOT_ITEMS = 60
Keys = Sequence[Bools | None]


def prior_for(sample: Sample, keys: Keys) -> Prior:
    """Declared keys bound the slopes' signs: with a majority of straight-liners, a GRM of them fits best."""
    signs = [np.zeros(len(s.n_categories)) if k is None else np.where(k, -1, 1) for s, k in zip(sample.scales, keys)]
    sign = np.concatenate(signs)
    return Prior(
        PSEUDO_COUNT, TYPICAL_PERSONS, np.where(sign > 0, 0, -STEEPEST_SLOPE), np.where(sign < 0, 0, STEEPEST_SLOPE)
    )


def pilot_of(sample: Sample) -> Sample:
    """A short survey keeps more persons: each says less, and costs less."""
    n = PILOT * max(1, PILOT_ITEMS // sample.item_slices[-1].stop)
    return sample.thinned(n) if len(sample) > 2.5 * n else sample


def fit_whole_survey(
    sample: Sample, keys: Keys, guessing: Floats | None = None, starts: int = 2, seed: int = 0
) -> tuple[Parameters, Convergence]:
    prior, pilot = prior_for(sample, keys), pilot_of(sample)
    tolerance = TOLERANCE if pilot is sample else PILOT_TOLERANCE
    for stage in tracked(range(2 if pilot is sample else 3)):
        if stage == 0:
            best = climb(_start(pilot, keys, guessing, pilot.weights, 0.1), pilot, prior, tolerance=tolerance)
        elif stage == 1:
            rng = np.random.default_rng(seed)
            others = [_start(pilot, keys, guessing, _least_blind(pilot), 0.5)]
            others += [jittered(others[0], rng) for _ in range(starts - 2)]
            best, convergence = best_of(others[: starts - 1], pilot, prior, best, tolerance)
        else:
            best = climb(_reopened(best.parameters), sample, prior, tolerance=TOLERANCE * sample.size / PILOT)
    # At exactly 0 nobody in a later sample could be flagged, whatever they answered.
    fitted = replace(best.parameters, prevalence=max(best.parameters.prevalence, 0.1 / sample.size))
    return _oriented(fitted, sample, keys), replace(convergence, converged=best.converged)


def roughly_refitted(fitted: Parameters, sample: Sample, keys: Keys) -> Parameters:
    """From a fit to nearly the same people."""
    return climb(_reopened(fitted), pilot_of(sample), prior_for(sample, keys), tolerance=ROUGH_TOLERANCE).parameters


def _reopened(fitted: Parameters) -> Parameters:
    """Shares move slowly away from zero, where a pilot may have left one that the whole sample needs."""
    assert fitted.composition is not None
    return replace(
        fitted,
        prevalence=max(fitted.prevalence, 0.002),
        composition=0.9 * fitted.composition + 0.1 * even_composition(0.3),
        style=fitted.style and max(fitted.style, 0.01),
    )


def _least_blind(sample: Sample) -> Floats:
    """Weights for the quarter least like content-blind, from whom a GRM can start when most are careless."""
    careless = CarelessClasses(sample)
    likeness = (careless.log_likelihood(even_composition(0)) - careless.random) / (1 - careless.random)
    order = np.argsort(likeness)
    limit = likeness[order][np.searchsorted(sample.weights[order].cumsum(), sample.size / 4)]
    return sample.weights * np.where(likeness <= limit + 1e-9, 1, 1e-3)


def _start(sample: Sample, keys: Keys, guessing: Floats | None, weights: Floats, prevalence: float) -> Parameters:
    width = max(scale.n_categories.max() for scale in sample.scales)
    blocks, scores = [], []
    for scale, pattern_of, reverse in zip(sample.scales, sample.pattern_of, keys):
        by_pattern = np.bincount(pattern_of, weights, len(scale)).astype(float)
        items = starting_items(scale, by_pattern, PSEUDO_COUNT)
        if reverse is not None:
            items = items.scaled(slopes=np.where(reverse, -1, 1) * np.sign(items.slopes))
        blocks.append(np.pad(items.coefficients, [(0, 0), (0, width - items.coefficients.shape[1])]))
        answered = scale.codes != MISSING
        means = by_pattern @ (scale.codes * answered) / np.maximum(by_pattern @ answered, 1e-9)
        scores.append((((scale.codes - means) * answered) @ items.slopes)[pattern_of])
    return Parameters(
        Items(np.vstack(blocks), np.concatenate([scale.n_categories for scale in sample.scales])),
        prevalence,
        composition=even_composition(0.3),
        style=0.4 if width > 2 else None,
        loadings=_starting_loadings(np.array(scores), weights) if len(scores) > 1 else None,
        speed=None if sample.pace is None else speed.start_of(sample.pace[sample.case_of]),
        guessing=guessing,
    )


def _starting_loadings(scores: Floats, weights: Floats) -> Floats:
    covariance = (scores * weights) @ scores.T
    spread = np.sqrt(np.diag(covariance)) + 1e-9
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    loadings = vectors[:, -1] * np.sqrt(max(values[-1] - 1, 0) * len(scores) / (len(scores) - 1))
    return np.where(loadings < 0, -1, 1) * np.clip(1.1 * np.abs(loadings), 0.1, 0.85)


def _oriented(parameters: Parameters, sample: Sample, keys: Keys) -> Parameters:
    slopes = parameters.items.slopes
    flips = np.array([orientation(slopes[items], reverse) for items, reverse in zip(sample.item_slices, keys)])
    items = parameters.items.scaled(slopes=np.repeat(flips, [len(s.n_categories) for s in sample.scales]))
    if parameters.loadings is None:
        return replace(parameters, items=items)
    loadings = parameters.loadings * flips
    return replace(parameters, items=items, loadings=loadings * orientation(loadings, None))
