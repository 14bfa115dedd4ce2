"""The typical class: a GRM for each scale, joined by a response style and a general factor.

A person's cell is a (style, general factor) pair. Given the cell the scales are independent.
The plain GRM is the case of one cell.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from personfit.arrays import Floats, Ints
from personfit.model.grid import Grid, Quadrature
from personfit.model.items import Items, category_table, coefficient_derivatives
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample
from personfit.numerics import products
from personfit.numerics.patterns import Patterns
from personfit.numerics.runtime import in_threads, kernel, slices

TASK = 1_500_000  # multiplications that repay handing a task to a thread
MOST_TASKS = 8


class Derivatives(NamedTuple):
    log_prior: float
    gradient: Floats  # (items, coefficients)
    information: Floats  # (items, coefficients, coefficients)
    by_loading: float


@dataclass
class ScaleLikelihood:
    """One scale's likelihood by pattern and cell, with what its reverse needs."""

    patterns: Patterns
    items: Items
    grid: Grid
    parameters: Parameters
    loading: float | None

    def __post_init__(self) -> None:
        items = self.items
        rows = self.patterns.item_rows
        self.coefficients = styled_coefficients(items, self.parameters)
        self.table, self.below = category_table(self.coefficients, items.n_categories, self.grid.theta)
        self.blocks = products.block_table(self.table, rows)
        self.priors = self.by_loading = self.grid.weights[None]
        if self.loading is not None:
            self.priors, self.by_loading = _given_general(
                self.grid.theta, self.parameters.quadrature.general.theta, self.loading
            )
        # Each task fills a table of counts of its own, so it must have much more work than rows.
        work = self.patterns.block_rows.size / max(TASK / self.table.shape[1], 16 * len(rows))
        n_tasks = min(MOST_TASKS, 2 ** int(math.log2(work + 1)))
        self.tasks = slices(len(self.patterns), -(-len(self.patterns) // n_tasks))
        self.integrals, self.lifts = self.integrate(self.priors)

    def integrate(self, priors: Floats) -> tuple[Floats, Floats]:
        rows = self.patterns.block_rows
        integrals = np.empty((len(rows), self.coefficients.shape[1] * len(priors)))
        lifts = np.empty(len(rows))
        in_threads(lambda t: products.integrate(self.blocks, rows[t], priors, integrals[t], lifts[t]), self.tasks)
        return integrals, lifts

    def derivatives(self, shares: Floats, pseudo_count: float) -> Derivatives:
        rows = self.patterns.block_rows
        parts = in_threads(lambda t: products.distribute(self.blocks, rows[t], self.priors, shares[t]), self.tasks)
        block_counts = reduce(iadd, (counts for counts, _ in parts))
        counts = products.item_counts(block_counts, self.patterns.item_rows, len(self.table))
        log_prior = products.add_pseudo_counts(self.table, self.grid.weights, pseudo_count, counts)
        gradient, information = coefficient_derivatives(
            self.coefficients, self.items.n_categories, self.grid.theta, self.table, self.below, counts
        )
        by_loading = 0.0
        if self.loading is not None:
            by_loading = float(sum(np.vdot(by_prior, self.by_loading) for _, by_prior in parts))
        if self.parameters.style is None:
            return Derivatives(log_prior, gradient[:, 0], information[:, 0], by_loading)
        spreads = _spreads(self.items, self.parameters.quadrature)
        gradient = (gradient[:, :, None] @ spreads)[:, :, 0]
        information = spreads.swapaxes(2, 3) @ information @ spreads
        return Derivatives(log_prior, gradient.sum(axis=1), information.sum(axis=1), by_loading)


class TypicalClass:
    """The log-likelihood of each case if it is typical, and its posterior over the cells."""

    def __init__(self, parameters: Parameters, sample: Sample, grids: Sequence[Grid]) -> None:
        self.parameters = parameters
        self.sample = sample
        loadings = parameters.loadings
        items = parameters.items.split(sample.item_slices)

        def scale_likelihood(s: int) -> ScaleLikelihood:
            loading = None if loadings is None else loadings[s]
            return ScaleLikelihood(sample.scales[s], items[s], grids[s], parameters, loading)

        self.scales = in_threads(scale_likelihood, range(len(grids)))
        self.by_style = style_weights(parameters)
        general = np.ones(1) if loadings is None else parameters.quadrature.general.weights
        self.cell_weights: np.ndarray = (self.by_style[:, None] * general).ravel()
        self.cells: np.ndarray = self.cell_weights[None].repeat(len(sample), axis=0)
        self.log_likelihood = np.zeros(len(sample))
        in_threads(self._join, slices(len(sample), min(10_000, 60_000 // len(self.cell_weights))))

    def _join(self, cases: slice) -> None:
        """Multiply the scales into these cases' posterior over the cells, and into their log-likelihood."""
        cells = self.cells[cases]
        for scale, pattern_of in zip(self.scales, self.sample.pattern_of):
            products.join_scale(scale.integrals, scale.lifts, pattern_of[cases], cells, self.log_likelihood[cases])
        products.normalise(cells, self.log_likelihood[cases])

    def derivatives(self, weights: Floats, pseudo_count: float) -> list[Derivatives]:
        """For each scale, of the sum of the cases' log-likelihoods with these weights."""

        def of_scale(s: int) -> Derivatives:
            scale = self.scales[s]
            shares = products.split_scale(scale.integrals, self.sample.pattern_of[s], self.cells, weights)
            return scale.derivatives(shares, pseudo_count)

        return in_threads(of_scale, range(len(self.scales)))

    def style_posterior(self) -> Floats:
        return self.cells.reshape(len(self.cells), len(self.by_style), -1).sum(axis=2)

    def mean_style(self) -> Floats:
        """Each case's posterior mean: positive for a liking of the end categories. NaN without styles."""
        if self.parameters.style is None:
            return np.full(len(self.sample), np.nan)
        return self.style_posterior() @ -self.parameters.quadrature.styles

    def trait(self, s: int) -> tuple[Floats, Floats]:
        """Each case's posterior mean and SD of one scale's trait."""
        scale = self.scales[s]
        pattern_of = self.sample.pattern_of[s]

        def moment(power: int) -> Floats:
            by_cell = scale.integrate(scale.priors * scale.grid.theta**power)[0] / (scale.integrals + products.FLOOR)
            return np.einsum("pc,pc->p", self.cells, by_cell.take(pattern_of, axis=0))

        mean = moment(1)
        return mean, np.sqrt(np.maximum(moment(2) - mean**2, 0))


def styled_coefficients(items: Items, parameters: Parameters) -> Floats:
    """(items, styles, coefficients)."""
    if parameters.style is None:
        return items.coefficients[:, None]
    return (_spreads(items, parameters.quadrature) @ items.coefficients[:, None, :, None])[..., 0]


def _spreads(items: Items, quadrature: Quadrature) -> Floats:
    return _spreads_of(tuple(items.n_categories.tolist()), quadrature)


@lru_cache(maxsize=256)
def _spreads_of(formats: tuple[int, ...], quadrature: Quadrature) -> Floats:
    return np.array([_spread(n_categories, max(formats), quadrature) for n_categories in formats])


def style_weights(parameters: Parameters) -> Floats:
    """The share of each style node."""
    if parameters.style is None:
        return np.ones(1)
    return _weights_at(parameters.style, _squared_steps(len(parameters.quadrature.styles)))


def style_derivative(style: float, counts: Floats) -> float:
    """Of sum(counts * log(style_weights))."""
    steps = _squared_steps(len(counts))
    return float((counts - counts.sum() * _weights_at(style, steps)) @ steps / style)


def _squared_steps(n_styles: int) -> Ints:
    return (np.arange(n_styles) - n_styles // 2) ** 2


def _weights_at(style: float, squared_steps: Ints) -> Floats:
    weights = style**squared_steps
    return weights / weights.sum()


@cache
def _spread(n_categories: int, width: int, quadrature: Quadrature) -> Floats:
    """For each style, the matrix that spreads an item's thresholds about their middle."""
    pivot = np.zeros(width)
    np.add.at(pivot, [n_categories // 2, (n_categories + 1) // 2], 0.5)
    is_threshold = (np.arange(width) > 0) & (np.arange(width) < n_categories)
    stretch = is_threshold[:, None] * (np.eye(width) - pivot)
    return np.eye(width) + np.expm1(quadrature.styles)[:, None, None] * stretch


@kernel
def _given_general(theta: Floats, general: Floats, loading: float) -> tuple[Floats, Floats]:
    """The trait's prior at each node of the general factor, and its derivative in the loading."""
    variance = 1 - loading**2
    priors = np.empty((len(general), len(theta)))
    scores = np.empty(priors.shape)
    for node in range(len(general)):
        total = mean_score = 0.0
        for q in range(len(theta)):
            residual = theta[q] - loading * general[node]
            priors[node, q] = np.exp(-residual * residual / (2 * variance))
            scores[node, q] = residual * (general[node] - loading * residual / variance) / variance
            total += priors[node, q]
            mean_score += priors[node, q] * scores[node, q]
        for q in range(len(theta)):
            priors[node, q] /= total
            scores[node, q] = priors[node, q] * (scores[node, q] - mean_score / total)
    return priors, scores
