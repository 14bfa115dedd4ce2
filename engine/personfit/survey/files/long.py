"""Files with a row for each answer or trial become a row for each respondent."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from personfit.arrays import Ints
from personfit.errors import InputError, listed
from personfit.survey.column import Answer, Column
from personfit.survey.files.expanded import condensed
from personfit.survey.files.limits import check_size
from personfit.survey.platforms import OCCASION, named, platforms_of
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of
from personfit.survey.times import seconds_in

ROLES = ("person", "item", "response")
MOST_LONG_COLUMNS = 30
MOST_TIMED_ITEMS = 1000


@dataclass(frozen=True)
class Entries:
    """A file's answers, one after another."""

    rows: Ints  # in the file
    items: Column
    responses: Column
    are_packed: bool = False  # several in a cell

    def by_item(self, persons: Ints, values: np.ndarray, empty: float) -> dict[str, np.ndarray]:
        """A value for each entry becomes, for each item, one for each person."""
        grid = np.full((len(self.items.cells), persons.max() + 1), empty, values.dtype)
        grid[self.items.index, persons[self.rows]] = values
        return dict(zip(self.items.cell_texts, grid))


def long_columns(names: Sequence[str], settings: Settings) -> dict[str, str]:
    """The columns by their role in a file of answers or trials, as stated or as named. Empty for any other file."""
    if settings.long and len(settings.long) != len(ROLES):
        raise InputError("`long` takes three columns: the id, the item and the response.")
    found = {
        role: columns[0] for role in (*ROLES, "part", "time", "position") if (columns := _columns_for(role, names))
    }
    found |= dict(zip(ROLES, settings.long))
    is_known = any(platform.trials and platform.signature for platform in platforms_of(names)) and "response" in found
    return found if is_known or settings.long or (found.keys() >= {*ROLES} and len(names) <= MOST_LONG_COLUMNS) else {}


def _columns_for(role: str, names: Sequence[str]) -> list[str]:
    return [name for p in platforms_of(names) for pattern in p.trials.get(role, ()) for name in named(names, pattern)]


def widened(table: Table, settings: Settings) -> Table:
    """The table with a row for each respondent and a column for each item, however the file lays them out."""
    roles = long_columns(list(table.columns), settings)
    columns = {role: table.column(name, "a column of the long format") for role, name in roles.items()}
    entries = _entries(table, columns) if columns else None
    if entries is None:
        return condensed(table)
    persons = _persons(table, columns)
    if 2 * max(persons.max() + 1, len(entries.items.cells)) > len(entries.rows) and not settings.long:
        return table
    persons, entries = _told_apart(table, persons, entries, columns.get("person"))
    check_size(table.name, rows=int(persons.max()) + 1, columns=len(entries.items.cells))
    first = np.unique(persons, return_index=True)[1]
    others = [column for name, column in table.columns.items() if name not in map(roles.get, ROLES[1:])]
    kept = [column.name for column in others if (column.index[first][persons] == column.index).all()]
    varying = [column.name for column in others if column.name not in kept]
    timers = [name for name in varying if name in (*settings.times, roles.get("time"))]

    response = entries.responses
    cells = entries.by_item(persons, response.index.astype(np.int32), -1)
    order = list(cells) if platforms_of(table.columns)[0].signature else sorted(cells, key=_naturally)
    answers = {item: pd.Categorical.from_codes(cells[item], response.cells) for item in order}
    levels = _levels_from_twins(answers)
    sums = {name: pd.Series(seconds_in(table.columns[name])).groupby(persons).sum(min_count=1) for name in timers}
    derived, pages = _times_and_places(
        entries, persons, order, {role: c for role, c in columns.items() if c.name in varying}
    )

    parts = [table.frame[kept].iloc[first].reset_index(drop=True), *map(pd.DataFrame, (answers, sums, derived))]
    wide = table_of(pd.concat(parts, axis=1), table.name)
    described = {
        name: replace(
            column, labels=response.labels, missing=response.missing, levels=levels.get(name, response.levels)
        )
        for name, column in list(wide.columns.items())[len(kept) : len(kept) + len(answers)]
    }
    notes = [f"The file is in long format: its {len(table):,} rows were turned into one for each respondent."]
    if timers:
        notes.append(f"Each respondent's {listed(timers)} is the sum over their rows.")
    if left_out := [name for name in varying if name not in timers]:
        notes.append(f"That leaves out {listed(left_out)}, which changes from answer to answer.")
    return replace(
        wide,
        columns={**wide.columns, **described},
        notes=(*table.notes, " ".join(notes)),
        sheets=table.sheets,
        pages=pages,
        derived=tuple(name for name in derived if name in wide.columns),
    )


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _times_and_places(
    entries: Entries, persons: Ints, items: list[str], columns: dict[str, Column]
) -> tuple[dict[str, Any], dict[str, tuple[str, ...]]]:
    """Columns with the time of each item or page and, where the order varied, each item's place; and what is timed."""
    derived: dict[str, Any] = {}
    pages: dict[str, tuple[str, ...]] = {}
    if len(items) > MOST_TIMED_ITEMS:
        return derived, pages
    if "time" in columns:
        times = entries.by_item(persons, seconds_in(columns["time"])[entries.rows], np.nan)
        numbers: dict[bytes, int] = {}
        for item in items:
            # The items of one cell share its time, which jsPsych gives in milliseconds.
            page = numbers.setdefault(times[item].tobytes(), len(numbers) + 1)
            timer = f"rt of page {page} in ms" if entries.are_packed else f"rt_{item}"
            derived[timer] = times[item]
            pages[timer] = (*pages.get(timer, ()), item)
    if "position" in columns and not entries.are_packed:
        places = pd.DataFrame(entries.by_item(persons, columns["position"].numbers()[entries.rows], np.nan))
        if places.nunique().max() > 1:
            derived |= dict(places[items].rank(axis=1).add_prefix("pos_").items())
    return derived, pages


