"""The whole-survey model as a judge: its judgements of groups, put back in the file's order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import Codes, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.fitted_model import Calibrated
from personfit.errors import InputError, listed
from personfit.model.sample import kish_effect
from personfit.screening.notes import survey_notes
from personfit.simulation import KINDS, draw_whole_survey
from personfit.survey.survey import Survey
from personfit.verdict.judgement import Judgement
from personfit.verdict.lapses import Lapses, find_lapses
from personfit.verdict.survey_estimation import calibrate
from personfit.verdict.survey_model import Respondents, SurveyModel
from personfit.workers import run_all

FEWEST_IN_GROUP = 30


@dataclass(frozen=True)
class SurveyFit:
    survey: Survey = field(repr=False)
    models: Mapping[str, SurveyModel]  # one under "", or one for each group

    @computed
    def judgements(self) -> list[Judgement]:
        return [
            Judgement(model, Respondents(self.survey, rows, model.preparation), group)
            for group, model in self.models.items()
            if len(rows := _members(self.survey, group))
        ]

    @property
    def main(self) -> Judgement:
        """The only judgement, or that of the largest group."""
        return max(self.judgements, key=lambda judged: self.survey.counted[judged.respondents.rows].sum())

    def gather(self, finding: Callable[[Judgement], np.ndarray]) -> np.ndarray:
        parts = [(judged.respondents.rows, finding(judged)) for judged in self.judgements]
        first = parts[0][1]
        whole = np.full((len(self.survey), *first.shape[1:]), "" if first.dtype == object else np.nan, first.dtype)
        for rows, values in parts:
            whole[rows] = values
        return whole

    @computed
    def log_odds(self) -> Floats:
        return self.gather(lambda judged: judged.findings.log_odds)

    @computed
    def log_ratios(self) -> Floats:
        return self.gather(lambda judged: judged.findings.log_odds - logit(judged.model.parameters.prevalence))

    @computed
    def settled(self) -> tuple[Floats, np.ndarray]:
        return self.gather(attrgetter("findings.settled_log_odds")), self.gather(attrgetter("findings.reason"))

    @property
    def patterns(self) -> np.ndarray:
        return self.gather(lambda judged: np.array(KINDS, object)[judged.findings.pattern])

    @property
    def evidence(self) -> Floats:
        return self.gather(lambda judged: judged.by_scale.evidence)

    def evidence_of(self, row: int) -> Floats:
        return self._judging(row).only(row).by_scale.evidence[0]

    @computed
    def time_evidence(self) -> Floats | None:
        timed = any(judged.respondents.pace is not None for judged in self.judgements)
        return self.gather(lambda judged: judged.findings.time_evidence) if timed else None

    @property
    def style(self) -> Floats:
        return self.gather(lambda judged: judged.findings.style)

    @property
    def slopes(self) -> Floats:
        return self.main.model.parameters.items.slopes

    @property
    def notes(self) -> list[str]:
        return survey_notes(self.survey, self.judgements, self.log_odds)

    def lapses(self) -> Lapses | None:
        found = {id(judged): lapses for judged in self.judgements if (lapses := find_lapses(judged))}
        if not found:
            return None
        first = next(iter(found.values()))
        return Lapses(first.first, first.starts, self.gather(lambda judged: found[id(judged)].probability))

    def trait(self, scale: int) -> Floats:
        return self.gather(lambda judged: judged.by_scale.traits[:, scale])

    def items(self, group: str) -> dict[str, Calibrated]:
        if group not in self.models:
            raise InputError(f"There is no calibration for the group '{group}', only for {listed(self.models)}.")
        parts = zip(self.survey.scales.values(), self.survey.item_slices)
        return {
            scale.name: Calibrated(self.models[group].parameters.items[items], scale.items) for scale, items in parts
        }

    def rescore(self, row: int, codes: Codes) -> Floats:
        judged = self._judging(row)
        typical, evidence = judged.rescore(codes)
        times = 0 if self.time_evidence is None else self.time_evidence[row]
        return np.array([typical, logit(judged.model.parameters.prevalence) + times + evidence])

    def sequential_evidence(self, row: int, codes: Codes) -> Floats:
        return self._judging(row).sequential_evidence(codes)

    def draw_typical(self, n: int, rng: np.random.Generator) -> Codes:
        return draw_whole_survey(
            self.main.model.parameters, [len(s.items) for s in self.survey.scales.values()], n, rng
        )

    def _judging(self, row: int) -> Judgement:
        group = "" if "" in self.models or self.survey.groups is None else self.survey.groups[row]
        return next(judged for judged in self.judgements if judged.group == group)


def fit_survey(survey: Survey, times: bool, by_group: bool, starts: int, seed: int) -> SurveyFit:
    groups = _large_groups(survey) if by_group else [""]
    models = run_all(
        partial(calibrate, survey, times, starts, seed), [_members(survey, g) for g in groups], locally=None
    )
    return SurveyFit(survey, dict(zip(groups, list(models))))


def stored_fit(survey: Survey, models: Mapping[str, SurveyModel]) -> SurveyFit:
    """From a calibration or a project."""
    for fitted in (model.parameters for model in models.values()):
        n_scales = 1 if fitted.loadings is None else len(fitted.loadings)
        if not np.array_equal(fitted.items.n_categories, survey.n_categories) or len(survey.scales) != n_scales:
            raise InputError(
                "The stored parameters do not match the stored scales, so the file is damaged. Save it again."
            )
    if "" not in models:
        if survey.groups is None:
            raise InputError(
                f"The calibration has a model for each of {listed(models)}, so the file needs its group column."
            )
        unknown = set(survey.groups[survey.answered > 0]) - set(models)
        if unknown or not set(survey.groups) & set(models):
            raise InputError(
                f"The calibration knows the groups {listed(models)}, but not "
                f"{listed(sorted(unknown or set(survey.groups)))}. Calibrate them, or leave them out."
            )
    return SurveyFit(survey, models)


def _members(survey: Survey, group: str) -> Ints:
    return np.flatnonzero(survey.groups == group) if group else np.arange(len(survey))


def _large_groups(survey: Survey) -> list[str]:
    if survey.groups is None:
        raise InputError("To calibrate groups separately, name the `group` column in the settings.")
    answered = survey.answered > 0
    weights = pd.Series(np.ones(len(survey)) if survey.weights is None else survey.weights)[answered]
    sizes = weights.groupby(survey.groups[answered]).agg(
        lambda own: own.sum() / kish_effect(own.to_numpy()) if own.any() else 0.0
    )
    small = sizes.index[sizes < FEWEST_IN_GROUP]
    if len(small):
        weighted = "" if survey.weights is None else ", allowing for unequal weights"
        raise InputError(
            f"Fewer than {FEWEST_IN_GROUP} people answered in {listed(small)}{weighted}, too few to calibrate apart. "
            "Merge small groups, or calibrate everyone together."
        )
    return list(sizes.index)
