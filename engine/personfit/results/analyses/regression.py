"""Linear and logistic regression, as statistics of weighted rows. The first term is the intercept.

Values are finite, no predictor is constant, and a row outside the sample has weight 0. Predictors are standardised
inside, so that one in years since 1900 and one in millions are solved equally well.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.errors import InputError, listed
from personfit.model.items import LOGISTIC_VARIANCE
from personfit.results.analyses.descriptives import mean, replicate_means, spread
from personfit.results.analyses.variance import Blocks

LEAST_UNEXPLAINED = 1e-10  # the share of a predictor's variance that the others must leave
MOST_STEPS = 25  # a separated fit gains about 1 in log odds a step, and would seem to settle once the odds overflow
MOST_REPLICATE_STEPS = 200
SETTLED = 2e-7  # the error that may be left in a standardised coefficient


@dataclass(frozen=True)
class Regression(ABC):
    outcome: Floats
    predictors: Floats  # (rows, terms - 1)
    names: Sequence[str]  # of the predictors, for messages
    weights: Floats

    @computed
    def estimate(self) -> Floats:
        self._refuse_collinear()
        return self._unstandardised(self._coefficients)

    @property
    def units(self) -> Floats:
        """A slope is standardised by its predictor's SD, unless that predictor marks a group."""
        used = self.predictors[self.weights > 0]
        marks_group = ((used == 0) | (used == 1)).all(axis=0)
        return self._outcome_spread / np.r_[1, np.where(marks_group, 1, self._spreads)]

    def influence(self) -> Floats:
        fitted, variances = self._response(self._matrix @ self._coefficients)
        solution = self._unstandardised(_inverse(self._information(variances)))
        return (self._matrix @ solution) * (self._shares * (self.outcome - fitted))[:, None]

    def replicated(self, blocks: Blocks) -> Floats:
        """By a step of Newton's method from the estimate, which is exact for a linear model, and then `_refined`."""
        fitted, variances = self._response(self._matrix @ self._coefficients)
        residuals = self.outcome - fitted
        size = len(self._coefficients)
        first, second = np.triu_indices(size)

        def summands(rows: slice) -> Floats:
            matrix = self._matrix[rows]
            products = matrix[:, first] * matrix[:, second]
            return np.hstack([matrix * residuals[rows, None], products * variances[rows, None]])

        gradients, products = np.hsplit(replicate_means(blocks, summands), [size])
        information = np.empty((len(gradients), size, size))
        information[:, first, second] = information[:, second, first] = products
        if not np.isfinite(products).all() or _is_singular(information):
            return np.full(gradients.shape, np.nan)
        inverses = _inverse(information)
        starts = np.add(self._coefficients, _each_times(inverses, gradients))
        return self._unstandardised(self._refined(starts, inverses, blocks))

    @property
    @abstractmethod
    def _coefficients(self) -> Floats:
        """Of the standardised predictors."""

    @property
    @abstractmethod
    def _outcome_spread(self) -> float: ...

    @abstractmethod
    def _response(self, linear: Floats) -> tuple[Floats, Floats]:
        """The fitted values, and the variances that weigh the rows in the information."""

    def _refined(self, starts: Floats, inverses: Floats, blocks: Blocks) -> Floats:
        return starts

    @computed
    def _shares(self) -> Floats:
        return self.weights / self.weights.sum()

    @computed
    def _centres(self) -> Floats:
        return mean(self.predictors, self.weights)

    @computed
    def _spreads(self) -> Floats:
        return spread(self.predictors, self.weights)

    @computed
    def _matrix(self) -> Floats:
        return np.column_stack([np.ones(len(self.outcome)), (self.predictors - self._centres) / self._spreads])

    def _information(self, variances: Floats | float) -> Floats:
        return (self._matrix.T * (self._shares * variances)) @ self._matrix

    def _step(self, coefficients: Floats) -> Floats:
        fitted, variances = self._response(self._matrix @ coefficients)
        gradient = (self._shares * (self.outcome - fitted)) @ self._matrix
        return np.linalg.lstsq(self._information(variances), gradient, rcond=0)[0].astype(float)

    def _unstandardised(self, coefficients: Floats) -> Floats:
        slopes = coefficients[..., 1:] / self._spreads
        return np.concatenate([coefficients[..., :1] - (slopes @ self._centres)[..., None], slopes], axis=-1)

    def _refuse_collinear(self) -> None:
        eigenvalues, eigenvectors = np.linalg.eigh(self._information(1.0)[1:, 1:])
        if eigenvalues[0] < LEAST_UNEXPLAINED:
            raise InputError(
                f"The predictors {listed(self._main_parts(eigenvectors[:, 0], 1e-4))} are collinear: one of them "
                "follows from the rest, so their effects cannot be told apart. Leave one out."
            )

    def _main_parts(self, direction: Floats, least: float) -> list[str]:
        sizes = np.abs(direction)
        return [name for name, size in zip(self.names, sizes) if size >= least * sizes.max()]


