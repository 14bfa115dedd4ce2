"""`pf.screen`: one verdict for each person in a survey."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.copies import Copies, copies_in
from personfit.diagnostics.fit import STARTS, ScaleFit, check_starts
from personfit.diagnostics.fitted_model import Calibrated
from personfit.diagnostics.indices import ClassicalIndices
from personfit.diagnostics.model_free import row_means
from personfit.diagnostics.reliability import PersonReliability
from personfit.diagnostics.scale_scores import keyed_answers
from personfit.errors import InputError, did_you_mean
from personfit.model.items import Items, slope_of_loading
from personfit.screening.drift import Baseline, drift_notes
from personfit.screening.exclusions import apply_plan
from personfit.screening.notes import doubt_about
from personfit.screening.rules import check_plan
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.survey_fit import SurveyFit, fit_survey
from personfit.simulation import draw_gaps
from personfit.survey.scale import check_fittable
from personfit.survey.survey import Survey
from personfit.verdict.lapses import Lapses
from personfit.verdict.prevalence import Prevalence, calibration_inflation, prevalence_of
from personfit.verdict.verdicts import DEFAULT_ZONE, NOT_ASSESSED, TYPICAL, VERDICTS, GrayZone

Model = Literal["survey", "paper"]
MODEL_NAMES = {"survey": "whole-survey model", "paper": "paper's model, scale by scale"}
ENOUGH_ANSWERS = 5
CLEARLY_REVERSED = 0.25  # a loading; setting straight lines aside can tip a weak item just below zero


@dataclass(frozen=True)
class Screening:
    """Arrays and tables have a row for every row of the file. Most are computed on first use."""

    survey: Survey = field(repr=False)
    fits: ScaleFits = field(repr=False)
    whole: SurveyFit | None = field(repr=False)  # None under the paper's model
    zone: GrayZone = field(default_factory=GrayZone)
    baseline: Baseline | None = field(default=None, repr=False)  # of the sample that a saved calibration came from

    @property
    def judge(self) -> SurveyFit | ScaleFits:
        """The model that gives the verdicts. Both answer the same questions."""
        return self.whole or self.fits

    @property
    def model(self) -> Model:
        return "survey" if self.whole else "paper"

    @property
    def is_own_fit(self) -> bool:
        return self.baseline is None

    @property
    def scales(self) -> dict[str, ScaleFit]:
        """The GRM and the paper's mixture, for each scale."""
        return self.fits.by_name

    @computed
    def persons(self) -> pd.DataFrame:
        """On the index of the DataFrame that was read, or else numbered from 0."""
        exclusions = apply_plan(self.survey.settings.plan_in_force, self, self.verdicts(self.zone))
        table = self.verdict_table(self.zone)
        table = table.assign(removed_by=exclusions.removed_by, copy_of=self.copies.copy_of(self.survey.ids))
        return pd.concat([table, self.scores], axis=1).set_axis(self.survey.table.index)

    @computed
    def copies(self) -> Copies:
        """The sets of records that share more answers than honest people would by chance."""
        return copies_in(self.survey, self.items_by_rows(), self.assessed)

    def items_by_rows(self) -> list[tuple[Ints, list[Items]]]:
        """Each calibration's rows, with its scales' items."""
        groups = list(self.whole.models) if self.whole else [""]
        return [
            (
                np.flatnonzero(self.survey.groups == group) if group else np.arange(len(self.survey)),
                [scale.items for scale in self.items(group).values()],
            )
            for group in groups
        ]

    @computed
    def assessed(self) -> Bools:
        return self.survey.answered >= min(ENOUGH_ANSWERS, max(2, -(-len(self.survey.items) // 2)))

    @computed
    def log_odds(self) -> Floats:
        return self._of_assessed(self.judge.log_odds)

    @computed
    def settled_log_odds(self) -> Floats:
        """Lower than `log_odds` for whoever may be honest for a reason that answers cannot rule out."""
        return self._of_assessed(self.judge.settled[0])

    def verdicts(self, zone: GrayZone) -> Ints:
        """Positions in `VERDICTS`."""
        return zone.verdicts(self.log_odds, self.settled_log_odds)

    def verdict_table(self, zone: GrayZone, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        """Under any gray zone, with no refit. Indexed by position."""
        log_odds, (patterns, reasons) = self.log_odds[rows], (values[rows] for values in self._wording)
        verdicts = zone.verdicts(log_odds, self.settled_log_odds[rows])
        table = {
            "id": self.survey.ids[rows],
            "verdict": np.array(VERDICTS, object)[verdicts],
            "posterior": expit(log_odds),
            "log_odds": log_odds,
            "pattern": np.where((verdicts == TYPICAL) | (verdicts == NOT_ASSESSED), "", patterns),
            "reason": np.where(zone.holds_back(log_odds, verdicts) | (verdicts == NOT_ASSESSED), reasons, ""),
        }
        return pd.DataFrame(table, pd.RangeIndex(len(self.survey))[rows])

    @computed
    def evidence(self) -> pd.DataFrame:
        """Log likelihood ratios by scale. Under the whole-survey model they add up, with that of the times."""
        return pd.DataFrame(self._of_assessed(self.judge.evidence), columns=list(self.survey.scales))

    @property
    def time_evidence(self) -> Floats | None:
        return self.whole.time_evidence if self.whole else None

    @computed
    def scores(self) -> pd.DataFrame:
        """Whatever in the person table does not depend on the gray zone."""
        survey = self.survey
        columns: dict[str, np.ndarray] = {"answered": survey.answered}
        if survey.groups is not None:
            columns["group"] = survey.groups
        if survey.settings.checks:
            columns["checks_failed"] = (1 - survey.checks).sum(axis=1, min_count=1).to_numpy()
        if self.whole:
            columns["style"] = self._of_assessed(self.whole.style)
        if self.lapses:
            start = self.lapses.table()["from"].reindex(range(len(survey)), fill_value="").to_numpy()
            columns |= {"lapse_probability": self.lapses.probability.sum(axis=1), "lapse_from": start}
        if self.time_evidence is not None:
            columns["time_evidence"] = self._of_assessed(self.time_evidence)
        for at, (name, scale) in enumerate(survey.scales.items()):
            theta, error = np.where(scale.answered > 0, self.judge.trait(at).T, np.nan)
            columns |= {f"theta_{name}": theta, f"se_{name}": error, f"evidence_{name}": self.evidence[name].to_numpy()}
        return pd.DataFrame(columns)

    @property
    def paper_posteriors(self) -> pd.DataFrame:
        """Each person's probability of random answering on each scale alone."""
        return pd.DataFrame(expit(self.fits.log_odds_by_scale), columns=list(self.survey.scales))

    def items(self, group: str = "") -> dict[str, Calibrated]:
        """Each scale's item parameters, purged of careless answers. Name the group if groups were calibrated apart."""
        return self.judge.items(group)

    @computed
    def lapses(self) -> Lapses | None:
        found = self.whole.lapses() if self.whole else None
        return found and Lapses(found.first, found.starts, self._of_assessed(found.probability))

    @computed
    def prevalence(self) -> Prevalence | None:
        """The share of careless respondents. The paper's model has one for each scale instead."""
        return self._prevalence_among(self._counted) if self.whole and len(self._counted) else None

    @computed
    def prevalence_by_group(self) -> pd.DataFrame | None:
        if self.survey.groups is None or not self.prevalence:
            return None
        groups = pd.Series(self._counted).groupby(self.survey.groups[self._counted])
        rows = {group: (len(own), *self._prevalence_among(own.to_numpy())) for group, own in groups}
        return pd.DataFrame(rows.values(), pd.Index(rows, name="group"), ["n", *Prevalence._fields])

    def check_agreement(self, zone: GrayZone | None = None) -> pd.DataFrame | None:
        """Verdicts against the attention checks, which the model never saw."""
        if not self.survey.settings.checks:
            return None
        lowest, verdicts = self.survey.checks.min(axis=1).to_numpy(), self.verdicts(zone or self.zone)
        outcomes = {"passed all": lowest == 1, "failed any": lowest == 0, "saw none": np.isnan(lowest)}
        counts = {name: np.bincount(verdicts[rows], minlength=len(VERDICTS)) for name, rows in outcomes.items()}
        return pd.DataFrame(counts, pd.Index(VERDICTS, name="verdict"))

    @computed
    def notes(self) -> list[str]:
        """Advice on the fit; for respondents judged by a saved calibration, how they differ from its sample."""
        return (
            drift_notes(self.baseline, self.whole, self.assessed) if self.baseline and self.whole else self.judge.notes
        )

    @computed
    def doubt(self) -> str | None:
        """Why no model can tell who is careless in these data, if none can."""
        return doubt_about(self.survey, self.judge.slopes, self.log_odds) if self.is_own_fit else None

    @computed
    def keys(self) -> Bools:
        """Which of all items are reverse-worded: as declared, otherwise those whose slope is clearly negative."""
        by_slope, survey = self.judge.slopes < -slope_of_loading(CLEARLY_REVERSED), self.survey
        scales = zip(survey.scales.values(), survey.usable_keys, survey.item_slices)
        return np.concatenate([by_slope[own] & (not s.options) if keys is None else keys for s, keys, own in scales])

    def keyed_answers(self, scale: str) -> Floats:
        at = list(self.survey.scales).index(scale)
        return keyed_answers(self.survey.scales[scale], self.keys[self.survey.item_slices[at]])

    @computed
    def scale_scores(self) -> pd.DataFrame:
        """Each person's mean keyed answer on each scale."""
        return pd.DataFrame({name: row_means(self.keyed_answers(name)) for name in self.survey.scales})

    @computed
    def indices(self) -> ClassicalIndices:
        return ClassicalIndices(self)

    def reliability(self, scale: str) -> PersonReliability:
        """Bell's person response curves and Rasch fit for one scale."""
        if scale not in self.survey.scales:
            raise InputError(f"There is no scale '{scale}'.{did_you_mean(scale, self.survey.scales)}")
        return self._reliabilities[scale]

    def draw_typical(self, n: int) -> Codes:
        """Typical persons from the cleaned model, with answers missing as they are in the survey."""
        rng = np.random.default_rng(self.fits.seed)
        return np.where(draw_gaps(self.survey.codes, n, rng), MISSING, self.judge.draw_typical(n, rng))

    def _of_assessed(self, values: Floats) -> Floats:
        return np.where(self.assessed, values.T, np.nan).T

    @computed
    def _wording(self) -> tuple[np.ndarray, np.ndarray]:
        """Each person's pattern, and the reason why the verdict could stop short."""
        reasons, survey = self.judge.settled[1].copy(), self.survey
        reasons[~self.assessed] = np.where(survey.answered[~self.assessed], "too few answers", "no answers")
        return self.judge.patterns, np.where(survey.excluded != "", survey.excluded, reasons)

    @computed
    def _reliabilities(self) -> dict[str, PersonReliability]:
        # On a right/wrong test an item with a negative slope is a poor item, not a reversed one.
        return {
            scale.name: PersonReliability(
                scale,
                self.keys[items] & (scale.reverse is not None or scale.n_categories.max() > 2),
                self.survey.table.index,
            )
            for scale, items in zip(self.survey.scales.values(), self.survey.item_slices)
        }

    @property
    def _counted(self) -> Ints:
        return np.flatnonzero(self.assessed & self.survey.counted)

    @computed
    def _inflation(self) -> float:
        return calibration_inflation(self.whole.main) if self.whole and self.is_own_fit else 1.0

    def _prevalence_among(self, rows: Ints) -> Prevalence:
        assert self.whole
        weights = None if self.survey.weights is None else self.survey.weights[rows]
        clusters = None if self.survey.clusters is None else self.survey.clusters[rows]
        found = prevalence_of(self.whole.log_ratios[rows], weights, clusters, self._inflation)
        settled, all_told = (
            np.average(expit(own[rows]), weights=weights) for own in (self.settled_log_odds, self.log_odds)
        )
        return found.settled(float(settled / all_told) if all_told else 1.0)


def screen(
    survey: Survey,
    model: Model = "survey",
    *,
    gray_zone: tuple[float, float] = DEFAULT_ZONE,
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
    check_starts(starts)
    check_plan(survey.settings.plan_in_force, survey)
    zone = GrayZone(*gray_zone)
    for scale in survey.scales.values():
        check_fittable(scale, survey.weights)
    whole = fit_survey(survey, times, by_group, starts - (starts > 2), seed) if model == "survey" else None
    return Screening(survey, ScaleFits(survey, starts, seed), whole, zone)
