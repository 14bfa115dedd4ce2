"""Attention checks and their passing answers, from names and question texts."""

import re
from collections import Counter

from personfit.survey.column import Answer, Column, unaccented, words_of
from personfit.survey.proposals.answers import MOST_ANSWERS, answers_in
from personfit.survey.proposals.names import is_demographic, is_paradata
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.table import Table

CHECK_NAME = r"attention ?check|attn|\batt ?check|\bimc\b|bogus|instructed|infrequency|catch ?(item|trial|\d)|\btrap"
CHECK_TEXT = (
    r"attention (check|are you paying|you are paying)|paying attention to (this|the) (survey|questions?)|(show|prove|"
    r"confirm)\w* (that )?you('re| are) (paying attention|reading)|quality (control|assurance) (question|purposes|"
    r"we)"
)
INSTRUCTION = (
    r"\b(?:select|choose|mark|answer|click|tick|pick|respond|seleccion[ae]|marc[ae]|marque|selecione|cochez|"
    r"selectionnez|choisissez|wahlen sie|kreuzen sie|kies|selecteer)\b(?: (?:with|on|the|option|answer|response|"
    r"number|hier|bitte|la|opcion))* [\"'“‘„«]? ?"
)
PLEASE = r"please|attention|this (item|question|statement|row|line|one)|here|por favor|veuillez|bitte|graag"
USUALLY_PASSED = 0.6
FEWEST_IN_SCALE = 5
Checks = dict[str, tuple[Answer, ...]]


def attention_checks(table: Table) -> tuple[Checks, Question | None]:
    """With a question if some passing answers are only the commonest ones."""
    columns = [c for c in table.columns.values() if len(c.cells) <= MOST_ANSWERS]
    columns = [c for c in columns if _is_called_a_check(c) or _instructed_answer(c) is not None]
    counts = {c.name: answers_in([c]).given for c in columns if not (is_paradata(c) or is_demographic(c))}
    columns = [column for column in columns if counts.get(column.name)]
    instructed = {column.name: _instructed_answer(column) for column in columns}
    # A grid's stem may say "select 1 if ..." over every row. A check stands alone.
    shared = Counter(instructed.values())
    named = [column.name for column in columns if _is_called_a_check(column)]
    sure: Checks = {
        name: (answer,)
        for name, answer in instructed.items()
        if answer is not None and (name in named or (shared[answer] < 4 and _share(counts[name], answer) > 0.5))
    }
    commonest = {name: counts[name].most_common(1)[0][0] for name in named if name not in sure}
    shares = [_share(counts[name], answer) for name, answer in commonest.items()]
    # Many such columns, not all of them nearly unanimous, are a scale about attention.
    if len(shares) >= FEWEST_IN_SCALE and min(shares) < 0.8:
        return sure, None
    guessed = {name: (answer,) for (name, answer), share in zip(commonest.items(), shares) if share > USUALLY_PASSED}
    if not guessed:
        return sure, None
    passing = ", ".join(f"{answer} on '{name}'" for name, (answer,) in guessed.items())
    text = f"The file does not say which answers pass its attention checks. Is it the commonest: {passing}?"
    options = Option("Yes", {"checks": sure | guessed}), Option("No, leave these checks out", {"checks": sure})
    return sure | guessed, Question(text, options)


def _share(counts: Counter[Answer], answer: Answer) -> float:
    return counts[answer] / counts.total()


def _is_called_a_check(column: Column) -> bool:
    wording = unaccented(f"{column.name} {column.text}")
    return bool(re.search(CHECK_NAME, words_of(column.name)[:60]) or re.search(CHECK_TEXT, wording))


def _instructed_answer(column: Column) -> Answer | None:
    text = unaccented(column.text or column.name)
    if not re.search(PLEASE, text) or not re.search(INSTRUCTION, text):
        return None
    wordings = {answer: unaccented(str(column.labels.get(answer, answer))) for answer in column.counts}
    found = [a for a, wording in wordings.items() if re.search(rf"{INSTRUCTION}{re.escape(wording)}\b", text)]
    return max(found, key=lambda answer: len(wordings[answer]), default=None)
