"""The profile log-likelihood of prevalence, and the interval that it gives."""

from dataclasses import replace
from math import copysign, sqrt

from scipy.optimize import brentq
from scipy.special import ndtri

from personfit.model.estimation import Estimate, climb
from personfit.model.objective import Prior
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample

HIGHEST = 0.999


class Profile:
    """Each refit starts from the nearest one so far."""

    def __init__(self, fitted: Parameters, sample: Sample) -> None:
        self.fitted = fitted
        self.sample = sample
        self._fits: dict[float, Estimate] = {}
        self._top = self._refit(fitted.prevalence, fitted).value

    def drop(self, prevalence: float) -> float:
        """How far the best log-likelihood at this prevalence lies below the maximum."""
        if prevalence not in self._fits:
            nearest = min(list(self._fits), key=lambda known: abs(known - prevalence))
            self._refit(prevalence, self._fits[nearest].parameters)
        return max(self._top - self._fits[prevalence].value, 0.0)

    def interval(self, level: float = 0.95, design_effect: float = 1.0) -> tuple[float, float]:
        z = ndtri((1 + level) / 2) * sqrt(design_effect)
        return self._bound(0.0, z), self._bound(HIGHEST, z)

    def _refit(self, prevalence: float, start: Parameters) -> Estimate:
        start = replace(start, prevalence=prevalence)
        self._fits[prevalence] = climb(start, self.sample, Prior(), tolerance=1e-5, hold_prevalence=True)
        return self._fits[prevalence]

    def _bound(self, limit: float, z: float) -> float:
        def excess(prevalence: float) -> float:
            """Nearly linear in prevalence, so the root takes few refits."""
            return sqrt(2 * self.drop(prevalence)) - z

        inner = self.fitted.prevalence
        reach = 1.5 * z * sqrt((inner * (1 - inner) + 1 / self.sample.size) / self.sample.size)
        while inner != limit:
            outer = min(max(inner + copysign(reach, limit - self.fitted.prevalence), 0.0), HIGHEST)
            if excess(outer) > 0:
                return float(brentq(excess, inner, outer, xtol=reach / 500))
            inner = outer
            reach = 2 * reach
        return 1.0 if limit == HIGHEST else limit
