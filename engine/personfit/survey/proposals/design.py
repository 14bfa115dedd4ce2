"""The id, the occasion, the weight, the group and the cluster."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from personfit.arrays import Bools
from personfit.survey.column import Column, words_of
from personfit.survey.platforms import OCCASION, named, platforms_of
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.names import CLUSTER, GROUP
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.settings import Settings
from personfit.survey.table import Table

WEIGHT = r"\w*(weight|wght|wgt|gewicht|weging)\w*( \w+)?|\w+ (weight|wt)|wt|w fstuwt|peso|poids|ponderacion"
FINAL_WEIGHT = r"pspwght|totwgt|w fstuwt|final.*"
DESIGN_WEIGHT = r"wght|wgt|weging|ponderacion|fstuwt|survey|sampl|design|final|strat|rak|^(d|p|an)weight"
BODY_WEIGHT = r"^(weight|gewicht|peso|poids|wt)$|body|kg|lb|birth"


def with_id(table: Table, settings: Settings) -> Settings:
    """With the id, and in a diary the occasion, where the settings leave them open."""
    for column in [table.column(settings.id, "the id")] if settings.id else _possible_ids(table):
        repeats = len(column.cells) < 0.9 * len(table)
        occasion = _occasion_of(table, column) if repeats and settings.occasion is None else settings.occasion
        if occasion or len(column.cells) > min(0.3 * len(table), 2 * MOST_ANSWERS):
            return replace(settings, id=column.name, occasion=occasion)
    return settings


def _possible_ids(table: Table) -> list[Column]:
    """The platform's, then those named so, the most distinct first, and last a first column of distinct labels."""
    ids = []
    for platform in platforms_of(table.columns):
        ids += sorted(_named(table, platform.id), key=lambda column: -min(len(column.cells) / len(table), 0.98))
    first = next(iter(table.columns.values()))
    is_label = MOST_ANSWERS < len(first.cells) == len(table) and not re.search(r"[:/@]|\d\.\d", str(first.cells[0]))
    return [*ids, first] if is_label else ids


def _occasion_of(table: Table, ids: Column) -> str | None:
    """A column that tells nearly all the rows of an id apart."""
    for column in _named(table, OCCASION):
        visits = pd.DataFrame({"id": ids.index, "occasion": column.index})
        if len(column.cells) <= len(table) / 2 and visits.duplicated().mean() < 0.02:
            return column.name
    return None


def with_groups(table: Table, settings: Settings) -> Settings:
    """With a group and a cluster from the columns that have no role yet. In a diary the cluster is the person."""
    used = set(settings.named_columns)

    def first(pattern: str, fewest: int, most: float) -> str | None:
        return next(
            (c.name for c in _named(table, pattern) if c.name not in used and fewest <= len(c.counts) <= most), None
        )

    group = first(GROUP, 2, min(100, len(table) / 20)) if settings.leaves_open("group") else settings.group
    cluster = first(CLUSTER, 20, len(table) / 2) or (settings.id if settings.occasion else None)
    return replace(settings, group=group, cluster=cluster if settings.leaves_open("cluster") else settings.cluster)


def _named(table: Table, pattern: str) -> list[Column]:
    return [table.columns[name] for name in named(table.columns, pattern)]


def weight_column(table: Table) -> Column | None:
    """The column likeliest to be the survey weight, if any is."""
    weights = [column for column in _named(table, WEIGHT) if _may_be_a_weight(column)]
    return max(
        weights,
        key=lambda column: (bool(re.fullmatch(FINAL_WEIGHT, words_of(column.name))), _is_clear(column)),
        default=None,
    )


def weight_question(column: Column, answered: Bools) -> Question:
    """The best answer is yes only if the name or an average near 1 says that it is a weight of the design."""
    yes = Option("Yes", {"weight": column.name})
    no = Option("No, fit without weights", {"weight": ""})
    if gaps := np.count_nonzero(np.isnan(column.without().numbers()[answered])):
        return Question(f"'{column.name}' lacks a value for {gaps:,} who answered. Is it the survey weight?", (no, yes))
    return Question(f"Is '{column.name}' the survey weight?", (yes, no) if _is_clear(column) else (no, yes))


def _may_be_a_weight(column: Column) -> bool:
    values = _known(column)
    is_code = len(column.counts) <= MOST_ANSWERS and (values % 1 == 0).all()
    if is_code or not values.max() > values.min() >= 0:
        return False
    return not (re.search(BODY_WEIGHT, words_of(column.name)) and 20 < np.median(values) < 5000)


def _is_clear(column: Column) -> bool:
    return bool(re.search(DESIGN_WEIGHT, words_of(column.name)) or 0.5 < _known(column).mean() < 2)


def _known(column: Column) -> np.ndarray:
    values = column.without().numbers()
    return values[np.isfinite(values)]
