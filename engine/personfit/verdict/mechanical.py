"""Answers that look mechanical without any model. A crowd of them can bend a model until they fit it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Ints, ScaleCodes
from personfit.numerics.patterns import distinct_rows
from personfit.verdict.directions import turned_round
from personfit.verdict.habits import SAME_ANSWER, habits_of

FEWEST_ANSWERS = 20  # fewer may repeat by chance
LONGEST_PERIOD = 20  # a zigzag over 11 categories
REGULAR = 0.7  # Cohen's kappa between the answers and those one period earlier
FEWEST_COPIES = 5
FEWEST_IN_CROWD, SHARE_IN_CROWD = 3, 0.005


class Suspects(NamedTuple):
    straight: Bools  # a straight line that runs on through the reversed items
    patterned: Bools  # a cycle, or a long record that a crowd shares; but not one opinion throughout


def suspects_among(answers: ScaleCodes, keys: Sequence[Bools | None], order: Ints) -> Suspects:
    reverse = [np.zeros(len(k), bool) if own is None else own for own, (_, k) in zip(keys, answers)]
    as_given, as_keyed = (habits_of(own).repeating for own in (answers, turned_round(answers, reverse)))
    codes = np.hstack([own for own, _ in answers])[:, order]
    return Suspects(
        straight=(as_given >= SAME_ANSWER) & (as_keyed < as_given),
        patterned=(_is_periodic(codes) | _is_copied(codes)) & (as_keyed < SAME_ANSWER),
    )


def is_a_crowd(who: Bools) -> bool:
    return int(who.sum()) >= max(FEWEST_IN_CROWD, SHARE_IN_CROWD * len(who))


def _is_copied(codes: Codes) -> Bools:
    """Far more often than the usual record, since files get appended twice. The original is no copy."""
    originals, record = distinct_rows(codes.T)
    counts = np.bincount(record)
    is_copy = counts[record] >= max(FEWEST_COPIES * np.median(counts), SHARE_IN_CROWD * len(codes))
    is_copy[originals] = False
    return is_copy & ((codes != MISSING).sum(axis=1) >= FEWEST_ANSWERS)


def _is_periodic(codes: Codes) -> Bools:
    answered = codes != MISSING
    counts = np.array([(codes == k).sum(axis=1) for k in range(codes.max() + 1)])
    chance = ((counts / np.maximum(answered.sum(axis=1), 1)) ** 2).sum(axis=0)
    found = np.zeros(len(codes), bool)
    for period in range(2, min(LONGEST_PERIOD, codes.shape[1] - FEWEST_ANSWERS) + 1):
        both = answered[:, period:] & answered[:, :-period]
        pairs, repeats = both.sum(axis=1), (both & (codes[:, period:] == codes[:, :-period])).sum(axis=1)
        found |= (pairs >= FEWEST_ANSWERS) & (repeats > pairs * (chance + REGULAR * (1 - chance)))
    return found
