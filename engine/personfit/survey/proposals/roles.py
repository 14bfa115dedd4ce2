"""Columns that are no items: id, weight, group, timers, attention checks, and marks of non-respondents."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from personfit.arrays import Bools
from personfit.survey.column import Answer, Column, plain
from personfit.survey.proposals.answers import MOST_ANSWERS, answers_in
from personfit.survey.table import Table

ID = (
    r"(response|respondent|record|participant|subject|person|case|stu|student|user|resp)? ?(id|idno|nr|number|code)|"
    r"idstud|case|subject|participant|respondent|[ps]id|id response id"
)
WEIGHT = r"\w*(weight|wght|wgt|gewicht|weging)\w*( \w+)?|\w+ (weight|wt)|wt|w fstuwt|peso|poids|ponderacion"
FINAL_WEIGHT = r"pspwght|totwgt|w fstuwt|final.*"
GROUP = r"country|cntry|cnt|idcntry|panel|mode|platform|wave|group|sample|site|(user ?)?language|pais|pays|land"
CLUSTER = r"(school|sch|class|cluster|psu) ?(id)?|idschool|cntschid"
PAGE_TIMER = (
    r".*page submit|(page|group) ?time.*|time ?(p|page)? ?\d+|time \w+|\w+( \w+)? (time|seconds|secs|rt)|rt \w+"
)
TIMER_PARTS = ("first click", "last click", "click count", "page submit")
LOOSE_TIMER = r"(?!page|group)\w+( \w+)? time"  # as in sleep_time
TOTAL_TIME = r"duration.*|time (sum|total|taken)|total ?time|interviewtime.*|seconds|time"
PARADATA = (
    r".*(first click|last click|click count|page submit| complete| timestamp| text| do \d+)|do .*|fl \d+.*|status|"
    r"progress|finished|lastpage|maxpage|missing|missrel|deg \w+|degrade|location\w+|q recaptcha.*|careless|label"
)
DEMOGRAPHIC = (
    r"(.* )?(age|sex|gender|race|ethnic\w*|education|income|marital|religion|demograph\w*|orientation|"
    r"edad|sexo|alter|geschlecht|leeftijd)( .*)?"
)
CHECK_NAME = r"attention ?check|attn|\batt ?check|\bimc\b|bogus|instructed|infrequency|catch ?(item|trial|\d)|trap"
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
CONSENT = r"consent|einwillig|einverst|toestemming|take part in a research|agree to (participate|take part)"
REFUSAL = (
    r"(no|non|nein|nee|nao|false|decline|disagree)\b.*|.*\b(not|don't|nicht|niet|no) (agree|"
    r"consent|wish|want|acepto|einverstanden|akkoord).*"
)
# Qualtrics's response types: preview, test, spam, and their combinations.
NOT_RESPONSES: tuple[Answer, ...] = (1, 2, 8, 9, 12, 17, "survey preview", "survey test", "spam", "preview")


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(plain(name))))


def named(table: Table, pattern: str) -> Iterator[Column]:
    return (column for column in table.columns.values() if re.fullmatch(pattern, words_of(column.name)))


def is_paradata(column: Column) -> bool:
    return "___" in column.name or _is_called(column, PARADATA) or words_of(column.name).endswith(TIMER_PARTS)


def is_demographic(column: Column) -> bool:
    return _is_called(column, DEMOGRAPHIC)


def has(column: Column, answers: Collection[Answer]) -> Bools:
    return column.spread([answer in answers for answer in column.answers], False, bool)


def _is_called(column: Column, pattern: str) -> bool:
    """Long names are question texts, in which a word such as "age" proves nothing."""
    name = words_of(column.name.split(". ")[0])
    return len(name) < 45 and name.count(" ") < 5 and re.fullmatch(pattern, name) is not None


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


def weight_column(table: Table) -> str | None:
    def is_weight(column: Column) -> bool:
        values = column.numbers()
        if (
            not (values >= 0).all()
            or len(column.cells) < 2
            or (len(column.cells) <= MOST_ANSWERS and (values % 1 == 0).all())
        ):
            return False
        # A column called just "weight", with values like these, is more likely the respondents' own.
        return not (
            re.search(r"^(weight|gewicht|peso|poids|wt)$|body|kg|lb|birth", words_of(column.name))
            and 20 < np.median(values) < 5000
        )

    weights = [column for column in named(table, WEIGHT) if is_weight(column)]
    return next(
        (c.name for c in [*(c for c in weights if re.fullmatch(FINAL_WEIGHT, words_of(c.name))), *weights]), None
    )


def group_column(table: Table) -> str | None:
    return next((c.name for c in named(table, GROUP) if 2 <= len(c.counts) <= min(100, len(table) / 20)), None)


def cluster_column(table: Table) -> str | None:
    return next((c.name for c in named(table, CLUSTER) if 20 <= len(c.counts) <= len(table) / 2), None)


def is_timer(column: Column) -> bool:
    if (
        not re.fullmatch(f"{PAGE_TIMER}|{TOTAL_TIME}", words_of(column.name))
        or len(column.cells) <= MOST_ANSWERS
        or column.name == "DEG_TIME"
    ):
        return False
    seconds = column.numbers()
    return bool((seconds > 0).sum() > MOST_ANSWERS and np.nanmedian(seconds) < 1e7)


def timers(table: Table, items: Collection[str]) -> tuple[str, ...]:
    """Of the pages with ratings; failing those, the total time."""
    pages, totals, after_items = [], [], False
    for column in table.columns.values():
        name = words_of(column.name)
        if is_timer(column) and re.fullmatch(TOTAL_TIME, name):
            totals.append(column.name)
        elif is_timer(column):
            # Qualtrics puts a page's timer after its questions. Elsewhere a page of ratings is told by taking a while.
            seconds = column.numbers()
            if after_items if name.endswith("page submit") else np.median(seconds[seconds > 0]) >= 8:
                pages.append(column.name)
        if not name.endswith(("first click", "last click")):
            after_items = column.name in items
    loose = [name for name in pages if re.fullmatch(LOOSE_TIMER, words_of(name))]
    return tuple([name for name in pages if len(loose) > 2 or name not in loose] or totals[:1])


def attention_checks(table: Table) -> tuple[dict[str, tuple[Answer, ...]], list[str]]:
    """Each check's passing answers, and the checks for which these are only the commonest answer."""
    instructed = {c.name: _instructed_answer(c) for c in table.columns.values() if 0 < len(c.cells) <= MOST_ANSWERS}
    # A grid's stem may say "select 1 if ..." over every row. A check stands alone.
    shared = Counter(instructed.values())
    checks: dict[str, tuple[Answer, ...]] = {}
    guessed = []
    for name, answer in instructed.items():
        column, counts = table.columns[name], answers_in([table.columns[name]]).given
        is_named = re.search(CHECK_NAME, words_of(name)[:60]) or re.search(
            CHECK_TEXT, str(plain(f"{name} {column.text}"))
        )
        if is_paradata(column) or is_demographic(column) or not counts:
            continue
        if answer is not None and (is_named or (shared[answer] < 4 and counts[answer] > counts.total() / 2)):
            checks[name] = (answer,)
        elif is_named and counts.most_common(1)[0][1] > 0.6 * counts.total():
            checks[name] = (counts.most_common(1)[0][0],)
            guessed.append(name)
    return checks, guessed


