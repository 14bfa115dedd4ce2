"""`pf.screen`: one verdict for each person in a survey."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from personfit.analysis.fit import STARTS, ScaleData, ScaleFit, fit_scale, scale_fit_of
from personfit.analysis.fitted_model import Calibrated
from personfit.analysis.indices import ClassicalIndices
from personfit.analysis.lapses import Lapses, find_lapses
from personfit.analysis.notes import survey_notes
from personfit.analysis.prevalence import Prevalence, calibration_inflation, prevalence_of
from personfit.analysis.reliability import PersonReliability
from personfit.analysis.survey_model import Judgement, Respondents, calibrate
from personfit.analysis.verdicts import NOT_ASSESSED, TYPICAL, UNDECIDED, VERDICTS, GrayZone
from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.errors import InputError, did_you_mean, listed
from personfit.models.estimation import Convergence
from personfit.models.mixture import Pair
from personfit.models.parameters import Parameters
from personfit.models.posterior import posterior_of, rescore
from personfit.progress import tracked
from personfit.simulation import KINDS, draw_gaps, draw_mixture, draw_whole_survey
from personfit.survey.scale import check_fittable
from personfit.survey.survey import Survey
from personfit.workers import run_all

Model = Literal["survey", "paper"]
MODEL_NAMES = {"survey": "whole-survey model", "paper": "paper's model, scale by scale"}
ENOUGH_ANSWERS = 5
FEWEST_IN_GROUP = 30


@dataclass(frozen=True)
class ScaleFits:
    """The paper's model for each scale, fitted on first use."""

    survey: Survey
    starts: int = STARTS
    seed: int = 0
    stored: Mapping[str, tuple[Parameters, Parameters, Convergence]] = field(
        default_factory=dict
    )  # from a project file

    @cached_property
    def by_name(self) -> dict[str, ScaleFit]:
        return {name: self._fit(name) for name in tracked(list(self.survey.scales))}

    def _fit(self, name: str) -> ScaleFit:
        survey = self.survey
        data = ScaleData(survey.scales[name], pd.RangeIndex(len(survey)), survey.weights, survey.clusters)
        if name not in self.stored:
            return fit_scale(data, self.starts, self.seed)
        grm, mixture, convergence = self.stored[name]
        plain, mixed = posterior_of(grm, data.sample), posterior_of(mixture, data.sample)
        pair = Pair(
            grm, mixture, plain.log_likelihood, mixed.log_likelihood, mixed.log_odds[data.sample.case_of], convergence
        )
        return scale_fit_of(data, pair, self.seed)

    @cached_property
    def log_odds(self) -> Floats:
        """(persons, scales)."""
        return np.column_stack([fit.log_odds for fit in self.by_name.values()])


