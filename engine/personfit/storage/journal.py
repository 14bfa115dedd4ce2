"""Documents on disk as they change, so that a crash loses no work. It holds no respondent's answers."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import click
import pandas as pd
from pydantic import AwareDatetime

from personfit.errors import InputError
from personfit.records import TooNew, dumped, loaded
from personfit.results.decisions import Entry, Log
from personfit.storage.document import Document, StoredSettings
from personfit.storage.migration import EntryV1, document_from_v1

T = TypeVar("T")
VERSION = 2
# The log has a table of its own, so that a moved slider does not write it again.
TABLES = (
    "CREATE TABLE reviews (review TEXT PRIMARY KEY, content TEXT, digest TEXT, file TEXT, changed TEXT, document TEXT)",
    "CREATE TABLE entries (review TEXT, position INTEGER, entry TEXT, PRIMARY KEY (review, position))",
)


def default_path() -> Path:
    """The journal's file: in PERSONFIT_HOME, or else the user's application folder."""
    return Path(os.environ.get("PERSONFIT_HOME") or click.get_app_dir("personfit"), "decisions.sqlite")


@dataclass(frozen=True)
class Review:
    """One line of work on one table. Its log only grows: whatever would shorten it starts another review."""

    key: str
    content: str  # the digest of the file's bytes, which may hold several tables
    digest: str  # that of the table, which may come in several files
    file: str
    changed: datetime
    document: Document


@dataclass(frozen=True)
class Journal:
    path: Path

    def record(self, review: Review, replacing: Sequence[Review] = ()) -> None:
        """Write the review, and delete those that it replaces unless they have changed since."""
        with self._database() as database:
            _write(database, review)
            for old in replacing:
                _delete(database, "review = ? AND changed = ?", old.key, _stamp(old.changed))

    def recall(self, content: str, digest: str) -> list[Review]:
        """The reviews of this file or this table."""
        if not self.path.exists():
            return []
        with self._database() as database:
            found = database.execute("SELECT * FROM reviews WHERE content = ? OR digest = ?", (content, digest))
            return [self._review(database, row) for row in found.fetchall()]

    def contents(self) -> pd.DataFrame:
        """A row for each review, newest first."""
        query = (
            "SELECT file, replace(substr(changed, 1, 16), 'T', ' '), count(entry) FROM reviews "
            "LEFT JOIN entries USING (review) GROUP BY review ORDER BY changed DESC"
        )
        rows = []
        if self.path.exists():
            with self._database() as database:
                rows = [tuple(row) for row in database.execute(query)]
        return pd.DataFrame(rows, columns=["file", "last change (UTC)", "log entries"])

    def erase(self, content: str, digest: str) -> None:
        """The reviews of this file or this table, and no others."""
        with self._database() as database:
            _delete(database, "content = ? OR digest = ?", content, digest)

    def erase_all(self) -> None:
        self.path.unlink(missing_ok=True)

    def _review(self, database: sqlite3.Connection, row: sqlite3.Row) -> Review:
        entries = tuple(self._loaded(Entry, entry) for entry in _entries(database, row["review"]))
        document = replace(self._loaded(Document, row["document"]), log=Log(entries))
        return Review(row["review"], row["content"], row["digest"], row["file"], self._time(row["changed"]), document)

    def _migrate(self, database: sqlite3.Connection) -> None:
        """Version 1 kept a review beside its continuation, which holds all of it."""
        reviews = []
        for row in database.execute("SELECT * FROM reviews").fetchall():
            entries = [self._loaded(EntryV1, entry) for entry in _entries(database, row["review"])]
            document = document_from_v1(self._loaded(StoredSettings, row["settings"]), entries)
            reviews.append(Review(row["review"], "", row["digest"], row["file"], self._time(row["changed"]), document))
        continued = {entry.key for review in reviews for entry in review.document.log.entries[:-1]}
        for statement in ("DROP TABLE reviews", "DROP TABLE entries", *TABLES):
            database.execute(statement)
        for review in reviews:
            if any(last.key not in continued for last in review.document.log.entries[-1:]):
                _write(database, review)

    def _time(self, stamp: str) -> datetime:
        return self._loaded(AwareDatetime, f'"{stamp}"')

    def _loaded(self, record: type[T], stored: str) -> T:
        return loaded(record, stored, str(self.path), "store of decisions")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction, so that a crash during a write or a migration leaves what was there."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                database.row_factory = sqlite3.Row
                database.execute("PRAGMA secure_delete = ON")
                database.execute("BEGIN IMMEDIATE")
                self._bring_up_to_date(database)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"Your work cannot be kept in '{self.path}' ({error}). Save a project file to keep it."
            ) from error

    def _bring_up_to_date(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == VERSION:
            return
        if version > VERSION:
            raise TooNew(str(self.path))
        if version == 1:
            self._migrate(database)
        else:
            for statement in TABLES:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {VERSION}")


def _write(database: sqlite3.Connection, review: Review) -> None:
    document = dumped(replace(review.document, log=Log()))
    row = review.key, review.content, review.digest, review.file, _stamp(review.changed), document
    database.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?, ?)", row)
    (known,) = database.execute("SELECT count(*) FROM entries WHERE review = ?", (review.key,)).fetchone()
    new = enumerate(review.document.log.entries[known:], known)
    database.executemany("INSERT INTO entries VALUES (?, ?, ?)", [(review.key, at, dumped(entry)) for at, entry in new])


def _delete(database: sqlite3.Connection, condition: str, *values: str) -> None:
    database.execute(f"DELETE FROM entries WHERE review IN (SELECT review FROM reviews WHERE {condition})", values)
    database.execute(f"DELETE FROM reviews WHERE {condition}", values)


def _entries(database: sqlite3.Connection, review: str) -> list[str]:
    found = database.execute("SELECT entry FROM entries WHERE review = ? ORDER BY position", (review,))
    return [row["entry"] for row in found]


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")
