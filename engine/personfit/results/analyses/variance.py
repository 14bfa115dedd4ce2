"""Design-based variances, by linearisation or from replicate weights.

Either way a statistic yields deviations, whose squares add up to its variance. Those of two samples from one design
line up, so their difference gives the variance of the change between the samples, overlap and all.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np
from scipy import sparse

from personfit.arrays import Floats, Ints
from personfit.caching import computed

CELLS_AT_A_TIME = 60_000  # of replicate weights: a block stays in the processor's cache
RANK_TOLERANCE = 1e-10  # on squared singular values, so R's 1e-5

# Each call runs through all rows once, a block at a time, with their (rows, replicates) weights.
Blocks: TypeAlias = Callable[[], Iterator[tuple[slice, Floats]]]


class Statistic(Protocol):
    """Some terms, estimated from weighted rows."""

    @property
    def estimate(self) -> Floats:
        """(terms,)"""

    @property
    def units(self) -> Floats:
        """(terms,): the change in each term that amounts to one standard deviation."""

    def influence(self) -> Floats:
        """(rows, terms): what each weighted row adds to the error, to first order."""

    def replicated(self, blocks: Blocks) -> Floats:
        """(replicates, terms): the estimate under each replicate's weights; not finite where there is none."""


@dataclass(frozen=True)
class Linearised:
    """Clusters drawn with replacement within strata. Every stratum has at least two."""

    weights: Floats
    clusters: Ints  # each row's, numbered from 0; -1 for a row outside the design
    strata: Ints  # each cluster's, numbered from 0

    def deviations(self, statistic: Statistic, shares: Floats) -> Floats:
        """(clusters, terms). A cluster with nobody in the sample still counts: the sample is a domain."""
        totals = self._sum_by_cluster @ statistic.influence()
        sizes = np.bincount(self.strata)[:, None]
        totals -= (self._sum_by_stratum @ totals / sizes)[self.strata]
        totals *= np.sqrt(sizes / (sizes - 1))[self.strata]
        return totals

    def degrees_of_freedom(self, shares: Floats) -> int:
        """The clusters with somebody in the sample, less their strata."""
        is_reached = self._sum_by_cluster @ (shares * self.weights) > 0
        return int(is_reached.sum() - np.count_nonzero(np.bincount(self.strata[is_reached])))

    @computed
    def _sum_by_cluster(self) -> sparse.csr_array:
        return _summing(self.clusters)

    @computed
    def _sum_by_stratum(self) -> sparse.csr_array:
        return _summing(self.strata)


@dataclass(frozen=True)
class Replicated:
    """Replicate weights, as `base` times `factors`, since a jackknife's factors need only a byte each."""

    weights: Floats
    base: Floats
    factors: np.ndarray  # (rows, replicates)
    scale: float  # turns the replicates' summed squares about the estimate into its variance

    def deviations(self, statistic: Statistic, shares: Floats) -> Floats:
        """(replicates, terms)."""
        replicates = statistic.replicated(partial(self._blocks, shares * self.base))
        return np.sqrt(self.scale) * (replicates - statistic.estimate)

    def degrees_of_freedom(self, shares: Floats) -> int:
        """The rank of the whole design's replicate weights, less one."""
        return self._rank - 1

    @computed
    def _rank(self) -> int:
        products = sum(block.T @ block for _, block in self._blocks(self.base))
        return int(np.linalg.matrix_rank(products, hermitian=True, rtol=RANK_TOLERANCE))

    def _blocks(self, base: Floats) -> Iterator[tuple[slice, Floats]]:
        length = max(1, CELLS_AT_A_TIME // self.factors.shape[1])
        for start in range(0, len(base), length):
            rows = slice(start, start + length)
            yield rows, self.factors[rows] * base[rows, None]


Design: TypeAlias = Linearised | Replicated


def effective_degrees_of_freedom(deviations: Floats) -> Floats:
    """Satterthwaite's for each term: few where a few deviations carry the variance, as when few people are removed."""
    squares = deviations**2
    variance = squares.sum(axis=0)
    unsteadiness = np.einsum("it,it->t", squares, squares) - variance**2 / len(squares)
    return np.divide(2 * variance**2, unsteadiness, out=np.full(len(variance), np.inf), where=unsteadiness > 0)


def _summing(groups: Ints) -> sparse.csr_array:
    """The matrix that adds up the rows of each group."""
    members = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(members)), (groups[members], members)), (groups.max() + 1, len(groups)))
