"""The one path from a model and responses to a probability, a verdict and its reason."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
from scipy.special import logit

from personfit.arrays import Bools, Floats, Ints
from personfit.model.classes.base import Description
from personfit.model.lapses import Lapsed
from personfit.model.responses import Responses
from personfit.numerics.runtime import in_waves, slices
from personfit.verdict import other_group
from personfit.verdict.answer_fit import AnswerFit
from personfit.verdict.survey_model import SurveyModel, without_items
from personfit.verdict.verdicts import GrayZone

T = TypeVar("T")

PERSON_SCALES_IN_PART = 40_000
LAPSED = Description("lapse", "The answers begin as most people's do, and then stop following the questions")
ONLY_IN_PART = "the earlier answers look attentive, and may be worth keeping"
ORDINARY = Description("", "The answers hang together as most people's do")


@dataclass(frozen=True)
class Odds:
    """Arrays have an entry for each person. The prior and the evidence add up to the log odds."""

    log_odds: Floats  # NaN for too few answers
    prior: Floats
    answer_evidence: Floats
    source_evidence: dict[str, Floats]
    lapse_evidence: Floats


@dataclass(frozen=True)
class Judgement:
    """Arrays have an entry for each person."""

    odds: Odds
    pattern: np.ndarray  # of the careless answering that the answers are most like
    description: np.ndarray  # the same in a sentence
    reason: np.ndarray  # why answers like these cannot settle the case, or ""
    lapse_probability: Floats
    lapse_onset: Floats  # the place of the first careless answer, from 1; NaN unless a lapse is probable
    long_lapse: Floats  # the probability of being careless that it gives by itself
    log_ratios: Floats  # untempered, of careless throughout to attentive, as far as they count
    wald_evidence: Floats  # the same in full: Wald's error rates hold only for a true likelihood ratio
    log_likelihood: Floats  # of the answers, over all classes
    style: Floats  # if typical: positive for a liking of the end categories, negative for the middle

    def verdicts(self, zone: GrayZone) -> Ints:
        """Positions in `VERDICTS`."""
        return zone.verdicts(self.odds.log_odds)


def judge(model: SurveyModel, responses: Responses) -> Judgement:
    """Each person's judgement, which depends on the model and on that person alone."""
    return merged(in_parts(partial(_judge_part, model), without_items(responses, model.left_out)))


def weigh(model: SurveyModel, responses: Responses, log_ratios: Floats, long_lapse: Floats) -> Odds:
    """The odds of being careless throughout or, failing that, through a long lapse."""
    raw_prior = logit(model.parameters.prevalence)
    prior = model.weighing.tempered(np.full(len(responses), raw_prior))
    from_answers = model.weighing.tempered(raw_prior + log_ratios)
    source_evidence = model.weighing.evidence(responses)
    throughout = from_answers + sum(source_evidence.values())
    lapse_evidence = np.log1p(long_lapse * np.exp(-throughout.clip(-500))) - np.log1p(-long_lapse)
    log_odds = np.where(responses.answered < model.fewest_answers, np.nan, throughout + lapse_evidence)
    return Odds(log_odds, prior, from_answers - prior, source_evidence, lapse_evidence)


def in_parts(work: Callable[[Responses], T], responses: Responses) -> list[T]:
    """The likelihood's tables are large, so they are made for a part of the persons at a time."""
    parts = slices(len(responses), PERSON_SCALES_IN_PART // len(responses.questionnaire.scale_sizes))
    return in_waves(lambda part: work(responses[part]), parts)


def merged(parts: Sequence[T], join: Callable[[list[Any]], np.ndarray] = np.concatenate) -> T:
    """One record of arrays from several, field by field. A key that a part lacks reaches `join` as None."""
    first: Any = parts[0]
    record = type(first)
    if is_dataclass(first):
        return record(*(merged([getattr(part, field.name) for part in parts], join) for field in fields(first)))
    if isinstance(first, dict):
        tables: Any = parts
        return cast(T, {key: join([table.get(key) for table in tables]) for key in ChainMap(*tables)})
    return cast(T, join(list(parts)))


def _judge_part(model: SurveyModel, responses: Responses) -> Judgement:
    fit = AnswerFit.of(model, responses)
    in_other_group = fit.in_other_group(model)
    prevalence = model.parameters.prevalence
    log_ratios = fit.raw_log_odds(in_other_group) - logit(prevalence)
    lapsed = _lapsed(model, fit, in_other_group)
    descriptions = _descriptions(model, fit, lapsed.probability > 0.5, ordinary=log_ratios <= 0)
    posterior = fit.posterior
    log_likelihood = np.logaddexp(
        np.log1p(-prevalence) + posterior.if_typical, np.log(prevalence) + posterior.if_careless
    )
    return Judgement(
        odds=weigh(model, responses, log_ratios, lapsed.careless),
        pattern=descriptions[:, 0],
        description=descriptions[:, 1],
        reason=_reasons(model, fit, lapsed, in_other_group),
        lapse_probability=lapsed.probability,
        lapse_onset=lapsed.onset,
        long_lapse=lapsed.careless,
        log_ratios=log_ratios,
        wald_evidence=posterior.log_ratios[fit.sample.case_of],
        log_likelihood=log_likelihood[fit.sample.case_of] * model.parameters.repetition,
        style=posterior.typical.mean_style()[fit.sample.case_of],
    )


def _lapsed(model: SurveyModel, fit: AnswerFit, in_other_group: Bools) -> Lapsed:
    if model.lapses is None:
        unknown = np.full(len(fit.responses), np.nan)
        return Lapsed(probability=unknown, onset=unknown, careless=np.zeros(len(unknown)))
    if_typical = np.where(in_other_group, -np.inf, fit.log_chance_of_typical)
    return model.lapses.find(model.parameters, fit.responses, model.times, if_typical)


def _descriptions(model: SurveyModel, fit: AnswerFit, lapsed: Bools, ordinary: Bools) -> np.ndarray:
    """(persons, 2): the pattern and the sentence of each person's likeliest careless class."""
    descriptions = np.empty((len(lapsed), 2), object)
    likeliest = np.argmax(list(fit.careless_classes.values()), axis=0)
    for at, name in enumerate(fit.careless_classes):
        if (members := (likeliest == at) & ~ordinary).any():
            latent = model.parameters.classes[name]
            descriptions[members] = np.array(latent.descriptions, object)[latent.describe(fit.responses[members])]
    descriptions[ordinary] = np.array(ORDINARY, object)
    descriptions[lapsed] = np.array(LAPSED, object)
    return descriptions


def _reasons(model: SurveyModel, fit: AnswerFit, lapsed: Lapsed, in_other_group: Bools) -> np.ndarray:
    reasons = np.full(len(fit.responses), "", object)
    for name, chances in fit.honest_classes.items():
        reasons[chances > 0.5] = model.parameters.classes[name].descriptions[0].sentence
    reasons[lapsed.probability > 0.5] = ONLY_IN_PART
    reasons[in_other_group] = other_group.REASON
    return reasons
