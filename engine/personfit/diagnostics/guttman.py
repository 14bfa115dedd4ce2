"""Guttman errors and U3 over item steps, each normed by the worst pattern with the same score and items."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.numerics.patterns import collapse
from personfit.numerics.runtime import in_threads, kernel, slices


class GuttmanSums(NamedTuple):
    """One for each person. They add over scales."""

    errors: Floats
    most_errors: Floats
    weighted_errors: Floats  # by each step's popularity
    most_weighted_errors: Floats

    @property
    def normed(self) -> Floats:
        return _share(self.errors, self.most_errors)

    @property
    def u3(self) -> Floats:
        return _share(self.weighted_errors, self.most_weighted_errors)


def _share(errors: Floats, most: Floats) -> Floats:
    """0 where only one pattern gives the score, as PerFit has it."""
    return errors / np.where(most > 1e-9, most, np.inf)


def step_popularity(codes: Codes, n_categories: Ints) -> Floats:
    """(items, steps): the share who answered at least 1, at least 2, and so on; -1 past an item's last step."""
    steps = np.arange(1, n_categories.max())
    passed = np.array([(codes >= step).sum(axis=0) for step in steps]).T
    return np.where(steps < n_categories[:, None], passed / np.maximum((codes != MISSING).sum(axis=0), 1)[:, None], -1)


def guttman_sums(codes: Codes, n_categories: Ints, popularity: Floats) -> GuttmanSums:
    """Each person's errors on one scale, and the most that their score allows."""
    # Ties keep their order: the earlier item first, then the lower step.
    order = np.argsort(-popularity.ravel(), kind="stable")[: (n_categories - 1).sum()]
    weights = np.where((popularity > 0) & (popularity < 1), logit(np.clip(popularity, 1e-9, 1 - 1e-9)), 0)
    _, gap_of = collapse((codes == MISSING).astype(np.int8), np.full(codes.shape[1], 2))
    by_gaps = np.argsort(gap_of, kind="stable")
    sums = np.empty((4, len(codes)))
    parts = [by_gaps[part] for part in slices(len(codes), 10_000)]

    def sums_of(rows: Ints) -> Floats:
        return _sums(np.ascontiguousarray(codes[rows]), gap_of[rows], n_categories, order, weights)

    sums[:, by_gaps] = np.hstack(in_threads(sums_of, parts))
    return GuttmanSums(*sums)


@kernel
def _sums(codes: Codes, gap_of: Ints, n_categories: Ints, order: Ints, weights: Floats) -> Floats:
    n_steps = weights.shape[1]
    sums = np.zeros((4, len(codes)))
    ranks = np.zeros(weights.shape)
    most_ranks = most_weight = least_weight = np.zeros(1)
    for person in range(len(codes)):
        answers = codes[person]
        if person == 0 or gap_of[person] != gap_of[person - 1]:
            rank = 0
            for step in order:
                if answers[step // n_steps] != MISSING:
                    ranks[step // n_steps, step % n_steps] = rank
                    rank += 1
            most_ranks = _best_by_score(ranks, 1.0, answers, n_categories)
            most_weight = _best_by_score(weights, 1.0, answers, n_categories)
            least_weight = _best_by_score(weights, -1.0, answers, n_categories)
        score = 0
        rank_sum = 0.0
        weight_sum = 0.0
        for item in range(len(answers)):
            for step in range(answers[item]):
                score += 1
                rank_sum += ranks[item, step]
                weight_sum += weights[item, step]
        perfect = score * (score - 1) / 2
        sums[0, person] = rank_sum - perfect
        sums[1, person] = most_ranks[score] - perfect
        sums[2, person] = most_weight[score] - weight_sum
        sums[3, person] = most_weight[score] + least_weight[score]
    return sums


@kernel
def _best_by_score(values: Floats, sign: float, answers: Codes, n_categories: Ints) -> Floats:
    """For each total score on the answered items, the largest sum of sign * values over the steps passed."""
    best = np.zeros(values.size + 1)
    before = np.zeros(values.size + 1)
    top = 0
    for item in range(len(answers)):
        if answers[item] == MISSING:
            continue
        for score in range(top + 1):
            before[score] = best[score]
        gain = 0.0
        for step in range(n_categories[item] - 1):
            gain += sign * values[item, step]
            raised = best[step + 1 :]
            for score in range(top):
                raised[score] = max(raised[score], before[score] + gain)
            raised[top] = before[top] + gain
        top += n_categories[item] - 1
    return best
