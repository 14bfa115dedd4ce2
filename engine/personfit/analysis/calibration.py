"""Calibrate once, judge later: a saved whole-survey model, applied to new respondents with no refit."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from personfit.analysis.screen import ScaleFits, Screening
from personfit.analysis.storage import damaged, model_from, plain_data, versioned
from personfit.analysis.survey_model import Judgement, Respondents, SurveyModel
from personfit.analysis.verdicts import GrayZone
from personfit.arrays import MISSING, Floats
from personfit.errors import InputError, did_you_mean, listed
from personfit.models.runtime import slices
from personfit.saving import write_together
from personfit.survey.reader import Source, file_bytes, interpret, table_from
from personfit.survey.settings import Settings, settings_of
from personfit.survey.survey import Survey
from personfit.survey.table import Table

FORMAT, VERSION = "personfit calibration", 1
ROWS_AT_A_TIME = 100_000
FEWEST_FOR_DRIFT = 30
CLEAR_Z, WORSE_FIT, ITEM_SHIFT = 4.0, 0.25, 0.3  # the last two in standard deviations


@dataclass(frozen=True)
class Baseline:
    """Summaries of the calibration sample, to tell whether a new wave still fits."""

    n: int
    fit: tuple[float, float]  # mean and SD of the log-likelihood per answer
    item_means: Floats  # of each keyed answer less the person's mean on the scale
    item_sds: Floats


@dataclass(frozen=True)
class Calibration:
    """Settings and parameters. It holds no respondent's data."""

    settings: Settings
    models: dict[str, SurveyModel]  # one under "", or one for each group
    baseline: Baseline

    def to_json(self) -> str:
        content = {"settings": self.settings.to_dict(), "models": self.models, "baseline": self.baseline}
        return json.dumps({"format": FORMAT, "version": VERSION, **plain_data(content)}, indent=1, allow_nan=False)

    @cached_property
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


def calibration_of(result: Screening) -> Calibration:
    if not result.judgements:
        raise InputError("A calibration stores the whole-survey model. Screen with that model first.")
    survey, models = result.survey, {judged.group: judged.model for judged in result.judgements}
    scales = {name: _as_read(survey, name) for name in survey.scales}
    kept = {
        key: {item: v for item, v in getattr(survey.settings, key).items() if item in survey.items}
        for key in ("texts", "labels")
    }
    settings = replace(survey.settings, scales=scales, sheet=None, header_rows=None, encoding=None, long=(), **kept)  # type: ignore[arg-type]
    return Calibration(settings, models, _baseline(result))


def score(
    source: Source, calibration: Calibration | str | PathLike[str], *, gray_zone: tuple[float, float] = (0.2, 0.8)
) -> Screening:
    """Judge the respondents of a file or DataFrame by a calibration, or by the path of a saved one.

    Columns are matched by name. `notes` says if the new respondents no longer fit the calibration.
    """
    calibration = calibration if isinstance(calibration, Calibration) else Calibration.load(calibration)
    table = source.table if isinstance(source, Survey) else table_from(source, calibration.settings)
    return apply(calibration, survey_for(calibration, table), GrayZone(*gray_zone))


def survey_for(calibration: Calibration, table: Table) -> Survey:
    """The table read by the calibration's settings. Only the items must be there."""
    settings, present = calibration.settings, table.columns
    absent = [item for scale in settings.scales.values() for item in scale.items if item not in present]
    if absent:
        raise InputError(
            f"'{table.name}' lacks the calibration's "
            f"{listed(absent)}.{did_you_mean(absent[0], present)} Rename or add the columns."
        )
    roles = {role: name for role in ("id", "weight", "group", "cluster") if (name := getattr(settings, role))}
    lacking = [name for name in (*roles.values(), *settings.times, *settings.checks) if name not in present]
    settings = replace(
        settings,
        **{role: None for role, name in roles.items() if name in lacking},  # type: ignore[arg-type]
        times=tuple(name for name in settings.times if name in present),
        checks={name: passing for name, passing in settings.checks.items() if name in present},
        exclude={name: marks for name, marks in settings.exclude.items() if name in present},
    )
    survey = interpret(table, settings).survey
    notes = (
        [f"The calibration used {listed(lacking)}, which this file lacks. Its respondents were judged without."]
        if lacking
        else []
    )
    return replace(survey, notes=(*survey.notes, *notes))


