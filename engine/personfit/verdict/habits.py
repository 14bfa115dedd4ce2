"""The careless pattern that best describes a person's answers."""

from typing import NamedTuple

import numpy as np

from personfit.arrays import Floats, Ints, ScaleCodes
from personfit.model.careless import answer_counts
from personfit.simulation import KINDS

SAME_ANSWER = 0.85
RANDOM_SPREAD = 0.8
OFF_CENTRE = 0.25


class Habits(NamedTuple):
    """Measured scale by scale, since people change their place between grids."""

    repeating: Floats  # the share of answers that repeat the commonest
    spread: Floats  # their SD, over a uniform distribution's
    lean: Floats  # their mean's distance from the middle, less chance, with the categories on [-1, 1]


def habits_of(scales: ScaleCodes) -> Habits:
    answered, repeats, pairs, spread, lean = np.zeros((5, len(scales[0][0])))
    for codes, n_categories in scales:
        for k, counts in answer_counts(codes, n_categories).items():
            places, n = np.linspace(-1, 1, k), counts.sum(axis=1)
            mean = counts @ places / np.maximum(n, 1)
            squares = np.maximum(counts @ places**2 - n * mean**2, 0)
            answered += n
            pairs += np.maximum(n - 1, 0)
            repeats += np.maximum(counts.max(axis=1) - 1, 0)
            spread += squares / places.var()
            lean += np.maximum(n * mean**2 - squares / np.maximum(n - 1, 1), 0)
    pairs = np.maximum(pairs, 1)
    return Habits(repeats / pairs, np.sqrt(spread / pairs), np.sqrt(lean / np.maximum(answered, 1)))


def describe_patterns(scales: ScaleCodes) -> Ints:
    """Positions in `KINDS`."""
    habits = habits_of(scales)
    rules = {
        "straight line": habits.repeating >= SAME_ANSWER,
        "random": habits.spread >= RANDOM_SPREAD,
        "one-sided": habits.lean > OFF_CENTRE,
    }
    return np.select(list(rules.values()), [KINDS.index(kind) for kind in rules], KINDS.index("midpoint"))
