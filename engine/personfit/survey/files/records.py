"""JSON files that list their rows as objects, as jsPsych saves its trials."""

import json
from typing import Any

import pandas as pd

from personfit.errors import InputError
from personfit.survey.files.limits import check_size
from personfit.survey.files.text import decoded
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of


def read_json(content: bytes, name: str, settings: Settings) -> Table:
    """A list or object within a row stays JSON text, as in jsPsych's CSV files."""
    try:
        rows = json.loads(decoded(content, name, settings.encoding).text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"'{name}' is cut off, or is no valid JSON: {error}. Export it again, as CSV.") from error
    if not all(isinstance(row, dict) for row in rows):
        raise InputError(f"'{name}' is JSON, but not a list with an object for each row. Export it as CSV.")
    keys = dict.fromkeys(key for row in rows for key in row)
    check_size(name, columns=len(keys))
    check_size(name, n_bytes=len(rows) * len(keys))
    frame = pd.DataFrame({key: pd.array([_cell(row.get(key)) for row in rows]) for key in keys})
    return table_of(frame, name)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
