"""Calibrate once, judge later: a saved whole-survey model, applied to new respondents with no refit."""

import hashlib
import json
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from personfit.caching import computed
from personfit.errors import InputError, did_you_mean, listed
from personfit.saving import write_together
from personfit.screening.drift import Baseline, baseline_of, has_another_pace
from personfit.screening.rules import check_plan
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import Screening
from personfit.screening.storage import damaged, model_from, plain_data, versioned
from personfit.screening.survey_fit import stored_fit
from personfit.survey.files.long import widened
from personfit.survey.proposals.exclusions import exclusions
from personfit.survey.proposals.propose import has_any_answer
from personfit.survey.reader import Source, StatedSettings, file_bytes, interpret, stated_settings, table_from
from personfit.survey.settings import AFTER_THE_FIT, ROLES, ScaleSettings, Settings, settings_of, shared_or_by_item
from personfit.survey.survey import Survey
from personfit.survey.table import Table
from personfit.verdict.survey_model import SurveyModel
from personfit.verdict.verdicts import DEFAULT_ZONE, GrayZone

FORMAT, VERSION = "personfit calibration", 1


@dataclass(frozen=True)
class Calibration:
    """Settings and parameters. It holds no respondent's data."""

    settings: Settings
    models: dict[str, SurveyModel]  # one under "", or one for each group
    baseline: Baseline

    def to_json(self) -> str:
        content = {"settings": self.settings.to_dict(), "models": self.models, "baseline": self.baseline}
        return json.dumps({"format": FORMAT, "version": VERSION, **plain_data(content)}, indent=1, allow_nan=False)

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
        with damaged(name, "calibration"):
            stored = versioned(json.loads(content), FORMAT, VERSION, name)
            settings, summary = replace(settings_of(stored["settings"]), codebook=None), stored["baseline"]
            models = {str(group): model_from(model) for group, model in stored["models"].items()}
            mean, spread = map(float, summary["fit"])
            shape = next(iter(models.values())).parameters.items.slopes.shape
            means, spreads = (np.array(summary[key], float).reshape(shape) for key in ("item_means", "item_sds"))
            return cls(settings, models, Baseline(int(summary["n"]), (mean, spread), means, spreads))


def loaded(calibration: Calibration | str | PathLike[str]) -> Calibration:
    return calibration if isinstance(calibration, Calibration) else Calibration.load(calibration)


def calibration_of(result: Screening) -> Calibration:
    if not result.whole:
        raise InputError("A calibration stores the whole-survey model. Screen with that model first.")
    survey, stated = result.survey, result.survey.settings.without_ids()
    settings = replace(
        stated.laid_out_as(Settings(long=stated.long)),
        scales={name: _as_read(survey, name) for name in survey.scales},
        texts={item: text for item, text in stated.texts.items() if item in survey.items},
        labels={item: labels for item, labels in stated.labels.items() if item in survey.items},
    )
    return Calibration(
        settings, dict(result.whole.models), result.baseline or baseline_of(result.whole, result.assessed)
    )


def score(
    source: Source | Survey,
    calibration: Calibration | str | PathLike[str],
    settings: StatedSettings = None,
    *,
    gray_zone: tuple[float, float] = DEFAULT_ZONE,
) -> Screening:
    """Judge the respondents of a file or DataFrame by a calibration, or by the path of a saved one.

    Columns are matched by name. The scales and times are the calibration's, whatever `settings` say.
    `notes` says if the new respondents no longer fit the calibration.
    """
    calibration = loaded(calibration)
    stated = source.settings if isinstance(source, Survey) else stated_settings(settings)
    table = source.table if isinstance(source, Survey) else table_from(source, stated)
    if calibration.settings.long and set(calibration.settings.long) <= set(table.columns):
        table = widened(table, calibration.settings)
    survey = survey_for(calibration, table, stated)
    check_plan(survey.settings.plan_in_force, survey)
    return apply(calibration, survey, GrayZone(*gray_zone))


def survey_for(calibration: Calibration, table: Table, stated: Settings) -> Survey:
    """The table read by the calibration's settings. Only the items must be there."""
    settings, present = calibration.settings, table.columns
    items = [item for scale in settings.scales.values() for item in scale.items]
    if absent := [item for item in items if item not in present]:
        hint = did_you_mean(absent[0], set(present) - set(items))
        raise InputError(f"'{table.name}' lacks the calibration's {listed(absent)}.{hint} Rename or add the columns.")
    roles = {role: own for role in ROLES if (own := getattr(stated, role)) is not None}
    settings = replace(settings.laid_out_as(stated), checks={**settings.checks, **stated.checks}, **roles)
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
        exclude={**{name: own for name, own in settings.exclude.items() if name in present}, **marks},
        **unset,
        **_after_the_fit(settings, stated),
    )
    survey = interpret(table, settings).survey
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


def apply(calibration: Calibration, survey: Survey, zone: GrayZone) -> Screening:
    fit = stored_fit(survey, calibration.models)
    if has_another_pace(fit):
        note = "The times are far from the calibration's, as if in another unit, and were left out of the verdicts."
        survey = replace(survey, seconds=survey.seconds.iloc[:, :0], notes=(*survey.notes, note))
        fit = stored_fit(survey, calibration.models)
    return Screening(survey, ScaleFits(survey), fit, zone, calibration.baseline)


def _as_read(survey: Survey, name: str) -> ScaleSettings:
    """With the categories spelled out, since a new wave may be too small to show them."""
    stated, scale = survey.settings.scales[name], survey.scales[name]
    categories = shared_or_by_item(dict(zip(scale.items, scale.categories)))
    return replace(
        stated, categories=stated.categories if stated.bins or stated.key else categories, options=scale.options
    )