def _entries(table: Table, columns: dict[str, Column]) -> Entries | None:
    response = columns["response"]
    packed = [_unpacked(cell) for cell in response.cells]
    if any(packed):
        pairs = [(row, *pair) for row, cell in enumerate(response.index) if cell >= 0 for pair in packed[cell].items()]
        rows, items, answers = (np.array(part, object) for part in zip(*pairs))
        return Entries(rows.astype(int), Column.of("item", items), Column.of(response.name, answers), are_packed=True)
    if "item" not in columns:
        return None
    items = columns["item"].strings()
    is_given = ~response.holds([""])
    if (is_given & (items == "")).any() and not platforms_of(table.columns)[0].signature:
        raise _blank(columns["item"], is_given)
    if "part" in columns:
        parts = columns["part"].strings()
        items = np.where((parts == "value") | (parts == "") | (items == ""), items, items + "-" + parts)
    rows = np.flatnonzero(is_given & (items != ""))
    return Entries(rows, Column.of("item", items[rows]), replace(response, index=response.index[rows]))


def _unpacked(cell: object) -> dict[str, str]:
    """The answers in a cell that holds a JSON object. Those of a grid within it get the grid's name too."""
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            flat: dict[str, object] = {}
            for name, value in json.loads(cell).items():
                flat |= {f"{name}_{row}": value[row] for row in value} if isinstance(value, dict) else {name: value}
            return {name: str(value) for name, value in flat.items() if value is not None}
    return {}


def _persons(table: Table, columns: dict[str, Column]) -> Ints:
    """Each row's person, from 0. Where nothing names them, each begins where the trials are counted anew."""
    if person := columns.get("person"):
        if person.holds([""]).any():
            raise _blank(person, True)
        return pd.factorize(person.strings())[0]
    persons = (
        np.r_[0, np.diff(columns["position"].numbers()) < 0].cumsum() if "position" in columns else np.zeros(1, int)
    )
    if not persons.any():
        raise InputError(
            f"'{table.name}' holds the trials of one person. Join everybody's files, with a column of ids."
        )
    return persons


def _blank(column: Column, among: np.ndarray | bool) -> InputError:
    row = (column.holds([""]) & among).argmax() + 1
    return InputError(f"Row {row} of the long file has no '{column.name}'. Fill it in or delete the row.")


def _told_apart(table: Table, persons: Ints, entries: Entries, ids: Column | None) -> tuple[Ints, Entries]:
    """Where somebody answers an item twice, a column of pages makes two items of it, or one of occasions two rows."""

    def clash(persons: Ints, items: Column) -> int | None:
        cells = persons[entries.rows].astype(np.int64) * len(items.cells) + items.index
        distinct = pd.DataFrame({"cell": cells, "response": entries.responses.index}).drop_duplicates()
        return next(iter(distinct.index[distinct["cell"].duplicated()]), None)

    if (at := clash(persons, entries.items)) is None:
        return persons, entries
    names = list(table.columns)
    for name in named(names, OCCASION):
        visits = pd.factorize(persons * (len(table) + 1) + table.columns[name].index)[0]
        if 2 * visits.max() < len(entries.rows) and clash(visits, entries.items) is None:
            return visits, entries
    for name in _columns_for("page", names):
        pages = [f"page{text}" if text[:1].isdigit() else text for text in table.columns[name].cell_texts]
        prefixes = table.columns[name].spread(pages, "", object)[entries.rows]
        items = Column.of("item", prefixes + "_" + entries.items.strings())
        if clash(persons, items) is None:
            return persons, replace(entries, items=items)
    who = f"'{ids.strings()[entries.rows[at]]}'" if ids else f"Row {entries.rows[at] + 1}"
    raise InputError(
        f"{who} has two different answers to '{entries.items.strings()[at]}'. Keep one wave in the file, or add a "
        "column called 'wave'."
    )


def _levels_from_twins(answers: dict[str, pd.Categorical]) -> dict[str, tuple[Answer, ...]]:
    """Gorilla follows each answer with its place among the options. That twin gives the order, and is dropped."""
    formats: list[dict[float, Answer]] = []
    format_of = {}
    for item in [name for name in answers if f"{name}-quantised" in answers]:
        words = Column.of(item, pd.Series(answers[item]))
        places = Column.of(item, pd.Series(answers.pop(f"{item}-quantised")))
        pairs = {
            place: words.answers[cell] for place, cell in zip(places.numbers(), words.index) if cell >= 0 and place > 0
        }
        agreeing = (known for known in formats if {known[at] == pairs[at] for at in known.keys() & pairs} == {True})
        if (known := next(agreeing, None)) is None:
            formats.append(known := {})
        known |= pairs
        format_of[item] = known
    return {item: tuple(dict.fromkeys(known[at] for at in sorted(known))) for item, known in format_of.items()}
