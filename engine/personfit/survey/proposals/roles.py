"""The id, the weight, the group and the cluster."""

import re

import numpy as np

from personfit.arrays import Bools
from personfit.survey.column import Column
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.names import named, words_of
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.table import Table

ID = (
    r"(response|respondent|record|participant|subject|person|case|stu|student|user|resp)? ?(id|idno|nr|number|code)|"
    r"idstud|case|subject|participant|respondent|[ps]id|id response id"
)
WEIGHT = r"\w*(weight|wght|wgt|gewicht|weging)\w*( \w+)?|\w+ (weight|wt)|wt|w fstuwt|peso|poids|ponderacion"
FINAL_WEIGHT = r"pspwght|totwgt|w fstuwt|final.*"
GROUP = r"country|cntry|cnt|idcntry|panel|mode|platform|wave|group|sample|site|(user ?)?language|pais|pays|land"
CLUSTER = r"(school|sch|class|cluster|psu) ?(id)?|idschool|cntschid"
DESIGN_WEIGHT = r"wght|wgt|weging|ponderacion|fstuwt|survey|sampl|design|final|strat|rak|^(d|p|an)weight"
BODY_WEIGHT = r"^(weight|gewicht|peso|poids|wt)$|body|kg|lb|birth"


def id_column(table: Table) -> str | None:
    def distinct(column: Column) -> float:
        return len(column.cells) / len(table)

    by_name = max(named(table, ID), key=lambda column: min(distinct(column), 0.98), default=None)
    if by_name and distinct(by_name) > 0.3:
        return by_name.name
    first = next(iter(table.columns.values()))
    is_label = (
        len(table) > MOST_ANSWERS and distinct(first) == 1 and not re.search(r"[:/@]|\d\.\d", str(first.cells[0]))
    )
    return first.name if is_label else None


def group_column(table: Table) -> str | None:
    return next((c.name for c in named(table, GROUP) if 2 <= len(c.counts) <= min(100, len(table) / 20)), None)


def cluster_column(table: Table) -> str | None:
    return next((c.name for c in named(table, CLUSTER) if 20 <= len(c.counts) <= len(table) / 2), None)


def weight_column(table: Table) -> Column | None:
    weights = [column for column in named(table, WEIGHT) if _may_be_a_weight(column)]
    return max(
        weights,
        key=lambda column: (bool(re.fullmatch(FINAL_WEIGHT, words_of(column.name))), _is_clear(column)),
        default=None,
    )


def weight_question(column: Column, answered: Bools) -> Question:
    """The best answer is yes only if the name or an average near 1 says that it is a weight of the design."""
    yes, no = Option("Yes", {"weight": column.name}), Option("No, fit without weights", {"weight": ""})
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
