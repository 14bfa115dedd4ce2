"""The typical class: a GRM for each scale, joined by a response style and a general factor.

A person's cell is a (style, general factor) pair. Given the cell the scales are independent.
The plain GRM is the case of one cell.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate
from operator import iadd
from typing import NamedTuple

import numpy as np

from personfit.arrays import Floats
from personfit.model.grid import Grid, grid_of
from personfit.model.items import Items, category_table, coefficient_derivatives
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample
from personfit.numerics import products
from personfit.numerics.patterns import Patterns
from personfit.numerics.runtime import in_threads, slices

STYLE_STEPS = np.arange(-3, 4)
STYLES = 0.35 * STYLE_STEPS  # the log of the factor by which a person's thresholds spread
GENERAL = grid_of(12, 3.3)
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
    styled: bool
    loading: float | None

    def __post_init__(self) -> None:
        items, rows = self.items, self.patterns.item_rows
        self.coefficients = items.coefficients[:, None]
        if self.styled:
            self.spreads = np.array([_spread(k, items.coefficients.shape[1]) for k in items.n_categories])
            self.coefficients = (self.spreads @ self.coefficients[..., None])[..., 0]
        self.table, self.below = category_table(self.coefficients, items.n_categories, self.grid.theta)
        self.blocks = products.block_table(self.table, rows)
        self.priors = self.grid.weights[None] if self.loading is None else _given_general(self)[0]
        # Each task fills a table of counts of its own, so it must have much more work than rows.
        work = self.patterns.block_rows.size / max(TASK / self.table.shape[1], 16 * len(rows))
        n_tasks = min(MOST_TASKS, 2 ** int(math.log2(work + 1)))
        self.tasks = slices(len(self.patterns), -(-len(self.patterns) // n_tasks))
        self.integrals, self.lifts = self.integrate(self.priors)

    def integrate(self, priors: Floats) -> tuple[Floats, Floats]:
        rows = self.patterns.block_rows
        integrals, lifts = np.empty((len(rows), self.coefficients.shape[1] * len(priors))), np.empty(len(rows))
        in_threads(lambda t: products.integrate(self.blocks, rows[t], priors, integrals[t], lifts[t]), self.tasks)
        return integrals, lifts

    def derivatives(self, shares: Floats, pseudo_count: float) -> Derivatives:
        rows = self.patterns.block_rows
        parts = in_threads(lambda t: products.distribute(self.blocks, rows[t], self.priors, shares[t]), self.tasks)
        block_counts = reduce(iadd, (part[0] for part in parts))
        counts = products.item_counts(block_counts, self.patterns.item_rows, len(self.table))
        log_prior = products.add_pseudo_counts(self.table, self.grid.weights, pseudo_count, counts)
        gradient, information = coefficient_derivatives(
            self.coefficients, self.items.n_categories, self.grid.theta, self.table, self.below, counts
        )
        by_loading = 0.0 if self.loading is None else sum((p[1] * _given_general(self)[1]).sum() for p in parts)
        if not self.styled:
            return Derivatives(log_prior, gradient[:, 0], information[:, 0], by_loading)
        back = self.spreads.swapaxes(2, 3)
        gradient, information = (back @ gradient[..., None])[..., 0], back @ information @ self.spreads
        return Derivatives(log_prior, gradient.sum(axis=1), information.sum(axis=1), by_loading)


class TypicalClass:
    """The log-likelihood of each case if it is typical, and its posterior over the cells."""

    def __init__(self, parameters: Parameters, sample: Sample, grids: Sequence[Grid]) -> None:
        self.sample = sample
        loadings, styled = parameters.loadings, parameters.style is not None
        items = parameters.items.split(sample.item_slices)

        def scale_likelihood(s: int) -> ScaleLikelihood:
            loading = None if loadings is None else loadings[s]
            return ScaleLikelihood(sample.scales[s], items[s], grids[s], styled, loading)

        self.scales = in_threads(scale_likelihood, range(len(grids)))
        by_style = style_weights(parameters.style)
        self.cell_weights: np.ndarray = by_style if loadings is None else np.outer(by_style, GENERAL.weights).ravel()
        self.cells = self._prior_cells()
        self.log_likelihood = self._join(range(len(grids)), self.cells)

    def running(self, order: Iterable[int]) -> Iterator[Floats]:
        """The log-likelihood of the first of these scales, of the first two, and so on."""
        cells = self._prior_cells()
        return accumulate(self._join([s], cells) for s in order)

    def _prior_cells(self) -> Floats:
        return self.cell_weights[None].repeat(len(self.sample), axis=0)

    def _join(self, scales: Iterable[int], cells: Floats) -> Floats:
        """Update the posterior over cells by these scales, and return what they add to the log-likelihood."""
        gain = np.zeros(len(cells))

        def join_cases(cases: slice) -> None:
            for s in scales:
                scale, pattern_of = self.scales[s], self.sample.pattern_of[s, cases]
                products.join_scale(scale.integrals, scale.lifts, pattern_of, cells[cases], gain[cases])
            products.normalise(cells[cases], gain[cases])

        in_threads(join_cases, slices(len(cells), min(10_000, 60_000 // cells.shape[1])))
        return gain

    def derivatives(self, weights: Floats, pseudo_count: float) -> list[Derivatives]:
        """For each scale, of the sum of the cases' log-likelihoods with these weights."""

        def of_scale(s: int) -> Derivatives:
            scale = self.scales[s]
            shares = products.split_scale(scale.integrals, self.sample.pattern_of[s], self.cells, weights)
            return scale.derivatives(shares, pseudo_count)

        return in_threads(of_scale, range(len(self.scales)))

    def style_posterior(self) -> Floats:
        return self.cells.reshape(len(self.cells), len(STYLES), -1).sum(axis=2)

    def trait(self, s: int) -> tuple[Floats, Floats]:
        """Each case's posterior mean and SD of one scale's trait."""
        scale, pattern_of = self.scales[s], self.sample.pattern_of[s]

        def moment(power: int) -> Floats:
            by_cell = scale.integrate(scale.priors * scale.grid.theta**power)[0] / (scale.integrals + products.FLOOR)
            return np.einsum("pc,pc->p", self.cells, by_cell.take(pattern_of, axis=0))

        mean = moment(1)
        return mean, np.sqrt(np.maximum(moment(2) - mean**2, 0))


