"""`personfit inspect`."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from personfit.errors import InputError
from personfit.survey.proposals.columns import roles_of
from personfit.survey.proposals.questions import UNSCREENED, Role
from personfit.survey.reader import Reading, reading_of
from personfit.survey.scale import Scale
from personfit.survey.settings import shared_or_by_item
from personfit.survey.survey import survey_of
from personfit.wording import counted

TO_BE_ANSWERED = " (`screen` stops here, unless it is given the settings below)"
LONGEST_NAME = 24
CONTROLS = re.compile(r"[\x00-\x1f\x7f]")  # which a comment in TOML cannot hold


def run(file: Path, settings: Path | None, as_json: bool) -> None:
    reading = reading_of(file, settings)
    survey = reading.survey
    if as_json:
        click.echo(json.dumps(described(reading), indent=1))
        return
    counts = f"{counted(len(survey.items), 'item')} in {counted(len(survey.scales), 'scale')}"
    lines = [f"{survey.table.name}: {counted(len(survey), 'respondent')}, {counts}.", *survey.notes]
    lines += [f"QUESTION{TO_BE_ANSWERED * question.blocking}: {question}" for question in reading.questions]
    lines = [*(" ".join(line.split()) for line in lines), "", *_column_lines(_roles(reading))]
    comments = "".join(f"# {CONTROLS.sub(' ', line)}".rstrip() + "\n" for line in lines)
    # As UTF-8 whatever the console's encoding, since the output is meant to be saved as settings.toml.
    click.echo(f"{comments}\n{survey.settings.to_toml()}".encode(), nl=False)


def _roles(reading: Reading) -> dict[str, Role]:
    return roles_of(reading.survey.table, reading.survey.settings, reading.passed_over)


def _column_lines(roles: dict[str, Role]) -> list[str]:
    """A table in which adjacent columns of one role and reason share a line."""
    rows = [("columns", "role", "reason")]
    for (role, reason), same in groupby(roles, lambda name: (roles[name].role, roles[name].reason)):
        names = [name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…" for name in same]
        rows.append(
            (", ".join(names) if len(names) < 3 else f"{names[0]} … {names[-1]} ({len(names):,})", role, reason)
        )
    width = max(len(names) for names, _, _ in rows)
    return [f"{names:{width}}  {role:{len(UNSCREENED)}}  {reason}" for names, role, reason in rows]


def described(reading: Reading) -> dict[str, Any]:
    """The counts are the file's: they include rows that will not be assessed, where those can be read."""
    survey = whole = reading.survey
    with suppress(InputError):
        whole = (
            survey_of(survey.table, replace(survey.settings, exclude={}, weight=None))
            if survey.settings.exclude
            else survey
        )
    return {
        "respondents": len(survey),
        "scales": {name: _scale(scale) for name, scale in whole.scales.items()},
        "excluded": int((survey.excluded != "").sum()),
        "questions": [str(question) for question in reading.questions],
        "must_be_answered": [str(question) for question in reading.questions if question.blocking],
        "columns": [{"name": name, "role": role.role, "reason": role.reason} for name, role in _roles(reading).items()],
        "notes": list(survey.notes),
        "settings": survey.settings.to_dict(),
    }


def _scale(scale: Scale) -> dict[str, Any]:
    offered = [
        list(map(str, order)) if any(isinstance(c, str) for c in order) else list(order) for order in scale.categories
    ]
    return {
        "items": list(scale.items),
        "categories": shared_or_by_item(dict(zip(scale.items, offered))),
        "counts": {item: counts.tolist() for item, counts in zip(scale.items, scale.counts)},
        "reverse": []
        if scale.reverse is None
        else [item for item, turned in zip(scale.items, scale.reverse) if turned],
    }
