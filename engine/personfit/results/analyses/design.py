"""The sampling design that the settings describe, read from the file and checked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Floats, Ints
from personfit.errors import InputError, listed
from personfit.results.analyses.variance import Design, Linearised, Replicated
from personfit.survey.column import Column
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.survey.vocabulary import is_blank
from personfit.wording import counted, joined

DESIGN_KEYS = ("stratum", "replicate_weights", "replication", "fay", "jackknife_zone", "jackknife_half")
REPLICATIONS = {
    "brr": "balanced repeated replication",
    "jk1": "a jackknife that drops one cluster at a time",
    "jk2": "a paired jackknife",
    "bootstrap": "a bootstrap",
}
MOST_ZONES = 500
MOST_TOTALS_APART = 2  # replicate weights add up to about what the weights do; bare factors do not


def design_of(survey: Survey, settings: Settings) -> Design:
    """By replicate weights or zones where they are named, and otherwise by strata and clusters.

    Rows that are no respondents, and rows with neither answers nor a weight, are outside the design.
    """
    weights = np.ones(len(survey))
    if settings.weight:
        weights = _numbers(survey.table.column(settings.weight, "the weight"))
    inside = (survey.excluded == "") & (weights >= 0)
    weights = np.where(inside, weights, 0.0)
    if settings.replicate_weights and (settings.jackknife_zone or settings.jackknife_half):
        raise InputError("The design names both replicate weights and jackknife zones. Keep one of the two.")
    if settings.replicate_weights:
        return _from_replicate_weights(survey, settings, weights)
    if settings.replication or settings.fay is not None:
        raise InputError("The design says how its replicate weights were made, but names none.")
    if settings.jackknife_zone or settings.jackknife_half:
        return _from_zones(survey, settings, weights)
    return _linearised(survey, settings, weights, inside)


def without_design(settings: Settings) -> Settings:
    """With nothing left of the design but the weight."""
    return replace(settings, **{key: getattr(Settings(), key) for key in ("cluster", *DESIGN_KEYS)})


def design_in_words(survey: Survey, settings: Settings) -> str:
    """A sentence on where the standard errors come from."""
    if settings.replicate_weights:
        count = counted(len(settings.replicate_columns(survey.table.columns)), "replicate weight")
        fay = f", with Fay's factor {settings.fay:g}" if settings.fay else ""
        return f"Standard errors come from {count}, made by {REPLICATIONS[settings.replication or 'brr']}{fay}."
    if settings.jackknife_zone:
        return f"Standard errors come from a paired jackknife over the zones in '{settings.jackknife_zone}'."
    roles = {"weights": settings.weight, "strata": settings.stratum, "clusters": settings.cluster}
    if named := [f"{role} ('{name}')" for role, name in roles.items() if name]:
        return f"Standard errors allow for the {joined(named)}."
    return "Standard errors take the respondents as a simple random sample."


def _linearised(survey: Survey, settings: Settings, weights: Floats, inside: Bools) -> Linearised:
    strata = np.zeros(len(survey), int)
    if settings.stratum:
        column = survey.table.column(settings.stratum, "the stratum")
        strata = _groups(column, "a stratum", inside & survey.counted)
    inside = inside & (strata >= 0)
    within = survey.clusters if settings.cluster else np.arange(len(survey))
    # Files often number their clusters afresh in each stratum.
    _, first_rows, numbers = np.unique((strata * len(survey) + within)[inside], return_index=True, return_inverse=True)
    first_rows = np.flatnonzero(inside)[first_rows]
    cluster_strata = pd.factorize(strata[first_rows])[0]
    lonely_rows = first_rows[np.bincount(cluster_strata)[cluster_strata] == 1]
    if len(lonely_rows):
        unit = f"cluster ('{settings.cluster}')" if settings.cluster else "respondent"
        if not settings.stratum:
            raise InputError(f"There is only one {unit}, which gives no standard error.")
        raise InputError(
            f"In '{settings.stratum}' there is only one {unit} in stratum {listed(column.strings()[lonely_rows])}, "
            "which gives no standard error. Join such a stratum with a similar one, or leave the strata out."
        )
    clusters = np.full(len(survey), -1)
    clusters[inside] = numbers
    return Linearised(weights * inside, clusters, cluster_strata)


def _from_replicate_weights(survey: Survey, settings: Settings, weights: Floats) -> Replicated:
    names = settings.replicate_columns(survey.table.columns)
    columns = [survey.table.column(name, "a replicate weight") for name in names]
    if len(columns) < 2 or not settings.weight:
        raise InputError("A design with replicate weights needs at least two of them, and the full sample's weight.")
    scale = _scale(settings, len(columns))
    factors = np.empty((len(survey), len(columns)), order="F")
    for column, replicate in zip(columns, factors.T):
        replicate[:] = np.where(weights > 0, _numbers(column), 0)
        _refuse_first(column, ~(replicate >= 0), "a replicate weight of zero or more")
    if not 1 / MOST_TOTALS_APART < factors.sum() / len(columns) / weights.sum() < MOST_TOTALS_APART:
        raise InputError(
            f"The replicate weights do not add up to about what '{settings.weight}' does. If they are factors, "
            "multiply them by the weight; otherwise name the weight that they belong to."
        )
    return Replicated(weights, np.ones(len(survey)), factors, scale)


def _scale(settings: Settings, count: int) -> float:
    """The method is never guessed: a wrong one would multiply every standard error."""
    if settings.fay is not None and settings.replication not in (None, "brr"):
        raise InputError(f"Fay's factor belongs to 'brr', but the replication is '{settings.replication}'.")
    if settings.fay is not None or settings.replication == "brr":
        return 1 / (count * (1 - (settings.fay or 0)) ** 2)
    if not settings.replication:
        raise InputError(
            f"Say how the replicate weights were made: the replication is one of {listed(REPLICATIONS)}. "
            "PISA's are 'brr', with a Fay's factor (fay) of 0.5."
        )
    return {"jk1": (count - 1) / count, "jk2": 1, "bootstrap": 1 / (count - 1)}[settings.replication]


def _from_zones(survey: Survey, settings: Settings, weights: Floats) -> Replicated:
    """Two replicates a zone, as in TIMSS since 2015: each doubles one half of it and drops the other."""
    if not (settings.jackknife_zone and settings.jackknife_half):
        raise InputError("A jackknife needs both its zones and their halves (jackknife_zone, jackknife_half).")
    needed = survey.counted & (weights > 0)
    zone_column = survey.table.column(settings.jackknife_zone, "the jackknife zone")
    half_column = survey.table.column(settings.jackknife_half, "the half of a jackknife zone")
    zones = _groups(zone_column, "a zone", needed)
    halves = _groups(half_column, "a half", needed)
    inside = (weights > 0) & (zones >= 0) & (halves >= 0)
    zones = pd.factorize(zones[inside])[0]
    halves = pd.factorize(halves[inside])[0]
    if halves.max() != 1:
        raise InputError(f"'{half_column.name}' must hold two values, such as 0 and 1, for the halves of each zone.")
    if not 0 < zones.max() < MOST_ZONES:
        raise InputError(f"'{zone_column.name}' has {counted(zones.max() + 1, 'zone')}. It needs 2 to {MOST_ZONES}.")
    factors = np.ones((len(survey), 2 * (zones.max() + 1)), np.int8)
    factors[inside, 2 * zones + halves] = 2
    factors[inside, 2 * zones + 1 - halves] = 0
    return Replicated(weights * inside, weights * inside, factors, 1 / 2)


def _numbers(column: Column) -> Floats:
    return column.without().numbers()


def _groups(column: Column, what: str, needed: Bools) -> Ints:
    """A number for each row's group; -1 for a blank, which the `needed` rows may not be."""
    is_empty = column.without([*filter(is_blank, column.counts)]).holds([""])
    _refuse_first(column, needed & is_empty, what)
    return np.where(is_empty, -1, pd.factorize(column.strings())[0])


def _refuse_first(column: Column, is_faulty: Bools, what: str) -> None:
    if is_faulty.any():
        row = int(is_faulty.argmax())
        found = f"'{column.strings()[row]}'" if column.strings()[row] else "no value"
        raise InputError(f"'{column.name}' has {found} in row {row + 1}. Every respondent needs {what}.")