def style_weights(style: float | None) -> Floats:
    if style is None:
        return np.ones(1)
    weights = style**STYLE_STEPS**2
    return weights / weights.sum()


def style_derivative(style: float, counts: Floats) -> float:
    """Of sum(counts * log(style_weights))."""
    return float((counts - counts.sum() * style_weights(style)) @ STYLE_STEPS**2 / style)


@cache
def _spread(n_categories: int, width: int) -> Floats:
    """For each style, the matrix that spreads an item's thresholds about their middle."""
    pivot = np.zeros(width)
    np.add.at(pivot, [n_categories // 2, (n_categories + 1) // 2], 0.5)
    is_threshold = (np.arange(width) > 0) & (np.arange(width) < n_categories)
    stretch = is_threshold[:, None] * (np.eye(width) - pivot)
    return np.eye(width) + np.expm1(STYLES)[:, None, None] * stretch


def _given_general(scale: ScaleLikelihood) -> tuple[Floats, Floats]:
    """The trait's prior at each node of the general factor, and its derivative in the loading."""
    assert scale.loading is not None
    variance, general = 1 - scale.loading**2, GENERAL.theta[:, None]
    residual = scale.grid.theta - scale.loading * general
    density = np.exp(-(residual**2) / (2 * variance))
    priors = density / density.sum(axis=1, keepdims=True)
    scores = residual * (general - scale.loading * residual / variance) / variance
    return priors, priors * (scores - (priors * scores).sum(axis=1, keepdims=True))
