"""Two documents of one table: how they differ, in words, and the two joined."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from personfit.screening.screen import MODEL_NAMES
from personfit.storage.document import Choices, Document
from personfit.survey.settings import Settings
from personfit.wording import counted

SETTINGS_WORDS = {
    "scales": "the scales",
    "plan": "the exclusion plan",
    "analyses": "the analyses",
    **dict.fromkeys(["texts", "labels"], "the wording"),
    **dict.fromkeys(Settings().layout, "the file's layout"),
}
OTHER_SETTINGS = "the columns' roles"
_ABSENT = object()


def differences(document: Document, other: Document) -> list[str]:
    """The parts in which the document differs from the other, as they are in the document."""
    decisions = document.log.by_row
    n_decided = sum(decision != other.log.by_row.get(row) for row, decision in decisions.items())
    changed_keys = [
        key.name
        for key in fields(Settings)
        if key.compare and getattr(document.settings, key.name) != getattr(other.settings, key.name)
    ]
    choices = document.choices
    parts = {
        f"decisions on {counted(n_decided, 'respondent')}": n_decided > 0,
        "the undoing of decisions": not other.log.by_row.keys() <= decisions.keys(),
        **{SETTINGS_WORDS.get(key, OTHER_SETTINGS): True for key in changed_keys},
        f"the {MODEL_NAMES[choices.model]}": choices.model != other.choices.model,
        "the model's options": replace(choices, model=other.choices.model) != other.choices,
        "a saved calibration" if document.calibration_json else "a fit to this file": (
            document.calibration_json != other.calibration_json
        ),
        f"the gray zone {document.zone.low:.4g} to {document.zone.high:.4g}": document.zone != other.zone,
        "the indices' cut-offs": document.cutoffs != other.cutoffs,
    }
    return [words for words, differs in parts.items() if differs]


def joined(opened: Document, now: Document, earlier: Document) -> Document:
    """The earlier work, with whatever has changed since the file was opened laid over it. Both logs count."""
    both: Document = _joined(opened, now, earlier)
    calibrated = now if both.calibration_json == now.calibration_json else earlier
    # A calibration holds only for the scales that it was loaded with.
    return replace(both, settings=calibrated.settings, log=earlier.log.joined(now.log)).with_settings(both.settings)


def _joined(opened: Any, now: Any, earlier: Any) -> Any:
    if now == opened:
        return earlier
    if earlier == opened:
        return now
    versions = opened, now, earlier
    if isinstance(now, Document | Settings | Choices):
        return replace(now, **{key.name: _joined(*(getattr(v, key.name) for v in versions)) for key in fields(now)})
    if all(isinstance(version, Mapping) for version in versions):
        members = {key: _joined(*(v.get(key, _ABSENT) for v in versions)) for key in {**earlier, **now}}
        return {key: member for key, member in members.items() if member is not _ABSENT}
    return now
