"""Answers that need converting before they are a scale: sliders, keyed tests, and items recoded already."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from personfit.arrays import MISSING, MOST_CATEGORIES, Codes, turned
from personfit.errors import InputError
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.scale import Categories, Scale

ENOUGH_TO_CHECK = 100  # answers; a few new respondents may well miss the key, or keep to one end


def respelled(column: Column, spellings: Mapping[str, Answer]) -> Column:
    """With each of these misspellings read as what was meant."""
    meant = {plain(answer_of(misspelt)): answer for misspelt, answer in spellings.items()}
    cells = [meant.get(plain(answer), answer) for answer in column.answers] if meant else None
    return replace(column, cells=np.array(cells, object)) if cells else column


def bin_labels(bins: int) -> tuple[str, ...]:
    """The range of slider values in each bin, as text."""
    edges = np.ceil(np.linspace(0, 101, bins + 1)).astype(int)
    return tuple(f"{low}–{high - 1}" for low, high in pairwise(edges))


def binned(name: str, columns: Sequence[Column], bins: int) -> list[Column]:
    """Anything but a number from 0 to 100 is left as it is, to be named as outside the categories."""
    labels = bin_labels(bins)

    def bin_of(answer: Answer) -> Answer:
        return labels[int(answer * bins / 101)] if not isinstance(answer, str) and 0 <= answer <= 100 else answer

    numbers = {answer for column in columns for answer in column.counts if not isinstance(answer, str)}
    if _n_answers(columns) >= ENOUGH_TO_CHECK and max(numbers, default=100) <= 20:
        raise InputError(f"`bins` is for sliders from 0 to 100, but scale '{name}' ends at {max(numbers)}. Drop it.")
    return [column.converted(bin_of) for column in columns]


def scored(name: str, columns: Sequence[Column], key: Sequence[Answer]) -> list[Column]:
    """The columns with each answer as 'right' or 'wrong'."""
    if len(key) != len(columns):
        raise InputError(f"The `key` of scale '{name}' needs one right answer for each of its {len(columns)} items.")

    def marked(column: Column, right: Answer) -> Column:
        if _n_answers([column]) >= ENOUGH_TO_CHECK and right not in map(plain, column.counts):
            raise InputError(f"Nobody chose '{right}' on '{column.name}'. Check the `key` of scale '{name}'.")
        return column.converted(lambda answer: "right" if plain(answer) == right else "wrong")

    return [marked(column, plain(answer_of(right))) for column, right in zip(columns, key)]


def options_of(columns: Sequence[Column]) -> int:
    """The most different answers that a multiple-choice item got."""
    return max(2, *(len(set(map(plain, column.counts))) for column in columns))


def chosen_options(columns: Sequence[Column]) -> Codes:
    """Persons x items: each answer's place among the test's sorted options.

    Options that are written out differ from item to item, and can be more than a code holds. The places then wrap.
    """
    options = {plain(answer) for column in columns for answer in column.counts}
    ordered = sorted(options, key=lambda option: (isinstance(option, str), option))
    places = {option: at % MOST_CATEGORIES for at, option in enumerate(ordered)}

    def codes(column: Column) -> Codes:
        return column.spread([places.get(plain(answer), MISSING) for answer in column.answers], MISSING, np.int8)

    return np.column_stack([codes(column) for column in columns])


def without(categories: Categories, missing: Collection[Answer]) -> Categories:
    """A scale's own missing codes outrank its categories. The survey's do not: 0 may be an answer on one scale."""
    if isinstance(categories, Mapping):
        return {item: [c for c in offered if c not in missing] for item, offered in categories.items()}
    return [category for category in categories if category not in missing]


def turned_back(scale: Scale, recoded: Collection[str]) -> Scale:
    """With these items' categories in the order that respondents saw them."""
    if not recoded:
        return scale
    return replace(scale, codes=turned(scale.codes, scale.n_categories, np.isin(scale.items, list(recoded))))


def _n_answers(columns: Sequence[Column]) -> int:
    return sum(count for column in columns for count in column.counts.values())
