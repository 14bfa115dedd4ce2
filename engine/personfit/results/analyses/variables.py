"""A column or a scale, as numbers or as groups, ready for an analysis."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from personfit.arrays import MISSING, Bools, Floats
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


class _Cells(NamedTuple):
    column: Column
    is_known: Bools  # the rows that have an answer
    notes: tuple[str, ...] = ()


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
            raise InputError(
                f"Its reference names '{name}', which the analysis does not use.{did_you_mean(name, names)}"
            )


def read_variable(result: Screening, name: str, stated: AnalysisSettings, as_groups: bool = False) -> Variable:
    """A scale's score, or a column. A column is groups if asked for, if it has a reference, or if it holds text."""
    survey = result.survey
    reference = stated.reference.get(name)
    as_groups = as_groups or reference is not None
    if name in survey.scales:
        if as_groups:
            raise InputError(f"'{name}' is a scale, whose scores are numbers and form no groups.")
        clash = (f"'{name}' is the scale's score, not the file's column of that name.",)
        scores = result.scale_scores[name].to_numpy(float)
        return Variable(name, scores, (), clash if name in survey.table.columns else (), is_scale=True)
    column, is_known, notes = _item(survey, name) if name in survey.items else _other_column(survey, name)
    is_known = is_known & ~_holds(column, stated.missing)
    if not is_known.any():
        raise InputError(f"'{name}' is empty.")
    numbers = np.where(is_known, column.numbers(), np.nan)
    is_text = is_known & np.isnan(numbers)
    if as_groups or 2 * is_text.sum() > is_known.sum():
        known = replace(column, index=np.where(is_known, column.index, MISSING))
        return replace(_groups_of(known, reference), notes=notes)
    if is_text.any():
        row = int(is_text.argmax())
        raise InputError(
            f"'{name}' holds numbers, but also the text '{column.strings()[row]}' in row {row + 1}. Correct that, or "
            "list it among the analysis's missing answers."
        )
    return Variable(name, numbers, (), notes)


def _names_people(survey: Survey, column: str) -> bool:
    return column == survey.settings.id or column in survey.addresses


def _item(survey: Survey, name: str) -> _Cells:
    """As its scale reads it, but not turned round. Worded answers are numbered in the scale's order."""
    scale = next(scale for scale in survey.scales.values() if name in scale.items)
    at = scale.items.index(name)
    column = survey.table.columns[name]
    is_known = scale.codes[:, at] != MISSING
    is_scored = bool(survey.settings.scales[scale.name].key)
    if not (is_scored or np.isnan(column.numbers()[is_known]).any()):
        return _Cells(column, is_known)
    labels = scale.labels[at]
    numbers = range(len(labels)) if is_scored else range(1, len(labels) + 1)
    note = f"'{name}' runs from {numbers[0]} for '{labels[0]}' to {numbers[-1]} for '{labels[-1]}'."
    numbered = Column(name, np.array(numbers, object), scale.codes[:, at], labels=dict(zip(numbers, labels)))
    return _Cells(numbered, is_known, (note,))


def _other_column(survey: Survey, name: str) -> _Cells:
    column = survey.table.column(name, "a variable")
    if name in survey.seconds:
        column = Column.of(name, survey.seconds[name])
    is_known = (column.index != MISSING) & (survey.excluded == "") & ~_holds(column, column.missing)
    numbers = column.numbers()[is_known]
    words = {column.answers[cell] for cell in np.unique(column.index[is_known][np.isnan(numbers)])}
    numbers = numbers[~np.isnan(numbers)]
    settings = survey.settings
    declared = {*map(answer_of, [*settings.missing, *(c for scale in settings.scales.values() for c in scale.missing)])}
    # Among words, "prefer not to say" is a group like any other.
    is_no_answer = means_no_answer if len(numbers) else is_blank
    absent = sorted((word for word in words - {""} if word in declared or is_no_answer(word)), key=str)
    absent += _codes_for_no_answer(numbers, declared)
    notes = (f"In '{name}', {listed(absent)} {'are' if absent[1:] else 'is'} read as no answer.",) if absent else ()
    return _Cells(column, is_known & ~_holds(column, [*absent, *words & {""}]), notes)


def _holds(column: Column, answers: Collection[Answer]) -> Bools:
    """As `Column.holds`, but quick for numbers, of which a score has one in every row."""
    words = [answer for answer in answers if isinstance(answer, str)]
    found = np.isin(column.numbers(), [answer for answer in answers if not isinstance(answer, str)])
    return found | column.holds(words) if words else found


def _codes_for_no_answer(numbers: Floats, declared: Collection[Answer]) -> list[Answer]:
    """A code that the items use for no answer may be a value here: 9 is none among 1 and 2, but is one among ages."""
    is_code = np.isin(numbers, [code for code in (*declared, *CUSTOMARY_CODES) if not isinstance(code, str)])
    if is_code.all():
        return []
    lowest = numbers[~is_code].min()
    highest = numbers[~is_code].max()

    def lies_apart(code: float) -> bool:
        gap = 1 if code in declared else max(highest - lowest, 1)
        return code < 0 <= lowest or not lowest - gap <= code <= highest + gap

    return [answer_of(code) for code in np.unique(numbers[is_code]).tolist() if lies_apart(code)]


def _groups_of(column: Column, reference: Answer | None) -> Variable:
    """In the file's own order, or else sorted. Spellings that differ only in case are one group."""
    if (count := len({_folded(answer) for answer in column.counts})) > MOST_GROUPS:
        what = "texts" if any(isinstance(answer, str) for answer in column.counts) else "values"
        raise InputError(
            f"'{column.name}' holds {count:,} different {what}, which are too many to be groups. Choose a column of "
            f"numbers, or one with at most {MOST_GROUPS} groups."
        )
    order = {answer: at for at, answer in enumerate(column.levels)}
    labels: dict[Answer, str] = {}
    for answer in sorted(column.counts, key=lambda a: (order.get(a, len(order)), isinstance(a, str), _folded(a))):
        labels.setdefault(_folded(answer), str(column.labels.get(answer, answer)))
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
