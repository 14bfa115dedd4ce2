"""The whole-survey model as a judge: its judgements of groups, put back in the file's order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from personfit.arrays import Codes, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.errors import InputError, listed
from personfit.model.evidence import SOURCES
from personfit.model.evidence.checks import Checks
from personfit.model.responses import Responses
from personfit.model.sample import kish_effect
from personfit.numerics.runtime import one_blas_thread
from personfit.progress import tracked
from personfit.screening.judge import Evidence, Model, Wording
from personfit.screening.notes import survey_notes
from personfit.screening.responses import questionnaire_of, responses_of
from personfit.simulation import draw_from_classes, draw_whole_survey
from personfit.survey.survey import Survey
from personfit.verdict.answer_fit import AnswerFit
from personfit.verdict.by_scale import ByScale, by_scale
from personfit.verdict.calibrating import calibrate
from personfit.verdict.judging import Judgement, judge, merged, weigh
from personfit.verdict.prevalence import Prevalence, calibration_inflation, prevalence_of
from personfit.verdict.survey_model import SurveyModel, without_items
from personfit.workers import run_all

T = TypeVar("T")

FEWEST_IN_GROUP = 30


@dataclass(frozen=True)
class SurveyJudge:
    survey: Survey = field(repr=False)
    models: Mapping[str, SurveyModel]
    is_own_fit: bool = True  # otherwise the models are a saved calibration's

    @property
    def name(self) -> Model:
        return "survey"

    @computed
    def members(self) -> dict[str, Ints]:
        groups = _members(self.survey, by_group="" not in self.models)
        return {group: groups[group] for group in self.models if group in groups}

    @computed
    def main_group(self) -> str:
        """The only one, or the largest."""
        return max(self.members, key=lambda group: self.survey.counted[self.members[group]].sum())

    @property
    def main_model(self) -> SurveyModel:
        return self.models[self.main_group]

    def responses(self, group: str) -> Responses:
        return responses_of(
            self.survey, self.models[group].questionnaire, self.members[group] if group else slice(None)
        )

    @computed
    def judgement(self) -> Judgement:
        return self._in_file_order([judge(self.models[group], self.responses(group)) for group in self._each_group()])

    @property
    def log_odds(self) -> Floats:
        return self.judgement.odds.log_odds

    @computed
    def log_odds_without_checks(self) -> Floats:
        """As a fit without the checks would give them."""
        log_odds = self.log_odds.copy()
        for group, rows in self.members.items():
            model = self.models[group].without_source(Checks.name)
            known = self.judgement.log_ratios[rows], self.judgement.long_lapse[rows]
            log_odds[rows] = weigh(model, without_items(self.responses(group), model.left_out), *known).log_odds
        return log_odds

    @property
    def wording(self) -> Wording:
        return Wording(self.judgement.pattern, self.judgement.description, self.judgement.reason)

    @property
    def scale_evidence(self) -> Floats:
        return self._by_scale.evidence(self.judgement.log_ratios, self.judgement.odds.answer_evidence)

    @property
    def further_evidence(self) -> list[Evidence]:
        odds = self.judgement.odds
        sources = [(SOURCES[name], values) for name, values in odds.source_evidence.items()]
        evidence = [Evidence(kind.column, kind.title, kind.remark, values) for kind, values in sources]
        lapses = Evidence("lapse_evidence", "a long lapse", "", odds.lapse_evidence)
        return [*evidence, lapses] if self.main_model.lapses else evidence

    @property
    def columns(self) -> dict[str, Floats]:
        return {
            "style": self.judgement.style,
            "lapse_probability": self.judgement.lapse_probability,
            "lapse_onset": self.judgement.lapse_onset,
            "prior_log_odds": self.judgement.odds.prior,
        }

    @property
    def slopes(self) -> Floats:
        return self.main_model.parameters.items.slopes

    @property
    def notes(self) -> list[str]:
        return survey_notes(self.survey, {group: self.models[group] for group in self.members}, self.log_odds)

    def items(self, group: str) -> dict[str, ScaleItems]:
        if group not in self.models:
            raise InputError(f"There is no calibration for the group '{group}', only for {listed(self.models)}.")
        items = self.models[group].parameters.items
        scales = zip(self.survey.scales.values(), self.survey.item_slices)
        return {scale.name: ScaleItems(items[places], scale.items) for scale, places in scales}

    def trait(self, scale: int) -> tuple[Floats, Floats]:
        return self._by_scale.theta[:, scale], self._by_scale.theta_se[:, scale]

    def prevalence_among(self, rows: Ints) -> Prevalence:
        weights = None if self.survey.weights is None else self.survey.weights[rows]
        clusters = None if self.survey.clusters is None else self.survey.clusters[rows]
        return prevalence_of(self.judgement.log_ratios[rows], weights, clusters, self._inflation)

    def scale_evidence_of(self, row: int) -> Floats:
        alone = by_scale(*self._with_answers(row, self.survey.codes[[row]]))
        return alone.evidence(self.judgement.log_ratios[[row]], self.judgement.odds.answer_evidence[[row]])[0]

    def log_odds_with(self, row: int, codes: Codes) -> Floats:
        return judge(*self._with_answers(row, codes)).odds.log_odds

    def typical_log_likelihoods(self, row: int, codes: Codes) -> Floats:
        model, responses = self._with_answers(row, codes)
        fit = AnswerFit.of(replace(model, parameters=replace(model.parameters, classes={})), responses)
        return fit.posterior.if_typical[fit.sample.case_of]

    def sequential_evidence(self, row: int, codes: Codes) -> Floats:
        model, responses = self._with_answers(row, codes)
        return judge(replace(model, lapses=None), responses).wald_evidence

    def draw(self, n: int, rng: np.random.Generator, typical_only: bool) -> Codes:
        model = self.main_model
        if typical_only:
            return draw_whole_survey(model.parameters, model.questionnaire.scale_sizes, n, rng)
        weights = self.survey.counted * (1.0 if self.survey.weights is None else self.survey.weights)
        sizes = np.array([weights[rows].sum() for rows in self.members.values()]) + 1e-12
        counts = rng.multinomial(n, sizes / sizes.sum())
        by_group = zip((self.models[group] for group in self.members), counts)
        return np.vstack(
            [draw_from_classes(each.parameters, each.questionnaire, count, rng) for each, count in by_group if count]
        )

    @computed
    def _by_scale(self) -> ByScale:
        return self._in_file_order(
            [by_scale(self.models[group], self.responses(group)) for group in self._each_group()]
        )

    @computed
    def _inflation(self) -> float:
        if not self.is_own_fit:
            return 1.0
        counted = self.survey.counted[self.members[self.main_group]]
        return calibration_inflation(self.main_model, self.responses(self.main_group)[counted])

    def _each_group(self) -> Iterable[str]:
        """Progress is that of the groups or, where there is only one, that of its parts."""
        return tracked(list(self.members)) if len(self.members) > 1 else self.members

    def _in_file_order(self, parts: list[T]) -> T:
        if "" in self.models:
            return parts[0]

        def placed(values: list[np.ndarray | None]) -> np.ndarray:
            first = next(part for part in values if part is not None)
            unknown = {"O": "", "f": np.nan}.get(first.dtype.kind, 0)
            whole = np.full((len(self.survey), *first.shape[1:]), unknown, first.dtype)
            for rows, part in zip(self.members.values(), values):
                whole[rows] = 0.0 if part is None else part
            return whole

        return merged(parts, placed)

    def _with_answers(self, row: int, codes: Codes) -> tuple[SurveyModel, Responses]:
        """This person's model, and their responses once for each of these rows of answers."""
        model = self.models["" if "" in self.models or self.survey.groups is None else self.survey.groups[row]]
        person = responses_of(self.survey, model.questionnaire, np.full(len(codes), row))
        return model, without_items(replace(person, codes=codes, weights=None), model.left_out)


