"""One fitted model of one scale, with labels."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.model.covariance import Covariance, covariance_of
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.posterior import Posterior, posterior_of
from personfit.model.profile import Profile
from personfit.model.sample import kish_effect

if TYPE_CHECKING:
    from personfit.diagnostics.fit import ScaleData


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
class Calibrated(LabelledItems):
    @property
    def loadings(self) -> pd.Series:
        return pd.Series(self.items.loadings, list(self.names), name="loading")

    def item_information(self, theta: ArrayLike) -> pd.DataFrame:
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
class FittedModel(Calibrated):
    data: "ScaleData" = field(repr=False)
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
        covariance = self._covariance
        return self._errors(covariance.model_based if covariance.sandwich is None else covariance.sandwich)

    @property
    def model_based_errors(self) -> StandardErrors:
        """With weights taken as frequencies."""
        return self._errors(self._covariance.model_based)

    @computed
    def design_effect(self) -> float:
        """By how much weights and clusters inflate the variance of prevalence. Kish's value where that is 0."""
        if self.data.weights is None and self.data.clusters is None:
            return 1.0
        effect = (self.standard_errors.prevalence / self.model_based_errors.prevalence) ** 2
        return effect if effect > 0 else kish_effect(self.data.scaled_weights)

    @computed
    def profile(self) -> Profile:
        return Profile(self.parameters, self.data.sample)

    @computed
    def prevalence_interval(self) -> tuple[float, float]:
        """95%, from the profile likelihood."""
        return self.profile.interval(0.95, self.design_effect)

    @computed
    def _covariance(self) -> Covariance:
        data = self.data
        weights = None if data.weights is None and data.clusters is None else data.scaled_weights
        return covariance_of(self.parameters, data.sample, weights, data.clusters)

    def _errors(self, variances: Floats) -> StandardErrors:
        errors, offered = np.sqrt(variances), self.items.offered
        coefficients = np.zeros(offered.shape)
        coefficients[offered] = errors[: offered.sum()]
        prevalence = float(errors[-1]) if self.prevalence > 0 else np.nan
        return StandardErrors(Items(coefficients, self.items.n_categories), self.names, prevalence)
