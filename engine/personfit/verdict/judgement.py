"""The whole-survey model applied to respondents: its own sample, or any other."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, without_items
from personfit.caching import computed
from personfit.model import speed
from personfit.model.careless import AS_GOOD_AS_RANDOM, CarelessClasses, even_composition
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for, posterior_of, rescore
from personfit.model.typical import STYLES, TypicalClass
from personfit.simulation import KINDS
from personfit.verdict import directions, other_group
from personfit.verdict.habits import describe_patterns
from personfit.verdict.survey_model import Respondents, SurveyModel

ONE_DIRECTION = "no items clearly point opposite ways, so an honest opinion could look much the same"
OTHER_GROUP = "the answers share an item profile with other flagged people, who may be a different group"
HEEDING = "many such people did heed the reversed items, so this may be an honest opinion"
BEYOND_QUESTION = -10.0  # log odds so low that no gray zone reaches them


class Findings(NamedTuple):
    """What the verdicts rest on, with an entry for each respondent."""

    log_odds: Floats
    settled_log_odds: Floats  # those that honest answers cannot mimic
    reason: np.ndarray  # why these could be lower, or ""
    pattern: Ints  # positions in `KINDS`
    time_evidence: Floats  # the log likelihood ratio, careless to typical
    answer_log_likelihood: Floats  # over all classes, without the times
    style: Floats  # if typical: positive for a liking of the end categories, negative for the middle
    sees_both_directions: Bools


class ByScale(NamedTuple):
    """A row for each respondent. These take three times as long as the verdicts."""

    evidence: Floats  # (rows, scales): log likelihood ratios that add up to that of all answers
    traits: Floats  # (rows, scales, 2): the posterior mean and SD
    lapsing: Floats  # (rows, scales): the log-likelihood if typical for the first 1, 2, ... scales, then careless


@dataclass(frozen=True)
class Judgement:
    model: SurveyModel
    respondents: Respondents
    group: str = ""  # where groups are calibrated apart

    @computed
    def findings(self) -> Findings:
        return Findings(*map(np.concatenate, zip(*self.respondents.in_parts(partial(_findings, self.model)))))

    @computed
    def by_scale(self) -> ByScale:
        parts = self.respondents.in_parts(partial(_by_scale, self.model.parameters))
        return ByScale(*map(np.concatenate, zip(*parts)))

    def only(self, row: int) -> "Judgement":
        return replace(self, respondents=replace(self.respondents, rows=np.array([row])))

    def rescore(self, codes: Codes) -> Floats:
        """For any rows of answers: the log-likelihood if typical, and the log ratio of careless to typical."""
        return rescore(self.model.parameters, self.respondents.split(codes))

    def sequential_evidence(self, codes: Codes) -> Floats:
        """The same ratio with half of the careless taken as random, so that Wald's bounds hold for them too."""
        fitted = self.model.parameters
        assert fitted.composition is not None
        composition = (fitted.composition + even_composition(random=1)) / 2
        return rescore(replace(fitted, composition=composition), self.respondents.split(codes))[1]


def _findings(model: SurveyModel, respondents: Respondents) -> Findings:
    fitted, sample, answers = model.parameters, respondents.sample, respondents.answers
    assert fitted.composition is not None
    careless = CarelessClasses(sample, fitted.guessing)
    posterior = posterior_of(fitted, sample, careless=careless)
    log_odds, times = posterior.log_odds[sample.case_of], _time_evidence(fitted, respondents)
    of_answers = np.logaddexp(
        np.log1p(-fitted.prevalence) + posterior.typical.log_likelihood,
        np.log(fitted.prevalence) + careless.log_likelihood(fitted.composition),
    )
    style = np.full(len(sample), np.nan) if fitted.style is None else posterior.typical.style_posterior() @ -STYLES

    both = directions.sees_both_directions(fitted, answers)
    # On a test, right and wrong are no places on the screen, so every careless class is guessing.
    ratings = answers
    if fitted.guessing is not None:
        ratings = without_items(answers, [fitted.guessing[items] > 0 for items in sample.item_slices])
    has_ratings = np.any([(codes != MISSING).any(axis=1) for codes, _ in ratings], axis=0)
    as_random = np.where(has_ratings, (careless.posterior(fitted.composition) @ AS_GOOD_AS_RANDOM)[sample.case_of], 1)
    settled, reason = _settled(model, respondents, log_odds, times, both, as_random)
    return Findings(
        log_odds=log_odds,
        settled_log_odds=settled,
        reason=reason,
        pattern=np.where(has_ratings, describe_patterns(ratings), KINDS.index("random")),
        time_evidence=times,
        answer_log_likelihood=of_answers[sample.case_of],
        style=style[sample.case_of],
        sees_both_directions=both,
    )


