"""The kinds of array that pass between modules."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.int8]  # (persons, items): the category's position from 0, or MISSING
ScaleCodes: TypeAlias = list[tuple[Codes, Ints]]  # each scale's codes, and its items' numbers of categories

Sliceable = TypeVar("Sliceable", np.ndarray, pd.Index, pd.DataFrame)

MISSING = -1
MOST_CATEGORIES = 101


def consecutive(lengths: Iterable[int]) -> list[slice]:
    """Slices of these lengths, one after another from 0."""
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def turned(codes: Codes, n_categories: Ints, which: Bools) -> Codes:
    """With these items' categories in the opposite order."""
    return np.where(which & (codes != MISSING), (n_categories - 1).astype(np.int8) - codes, codes)


def evenly(rows: Sliceable, most: int) -> Sliceable:
    """All rows, or every so many of them, so that at most `most` are left."""
    return rows[:: max(1, -(-len(rows) // most))]


def log_sum_exp(logs: Floats) -> Floats:
    """Over the last axis. SciPy's takes several times as long."""
    largest = logs.max(axis=-1)
    return largest + np.log(np.exp(logs - largest[..., None]).sum(axis=-1))
