"""The log-likelihood as the optimiser sees it: a vector in; a value, a gradient and a preconditioner out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from personfit.arrays import Floats, Ints, consecutive
from personfit.model.coordinates import Expectation, free_coordinates
from personfit.model.grid import Grid
from personfit.model.items import Items, are_ordered
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of
from personfit.model.sample import Sample
from personfit.model.sides import ClosedForms
from personfit.numerics.optimiser import Evaluation, solve_blocks
from personfit.numerics.runtime import kernel

STEEPEST_SLOPE = 12.0  # a loading of .989
WALL = 0.05  # the stiffness of a slope's bounds, for each person


@dataclass(frozen=True)
class Prior:
    """The default keeps estimates finite where no maximum exists, and moves others by about 1e-5."""

    pseudo_count: float = 1e-4  # imagined answers in each category of each item
    typical_persons: float = 0.0
    lowest_slopes: Floats | float = -STEEPEST_SLOPE
    highest_slopes: Floats | float = STEEPEST_SLOPE


class Scores(NamedTuple):
    log_likelihood: float
    log_ratios: Floats  # of careless to typical, for each case


class Objective:
    """Over the items and every other part that `start` has."""

    def __init__(
        self,
        start: Parameters,
        sample: Sample,
        grids: Sequence[Grid],
        prior: Prior,
        fixed: ClosedForms,
        hold_prevalence: bool = False,
    ) -> None:
        self.start = start
        self.sample = sample
        self.grids = grids
        self.prior = prior
        self.fixed = fixed
        free = free_coordinates(start, hold_prevalence)
        points = [start.items.coefficients.ravel(), *(coordinates.of(start) for coordinates in free)]
        self.places = list(zip(free, consecutive(map(len, points))[1:]))
        self.point = np.concatenate(points)
        self.scale_starts = np.array([*(items.start for items in sample.item_slices), len(start.items)])

    def parameters(self, point: Floats) -> Parameters:
        first = self.start.items
        items = Items(point[: first.coefficients.size].reshape(first.coefficients.shape), first.n_categories)
        parameters = self.start.changed(items=items)
        for coordinates, place in self.places:
            parameters = coordinates.moved(parameters, point[place])
        return parameters

    def __call__(self, point: Floats) -> Evaluation | None:
        parameters = self.parameters(point)
        items = parameters.items
        if not are_ordered(items.coefficients, items.n_categories):
            return None
        expected = self._expectation(parameters)
        posterior = expected.posterior

        value = posterior.log_likelihood + self.prior.typical_persons * math.log1p(-parameters.prevalence)
        if posterior.attentive:
            value += self.prior.typical_persons * math.log(posterior.attentive.shares[0])
        gradient = np.zeros(len(point))
        by_item = gradient[: items.coefficients.size].reshape(items.coefficients.shape)
        information = np.zeros(by_item.shape + by_item.shape[1:])
        for rows, scale in zip(self.sample.item_slices, expected.scales):
            width = scale.gradient.shape[1]
            by_item[rows, :width] = scale.gradient
            information[rows, :width, :width] = scale.information
            value += scale.log_prior
        slopes = [(place, coordinates.slope(point[place], expected)) for coordinates, place in self.places]
        for place, slope in slopes:
            gradient[place] = slope.gradient

        excess = items.slopes - np.minimum(
            np.maximum(items.slopes, self.prior.lowest_slopes), self.prior.highest_slopes
        )
        if np.count_nonzero(excess):
            stiffness = WALL * self.sample.size
            value -= stiffness * float(excess @ excess) / 2
            by_item[:, 0] -= stiffness * excess
            information[:, 0, 0] += stiffness * (excess != 0)
        n_typical = expected.typical.sum() + 1

        def precondition(vector: Floats) -> Floats:
            of_items = vector[: by_item.size].reshape(by_item.shape)
            step = solve_blocks(information, of_items)
            _add_trait_moves(items.coefficients, items.n_categories, self.scale_starts, n_typical, of_items, step)
            result = np.empty(len(vector))
            result[: step.size] = step.ravel()
            for place, slope in slopes:
                result[place] = np.dot(slope.inverse_curvature, vector[place])
            return result

        scores = Scores(posterior.log_likelihood, posterior.log_ratios)
        return Evaluation(value, gradient, precondition, scores) if math.isfinite(value) else None

    def _expectation(self, parameters: Parameters) -> Expectation:
        posterior = posterior_of(parameters, self.sample, self.grids, self.fixed)
        careless = self.sample.weights * posterior.probability
        attentive = typical = self.sample.weights - careless
        if posterior.attentive:
            typical = typical * posterior.attentive.posterior(slice(1))
        if parameters.classes:
            typical = typical / parameters.repetition
        scales = posterior.typical.derivatives(typical, self.prior.pseudo_count)
        return Expectation(posterior, careless, attentive, typical, scales, self.prior.typical_persons)


@kernel
def _add_trait_moves(
    coefficients: Floats, n_categories: Ints, scale_starts: Ints, n: float, gradient: Floats, step: Floats
) -> None:
    """Add the moves that shift and stretch each scale's trait, as parameter-expanded EM does.

    Along these two directions only the trait's prior informs the fit, so the complete-data
    information overstates the curvature most there, and more so the longer the scale.
    """
    for s in range(len(scale_starts) - 1):
        shift = stretch = 0.0
        for item in range(scale_starts[s], scale_starts[s + 1]):
            stretch += coefficients[item, 0] * gradient[item, 0] / (2 * n)
            for k in range(1, n_categories[item]):
                shift += coefficients[item, 0] * gradient[item, k] / n
        for item in range(scale_starts[s], scale_starts[s + 1]):
            step[item, 0] += stretch * coefficients[item, 0]
            for k in range(1, n_categories[item]):
                step[item, k] += shift * coefficients[item, 0]