class Linear(Regression):
    @computed
    def _coefficients(self) -> Floats:
        return self._step(np.zeros(self._matrix.shape[1]))

    @property
    def _outcome_spread(self) -> float:
        return float(spread(self.outcome, self.weights))

    def _response(self, linear: Floats) -> tuple[Floats, Floats]:
        return linear, np.ones(len(linear))


class Logistic(Regression):
    """The outcome is 0 or 1, and the terms are in log odds."""

    @computed
    def _coefficients(self) -> Floats:
        coefficients = np.zeros(self._matrix.shape[1])
        for _ in range(MOST_STEPS):
            step = self._step(coefficients)
            coefficients += step
            if np.abs(step).max() < SETTLED:
                return coefficients
        raise InputError(
            f"The outcome is separated perfectly by {listed(self._main_parts(step[1:], 0.25))}: on one side everybody "
            "has the same outcome, so the odds ratio is infinite. Leave out that predictor, or that group."
        )

    @property
    def _outcome_spread(self) -> float:
        return float(np.sqrt(LOGISTIC_VARIANCE))

    def _response(self, linear: Floats) -> tuple[Floats, Floats]:
        fitted = expit(linear)
        return fitted, fitted * (1 - fitted)

    def _refined(self, starts: Floats, inverses: Floats, blocks: Blocks) -> Floats:
        """Further steps of all replicates at once. They keep the first step's information, which saves most work."""
        coefficients = starts.copy()
        lengths = np.abs(starts - self._coefficients).max(axis=1)
        for _ in range(MOST_REPLICATE_STEPS):
            steps = _each_times(inverses, self._gradients(coefficients, blocks))
            coefficients += steps
            earlier_lengths = lengths
            lengths = np.abs(steps).max(axis=1)
            # The steps shrink by a steady ratio, which tells how far there is still to go.
            has_settled = (lengths**2 <= SETTLED * (earlier_lengths - lengths)) | (lengths < SETTLED / 100)
            if has_settled.all():
                break
        return np.where(has_settled[:, None], coefficients, np.nan)

    def _gradients(self, coefficients: Floats, blocks: Blocks) -> Floats:
        """(replicates, terms). The costliest loop: in place, and by exp, which is three times as fast as `expit`."""
        negated = np.ascontiguousarray(-coefficients.T)
        gradients = np.zeros(coefficients.shape)
        sizes = np.zeros(len(coefficients))
        for rows, weights in blocks():
            matrix = self._matrix[rows]
            divisors = matrix @ negated
            np.exp(divisors, out=divisors)
            divisors += 1
            weighted_fits = np.divide(weights, divisors, out=divisors)
            gradients += weights.T @ (matrix * self.outcome[rows, None]) - weighted_fits.T @ matrix
            sizes += np.ones(len(weights)) @ weights
        return gradients / sizes[:, None]


def _inverse(matrices: Floats) -> Floats:
    return np.linalg.inv(matrices).astype(float)


def _each_times(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("rij,rj->ri", matrices, vectors)


def _is_singular(matrices: Floats) -> bool:
    eigenvalues = np.linalg.eigvalsh(matrices)
    return bool((eigenvalues[:, 0] < 1e-3 * LEAST_UNEXPLAINED * eigenvalues[:, -1]).any())
