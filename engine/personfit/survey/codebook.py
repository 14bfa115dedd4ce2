"""Question texts and answer labels from outside the data file."""

import re
from dataclasses import replace

from personfit.errors import InputError
from personfit.survey.column import Answer, answer_of
from personfit.survey.files.formats import load_table
from personfit.survey.platforms import is_named
from personfit.survey.settings import Settings
from personfit.survey.table import Table

# REDCap's data dictionary is such a codebook.
ITEM = r"(item|variable|name|column|field)\b.*"
TEXT = r".*(text|question|wording|description|field label)|(variable )?label"
LABELS = r"(answer |value )?labels|(select choices|choices|answers|values|options|categories).*"


def with_codebook(settings: Settings, content: bytes, name: str) -> Settings:
    """The codebook's entries become `texts` and `labels`; those already stated win."""
    table = load_table(content, name, Settings(header_rows=1))

    def cells(pattern: str, other_than: list[str] | None = None) -> list[str]:
        found = (c.strings().tolist() for key, c in table.columns.items() if is_named(key, pattern))
        return next((texts for texts in found if texts != other_than), [])

    items = cells(ITEM)
    texts, labels = (
        {item: cell for item, cell in zip(items, cells(pattern, items)) if cell} for pattern in (TEXT, LABELS)
    )
    if not (texts or labels):
        raise InputError(
            f"The codebook '{name}' needs a column 'item', and a column 'text' or 'labels' (as in 1=never; 2=often)."
        )
    return replace(settings, codebook=None, texts=texts | dict(settings.texts), labels=labels | dict(settings.labels))


def described(table: Table, settings: Settings) -> Table:
    """The table with the settings' question texts and answer labels on its columns."""
    if not (settings.texts or settings.labels):
        return table
    columns = {
        name: replace(
            column,
            text=settings.texts.get(name, column.text),
            labels={**column.labels, **parse_labels(settings.labels.get(name, ""))},
        )
        for name, column in table.columns.items()
    }
    return replace(table, columns=columns)


def parse_labels(text: str) -> dict[Answer, str]:
    """From "1=never; 2=often" or "1, never | 2, often"."""
    parts = re.split(r"[|\n]" if "|" in text else r"\n|;(?=\s*-?\w+\s*[=,:]|\s*$)", text)
    pairs = (re.fullmatch(r"\s*(-?\w+)\s*[=,:]\s*(.*\S)\s*", part) for part in parts)
    return {answer_of(pair[1]): pair[2] for pair in pairs if pair}