def _settled(
    model: SurveyModel, respondents: Respondents, log_odds: Floats, times: Floats, both: Bools, as_random: Floats
) -> tuple[Floats, np.ndarray]:
    """The odds that honest answers cannot mimic: of ignoring reversed items, of random answers, or of the times."""
    fitted, answers = model.parameters, respondents.answers
    ignoring, in_question = both.astype(float), both & (log_odds > BEYOND_QUESTION)
    ignoring[in_question] = directions.chance_of_ignoring(fitted, respondents.where(in_question).answers, model.heeding)
    by_answers = _log_odds_of_part(log_odds, np.maximum(ignoring, as_random))
    by_times = np.where(times > 0, logit(fitted.prevalence) + times, -np.inf)
    apart = model.other_profile is not None and other_group.follows(
        model.other_profile, other_group.centred_answers(answers)
    )
    settled = np.where(apart, -np.inf, np.minimum(log_odds, np.maximum(by_answers, by_times)))
    reason = np.full(len(settled), "", object)
    reason[ignoring < 1], reason[~both], reason[apart] = HEEDING, ONE_DIRECTION, OTHER_GROUP  # the last one stands
    return settled, reason


def _log_odds_of_part(log_odds: Floats, part: Floats) -> Floats:
    """logit(part * expit(log_odds)), without rounding a near certainty."""
    return np.log(np.maximum(part, 1e-300)) - np.logaddexp(-log_odds, np.log(np.maximum(1 - part, 1e-300)))


def _time_evidence(fitted: Parameters, respondents: Respondents) -> Floats:
    if fitted.speed is None or respondents.pace is None:
        return np.zeros(len(respondents.rows))
    typical, careless = speed.log_densities(fitted.speed, respondents.pace)
    return careless - typical


def _by_scale(fitted: Parameters, respondents: Respondents) -> ByScale:
    """A scale's evidence is what it adds to those before it, averaged over reading forward and backward."""
    assert fitted.composition is not None
    sample, order = respondents.sample, respondents.survey.scale_order
    typical, careless = (
        TypicalClass(fitted, sample, grids_for(fitted, sample)),
        CarelessClasses(sample, fitted.guessing),
    )
    heads, tails = (np.array(list(typical.running(way))) for way in (order, order[::-1]))
    careless_heads = np.array([head.mixed(fitted.composition) for head in careless.running(order)])
    careless_tails, lapsed_tails = np.stack(
        [(tail.mixed(fitted.composition), tail.mixed(even_composition(0.5))) for tail in careless.running(order[::-1])],
        axis=1,
    )
    forward, backward = (np.diff(own, axis=0, prepend=0) for own in (careless_heads - heads, careless_tails - tails))
    lapsing = np.vstack([heads[:-1] + lapsed_tails[-2::-1], heads[-1]])
    return ByScale(
        evidence=((forward + backward[::-1]) / 2)[np.argsort(order)].T[sample.case_of],
        traits=np.array([typical.trait(s) for s in range(len(order))]).transpose(2, 0, 1)[sample.case_of],
        lapsing=lapsing.T[sample.case_of],
    )