def _instructed_answer(column: Column) -> Answer | None:
    text = str(plain(column.text or column.name))
    if not re.search(PLEASE, text) or not re.search(INSTRUCTION, text):
        return None
    wordings = {answer: str(plain(column.labels.get(answer, answer))) for answer in column.counts}
    found = [a for a, wording in wordings.items() if re.search(rf"{INSTRUCTION}{re.escape(wording)}\b", text)]
    return max(found, key=lambda answer: len(wordings[answer]), default=None)


def is_consent(column: Column) -> bool:
    return (
        len(column.counts) <= 2
        and not is_paradata(column)
        and re.search(CONSENT, str(plain(f"{column.name} {column.text}"))) is not None
    )


def exclusions(table: Table, answered: Bools) -> dict[str, tuple[Answer, ...]]:
    marks: dict[str, list[Answer]] = {}
    if any(named(table, "distribution ?channel|response ?id|recorded ?date|duration.*")):
        for column in named(table, "status|distribution ?channel"):
            is_coded = 0 in column.counts and any(named(table, "distribution ?channel|recorded ?date"))
            marks[column.name] = [
                a for a in column.counts if plain(a) in NOT_RESPONSES and (isinstance(a, str) or is_coded)
            ]
    for column in (column for column in table.columns.values() if len(column.cells) <= 3 and is_consent(column)):
        # A consent to something optional, such as being contacted again, leaves the answers valid.
        is_optional = re.search(
            r"contact|future|follow|share|record|e-?mail", str(plain(column.name + column.text[:200]))
        )
        for answer, count in column.counts.items():
            rows = has(column, [answer])
            is_refusal = re.fullmatch(REFUSAL, str(plain(column.labels.get(answer, answer)))) and not is_optional
            if count < len(table) / 2 and (is_refusal or not answered[rows].any()):
                marks.setdefault(column.name, []).append(answer)
    return {name: tuple(answers) for name, answers in marks.items() if answers}
