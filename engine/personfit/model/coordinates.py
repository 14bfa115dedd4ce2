"""The parameters beside the items, each with the unconstrained coordinates in which the optimiser moves it.

Shares are squared sines or squared coordinates on a sphere. Unlike a logit, these put a share of zero at
an ordinary point, so the optimiser reaches a prevalence of 0 as quickly as any other.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from personfit.arrays import Floats
from personfit.model.parameters import Parameters
from personfit.model.posterior import Posterior
from personfit.model.sides import share_prior
from personfit.model.typical import Derivatives, style_derivative

LARGEST_LOADING = 0.95  # beyond it the trait's prior would be narrower than the grid's spacing
EDGE = 1e-12
NEGLIGIBLE_WEIGHT = 1e-3


class Expectation(NamedTuple):
    """Each case's weight, divided by its posterior."""

    posterior: Posterior
    careless: Floats
    attentive: Floats
    typical: Floats  # the typical class's part of the attentive
    scales: list[Derivatives]
    imagined_typical: float


class Slope(NamedTuple):
    gradient: Floats | float
    inverse_curvature: Floats | float  # roughly; a matrix, or one number for all coordinates


class Coordinates(Protocol):
    def of(self, parameters: Parameters) -> Floats: ...
    def moved(self, parameters: Parameters, point: Floats) -> Parameters: ...
    def slope(self, point: Floats, expected: Expectation) -> Slope: ...


def _share_at(angle: Floats) -> float:
    return min(max(math.sin(angle[0]) ** 2, EDGE), 1 - EDGE)


class Prevalence:
    """An observed share has an information of 4 a person in its angle. Classes are only inferred, and have less."""

    def of(self, parameters: Parameters) -> Floats:
        return np.arcsin(np.sqrt([parameters.prevalence]))

    def moved(self, parameters: Parameters, point: Floats) -> Parameters:
        return parameters.changed(prevalence=_share_at(point))

    def slope(self, point: Floats, expected: Expectation) -> Slope:
        share = _share_at(point)
        n_careless = expected.careless.sum()
        n_attentive = expected.attentive.sum() + expected.imagined_typical
        derivative = n_careless / share - n_attentive / (1 - share)
        return Slope(derivative * math.sin(2 * point[0]), 1 / (2.5 * (n_careless + n_attentive)))


class Style:
    def of(self, parameters: Parameters) -> Floats:
        return np.arcsin(np.sqrt([parameters.style or 0.0]))

    def moved(self, parameters: Parameters, point: Floats) -> Parameters:
        return parameters.changed(style=_share_at(point))

    def slope(self, point: Floats, expected: Expectation) -> Slope:
        counts = np.einsum("p,pj->j", expected.typical, expected.posterior.typical.style_posterior())
        derivative = style_derivative(_share_at(point), counts)
        return Slope(derivative * math.sin(2 * point[0]), 1 / (2.0 * counts.sum() + 10))


class GeneralLoadings:
    def of(self, parameters: Parameters) -> Floats:
        assert parameters.loadings is not None
        return np.arcsin(parameters.loadings / LARGEST_LOADING)

    def moved(self, parameters: Parameters, point: Floats) -> Parameters:
        return parameters.changed(loadings=LARGEST_LOADING * np.sin(point))

    def slope(self, point: Floats, expected: Expectation) -> Slope:
        derivatives = np.array([scale.by_loading for scale in expected.scales])
        return Slope(derivatives * LARGEST_LOADING * np.cos(point), 1 / (0.7 * expected.typical.sum() + 10))


class Shares:
    """Of one side's variants. Many are nearly alike, so their curvature is taken whole, from the cases' scores."""

    def __init__(self, start: Parameters, careless: bool) -> None:
        self.careless = careless
        self.prior = share_prior(start.side(careless))

    def of(self, parameters: Parameters) -> Floats:
        free = np.linalg.solve(self.prior, parameters.shares(self.careless))
        return np.sqrt(np.maximum(free, 1e-4))  # a share of exactly zero could never leave it

    def moved(self, parameters: Parameters, point: Floats) -> Parameters:
        return parameters.with_shares(self.careless, self.prior @ (point**2 / (point @ point)))

    def slope(self, point: Floats, expected: Expectation) -> Slope:
        mixed = expected.posterior.careless if self.careless else expected.posterior.attentive
        weights = expected.careless if self.careless else expected.attentive
        assert mixed
        squared_length = point @ point
        excess = np.einsum("p,pv->v", weights / mixed.total, mixed.side.relative) @ self.prior - weights.sum()
        if not self.careless:
            excess += expected.imagined_typical * (self.prior[0] / mixed.shares[0] - 1)
        near = np.flatnonzero(weights > NEGLIGIBLE_WEIGHT)
        scores = mixed.side.relative[near] / mixed.total[near, None] @ self.prior - 1
        scores *= np.sqrt(weights[near, None]) * (2 * point / squared_length)
        curvature = scores.T @ scores + np.diag(2 * np.abs(excess) + 1) / squared_length
        return Slope(2 * point * excess / squared_length, np.linalg.inv(curvature))


def free_coordinates(start: Parameters, hold_prevalence: bool) -> list[Coordinates]:
    """Those of every part that `start` has. A prevalence of 0, or one that is held, stays."""
    free: list[Coordinates] = [Shares(start, careless) for careless in (True, False) if start.side(careless)]
    if start.prevalence > 0 and not hold_prevalence:
        free.append(Prevalence())
    if start.style is not None:
        free.append(Style())
    if start.loadings is not None:
        free.append(GeneralLoadings())
    return free
