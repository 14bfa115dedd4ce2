"""Rows that are no respondents: previews, spam, and refusals of consent."""

import re
from collections.abc import Iterable

import numpy as np

from personfit.arrays import Bools
from personfit.errors import listed
from personfit.survey.column import Answer, Column, plain, unaccented
from personfit.survey.platforms import Platform, is_named, named, platforms_of
from personfit.survey.proposals.names import is_paradata
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.table import Table

CONSENT = r"consent|einwillig|einverst|toestemming|take part in a research|agree to (participate|take part)"
REFUSAL = (
    r"(no|non|nein|nee|nao|false|decline|disagree)\b.*|.*\b(not|don't|nicht|niet|no) (agree|"
    r"consent|wish|want|acepto|einverstanden|akkoord).*"
)
# Refusing something optional, such as being contacted again, leaves the answers valid.
OPTIONAL = r"contact|future|follow|share|record|e-?mail|newsletter|marketing"
FEW_REFUSALS = 5  # people who refused, and answered all the same
MANY_REFUSALS = 0.1  # the same, as a share of all who answered
Marks = dict[str, tuple[Answer, ...]]


def is_consent(column: Column) -> bool:
    """Whether a column seems to record consent."""
    return (
        re.search(CONSENT, unaccented(f"{column.name} {column.text}")) is not None
        and len(column.counts) <= 2
        and not column.name.endswith("_complete")
        and not is_paradata(column)
    )


def exclusions(table: Table, answered: Bools) -> tuple[Marks, list[Question]]:
    """With a question wherever more than a few who seem to have refused went on to answer."""
    consents = [column for column in table.columns.values() if len(column.cells) <= 3 and is_consent(column)]
    refusals = {column.name: found for column in consents if (found := _refusals(column, answered))}
    went_on = {name: np.count_nonzero(answered & table.columns[name].holds(no)) for name, no in refusals.items()}
    doubted = [name for name, n in went_on.items() if n > max(FEW_REFUSALS, MANY_REFUSALS * answered.sum())]
    marks = _previews(table) | {name: no for name, no in refusals.items() if name not in doubted}

    def question(name: str) -> Question:
        yes = Option("Yes, do not assess them", {"exclude": marks | {name: refusals[name]}})
        no = Option("No", {"exclude": {other: kept for other, kept in marks.items() if other != name}})
        who = f"{went_on[name]:,} people with {listed(refusals[name])} under '{name}'"
        return Question(
            f"{who} answered the questions. Did they refuse consent?", (no, yes) if name in doubted else (yes, no)
        )

    return marks, [question(name) for name, n in went_on.items() if n > FEW_REFUSALS]


def kind_of_mark(column: Column, mark: Answer, platforms: Iterable[Platform]) -> str:
    """The kind of row, "preview" or "spam", that one of these platforms marks so in such a column; otherwise empty."""
    forms = {plain(column.labels.get(mark, mark)), plain(mark)}
    forms = forms if 0 in column.counts else {form for form in forms if isinstance(form, str)}
    marks = (kinds for platform in platforms for name, kinds in platform.marks.items() if is_named(column.name, name))
    return next((kind for kinds in marks for kind, values in kinds.items() if forms & set(map(plain, values))), "")


def _previews(table: Table) -> Marks:
    """Unless that is everybody: the pretest is then what the user wants to screen."""
    platforms = platforms_of(table.columns)
    columns = (table.columns[name] for p in platforms for pattern in p.marks for name in named(table.columns, pattern))
    marks = {c.name: tuple(answer for answer in c.counts if kind_of_mark(c, answer, platforms)) for c in columns}
    return {name: found for name, found in marks.items() if found and not table.columns[name].holds(found).all()}


def _refusals(column: Column, answered: Bools) -> tuple[Answer, ...]:
    """A minority's answer that says no, or after which nobody went on."""
    is_optional = re.search(OPTIONAL, unaccented(column.name + column.text[:200]))

    def refuses(answer: Answer) -> bool:
        says_no = re.fullmatch(REFUSAL, unaccented(str(column.labels.get(answer, answer)))) and not is_optional
        return bool(says_no) or not answered[column.holds([answer])].any()

    return tuple(answer for answer, n in column.counts.items() if n < len(answered) / 2 and refuses(answer))
