"""People who start well and give up: a change point in the order shown, from answers and times."""

from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit, logit

from personfit.arrays import MISSING, Floats, log_sum_exp
from personfit.model.evidence.times import LEAST_SPREAD, SD_PER_DEVIATION, Times, log_paces
from personfit.model.grid import grid_of
from personfit.model.lapse_ratios import answer_log_ratios
from personfit.model.parameters import Parameters
from personfit.model.responses import Responses, places_shown
from personfit.model.stored import Chance, Moderate, Positive, Positives

IMPOSSIBLE = -1e4  # a log-likelihood that stays finite
IMAGINED_LAPSES = 0.5
IMAGINED_ATTENTIVE = 50.0
FEWEST_PAGES = 4
NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class Pacing:
    """Log times are the page's plus the person's, less a common speeding-up. After a lapse they drop."""

    speeding_up: Moderate  # for each unit of the log of the place
    spread: Positive  # within a person
    drops: Positives = field(default_factory=lambda: np.array([0.25, 0.5, 1.0, 1.5]))
    weight: Chance = 0.33  # neighbouring times are far from independent
    longest_pause: Positive = 2.0  # in spreads; a time may be twice as far below the usual

    def log_ratios(self, responses: Responses, times: Times) -> Floats:
        """(persons, places): of a lapse there, to none."""
        places, paces = _timed_pages(responses, times)
        residuals = _centred(paces + self.speeding_up * np.log1p(places))
        residuals = residuals.clip(-2 * self.longest_pause * self.spread, self.longest_pause * self.spread)
        residuals -= pd.DataFrame(residuals).mean(axis=1).to_numpy()[:, None]
        counts = _from_each_place(places, np.isfinite(residuals), responses)
        shortfall = -_from_each_place(places, np.nan_to_num(residuals), responses)[..., None]
        contrast = (counts * (1 - counts / np.maximum(counts[:, :1], 1)))[..., None]
        by_drop = self.weight * self.drops * (shortfall - self.drops * contrast / 2) / self.spread**2
        return log_sum_exp(by_drop) - np.log(len(self.drops))


class Lapsed(NamedTuple):
    """An entry for each person."""

    probability: Floats
    onset: Floats  # the median place of the first careless answer, from 1; NaN unless a lapse is probable
    careless: Floats  # the probability of being careless that a long lapse gives


@dataclass(frozen=True)
class Lapses:
    share: Chance = 0.01  # of those who began attentively
    pacing: Pacing | None = None
    shortest_head: Annotated[int, Field(ge=1)] = 8  # answers
    shortest_tail: Annotated[int, Field(ge=1)] = 8
    long_part: Chance = 1 / 3  # of a person's answers
    plausible: Chance = 0.1  # a lapse counts as long if it has this chance of being so
    slips: Chance = 0.002  # of a typical person, so that no one answer makes a lapse
    odd_scales: Chance = 0.002  # nor one scale
    caution: Moderate = 0.6  # off the log odds, since late scales may just fit badly
    # A long lapse gives a probability of being careless: this part of its own, up to a limit that is undecided.
    long_counts: Chance = 0.45
    most_counted: Chance = 0.25
    trait_nodes: Annotated[int, Field(ge=4, le=256)] = 16
    trait_reach: Positive = 3.5

    @classmethod
    def for_length(cls, n_items: int) -> "Lapses | None":
        """Before any data; None if the survey is too short to show a lapse."""
        return cls() if n_items > cls.shortest_head + cls.shortest_tail else None

    def find(self, parameters: Parameters, responses: Responses, times: Times | None, if_typical: Floats) -> Lapsed:
        """Who lapsed and where, rather than attending throughout or never. For `if_typical`, see `fit_lapses`."""
        by_place = self.log_ratios(parameters, responses, times)
        total = log_sum_exp(by_place)
        probability = expit(logit(self.share) + total + if_typical - self.caution)
        rows = np.flatnonzero(probability > NEGLIGIBLE)
        begun = np.exp(by_place[rows] - total[rows, None]).cumsum(axis=1)
        place = (begun < 0.5).sum(axis=1)
        order = np.broadcast_to(responses.order, responses.codes.shape)[rows]
        answered = np.take_along_axis(responses.codes[rows] != MISSING, order, axis=1)
        is_long = np.zeros(len(responses), bool)
        longest_tail = (answered & (begun >= self.plausible)).sum(axis=1)
        is_long[rows] = longest_tail >= self.long_part * responses.answered[rows] - 1e-9
        places = places_shown(responses.questionnaire.order, responses.positions)
        onset = np.full(len(responses), np.nan)
        onset[rows] = np.broadcast_to(places, responses.codes.shape)[rows, order[np.arange(len(rows)), place]]
        careless = np.minimum(self.long_counts * probability, self.most_counted) * is_long
        return Lapsed(probability, np.where(probability > 0.5, onset, np.nan), careless)

    def log_ratios(self, parameters: Parameters, responses: Responses, times: Times | None) -> Floats:
        """(persons, places): of a lapse there to typical answers throughout, with the place's prior."""
        grid = grid_of(self.trait_nodes, self.trait_reach)
        logs = answer_log_ratios(parameters, responses, grid, self.slips, self.odd_scales) / parameters.repetition
        if self.pacing and times and responses.seconds is not None:
            logs += self.pacing.log_ratios(responses, times)
        answered = np.take_along_axis(responses.codes != MISSING, responses.order, axis=1)
        head = answered.cumsum(axis=1, dtype=np.int16) - answered
        tail = responses.answered[:, None] - head
        is_possible = answered & (head >= self.shortest_head) & (tail >= self.shortest_tail)
        return np.where(is_possible, logs - np.log(np.maximum(is_possible.sum(axis=1), 1))[:, None], IMPOSSIBLE)


