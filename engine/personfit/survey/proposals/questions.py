"""What a file cannot settle, as a plain question with its best answer first; and why a column has its role."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from personfit.survey.settings import Settings, settings_of

OTHER = "other"
UNSCREENED = "rating, not screened"


class Role(NamedTuple):
    role: str  # "item", "time", "check", "id", "design", OTHER or UNSCREENED
    reason: str
    fellows: tuple[str, ...] = ()  # the columns of its block


@dataclass(frozen=True)
class Option:
    label: str
    changes: dict[str, Any]  # shaped like settings.toml; under `scales`, only the keys that change


@dataclass(frozen=True)
class Question:
    """Plain data, so that a project can store it."""

    text: str
    options: tuple[Option, ...]
    blocking: bool = False  # its best answer changes what an answer means, so a person must give it

    @property
    def scales(self) -> tuple[str, ...]:
        """Those that an answer changes."""
        return tuple(self.options[0].changes.get("scales", ()))

    @property
    def keys(self) -> set[str]:
        """The settings that an answer changes, apart from the scales."""
        return set(self.options[0].changes) - {"scales"}

    def applies_to(self, settings: Settings) -> bool:
        """False once all the scales that it is about are gone."""
        return not self.scales or any(name in settings.scales for name in self.scales)

    def answered(self, settings: Settings, choice: int) -> Settings:
        """The settings with the changes of that option."""
        changes = self.options[choice].changes
        checked = settings_of(changes)
        scales = dict(settings.scales)
        for name in scales.keys() & checked.scales.keys():
            stated = {key: getattr(checked.scales[name], key) for key in changes["scales"][name]}
            if "missing" in stated:
                # Only the codes in question change: another answer, or the user, may have settled others.
                lists = [set(option.changes["scales"][name]["missing"]) for option in self.options]
                in_question = set.union(*lists) - set.intersection(*lists)
                others = (code for code in scales[name].missing if code not in in_question)
                stated["missing"] = (*others, *(code for code in stated["missing"] if code in in_question))
            scales[name] = replace(scales[name], **stated)
        return replace(settings, scales=scales, **{key: getattr(checked, key) for key in changes if key != "scales"})

    def __str__(self) -> str:
        """With the setting that settles it."""
        best = self.options[0]
        taken = f"Best answer: {best.label}." if self.blocking else f"Taken as: {best.label}."
        return f"{self.text} {taken} To settle it, state in the settings: {'; '.join(_assignments(best.changes))}"


def _assignments(changes: Mapping[str, Any]) -> Iterator[str]:
    for key, value in changes.items():
        if key != "scales":
            yield f"{key} = {_toml(value)}"
    for name, stated in changes.get("scales", {}).items():
        bare_name = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)
        for key, value in stated.items():
            if value or key not in ("missing", "recoded"):
                yield f"scales.{bare_name}.{key} = {_toml(value)}"


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(member)}" for key, member in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
