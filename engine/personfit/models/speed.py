"""Response times. Both classes mix a normal and a fast speed; the fast share is no smaller among the careless.

So speed counts only as far as it goes with aberrant answers in this sample, and a group of quick honest
readers is not flagged for it. The parameters are unconstrained: the normal speed's centre, the log of how
far below it the fast one lies, the log of their common scale, and the logits of the typical class's fast
share and of the careless class's excess over it.
"""

import numpy as np
from scipy.special import expit

from personfit.arrays import Floats

DEGREES_OF_FREEDOM = 5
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
    centres, scale = speed[0] - np.array([[0], [np.exp(speed[1])]]), np.exp(speed[2])

    def student(at: Floats) -> Floats:
        return (1 + ((at - centres) / scale) ** 2 / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + 1) / 2)

    # Far out the two t densities draw level again, which would make a long pause look more careless
    # than a normal time and a very short time less so. The odds are held at their turning points.
    half_gap = (centres[0, 0] - centres[1, 0]) / 2
    turn = np.sqrt(half_gap**2 + DEGREES_OF_FREEDOM * scale**2)
    normal, fast = student(np.clip(pace, centres.mean() - turn, centres.mean() + turn))
    shares = fast_shares(speed)[:, None]
    densities = ((1 - shares) * normal + shares * fast) * student(pace).sum(axis=0) / (normal + fast)
    return np.nan_to_num(np.log(densities / scale))


def derivatives(speed: Floats, pace: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The gradient of sum(weights * log_densities), by central differences, and its information."""
    step = 1e-5
    changes = [log_densities(speed + h, pace) - log_densities(speed - h, pace) for h in step * np.eye(len(speed))]
    scores = np.array(changes).reshape(len(speed), -1) / (2 * step)
    weighted = scores * weights.ravel()
    return weighted.sum(axis=1), np.einsum("ap,bp->ab", weighted, scores)
