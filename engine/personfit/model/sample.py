"""Answers as the likelihood wants them: distinct cases with summed weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from personfit.arrays import MISSING, Bools, Floats, Ints, ScaleCodes, consecutive, evenly
from personfit.caching import computed
from personfit.model.responses import Responses
from personfit.numerics.patterns import Patterns, collapse, distinct_rows


@dataclass(frozen=True)
class Sample:
    """A case is a distinct record over all scales. Cases are sorted, so the rows' order leaves no trace."""

    scales: tuple[Patterns, ...]
    pattern_of: Ints  # (scales, cases)
    weights: Floats  # (cases,), summing to the number of persons who count
    case_of: Ints  # (persons,)
    responses: Responses | None = None  # a row for each case, where the model has classes

    def __len__(self) -> int:
        return len(self.weights)

    @computed
    def size(self) -> float:
        return float(self.weights.sum())

    @computed
    def item_slices(self) -> list[slice]:
        return consecutive(len(scale.n_categories) for scale in self.scales)

    def spread_persons(self, n: int) -> Ints:
        """At most n of the persons, evenly from the commonest answers to the rarest, whatever their weights."""
        place = np.argsort(self.by_commonness())[self.case_of]
        return np.sort(evenly(np.argsort(place, kind="stable"), n))

    def thinned(self, n: int) -> "Sample":
        """A systematic sample of n persons, drawn by their weights."""
        order = self.by_commonness()
        cases = order[np.searchsorted(self.weights[order].cumsum(), (np.arange(n) + 0.5) * self.size / n)]
        if self.responses is not None:
            return sample_from(replace(self.responses[cases], weights=None))
        return sample_of([(s.codes[of[cases]], s.n_categories) for s, of in zip(self.scales, self.pattern_of)])

    def by_commonness(self) -> Ints:
        """An order of the cases that depends on neither that of the rows or columns, nor the codes' direction."""
        commonness = sum(
            scale.commonness(np.bincount(of, self.weights, len(scale)).astype(float))[of]
            for scale, of in zip(self.scales, self.pattern_of)
        )
        return np.argsort(np.round(commonness, 8), kind="stable")


def sample_from(responses: Responses) -> Sample:
    """With the responses of each case. Times and checks play no part."""
    orders = None if responses.positions is None else responses.order
    further = [distinct_rows(rows.T)[1] for rows in (orders, responses.chosen) if rows is not None]
    sample = sample_of(responses.by_scale, responses.weights, further)
    example = np.empty(len(sample), np.intp)
    example[sample.case_of] = np.arange(len(responses))
    answers = replace(responses, weights=None, seconds=None, failed=None)[example]
    return replace(sample, responses=replace(answers, weights=sample.weights))


def sample_of(scales: ScaleCodes, weights: Floats | None = None, further_keys: Sequence[Ints] = ()) -> Sample:
    """From each scale's codes and category counts. Persons who differ in a further key are different cases."""
    collapsed = [collapse(codes, n_categories) for codes, n_categories in scales]
    keys = np.array([pattern_of for _, pattern_of in collapsed])
    if len(scales) == 1 and not further_keys:
        case_of = keys[0]
        pattern_of = np.arange(len(collapsed[0][0]))[None]
    else:
        first, case_of = distinct_rows(np.array([*keys, *further_keys]))
        pattern_of = np.ascontiguousarray(keys[:, first])
    # An empty pattern sorts first.
    empty = np.all([(of == 0) & (scale.codes[0] == MISSING).all() for scale, of in collapsed], axis=0)
    case_weights = np.bincount(case_of, person_weights(~empty, weights)).astype(float)
    return Sample(tuple(scale for scale, _ in collapsed), pattern_of, case_weights, case_of)


def person_weights(answered: Bools, weights: Floats | None) -> Floats:
    """Scaled to average 1 over the persons who count. A row without answers changes nothing."""
    if weights is None:
        return answered.astype(float)
    kept = weights * answered
    return kept * (np.count_nonzero(kept) / kept.sum()) if kept.any() else kept


def kish_effect(weights: Floats) -> float:
    """The design effect of unequal weights, as `person_weights` scales them."""
    return float(weights @ weights / weights.sum())
