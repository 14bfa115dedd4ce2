"""What a column's name says about it."""

import re
from collections.abc import Iterator

from personfit.survey.column import Column, plain
from personfit.survey.table import Table

TIMER_PARTS = ("first click", "last click", "click count", "page submit")
PARADATA = (
    r".*( complete| timestamp| text| do \d+)|do (q|bl|br) .*|fl \d+ do.*|status|progress|finished|lastpage|maxpage|"
    r"missing|missrel|deg \w+|degrade|location ?(latitude|longitude|accuracy)|q recaptcha.*|careless|label"
)
DEMOGRAPHIC = (
    r"(.* )?(age|sex|gender|race|ethnic\w*|education|income|marital|religion|demograph\w*|orientation|"
    r"edad|sexo|alter|geschlecht|leeftijd)( .*)?"
)


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(plain(name))))


def named(table: Table, pattern: str) -> Iterator[Column]:
    return (column for column in table.columns.values() if re.fullmatch(pattern, words_of(column.name)))


def is_paradata(column: Column) -> bool:
    return "___" in column.name or _is_called(column, PARADATA) or words_of(column.name).endswith(TIMER_PARTS)


def is_demographic(column: Column) -> bool:
    return _is_called(column, DEMOGRAPHIC)


def _is_called(column: Column, pattern: str) -> bool:
    """Long names are question texts, in which a word such as "age" proves nothing."""
    name = words_of(column.name.split(". ")[0])
    return len(name) < 45 and name.count(" ") < 5 and re.fullmatch(pattern, name) is not None
