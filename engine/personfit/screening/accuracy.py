"""Agreement with known labels."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import Bools, Floats
from personfit.survey.column import Answer, Column
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import GrayZone


def confusion(flagged: Bools, careless: Bools) -> tuple[int, int, int, int]:
    """Caught, wrongly flagged, missed, rightly passed."""
    passed, missed, wrong, caught = np.bincount(2 * np.asarray(flagged) + np.asarray(careless), minlength=4).tolist()
    return caught, wrong, missed, passed


def matthews(flagged: Bools, careless: Bools) -> float:
    """The Matthews correlation of flags with labels; 0 if either is constant."""
    caught, wrong, missed, passed = confusion(flagged, careless)
    scale = float((caught + wrong) * (caught + missed)) * (passed + wrong) * (passed + missed)
    return (caught * passed - wrong * missed) / scale**0.5 if scale else 0.0


def adjusted_rand(flagged: Bools, careless: Bools) -> float:
    """The adjusted Rand index of flags and labels."""
    cells = np.array(confusion(flagged, careless), float).reshape(2, 2)
    together, rows, columns, total = ((n * (n - 1) / 2).sum() for n in (cells, cells.sum(1), cells.sum(0), cells.sum()))
    chance = rows * columns / total
    return float((together - chance) / ((rows + columns) / 2 - chance)) if rows + columns > 2 * chance else 1.0


def roc(suspicion: Floats, careless: Bools) -> tuple[Floats, Floats, float]:
    """False alarms and hit rates at every cut-off, and the area under them. A blank is least suspicious."""
    levels = np.unique(np.nan_to_num(np.asarray(suspicion, float), nan=-np.inf, neginf=-1e300), return_inverse=True)[1]
    hits, alarms = (np.r_[0, np.bincount(levels, rows)[::-1].cumsum()] / rows.sum() for rows in (careless, ~careless))
    return alarms, hits, float(np.trapezoid(hits, alarms))


def label_columns(survey: Survey, assessed: Bools) -> dict[str, Column]:
    """By name, the likeliest first: the columns with two values, both of which occur among the assessed."""
    columns = [
        column
        for name, column in survey.table.columns.items()
        if name not in survey.items and len(column.cells) < 9 and len(column.counts) == 2
        if all((_labelled_as(column, answer)[assessed] == 1).any() for answer in column.counts)
    ]
    columns.sort(key=lambda column: not re.search("careless|label|truth|bot", column.name, re.I))
    return {column.name: column for column in columns}


def roc_curves(
    suspicion: pd.DataFrame, labels: Column, careless: Answer, assessed: Bools
) -> dict[str, tuple[Floats, Floats, float]]:
    """The `roc` of each column of `suspicion`, best first, among the assessed who have a label."""
    truth = _labelled_as(labels, careless)
    known = assessed & np.isfinite(truth)
    curves = {str(name): roc(values.to_numpy()[known], truth[known] == 1) for name, values in suspicion.items()}
    return dict(sorted(curves.items(), key=lambda named: -named[1][2]))


def _labelled_as(labels: Column, label: Answer) -> Floats:
    """For each row 1 or 0, and NaN where it has no label."""
    return labels.spread([np.nan if answer == "" else answer == label for answer in labels.answers], np.nan, float)


@cache
def measured() -> dict[str, Any]:
    """The shares of each label above each cut-off, as `benchmarks/labelled.py` writes them."""
    return json.loads(files(__package__).joinpath("measured.json").read_text())


class Rates(NamedTuple):
    """Of the verdict on labelled surveys, as means over the surveys."""

    surveys: int
    sensitivity: float  # the share of the careless who were aberrant
    false_alarms: float  # of the attentive who were
    passed_careless: float  # the share of the careless who were typical
    passed_attentive: float


def measured_rates(model: str, zone: GrayZone) -> Rates:
    """The rates at this zone's ends."""
    stored = measured()

    def above(probability: float, label: str) -> float:
        return float(np.interp(logit(probability), logit(stored["cutoffs"]), stored[model][label]))

    flagged = [above(zone.high, label) for label in ("careless", "attentive")]
    passed = [1 - above(zone.low, label) for label in ("careless", "attentive")]
    return Rates(stored["surveys"], *flagged, *passed)


def carried_over(rates: Rates, prevalence: float) -> tuple[float, float]:
    """At this prevalence: the share of the aberrant who are attentive, and of the typical who are careless."""
    wrong = (1 - prevalence) * rates.false_alarms
    missed = prevalence * rates.passed_careless
    flagged = wrong + prevalence * rates.sensitivity
    passed = missed + (1 - prevalence) * rates.passed_attentive
    return wrong / max(flagged, 1e-12), missed / max(passed, 1e-12)
