"""Whether some persons' mean lies further from the others' than chance and honest differences explain.

Values such as "is a copy" are too skewed for a normal test in small groups. So a group is measured by the signed root
of its likelihood ratio under exponential tilts of everybody's values. For shares that is the G test.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri, stdtr

from personfit.arrays import Floats

BINS = 256
TILTS = np.sinh(np.linspace(-7, 7, 561)) / 10  # per SD of the values
LEAST_SPREAD = 0.05  # in persons' SDs: honest groups always differ a little, and a large survey would show it
MOST_SPREAD = 10.0
FEWEST_FOR_SPREAD = 6  # groups
CLIP = 1.5  # Huber's: a group further out counts as this far in the first estimate of the spread
CLIPPED_SQUARE = 0.7785  # the mean of min(Z², CLIP²)
FAR = 3.0  # SDs by that first estimate; groups beyond are left out of the second


@dataclass(frozen=True)
class Pool:
    """Everybody's values."""

    n: int
    mean: float
    sd: float
    tilted_means: Floats
    root_rates: Floats  # at each of those: the signed root of twice the log likelihood ratio for one person

    @classmethod
    def of(cls, values: Floats) -> "Pool":
        """The values must vary."""
        mean = float(values.mean())
        sd = float(values.std())
        standardised = (values - mean) / sd
        counts, edges = np.histogram(standardised, BINS)
        centres = np.histogram(standardised, edges, weights=standardised)[0][counts > 0] / counts[counts > 0]
        exponents = np.outer(TILTS, centres) + np.log(counts[counts > 0] / len(values))
        cumulants = logsumexp(exponents, axis=1)
        means = np.exp(exponents - cumulants[:, None]) @ centres
        rates = np.maximum(TILTS * means - cumulants, 0)
        return cls(len(values), mean, sd, mean + sd * means, np.sign(TILTS) * np.sqrt(2 * rates))

    def effects(self, means: Floats, sizes: Floats) -> Floats:
        """How far groups with these means lie from the rest, in persons' SDs if the values were normal."""
        others = np.maximum(self.n - sizes, 1)
        other_means = self.mean - (means - self.mean) * sizes / others
        squares = sizes * self._root_rate(means) ** 2 + others * self._root_rate(other_means) ** 2
        return np.sign(means - self.mean) * np.sqrt(squares * self.chance_variance(sizes))

    def chance_variance(self, sizes: Floats) -> Floats:
        """Of `effects`, if persons fell into groups at random."""
        return 1 / sizes + 1 / np.maximum(self.n - sizes, 1)

    def _root_rate(self, means: Floats) -> Floats:
        return np.interp(means, self.tilted_means, self.root_rates)


@dataclass(frozen=True)
class Spread:
    """How much honest groups differ beyond chance, in the unit of `Pool.effects`."""

    variance: float = LEAST_SPREAD**2
    degrees_of_freedom: float = np.inf

    @classmethod
    def of(cls, deviations: Floats, chance_variance: Floats) -> "Spread":
        """From the bulk of the groups, so that a few far ones do not hide themselves."""
        if len(deviations) < FEWEST_FOR_SPREAD:
            return cls()
        squares = deviations**2
        robust = _variance_for(squares, chance_variance, CLIP**2, CLIPPED_SQUARE)
        bulk = squares < FAR**2 * (chance_variance + robust)
        variance = _variance_for(squares[bulk], chance_variance[bulk], np.inf, 1 - 1 / bulk.sum())
        return cls(variance, bulk.sum() - 1) if variance > 1.001 * cls.variance else cls()

    def z(self, effects: Floats, chance_variance: Floats, share: Floats | float = 1.0) -> Floats:
        """Standard normal among honest groups. A mean over several groups has only a `share` of their variance."""
        between = self.variance * share
        total = chance_variance + between
        t = np.abs(effects) / np.sqrt(total)
        freedom = self.degrees_of_freedom * (total / between) ** 2  # Satterthwaite's
        tail = ndtr(-t) if np.isinf(self.degrees_of_freedom) else stdtr(freedom, -t)
        return np.sign(effects) * np.where(tail > 0, -ndtri(tail), t)


def _variance_for(squares: Floats, chance_variance: Floats, most: float, expected: float) -> float:
    """The variance between groups at which their squared z values, cut at `most`, have the expected mean."""
    variances = np.geomspace(MOST_SPREAD**2, LEAST_SPREAD**2, 80)
    means = [np.minimum(squares / (chance_variance + variance), most).mean() for variance in variances]
    return float(np.interp(expected, means, variances))


def shrunken(means: Floats, sizes: Floats, pool: Pool) -> Floats:
    """Each group's mean, drawn towards everybody's as far as its size leaves it uncertain."""
    between = np.sum(sizes * (means - pool.mean) ** 2)
    within = max(pool.n * pool.sd**2 - between, 0) / max(pool.n - len(sizes), 1)
    by_moments = (between - (len(sizes) - 1) * within) / max(pool.n - np.sum(sizes**2) / pool.n, 1)
    variance = max(float(by_moments), (LEAST_SPREAD * pool.sd) ** 2)
    return pool.mean + (means - pool.mean) * variance / (variance + within / sizes)


def critical_z(false_alarms: float, n_tests: int) -> float:
    """The one-sided limit at which any of so many tests fires with this chance at most."""
    return float(-ndtri(false_alarms / max(n_tests, 1)))
