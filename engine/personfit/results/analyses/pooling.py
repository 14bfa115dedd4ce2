"""From an estimate and its deviations to an interval, pooling plausible values by Rubin's rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from personfit.arrays import Floats

LEVEL = 0.95


class Estimate(NamedTuple):
    """Each field has a value for each term."""

    value: Floats
    variance: Floats
    degrees_of_freedom: Floats

    @property
    def error(self) -> Floats:
        return np.sqrt(self.variance)


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """One estimate from those of each plausible value, with Barnard and Rubin's degrees of freedom."""
    count = len(estimates)
    if count == 1:
        return estimates[0]
    values, variances, freedoms = np.moveaxis(np.array(estimates), 1, 0)
    within = variances.mean(axis=0)
    between = values.var(axis=0, ddof=1)
    total = within + (1 + 1 / count) * between
    complete = freedoms.min(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        observed = (complete + 1) / (complete + 3) * complete * within / (within + between)
        freedom = 1 / (1 / observed + (1 - within / total) ** 2 / (count - 1))
    return Estimate(values.mean(axis=0), total, np.where(within > 0, freedom, count - 1))


def interval(estimate: Estimate, bounds: Sequence[tuple[float, float] | None] = ()) -> Floats:
    """(2, terms): Student's interval. That of a term with bounds is made on the logit between them.

    For a correlation this is Fisher's z.
    """
    margins = np.outer([-1, 1], stdtrit(estimate.degrees_of_freedom, (1 + LEVEL) / 2) * estimate.error)
    ends = estimate.value + margins
    for at, limits in enumerate(bounds):
        if limits:
            lowest, highest = limits
            width = highest - lowest
            place = (estimate.value[at] - lowest) / width
            if 0 < place < 1:
                ends[:, at] = lowest + width * expit(logit(place) + margins[:, at] / (width * place * (1 - place)))
            ends[:, at] = ends[:, at].clip(lowest, highest)
    return ends
