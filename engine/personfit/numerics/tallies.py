"""How often each category was chosen. Far fewer tallies are distinct than answer patterns, so they are collapsed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, Codes, Floats, Ints, consecutive
from personfit.numerics.runtime import kernel


@dataclass(frozen=True)
class Tallies:
    """The distinct tallies of some groups of items. An answer format is a number of categories."""

    counts: dict[int, Ints]  # format -> (tallies, categories)
    group: Ints  # (tallies,): the group that each belongs to
    tally_of: Ints  # (persons, groups)

    def by_person(self, values: Floats) -> Floats:
        """(persons, columns): the sum over each person's groups of a (tallies, columns) table."""
        return sum_rows(np.ascontiguousarray(values), self.tally_of)


def tallies_of(codes: Codes, n_categories: Ints, group_of_item: Ints) -> Tallies:
    """The tallies of each person's answers in each group of items."""
    formats = np.unique(n_categories)
    slots = consecutive(formats.tolist())
    first_slot = np.array([slot.start for slot in slots])[np.searchsorted(formats, n_categories)]
    n_groups = int(group_of_item.max()) + 1
    codes = np.require(codes, np.int8, ["C", "W"])
    keys = _keys(codes, first_slot, group_of_item, n_groups)
    tally_of, distinct = pd.factorize(keys.ravel())
    example = np.empty(len(distinct), np.intp)
    example[tally_of] = np.arange(keys.size)
    person, group = np.divmod(example, n_groups)
    counts = _counts(codes, first_slot, group_of_item, person, group, slots[-1].stop)
    by_format = {k: counts[:, slot] for k, slot in zip(formats.tolist(), slots)}
    return Tallies(by_format, group, tally_of.reshape(keys.shape))


def urn_log_likelihoods(counts: Ints, weights: Floats) -> Floats:
    """(tallies, urns): the Dirichlet-multinomial log probability of a sequence with each tally.

    `weights` (categories, urns) holds each urn's Dirichlet parameters.
    """
    return _urns(np.ascontiguousarray(counts), np.ascontiguousarray(weights))


@kernel
def sum_rows(table: Floats, rows: Ints) -> Floats:
    """sums[p] = the sum of table[rows[p]]."""
    sums = np.zeros((len(rows), table.shape[1]))
    for person in range(len(rows)):
        for row in rows[person]:
            for column in range(table.shape[1]):
                sums[person, column] += table[row, column]
    return sums


@kernel
def _scrambled(number: int) -> np.uint64:
    """SplitMix64, so that sums of these tell multisets apart."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _keys(codes: Codes, first_slot: Ints, group_of_item: Ints, n_groups: int) -> np.ndarray:
    keys = np.empty((len(codes), n_groups), np.uint64)
    for person in range(len(codes)):
        for group in range(n_groups):
            keys[person, group] = group
        for item in range(codes.shape[1]):
            if codes[person, item] != MISSING:
                keys[person, group_of_item[item]] += _scrambled(first_slot[item] + codes[person, item])
    return keys


@kernel
def _counts(codes: Codes, first_slot: Ints, group_of_item: Ints, person: Ints, group: Ints, n_slots: int) -> Ints:
    counts = np.zeros((len(person), n_slots), np.int32)
    for tally in range(len(person)):
        for item in range(codes.shape[1]):
            code = codes[person[tally], item]
            if group_of_item[item] == group[tally] and code != MISSING:
                counts[tally, first_slot[item] + code] += 1
    return counts


@kernel
def _urns(counts: Ints, weights: Floats) -> Floats:
    n_categories, n_urns = weights.shape
    most = 0
    for tally in range(len(counts)):
        most = max(most, counts[tally].sum())
    # Log rising factorials of each category's weight and, in the last row, of their total.
    rising = np.zeros((n_categories + 1, most + 1, n_urns))
    for category in range(n_categories + 1):
        for urn in range(n_urns):
            weight = weights[category, urn] if category < n_categories else weights[:, urn].sum()
            for count in range(most):
                rising[category, count + 1, urn] = rising[category, count, urn] + np.log(weight + count)
    logs = np.zeros((len(counts), n_urns))
    for tally in range(len(counts)):
        for category in range(n_categories + 1):
            count = counts[tally, category] if category < n_categories else counts[tally].sum()
            sign = 1.0 if category < n_categories else -1.0
            for urn in range(n_urns if count else 0):
                logs[tally, urn] += sign * rising[category, count, urn]
    return logs
