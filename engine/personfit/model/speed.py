"""Response times. Both classes mix a normal and a fast speed; the fast share is no smaller among the careless.

So speed counts only as far as it goes with aberrant answers in this sample, and a group of quick honest
readers is not flagged for it. The parameters are unconstrained: the normal speed's centre, the log of how
far below it the fast one lies, the log of their common scale, and the logits of the typical class's fast
share and of the careless class's excess over it.
"""

from functools import reduce

import numpy as np
from scipy.special import expit

from personfit.arrays import Floats

DEGREES_OF_FREEDOM = 5  # odd, so that the density is a whole power
PRIOR_PERSONS = 2.0  # holds the parameters near their start where the times say nothing about them


def pace_of(seconds: Floats, centres: Floats) -> Floats:
    """Each person's median over the pages of the log time, less the page's centre. NaN without times."""
    pace = np.full(len(seconds), np.nan)
    timed = np.isfinite(seconds).any(axis=1)
    pace[timed] = np.nanmedian(np.log(seconds[timed]) - centres, axis=1)
    return pace


def start_of(pace: Floats) -> Floats:
    low, centre, high = np.nanpercentile(pace, [25, 50, 75])
    scale = max((high - low) / 1.45, 0.05)
    return np.array([centre + scale / 4, np.log(2.5 * scale), np.log(0.8 * scale), -2.0, 0.0])


def fast_shares(speed: Floats) -> Floats:
    """Among the typical and among the careless."""
    typical, excess = expit(speed[3:])
    return np.array([typical, typical + (1 - typical) * excess])


def log_densities(speed: Floats, pace: Floats) -> Floats:
    """(2, cases), up to a constant: if typical and if careless. Zero where the pace is unknown."""
    own, held, shares = _Speeds(speed, pace), _Speeds(speed, _held(speed, pace)), fast_shares(speed)[:, None]
    densities = own.total * (shares * held.fast + (1 - shares) * (1 - held.fast))
    return np.where(np.isnan(pace), 0, np.log(densities) - speed[2])


def derivatives(speed: Floats, pace: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The gradient of sum(weights * log_densities), and its information.

    The odds are flat at a turning point, so that the point moves with the parameters adds nothing.
    """
    pace, weights = pace[np.isfinite(pace)], weights[:, np.isfinite(pace)]
    own, held, shares = _Speeds(speed, pace), _Speeds(speed, _held(speed, pace)), fast_shares(speed)[:, None]
    mixed = shares * held.fast + (1 - shares) * (1 - held.fast)
    (if_normal, if_fast), (held_normal, held_fast) = own.scores(), held.scores()
    typical, excess = expit(speed[3:])
    by_logits = (1 - typical) * np.array([[typical, typical * (1 - excess)], [0, excess * (1 - excess)]])

    scores = np.empty((len(speed), *mixed.shape))
    scores[:3] = (if_normal + own.fast * (if_fast - if_normal))[:, None]
    scores[:3] += (held_fast - held_normal)[:, None] * (shares * held.fast / mixed - held.fast)
    scores[3:] = by_logits[..., None] * ((2 * held.fast - 1) / mixed)
    scores = scores.reshape(len(speed), -1)
    weighted = scores * weights.ravel()
    return weighted.sum(axis=1), np.einsum("ap,bp->ab", weighted, scores)


class _Speeds:
    """The normal and the fast t density at each pace: their total, and the fast one's part in it."""

    def __init__(self, speed: Floats, pace: Floats) -> None:
        self.gap, self.scale = np.exp(speed[1:3])
        self.z = (pace - speed[0] + np.array([[0], [self.gap]])) / self.scale
        self.root = 1 / (1 + self.z**2 / DEGREES_OF_FREEDOM)
        normal, fast = reduce(np.multiply, [self.root] * ((DEGREES_OF_FREEDOM + 1) // 2))  # quicker than **
        self.total = normal + fast
        self.fast = fast / self.total

    def scores(self) -> Floats:
        """(speeds, 3, cases): the derivatives of each log density in the first three parameters."""
        pull = (1 + 1 / DEGREES_OF_FREEDOM) * self.z * self.root
        return np.stack([pull / self.scale, pull * [[0], [-self.gap / self.scale]], pull * self.z - 1], axis=1)


def _held(speed: Floats, pace: Floats) -> Floats:
    """The pace at which the odds of the two speeds are taken: never beyond their turning points.

    Far out the densities draw level again, which would make a long pause look more careless than a normal time.
    """
    gap, scale = np.exp(speed[1:3])
    middle, turn = speed[0] - gap / 2, np.sqrt(gap**2 / 4 + DEGREES_OF_FREEDOM * scale**2)
    return np.clip(pace, middle - turn, middle + turn)
