"""`pf.screen`: one verdict for each person in a survey."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.copies import Copies, copies_in
from personfit.diagnostics.deciding_model import DecidingModel
from personfit.diagnostics.fit import STARTS, ScaleFit, check_starts
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.diagnostics.indices import ClassicalIndices
from personfit.diagnostics.model_free import row_means
from personfit.diagnostics.reliability import PersonReliability
from personfit.diagnostics.scale_scores import keyed_answers
from personfit.errors import InputError, did_you_mean
from personfit.model.items import Items, slope_of_loading
from personfit.model.responses import places_shown
from personfit.numerics.runtime import in_threads
from personfit.screening.drift import Baseline, drift_notes
from personfit.screening.exclusions import apply_plan
from personfit.screening.judge import Judge, Model, Wording
from personfit.screening.notes import doubt_about
from personfit.screening.rules import check_plan
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.survey_judge import SurveyJudge, fit_survey
from personfit.simulation import draw_gaps
from personfit.survey.scale import check_fittable
from personfit.survey.survey import Survey
from personfit.verdict.prevalence import Prevalence
from personfit.verdict.verdicts import DEFAULT_ZONE, NOT_ASSESSED, TYPICAL, UNDECIDED, VERDICTS, GrayZone

MODEL_NAMES = {"survey": "whole-survey model", "paper": "paper's model, scale by scale"}
CLEARLY_REVERSED = 0.25  # a loading; setting straight lines aside can tip a weak item just below zero


@dataclass(frozen=True)
class Screening:
    """Arrays and tables have a row for every row of the file. Most are computed on first use."""

    survey: Survey = field(repr=False)
    fits: ScaleFits = field(repr=False)
    judge: Judge = field(repr=False)  # the model that gives the verdicts
    zone: GrayZone = field(default_factory=GrayZone)
    baseline: Baseline | None = field(default=None, repr=False)  # of the sample that a saved calibration came from

    @property
    def model(self) -> Model:
        return self.judge.name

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
        verdicts = self.verdicts(self.zone)
        in_threads(partial(getattr, self), ["copies", "scores"])  # neither keeps all cores busy
        exclusions = apply_plan(self.survey.settings.plan_in_force, self, verdicts)
        table = self.verdict_table(self.zone)
        table = table.assign(removed_by=exclusions.removed_by, copy_of=self.copies.copy_of(self.survey.ids))
        return pd.concat([table, self.scores], axis=1).set_axis(self.survey.table.index)

    @computed
    def copies(self) -> Copies:
        """The sets of records that share more answers than honest people would by chance."""
        return copies_in(self.survey, self.items_by_rows(), self.assessed)

    def items_by_rows(self) -> list[tuple[Ints, list[Items]]]:
        """Each calibration's rows, with its scales' items."""
        members = self.judge.members.items()
        return [(rows, [scale.items for scale in self.items(group).values()]) for group, rows in members]

    @computed
    def assessed(self) -> Bools:
        return ~np.isnan(self.log_odds)

    @property
    def log_odds(self) -> Floats:
        return self.judge.log_odds

    def verdicts(self, zone: GrayZone) -> Ints:
        """Positions in `VERDICTS`."""
        return zone.verdicts(self.log_odds)

    def verdict_table(self, zone: GrayZone, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        """Under any gray zone, with no refit. Indexed by position."""
        log_odds = self.log_odds[rows]
        verdicts = zone.verdicts(log_odds)
        table = {
            "id": self.survey.ids[rows],
            "verdict": np.array(VERDICTS, object)[verdicts],
            "posterior": expit(log_odds),
            "log_odds": log_odds,
            "pattern": np.where((verdicts == TYPICAL) | (verdicts == NOT_ASSESSED), "", self.wording.pattern[rows]),
            "reason": np.where((verdicts == UNDECIDED) | (verdicts == NOT_ASSESSED), self.wording.reason[rows], ""),
        }
        return pd.DataFrame(table, pd.RangeIndex(len(self.survey))[rows])

    @computed
    def wording(self) -> Wording:
        """The judge's, with the reason why each of the others was not assessed."""
        survey = self.survey
        reasons = self.judge.wording.reason.copy()
        reasons[~self.assessed] = np.where(survey.answered[~self.assessed], "too few answers", "no answers")
        return self.judge.wording._replace(reason=np.where(survey.excluded != "", survey.excluded, reasons))

    @computed
    def evidence(self) -> pd.DataFrame:
        """What each scale adds to the log odds; under the paper's model, its own log likelihood ratio."""
        return pd.DataFrame(
            self._of_assessed(self.judge.scale_evidence), self.survey.table.index, list(self.survey.scales)
        )

    @property
    def evidence_used(self) -> list[str]:
        """In words, what the verdict rests on."""
        return ["the answers", *(source.title for source in self.judge.further_evidence if source.remark)]

    @computed
    def checks_failed(self) -> Floats | None:
        """How many each person failed, NaN for whoever saw none; None without checks."""
        return (1 - self.survey.checks).sum(axis=1, min_count=1).to_numpy() if self.survey.settings.checks else None

    @computed
    def scores(self) -> pd.DataFrame:
        """Whatever in the person table does not depend on the gray zone. Indexed by position."""
        survey = self.survey
        columns: dict[str, np.ndarray] = {"answered": survey.answered}
        if survey.groups is not None:
            columns["group"] = survey.groups
        if self.checks_failed is not None:
            columns["checks_failed"] = self.checks_failed
        judged = self.judge.columns | {source.column: source.values for source in self.judge.further_evidence}
        columns |= {name: self._of_assessed(values) for name, values in judged.items()}
        for at, (name, scale) in enumerate(survey.scales.items()):
            theta, error = np.where(scale.answered > 0, self.judge.trait(at), np.nan)
            columns |= {f"theta_{name}": theta, f"se_{name}": error, f"evidence_{name}": self.evidence[name].to_numpy()}
        return pd.DataFrame(columns)

    @property
    def paper_posteriors(self) -> pd.DataFrame:
        """Each person's probability of random answering on each scale alone."""
        return pd.DataFrame(expit(self.fits.log_odds_by_scale), self.survey.table.index, list(self.survey.scales))

    def items(self, group: str = "") -> dict[str, ScaleItems]:
        """Each scale's item parameters, purged of careless answers. Name the group if groups were calibrated apart."""
        return self.judge.items(group)

    @computed
    def places(self) -> Floats:
        """(rows, items): where each was shown, as `lapse_onset` counts. A calibration's order outranks the file's."""
        orders = (model.questionnaire.order for model in self.judge.models.values())
        places = places_shown(next(orders, self.survey.order), self.survey.positions)
        return np.broadcast_to(places, self.survey.codes.shape)

    @computed
    def lapses(self) -> pd.DataFrame | None:
        """By position, whoever probably lapsed: `probability` and `onset`. None where lapses cannot be seen."""
        columns = self.judge.columns
        if np.isnan(columns.get("lapse_probability", np.nan)).all():
            return None
        table = pd.DataFrame({"probability": columns["lapse_probability"], "onset": columns["lapse_onset"]})
        return table[self.assessed & table["onset"].notna()].astype({"onset": int})

    @property
    def attending(self) -> pd.Series | None:
        """By place in the order shown: the share who are neither careless throughout nor have lapsed."""
        if self.lapses is None or not self.assessed.any():
            return None
        shown_before = (self.places[self.lapses.index] < self.lapses[["onset"]].to_numpy()).sum(axis=1)
        lapsed = np.bincount(shown_before + 1, minlength=len(self.survey.items) + 1)
        throughout = np.count_nonzero(np.delete(self.log_odds, self.lapses.index) > 0)
        return pd.Series(1 - (throughout + lapsed.cumsum()) / self.assessed.sum()).iloc[1:]

    @computed
    def prevalence(self) -> Prevalence | None:
        """The share of detectably careless respondents. The paper's model has one for each scale instead."""
        return self.judge.prevalence_among(self._counted) if len(self._counted) else None

    @computed
    def prevalence_by_group(self) -> pd.DataFrame | None:
        if self.survey.groups is None or not self.prevalence:
            return None
        groups = pd.Series(self._counted).groupby(self.survey.groups[self._counted])
        table = pd.DataFrame([self.judge.prevalence_among(rows.to_numpy()) for _, rows in groups], groups.size().index)
        return pd.concat([groups.size().rename("n"), table], axis=1).rename_axis("group")

    def check_agreement(self, zone: GrayZone | None = None) -> pd.DataFrame | None:
        """The verdicts that the model gives without the attention checks, against those checks."""
        if self.checks_failed is None:
            return None
        verdicts = (zone or self.zone).verdicts(self.judge.log_odds_without_checks)
        failed = self.checks_failed
        outcomes = {"passed all": failed == 0, "failed any": failed > 0, "saw none": np.isnan(failed)}
        counts = {name: np.bincount(verdicts[rows], minlength=len(VERDICTS)) for name, rows in outcomes.items()}
        return pd.DataFrame(counts, pd.Index(VERDICTS, name="verdict"))

    @computed
    def notes(self) -> list[str]:
        """Advice on the fit; for respondents judged by a saved calibration, how they differ from its sample."""
        if self.baseline and isinstance(self.judge, SurveyJudge):
            return drift_notes(self.baseline, self.judge)
        return self.judge.notes

    @computed
    def doubt(self) -> str | None:
        """Why no model can tell who is careless in these data, if none can."""
        return doubt_about(self.survey, self.judge.slopes, self.log_odds) if self.is_own_fit else None

    @computed
    def keys(self) -> Bools:
        """Which of all items are reverse-worded: as declared, otherwise those whose slope is clearly negative."""
        survey = self.survey
        by_slope = self.judge.slopes < -slope_of_loading(CLEARLY_REVERSED)
        scales = zip(survey.scales.values(), survey.usable_keys, survey.item_slices)
        return np.concatenate(
            [by_slope[items] & (not scale.options) if keys is None else keys for scale, keys, items in scales]
        )

    def keyed_answers(self, scale: str) -> Floats:
        at = list(self.survey.scales).index(scale)
        return keyed_answers(self.survey.scales[scale], self.keys[self.survey.item_slices[at]])

    @computed
    def scale_scores(self) -> pd.DataFrame:
        """Each person's mean keyed answer on each scale."""
        means = {name: row_means(self.keyed_answers(name)) for name in self.survey.scales}
        return pd.DataFrame(means, self.survey.table.index)

    @computed
    def indices(self) -> ClassicalIndices:
        return ClassicalIndices(self)

    @computed
    def deciding_model(self) -> DecidingModel | None:
        """The whole-survey model, to be set beside each scale's GRM and mixture; None if the paper's model judges."""
        judge = self.judge
        if not isinstance(judge, SurveyJudge):
            return None
        draw = partial(judge.draw, typical_only=False)
        return DecidingModel(self.survey, judge.items(judge.main_group), judge.main_group, draw)

    def reliability(self, scale: str) -> PersonReliability:
        """Bell's person response curves and Rasch fit for one scale."""
        if scale not in self.survey.scales:
            raise InputError(f"There is no scale '{scale}'.{did_you_mean(scale, self.survey.scales)}")
        return self._reliabilities[scale]

    def draw_typical(self, n: int) -> Codes:
        """Typical persons from the cleaned model, with answers missing as they are in the survey."""
        rng = np.random.default_rng(self.fits.seed)
        return np.where(draw_gaps(self.survey.codes, n, rng), MISSING, self.judge.draw(n, rng, typical_only=True))

    def _of_assessed(self, values: Floats) -> Floats:
        return np.where(self.assessed, values.T, np.nan).T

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


def screen(
    survey: Survey,
    model: Model = "survey",
    *,
    gray_zone: tuple[float, float] = DEFAULT_ZONE,
    times: bool = True,
    checks: bool = True,
    by_group: bool = False,
    starts: int = STARTS,
    seed: int = 0,
) -> Screening:
    """Judge every respondent.

    model: "survey" for the whole-survey model; "paper" for the largest per-scale posterior of the paper's.
    gray_zone: posteriors between these two are undecided.
    times, checks: use the response times and the attention checks as evidence, where the survey has them.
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
    fits = ScaleFits(survey, starts, seed)
    judge: Judge = (
        fits if model == "paper" else fit_survey(survey, times, checks, by_group, starts - (starts > 2), seed)
    )
    return Screening(survey, fits, judge, zone)
