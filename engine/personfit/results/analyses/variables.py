"""A column or a scale, as numbers or as groups, ready for an analysis."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from personfit.arrays import MISSING, Floats
from personfit.errors import InputError, did_you_mean, listed
from personfit.screening.screen import Screening
from personfit.survey.analysis_settings import AnalysisSettings
from personfit.survey.column import Answer, Column, answer_of
from personfit.survey.survey import Survey
from personfit.survey.vocabulary import is_blank, means_no_answer

MOST_GROUPS = 100
CUSTOMARY_CODES = (-9, -66, -77, -88, -97, -98, -99, -999, -9999, 999, 9999, 99999)  # for no answer


@dataclass(frozen=True)
class Variable:
    name: str
    values: Floats  # NaN is missing; for groups, the position in `groups`
    groups: tuple[str, ...] = ()  # the reference first; none for numbers
    notes: tuple[str, ...] = ()  # on how its cells were read
    is_scale: bool = False

    @property
    def has_two_values(self) -> bool:
        known = self.values[~np.isnan(self.values)]
        return known.min() < known.max() and bool(((known == known.min()) | (known == known.max())).all())


def offered(survey: Survey) -> list[str]:
    """The scales, the other columns, and last the items. Never the id or an address."""
    columns = [name for name in survey.table.columns if not _names_people(survey, name)]
    items = set(survey.items)
    return list(dict.fromkeys([*survey.scales, *sorted(columns, key=items.__contains__)]))


def check_names(survey: Survey, stated: AnalysisSettings) -> None:
    """Raises an InputError if the analysis names something that it cannot use."""
    names = [name for source in stated.sources for name in source]
    for name in names:
        if name not in survey.scales and name not in survey.table.columns:
            raise InputError(f"There is no column or scale '{name}'.{did_you_mean(name, offered(survey))}")
        if name not in survey.scales and _names_people(survey, name):
            raise InputError(f"'{name}' identifies respondents, so it cannot be analysed.")
        if names.count(name) > 1:
            raise InputError(f"'{name}' is named twice, and is collinear with itself. Name it once.")
    for name in stated.reference:
        if name not in names:
            raise InputError(f"`reference` names '{name}', which the analysis does not use.{did_you_mean(name, names)}")


def read_variable(result: Screening, name: str, stated: AnalysisSettings, as_groups: bool = False) -> Variable:
    """A scale's score, or a column. A column is groups if asked for, if it has a reference, or if it holds text."""
    survey = result.survey
    reference = stated.reference.get(name)
    as_groups = as_groups or reference is not None
    if name in survey.scales:
        if as_groups:
            raise InputError(f"'{name}' is a scale, whose scores are numbers and form no groups.")
        notes = [f"'{name}' is the scale's score, not the file's column of that name."] * (name in survey.table.columns)
        return Variable(name, result.scale_scores[name].to_numpy(float), (), tuple(notes), is_scale=True)
    column, notes = _item(survey, name) if name in survey.items else _other_column(survey, name)
    column = column.without(stated.missing)
    if not column.counts:
        raise InputError(f"'{name}' is empty.")
    words = [answer for answer in column.counts if isinstance(answer, str)]
    if as_groups or 2 * sum(column.counts[word] for word in words) > sum(column.counts.values()):
        return replace(_groups_of(column, reference), notes=tuple(notes))
    if words:
        raise InputError(
            f"'{name}' holds numbers, but also the text '{words[0]}' in row {column.first_row(words[0])}. Correct "
            "that, or list it among the analysis's `missing` answers."
        )
    return Variable(name, column.numbers(), (), tuple(notes))


def _names_people(survey: Survey, column: str) -> bool:
    return column == survey.settings.id or column in survey.addresses


