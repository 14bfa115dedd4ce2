"""`personfit inspect`."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from personfit.errors import InputError
from personfit.survey.reader import Reading, reading_of
from personfit.survey.scale import Scale
from personfit.survey.settings import shared_or_by_item
from personfit.survey.survey import survey_of
from personfit.wording import counted


def run(file: Path, settings: Path | None, as_json: bool) -> None:
    reading = reading_of(file, settings)
    survey = reading.survey
    if as_json:
        click.echo(json.dumps(described(reading), indent=1))
        return
    lines = [
        (
            f"{survey.table.name}: {counted(len(survey), 'respondent')}, "
            f"{counted(len(survey.items), 'item')} in {counted(len(survey.scales), 'scale')}."
        )
    ]
    lines += [*survey.notes, *(f"QUESTION: {question}" for question in reading.questions)]
    # As UTF-8 whatever the console's encoding, since the output is meant to be saved as settings.toml.
    click.echo(
        ("".join(f"# {' '.join(line.split())}\n" for line in lines) + "\n" + survey.settings.to_toml()).encode(),
        nl=False,
    )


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
        "notes": list(survey.notes),
        "settings": survey.settings.to_dict(),
    }


def _scale(scale: Scale) -> dict[str, Any]:
    offered = [list(map(str, own)) if any(isinstance(c, str) for c in own) else list(own) for own in scale.categories]
    return {
        "items": list(scale.items),
        "categories": shared_or_by_item(dict(zip(scale.items, offered))),
        "counts": {item: counts.tolist() for item, counts in zip(scale.items, scale.counts)},
        "reverse": []
        if scale.reverse is None
        else [item for item, turned in zip(scale.items, scale.reverse) if turned],
    }
