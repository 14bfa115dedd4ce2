"""Answers that walk across the categories a step at a time, and turn or start again at the end."""

from functools import cache

import numpy as np

from personfit.arrays import Floats, Ints
from personfit.numerics.patterns import Patterns

SHARE = 0.001  # of the random class; a true zigzag outweighs far smaller odds
SLIPS = 0.1  # the share of answers that are random instead
FEWEST_ANSWERS = 15  # a short scale of ever harder items makes an honest staircase
FEWEST_CATEGORIES, MOST_CATEGORIES = 3, 11


def is_possible(scale: Patterns) -> bool:
    return FEWEST_CATEGORIES <= scale.n_categories.max() <= MOST_CATEGORIES


def log_ratio_to_random(scale: Patterns) -> Floats:
    """For each pattern, averaged over the walks."""
    width = int(scale.n_categories.max())
    on_the_walk = _walks(width, len(scale.n_categories))[..., None] == np.arange(width)
    tables = np.log(SLIPS + (1 - SLIPS) * on_the_walk * scale.n_categories[:, None])
    by_walk = np.array([scale.summed(table) for table in tables])
    best = by_walk.max(axis=0)
    return best + np.log(np.exp(by_walk - best).mean(axis=0))


def gain(log_ratio: Floats, n_answers: Ints) -> Floats:
    """What its zigzagging part adds to the log-likelihood of the random class."""
    return np.where(n_answers >= FEWEST_ANSWERS, np.logaddexp(0, np.log(SHARE) + log_ratio), 0)


@cache
def _walks(n_categories: int, length: int) -> Ints:
    up = np.arange(n_categories, dtype=np.int8)
    cycles = up, up[::-1], np.r_[up, up[-2:0:-1]]
    return np.array([np.resize(np.roll(cycle, start), length) for cycle in cycles for start in range(len(cycle))])