def _item(survey: Survey, name: str) -> tuple[Column, list[str]]:
    """As its scale reads it, but not turned round. Worded answers are numbered in the scale's order."""
    scale = next(scale for scale in survey.scales.values() if name in scale.items)
    at = scale.items.index(name)
    column = survey.table.columns[name]
    column = replace(column, index=np.where(scale.codes[:, at] == MISSING, MISSING, column.index))
    is_scored = bool(survey.settings.scales[scale.name].key)
    if not (is_scored or any(isinstance(answer, str) for answer in column.counts)):
        return column, []
    labels = scale.labels[at]
    numbers = range(len(labels)) if is_scored else range(1, len(labels) + 1)
    note = f"'{name}' runs from {numbers[0]} for '{labels[0]}' to {numbers[-1]} for '{labels[-1]}'."
    return Column(name, np.array(numbers, object), scale.codes[:, at], labels=dict(zip(numbers, labels))), [note]


def _other_column(survey: Survey, name: str) -> tuple[Column, list[str]]:
    column = survey.table.column(name, "a variable")
    if name in survey.seconds:
        column = Column.of(name, survey.seconds[name])
    column = replace(column, index=np.where(survey.excluded == "", column.index, MISSING)).without()
    settings = survey.settings
    declared = {*map(answer_of, [*settings.missing, *(c for scale in settings.scales.values() for c in scale.missing)])}
    words = [answer for answer in column.counts if isinstance(answer, str)]
    is_numbers = len(words) < len(column.counts)
    # Among words, "prefer not to say" is a group like any other.
    absent = [word for word in words if word in declared or (means_no_answer(word) if is_numbers else is_blank(word))]
    absent += _codes_for_no_answer(column, declared)
    notes = [f"In '{name}', {listed(absent)} is read as no answer."] if absent else []
    return column.without(absent), notes


def _codes_for_no_answer(column: Column, declared: Collection[Answer]) -> list:
    """A code that the items use for no answer may be a value here: 9 is none among 1 and 2, but is one among ages."""
    codes = [code for code in {*declared, *CUSTOMARY_CODES} if code in column.counts and not isinstance(code, str)]
    others = [answer for answer in column.counts if not (isinstance(answer, str) or answer in codes)] if codes else []
    if not others:
        return []
    lowest = min(others)
    highest = max(others)

    def lies_apart(code: float) -> bool:
        gap = 1 if code in declared else max(highest - lowest, 1)
        return code < 0 <= lowest or not lowest - gap <= code <= highest + gap

    return sorted(filter(lies_apart, codes))


def _groups_of(column: Column, reference: Answer | None) -> Variable:
    """In the file's own order, or else sorted. Spellings that differ only in case are one group."""
    order = {answer: at for at, answer in enumerate(column.levels)}
    answers = sorted(column.counts, key=lambda a: (order.get(a, len(order)), isinstance(a, str), _folded(a)))
    labels: dict[Answer, str] = {}
    for answer in answers:
        labels.setdefault(_folded(answer), str(column.labels.get(answer, answer)))
    if len(labels) > MOST_GROUPS:
        what = "texts" if isinstance(answers[-1], str) else "values"
        raise InputError(
            f"'{column.name}' holds {len(labels):,} different {what}, which cannot be analysed: choose a column of "
            f"numbers, or one with at most {MOST_GROUPS} groups."
        )
    keys = list(labels)
    if reference is not None:
        wanted = _folded(answer_of(reference))
        chosen = next((key for key in keys if wanted in (key, _folded(answer_of(labels[key])))), None)
        if chosen is None:
            raise InputError(f"'{column.name}' has no group '{reference}'. It has {listed(labels.values(), 8)}.")
        keys.sort(key=lambda key: key != chosen)
    names = [labels[key] for key in keys]
    if len(set(names)) < len(names):
        names = [f"{name} ({key})" for name, key in zip(names, keys)]
    positions = {key: at for at, key in enumerate(keys)}
    values = column.spread([positions.get(_folded(answer), np.nan) for answer in column.answers], np.nan, float)
    return Variable(column.name, values, tuple(names))


def _folded(answer: Answer) -> Answer:
    return answer.casefold() if isinstance(answer, str) else answer
