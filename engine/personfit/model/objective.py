"""The log-likelihood as the optimiser sees it: a vector in; a value, a gradient and a preconditioner out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from personfit.arrays import Floats, Ints, consecutive
from personfit.model import speed
from personfit.model.careless import CarelessClasses
from personfit.model.coordinates import COORDINATES
from personfit.model.grid import Grid
from personfit.model.items import Items, are_ordered
from personfit.model.parameters import Parameters
from personfit.model.posterior import Posterior, posterior_of
from personfit.model.sample import Sample
from personfit.model.typical import Derivatives, style_derivative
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
    """Over the items and every other part that `start` has. A prevalence of 0, or one that is held, stays."""

    def __init__(
        self, start: Parameters, sample: Sample, grids: Sequence[Grid], prior: Prior, hold_prevalence: bool = False
    ) -> None:
        self.start, self.sample, self.grids, self.prior = start, sample, grids, prior
        self.careless = CarelessClasses(sample, start.guessing)
        held = {"prevalence"} if hold_prevalence or start.prevalence == 0 else set()
        free = [name for name in COORDINATES if getattr(start, name) is not None and name not in held]
        parts = [start.items.coefficients.ravel(), *(COORDINATES[name].of(getattr(start, name)) for name in free)]
        self.places = dict(zip(free, consecutive(map(len, parts))[1:]))
        self.point = np.concatenate(parts)
        self.scale_starts = np.array([*(items.start for items in sample.item_slices), len(start.items)])

    def parameters(self, point: Floats) -> Parameters:
        shape = self.start.items.coefficients.shape
        items = Items(point[: shape[0] * shape[1]].reshape(shape), self.start.items.n_categories)
        moved: dict[str, Any] = {name: COORDINATES[name].value(point[place]) for name, place in self.places.items()}
        moved["items"] = items
        return Parameters(**vars(self.start) | moved)

    def __call__(self, point: Floats) -> Evaluation | None:
        parameters, prior = self.parameters(point), self.prior
        items = parameters.items
        if not are_ordered(items.coefficients, items.n_categories):
            return None
        posterior = posterior_of(parameters, self.sample, self.grids, self.careless)
        careless_weights = self.sample.weights * posterior.probability
        weights = self.sample.weights - careless_weights, careless_weights
        scales = posterior.typical.derivatives(weights[0], prior.pseudo_count)

        value = posterior.log_likelihood + prior.typical_persons * math.log1p(-parameters.prevalence)
        gradient = np.zeros(len(point))
        by_item = gradient[: items.coefficients.size].reshape(items.coefficients.shape)
        information = np.zeros(by_item.shape + by_item.shape[1:])
        for rows, scale in zip(self.sample.item_slices, scales):
            width = scale.gradient.shape[1]
            by_item[rows, :width], information[rows, :width, :width] = scale.gradient, scale.information
            value += scale.log_prior
        curvatures = {}
        for name, place in self.places.items():
            derivative, curvatures[name] = self._derivatives(name, parameters, posterior, weights, scales)
            gradient[place] = COORDINATES[name].chain(point[place], derivative)
        if parameters.speed is not None and self.start.speed is not None:
            drift = parameters.speed - self.start.speed
            value -= speed.PRIOR_PERSONS * float(drift @ drift) / 2
            gradient[self.places["speed"]] -= speed.PRIOR_PERSONS * drift
            curvatures["speed"] += speed.PRIOR_PERSONS * np.eye(len(drift))

        excess = items.slopes - np.minimum(np.maximum(items.slopes, prior.lowest_slopes), prior.highest_slopes)
        if np.count_nonzero(excess):
            stiffness = WALL * self.sample.size
            value -= stiffness * float(excess @ excess) / 2
            by_item[:, 0] -= stiffness * excess
            information[:, 0, 0] += stiffness * (excess != 0)

        def precondition(vector: Floats) -> Floats:
            result, of_items = np.empty(len(vector)), vector[: by_item.size].reshape(by_item.shape)
            step = solve_blocks(information, of_items)
            n_typical = self.sample.size * (1 - parameters.prevalence) + 1
            _add_trait_moves(items.coefficients, items.n_categories, self.scale_starts, n_typical, of_items, step)
            result[: step.size] = step.ravel()
            for name, place in self.places.items():
                result[place] = _solved(curvatures[name], vector[place])
            return result

        scores = Scores(posterior.log_likelihood, posterior.if_careless - posterior.if_typical)
        return Evaluation(value, gradient, precondition, scores) if math.isfinite(value) else None

    def _derivatives(
        self, name: str, at: Any, posterior: Posterior, weights: tuple[Floats, Floats], scales: list[Derivatives]
    ) -> tuple[Any, Any]:
        """The derivative in a parameter, and roughly its information in the optimiser's coordinates.

        An observed share has 4 a person there. Classes and styles are only inferred, so they have less.
        """
        typical, careless = weights
        n_careless = careless.sum()
        n_typical = self.sample.size - n_careless + self.prior.typical_persons
        match name:
            case "prevalence":
                return n_careless / at.prevalence - n_typical / (1 - at.prevalence), 2.5 * self.sample.size
            case "style":
                counts = np.einsum("p,pj->j", typical, posterior.typical.style_posterior())
                return style_derivative(at.style, counts), 2.0 * n_typical
            case "composition":
                return self.careless.derivative(at.composition, careless), 1.0 * (n_careless + 1)
            case "loadings":
                return np.array([scale.by_loading for scale in scales]), 0.7 * n_typical
            case _:
                assert self.sample.pace is not None
                return speed.derivatives(at.speed, self.sample.pace, np.array(weights))


def _solved(curvature: Any, vector: Floats) -> Floats:
    """A part's curvature is a matrix, or one number for all its coordinates."""
    return np.linalg.solve(curvature, vector) if np.ndim(curvature) else vector / curvature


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