def judgements_by(models: dict[str, SurveyModel], survey: Survey) -> tuple[Judgement, ...]:
    for model in models.values():
        fitted = model.parameters
        if not np.array_equal(fitted.items.n_categories, survey.n_categories) or len(survey.scales) != (
            1 if fitted.loadings is None else len(fitted.loadings)
        ):
            raise InputError(
                "The stored parameters do not match the stored scales, so the file is damaged. Save it again."
            )
    if "" in models:
        parts = [("", rows) for rows in slices(len(survey), ROWS_AT_A_TIME)]
    elif survey.groups is None:
        raise InputError(
            f"The calibration has a model for each of {listed(models)}, so the file needs its group column."
        )
    else:
        unknown = set(survey.groups[survey.answered > 0]) - set(models)
        if unknown:
            raise InputError(
                f"The calibration knows the groups {listed(models)}, but not "
                f"{listed(sorted(unknown))}. Calibrate them, or leave them out."
            )
        members = {group: np.flatnonzero(survey.groups == group) for group in models}
        parts = [
            (group, rows[part])
            for group, rows in members.items()
            if len(rows)
            for part in slices(len(rows), ROWS_AT_A_TIME)
        ]  # type: ignore[misc]
    return tuple(Judgement(models[g], Respondents(survey, rows, models[g].preparation), g) for g, rows in parts)


def apply(calibration: Calibration, survey: Survey, zone: GrayZone) -> Screening:
    result = Screening(survey, ScaleFits(survey), judgements_by(calibration.models, survey), zone, drift=[])
    assert result.drift is not None
    result.drift.extend(_drift(calibration.baseline, result))
    return result


def _as_read(survey: Survey, name: str) -> Any:
    """With the categories spelled out, since a new wave may be too small to show them."""
    stated, scale = survey.settings.scales[name], survey.scales[name]
    categories = scale.categories[0] if len(set(scale.categories)) == 1 else dict(zip(scale.items, scale.categories))
    return replace(
        stated, categories=stated.categories if stated.bins or stated.key else categories, options=scale.options
    )


def _baseline(result: Screening) -> Baseline:
    survey, typical = result.survey, result.log_odds < 0
    per_answer = pd.Series(result.gather(lambda judged: judged.answer_log_likelihood) / np.maximum(survey.answered, 1))
    rows = np.flatnonzero(typical)[:: 1 + np.count_nonzero(typical) // ROWS_AT_A_TIME]
    keyed = np.where(result.keys, survey.n_categories - 1 - survey.codes[rows], survey.codes[rows])
    answers = pd.DataFrame(np.where(survey.codes[rows] == MISSING, np.nan, keyed / (survey.n_categories - 1)))
    centred = pd.concat(
        [answers.iloc[:, s].sub(answers.iloc[:, s].mean(axis=1), axis=0) for s in survey.item_slices], axis=1
    )
    fit = np.nan_to_num([per_answer.mean(), per_answer.std()]).tolist()
    return Baseline(
        int(result.assessed.sum()), tuple(fit), centred.mean().fillna(0).to_numpy(), centred.std().fillna(0).to_numpy()
    )


def _drift(old: Baseline, result: Screening) -> list[str]:
    """A change in the trait's level is no drift. A worse fit, or an item that moves against its scale, is."""
    if result.assessed.sum() < FEWEST_FOR_DRIFT:
        return []
    new, notes = _baseline(result), []
    error = CLEAR_Z * np.sqrt(1 / max(old.n, 1) + 1 / new.n)
    if old.fit[0] - new.fit[0] > max(WORSE_FIT, error) * old.fit[1]:
        notes.append(
            "These respondents fit the calibration clearly worse than its own sample did. Check the coding, and "
            "calibrate again if the questionnaire or the population has changed."
        )
    moved = (np.abs(new.item_means - old.item_means) > max(ITEM_SHIFT, error) * old.item_sds) & (
        np.minimum(old.item_sds, new.item_sds) > 0
    )
    if moved.any():
        notes.append(
            f"Answers to {listed(np.array(result.survey.items)[moved])} no longer fit the calibration: they "
            "moved against the rest of their scale. Check their wording and coding."
        )
    return notes
