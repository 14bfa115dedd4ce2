"""Version 1 of projects and crash copies, and the one way from it to a document."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AwareDatetime, Field, NonNegativeInt

from personfit.results.decisions import UNDO, Action, Entry, Log
from personfit.screening.stored_fit import PairV1, StoredFitV1
from personfit.storage.document import Choices, Document, StoredSettings
from personfit.survey.settings import Settings
from personfit.verdict.verdicts import GrayZone
from personfit.verdict.version_1 import SurveyModelV1


@dataclass(frozen=True)
class EntryV1:
    time: AwareDatetime
    action: Action
    rows: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    ids: tuple[str, ...]
    verdicts: tuple[str, ...]
    posteriors: tuple[float | None, ...]
    scales: tuple[str, ...]
    items: tuple[str, ...]
    note: str


@dataclass(frozen=True)
class ProjectV1:
    name: str
    settings: StoredSettings
    choices: Choices
    zone: GrayZone
    models: dict[str, SurveyModelV1]
    scales: dict[str, PairV1]
    calibration: dict[str, Any] | None
    decisions: tuple[EntryV1, ...]

    release = "0.1.0"
    verdicts = ""  # it kept none

    @property
    def fit(self) -> StoredFitV1:
        return StoredFitV1(self.models, self.scales)

    @property
    def document(self) -> Document:
        return replace(
            document_from_v1(self.settings, self.decisions),
            choices=self.choices,
            zone=self.zone,
            calibration_json=json.dumps(self.calibration) if self.calibration else "",
        )


def document_from_v1(settings: Settings, stored: Sequence[EntryV1]) -> Document:
    """In version 1 an act replaced all that was said of a respondent, and an undo took back the last one standing.

    An act's key comes from the acts up to it, so a project and a crash copy agree on those that they share.
    """
    history = hashlib.blake2b(digest_size=8)
    entries: list[Entry] = []
    standing: list[str] = []
    for old in stored:
        history.update(repr((old.time.isoformat(), old.action, old.rows, old.items, old.note)).encode())
        key = history.hexdigest()
        takes_back = standing.pop() if old.action == UNDO and standing else ""
        if old.action != UNDO:
            standing.append(key)
        entries.append(Entry(key, **vars(old), adds=False, takes_back=takes_back))
    return Document(settings, known_scales=settings.scales, log=Log(tuple(entries)))
