"""A reviewer's decisions. They belong to a row of the file, so no slider, sort or refit can move them."""

import heapq
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Final, Literal

import numpy as np
import pandas as pd
from pydantic import AwareDatetime, Field, NonNegativeInt

from personfit.arrays import Bools
from personfit.caching import computed
from personfit.errors import InputError
from personfit.screening.screen import Screening
from personfit.verdict.verdicts import GrayZone

Action = Literal["keep", "remove", "blank", "undo"]
KEEP: Final = "keep"
REMOVE: Final = "remove"
BLANK: Final = "blank"
UNDO: Final = "undo"


@dataclass(frozen=True)
class Decision:
    """What is in force for one respondent, after all the acts on them."""

    action: Action
    scales: tuple[str, ...] = ()  # blank, under the names that they had then
    items: tuple[str, ...] = ()  # theirs, which outlast a scale's name
    note: str = ""

    @property
    def blanked(self) -> str:
        return ", ".join(self.scales)


@dataclass(frozen=True)
class Entry:
    """One act, on one respondent or a selection. An undo repeats the respondents of the act that it takes back."""

    key: str  # the same in every copy of the log
    time: AwareDatetime
    action: Action
    rows: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    ids: tuple[str, ...]
    verdicts: tuple[str, ...]  # the model's, at that time
    posteriors: tuple[float | None, ...]
    scales: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    note: str | None = None  # None leaves each respondent's note as it is
    adds: bool = True  # to the scales that are blank already
    takes_back: str = ""  # the key of an act

    def after(self, earlier: Decision | None) -> Decision:
        """The decision in force once this act has followed the earlier one."""
        earlier = earlier or Decision(KEEP)
        note = earlier.note if self.note is None else self.note
        if self.action != BLANK or not self.adds:
            return Decision(self.action, self.scales, self.items, note)
        scales = tuple(dict.fromkeys(earlier.scales + self.scales))
        return Decision(BLANK, scales, tuple(dict.fromkeys(earlier.items + self.items)), note)


@dataclass(frozen=True)
class Log:
    """Only ever added to."""

    entries: tuple[Entry, ...] = ()

    def decide(
        self,
        result: Screening,
        zone: GrayZone,
        rows: Sequence[int],
        action: Action,
        scales: Sequence[str] = (),
        note: str | None = None,
    ) -> "Log":
        """The log with this act, unless it would change nothing. Without a note, earlier notes stay."""
        if action == BLANK and not scales:
            raise InputError("Choose at least one scale to blank.")
        now = result.verdict_table(zone, np.array(rows, int))
        blanked = tuple(scales) if action == BLANK else ()
        entry = Entry(
            key=_new_key(),
            time=datetime.now(UTC),
            action=action,
            rows=tuple(map(int, rows)),
            ids=tuple(now["id"]),
            verdicts=tuple(now["verdict"]),
            posteriors=tuple(None if np.isnan(p) else p for p in now["posterior"].tolist()),
            scales=blanked,
            items=tuple(item for scale in blanked for item in result.survey.scales[scale].items),
            note=note,
        )
        in_force = set(map(self.by_row.get, entry.rows))
        if all(entry.after(earlier) == earlier for earlier in in_force):
            return self
        return Log((*self.entries, entry))

    def undo(self) -> "Log":
        """The log with its last standing act taken back."""
        if not self.standing:
            return self
        last = self.standing[-1]
        undoing = replace(last, key=_new_key(), time=datetime.now(UTC), action=UNDO, note=None, takes_back=last.key)
        return Log((*self.entries, undoing))

    def joined(self, other: "Log") -> "Log":
        """The acts of both logs in order of time, and those that they share once."""
        known = {entry.key for entry in self.entries}
        others = [entry for entry in other.entries if entry.key not in known]
        return Log(tuple(heapq.merge(self.entries, others, key=lambda entry: entry.time)))

    def undecided(self, rows: Sequence[int]) -> list[int]:
        """Those of the rows on which nobody has decided."""
        return [row for row in rows if row not in self.by_row]

    @computed
    def standing(self) -> list[Entry]:
        """The acts that have not been taken back."""
        undone = {entry.takes_back for entry in self.entries}
        return [entry for entry in self.entries if entry.action != UNDO and entry.key not in undone]

    @computed
    def by_row(self) -> dict[int, Decision]:
        """The decision in force for each respondent who has one."""
        decisions: dict[int, Decision] = {}
        for entry in self.standing:
            after = cache(entry.after)
            decisions.update({row: after(decisions.get(row)) for row in entry.rows})
        return decisions

    def column(self, n_rows: int, field: str = "action") -> np.ndarray:
        """One field of each row's `Decision`, or "" where there is none."""
        values = np.full(n_rows, "", object)
        for decision, rows in self._rows_by_decision.items():
            values[rows] = getattr(decision, field)
        return values

    def blanked(self, n_rows: int, items: Collection[str]) -> Bools:
        """Who has any of these items blanked."""
        blanked = np.zeros(n_rows, bool)
        for decision, rows in self._rows_by_decision.items():
            blanked[rows] = any(item in items for item in decision.items)
        return blanked

    def table(self) -> pd.DataFrame:
        """A row for each respondent in each act."""
        undone = {entry.takes_back for entry in self.entries}
        lines = []
        for entry in self.entries:
            time = entry.time.strftime("%Y-%m-%d %H:%M:%S UTC")
            action = f"{entry.action} (undone)" if entry.key in undone else entry.action
            lines += [
                (time, row + 1, person, action, ", ".join(entry.scales), entry.note or "", verdict, posterior)
                for row, person, verdict, posterior in zip(entry.rows, entry.ids, entry.verdicts, entry.posteriors)
            ]
        columns = ["time", "row", "id", "decision", "scales", "note", "verdict then", "probability then"]
        return pd.DataFrame(lines, columns=columns)

    def fits(self, n_rows: int) -> bool:
        """Whether it can be the log of a table of this length."""
        return all(
            max(entry.rows) < n_rows
            and len(entry.rows) == len(entry.ids) == len(entry.verdicts) == len(entry.posteriors)
            for entry in self.entries
        )

    @computed
    def _rows_by_decision(self) -> dict[Decision, list[int]]:
        rows: dict[Decision, list[int]] = {}
        for row, decision in self.by_row.items():
            rows.setdefault(decision, []).append(row)
        return rows


def _new_key() -> str:
    return secrets.token_hex(8)
