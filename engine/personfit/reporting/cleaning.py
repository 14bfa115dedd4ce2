"""`pf.clean` and `pf.preregistration`: the exclusion plan for those who write code."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from personfit.caching import computed, relabelled
from personfit.errors import InputError, listed
from personfit.exports import FORMATS, cleaned
from personfit.reporting.write_up import methods_paragraph, preregistration_text
from personfit.results.decision_files import read_decisions
from personfit.results.decisions import Log
from personfit.results.departures import departures
from personfit.results.outcome import Outcome
from personfit.results.rule_effects import rule_table
from personfit.saving import write_together
from personfit.screening.calibration import calibration_of
from personfit.screening.rules import check_plan, unknown_index
from personfit.screening.screen import Model, Screening
from personfit.survey.plan import Registration, plan_of
from personfit.survey.reader import Source, StatedSettings, stated_settings
from personfit.verdict.verdicts import DEFAULT_ZONE, GrayZone


@dataclass(frozen=True)
class Cleaning:
    outcome: Outcome = field(repr=False)

    @computed
    def data(self) -> pd.DataFrame:
        """The rows that stay, on the index of `result.persons`, with blanked answers missing."""
        table = self.outcome.result.survey.table
        sheet = cleaned(self.outcome)
        is_from_a_file = table.source_index is None
        frame = pd.read_parquet(io.BytesIO(FORMATS["parquet"](sheet))) if is_from_a_file else sheet.frame
        return frame.set_axis(table.index[~self.outcome.removed])

    @computed
    def persons(self) -> pd.DataFrame:
        """As `result.persons`, under this plan and these decisions."""
        return self.outcome.persons(indices=False).set_axis(self.outcome.result.survey.table.index)

    @property
    def rules(self) -> pd.DataFrame:
        """A row for each rule: how many meet it, how many only it removes, and the verdicts on those."""
        return rule_table(self.outcome)

    @property
    def flow(self) -> pd.Series:
        """The counts from the file's rows to the final sample."""
        return self.outcome.flow()

    @property
    def methods(self) -> str:
        """The paragraph for a paper."""
        return methods_paragraph(self.outcome)

    @property
    def departures(self) -> list[str] | None:
        """A sentence for each departure from `[registered]`; None without that."""
        return departures(self.outcome)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the cleaned data, in the format of the path's suffix."""
        suffix = Path(path).suffix.lower().removeprefix(".")
        if suffix not in FORMATS:
            raise InputError(f"The cleaned data can be saved as {listed(FORMATS)}, not as '{suffix}'.")
        write_together({Path(path): FORMATS[suffix](cleaned(self.outcome))}, overwrite)


def clean(result: Screening, plan: Mapping[str, Any] | None = None, decisions: Source | None = None) -> Cleaning:
    """The cleaned data, the flow of exclusions and the methods paragraph. Nothing is refitted.

    plan: shaped like `[plan]` in the settings, whose plan is taken if this is left out.
    decisions: a file or DataFrame with a `decision` for each `id`. They override the plan.
    """
    if not isinstance(result, Screening):
        raise InputError("`clean` takes what `personfit.screen` or `personfit.score` returns.")
    log = Log() if decisions is None else read_decisions(decisions, result, result.zone)
    outcome = Outcome(result, result.zone, log)
    if plan is not None:
        outcome = outcome.under(plan_of(plan))
    check_plan(outcome.plan, result.survey)
    return Cleaning(outcome)


def calibration_with_plan(outcome: Outcome) -> str:
    """The calibration's JSON, with the plan as it is now and not as it was at the fit."""
    survey = relabelled(outcome.result.survey, settings=outcome.settings)
    return calibration_of(relabelled(outcome.result, survey=survey)).to_json()


def preregistration(
    settings: StatedSettings = None, model: Model = "survey", *, gray_zone: tuple[float, float] = DEFAULT_ZONE
) -> str:
    """The plan of these settings as text for a preregistration. It needs no data."""
    stated = stated_settings(settings)
    zone = GrayZone(*gray_zone)
    for rule in stated.plan_in_force:
        if rule.about == "index" and (problem := unknown_index(rule)):
            raise InputError(f"The plan's rule '{rule.key}' {problem}")
    return preregistration_text(
        stated, Registration(stated.plan_in_force, zone.high, zone.low, model, tuple(stated.checks))
    )
