"""The whole-survey model: calibrated on a survey, then applied to it or to any other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.models import speed
from personfit.models.careless import AS_GOOD_AS_RANDOM, CarelessClasses, even_composition
from personfit.models.estimation import Convergence
from personfit.models.parameters import Parameters
from personfit.models.posterior import Posterior, posterior_of, rescore
from personfit.models.runtime import in_threads
from personfit.models.sample import Sample, sample_of
from personfit.models.typical import STYLES
from personfit.models.whole_survey import fit_whole_survey
from personfit.persons import unsettled
from personfit.persons.patterns import describe_patterns
from personfit.survey.structure import correlations, near_duplicates
from personfit.survey.survey import Survey

ENOUGH_TO_CALIBRATE = 100_000  # persons
FEWEST_TIMED = 20
NEARLY_COMPLETE = 0.8
ENOUGH_TIMERS = 3
ONE_DIRECTION = "the items all point one way, so keeping to a few favourite answers may be honest"
OTHER_GROUP = "the answers share an item profile with other flagged people, who may be a different group"


@dataclass(frozen=True)
class Preparation:
    """How a survey's answers and times are put to the model."""

    left_out: Mapping[str, str]  # item -> the item that it repeats
    time_centres: Mapping[str, float]  # each timer's median log time
    usual_answered: float


@dataclass(frozen=True)
class SurveyModel:
    """Everything needed to judge a respondent, and nothing about any respondent."""

    preparation: Preparation
    parameters: Parameters
    convergence: Convergence
    other_profile: Floats | None = None


@dataclass(frozen=True)
class Respondents:
    """Some rows of a survey, prepared."""

    survey: Survey = field(repr=False)
    rows: Ints = field(repr=False)
    preparation: Preparation

    @cached_property
    def answers(self) -> list[tuple[Codes, Ints]]:
        return self.by_scale(self.survey.codes[self.rows])

    def by_scale(self, codes: Codes) -> list[tuple[Codes, Ints]]:
        left_out = np.isin(self.survey.items, list(self.preparation.left_out))
        return self.survey.split(np.where(left_out, MISSING, codes) if left_out.any() else codes)

    @cached_property
    def pace(self) -> Floats | None:
        centres = self.preparation.time_centres
        if not centres:
            return None
        seconds = self.survey.seconds.reindex(columns=list(centres)).to_numpy(float)[self.rows]
        # A drop-out's short total says nothing, but the median over several pages survives it.
        dropped_out = self.survey.answered[self.rows] < NEARLY_COMPLETE * self.preparation.usual_answered
        unusable = dropped_out & (np.isfinite(seconds).sum(axis=1) < ENOUGH_TIMERS)
        pace = np.where(unusable, np.nan, speed.pace_of(seconds, np.array(list(centres.values()))))
        return None if np.isnan(pace).all() else pace

    @cached_property
    def sample(self) -> Sample:
        weights = self.survey.weights
        return sample_of(self.answers, None if weights is None else weights[self.rows], self.pace)

    def at_most(self, n: int) -> "Respondents":
        if len(self.rows) <= n:
            return self
        counted = replace(self, rows=self.rows[self.survey.counted[self.rows]])
        return replace(self, rows=counted.rows[counted.sample.spread_persons(n)])

    @cached_property
    def scale_order(self) -> list[int]:
        """As the questionnaire first reaches each scale."""
        position = self.survey.table.position
        return np.argsort([min(map(position.__getitem__, s.items)) for s in self.survey.scales.values()]).tolist()


