"""The factors of the simulation study, and the data of one replication."""

import zlib
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from personfit.arrays import Bools, Codes
from personfit.errors import InputError
from personfit.model.items import Items
from personfit.simulation import SHAPES, design_items, draw_careless, draw_typical
from personfit.wording import counted

FACTORS = ("prevalence", "n", "loading", "shape")
YOUR_SCALE = "own scale"  # the shape of items that were fitted
LOADING_SD = 0.05

Coefficients: TypeAlias = tuple[tuple[float, ...], ...]  # each item's slope and thresholds


class Condition(NamedTuple):
    prevalence: float
    n: int
    loading: float
    shape: str


class Replicate(NamedTuple):
    items: Items
    codes: Codes
    is_random: Bools


@dataclass(frozen=True)
class Design:
    """The defaults are the mixture paper's 36 conditions."""

    prevalence: tuple[float, ...] = (0.0, 0.1, 0.2)
    n: tuple[int, ...] = (1000, 4000)
    loading: tuple[float, ...] = (0.4, 0.7)
    shape: tuple[str, ...] = ("skewed", "modal", "uniform")
    items: int = 8
    categories: int = 4
    seed: int = 0
    truth: Coefficients = ()  # of a fitted scale, in place of the four fields on items

    def __post_init__(self) -> None:
        usable = (
            all(0 <= share < 1 for share in self.prevalence)
            and all(30 <= n <= 1_000_000 for n in self.n)
            and all(0 < loading < 1 for loading in self.loading)
            and set(self.shape) <= set(SHAPES)
            and self.items >= 3
            and self.categories >= 2
            and self.seed >= 0
        )
        if not (usable and self.conditions):
            raise InputError(
                "A study needs at least one level of each factor: prevalences below 1, 30 to a million persons, "
                "loadings between 0 and 1, three items or more, and a seed that is not negative."
            )

    def __str__(self) -> str:
        if self.truth:
            return f"{counted(len(self.conditions), 'condition')}, your scale of {counted(len(self.truth), 'item')}"
        if set(self.conditions) == set(PAPER.conditions) and self.has_the_papers_scale:
            return f"the paper's {len(self.conditions)} conditions"
        return f"{counted(len(self.conditions), 'condition')}, {self.items} items of {self.categories} categories"

    @property
    def conditions(self) -> list[Condition]:
        """Every crossing of the factors, once."""
        if self.truth:
            scales = [(round(float(np.abs(self.true_items.loadings).mean()), 2), YOUR_SCALE)]
        else:
            scales = list(product(self.loading, self.shape))
        crossed = (Condition(float(share), n, *scale) for share, n, scale in product(self.prevalence, self.n, scales))
        return list(dict.fromkeys(crossed))

    @property
    def levels_in_words(self) -> str:
        """A sentence that lists each factor's levels."""
        factors: dict[str, tuple[object, ...]] = {"Prevalence": self.prevalence, "respondents": self.n}
        if not self.truth:
            factors |= {"loading": self.loading, "shape": self.shape}
        return "; ".join(f"{name} {', '.join(map(str, levels))}" for name, levels in factors.items()) + "."

    @property
    def has_the_papers_scale(self) -> bool:
        return not self.truth and (self.items, self.categories) == (PAPER.items, PAPER.categories)

    @property
    def true_items(self) -> Items:
        """`truth`, as items."""
        n_categories = np.array([len(item) for item in self.truth])
        return Items(np.array([np.pad(item, (0, n_categories.max() - len(item))) for item in self.truth]), n_categories)

    def nominal_items(self, loading: float, shape: str) -> Items:
        """The fitted scale if there is one; otherwise two items of exactly this loading."""
        if self.truth:
            return self.true_items
        return design_items(np.full(2, loading), self.categories, shape, np.zeros(2), np.zeros(2, bool))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


PAPER = Design()


def coefficients_of(items: Items) -> Coefficients:
    """Items in the form of `Design.truth`."""
    return tuple(tuple(item[:k].tolist()) for item, k in zip(items.coefficients, items.n_categories))


def draw(design: Design, condition: Condition, replication: int) -> Replicate:
    """True items and answers, from a seed that depends on nothing but the condition and the replication's number."""
    rng = np.random.default_rng([design.seed, zlib.crc32(repr(tuple(condition)).encode()), replication])
    if design.truth:
        items = design.true_items
    else:
        loadings = np.clip(rng.normal(condition.loading, LOADING_SD, design.items), 0.05, 0.97)
        parallel = np.zeros(design.items)
        items = design_items(loadings, design.categories, condition.shape, parallel, np.zeros(design.items, bool))
    codes = draw_typical(items, rng.standard_normal(condition.n), rng)
    is_random = rng.random(condition.n) < condition.prevalence
    codes[is_random] = draw_careless("random", is_random.sum(), items.n_categories, rng)
    return Replicate(items, codes, is_random)
