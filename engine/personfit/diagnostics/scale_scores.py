"""Plain scale scores, as an analyst would report them."""

import numpy as np

from personfit.arrays import Bools, Floats, turned
from personfit.survey.scale import Scale


def keyed_answers(scale: Scale, keys: Bools) -> Floats:
    """(persons, items), with the reversed items turned round and NaN for missing.

    In the file's codes where these are equally spaced numbers shared by the items; otherwise from 1.
    """
    first = scale.categories[0]
    is_numbered = len(set(scale.categories)) == 1 and not any(isinstance(category, str) for category in first)
    steps = set(np.diff(first).tolist()) if is_numbered else set()
    positions = np.arange(scale.n_categories.max())
    values = first[0] + steps.pop() * positions if len(steps) == 1 else positions + (0 if scale.options else 1)
    values = np.r_[values, np.nan]  # MISSING picks the last
    return values[turned(scale.codes, scale.n_categories, keys)]


def answer_shares(scale: Scale) -> Floats:
    """(items, most categories + 1): the share of all rows in each category, then missing. NaN where none is offered."""
    counts = np.full((len(scale.items), scale.n_categories.max() + 1), np.nan)
    for item, item_counts in enumerate(scale.counts):
        counts[item, : len(item_counts)] = item_counts
        counts[item, -1] = len(scale.codes) - item_counts.sum()
    return counts / len(scale.codes)
