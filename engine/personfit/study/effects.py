"""How much of each outcome's variance the study's factors explain."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.study.design import FACTORS, Design
from personfit.study.published import ALL, APPROACH_NAMES, MIXED, select
from personfit.study.summaries import by_approach


class Effect(NamedTuple):
    """In percent."""

    single: float  # the R² of the factor alone
    dropped: float  # the loss in R² when all its terms leave the full factorial model


class Variable(NamedTuple):
    readings: dict[str, str]  # by name: a column or, where two approaches are compared, the traditional one
    conditions: str
    published: dict[str, tuple[float, float]]
    compared: str | None = None  # the column of `by_approach`


def _threshold(step: int, **published: tuple[float, float]) -> Variable:
    name = f"GRM's bias in threshold {step}"
    readings = {f"{name}, standardised": f"threshold{step}_bias_grm", name: f"threshold{step}_error_grm"}
    return Variable(readings, ALL, published)


def _compared(name: str, column: str, conditions: str, **published: tuple[float, float]) -> Variable:
    readings = {f"{name}, against {APPROACH_NAMES[approach]}": approach for approach in ("traditional", "lenient")}
    return Variable(readings, conditions, published, column)


VARIABLES = (
    Variable({"log-likelihood gain": "gain"}, MIXED, {"shape": (73, 83), "loading": (9, 15), "prevalence": (6, 11)}),
    Variable(
        {"GRM's loading bias": "loading_bias_grm", "GRM's slope bias": "slope_error_grm"},
        ALL,
        {"prevalence": (28, 53), "loading": (22, 37), "shape": (19, 31)},
    ),
    _threshold(1, loading=(8, 14), prevalence=(53, 69), shape=(20, 33)),
    _threshold(2, loading=(1, 6), prevalence=(14, 46), shape=(44, 78)),
    _threshold(3, loading=(3, 9), prevalence=(17, 47), shape=(45, 76)),
    Variable({"GRM's information ratio": "information_ratio_grm"}, ALL, {"prevalence": (19, 47), "shape": (34, 64)}),
    _compared(
        "error in prevalence",
        "flagged_error",
        ALL,
        approach=(7, 29),
        prevalence=(46, 73),
        loading=(2, 5),
        shape=(8, 19),
    ),
    _compared("PPV", "ppv", MIXED, shape=(51, 56), prevalence=(17, 26), loading=(4, 8), approach=(3, 14)),
    _compared("NPV", "npv", MIXED, approach=(0, 6)),
    _compared("adjusted Rand index", "ari", MIXED),
)


def effect_sizes(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each outcome and factor. The paper's values are blank unless they are of the same conditions."""
    lines = []
    for variable in VARIABLES:
        selection = select(design, rows, variable.conditions)
        published = variable.published if selection.is_the_papers else {}
        for name, reading in variable.readings.items():
            if variable.compared:
                effects = _effects(by_approach(selection.rows, reading), variable.compared, [*FACTORS, "approach"])
            else:
                effects = _effects(selection.rows, reading, list(FACTORS))
            for factor, effect in effects.items():
                lines.append((name, factor, *effect, *published.get(factor, (np.nan, np.nan))))
    return pd.DataFrame(lines, columns=["outcome", "factor", "single", "dropped", "paper's single", "paper's dropped"])


def _effects(rows: pd.DataFrame, column: str, factors: list[str]) -> dict[str, Effect]:
    """Empty if the outcome does not vary."""
    if column not in rows or not rows[column].var() > 0:
        return {}
    known = rows.dropna(subset=column)

    def explained(by: list[str]) -> float:
        return 100 * known.groupby(by)[column].transform("mean").var() / known[column].var()

    full = explained(factors)
    return {
        factor: Effect(explained([factor]), full - explained([other for other in factors if other != factor]))
        for factor in factors
        if known[factor].nunique() > 1
    }
