"""The calibration file's schema, and its migration from version 1."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from personfit.model.responses import Questionnaire
from personfit.records import Damaged, TooNew, loaded
from personfit.screening.drift import Baseline
from personfit.survey.settings import Settings, settings_of
from personfit.verdict.survey_model import SurveyModel
from personfit.verdict.version_1 import SurveyModelV1

VERSION = 2
KIND = "calibration"


@dataclass(frozen=True)
class Heading:
    format: Literal["personfit calibration"]
    version: PositiveInt


@dataclass(frozen=True)
class Record(Heading):
    settings: dict[str, Any]
    models: Annotated[dict[str, SurveyModel], Field(min_length=1)]
    baseline: Baseline


@dataclass(frozen=True)
class RecordV1(Heading):
    settings: dict[str, Any]
    models: Annotated[dict[str, SurveyModelV1], Field(min_length=1)]
    baseline: Baseline


def stored_parts(content: bytes, name: str) -> tuple[Settings, dict[str, SurveyModel], Baseline]:
    """What a calibration file of any version holds, in today's form."""
    version = loaded(Heading, content, name, KIND).version
    if version > VERSION:
        raise TooNew(name)
    record: Record | RecordV1 = (
        loaded(Record, content, name, KIND) if version == VERSION else loaded(RecordV1, content, name, KIND)
    )
    settings = replace(settings_of(record.settings), codebook=None).without_checks_in_scales()
    items = [item for scale in settings.scales.values() for item in scale.items]
    models = {}
    for group, stored in record.models.items():
        model = (
            stored.migrated(_questionnaire(settings, stored), items) if isinstance(stored, SurveyModelV1) else stored
        )
        if not (
            model and model.is_consistent() and len(model.questionnaire) == len(items) and record.baseline.suits(items)
        ):
            raise Damaged(name, KIND, f"models.{group}".rstrip("."))
        models[group] = model
    return settings, models, record.baseline


def _questionnaire(settings: Settings, stored: SurveyModelV1) -> Questionnaire:
    """Version 1 kept no order of the items, so the scales are taken to follow one another."""
    sizes = [len(scale.items) for scale in settings.scales.values()]
    options = np.repeat([scale.options or 0 for scale in settings.scales.values()], np.array(sizes, int))
    return replace(Questionnaire.of_ratings(stored.parameters.items.n_categories, sizes), options=options)
