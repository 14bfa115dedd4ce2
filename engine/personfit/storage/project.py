"""The project file: a zip archive of the data file as it came, and one JSON record of all else."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from personfit.errors import InputError
from personfit.screening.calibration import apply
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import Screening
from personfit.screening.storage import convergence_from, damaged, model_from, parameters_from, plain_data
from personfit.screening.survey_fit import stored_fit
from personfit.storage.document import Document
from personfit.storage.migration import ProjectV1
from personfit.storage.schema import Damaged, TooNew, dumped, loaded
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
    fit: dict[str, Any]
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
        fit=_stored_fit(result),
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


def _record(stored: bytes, name: str) -> Record:
    heading = loaded(Heading, stored, name, "project")
    if heading.version > VERSION:
        raise TooNew(name)
    if heading.version == VERSION:
        return loaded(Record, stored, name, "project")
    old = loaded(ProjectV1, stored, name, "project")
    return Record(heading.format, 1, "0.1.0", old.name, old.document, {"models": old.models, "scales": old.scales}, "")


def _stored_fit(result: Screening) -> dict[str, Any]:
    # Respondents judged by a calibration may be too few for fits of their own.
    fits = result.scales if result.is_own_fit else {}
    scales = {
        name: {"grm": fit.grm.parameters, "mixture": fit.mixture.parameters, "convergence": fit.convergence}
        for name, fit in fits.items()
    }
    return plain_data({"models": result.whole.models if result.whole else {}, "scales": scales})


def _restored_fit(survey: Survey, document: Document, stored: dict[str, Any], name: str) -> Screening:
    with damaged(name, "project"):
        scales = {
            scale: (parameters_from(fit["grm"]), parameters_from(fit["mixture"]), convergence_from(fit["convergence"]))
            for scale, fit in stored["scales"].items()
        }
        if any(
            model.items.n_categories.tolist() != survey.scales[scale].n_categories.tolist()
            for scale, fit in scales.items()
            for model in fit[:2]
        ):
            raise ValueError("the stored parameters do not fit the scales")
        models = {group: model_from(model) for group, model in stored["models"].items()}
        if document.calibration and models:
            return apply(document.calibration, survey, document.zone)
        fits = ScaleFits(survey, document.choices.starts, stored=scales)
        return Screening(survey, fits, stored_fit(survey, models) if models else None, document.zone)
