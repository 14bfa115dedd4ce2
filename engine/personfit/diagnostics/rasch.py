"""The Rasch model by joint maximum likelihood: P(right) = logistic(ability - difficulty)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.errors import InputError
from personfit.model.items import Items

EXTREME_SCORE_SHIFT = 0.3  # a perfect score is measured as if it were this much lower


@dataclass(frozen=True)
class Rasch:
    """Abilities average 0 over the persons who entered the fit. NaN for a person or item without answers."""

    ability: Floats
    ability_se: Floats
    difficulty: Floats
    difficulty_se: Floats
    extreme_persons: Bools
    extreme_items: Bools

    @property
    def items(self) -> Items:
        return Items.of(np.ones(len(self.difficulty)), np.nan_to_num(self.difficulty)[:, None])


def fit_rasch(codes: Codes) -> Rasch:
    """Abilities and difficulties. Extreme scores and constant items have none that is finite, and are measured last."""
    right = codes == 1
    answered = codes != MISSING
    persons = np.ones(len(codes), bool)
    items = np.ones(codes.shape[1], bool)
    while True:
        mixed_persons = persons & _mixed(right[:, items], answered[:, items])
        mixed_items = items & _mixed(right[mixed_persons].T, answered[mixed_persons].T)
        if (mixed_persons == persons).all() and (mixed_items == items).all():
            break
        persons = mixed_persons
        items = mixed_items
    if items.sum() < 2:
        raise InputError("A Rasch fit needs at least two items that some people got right and others wrong.")

    core_right = right[persons][:, items]
    core_answered = answered[persons][:, items]
    first, _, sizes = _alike(core_right, core_answered)
    scores = core_right[first].sum(axis=1)
    seen = core_answered[first]
    totals = core_right.sum(axis=0)
    counts = seen * sizes[:, None]
    ability = np.zeros(len(first))
    difficulty = np.zeros(items.sum())
    for _ in range(1000):
        ability += _step(scores, seen, ability, difficulty).change
        ability -= np.average(ability, weights=sizes)
        change = _step(totals, counts.T, -difficulty, -ability).change
        difficulty -= change
        if np.abs(change).max() < 1e-8:
            break

    first, kind_of, _ = _alike(right[:, items], answered[:, items])
    abilities, errors = _measure(right[first][:, items].sum(axis=1), answered[first][:, items], difficulty)
    answers_by_kind = np.array([np.bincount(kind_of[saw & persons], minlength=len(first)) for saw in answered.T])
    easiness, difficulty_se = _measure(right[persons].sum(axis=0), answers_by_kind, -np.nan_to_num(abilities))
    extreme = ~persons & answered.any(axis=1)
    return Rasch(abilities[kind_of], errors[kind_of], -easiness, difficulty_se, extreme, ~items)


def _alike(right: Bools, answered: Bools) -> tuple[Ints, Ints, Ints]:
    """Persons with one score on the same items share an ability: one of each kind, each one's kind, and the sizes."""
    keys = np.column_stack([np.packbits(answered, axis=1), right.sum(axis=1)]).astype(np.int16, order="C")
    rows = keys.view(f"V{2 * keys.shape[1]}").ravel()
    _, first, kind_of, sizes = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    return first, kind_of, sizes


def _mixed(right: Bools, answered: Bools) -> Bools:
    return np.asarray(right.any(axis=1) & (answered & ~right).any(axis=1))


class _Step(NamedTuple):
    change: Floats
    information: Floats


def _step(scores: np.ndarray, attempts: np.ndarray, measures: Floats, against: Floats) -> _Step:
    """A Newton step for each row's measure, and its information. `attempts` counts its answers by column."""
    chance = expit(measures[:, None] - against)
    expected = chance * attempts
    information = np.einsum("ij,ij->i", expected, 1 - chance) + 1e-12
    return _Step(np.clip((scores - expected.sum(axis=1)) / information, -1, 1), information)


def _measure(raw_scores: Ints, attempts: np.ndarray, against: Floats) -> tuple[Floats, Floats]:
    n = attempts.sum(axis=1)
    scores = np.clip(raw_scores, EXTREME_SCORE_SHIFT, n - EXTREME_SCORE_SHIFT) * (n > 0)
    measures = np.log((scores + 0.5) / (n - scores + 0.5)) + against.mean()
    for _ in range(100):
        change, information = _step(scores, attempts, measures, against)
        measures += change
        if np.abs(change).max() < 1e-8:
            break
    return np.where(n > 0, measures, np.nan), np.where(n > 0, information**-0.5, np.nan)
