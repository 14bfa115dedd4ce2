"""Indices that need no model. Answers are (persons, items) with NaN for missing; each uses answered items only."""

from typing import NamedTuple

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.diagnostics.model_indices import ratio
from personfit.numerics.runtime import slices

FEWEST_PAIRS = 3


def correlation_of_sums(n: Floats, x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    """Correlations from sums of products. Blank with fewer than three pairs, or where either side is constant."""
    spread_x, spread_y = (
        np.where(n * squares - total**2 > 1e-9 * n * squares, n * squares - total**2, 0)
        for total, squares in ((x, xx), (y, yy))
    )
    return np.clip(ratio(n * xy - x * y, np.sqrt(spread_x * spread_y) * (n >= FEWEST_PAIRS)), -1, 1)


def row_correlations(left: Floats, right: Floats) -> Floats:
    """The correlation within each row, over the cells that both sides have."""
    both = np.isfinite(left) & np.isfinite(right)
    x = np.where(both, left, 0)
    y = np.where(both, right, 0)
    products = (np.einsum("pi,pi->p", a, b) for a, b in ((x, x), (y, y), (x, y)))
    return correlation_of_sums(both.sum(axis=1), x.sum(axis=1), y.sum(axis=1), *products)


def row_means(answers: Floats) -> Floats:
    """Each row's mean over its answers; blank without any."""
    return ratio(np.nansum(answers, axis=1), np.isfinite(answers).sum(axis=1))


class Runs(NamedTuple):
    longest: Floats
    mean: Floats


def runs(codes: Codes, n_categories: Ints) -> Runs:
    """The longest and the mean run of equal answers. A missing answer is passed over; a new format ends a run."""
    last = np.full(len(codes), -1)
    length, longest, count = np.zeros((3, len(codes)), int)
    for column, k in zip(np.asfortranarray(codes).T, n_categories):
        answered = column != MISSING
        answer = column + 1000 * int(k) * np.ones(1, int)
        begins = answered & (answer != last)
        length = np.where(begins, 1, length + answered)
        longest = np.maximum(longest, length)
        last = np.where(answered, answer, last)
        count += begins
    return Runs(np.where(count > 0, longest, np.nan), ratio((codes != MISSING).sum(axis=1), count))


def variability(answers: Floats) -> Floats:
    """The standard deviation of each person's answers."""
    squares = np.nansum((answers - row_means(answers)[:, None]) ** 2, axis=1)
    return np.sqrt(ratio(squares, np.isfinite(answers).sum(axis=1) - 1))


def mahalanobis(answers: Floats, means: Floats, covariance: Floats) -> Floats:
    """The squared distance on the answered items alone."""
    values, vectors = np.linalg.eigh(covariance)
    # Pairwise covariances need not be positive definite. Their most negative eigenvalue measures their noise.
    floor = max(-2 * values[0], 1e-8 * values[-1])
    precision = (vectors / np.maximum(values, floor)) @ vectors.T
    missing = np.isnan(answers)
    centred = np.nan_to_num(answers - means)
    pulled = centred @ precision
    distances = np.einsum("pi,pi->p", pulled, centred)
    n_missing = missing.sum(axis=1)
    for count in np.unique(n_missing[(n_missing > 0) & (n_missing < len(means))]):
        alike = np.flatnonzero(n_missing == count)
        for part in slices(len(alike), 2_000_000 // count**2):
            rows = alike[part]
            gaps = missing[rows].nonzero()[1].reshape(len(rows), count)
            pull = pulled[rows[:, None], gaps]
            imputed = np.linalg.solve(precision[gaps[:, :, None], gaps[:, None, :]], pull[..., None])[..., 0]
            distances[rows] -= np.einsum("pi,pi->p", pull, imputed)
    return np.where(n_missing < len(means), distances, np.nan)


def even_odd(keyed: list[Floats]) -> Floats:
    """Across scales, the Spearman-Brown consistency of the two halves, floored at -1 and negated."""
    r = row_correlations(*(np.column_stack([row_means(scale[:, half::2]) for scale in keyed]) for half in (0, 1)))
    return -np.where(r <= -1 / 3, -1, 2 * r / np.maximum(1 + r, 0.5))


def pair_correlation(answers: Floats, pairs: np.ndarray) -> Floats:
    """The correlation within each person, over the item pairs marked in a lower-triangular matrix."""
    used = pairs.any(axis=0) | pairs.any(axis=1)
    pairs = pairs[np.ix_(used, used)].astype(float)
    answers = answers[:, used]
    answered = np.isfinite(answers).astype(float)
    x = np.nan_to_num(answers)
    partners = answered @ pairs.T
    partner_sums = x @ pairs.T
    partner_squares = x**2 @ pairs.T
    terms = [
        (answered, partners),
        (x, partners),
        (answered, partner_sums),
        (x**2, partners),
        (answered, partner_squares),
        (x, partner_sums),
    ]
    return correlation_of_sums(*(np.einsum("pi,pi->p", left, right) for left, right in terms))


def pass_shares(codes: Codes) -> Floats:
    """(persons, steps): the share of a person's answers that are at least 1, at least 2, and so on."""
    answered = np.maximum((codes != MISSING).sum(axis=1), 1)
    return np.stack([(codes >= step).sum(axis=1) / answered for step in range(1, max(codes.max(), 1) + 1)], axis=1)


class Pool(NamedTuple):
    """What Ht needs of a sample."""

    profile: Floats  # each item's mean answer less the person's own mean, times the number of persons
    shares: Floats  # everybody's `pass_shares`, sorted
    totals: Floats  # their running sum, from 0


def pool_of(sample: Codes) -> Pool:
    """The sums over a sample's keyed answers that Ht sets each person against."""
    sample = sample[(sample != MISSING).any(axis=1)]
    sums = sum(_centred(sample[part]).sum(axis=0) for part in slices(len(sample), 20_000))
    shares = np.sort(pass_shares(sample), axis=None)
    profile = sums / np.maximum((sample != MISSING).sum(axis=0), 1) * len(sample)
    return Pool(profile, shares, np.r_[0, shares.cumsum()])


def scalability(codes: Codes, pool: Pool, is_in_pool: bool) -> Floats:
    """Ht: a person's covariance with everybody else over the items, relative to the most that the scores allow.

    Both sums run over the sample once, so the time is linear in persons.
    """
    centred = _centred(codes)
    answered = np.maximum((codes != MISSING).sum(axis=1), 1)
    with_oneself = is_in_pool * (centred**2).sum(axis=1) / answered
    shares = pass_shares(codes)
    below = np.searchsorted(pool.shares, shares)
    most = (pool.totals[below] + shares * (len(pool.shares) - below) - shares * pool.totals[-1]).sum(axis=1)
    return ratio(centred @ pool.profile / answered - with_oneself, most - with_oneself, floor=1e-7)


def _centred(codes: Codes) -> Floats:
    """Less the person's mean; 0 where missing."""
    answered = codes != MISSING
    means = (codes * answered).sum(axis=1) / np.maximum(answered.sum(axis=1), 1)
    return (codes - means[:, None]) * answered
