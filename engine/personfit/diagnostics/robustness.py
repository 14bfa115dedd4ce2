"""How many answers stand between a person and the other class of the paper's mixture."""

import numpy as np
from scipy.special import logit, logsumexp, softmax

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.model.classes.random import chance_table
from personfit.model.grid import grid_for
from personfit.model.parameters import Parameters
from personfit.numerics.runtime import kernel

MOST_VISITS = 20_000
DEEPEST = 12


class FlipSearch:
    """The fewest changed answers that move a posterior across one half."""

    def __init__(self, mixture: Parameters) -> None:
        grid = grid_for(mixture.items)
        self.mixture = mixture
        self.log_prior = np.log(grid.weights)
        chance = np.maximum(chance_table(mixture.items.n_categories, mixture.guessing), 1e-300)
        self.log_table = np.log(np.maximum(mixture.items.curves(grid.theta)[0], 1e-300) / chance[..., None])

    def __call__(self, answers: Codes) -> tuple[float, float]:
        """A lower and an upper bound, equal where the search ran to its end. Infinite if no change flips."""
        answered = np.flatnonzero(answers != MISSING)
        if not len(answered):
            return np.nan, np.nan
        if self.mixture.prevalence == 0:
            return np.inf, np.inf
        given = self.log_table[answered, answers[answered]]
        # The class flips where the odds of being typical, summed over `here`, cross 1.
        here = self.log_prior + given.sum(axis=0) - logit(self.mixture.prevalence)
        sign = 1.0 if logsumexp(here) < 0 else -1.0
        changes = self.log_table[answered] - given[:, None]
        changes[~self.mixture.items.offered[answered, : changes.shape[1]]] = 0

        promise = sign * changes @ softmax(here)
        order = np.argsort(-promise.max(axis=1), kind="stable")
        greedy = here + changes[order, promise.argmax(axis=1)[order]].cumsum(axis=0)
        flipped = np.flatnonzero(sign * logsumexp(greedy, axis=1) > 0)
        known = flipped[0] + 1 if len(flipped) else len(answered) + 1
        fewest, found = _search(here, np.ascontiguousarray(changes[order]), sign, min(known - 1, DEEPEST))
        most = fewest if found else known
        return tuple(np.inf if bound > len(answered) else float(bound) for bound in (fewest, most))  # type: ignore[return-value]


def nearest_other(patterns: Codes, is_flagged: Bools, asked: Ints) -> Floats:
    """The Hamming distance from each asked pattern to the nearest of the other class; NaN if there is none.

    A missing answer differs from every given one. Patterns without answers belong to neither class.
    """
    distances = np.empty(len(asked))
    answered = (patterns != MISSING).any(axis=1)
    for side in (True, False):
        on_side = is_flagged[asked] == side
        others = patterns[answered & (is_flagged != side)]
        distances[on_side] = _nearest(np.ascontiguousarray(patterns[asked[on_side]]), others.T.copy())
    return np.where(answered[asked], distances, np.nan)


@kernel
def _nearest(patterns: Codes, others_by_item: Codes) -> Floats:
    n_others = others_by_item.shape[1]
    nearest = np.full(len(patterns), np.nan)
    distances = np.empty(n_others, np.int16)
    for pattern in range(len(patterns) if n_others else 0):
        distances.fill(0)
        for item in range(patterns.shape[1]):
            answer = patterns[pattern, item]
            for other in range(n_others):
                distances[other] += others_by_item[item, other] != answer
        least = distances[0]
        for other in range(n_others):
            least = min(least, distances[other])
        nearest[pattern] = least
    return nearest


@kernel
def _search(here: Floats, changes: Floats, sign: float, deepest: int) -> tuple[int, bool]:
    """Branch and bound, one more change at a time: the first count not ruled out, and whether it flips."""
    n_items, width, n_nodes = changes.shape
    # reach[i, d, q]: the furthest that d changes among items i onward can move node q.
    reach = np.zeros((n_items + 1, deepest + 1, n_nodes))
    for item in range(n_items - 1, -1, -1):
        for q in range(n_nodes):
            best = 0.0
            for k in range(width):
                best = max(best, sign * changes[item, k, q])
            for d in range(1, deepest + 1):
                reach[item, d, q] = max(reach[item + 1, d, q], best + reach[item + 1, d - 1, q])

    states = np.zeros((deepest + 1, n_nodes))
    choices = np.zeros(deepest + 1, np.int64)
    visits = 0
    for q in range(n_nodes):
        states[0, q] = here[q]
    for count in range(1, deepest + 1):
        depth = 0
        choices[0] = 0
        while depth >= 0:
            item, k = divmod(choices[depth], width)
            if item >= n_items or (k == 0 and not _may_flip(states[depth], reach[item, count - depth], sign)):
                depth -= 1
                continue
            choices[depth] += 1
            visits += 1
            if visits > MOST_VISITS:
                return count, False
            for q in range(n_nodes):
                states[depth + 1, q] = states[depth, q] + changes[item, k, q]
            if depth + 1 < count:
                depth += 1
                choices[depth] = (item + 1) * width
            elif _may_flip(states[count], reach[0, 0], sign):
                return count, True
    return deepest + 1, False


@kernel
def _may_flip(state: Floats, reach: Floats, sign: float) -> bool:
    total = 0.0
    for q in range(len(state)):
        total += np.exp(state[q] + sign * reach[q])
    return sign * (total - 1) > 0
