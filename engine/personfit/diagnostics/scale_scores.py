"""Plain scale scores, as an analyst would report them."""

import numpy as np

from personfit.arrays import Bools, Floats, turned
from personfit.survey.scale import Scale


def keyed_answers(scale: Scale, keys: Bools) -> Floats:
    """In the file's codes where these are equally spaced numbers shared by the items; otherwise from 1."""
    first = scale.categories[0]
    is_numbered = len(set(scale.categories)) == 1 and not any(isinstance(category, str) for category in first)
    steps = set(np.diff(first).tolist()) if is_numbered else set()
    low, step = (first[0], steps.pop()) if len(steps) == 1 else (0 if scale.options else 1, 1)
    values = np.r_[low + step * np.arange(scale.n_categories.max()), np.nan]  # MISSING picks the last
    return values[turned(scale.codes, scale.n_categories, keys)]
