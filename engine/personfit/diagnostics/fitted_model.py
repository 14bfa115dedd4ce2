"""One fitted model of one scale, with labels."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.diagnostics.scale_data import ScaleData
from personfit.model.covariance import Variances, variances_of
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.posterior import Posterior, posterior_of
from personfit.model.profile import Profile
from personfit.model.sample import kish_effect


@dataclass(frozen=True)
class LabelledItems:
    items: Items = field(repr=False)
    names: tuple[str, ...] = field(repr=False)

    @property
    def slopes(self) -> pd.Series:
        return pd.Series(self.items.slopes, list(self.names), name="slope")

    @property
    def thresholds(self) -> pd.DataFrame:
        """A column for each step; NaN where an item has fewer."""
        thresholds = self.items.thresholds
        return pd.DataFrame(thresholds, list(self.names), [f"threshold_{k + 1}" for k in range(thresholds.shape[1])])


@dataclass(frozen=True)
class StandardErrors(LabelledItems):
    """NaN where the data do not determine the parameter, or it lies at a boundary."""

    prevalence: float = np.nan


@dataclass(frozen=True)
class ScaleItems(LabelledItems):
    """One scale's item parameters under any model, with what follows from them."""

    @property
    def loadings(self) -> pd.Series:
        """Each item's slope, standardised to its correlation with the trait."""
        return pd.Series(self.items.loadings, list(self.names), name="loading")

    @property
    def mean_slope(self) -> float:
        """The mean of the slopes' absolute values."""
        return float(np.abs(self.items.slopes).mean())

    def item_information(self, theta: ArrayLike) -> pd.DataFrame:
        """A row for each value of the trait, and a column for each item."""
        at = np.atleast_1d(np.asarray(theta, float))
        return pd.DataFrame(self.items.information(at).T, pd.Index(at, name="theta"), list(self.names))

    def information(self, theta: ArrayLike) -> Floats:
        """Test information, in the shape of `theta`. Under a mixture, that of the typical class."""
        at = np.asarray(theta, float)
        return self.items.information(at.ravel()).sum(axis=0).reshape(at.shape)

    @property
    def reliability(self) -> float:
        """Marginal reliability: information / (information + 1), averaged over the trait's distribution."""
        theta, weights = np.polynomial.hermite_e.hermegauss(41)
        information = self.information(theta)
        return float(np.average(information / (information + 1), weights=weights))


@dataclass(frozen=True)
class FittedModel(ScaleItems):
    data: ScaleData = field(repr=False)
    log_likelihood: float
    prevalence: float
    n_parameters: int

    @property
    def parameters(self) -> Parameters:
        return Parameters(self.items, self.prevalence, guessing=self.data.scale.guessing)

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return float(np.log(self.data.sample.size) * self.n_parameters - 2 * self.log_likelihood)

    @computed
    def posterior(self) -> Posterior:
        return posterior_of(self.parameters, self.data.sample)

    @computed
    def standard_errors(self) -> StandardErrors:
        """Sandwich estimates where there are weights or clusters; otherwise from the observed information."""
        variances = self._variances
        return self._errors(variances.model_based if variances.sandwich is None else variances.sandwich)

    @property
    def model_based_errors(self) -> StandardErrors:
        """Standard errors with the weights taken as frequencies."""
        return self._errors(self._variances.model_based)

    @computed
    def design_effect(self) -> float:
        """By how much weights and clusters inflate the variance of prevalence. Kish's value where that is 0."""
        if self.data.is_simple_sample:
            return 1.0
        effect = (self.standard_errors.prevalence / self.model_based_errors.prevalence) ** 2
        return effect if effect > 0 else kish_effect(self.data.scaled_weights)

    @computed
    def profile(self) -> Profile:
        return Profile(self.parameters, self.data.sample)

    @computed
    def prevalence_interval(self) -> tuple[float, float]:
        """The 95% interval from the profile likelihood; 0 to 1 where the model is not identified."""
        if self.data.identification_problem:
            return 0.0, 1.0
        return self.profile.interval(0.95, self.design_effect)

    @computed
    def _variances(self) -> Variances:
        data = self.data
        weights = None if data.is_simple_sample else data.scaled_weights
        random = self.posterior.probability if self.prevalence > 0 else np.zeros(len(data.sample))
        return variances_of(self.items, self.prevalence, data.sample, random, weights, data.clusters)

    def _errors(self, variances: Floats) -> StandardErrors:
        errors = np.sqrt(variances)
        offered = self.items.offered
        coefficients = np.zeros(offered.shape)
        coefficients[offered] = errors[: offered.sum()]
        prevalence = float(errors[-1]) if self.prevalence > 0 else np.nan
        return StandardErrors(Items(coefficients, self.items.n_categories), self.names, prevalence)
