"""Records that share more answers than any two honest people in a sample of this size would."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Ints
from personfit.caching import computed
from personfit.diagnostics.crowds import crowds_in, items_fitted_to
from personfit.diagnostics.surprise import NATS_PER_STEP, Surprise, surprise_of
from personfit.model.items import Items
from personfit.numerics.runtime import in_waves, kernel
from personfit.survey.repeats import ALONE, sets_of
from personfit.survey.survey import Survey

FALSE_LINKS = 0.002  # a bound on the chance that an honest person is linked to anybody
MOST_CHANGED = 0.25  # of the answers, in a near copy
FEW_CHANGES = 12.0  # the share changed in a copy has a Beta(1, this) prior
SORTINGS = 24
NEIGHBOURS = 2


@dataclass(frozen=True)
class Copies:
    first: Ints  # for each row, the first row of its set; `ALONE` outside any

    @property
    def in_a_set(self) -> Bools:
        return self.first != ALONE

    @property
    def later(self) -> Bools:
        """The rows that repeat an earlier one."""
        return self.in_a_set & (self.first != np.arange(len(self.first)))

    @computed
    def sets(self) -> list[Ints]:
        """Each set's rows, the largest set first."""
        rows = np.flatnonzero(self.in_a_set)
        rows = rows[np.argsort(self.first[rows], kind="stable")]
        sets = np.split(rows, np.flatnonzero(np.diff(self.first[rows])) + 1) if len(rows) else []
        return sorted(sets, key=len, reverse=True)

    def copy_of(self, ids: np.ndarray) -> np.ndarray:
        """The id of the first in each row's set, or "". A first row without an id goes by its number."""
        rows = np.flatnonzero(self.in_a_set)
        names = np.full(len(ids), "", object)
        names[rows] = [ids[first] or f"row {first + 1}" for first in self.first[rows]]
        return names


def copies_in(survey: Survey, calibrations: Iterable[tuple[Ints, list[Items]]], among: Bools) -> Copies:
    """The sets of copies among these rows, given each calibration's rows and items. One id's rows are no copies."""
    surprise = np.zeros(survey.codes.shape, np.uint8)
    for rows, scales in calibrations:
        surprise[rows] = surprise_of(survey.codes[rows], scales, survey.order)
    rows = np.flatnonzero(among)
    in_a_crowd = crowds_in(survey.codes[rows], survey.n_categories)
    if in_a_crowd.any() and (unbent := items_fitted_to(survey, rows[~in_a_crowd])):
        surprise[rows[in_a_crowd]] = surprise_of(survey.codes[rows[in_a_crowd]], unbent, survey.order)
    id_column = survey.settings.id
    persons = sets_of(survey.table.columns[id_column]) if id_column else np.full(len(survey), ALONE)
    return find_copies(survey.codes, surprise, persons, among)


def find_copies(codes: Codes, surprise: Surprise, persons: Ints, among: Bools) -> Copies:
    """The sets of copies among these rows. Rows with the same number in `persons` are never linked to each other.

    Each sorting orders the records by their answers to the items in a random order, and compares only neighbours.
    A copy lies next to its original whenever its changes come late in that order.
    """
    rows = np.flatnonzero(among)
    if len(rows) < 2:
        return Copies(np.full(len(codes), ALONE))
    codes = np.require(codes, requirements=["C", "W"])
    persons = np.array(persons, np.int64)
    bits = min(max(int(codes.max()), 1).bit_length(), 4)
    needed = math.log(2 * len(rows) / FALSE_LINKS)  # a pair is tried both ways round

    def links_in(sorting: int) -> Ints:
        items = np.random.default_rng(sorting).permutation(codes.shape[1])
        in_order = rows[np.argsort(_keys(codes, rows, items, bits), kind="stable")]
        partners = _partners(codes, surprise, persons, in_order, needed)
        return np.array([in_order, partners])[:, partners != ALONE]

    return Copies(_first_of_each_set(np.hstack(in_waves(links_in, range(SORTINGS))), len(codes)))


def _first_of_each_set(links: Ints, n_rows: int) -> Ints:
    """For each row, the lowest that it is linked to, however indirectly; `ALONE` without a link."""
    first = np.arange(n_rows)
    while (first[links[0]] != first[links[1]]).any():
        ends = first[links]
        np.minimum.at(first, ends.max(axis=0), ends.min(axis=0))
        while (first != first[first]).any():
            first = first[first]
    return np.where(np.isin(np.arange(n_rows), links), first, ALONE)


@kernel
def _keys(codes: Codes, rows: Ints, items: Ints, bits: int) -> Ints:
    """Each record's first answers in this order of the items, packed into a number. Gaps would tell little."""
    keys = np.zeros(len(rows), np.int64)
    mask = (1 << bits) - 1
    for at, row in enumerate(rows):
        key = 0
        room = 63
        for item in items:
            if codes[row, item] != MISSING:
                room -= bits
                key |= ((codes[row, item] + item) & mask) << room
                if room < bits:
                    break
        keys[at] = key
    return keys


@kernel
def _partners(codes: Codes, surprise: Surprise, persons: Ints, in_order: Ints, needed: float) -> Ints:
    """For each record, the nearest earlier one in this order that it copies or is copied by; or `ALONE`."""
    partners = np.full(len(in_order), ALONE)
    for at in range(1, len(in_order)):
        row = in_order[at]
        for earlier in range(at - 1, max(at - 1 - NEIGHBOURS, -1), -1):
            other = in_order[earlier]
            is_same_person = persons[row] != ALONE and persons[row] == persons[other]
            if not is_same_person and _evidence(codes, surprise, row, other) > needed:
                partners[at] = other
                break
    return partners


@kernel
def _evidence(codes: Codes, surprise: Surprise, row: int, other: int) -> float:
    """The log likelihood ratio of copying against chance. A changed answer is taken to be drawn as an honest one."""
    shared = changed = steps = other_steps = np.int32(0)
    for item in range(codes.shape[1]):
        answer = codes[row, item]
        is_same = answer == codes[other, item]
        shared += np.int32(is_same & (answer != MISSING))
        changed += np.int32(not is_same)
        steps += np.int32(surprise[row, item]) * is_same
        other_steps += np.int32(surprise[other, item]) * is_same
    if changed > MOST_CHANGED * (shared + changed):
        return -np.inf
    log_beta = math.lgamma(changed + 1) + math.lgamma(shared + FEW_CHANGES)
    log_beta -= math.lgamma(changed + 1 + shared + FEW_CHANGES)
    return max(steps, other_steps) * NATS_PER_STEP + log_beta + math.log(FEW_CHANGES)
