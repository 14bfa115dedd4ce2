"""The field of each setting, so that a message which names a setting's key can point to it."""

import re
from dataclasses import fields
from typing import NamedTuple

from personfit.survey.settings import ROLES, ScaleSettings, Settings


class Field(NamedTuple):
    label: str
    view: str  # of the Data page


AS_TEXT = Field("All settings as text", "Settings")  # for the keys without a field of their own
FIELDS = {
    "scales": Field("Items", "Scales"),
    "categories": Field("Answers, from low to high", "Scales"),
    "missing": Field("Codes or words that mean no answer", "Scales"),
    "reverse": Field("Reverse-worded items", "Scales"),
    "bins": Field("Bins, for 0-100 sliders", "Scales"),
    "key": Field("Right answers, for a test", "Scales"),
    "options": Field("Options a question, for a scored test", "Scales"),
    **{role: Field(role, "Columns") for role in ROLES},
    "times": Field("time", "Columns"),
    "checks": Field("Attention checks", "Columns"),
    "exclude": Field("Do not assess rows by these columns", "Columns"),
    "sheet": Field("Sheet", "Settings"),
    "header_rows": Field("Header rows", "Settings"),
    "encoding": Field("Encoding", "Settings"),
    "long": Field("With a row for each answer: id, item, response", "Settings"),
}
KEYS = {key.name for record in (Settings, ScaleSettings) for key in fields(record)}
# A complaint about the settings' own text, such as "`bins` in the settings must be", keeps its key.
_NAMED = re.compile(
    r"`(?P<key>\w+)(?: = (?P<value>[^`]+))?`(?! in the settings must| is missing)|\[(?P<table>scales)\]"
)


def label_of(key: str) -> str:
    """What the page calls the field of this setting."""
    return FIELDS[key].label


def keys_in(message: str) -> set[str]:
    """The settings that a message names."""
    return {match["key"] or match["table"] for match in _NAMED.finditer(message)} & KEYS


def pointed(message: str) -> str:
    """The message with each setting called as the Data page calls it, and where to find it."""
    return _NAMED.sub(_in_words, message).replace(") in the settings", ")")


def _in_words(match: re.Match[str]) -> str:
    key = match["key"] or match["table"]
    if key not in KEYS:
        return match[0]
    value = f" = {match['value']}" if match["value"] else ""
    if key in FIELDS:
        return f"“{FIELDS[key].label}”{value} (Data › {FIELDS[key].view})"
    return f"“{key}”{value} (Data › {AS_TEXT.view} › {AS_TEXT.label})"
