"""Decisions on disk as they are made, so that a crash loses none. It holds no answers."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import pandas as pd

from personfit.errors import InputError
from personfit.results.decisions import Entry, Log, log_from
from personfit.screening.storage import damaged
from personfit.survey.settings import Settings, settings_of

VERSION = 1
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS reviews (review TEXT PRIMARY KEY, digest TEXT, file TEXT, settings TEXT, changed TEXT);
CREATE TABLE IF NOT EXISTS entries (review TEXT, position INTEGER, entry TEXT, PRIMARY KEY (review, position));
PRAGMA user_version = {VERSION};
"""


def default_path() -> Path:
    return Path(os.environ.get("PERSONFIT_HOME") or click.get_app_dir("personfit"), "decisions.sqlite")


@dataclass(frozen=True)
class KeptReview:
    review: str
    changed: str
    settings: Settings
    log: Log


def latest_of(reviews: Sequence[KeptReview]) -> list[KeptReview]:
    """Without those that live on in a continuation, or in a copy earlier in the list."""
    kept: list[KeptReview] = []
    for own in reviews:
        if not any(other.log.continues(own.log) for other in kept):
            kept = [*(other for other in kept if not own.log.continues(other.log)), own]
    return kept


@dataclass(frozen=True)
class Journal:
    """A review is one line of work on one table, known by the table's digest. Each tab has its own."""

    path: Path

    def record(self, review: str, digest: str, file: str, settings: Settings, entries: tuple[Entry, ...]) -> None:
        """Add those of the entries that are not yet on disk."""
        with self._database() as database:
            row = review, digest, file, json.dumps(settings.to_dict()), entries[-1].time
            database.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?)", row)
            (known,) = database.execute("SELECT count(*) FROM entries WHERE review = ?", (review,)).fetchone()
            new = [(review, at, json.dumps(asdict(entries[at]))) for at in range(known, len(entries))]
            database.executemany("INSERT INTO entries VALUES (?, ?, ?)", new)

    def recall(self, digest: str, n_rows: int) -> list[KeptReview]:
        """Newest first."""
        if not self.path.exists():
            return []
        with self._database() as database, damaged(str(self.path), "decision store"):
            reviews = database.execute(
                "SELECT review, changed, settings FROM reviews WHERE digest = ? ORDER BY changed DESC, rowid DESC",
                (digest,),
            )
            kept = []
            for review, changed, settings in reviews.fetchall():
                entries = database.execute("SELECT entry FROM entries WHERE review = ? ORDER BY position", (review,))
                kept.append(
                    KeptReview(
                        review,
                        changed,
                        settings_of(json.loads(settings)),
                        log_from([json.loads(e) for (e,) in entries], n_rows),
                    )
                )
            return latest_of(kept)

    def contents(self) -> pd.DataFrame:
        query = (
            "SELECT file, changed, count(*) FROM reviews JOIN entries USING (review) "
            "GROUP BY review ORDER BY changed DESC"
        )
        rows = []
        if self.path.exists():
            with self._database() as database:
                rows = database.execute(query).fetchall()
        return pd.DataFrame(rows, columns=["file", "last change", "log entries"])

    def erase(self) -> None:
        self.path.unlink(missing_ok=True)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise InputError(f"'{self.path}' was written by a newer personfit. Upgrade to use it.")
                if not version:
                    database.executescript(SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"Decisions cannot be kept in '{self.path}' ({error}). Save a project file to keep them."
            ) from error
