"""Person-fit statistics that compare the answers with a GRM at the person's own trait."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from personfit.arrays import MISSING, Codes, Floats
from personfit.diagnostics.trait import maximum_likelihood_trait
from personfit.model.items import Items
from personfit.numerics.runtime import in_threads, slices

CHUNK = 100_000  # table cells at a time


class ResidualSums(NamedTuple):
    """Sums over a person's answered items. Adding them over scales gives the indices for a whole survey."""

    surprise: Floats  # log-likelihood less its expectation
    variance: Floats
    corrected_variance: Floats  # less the part that estimating the trait removes (Snijders, 2001)
    squared_residuals: Floats
    answer_variance: Floats
    squared_standardised: Floats
    answered: Floats

    @property
    def lz(self) -> Floats:
        return ratio(self.surprise, np.sqrt(self.variance))

    @property
    def lz_star(self) -> Floats:
        return ratio(self.surprise, np.sqrt(self.corrected_variance), floor=1e-6)

    @property
    def infit(self) -> Floats:
        return ratio(self.squared_residuals, self.answer_variance)

    @property
    def outfit(self) -> Floats:
        return ratio(self.squared_standardised, self.answered)


def ratio(numerator: Floats, denominator: Floats, floor: float = 1e-12) -> Floats:
    """The quotient; NaN, never 0, where the denominator leaves an index undefined."""
    return numerator / np.where(denominator > floor, denominator, np.nan)


def sums_at_best_trait(items: Items, codes: Codes) -> tuple[Floats, ResidualSums]:
    """The maximum-likelihood trait, and the sums there; they are zero where that trait is infinite."""
    parts = in_threads(lambda chunk: maximum_likelihood_trait(items, codes[chunk]), _chunks(items, codes))
    theta = np.concatenate(parts)
    return theta, residual_sums(items, codes, theta)


def residual_sums(items: Items, codes: Codes, theta: Floats) -> ResidualSums:
    """Each person's sums at the given trait; zero where that is NaN."""
    parts = in_threads(lambda chunk: np.array(_residual_sums(items, codes[chunk], theta[chunk])), _chunks(items, codes))
    return ResidualSums(*np.hstack(parts))


def _chunks(items: Items, codes: Codes) -> Sequence[slice]:
    return slices(len(codes), CHUNK // items.coefficients.size)


def _residual_sums(items: Items, codes: Codes, theta: Floats) -> ResidualSums:
    probabilities, below = items.curves(np.nan_to_num(theta))
    scores = items.trait_scores(below)
    logs = np.log(np.maximum(probabilities, 1e-300))
    counted = (codes.T != MISSING) & np.isfinite(theta)

    def expected(values: Floats) -> Floats:
        return np.einsum("ikp,ikp->ip", probabilities, values)

    def total(by_item: Floats) -> Floats:
        return np.einsum("ip,ip->p", by_item, counted)

    logs -= expected(logs)[:, None]
    variance = total(expected(logs**2))
    covariance = total(expected(logs * scores))
    explained = covariance**2 / np.maximum(total(expected(scores**2)), 1e-300)
    positions = np.arange(probabilities.shape[1])
    mean = np.einsum("ikp,k->ip", probabilities, positions)
    spread = expected((positions[:, None] - mean[:, None]) ** 2)
    squared = (codes.T - mean) ** 2
    return ResidualSums(
        surprise=total(np.take_along_axis(logs, codes.T[:, None], axis=1)[:, 0]),
        variance=variance,
        corrected_variance=np.maximum(variance - explained, 0),
        squared_residuals=total(squared),
        answer_variance=total(spread),
        squared_standardised=total(squared / np.maximum(spread, 1e-12)),
        answered=counted.sum(axis=0).astype(float),
    )
