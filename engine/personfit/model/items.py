"""Graded response items: P(Y <= k | theta) = logistic(threshold_k - slope * theta)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from personfit.arrays import Floats, Ints
from personfit.model.stored import Array, Counts
from personfit.numerics.runtime import kernel

LOGISTIC_VARIANCE = np.pi**2 / 3
LARGEST_EXPONENT = 300.0


@dataclass(frozen=True)
class Items:
    coefficients: Annotated[
        Floats, Array(2, -1e3, 1e3)
    ]  # (items, most categories): the slope, then the thresholds, then zeros
    n_categories: Counts

    @classmethod
    def of(cls, slopes: Floats, thresholds: Floats) -> "Items":
        """From slopes and an (items, steps) array of thresholds, padded with NaN."""
        used = np.isfinite(thresholds)
        return cls(np.ascontiguousarray(np.column_stack([slopes, np.where(used, thresholds, 0)])), 1 + used.sum(axis=1))

    def __len__(self) -> int:
        return len(self.coefficients)

    def __getitem__(self, which: slice | Ints) -> "Items":
        n_categories = self.n_categories[which]
        return Items(np.ascontiguousarray(self.coefficients[which, : n_categories.max()]), n_categories)

    def are_consistent(self) -> bool:
        """Whether the stored arrays describe graded items."""
        return bool(
            self.coefficients.shape == (len(self.n_categories), self.n_categories.max())
            and self.n_categories.min() >= 2
            and are_ordered(self.coefficients, self.n_categories)
            and np.abs(self.slopes).max() < 50
        )

    def split(self, scales: Sequence[slice]) -> list["Items"]:
        return [self] if len(scales) == 1 else [self[items] for items in scales]

    @property
    def offered(self) -> np.ndarray:
        """Which of the (items, most categories) cells stand for a category, and so for a coefficient."""
        return np.arange(self.coefficients.shape[1]) < self.n_categories[:, None]

    @property
    def slopes(self) -> Floats:
        return self.coefficients[:, 0]

    @property
    def thresholds(self) -> Floats:
        return np.where(self.offered, self.coefficients, np.nan)[:, 1:]

    @property
    def loadings(self) -> Floats:
        return self.slopes / np.sqrt(LOGISTIC_VARIANCE + self.slopes**2)

    def scaled(self, slopes: float | Floats = 1.0, thresholds: float | Floats = 1.0) -> "Items":
        coefficients = self.coefficients.copy()
        coefficients[:, 0] *= slopes
        coefficients.T[1:] *= thresholds
        return Items(coefficients, self.n_categories)

    def curves(self, theta: Floats) -> tuple[Floats, Floats]:
        """P(Y = k) as (items, categories, theta), and P(Y < k) with one more category."""
        theta = np.require(theta, float, ["C", "W"])
        table, below = category_table(self.coefficients[:, None], self.n_categories, theta)
        return table[:-1].reshape(len(self), -1, len(theta)), below

    def trait_scores(self, below: Floats) -> Floats:
        """The derivative of log P(Y = k) in theta, from the second result of `curves`."""
        return self.slopes[:, None, None] * (below[:, 1:] + below[:, :-1] - 1)

    def information(self, theta: Floats) -> Floats:
        """(items, theta)."""
        probabilities, below = self.curves(theta)
        return (probabilities * self.trait_scores(below) ** 2).sum(axis=1)


def slope_of_loading(loading: Floats | float) -> Floats:
    """The logistic slope that gives this standardised loading."""
    return loading * np.sqrt(LOGISTIC_VARIANCE / (1 - loading**2))


@kernel
def category_table(coefficients: Floats, n_categories: Ints, theta: Floats) -> tuple[Floats, Floats]:
    """Category probabilities for (items, styles, coefficients), a column for each (style, theta).

    The table has a row for each (item, category) and a last row of ones for a missing answer.
    P(Y = k) is built as a product, since the difference of two logistics near 1 has no digits left.
    """
    n_items, n_styles, width = coefficients.shape
    n_nodes = len(theta)
    table = np.zeros((n_items * width + 1, n_styles * n_nodes))
    below = np.ones((n_items, width + 1, n_styles * n_nodes))
    odds = np.empty(n_nodes)
    above = np.empty(n_nodes)
    for c in range(table.shape[1]):
        table[-1, c] = 1.0
    for item in range(n_items):
        for q in range(n_nodes):
            odds[q] = _bounded_exp(coefficients[item, 0, 0] * theta[q])
        last = n_categories[item] - 1
        for style in range(n_styles):
            styled = coefficients[item, style]
            columns = slice(style * n_nodes, (style + 1) * n_nodes)
            above.fill(1.0)
            below[item, 0, columns].fill(0.0)
            for k in range(last + 1):
                shift = _bounded_exp(-styled[k + 1]) if k < last else 0.0
                room = -np.expm1(styled[k] - styled[k + 1]) if 0 < k < last else 1.0
                probability = table[item * width + k, columns]
                at_most = below[item, k + 1, columns]
                for q in range(n_nodes):
                    at_most[q] = 1 / (1 + odds[q] * shift)
                    probability[q] = at_most[q] * above[q] * room
                    above[q] = odds[q] * shift * at_most[q]
    return table, below


@kernel
def _bounded_exp(exponent: float) -> float:
    return np.exp(min(max(exponent, -LARGEST_EXPONENT), LARGEST_EXPONENT))


@kernel
def coefficient_derivatives(
    coefficients: Floats, n_categories: Ints, theta: Floats, table: Floats, below: Floats, counts: Floats
) -> tuple[Floats, Floats]:
    """Gradient and complete-data information of sum(counts * log(table)), by item and style.

    The information weighs each cell by the mean of its count and its expected count. Either alone
    gives huge steps for a rare category; their mean keeps the step near one logit.
    """
    n_items, n_styles, width = coefficients.shape
    n_nodes = len(theta)
    gradient = np.zeros((n_items, n_styles, width))
    information = np.zeros((n_items, n_styles, width, width))
    answered = np.empty(n_nodes)
    for item in range(n_items):
        last = n_categories[item] - 1
        for style in range(n_styles):
            styled = coefficients[item, style]
            columns = slice(style * n_nodes, (style + 1) * n_nodes)
            answered.fill(0.0)
            for k in range(last + 1):
                count = counts[item * width + k, columns]
                for q in range(n_nodes):
                    answered[q] += count[q]
            for k in range(last + 1):
                count = counts[item * width + k, columns]
                probability = table[item * width + k, columns]
                lower = below[item, k, columns]
                upper = below[item, k + 1, columns]
                squeeze = 1 / np.expm1(styled[k + 1] - styled[k]) if 0 < k < last else 0.0
                # Slope, lower threshold, upper threshold. An end category's absent threshold scores zero.
                s = lo = up = s_s = s_lo = s_up = lo_lo = lo_up = up_up = 0.0
                for q in range(n_nodes):
                    by_slope = theta[q] * (upper[q] + lower[q] - 1)
                    by_lower = -lower[q] - squeeze
                    by_upper = 1 - upper[q] + squeeze
                    weight = (count[q] + answered[q] * probability[q]) / 2
                    s += count[q] * by_slope
                    lo += count[q] * by_lower
                    up += count[q] * by_upper
                    s_s += weight * by_slope * by_slope
                    s_lo += weight * by_slope * by_lower
                    s_up += weight * by_slope * by_upper
                    lo_lo += weight * by_lower * by_lower
                    lo_up += weight * by_lower * by_upper
                    up_up += weight * by_upper * by_upper
                places = (0, k, min(k + 1, last))
                sums = ((s_s, s_lo, s_up), (s_lo, lo_lo, lo_up), (s_up, lo_up, up_up))
                for a in range(3):
                    gradient[item, style, places[a]] += (s, lo, up)[a]
                    for b in range(3):
                        information[item, style, places[a], places[b]] += sums[a][b]
    return gradient, information


@kernel
def are_ordered(coefficients: Floats, n_categories: Ints) -> bool:
    """Whether every item's thresholds rise."""
    for item in range(len(coefficients)):
        for k in range(2, n_categories[item]):
            if not coefficients[item, k] > coefficients[item, k - 1]:
                return False
    return True
