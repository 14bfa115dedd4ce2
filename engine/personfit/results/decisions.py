"""A reviewer's decisions. They belong to a row of the file, so no slider, sort or refit can move them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.caching import computed
from personfit.errors import InputError
from personfit.screening.screen import Screening
from personfit.verdict.verdicts import ABERRANT, GrayZone

KEEP, REMOVE, BLANK, UNDO = ACTIONS = ("keep", "remove", "blank", "undo")


@dataclass(frozen=True)
class Entry:
    """One act, on one respondent or a selection. An undo names the respondents of the act that it takes back."""

    time: str
    action: str
    rows: tuple[int, ...]
    ids: tuple[str, ...]
    verdicts: tuple[str, ...]  # the model's, at that time
    posteriors: tuple[float | None, ...]
    scales: tuple[str, ...] = ()  # to blank, as they were named then
    items: tuple[str, ...] = ()  # theirs, which outlast a scale's name
    note: str = ""


@dataclass(frozen=True)
class Log:
    """Only ever added to."""

    entries: tuple[Entry, ...] = ()

    def decide(
        self,
        result: Screening,
        zone: GrayZone,
        rows: Sequence[int],
        action: str,
        scales: Sequence[str] = (),
        note: str = "",
    ) -> "Log":
        if action == BLANK and not scales:
            raise InputError("Choose at least one scale to blank.")
        now = result.verdict_table(zone, np.array(rows, int))
        posteriors = tuple(None if np.isnan(p) else p for p in now["posterior"].tolist())
        time = datetime.now(UTC).isoformat(timespec="seconds")
        blanked = tuple(scales) if action == BLANK else ()
        items = tuple(item for scale in blanked for item in result.survey.scales[scale].items)
        entry = Entry(
            time,
            action,
            tuple(map(int, rows)),
            tuple(now["id"]),
            tuple(now["verdict"]),
            posteriors,
            blanked,
            items,
            note,
        )
        return Log((*self.entries, entry))

    def continues(self, other: "Log") -> bool:
        """Whether it starts with all of the other's entries."""
        return self.entries[: len(other.entries)] == other.entries

    def undo(self, result: Screening, zone: GrayZone) -> "Log":
        return self.decide(result, zone, self.standing[-1].rows, UNDO) if self.standing else self

    @computed
    def standing(self) -> list[Entry]:
        acts: list[Entry] = []
        for entry in self.entries:
            if entry.action == UNDO:
                del acts[-1:]
            else:
                acts.append(entry)
        return acts

    @computed
    def by_row(self) -> dict[int, Entry]:
        """The decision in force for each respondent who has one."""
        return {row: entry for entry in self.standing for row in entry.rows}

    def column(self, n_rows: int, field: str = "action") -> np.ndarray:
        values = np.full(n_rows, "", object)
        for entry in self.standing:
            values[list(entry.rows)] = getattr(entry, field)
        return values

    def removed(self, verdicts: Ints) -> Bools:
        """The aberrant, unless a reviewer decided otherwise."""
        removed = verdicts == ABERRANT
        for entry in self.standing:
            removed[list(entry.rows)] = entry.action == REMOVE
        return removed

    def blanked(self, n_rows: int, items: Collection[str]) -> Bools:
        """Who has any of these items blanked."""
        blanked = np.zeros(n_rows, bool)
        for entry in self.standing:
            blanked[list(entry.rows)] = any(item in items for item in entry.items)
        return blanked

    def table(self) -> pd.DataFrame:
        """A row for each respondent in each act."""
        standing, rows = set(map(id, self.standing)), []
        for entry in self.entries:
            time = datetime.fromisoformat(entry.time).strftime("%Y-%m-%d %H:%M:%S UTC")
            action = entry.action if id(entry) in standing or entry.action == UNDO else f"{entry.action} (undone)"
            rows += [
                (time, row + 1, person, action, ", ".join(entry.scales), entry.note, verdict, posterior)
                for row, person, verdict, posterior in zip(entry.rows, entry.ids, entry.verdicts, entry.posteriors)
            ]
        columns = ["time", "row", "id", "decision", "scales", "note", "verdict then", "probability then"]
        return pd.DataFrame(rows, columns=columns)


def log_from(stored: list[dict], n_rows: int) -> Log:
    """From entries as plain data."""
    entries = []
    for own in stored:
        posteriors = tuple(None if p is None else float(p) for p in own["posteriors"])
        ids, verdicts, scales, items = (tuple(map(str, own[key])) for key in ("ids", "verdicts", "scales", "items"))
        entry = Entry(
            datetime.fromisoformat(own["time"]).isoformat(),
            own["action"],
            tuple(map(int, own["rows"])),
            ids,
            verdicts,
            posteriors,
            scales,
            items,
            str(own["note"]),
        )
        if (
            entry.action not in ACTIONS
            or not all(0 <= row < n_rows for row in entry.rows)
            or {len(ids), len(verdicts), len(posteriors)} != {len(entry.rows)}
        ):
            raise ValueError("a stored decision does not fit the data")
        entries.append(entry)
    return Log(tuple(entries))