@dataclass(frozen=True)
class Screening:
    """Arrays and tables have a row for every row of the file. Most are computed on first use."""

    survey: Survey = field(repr=False)
    fits: ScaleFits = field(repr=False)
    judgements: tuple[Judgement, ...] = field(repr=False)  # by group or part; none under the paper's model
    zone: GrayZone = field(default_factory=GrayZone)
    drift: list[str] | None = None  # where the model was calibrated on other respondents: how these differ

    @property
    def model(self) -> Model:
        return "survey" if self.judgements else "paper"

    @property
    def scales(self) -> dict[str, ScaleFit]:
        """The GRM and the paper's mixture, for each scale."""
        return self.fits.by_name

    @cached_property
    def assessed(self) -> Bools:
        return self.survey.answered >= min(ENOUGH_ANSWERS, max(2, -(-len(self.survey.items) // 2)))

    @cached_property
    def log_odds(self) -> Floats:
        if self.judgements:
            return self.gather(lambda judged: judged.log_odds)
        return np.where(self.assessed, np.fmax.reduce(self.fits.log_odds, axis=1), np.nan)

    @cached_property
    def settled_log_odds(self) -> Floats:
        return self.gather(lambda judged: judged.settled[0]) if self.judgements else self.log_odds

    def verdicts(self, zone: GrayZone | None = None) -> Ints:
        """Positions in `VERDICTS`."""
        return (zone or self.zone).verdicts(self.log_odds, self.settled_log_odds)

    @cached_property
    def persons(self) -> pd.DataFrame:
        return self.persons_at(self.zone)

    def persons_at(self, zone: GrayZone) -> pd.DataFrame:
        """The person table under another gray zone, with no refit."""
        return pd.concat([self.verdict_table(zone), self.scores], axis=1)

    def verdict_table(self, zone: GrayZone, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        log_odds, (patterns, reasons) = self.log_odds[rows], (values[rows] for values in self._wording)
        verdicts = zone.verdicts(log_odds, self.settled_log_odds[rows])
        held_back = (verdicts == UNDECIDED) & (log_odds > logit(zone.high))
        table = {
            "id": self.survey.ids[rows],
            "verdict": np.array(VERDICTS, object)[verdicts],
            "posterior": expit(log_odds),
            "log_odds": log_odds,
            "pattern": np.where(verdicts == TYPICAL, "", patterns),
            "reason": np.where(held_back | (verdicts == NOT_ASSESSED), reasons, ""),
        }
        return pd.DataFrame(table, pd.RangeIndex(len(self.survey))[rows])

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """Log likelihood ratios by scale, and of the times. Under the whole-survey model they add up."""
        if not self.judgements:
            return pd.DataFrame({name: fit.log_ratios for name, fit in self.scales.items()})
        return pd.DataFrame(self.gather(lambda judged: judged.scale_evidence), columns=list(self.survey.scales))

    @cached_property
    def time_evidence(self) -> Floats | None:
        timed = any(judged.respondents.pace is not None for judged in self.judgements)
        return self.gather(lambda judged: judged.time_evidence) if timed else None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Whatever in the person table does not depend on the gray zone."""
        survey = self.survey
        columns: dict[str, np.ndarray] = {"answered": survey.answered}
        if survey.groups is not None:
            columns["group"] = survey.groups
        if survey.checks.shape[1]:
            columns["checks_failed"] = (1 - survey.checks).sum(axis=1, min_count=1).to_numpy()
        if self.judgements:
            columns["style"] = self.gather(lambda judged: judged.style)
        if self.lapses:
            start = self.lapses.table()["from"].reindex(range(len(survey)), fill_value="").to_numpy()
            columns |= {"lapse_probability": self.lapses.probability.sum(axis=1), "lapse_from": start}
        if self.time_evidence is not None:
            columns["time_evidence"] = self.time_evidence
        for s, (name, scale) in enumerate(survey.scales.items()):
            theta, error = np.where(scale.answered > 0, self.trait(s), np.nan)
            columns |= {f"theta_{name}": theta, f"se_{name}": error, f"evidence_{name}": self.evidence[name].to_numpy()}
        return pd.DataFrame(columns)

    def trait(self, scale: int) -> Floats:
        """(2, persons): the score on a scale and its error, if the person is typical."""
        if self.judgements:
            return self.gather(lambda judged: np.column_stack(judged.trait(scale))).T
        fit = list(self.scales.values())[scale]
        return np.array(fit.mixture.posterior.typical.trait(0))[:, fit.data.sample.case_of]

    @cached_property
    def paper_posteriors(self) -> pd.DataFrame:
        """Each person's probability of random answering on each scale alone."""
        return pd.DataFrame(expit(self.fits.log_odds), columns=list(self.survey.scales))

    def items(self, group: str = "") -> dict[str, Calibrated]:
        """Each scale's item parameters, purged of careless answers."""
        if not self.judgements:
            return {name: fit.mixture for name, fit in self.scales.items()}
        judged = next((judged for judged in self.judgements if judged.group == group), None)
        if judged is None:
            raise InputError(
                f"The groups were calibrated apart. Name one of {listed(j.group for j in self.judgements)}."
            )
        parts = zip(self.survey.scales.values(), self.survey.item_slices)
        return {scale.name: Calibrated(judged.model.parameters.items[items], scale.items) for scale, items in parts}

    @cached_property
    def lapses(self) -> Lapses | None:
        found = {id(judged): find_lapses(judged) for judged in self.judgements}
        first = next(iter(found.values()), None)
        return first and Lapses(first.first, first.starts, self.gather(lambda judged: found[id(judged)].probability))  # type: ignore[union-attr]

    @cached_property
    def prevalence(self) -> Prevalence | None:
        """The share of careless respondents. The paper's model has one for each scale instead."""
        return self._prevalence_among(self.assessed) if self.judgements and self.assessed.any() else None

    @cached_property
    def prevalence_by_group(self) -> pd.DataFrame | None:
        if self.survey.groups is None or not self.judgements:
            return None
        weights = self.survey.weights
        counted = np.flatnonzero(self.assessed if weights is None else self.assessed & (weights > 0))
        groups = pd.Series(counted).groupby(self.survey.groups[counted])
        rows = {group: (len(own), *self._prevalence_among(own.to_numpy())) for group, own in groups}
        return pd.DataFrame(rows.values(), pd.Index(rows, name="group"), ["n", *Prevalence._fields])

    @cached_property
    def check_agreement(self) -> pd.DataFrame | None:
        return self.check_agreement_at(self.zone)

    def check_agreement_at(self, zone: GrayZone) -> pd.DataFrame | None:
        """Verdicts against the attention checks, which the model never saw."""
        if not self.survey.checks.shape[1]:
            return None
        lowest, verdicts = self.survey.checks.min(axis=1).to_numpy(), self.verdicts(zone)
        outcomes = {"passed all": lowest == 1, "failed any": lowest == 0, "saw none": np.isnan(lowest)}
        counts = {name: np.bincount(verdicts[rows], minlength=len(VERDICTS)) for name, rows in outcomes.items()}
        return pd.DataFrame(counts, pd.Index(VERDICTS, name="verdict"))

    @cached_property
    def notes(self) -> list[str]:
        if self.judgements:
            return self.drift if self.drift is not None else survey_notes(self.survey, self.judgements, self.log_odds)
        return [f"{name}: {note}" for name, fit in self.scales.items() for note in fit.notes]

    @cached_property
    def keys(self) -> Bools:
        """Which of all items are reverse-worded: as declared, otherwise by the fitted slopes' signs."""
        if self.judgements:
            slopes = self.main_judgement.model.parameters.items.slopes
        else:
            slopes = np.concatenate([fit.mixture.items.slopes for fit in self.scales.values()])
        scales = zip(self.survey.scales.values(), self.survey.item_slices)
        declared = [(s.reverse if s.name not in self.survey.recoded else None, s.options, items) for s, items in scales]
        return np.concatenate(
            [(slopes[items] < 0) & (not test) if keys is None else keys for keys, test, items in declared]
        )

    @cached_property
    def indices(self) -> ClassicalIndices:
        return ClassicalIndices(self)

    def reliability(self, scale: str) -> PersonReliability:
        """Bell's person response curves and Rasch fit for one scale."""
        if scale not in self.survey.scales:
            raise InputError(f"There is no scale '{scale}'.{did_you_mean(scale, self.survey.scales)}")
        return self._reliabilities[scale]

    def rescore(self, row: int, codes: Codes) -> Floats:
        """Variants of one person's answers: the log-likelihood if typical, the log odds, and the answers' evidence."""
        if not self.judgements:
            models = [fit.mixture.parameters for fit in self.scales.values()]
            typical, evidence = np.stack(
                [rescore(m, [own]) for m, own in zip(models, self.survey.split(codes))], axis=2
            )
            log_odds = evidence + logit([model.prevalence for model in models])
            return np.array([typical.sum(axis=1), log_odds.max(axis=1), evidence.max(axis=1)])
        group = self.survey.groups[row] if self.survey.groups is not None and self.judgements[0].group else ""
        judged = next(judged for judged in self.judgements if judged.group == group)
        typical, evidence = judged.rescore(codes)
        others = logit(judged.model.parameters.prevalence) + (
            0 if self.time_evidence is None else self.time_evidence[row]
        )
        return np.array([typical, evidence + others, evidence])

    def draw_typical(self, n: int) -> Codes:
        """Typical persons from the cleaned model, with answers missing as they are in the survey."""
        rng = np.random.default_rng(self.fits.seed)
        if self.judgements:
            codes = draw_whole_survey(
                self.main_judgement.model.parameters, [len(s.items) for s in self.survey.scales.values()], n, rng
            )
        else:
            codes = np.hstack([draw_mixture(Parameters(fit.mixture.items), n, rng) for fit in self.scales.values()])
        return np.where(draw_gaps(self.survey.codes, n, rng), MISSING, codes)

    def gather(self, finding: Callable[[Judgement], np.ndarray], blank: object = np.nan) -> np.ndarray:
        """A finding of each calibration, put back in the file's order; blank for those not assessed."""
        parts = [(judged.respondents.rows, finding(judged)) for judged in self.judgements]
        whole = np.full((len(self.survey), *parts[0][1].shape[1:]), blank, float if blank is np.nan else object)
        for rows, values in parts:
            whole[rows] = values
        whole[~self.assessed] = blank
        return whole

    @cached_property
    def _wording(self) -> tuple[np.ndarray, np.ndarray]:
        """Each person's pattern, and the reason why the verdict could stop short."""
        patterns, reasons = np.where(self.assessed, "random", "").astype(object), np.full(len(self.survey), "", object)
        if self.judgements:
            patterns = self.gather(lambda judged: np.array(KINDS, object)[judged.patterns], "")
            reasons = self.gather(lambda judged: judged.settled[1], "")
        reasons[~self.assessed] = np.where(self.survey.answered[~self.assessed], "too few answers", "no answers")
        return patterns, np.where(self.survey.excluded != "", self.survey.excluded, reasons)

    @cached_property
    def _reliabilities(self) -> dict[str, PersonReliability]:
        scales = zip(self.survey.scales.values(), self.survey.item_slices)
        # On a right/wrong test an item with a negative slope is a poor item, not a reversed one.
        return {
            s.name: PersonReliability(s, self.keys[items] & (s.reverse is not None or s.n_categories.max() > 2))
            for s, items in scales
        }

    @cached_property
    def _log_ratios(self) -> Floats:
        return self.gather(lambda judged: judged.log_odds - logit(judged.model.parameters.prevalence))

    @cached_property
    def _inflation(self) -> float:
        return 1.0 if self.drift is not None else calibration_inflation(self.main_judgement)

    @property
    def main_judgement(self) -> Judgement:
        """The only one, or that of the largest group."""
        return max(self.judgements, key=lambda judged: judged.sample.size)

    def _prevalence_among(self, rows: Bools | Ints) -> Prevalence:
        weights, clusters = (None if own is None else own[rows] for own in (self.survey.weights, self.survey.clusters))
        return prevalence_of(self._log_ratios[rows], weights, clusters, self._inflation)


def screen(
    survey: Survey,
    model: Model = "survey",
    *,
    gray_zone: tuple[float, float] = (0.2, 0.8),
    times: bool = True,
    by_group: bool = False,
    starts: int = STARTS,
    seed: int = 0,
) -> Screening:
    """Judge every respondent.

    model: "survey" for the whole-survey model; "paper" for the largest per-scale posterior of the paper's.
    gray_zone: posteriors between these two are undecided.
    times: use the response times, where the survey has them.
    by_group: calibrate each group separately.
    starts: how many starting points each mixture is fitted from; from three on, the whole-survey model uses one fewer.
    """
    if not isinstance(survey, Survey):
        raise InputError("`screen` takes a survey. Make one with `personfit.read`, from a file or a DataFrame.")
    if model not in MODEL_NAMES:
        raise InputError(f"The model is 'survey' or 'paper', not '{model}'.{did_you_mean(model, MODEL_NAMES)}")
    if by_group and model == "paper":
        raise InputError("Only the whole-survey model calibrates groups separately. Drop one of the two choices.")
    zone, fits = GrayZone(*gray_zone), ScaleFits(survey, starts, seed)
    for scale in survey.scales.values():
        check_fittable(scale, survey.weights)
    groups = {} if model == "paper" else _group_rows(survey) if by_group else {"": slice(None)}
    models = run_all(
        partial(calibrate, survey, times, min(starts, max(starts - 1, 2)), seed), list(groups.values()), locally=None
    )
    judgements = [
        Judgement(m, Respondents(survey, rows, m.preparation), group)
        for m, (group, rows) in zip(models, groups.items())
    ]
    return Screening(survey, fits, tuple(judgements), zone)


def _group_rows(survey: Survey) -> dict[str, Ints | slice]:
    if survey.groups is None:
        raise InputError("To calibrate groups separately, name the `group` column in the settings.")
    counted = (survey.answered > 0) if survey.weights is None else (survey.weights > 0)
    sizes = pd.Series(counted).groupby(survey.groups).sum()
    small = sizes.index[sizes.between(1, FEWEST_IN_GROUP - 1)]
    if len(small):
        raise InputError(
            f"Fewer than {FEWEST_IN_GROUP} people answered in {listed(small)}, too few to calibrate apart. "
            "Merge small groups, or calibrate everyone together."
        )
    return {str(group): np.flatnonzero(survey.groups == group) for group in sizes.index[sizes > 0]}
