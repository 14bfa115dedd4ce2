"""Columns of answers become a scale: positions in each item's list of categories."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

import numpy as np

from personfit.arrays import MISSING, MOST_CATEGORIES, Bools, Codes, Floats, Ints
from personfit.caching import computed
from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.categories import inferred_categories
from personfit.survey.column import Answer, Column, answer_of, plain, shared_start

Categories: TypeAlias = Sequence[Answer] | Mapping[str, Sequence[Answer]]
LONG_STEM = 20


@dataclass(frozen=True)
class Scale:
    name: str
    items: tuple[str, ...]
    categories: tuple[tuple[Answer, ...], ...]  # offered by each item, in order
    codes: Codes
    reverse: Bools | None  # None: no keys were declared
    texts: tuple[str, ...]  # each item's question, or ""
    labels: tuple[tuple[str, ...], ...]  # each category's wording
    options: int | None = None  # of a multiple-choice test whose items are scored wrong and right
    chosen: Codes | None = None  # of a test scored by its key: the option picked, in the options' sorted order

    @property
    def guessing(self) -> Floats | None:
        return np.full(len(self.items), 1 / self.options) if self.options else None

    @computed
    def n_categories(self) -> Ints:
        return np.array([len(categories) for categories in self.categories])

    @computed
    def answered(self) -> Ints:
        return (self.codes != MISSING).sum(axis=1)

    @computed
    def counts(self) -> list[Ints]:
        """For each item, how many chose each category."""
        return [np.bincount(c - MISSING, minlength=k + 1)[1:] for c, k in zip(self.codes.T, self.n_categories)]

    @property
    def titles(self) -> list[str]:
        return [self.title(item) for item in range(len(self.items))]

    def title(self, item: int, whole: bool = False) -> str:
        """The item's name and question. Unless `whole`, a long stem that all the questions share is left out."""
        name = self.items[item]
        text = self.texts[item]
        if not text or text in name:
            return name if whole else name[self._stem_length(self.items) :].strip(" []")
        return f"{name}: {text if whole else text[self._stem_length(self.texts) :]}".removesuffix(f": {name}")

    @staticmethod
    @lru_cache(maxsize=256)
    def _stem_length(texts: tuple[str, ...]) -> int:
        stem = shared_start(texts)
        return max(stem.rfind(" "), stem.rfind("[")) + 1 if len(stem) > LONG_STEM and len(set(texts)) > 1 else 0


def scale_of(
    name: str,
    columns: Sequence[Column],
    categories: Categories | None = None,
    reverse: Collection[str] | None = None,
    missing: Collection[Answer] = (),
) -> Scale:
    """The columns as a scale of codes. Categories that are not given are inferred."""
    items = tuple(column.name for column in columns)
    _check_names(name, items, reverse or (), categories if isinstance(categories, Mapping) else {})
    absent = {plain(answer_of(code)) for code in missing}
    offered = _offered(columns, categories, absent)
    codes = np.column_stack([_encode(column, order, absent) for column, order in zip(columns, offered)])
    labels = tuple(tuple(column.labels.get(c, str(c)) for c in order) for column, order in zip(columns, offered))
    keys = np.array([item in reverse for item in items]) if reverse else None
    return Scale(name, items, offered, codes, keys, tuple(column.text for column in columns), labels)


def check_fittable(scale: Scale, weights: Floats | None) -> None:
    codes = scale.codes if weights is None else scale.codes[weights > 0]
    # A missing answer is the largest unsigned code and the smallest signed one, so it is neither extreme.
    varied = codes.view(np.uint8).min(axis=0, initial=255) < codes.max(axis=0, initial=MISSING)
    if varied.sum() < 2:
        still = listed(item for item, varies in zip(scale.items, varied) if not varies)
        raise InputError(
            f"In scale '{scale.name}', the answers to {still} do not vary between respondents, which leaves "
            "fewer than two items to fit. Choose items that people answered differently."
        )


def _check_names(name: str, items: tuple[str, ...], *mentioned: Collection[str]) -> None:
    if len(items) < 2:
        has = f"only the item '{items[0]}'" if items else "no items"
        raise InputError(f"Scale '{name}' has {has}. A scale needs at least two: add items or drop the scale.")
    if len(set(items)) < len(items):
        repeated = listed(dict.fromkeys(item for item in items if items.count(item) > 1))
        raise InputError(f"Scale '{name}' lists {repeated} more than once. List each item once.")
    for item in chain(*mentioned):
        if item not in items:
            raise InputError(f"'{item}' is not an item of scale '{name}'.{did_you_mean(item, items)}")


def _offered(
    columns: Sequence[Column], categories: Categories | None, absent: set[Answer]
) -> tuple[tuple[Answer, ...], ...]:
    given = dict.fromkeys((c.name for c in columns), categories) if not isinstance(categories, Mapping) else categories
    unstated = [column for column in columns if given.get(column.name) is None]
    inferred = iter(inferred_categories(unstated, absent) if unstated else ())
    offered = []
    for column in columns:
        stated = given.get(column.name)
        order = next(inferred) if stated is None else tuple(answer_of(category) for category in stated)
        if not 2 <= len(order) <= MOST_CATEGORIES or len(set(map(plain, order))) < len(order):
            raise InputError(
                f"Column '{column.name}' needs 2 to {MOST_CATEGORIES} different categories, but has "
                f"{listed(order) or 'none'}. List the answers that were offered under `categories`, or drop the item."
            )
        offered.append(order)
    return tuple(offered)


def _encode(column: Column, offered: tuple[Answer, ...], absent: set[Answer]) -> Codes:
    positions = {plain(category): position for position, category in enumerate(offered)}

    def position_of(answer: Answer) -> int:
        forms = [plain(answer), plain(column.labels.get(answer, answer))]
        for form in forms:
            if form in positions:
                return positions[form]
        if answer == "" or answer in column.missing or absent.intersection(forms) or answer not in column.counts:
            return MISSING
        raise InputError(
            f"Column '{column.name}' has '{answer}' in row {column.first_row(answer)}, which is not among its "
            f"categories ({listed(offered, 11)}). Add it to `categories` if it is an answer, to `missing` if it "
            "means no answer, or to `spellings` if it is a misspelling."
        )

    return column.spread([position_of(answer) for answer in column.answers], MISSING, np.int8)
