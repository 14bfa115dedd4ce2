"""Calibrate once, judge later: a saved whole-survey model, applied to new respondents with no refit."""

import hashlib
import warnings
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from personfit.caching import computed
from personfit.errors import InputError, did_you_mean, listed
from personfit.model.evidence.checks import Checks
from personfit.records import dumped
from personfit.saving import write_together
from personfit.screening.drift import Baseline, baseline_of, unit_question
from personfit.screening.live_answers import LiveAnswers
from personfit.screening.rules import check_plan
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import Screening
from personfit.screening.stored_calibration import VERSION, Record, stored_parts
from personfit.screening.survey_judge import SurveyJudge, stored_judge
from personfit.survey.files.long import widened
from personfit.survey.proposals.exclusions import exclusions
from personfit.survey.proposals.propose import has_any_answer
from personfit.survey.reader import (
    OpenQuestion,
    Reading,
    Source,
    StatedSettings,
    file_bytes,
    interpret,
    stated_settings,
    table_from,
)
from personfit.survey.scale import Scale
from personfit.survey.settings import AFTER_THE_FIT, ROLES, ScaleSettings, Settings, shared_or_by_item
from personfit.survey.survey import Survey
from personfit.survey.table import Table
from personfit.verdict.survey_model import SurveyModel
from personfit.verdict.verdicts import DEFAULT_ZONE, GrayZone


@dataclass(frozen=True)
class Calibration:
    """Settings and parameters. It holds no respondent's data."""

    settings: Settings
    models: dict[str, SurveyModel]  # one under "", or one for each group
    baseline: Baseline

    def to_json(self) -> str:
        return dumped(Record("personfit calibration", VERSION, self.settings.to_dict(), self.models, self.baseline), 1)

    @computed
    def live_answers(self) -> LiveAnswers:
        return LiveAnswers(self.settings)

    @computed
    def digest(self) -> str:
        return hashlib.blake2b(self.to_json().encode()).hexdigest()

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        write_together({Path(path): self.to_json().encode()}, overwrite)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Calibration":
        return cls.from_json(file_bytes(path), Path(path).name)

    @classmethod
    def from_json(cls, content: bytes, name: str) -> "Calibration":
        return cls(*stored_parts(content, name))


def as_calibration(calibration: Calibration | str | PathLike[str]) -> Calibration:
    """The calibration itself, or the one saved at this path."""
    return calibration if isinstance(calibration, Calibration) else Calibration.load(calibration)


def calibration_of(result: Screening) -> Calibration:
    """The settings and the whole-survey model of a screening, to judge other respondents by."""
    if not isinstance(result.judge, SurveyJudge):
        raise InputError("A calibration stores the whole-survey model. Screen with that model first.")
    survey = result.survey
    stated = survey.settings.without_ids(survey.listed_ids).without_checks_in_scales()
    settings = replace(
        stated.laid_out_as(Settings(long=stated.long)),
        scales={name: _as_read(stated.scales[name], scale) for name, scale in survey.scales.items()},
        texts={item: text for item, text in stated.texts.items() if item in survey.items},
        labels={item: labels for item, labels in stated.labels.items() if item in survey.items},
    )
    return Calibration(settings, dict(result.judge.models), result.baseline or baseline_of(result.judge))


def score(
    source: Source | Survey,
    calibration: Calibration | str | PathLike[str],
    settings: StatedSettings = None,
    *,
    gray_zone: tuple[float, float] = DEFAULT_ZONE,
    checks: bool = True,
) -> Screening:
    """Judge the respondents of a file or DataFrame by a calibration, or by the path of a saved one.

    Columns are matched by name. The scales and times are the calibration's, whatever `settings` say.
    A verdict depends on that person alone; `checks=False` leaves their attention checks out of it.
    `notes` says if the new respondents no longer fit the calibration.
    """
    calibration = as_calibration(calibration)
    stated = source.settings if isinstance(source, Survey) else stated_settings(settings)
    table = source.table if isinstance(source, Survey) else table_from(source, stated)
    if calibration.settings.long and set(calibration.settings.long) <= set(table.columns):
        table = widened(table, calibration.settings)
    survey = survey_for(calibration, table, stated)
    check_plan(survey.settings.plan_in_force, survey)
    if not checks:
        models = {group: model.without_source(Checks.name) for group, model in calibration.models.items()}
        calibration = replace(calibration, models=models)
    result = apply(calibration, survey, GrayZone(*gray_zone), stated.units)
    for note in result.survey.notes[len(survey.notes) :]:
        warnings.warn(note, OpenQuestion, stacklevel=2)
    return result


