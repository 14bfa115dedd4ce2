"""Survey weights, checked."""

import numpy as np

from personfit.arrays import Bools, Floats
from personfit.errors import InputError
from personfit.survey.column import Column


def weights_of(column: Column, needed: Bools) -> Floats:
    """A row without answers needs no weight."""
    weights = column.without().numbers()
    unusable = needed & ~(weights >= 0)
    if unusable.any():
        row = int(unusable.argmax())
        found = f"'{column.strings()[row]}'" if column.strings()[row] else "no value"
        raise InputError(
            f"The weight column '{column.name}' has {found} in row {row + 1}. Every respondent needs a weight of "
            "zero or more: correct it, or fit without weights."
        )
    if needed.any() and not weights[needed].any():
        raise InputError(f"Every weight in '{column.name}' is zero. Choose another column, or fit without weights.")
    return np.where(needed, weights, 0.0)
