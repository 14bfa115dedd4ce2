"""The kinds of array that pass between modules."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.int8]  # (persons, items): the category's position from 0, or MISSING

MISSING = -1
MOST_CATEGORIES = 101


def consecutive(lengths: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def turned(codes: Codes, n_categories: Ints, which: Bools) -> Codes:
    """With these items' categories in the opposite order."""
    return np.where(which & (codes != MISSING), (n_categories - 1).astype(np.int8) - codes, codes)