def fit_survey(survey: Survey, times: bool, checks: bool, by_group: bool, starts: int, seed: int) -> SurveyJudge:
    """The whole-survey model, calibrated on everybody or on each group."""
    if by_group:
        _check_groups(survey)
    counted = {group: rows[survey.counted[rows]] for group, rows in _members(survey, by_group).items()}
    groups = {group: rows for group, rows in counted.items() if len(rows)}
    samples = [responses_of(survey, questionnaire_of(survey, rows, times, checks), rows) for rows in groups.values()]
    models = run_all(partial(calibrate, keys=survey.usable_keys, starts=starts, seed=seed), samples, locally=None)
    with one_blas_thread:
        return SurveyJudge(survey, dict(zip(groups, list(models))))


def stored_judge(survey: Survey, models: Mapping[str, SurveyModel], is_own_fit: bool) -> SurveyJudge:
    """From a calibration or a project."""
    sizes = [len(scale.items) for scale in survey.scales.values()]
    for questionnaire in (model.questionnaire for model in models.values()):
        if (
            not np.array_equal(questionnaire.n_categories, survey.n_categories)
            or questionnaire.scale_sizes.tolist() != sizes
        ):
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
    return SurveyJudge(survey, models, is_own_fit)


def _members(survey: Survey, by_group: bool) -> dict[str, Ints]:
    rows = np.arange(len(survey))
    return dict(sorted(pd.Series(rows).groupby(survey.groups).indices.items())) if by_group else {"": rows}


def _check_groups(survey: Survey) -> None:
    if survey.groups is None:
        raise InputError("To calibrate groups separately, name the `group` column in the settings.")
    answered = survey.answered > 0
    weights = pd.Series(np.ones(len(survey)) if survey.weights is None else survey.weights)[answered]
    sizes = weights.groupby(survey.groups[answered]).agg(
        lambda members: members.sum() / kish_effect(members.to_numpy()) if members.any() else 0.0
    )
    small = sizes.index[sizes.round(6) < FEWEST_IN_GROUP]
    if len(small):
        weighted = "" if survey.weights is None else ", allowing for unequal weights"
        raise InputError(
            f"Fewer than {FEWEST_IN_GROUP} people answered in {listed(small)}{weighted}, too few to calibrate apart. "
            "Merge small groups, or calibrate everyone together."
        )
