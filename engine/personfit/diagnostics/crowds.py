"""One record copied so often that it bends the fitted items, until they take it for the most usual of answers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, evenly
from personfit.diagnostics.fit import fit_scale
from personfit.diagnostics.scale_data import ScaleData
from personfit.errors import InputError
from personfit.model.items import Items
from personfit.survey.survey import Survey

IN_THE_CROWD = 0.75  # agreement with its centre
NEAR_THE_CROWD = 0.6
SMALLEST_CROWD = 0.04  # of the sample; a smaller one hardly bends the items
ISOLATION = 3  # times as many inside as near
FEWEST_ANSWERS = 12  # with fewer, the space near a record is empty by arithmetic
MOST_PROBES = 100
MOST_COMPARED = 400
MOST_FITTED = 2000
FEWEST_FITTED = 30


def agreement(codes: Codes, record: Codes) -> Floats:
    """For each row, the share of its answers that are this record's, among the items that either answered."""
    either = np.count_nonzero((codes != MISSING) | (record != MISSING), axis=1)
    return 1 - np.count_nonzero(codes != record, axis=1) / np.maximum(either, 1)


def crowds_in(codes: Codes, n_categories: Ints) -> Bools:
    """The rows in a large cluster with empty space around it. Honest people pile up only at floors and ceilings."""
    compared = np.ascontiguousarray(evenly(codes, MOST_COMPARED))
    answered = np.count_nonzero(compared != MISSING, axis=1)
    at_an_end = np.count_nonzero((compared == 0) | (compared == n_categories - 1), axis=1)
    could_be_a_centre = (answered >= FEWEST_ANSWERS) & (at_an_end < NEAR_THE_CROWD * answered)
    probes = np.random.default_rng(0).permutation(np.flatnonzero(could_be_a_centre))[:MOST_PROBES]
    in_a_crowd = np.zeros(len(codes), bool)
    is_taken = np.zeros(len(compared), bool)
    for probe in probes:
        if is_taken[probe]:
            continue
        alike = agreement(compared, compared[probe])
        is_inside = alike >= IN_THE_CROWD
        n_near = np.count_nonzero(~is_inside & (alike >= NEAR_THE_CROWD))
        if is_inside.sum() > max(SMALLEST_CROWD * len(compared), ISOLATION * n_near, 2):
            is_taken |= is_inside
            in_a_crowd |= agreement(codes, compared[probe]) >= IN_THE_CROWD
    return in_a_crowd


def items_fitted_to(survey: Survey, rows: Ints) -> list[Items] | None:
    """Each scale's items in these rows alone; None if they are too few or too alike to fit."""
    if len(rows) < FEWEST_FITTED:
        return None
    rows = evenly(rows, MOST_FITTED)
    scales = [replace(scale, codes=scale.codes[rows]) for scale in survey.scales.values()]
    try:
        return [fit_scale(ScaleData(scale, pd.RangeIndex(len(rows))), starts=1).mixture.items for scale in scales]
    except InputError:
        return None