@dataclass(frozen=True)
class Judgement:
    """The model's findings. Arrays have one entry for each of the respondents."""

    model: SurveyModel
    respondents: Respondents
    group: str = ""  # where groups are calibrated apart

    @property
    def sample(self) -> Sample:
        return self.respondents.sample

    @cached_property
    def careless(self) -> CarelessClasses:
        return CarelessClasses(self.sample, self.model.parameters.guessing)

    @cached_property
    def posterior(self) -> Posterior:
        return posterior_of(self.model.parameters, self.sample, careless=self.careless)

    @cached_property
    def log_odds(self) -> Floats:
        return self.posterior.log_odds[self.sample.case_of]

    @cached_property
    def answer_log_likelihood(self) -> Floats:
        """Over all classes, without the times."""
        fitted, posterior = self.model.parameters, self.posterior
        careless = np.log(fitted.prevalence) + self.careless.log_likelihood(fitted.composition)
        typical = np.log1p(-fitted.prevalence) + posterior.typical.log_likelihood
        return np.logaddexp(typical, careless)[self.sample.case_of]

    def rescore(self, codes: Codes) -> Floats:
        """For any rows of answers: the log-likelihood if typical, and the log ratio of careless to typical."""
        return rescore(self.model.parameters, self.respondents.by_scale(codes))

    def sequential_evidence(self, codes: Codes) -> Floats:
        """The same ratio with half of the careless taken as random, so that Wald's bounds hold for them too."""
        fitted = self.model.parameters
        assert fitted.composition is not None
        composition = (fitted.composition + even_composition(random=1)) / 2
        return rescore(replace(fitted, composition=composition), self.respondents.by_scale(codes))[1]

    @cached_property
    def time_evidence(self) -> Floats:
        """The log likelihood ratio, careless to typical."""
        fitted, pace = self.model.parameters.speed, self.respondents.pace
        if fitted is None or pace is None:
            return np.zeros(len(self.log_odds))
        typical, careless = speed.log_densities(fitted, pace)
        return careless - typical

    @cached_property
    def typical_so_far(self) -> list[Floats]:
        """Each case's log-likelihood if typical, after each scale of the questionnaire."""
        return list(self.posterior.typical.running(self.respondents.scale_order))

    @cached_property
    def scale_evidence(self) -> Floats:
        """(rows, scales): log likelihood ratios that add up to that of all answers.

        A scale is credited with what it adds to those before it, averaged over reading forward and backward.
        """
        assert self.model.parameters.composition is not None
        forward = self.respondents.scale_order
        evidence = np.zeros((len(self.sample), len(forward)))
        backward = self.posterior.typical.running(forward[::-1])
        for order, typical in ((forward, self.typical_so_far), (forward[::-1], backward)):
            totals = [c - t for c, t in zip(self.careless.running(order, self.model.parameters.composition), typical)]
            evidence[:, order] += np.diff(totals, axis=0, prepend=0).T / 2
        return evidence[self.sample.case_of]

    @cached_property
    def style(self) -> Floats:
        """Positive for a liking of the end categories, negative for the middle, if the person is typical."""
        if self.model.parameters.style is None:
            return np.full(len(self.log_odds), np.nan)
        return (self.posterior.typical.style_posterior() @ -STYLES)[self.sample.case_of]

    @cached_property
    def traits(self) -> list[Floats]:
        """For each scale, (rows, 2): the posterior mean and SD."""
        typical, scales = self.posterior.typical, range(len(self.sample.scales))
        return in_threads(lambda s: np.column_stack(typical.trait(s))[self.sample.case_of], scales)

    def concluded(self) -> "Judgement":
        """With every finding made, so that the likelihood's large tables can go."""
        self.settled, self.scale_evidence, self.style, self.traits, self.answer_log_likelihood  # noqa: B018
        del vars(self)["posterior"], vars(self)["careless"]
        return self

    @cached_property
    def patterns(self) -> Ints:
        return describe_patterns(self.respondents.answers)

    @cached_property
    def sees_both_directions(self) -> Bools:
        codes = np.hstack([codes for codes, _ in self.respondents.answers])
        return unsettled.sees_both_directions(self.model.parameters, self.sample.item_slices, codes)

    @cached_property
    def settled(self) -> tuple[Floats, np.ndarray]:
        """The log odds that honest answers cannot mimic, and the reason wherever they are lower."""
        fitted, log_odds = self.model.parameters, self.log_odds
        assert fitted.composition is not None
        as_random = (self.careless.posterior(fitted.composition) @ AS_GOOD_AS_RANDOM)[self.sample.case_of]
        by_random = np.log(np.maximum(as_random, 1e-300)) - np.logaddexp(
            -log_odds, np.log(np.maximum(1 - as_random, 1e-300))
        )
        by_times = np.where(self.time_evidence > 0, logit(fitted.prevalence) + self.time_evidence, -np.inf)
        one_way = ~self.sees_both_directions
        settled = np.where(one_way, np.minimum(log_odds, np.maximum(by_random, by_times)), log_odds)
        reasons = np.where(one_way, ONE_DIRECTION, "").astype(object)
        if self.model.other_profile is not None:
            apart = unsettled.follows(self.model.other_profile, unsettled.centred_answers(self.respondents.answers))
            settled[apart], reasons[apart] = -np.inf, OTHER_GROUP
        return settled, reasons


def calibrate(survey: Survey, times: bool, starts: int, seed: int, rows: Ints) -> SurveyModel:
    scales = survey.scales.values()
    guessing = np.concatenate([np.zeros(len(s.items)) if s.guessing is None else s.guessing for s in scales])
    answered = survey.answered[rows]
    centres = _time_centres(survey, rows) if times else {}
    preparation = Preparation(_repeated_items(survey, rows), centres, float(np.median(answered[answered > 0])))
    respondents = Respondents(survey, rows, preparation).at_most(ENOUGH_TO_CALIBRATE)
    fitted = fit_whole_survey(
        respondents.sample, survey.usable_keys, guessing if guessing.any() else None, starts, seed
    )
    judged = Judgement(SurveyModel(preparation, *fitted), respondents)
    flagged, centred = judged.log_odds > 0, unsettled.centred_answers(respondents.answers)
    typical = ~flagged & (survey.answered[respondents.rows] > 0)
    return replace(judged.model, other_profile=unsettled.other_profile(centred, flagged, typical))


def _repeated_items(survey: Survey, rows: Ints) -> dict[str, str]:
    """Of two near-duplicates one is left out. Together they would capture the trait, and misfit the honest."""
    repeats = {}
    for scale in survey.scales.values():
        for pair in near_duplicates(correlations(scale.codes[rows])):
            kept, dropped = sorted(scale.items[item] for item in pair)
            repeats[dropped] = kept
    return repeats


def _time_centres(survey: Survey, rows: Ints) -> dict[str, float]:
    logs = np.log(survey.seconds.iloc[rows][survey.answered[rows] > 0])
    return {
        name: float(own.median()) for name, own in logs.items() if own.count() >= FEWEST_TIMED and own.nunique() > 1
    }
