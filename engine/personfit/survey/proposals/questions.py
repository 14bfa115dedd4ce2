"""What a file cannot settle, as a plain question with its best answer first."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from personfit.survey.settings import Settings


@dataclass(frozen=True)
class Option:
    label: str
    changes: Mapping[str, Any]  # to the question's scale, or to the settings if it has none


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[Option, ...]
    scale: str | None = None
    blocking: bool = False  # too likely an error in the file to go on without a person's answer

    @property
    def keys(self) -> set[str]:
        """The settings that an answer changes."""
        return set(self.options[0].changes)

    def answered(self, settings: Settings, choice: int) -> Settings:
        changes = self.options[choice].changes
        if self.scale is None:
            return replace(settings, **changes)
        return replace(
            settings, scales={**settings.scales, self.scale: replace(settings.scales[self.scale], **changes)}
        )

    def __str__(self) -> str:
        """With the setting that settles it."""
        best = self.options[0]
        stated = "; ".join(
            f"{key} = {_toml(value)}" for key, value in best.changes.items() if value or key != "missing"
        )
        where = "" if self.scale is None else " for that scale"
        taken = "" if self.blocking else f" Taken as: {best.label}."
        return f"{self.text}{taken} To settle it, state{where} in the settings: {stated}"


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(own)}" for key, own in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
