"""Rows that are no respondents: previews, spam, and refusals of consent."""

import re

import numpy as np

from personfit.arrays import Bools
from personfit.errors import listed
from personfit.survey.column import Answer, Column, plain
from personfit.survey.proposals.names import is_paradata, named
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.table import Table

CONSENT = r"consent|einwillig|einverst|toestemming|take part in a research|agree to (participate|take part)"
REFUSAL = (
    r"(no|non|nein|nee|nao|false|decline|disagree)\b.*|.*\b(not|don't|nicht|niet|no) (agree|"
    r"consent|wish|want|acepto|einverstanden|akkoord).*"
)
# Qualtrics's response types: preview, test, spam, and their combinations.
NOT_RESPONSES: tuple[Answer, ...] = (1, 2, 8, 9, 12, 17, "survey preview", "survey test", "spam", "preview")
# Refusing something optional, such as being contacted again, leaves the answers valid.
OPTIONAL = r"contact|future|follow|share|record|e-?mail|newsletter|marketing"
FEW_REFUSALS, MANY_REFUSALS = 5, 0.1  # who answered all the same: a count, and a share of all who answered
Marks = dict[str, tuple[Answer, ...]]


def is_consent(column: Column) -> bool:
    return (
        len(column.counts) <= 2
        and not is_paradata(column)
        and re.search(CONSENT, str(plain(f"{column.name} {column.text}"))) is not None
    )


def exclusions(table: Table, answered: Bools) -> tuple[Marks, list[Question]]:
    """With a question wherever more than a few who seem to have refused went on to answer."""
    consents = [column for column in table.columns.values() if len(column.cells) <= 3 and is_consent(column)]
    refusals = {column.name: found for column in consents if (found := _refusals(column, answered))}
    went_on = {name: np.count_nonzero(answered & table.columns[name].holds(own)) for name, own in refusals.items()}
    doubted = [name for name, n in went_on.items() if n > max(FEW_REFUSALS, MANY_REFUSALS * answered.sum())]
    marks = _previews(table) | {name: own for name, own in refusals.items() if name not in doubted}

    def question(name: str) -> Question:
        yes = Option("Yes, do not assess them", {"exclude": marks | {name: refusals[name]}})
        no = Option("No", {"exclude": {other: own for other, own in marks.items() if other != name}})
        who = f"{went_on[name]:,} people with {listed(refusals[name])} under '{name}'"
        return Question(
            f"{who} answered the questions. Did they refuse consent?", (no, yes) if name in doubted else (yes, no)
        )

    return marks, [question(name) for name, n in went_on.items() if n > FEW_REFUSALS]


def _previews(table: Table) -> Marks:
    if not any(named(table, "distribution ?channel|response ?id|recorded ?date|duration.*")):
        return {}
    is_qualtrics = any(named(table, "distribution ?channel|recorded ?date"))

    def marks_in(column: Column) -> tuple[Answer, ...]:
        is_coded = is_qualtrics and 0 in column.counts
        return tuple(a for a in column.counts if plain(a) in NOT_RESPONSES and (isinstance(a, str) or is_coded))

    return {
        column.name: found for column in named(table, "status|distribution ?channel") if (found := marks_in(column))
    }


def _refusals(column: Column, answered: Bools) -> tuple[Answer, ...]:
    """A minority's answer that says no, or after which nobody went on."""
    is_optional = re.search(OPTIONAL, str(plain(column.name + column.text[:200])))

    def refuses(answer: Answer) -> bool:
        says_no = re.fullmatch(REFUSAL, str(plain(column.labels.get(answer, answer)))) and not is_optional
        return bool(says_no) or not answered[column.holds([answer])].any()

    return tuple(answer for answer, n in column.counts.items() if n < len(answered) / 2 and refuses(answer))
