"""Each person's maximum-likelihood trait."""

import numpy as np

from personfit.arrays import MISSING, Codes, Floats
from personfit.model.items import LARGEST_EXPONENT, Items
from personfit.numerics.runtime import kernel

FLAT_SLOPE = 0.02
OPEN_END = LARGEST_EXPONENT + 100  # stands for an end category's infinite threshold


def maximum_likelihood_trait(items: Items, codes: Codes) -> Floats:
    """Each person's estimate; NaN where every answer is the most extreme in one direction, so that there is none."""
    edges = np.pad(items.thresholds, [(0, 0), (1, 1)], constant_values=(-OPEN_END, OPEN_END))
    shifts = np.exp(-np.nan_to_num(edges, nan=OPEN_END).clip(-OPEN_END, OPEN_END))
    not_lowest = codes > 0
    not_highest = (codes != MISSING) & (codes < items.n_categories - 1)
    rising = items.slopes > FLAT_SLOPE
    falling = items.slopes < -FLAT_SLOPE
    bounded = (not_highest & rising | not_lowest & falling).any(axis=1)
    bounded &= (not_lowest & rising | not_highest & falling).any(axis=1)
    theta = np.full(len(codes), np.nan)
    theta[bounded] = _maxima(items.slopes.copy(), np.ascontiguousarray(shifts), np.ascontiguousarray(codes[bounded]))
    return theta


@kernel
def _maxima(slopes: Floats, shifts: Floats, codes: Codes) -> Floats:
    """The log-likelihood is concave, so Newton steps kept inside a shrinking bracket cannot fail."""
    maxima = np.empty(len(codes))
    for person in range(len(codes)):
        theta = 0.0
        low = -np.inf
        high = np.inf
        for _ in range(100):
            score = 0.0
            information = 1e-12
            for item in range(len(slopes)):
                answer = codes[person, item]
                slope = slopes[item]
                if answer != MISSING:
                    odds = np.exp(min(max(slope * theta, -LARGEST_EXPONENT), LARGEST_EXPONENT))
                    below = 1 / (1 + odds * shifts[item, answer])
                    at_most = 1 / (1 + odds * shifts[item, answer + 1])
                    score += slope * (below + at_most - 1)
                    information += slope * slope * (below * (1 - below) + at_most * (1 - at_most))
            low, high = (theta, high) if score > 0 else (low, theta)
            step = min(max(score / information, -2.0), 2.0)
            if abs(step) < 1e-6:
                theta += step
                break
            theta = theta + step if low < theta + step < high else (low + high) / 2
        maxima[person] = theta
    return maxima
