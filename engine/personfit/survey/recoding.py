"""Answers that need converting before they are a scale: sliders, keyed tests, and items recoded already."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from personfit.arrays import turned
from personfit.errors import InputError
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.scale import Categories, Scale


def bin_labels(bins: int) -> tuple[str, ...]:
    edges = np.ceil(np.linspace(0, 101, bins + 1)).astype(int)
    return tuple(f"{low}–{high - 1}" for low, high in pairwise(edges))


def binned(column: Column, bins: int, missing: Collection[Answer]) -> Column:
    """Anything but a number from 0 to 100 is left as it is, to be named as outside the categories."""
    labels = bin_labels(bins)
    return _converted(
        column, missing, lambda a: labels[int(a * bins / 101)] if not isinstance(a, str) and 0 <= a <= 100 else a
    )


def scored(name: str, columns: Sequence[Column], key: Sequence[Answer], missing: Collection[Answer]) -> list[Column]:
    if len(key) != len(columns):
        raise InputError(f"The `key` of scale '{name}' needs one right answer for each of its {len(columns)} items.")

    def marked(column: Column, right: Answer) -> Column:
        marks = _converted(
            column, missing, lambda answer: "right" if plain(answer) == plain(answer_of(right)) else "wrong"
        )
        return replace(marks, levels=())

    return [marked(column, right) for column, right in zip(columns, key)]


def without(categories: Categories, missing: Collection[Answer]) -> Categories:
    """A scale's own missing codes outrank its categories. The survey's do not: 0 may be an answer on one scale."""
    if isinstance(categories, Mapping):
        return {item: [c for c in own if c not in missing] for item, own in categories.items()}
    return [category for category in categories if category not in missing]


def turned_back(scale: Scale, recoded: Collection[str]) -> Scale:
    """With these items' categories in the order that respondents saw them."""
    if not recoded:
        return scale
    return replace(scale, codes=turned(scale.codes, scale.n_categories, np.isin(scale.items, list(recoded))))


def _converted(column: Column, missing: Collection[Answer], convert: Callable[[Answer], Answer]) -> Column:
    absent = {"", *(plain(answer_of(code)) for code in missing), *column.missing}
    cells = ["" if plain(answer) in absent else convert(answer) for answer in column.answers]
    return replace(column, cells=np.array(cells, object), labels={}, missing=frozenset())
