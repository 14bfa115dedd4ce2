"""Decisions read back from a table, such as the log that the dashboard downloads."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.results.decisions import BLANK, KEEP, REMOVE, UNDO, Log
from personfit.screening.screen import Screening
from personfit.survey.reader import Source, table_from
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import GrayZone

COLUMNS = ("row", "id", "decision", "scales", "note")
TEXT_MARK = "'"  # which the exports put before text that a spreadsheet would take for a formula


def read_decisions(source: Source, result: Screening, zone: GrayZone) -> Log:
    """The log of a table with a `decision` for each `id` or `row`, and optionally `scales` and a `note`."""
    table = table_from(source, Settings(header_rows=1))
    if "decision" not in table.columns or not {"id", "row"} & table.columns.keys():
        raise InputError(
            f"'{table.name}' is no table of decisions. It needs the columns `decision`, and `id` or `row`."
        )
    stated = {name: table.columns[name].strings() for name in COLUMNS if name in table.columns}
    cells = pd.DataFrame(dict.fromkeys(COLUMNS, "") | stated)
    cells["decision"] = cells["decision"].str.lower()
    cells = cells[~cells["decision"].isin([UNDO, ""]) & ~cells["decision"].str.endswith("(undone)")]
    rows_of_id = pd.Series(np.arange(len(result.survey))).groupby(result.survey.ids).indices if len(cells) else {}
    log = Log()
    for (action, scales, note), lines in groupby(cells.itertuples(), lambda at: (at.decision, at.scales, at.note)):
        if action not in (KEEP, REMOVE, BLANK):
            raise InputError(f"'{action}' in '{table.name}' is no decision. Use keep, remove or blank.")
        rows = [_row_of(line, rows_of_id, result.survey) for line in lines]
        log = log.decide(result, zone, rows, action, _scales_in(scales, result.survey), note or None)
    return log


def _row_of(line: Any, rows_of_id: dict[str, Any], survey: Survey) -> int:
    """The id decides, so that decisions fit a file that has grown or been sorted. The row settles a repeated id."""
    stated = int(line.row) - 1 if line.row.isdecimal() else -1
    rows = (
        rows_of_id.get(line.id, rows_of_id.get(line.id.removeprefix(TEXT_MARK), [])) if line.id else range(len(survey))
    )
    if stated in rows:
        return stated
    if len(rows) == 1 and line.id:
        return int(rows[0])
    who = f"the id '{line.id}'" if line.id else f"row {line.row or '(blank)'}"
    fault = "several rows have. Give its `row` too" if line.id and len(rows) else "this survey does not have"
    raise InputError(f"Decision {line.Index + 1:,} names {who}, which {fault}.")


def _scales_in(cell: str, survey: Survey) -> list[str]:
    """A scale's name may itself hold a comma."""
    rest = f", {cell}, "
    scales = []
    for name in sorted(survey.scales, key=len, reverse=True):
        if f", {name}, " in rest:
            scales.append(name)
            rest = rest.replace(f", {name}, ", ", ")
    if rest.strip(", "):
        raise InputError(f"A decision blanks the scale '{rest.strip(', ')}', which this survey does not have.")
    return sorted(scales, key=cell.index)
