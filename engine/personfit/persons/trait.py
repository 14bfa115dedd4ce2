"""Each person's maximum-likelihood trait."""

import numpy as np
from scipy.special import expit

from personfit.arrays import MISSING, Codes, Floats
from personfit.models.items import Items

FARTHEST = 1000.0


def maximum_likelihood_trait(items: Items, codes: Codes, start: Floats) -> Floats:
    """NaN where the likelihood rises without end: every answer is the most extreme in one direction."""
    edges = np.pad(np.nan_to_num(items.thresholds, nan=np.inf), [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    own = np.arange(len(items))
    lower, upper = edges[own, codes], edges[own, codes + 1]
    lower[codes == MISSING], upper[codes == MISSING] = -np.inf, np.inf

    def derivatives(theta: Floats, rows: slice | np.ndarray) -> tuple[Floats, Floats]:
        shift = np.outer(theta, items.slopes)
        below, at_most = expit(lower[rows] - shift), expit(upper[rows] - shift)
        bend = below * (1 - below) + at_most * (1 - at_most)
        return (below + at_most - 1) @ items.slopes, bend @ items.slopes**2

    rising, falling = items.slopes > 0.02, items.slopes < -0.02
    bounded_above = (np.isfinite(upper) & rising | np.isfinite(lower) & falling).any(axis=1)
    bounded_below = (np.isfinite(lower) & rising | np.isfinite(upper) & falling).any(axis=1)
    theta = np.where(bounded_above & bounded_below, start, np.nan)

    # The log-likelihood is concave, so Newton steps kept inside a shrinking bracket cannot fail.
    low, high = np.full((2, len(theta)), [[-FARTHEST], [FARTHEST]])
    active = np.flatnonzero(np.isfinite(theta))
    for _ in range(100):
        now = theta[active]
        slope, information = derivatives(now, active)
        low[active], high[active] = np.where(slope > 0, now, low[active]), np.where(slope > 0, high[active], now)
        proposed = now + np.clip(slope / (information + 1e-12), -2, 2)
        inside = (low[active] <= proposed) & (proposed <= high[active])
        theta[active] = np.where(inside, proposed, (low[active] + high[active]) / 2)
        active = active[np.abs(theta[active] - now) > 1e-6]
        if not len(active):
            break
    return theta
