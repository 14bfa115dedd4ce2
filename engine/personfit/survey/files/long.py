"""Long files, with a row for each answer, become a row for each respondent."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from personfit.errors import InputError, listed
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of
from personfit.survey.times import seconds_in

ROLES = (
    r"id|(person|subject|respondent|response(?=.)|participant|user|student|case)[ _.]?(id)?|[ps]id",
    r"(item|question|variable)[ _.]?(id|name|code)?|name",
    r"resp|response|answer|value|score|rating",
)
TIME_OF_ANSWER = r"rt|seconds|duration|(response|reaction)[ _.]?time"
MOST_LONG_COLUMNS = 30


def long_columns(names: list[str], settings: Settings) -> tuple[str, ...]:
    """The id, item and response columns: as stated, or where the names say so."""
    if settings.long and len(settings.long) != len(ROLES):
        raise InputError("`long` takes three columns: the id, the item and the response.")
    found = [next((name for name in names if re.fullmatch(role, name.strip(), re.I)), "") for role in ROLES]
    return settings.long or (tuple(found) if all(found) and len(names) <= MOST_LONG_COLUMNS else ())


def widened(table: Table, settings: Settings) -> Table:
    names = long_columns(list(table.columns), settings)
    if not names:
        return table
    person, item, response = (table.column(name, "a column of the long format") for name in names)
    rows, ids = pd.factorize(person.strings())
    columns, items = pd.factorize(item.strings())
    if 2 * max(len(ids), len(items)) > len(rows) and not settings.long:
        return table
    check_size(table.name, rows=len(ids), columns=len(items))
    for column in (person, item):
        if "" in (ids if column is person else items):
            raise InputError(
                f"Row {(column.strings() == '').argmax() + 1} of the long file has no "
                f"'{column.name}'. Fill it in or delete the row."
            )

    cells = np.full((len(items), len(ids)), -1, np.int32)
    given = ~response.holds([""])
    cells[columns[given], rows[given]] = response.index[given]
    clashes = given & (cells[columns, rows] != response.index)
    if clashes.any():
        row = clashes.argmax()
        raise InputError(
            f"'{ids[rows[row]]}' has two different answers to '{items[columns[row]]}'. Keep one wave in the file, "
            "or give each wave its own ids."
        )
    first = np.unique(rows, return_index=True)[1]
    others = {name: column for name, column in table.columns.items() if name not in names[1:]}
    kept = [name for name, column in others.items() if (column.index[first][rows] == column.index).all()]
    timers = [n for n in others if n not in kept and (n in settings.times or re.fullmatch(TIME_OF_ANSWER, n, re.I))]
    totals = {name: pd.Series(seconds_in(others[name])).groupby(rows).sum(min_count=1) for name in timers}
    order = sorted(range(len(items)), key=lambda at: re.sub(r"\d+", lambda digits: digits[0].zfill(12), items[at]))
    answers = pd.DataFrame({items[at]: pd.Categorical.from_codes(cells[at], response.cells) for at in order})
    persons = table.frame[kept].iloc[first].reset_index(drop=True)
    wide = table_of(pd.concat([persons, answers, pd.DataFrame(totals)], axis=1), table.name)
    described = {
        name: replace(wide.columns[name], labels=response.labels, missing=response.missing, levels=response.levels)
        for name in list(wide.columns)[len(kept) : len(kept) + len(items)]
    }
    notes = [f"The file is in long format: its {len(rows):,} rows were turned into one for each respondent."]
    if timers:
        notes.append(f"Each respondent's {listed(timers)} is the sum over their rows.")
    if left_out := [name for name in others if name not in (*kept, *timers)]:
        notes.append(f"That leaves out {listed(left_out)}, which changes from answer to answer.")
    return replace(
        wide, columns={**wide.columns, **described}, notes=(*table.notes, " ".join(notes)), sheets=table.sheets
    )
