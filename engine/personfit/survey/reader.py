"""`pf.read`: a file and its settings become a Survey."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from personfit.errors import InputError
from personfit.survey.codebook import described, with_codebook
from personfit.survey.files.batches import Batch
from personfit.survey.files.formats import load_batches
from personfit.survey.files.limits import check_size
from personfit.survey.files.long import widened
from personfit.survey.proposals.propose import propose
from personfit.survey.proposals.questions import Question, Role
from personfit.survey.proposals.scales import recoding_questions
from personfit.survey.settings import Settings, parse_settings, settings_of
from personfit.survey.survey import Survey, survey_of
from personfit.survey.table import Table, table_of

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | list[Any] | tuple[Any, ...]
StatedSettings: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Settings | None


class OpenQuestion(UserWarning):
    """The file left something open, and its best answer was taken."""


@dataclass(frozen=True)
class Reading:
    survey: Survey
    questions: tuple[Question, ...]
    passed_over: Mapping[str, Role] = field(default_factory=dict)  # why the proposal gave columns no part

    def agreed(self) -> Survey:
        """The survey; an error if a question must be answered first."""
        if blocking := [str(question) for question in self.questions if question.blocking]:
            raise InputError("\n".join(blocking))
        return self.survey

    def settled(self) -> Survey:
        """As `agreed`, with the other questions among its notes."""
        return replace(self.agreed(), notes=(*self.survey.notes, *map(str, self.questions)))


def read(source: Source, settings: StatedSettings = None) -> Survey:
    """Read a survey from a file, a DataFrame, or a list of files that are its batches.

    settings: the path of a `settings.toml`, or its contents as a dict. Whatever they leave open is
    proposed from the file; `survey.settings` holds the result. A guess that the file cannot confirm
    raises an `OpenQuestion` warning that names the setting which settles it. One that would change
    what an answer means raises an `InputError` with that setting instead.
    """
    reading = reading_of(source, settings)
    survey = reading.settled()
    for question in reading.questions:
        warnings.warn(str(question), OpenQuestion, stacklevel=2)
    return survey


def reading_of(source: Source, settings: StatedSettings = None) -> Reading:
    """As `read`, but with the open questions beside the survey instead of raised."""
    stated = stated_settings(settings)
    return interpret(table_from(source, stated), stated)


def table_from(source: Source, stated: Settings) -> Table:
    """The table of a DataFrame, a file, or a list of batches."""
    if isinstance(source, pd.DataFrame):
        return widened(replace(table_of(source, "data frame"), source_index=source.index), stated)
    paths: list[Any] = list(source) if isinstance(source, list | tuple) and source else [source]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError(f"A survey is read from a file's path or a DataFrame, not from {type(source).__name__}.")
    return load_batches([Batch(Path(path).name, file_bytes(path)) for path in paths], stated)


def interpret(table: Table, stated: Settings) -> Reading:
    """The table's survey and open questions, with whatever the settings leave open proposed."""
    table = described(table, stated)
    proposal = propose(table, stated)
    if not proposal.settings.scales:
        cause = f" {proposal.notes[0]}" if proposal.notes else ""
        raise InputError(
            f"No rating scale was found in '{table.name}': that takes at least two columns with the same few answers, "
            f"which vary.{cause} Name the items under [scales] in the settings, or, if the file has a row for "
            "each answer, its three columns under `long`."
        )
    survey = survey_of(table, proposal.settings)
    survey = replace(survey, notes=(*survey.notes, *proposal.notes))
    return Reading(survey, (*proposal.questions, *recoding_questions(survey)), proposal.passed_over)


def stated_settings(settings: StatedSettings) -> Settings:
    """A codebook's path is taken from the folder of the settings."""
    folder = Path()
    if isinstance(settings, str | PathLike):
        folder = Path(settings).parent
        settings = parse_settings(file_bytes(settings))
    stated = settings if isinstance(settings, Settings) else settings_of(settings or {})
    return (
        with_codebook(stated, file_bytes(folder / stated.codebook), Path(stated.codebook).name)
        if stated.codebook
        else stated
    )


def file_bytes(path: str | PathLike[str]) -> bytes:
    """The file's content, or an InputError if it is too large or cannot be opened."""
    try:
        check_size(Path(path).name, n_bytes=Path(path).stat().st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open '{path}': {error.strerror}.") from error
