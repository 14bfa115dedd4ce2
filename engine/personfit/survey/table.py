"""A file's cells, with whatever it says about its columns."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from personfit.caching import computed
from personfit.errors import InputError, did_you_mean
from personfit.survey.column import Column


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # a row for each respondent, as the file has it
    columns: Mapping[str, Column]
    header_rows: tuple[tuple[str, ...], ...] = ()  # as the file has them, where they are more than the names
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    source_index: pd.Index | None = None  # of a DataFrame that was read
    derived: tuple[str, ...] = ()  # the columns of times and places that reshaping added
    pages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # timers, where the layout shows their items

    @property
    def index(self) -> pd.Index:
        return self.frame.index if self.source_index is None else self.source_index

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str, role: str) -> Column:
        if name not in self.columns:
            raise InputError(f"The file has no column '{name}', named as {role}.{did_you_mean(name, self.columns)}")
        return self.columns[name]

    @computed
    def position(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.columns)}

    @computed
    def longest_text(self) -> int:
        texts = (cell for column in self.columns.values() for cell in column.cells if isinstance(cell, str))
        return max(map(len, texts), default=0)

    @computed
    def digest(self) -> str:
        """Of every cell but the derived ones. Kept decisions are found by it, so it must stay the same."""
        return self.digest_of(name for name in self.columns if name not in self.derived)

    def digest_of(self, names: Iterable[str]) -> str:
        """Of these columns' cells. Streamlit's own cache would hash only a sample of a large table."""
        digest = hashlib.blake2b(digest_size=16)
        for column in map(self.columns.__getitem__, names):
            digest.update(
                repr((column.name, column.cells.tolist(), column.labels, sorted(map(str, column.missing)))).encode()
            )
            digest.update(column.index.astype(np.int32).tobytes())
        return digest.hexdigest()


def table_of(frame: pd.DataFrame, name: str) -> Table:
    """The DataFrame as a table with distinct column names. A named index becomes columns."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis(distinct_names([str(column) for column in frame.columns]), axis=1).reset_index(drop=True)
    return Table(name, frame, {str(name): Column.of(name, values) for name, values in frame.items()})


def distinct_names(names: list[str]) -> list[str]:
    """A blank name becomes V and its position; a repeated one gets .1, .2 and so on."""
    taken: dict[str, None] = {}
    given = set(names)
    for position, name in enumerate(names):
        name = name.strip() or f"V{position + 1}"
        unique = name
        copy = 0
        while unique in taken or (copy and unique in given):
            copy += 1
            unique = f"{name}.{copy}"
        taken[unique] = None
    return list(taken)