def fit_lapses(parameters: Parameters, responses: Responses, times: Times | None, if_typical: Floats) -> Lapses | None:
    """With the share that fits these people; None if the survey is too short.

    `if_typical` is each person's log probability of the typical class, were there no lapses.
    """
    lapses = Lapses.for_length(len(responses.questionnaire))
    if lapses is None:
        return None
    lapses = replace(lapses, pacing=_pacing_of(responses, times) if times else None)
    log_ratios = log_sum_exp(lapses.log_ratios(parameters, responses, times))
    weights = np.ones(len(responses)) if responses.weights is None else responses.weights
    weights = weights * (log_ratios > IMPOSSIBLE / 2)
    share = lapses.share
    for _ in range(200):
        lapsed = expit(logit(share) + log_ratios + if_typical)
        began_well = weights @ (lapsed + (1 - lapsed) * np.exp(if_typical))
        before = share
        share = (weights @ lapsed + IMAGINED_LAPSES) / (began_well + IMAGINED_LAPSES + IMAGINED_ATTENTIVE)
        if abs(share - before) < 1e-4 * share:
            break
    return replace(lapses, share=float(share))


def _pacing_of(responses: Responses, times: Times) -> Pacing | None:
    if sum(map(bool, responses.questionnaire.timers.values())) < FEWEST_PAGES:
        return None
    places, paces = _timed_pages(responses, times)
    paces = _centred(paces)
    known = np.isfinite(paces)
    if not known.any():
        return None
    usual = pd.Series(paces[known]).groupby(places[known]).median()
    speeding_up = -np.polyfit(np.log1p(usual.index), usual, 1)[0] if len(usual) > 1 else 0.0
    spread = SD_PER_DEVIATION * np.nanmedian(np.abs(_centred(paces + speeding_up * np.log1p(places))))
    return Pacing(float(speeding_up), max(float(spread), LEAST_SPREAD))


def _timed_pages(responses: Responses, times: Times) -> tuple[np.ndarray, Floats]:
    """(persons, pages), for the timers whose items are known: the page's middle place, and its centred log pace."""
    pages = list(responses.questionnaire.timers.values())
    place_of_item = np.argsort(responses.order, axis=1)
    places = np.column_stack([place_of_item[:, page].sum(axis=1) // len(page) for page in pages if page])
    paces = (log_paces(responses) - times.centres)[:, [bool(page) for page in pages]]
    return np.broadcast_to(places, paces.shape), paces


def _centred(values: Floats) -> Floats:
    """Each row less its median, over the values that are known."""
    return values - pd.DataFrame(values).median(axis=1).to_numpy()[:, None]


def _from_each_place(places: np.ndarray, values: np.ndarray, responses: Responses) -> Floats:
    """(persons, places): the sum of the values that lie at each place or later."""
    cells = places + responses.codes.shape[1] * np.arange(len(responses))[:, None]
    by_place = np.bincount(cells.ravel(), values.ravel(), responses.codes.size).reshape(responses.codes.shape)
    return by_place[:, ::-1].cumsum(axis=1)[:, ::-1]
