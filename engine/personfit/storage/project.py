"""The project file: a zip archive of the data file as it came, and one JSON record of all else."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from personfit.errors import InputError
from personfit.records import Damaged, TooNew, dumped, loaded
from personfit.screening.calibration import apply
from personfit.screening.screen import Screening
from personfit.screening.stored_fit import StoredFit, StoredFitV1
from personfit.storage.document import Document
from personfit.storage.migration import ProjectV1
from personfit.survey.files.formats import load_table
from personfit.survey.files.limits import check_size
from personfit.survey.reader import interpret
from personfit.survey.survey import Survey
from personfit.survey.table import Table
from personfit.verdict.verdicts import VERDICTS

VERSION = 2
SUFFIX = ".personfit"
RECORD = "project.json"
DATA = "data"
# What `zipfile` raises for a broken archive, a missing member, and a scrambled method, name or encryption flag.
BROKEN_ARCHIVE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError


@dataclass(frozen=True)
class Heading:
    format: Literal["personfit project"]
    version: PositiveInt


@dataclass(frozen=True)
class Record(Heading):
    release: str  # of personfit
    name: str  # of the data file
    document: Document
    fit: StoredFit
    verdicts: Annotated[str, Field(pattern=f"^[0-{len(VERDICTS) - 1}]*$")]  # a digit a row: its place in VERDICTS


@dataclass(frozen=True)
class Project:
    """A project that was opened."""

    content: bytes = field(repr=False)  # of the data file
    table: Table = field(repr=False)  # before the settings label it
    document: Document
    result: Screening = field(repr=False)
    release: str
    saved_verdicts: str = field(repr=False)  # empty in version 1

    def changed_verdicts(self) -> pd.DataFrame:
        """By position, whoever has another verdict now than when the project was saved: `id`, `saved` and `now`."""
        saved = np.frombuffer(self.saved_verdicts.encode(), np.uint8) - ord("0")
        now = self.result.verdicts(self.document.zone)[: len(saved)]
        rows = np.flatnonzero(saved != now)
        names = np.array(VERDICTS)
        return pd.DataFrame(
            {"id": self.result.survey.ids[rows], "saved": names[saved[rows]], "now": names[now[rows]]}, rows
        )


def project_bytes(content: bytes, document: Document, result: Screening) -> bytes:
    """The project file of a data file's `content`, the work on it, and the result that the two give."""
    record = Record(
        format="personfit project",
        version=VERSION,
        release=version("personfit"),
        name=result.survey.table.name,
        document=document,
        fit=StoredFit.of(result),
        verdicts=(result.verdicts(document.zone) + ord("0")).astype(np.uint8).tobytes().decode(),
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(RECORD, dumped(record, indent=1))
        archive.writestr(DATA, content)
    return file.getvalue()


def open_project(content: bytes, name: str) -> Project:
    """The project with its stored parameters, so nothing is refitted."""
    stored, data = _unpacked(content, name)
    record = _record(stored, name)
    document = record.document
    table = load_table(data, record.name, document.settings)
    if not document.log.fits(len(table)) or len(record.verdicts) not in (0, len(table)):
        raise Damaged(name, "project")
    result = _restored_fit(interpret(table, document.settings).survey, document, record.fit, name)
    return Project(data, table, document, result, record.release, record.verdicts)


def _unpacked(content: bytes, name: str) -> tuple[bytes, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(name, n_bytes=sum(member.file_size for member in archive.infolist()))
            return archive.read(RECORD), archive.read(DATA)
    except InputError:
        raise
    except BROKEN_ARCHIVE as error:
        raise Damaged(name, "project") from error


def _record(stored: bytes, name: str) -> Record | ProjectV1:
    heading = loaded(Heading, stored, name, "project")
    if heading.version > VERSION:
        raise TooNew(name)
    if heading.version == VERSION:
        return loaded(Record, stored, name, "project")
    return loaded(ProjectV1, stored, name, "project")


def _restored_fit(survey: Survey, document: Document, stored: StoredFit | StoredFitV1, name: str) -> Screening:
    if document.calibration and stored.models:
        return apply(document.calibration, survey, document.zone)
    fit = stored.migrated(survey) if isinstance(stored, StoredFitV1) else stored
    if fit is None or not fit.suits(survey):
        raise Damaged(name, "project", "fit")
    return fit.screening(survey, document.choices.starts, document.zone)
