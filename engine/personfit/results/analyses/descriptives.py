"""Means, group means with their contrasts, and correlations, as statistics of weighted rows.

Values are finite. A row outside the sample has weight 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.results.analyses.variance import Blocks


@dataclass(frozen=True)
class Means:
    """The mean of each column. That of a column of 0 and 1 is a proportion."""

    values: Floats  # (rows, terms)
    weights: Floats

    @computed
    def estimate(self) -> Floats:
        return mean(self.values, self.weights)

    @property
    def units(self) -> Floats:
        return spread(self.values, self.weights)

    def influence(self) -> Floats:
        return (self.values - self.estimate) * (self.weights / self.weights.sum())[:, None]

    def replicated(self, blocks: Blocks) -> Floats:
        return replicate_means(blocks, lambda rows: self.values[rows])


@dataclass(frozen=True)
class GroupMeans:
    """Each group's mean; then, for each group after the first, its mean less the first's."""

    values: Floats
    members: np.ndarray  # (rows, groups), boolean
    weights: Floats

    @computed
    def estimate(self) -> Floats:
        return _with_contrasts((self.weights * self.values) @ self.members / self._sizes)

    @property
    def units(self) -> Floats:
        return np.full(len(self.estimate), spread(self.values, self.weights))

    def influence(self) -> Floats:
        residuals = self.values - self.members @ self.estimate[: len(self._sizes)]
        return _with_contrasts(self.members * (self.weights * residuals)[:, None] / self._sizes)

    def replicated(self, blocks: Blocks) -> Floats:
        def summands(rows: slice) -> Floats:
            return np.hstack([self.members[rows] * self.values[rows, None], self.members[rows]])

        sums, sizes = np.hsplit(replicate_means(blocks, summands), 2)
        return _with_contrasts(sums / sizes)

    @computed
    def _sizes(self) -> Floats:
        return self.weights @ self.members


@dataclass(frozen=True)
class Correlations:
    """Pearson's, of the first column with each of the others. No column is constant."""

    values: Floats  # (rows, 1 + terms)
    weights: Floats

    @computed
    def estimate(self) -> Floats:
        return mean(self._scores[:, :1] * self._scores[:, 1:], self.weights).clip(-1, 1)

    @property
    def units(self) -> Floats:
        return np.ones(len(self.estimate))

    def influence(self) -> Floats:
        first, others = np.hsplit(self._scores, [1])
        pull = first * others - self.estimate * (first**2 + others**2) / 2
        return pull * (self.weights / self.weights.sum())[:, None]

    def replicated(self, blocks: Blocks) -> Floats:
        def summands(rows: slice) -> Floats:
            scores = self._scores[rows]
            return np.hstack([scores, scores**2, scores * scores[:, :1]])

        means, squares, products = np.hsplit(replicate_means(blocks, summands), 3)
        spreads = np.sqrt(squares - means**2)
        return ((products - means * means[:, :1]) / (spreads * spreads[:, :1]))[:, 1:]

    @computed
    def _scores(self) -> Floats:
        return (self.values - mean(self.values, self.weights)) / spread(self.values, self.weights)


def mean(values: Floats, weights: Floats) -> Floats:
    """The weighted mean of a vector, or of each column."""
    return weights @ values / weights.sum()


def spread(values: Floats, weights: Floats) -> Floats:
    """The weighted standard deviation of a vector, or of each column."""
    return np.sqrt(mean((values - mean(values, weights)) ** 2, weights))


def replicate_means(blocks: Blocks, summands: Callable[[slice], Floats]) -> Floats:
    """(replicates, columns): each replicate's weighted mean of the columns that `summands` gives for some rows."""
    totals = 0.0
    for rows, weights in blocks():
        totals = totals + weights.T @ np.column_stack([np.ones(len(weights)), summands(rows)])
    sizes, sums = np.hsplit(np.asarray(totals), [1])
    return sums / sizes


def _with_contrasts(by_group: Floats) -> Floats:
    return np.concatenate([by_group, by_group[..., 1:] - by_group[..., :1]], axis=-1)