def survey_for(calibration: Calibration, table: Table, stated: Settings) -> Survey:
    """The table read by the calibration's settings. Only the items must be there."""
    settings = calibration.settings
    present = table.columns
    items = [item for scale in settings.scales.values() for item in scale.items]
    if not len(table):
        raise InputError(f"'{table.name}' has no rows. It needs a row for each respondent.")
    if absent := [item for item in items if item not in present]:
        hint = did_you_mean(absent[0], set(present) - set(items))
        raise InputError(f"'{table.name}' lacks the calibration's {listed(absent)}.{hint} Rename or add the columns.")
    roles = {role: column for role in ROLES if (column := getattr(stated, role)) is not None}
    new_checks = {name: passing for name, passing in stated.checks.items() if name not in items}
    settings = replace(settings.laid_out_as(stated), checks={**settings.checks, **new_checks}, **roles)
    named = {role: name for role in ROLES if role not in roles and (name := getattr(settings, role))}
    used = (*named.values(), *settings.timers, *settings.checks, *settings.positions.values())
    lacking = [name for name in used if name not in present or not present[name].counts]
    lacking += [end for end, start in settings.since.items() if start not in present and end not in lacking]
    unset: dict[str, Any] = {role: None for role, name in named.items() if name in lacking}
    marks = exclusions(table, has_any_answer(table, settings))[0] if stated.leaves_open("exclude") else stated.exclude
    settings = replace(
        settings,
        missing=tuple(dict.fromkeys((*settings.missing, *stated.missing))),
        times=tuple(name for name in settings.times if name not in lacking),
        pages={
            timer: tuple(item for item in covered if item in present)
            for timer, covered in settings.pages.items()
            if timer not in lacking
        },
        positions={item: name for item, name in settings.positions.items() if item in present and name not in lacking},
        checks={name: passing for name, passing in settings.checks.items() if name not in lacking},
        exclude={**{name: values for name, values in settings.exclude.items() if name in present}, **marks},
        units={**settings.units, **stated.units},
        **unset,
        **_after_the_fit(settings, stated),
    )
    spellings = {typo: meant for scale in stated.scales.values() for typo, meant in scale.spellings.items()}
    scales = {
        name: replace(scale, spellings={**scale.spellings, **spellings}) for name, scale in settings.scales.items()
    }
    survey = interpret(table, replace(settings, scales=scales)).agreed()
    note = f"The calibration used {listed(lacking)}, which this file lacks. Its respondents were judged without."
    return replace(survey, notes=(*survey.notes, note)) if lacking else survey


def settings_with_batch(calibration: Calibration, table: Table, stated: Settings, n_earlier: int) -> Settings:
    """For a table that has grown by a batch: the calibration's categories, and the marks that only the batch has."""
    proposed = survey_for(calibration, table, replace(stated, exclude={}, declined=())).settings
    exclude = dict(stated.exclude)
    for name, marks in proposed.exclude.items():
        known = exclude.get(name, ())
        new = [mark for mark in marks if mark not in known and not table.columns[name].holds([mark])[:n_earlier].any()]
        exclude |= {name: (*known, *new)} if new else {}
    return replace(stated, scales=proposed.scales, exclude=exclude)


def _after_the_fit(calibrated: Settings, stated: Settings) -> dict[str, Any]:
    """What to do with the results is for the new wave's settings to say. Only an unstated plan carries over."""
    keys = {key.name: getattr(stated, key.name) for key in fields(Settings) if key.metadata == AFTER_THE_FIT}
    states_a_plan = stated.plan or stated.registered
    return keys if states_a_plan else keys | {"plan": calibrated.plan, "registered": calibrated.registered}


def apply(
    calibration: Calibration, survey: Survey, zone: GrayZone, known_units: Collection[str] | None = None
) -> Screening:
    """The survey judged by the calibration. `known_units` are the timers whose unit the user has stated."""
    judge = stored_judge(survey, calibration.models, is_own_fit=False)
    question = unit_question(judge, survey.settings.units if known_units is None else known_units)
    if question:
        survey = Reading(survey, (question,)).settled()
    return Screening(survey, ScaleFits(survey), judge, zone, calibration.baseline)


def _as_read(stated: ScaleSettings, scale: Scale) -> ScaleSettings:
    """With the categories spelled out, since a new wave may be too small to show them."""
    categories = shared_or_by_item(dict(zip(scale.items, scale.categories)))
    return replace(
        stated, categories=stated.categories if stated.bins or stated.key else categories, options=scale.options
    )
