"""One fitting loop for every model: climb from several starts, on grids as fine as the result needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from personfit.arrays import MISSING, Floats
from personfit.model.grid import Grid
from personfit.model.items import Items
from personfit.model.objective import Objective, Prior, Scores
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for
from personfit.model.sample import Sample
from personfit.model.sides import ClosedForms, closed_forms
from personfit.numerics.optimiser import SAME_HEIGHT, Optimum, maximise, same_height
from personfit.numerics.patterns import Patterns

TOLERANCE = 1e-6  # in log-likelihood
PILOT = 2000
LOGIT_PER_PROBIT = 1.7


@dataclass(frozen=True)
class Estimate:
    parameters: Parameters
    grids: Sequence[Grid]
    fixed: ClosedForms
    optimum: Optimum

    @property
    def value(self) -> float:
        """The log-likelihood with the prior."""
        return self.optimum.value

    @property
    def converged(self) -> bool:
        return self.optimum.converged

    @property
    def scores(self) -> Scores:
        return self.optimum.detail


@dataclass(frozen=True)
class Convergence:
    converged: bool
    heights: tuple[float, ...]  # where each start ended, relative to the best

    @property
    def starts(self) -> int:
        return len(self.heights)

    @property
    def replications(self) -> int:
        return sum(height > -2 * SAME_HEIGHT for height in self.heights)

    @property
    def replicated(self) -> bool:
        return self.replications > 1

    def __str__(self) -> str:
        if not self.converged:
            return "The fit did not converge, so treat its numbers as rough."
        if self.starts == 1:
            return "The fit converged from its single start."
        advice = "" if self.replicated else " Try more starts: a better fit may exist."
        return f"The best log-likelihood was reached from {self.replications} of {self.starts} starts.{advice}"


def climb(
    start: Parameters,
    sample: Sample,
    prior: Prior,
    rival: Estimate | None = None,
    tolerance: float = TOLERANCE,
    hold_prevalence: bool = False,
    fixed: ClosedForms | None = None,
) -> Estimate:
    """The nearest maximum. With a `rival`, start on its grids, and return it as soon as the climb is bound there."""
    grids = rival.grids if rival else grids_for(start, sample)
    fixed = fixed or (rival.fixed if rival else closed_forms(start, sample))
    while True:
        objective = Objective(start, sample, grids, prior, fixed, hold_prevalence)
        optimum = maximise(
            objective, objective.point, tolerance, rival.optimum if rival and grids is rival.grids else None
        )
        if rival and abs(optimum.value - rival.value) < same_height(tolerance):
            return rival
        start = objective.parameters(optimum.point)
        finer = [max(now, needed, key=len) for now, needed in zip(grids, grids_for(start, sample))]
        if all(now is needed for now, needed in zip(grids, finer)):
            return Estimate(start, grids, fixed, optimum)
        grids = finer


def best_of(
    starts: Sequence[Parameters], sample: Sample, prior: Prior, best: Estimate, tolerance: float = TOLERANCE
) -> tuple[Estimate, Convergence]:
    """The highest of `best` and the maxima reached from further starts.

    On a large sample a start is tried on a pilot first. If it reaches the pilot's version of `best` it
    counts as a replication; only one that leads elsewhere is followed on all the data.
    """
    values = [best.value]
    pilot = sample.thinned(PILOT) if starts and len(sample) > 2.5 * PILOT else None
    first = pilot and climb(best.parameters, pilot, prior, tolerance=SAME_HEIGHT / 100)
    for start in starts:
        if pilot and first and climb(start, pilot, prior, first) is first:
            values.append(values[0])
            continue
        estimate = climb(start, sample, prior, best, tolerance)
        values.append(estimate.value)
        if estimate.value > best.value:
            best = estimate
    return best, Convergence(best.converged, tuple(min(value - best.value, 0.0) for value in values))


def jittered(parameters: Parameters, rng: np.random.Generator) -> Parameters:
    """Another start: the items rescaled at random, and a random prevalence."""
    items = parameters.items
    items = items.scaled(rng.lognormal(0, 0.25, len(items)), rng.lognormal(0, 0.15, len(items)))
    return replace(parameters, items=items, prevalence=rng.uniform(0.03, 0.6))


def starting_items(patterns: Patterns, weights: Floats, pseudo_count: float) -> Items:
    """Slopes from the first principal component, and thresholds that give the observed margins."""
    n_items = len(patterns.n_categories)
    width = int(patterns.n_categories.max())
    offered = np.arange(width) < patterns.n_categories[:, None]
    counts = patterns.category_counts(weights) + pseudo_count * offered
    shares = counts / counts.sum(axis=1, keepdims=True)

    centred = patterns.codes - shares @ np.arange(width)
    centred *= np.sqrt(weights)[:, None]
    centred[patterns.codes == MISSING] = 0
    covariance = centred.T @ centred
    spread = np.sqrt(np.diag(covariance) + 1e-3)
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    common = max(values[-1] - 1, 0) * n_items / max(n_items - 1, 1)
    size = np.clip(1.05 * np.abs(vectors[:, -1]) * np.sqrt(common), 0.15, 0.9)
    signs = np.where(vectors[:, -1] * vectors[:, -1].sum() < 0, -1, 1)

    stretch = 1 / np.sqrt(1 - size**2)
    cumulative = np.where(offered[:, 1:], shares.cumsum(axis=1)[:, :-1], np.nan)
    thresholds = logit(cumulative)
    thresholds += np.clip(thresholds, -2.5, 2.5) * (stretch[:, None] - 1)
    return Items.of(signs * LOGIT_PER_PROBIT * size * stretch, thresholds)
