"""Joint answers to pairs of items: observed, and expected under each model."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import xlogy

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.diagnostics.fit import ScaleFit
from personfit.model.classes.random import chance_table
from personfit.model.grid import grid_for
from personfit.model.parameters import Parameters
from personfit.numerics.runtime import kernel
from personfit.progress import tracked

IMAGINED_PERSONS = 0.5  # in each cell of a simulated table, so that no pair of answers is impossible


class PairModel(Protocol):
    def with_item(self, first: int) -> Floats:
        """(items, categories, categories): the joint probabilities of this item's answers with each item's."""


class ExpectedPairs:
    """Under the GRM or the paper's mixture, integrated over the trait."""

    def __init__(self, model: Parameters, prevalence: float | None = None) -> None:
        grid = grid_for(model.items)
        probabilities, _ = model.items.curves(grid.theta)
        self.curves = probabilities * np.sqrt(grid.weights)
        self.chance = chance_table(model.items.n_categories, model.guessing) * model.items.offered
        self.prevalence = model.prevalence if prevalence is None else prevalence

    def with_item(self, first: int) -> Floats:
        typical = self.curves[first] @ self.curves.swapaxes(1, 2)
        random = self.chance[first][:, None] * self.chance[:, None]
        return (1 - self.prevalence) * typical + self.prevalence * random


class DrawnPairs:
    """Under any model, from many persons simulated from it."""

    def __init__(self, codes: Codes, n_categories: Ints) -> None:
        self.codes = codes
        self.offered = np.arange(n_categories.max()) < n_categories[:, None]

    def with_item(self, first: int) -> Floats:
        counts = counts_with_item(self.codes, first, self.offered.shape[1])
        counts += IMAGINED_PERSONS * self.offered[first][:, None] * self.offered[:, None]
        return counts / counts.sum(axis=(1, 2), keepdims=True)


def paper_models(fit: ScaleFit) -> dict[str, PairModel]:
    """The GRM and the mixture, by name."""
    return {"GRM": ExpectedPairs(fit.grm.parameters), "Mixture": ExpectedPairs(fit.mixture.parameters)}


def counts_with_item(codes: Codes, first: int, width: int, weights: Floats | None = None) -> Floats:
    """(items, width, width): the weighted counts of this item's answers against each item's."""
    weights = np.ones(len(codes)) if weights is None else weights
    return _count(np.require(codes, np.int8, ["C", "W"]), np.require(weights, float, ["C", "W"]), first, width)


@kernel
def _count(codes: Codes, weights: Floats, first: int, width: int) -> Floats:
    counts = np.zeros((codes.shape[1], width, width))
    for person in range(len(codes)):
        if codes[person, first] != MISSING:
            for second in range(codes.shape[1]):
                if codes[person, second] != MISSING:
                    counts[second, codes[person, first], codes[person, second]] += weights[person]
    return counts


class ItemPair:
    """Tables of two items of a scale, with a row for each answer to the first."""

    def __init__(self, fit: ScaleFit, first: int, second: int) -> None:
        self.fit = fit
        self.first = first
        self.second = second

    def observed(self, among: Bools | bool = True) -> Floats:
        """The weighted counts of everybody, or of some persons."""
        codes = self.fit.scale.codes[:, [self.first, self.second]]
        weights = self.fit.data.scaled_weights * among
        return self._offered(counts_with_item(codes, 0, self.fit.scale.n_categories.max(), weights)[1])

    def expected(self, model: PairModel) -> Floats:
        """The counts that a model expects of those who answered both."""
        return self.observed().sum() * self._offered(model.with_item(self.first)[self.second])

    def if_random(self) -> Floats:
        """The counts if everybody answered at random."""
        return self.expected(ExpectedPairs(self.fit.mixture.parameters, prevalence=1))

    def _offered(self, table: Floats) -> Floats:
        n_categories = self.fit.scale.n_categories
        return table[: n_categories[self.first], : n_categories[self.second]]


def in_percent(tables: Mapping[str, Floats]) -> dict[str, Floats]:
    """Each table as percentages of its own total."""
    return {name: 100 * table / max(table.sum(), 1e-12) for name, table in tables.items()}


def residuals(observed: Floats, expected: Floats) -> Floats:
    """Pearson's residual of each cell."""
    return (observed - expected) / np.sqrt(np.maximum(expected, 1e-9))


def g_squared(observed: Floats, expected: Floats) -> Floats:
    """The likelihood-ratio statistic of a table, or of each in a stack."""
    return np.maximum(2 * xlogy(observed, observed / np.maximum(expected, 1e-300)).sum(axis=(-2, -1)), 0)


def all_pairs(fit: ScaleFit, models: Mapping[str, PairModel]) -> pd.DataFrame:
    """A row for each pair of items, `first` and `second`, with G² under each model. Worst under the GRM first."""
    sample = fit.data.sample
    n_categories = fit.scale.n_categories
    parts = []
    for first in tracked(range(len(n_categories) - 1)):
        later = slice(first + 1, None)
        observed = counts_with_item(sample.scales[0].codes, first, n_categories.max(), sample.weights)[later]
        totals = observed.sum(axis=(1, 2), keepdims=True)
        misfit = {name: g_squared(observed, totals * model.with_item(first)[later]) for name, model in models.items()}
        parts.append(pd.DataFrame({"first": first, "second": np.arange(len(n_categories))[later], **misfit}))
    return pd.concat(parts, ignore_index=True).sort_values("GRM", ascending=False)


def item_misfit(pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each item, in order, and a column for each model: the mean G² of the item's pairs."""
    by_side = [pairs.drop(columns=other).set_index(side) for side, other in (("first", "second"), ("second", "first"))]
    return pd.concat(by_side).groupby(level=0).mean()


def scale_misfit(pairs_by_scale: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each scale, in order, and a column for each model: the mean G² of the scale's pairs."""
    return pd.DataFrame([pairs.drop(columns=["first", "second"]).mean() for pairs in pairs_by_scale])


def among_the_worst(pairs: pd.DataFrame, model: str, most_items: int) -> pd.DataFrame:
    """The pairs among the items that a model fits worst."""
    worst = item_misfit(pairs)[model].nlargest(most_items).index
    return pairs[pairs["first"].isin(worst) & pairs["second"].isin(worst)]
