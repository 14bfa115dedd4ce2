"""Several batches of one survey as one table, and as one file that holds each of them as it came."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from personfit.arrays import MOST_CATEGORIES, Bools
from personfit.errors import InputError, listed
from personfit.survey.column import Column
from personfit.survey.files import archives
from personfit.survey.settings import Settings
from personfit.survey.table import Table
from personfit.wording import counted

FOLDER = "personfit batch "


class Batch(NamedTuple):
    name: str
    content: bytes


def bundled(batches: Sequence[Batch]) -> bytes:
    """One file for all the batches, the same bytes each time. A single batch stays as it is."""
    if len(batches) == 1:
        return batches[0].content
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, batch in enumerate(batches, 1):
            archive.writestr(zipfile.ZipInfo(f"{FOLDER}{number}/{batch.name}"), batch.content)
    return file.getvalue()


def batches_in(content: bytes, name: str) -> list[Batch]:
    """What `bundled` was given; any other file is its only batch."""
    members = archives.members_of(content, name)
    if not members or not all(member.startswith(FOLDER) for member in members):
        return [Batch(name, content)]
    with archives.opened(content, name) as archive:
        return [Batch(member.partition("/")[2], archive.read(member)) for member in members]


def stacked(earlier: Table, later: Table, settings: Settings) -> Table:
    """The earlier rows where they were, then the later batch's new ones. Columns are matched by name."""
    items = [item for scale in settings.scales.values() for item in scale.items if item in earlier.columns]
    absent = [name for name in items or earlier.columns if name not in later.columns]
    if absent and (items or 2 * len(absent) > len(earlier.columns)):
        raise InputError(f"'{later.name}' lacks {listed(absent)}, so it is no batch of the same survey.")
    is_new = ~_already_there(earlier, later, settings.id)
    if not is_new.any():
        raise InputError(f"Every row of '{later.name}' is there already. Choose a file with later respondents.")
    parts = earlier.frame, later.frame[is_new]
    described = {**later.columns, **earlier.columns}
    frame = pd.DataFrame({name: _joined(name, parts) for name in {**earlier.columns, **later.columns}})
    columns = {}
    for name in frame:
        cells = Column.of(name, frame[name])
        columns[name] = replace(described[name], cells=cells.cells, index=cells.index)
    known = "" if is_new.all() else f" Its other {np.count_nonzero(~is_new):,} were there already."
    note = f"'{later.name}' added {counted(is_new.sum(), 'row')}, from row {len(earlier) + 1:,} on.{known}"
    return replace(earlier, frame=frame, columns=columns, notes=(*earlier.notes, note))


def _already_there(earlier: Table, later: Table, id_column: str | None) -> Bools:
    """Which later rows are earlier ones again, as in a platform's cumulative export.

    Equal rows may be different people, unless a column tells all rows apart or the earlier file is repeated whole.
    """
    shared = [name for name in earlier.columns if name in later.columns]
    before, after = (_row_hashes(table, shared) for table in (earlier, later))
    if id_column in shared or any(
        len(earlier.columns[name].cells) == len(earlier) > MOST_CATEGORIES for name in shared
    ):
        return np.isin(after, before)
    return (np.arange(len(after)) < len(before)) & np.array_equal(after[: len(before)], before)


def _row_hashes(table: Table, names: Sequence[str]) -> np.ndarray:
    hashes = np.zeros(len(table), np.uint64)
    for name in names:
        column = table.columns[name]
        by_cell = pd.util.hash_array(np.array([*column.cell_texts, ""], object))
        hashes = hashes * np.uint64(1_000_003) + by_cell[column.index]
    return hashes


def _joined(name: str, parts: Sequence[pd.DataFrame]) -> pd.Series:
    """Text files' columns stay categories, by which the exports know them."""
    present = [part[name] for part in parts if name in part]
    cells = [part[name] if name in part else present[0].iloc[:0].reindex(range(len(part))) for part in parts]
    is_text = all(isinstance(part.dtype, pd.CategoricalDtype) and not part.cat.ordered for part in cells)
    if is_text and len({part.cat.categories.dtype for part in cells}) == 1:
        return pd.Series(union_categoricals(cells))
    return pd.concat(cells, ignore_index=True)
