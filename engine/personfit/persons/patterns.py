"""The careless pattern that best describes a person's answers."""

import numpy as np

from personfit.arrays import Codes, Ints
from personfit.models.careless import answer_counts
from personfit.simulation import KINDS

SAME_ANSWER = 0.85
RANDOM_SPREAD = 0.8  # of a uniform distribution's
OFF_CENTRE = 0.25  # with the categories on [-1, 1]


def describe_patterns(scales: list[tuple[Codes, Ints]]) -> Ints:
    """Positions in `KINDS`. Judged scale by scale, since people change their place between grids."""
    answered, repeats, pairs, spread, lean = np.zeros((5, len(scales[0][0])))
    for codes, n_categories in scales:
        for k, counts in answer_counts(codes, n_categories).items():
            places, n = np.linspace(-1, 1, k), counts.sum(axis=1)
            mean = counts @ places / np.maximum(n, 1)
            answered += n
            pairs += np.maximum(n - 1, 0)
            repeats += np.maximum(counts.max(axis=1) - 1, 0)
            spread += (counts @ places**2 - n * mean**2) / places.var()
            lean += n * np.maximum(
                mean**2 - (counts @ places**2 / np.maximum(n, 1) - mean**2) / np.maximum(n - 1, 1), 0
            )
    pairs, lean = np.maximum(pairs, 1), np.sqrt(lean / np.maximum(answered, 1))
    rules = {
        "straight line": repeats / pairs >= SAME_ANSWER,
        "random": spread / pairs >= RANDOM_SPREAD**2,
        "one-sided": lean > OFF_CENTRE,
    }
    return np.select(list(rules.values()), [KINDS.index(kind) for kind in rules], KINDS.index("midpoint"))
