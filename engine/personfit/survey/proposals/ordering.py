"""What the answers say about the order of the categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from personfit.arrays import MISSING, Codes, Floats
from personfit.caching import computed
from personfit.survey.column import Answer
from personfit.survey.proposals.traits import varied_sample

MOST_ITEMS = 60  # of a block
STRONG_TRAIT = 0.8
CLEAR_Z = 3.0
CLEAR_GAP = 0.1


@dataclass(frozen=True)
class Standing:
    """For each category, the mean standing on the block's other items of those who chose it, in standard deviations."""

    blocks: Sequence[Codes]
    categories: tuple[Answer, ...]

    @computed
    def _blocks(self) -> list[Codes]:
        return [varied_sample(codes[:, :MOST_ITEMS]) for codes in self.blocks]

    @computed
    def _choices(self) -> Floats:
        """(persons of each block, categories): how often each chose each."""
        categories = range(len(self.categories))
        return np.vstack([np.stack([(codes == k).sum(axis=1) for k in categories], axis=1) for codes in self._blocks])

    @computed
    def _counts(self) -> Floats:
        return np.maximum(self._choices.sum(axis=0), 1)

    @computed
    def scores(self) -> Floats:
        """Standing is computed from the scores themselves, so the two are found in turn, from the present order."""
        scores = np.arange(len(self.categories), dtype=float)
        for _ in range(3):
            scores = sum(_summed_standing(codes, scores) for codes in self._blocks) / self._counts
        inner = scores[1:-1] if len(scores) > 3 else scores
        return scores if inner[-1] >= inner[0] else -scores

    @computed
    def _distances(self) -> Floats:
        """Between categories: how differently those who chose them answer the other items."""
        n_categories = len(self.categories)
        products = np.zeros((n_categories, n_categories))
        for codes in self._blocks:
            chosen = (codes[:, :, None] == np.arange(n_categories)).astype(float)
            centred = (chosen - chosen.mean(axis=0)) * (codes != MISSING)[:, :, None]
            profiles = np.tensordot(centred / self._counts, centred / np.sqrt(self._counts), (0, 0))
            profiles *= (1 - np.eye(codes.shape[1]))[:, None, :, None]
            products += np.tensordot(profiles, profiles, ((0, 2, 3), (0, 2, 3)))
        return np.add.outer(np.diag(products), np.diag(products)) - 2 * products

    def _length(self, order: tuple[Answer, ...]) -> float:
        return sum(self._distances[step] for step in pairwise(map(self.categories.index, order)))

    def placements(self, category: Answer, among: Sequence[Answer] = ()) -> list[tuple[Answer, ...]]:
        """The orders with this category in each place among the others, the likeliest first."""
        rest = [other for other in among or self.categories if other != category]
        return sorted(((*rest[:at], category, *rest[at:]) for at in range(len(rest), -1, -1)), key=self._length)

    @property
    def likeliest_order(self) -> tuple[Answer, ...]:
        """The one in which neighbours are most alike. Unlike standing, that needs no order to start from."""
        orders = []
        for first in self.categories:
            order: tuple[Answer, ...] = (first,)
            for category in self.categories * 2:
                order = self.placements(category, order)[0]
            orders.append(order)
        return min(orders, key=self._length)

    @property
    def order(self) -> tuple[Answer, ...]:
        return tuple(self.categories[at] for at in np.argsort(self.scores))

    @property
    def is_graded(self) -> bool:
        return bool(np.ptp(self.scores) > 0.4 + 4 * np.median(np.sqrt(2 / self._counts)))

    @property
    def has_its_ends_outermost(self) -> bool:
        return (self.order[0], self.order[-1]) == (self.categories[0], self.categories[-1])

    @property
    def contradicts_its_order(self) -> bool:
        """Between the ends, and only where these stand outermost. Otherwise style rules the answers."""
        is_strong = np.ptp(self.scores) > 2 * STRONG_TRAIT
        return bool(self.has_its_ends_outermost and is_strong and np.triu(self._clearly_above).any())

    @computed
    def misplaced_end(self) -> Answer | None:
        """The last code, or a first one below 1, if it stands well inside the others and these are in order."""
        for at, rest, sign in ((-1, slice(None, -1), 1), (0, slice(1, None), -1)):
            others = self.scores[rest]
            is_suspect = at == -1 or self.categories[0] in (0, -1)
            in_order = (np.diff(others) > 0).all() and np.ptp(others) > STRONG_TRAIT
            inside = (self._clearly_above[rest, at] if sign > 0 else self._clearly_above[at, rest]).any()
            if is_suspect and in_order and inside and not self._is_style(at, sign):
                return self.categories[at]
        return None

    @property
    def stray_tail(self) -> tuple[Answer, ...]:
        """The last two or three codes, if people from all over the scale chose them, as 8 and 9 after 1 to 7."""
        for end in range(len(self.categories) - 2, max(len(self.categories) - 4, 3), -1):
            others = self.scores[:end]
            tail = self.categories[end:]
            in_order = np.argmax(others) == end - 1 and np.ptp(others) > STRONG_TRAIT
            if in_order and self._clearly_above[end - 1, end:].all() and not any(map(self.takes_a_side, tail)):
                return tail
        return ()

    def takes_a_side(self, category: Answer) -> bool:
        """People from all over the scale choose "does not apply", so they stand near its middle."""
        at = self.categories.index(category)
        return bool(abs(self.scores[at]) > 0.25 + CLEAR_Z * np.sqrt(2 / self._counts[at]))

    @computed
    def _clearly_above(self) -> np.ndarray:
        errors = np.sqrt(np.add.outer(2 / self._counts, 2 / self._counts))
        return np.subtract.outer(self.scores, self.scores) > CLEAR_Z * errors + CLEAR_GAP

    def _is_style(self, at: int, sign: int) -> bool:
        """Whether an end's choosers favour the other end too, and stand on neither side: a style, or chance."""
        affinity = self._choices[:, at] @ self._choices / self._counts
        is_opposite = sign * self.scores[at] < 0 and self.takes_a_side(self.categories[at])
        is_too_short = len(affinity) < 4 and self.categories[at] != -1
        return is_too_short or bool(affinity[-1 - at] > 1.3 * affinity[1:-1].mean() and not is_opposite)


def _summed_standing(codes: Codes, scores: Floats) -> Floats:
    answered = codes != MISSING
    values = np.where(answered, scores[codes], 0)
    values = (values - values.sum(axis=0) / np.maximum(answered.sum(axis=0), 1)) * answered
    keys = np.linalg.eigh(values.T @ values)[1][:, -1]
    rest = (((values @ keys)[:, None] - values * keys) * np.sign(keys))[answered]
    return np.bincount(codes[answered], rest / (np.sqrt(rest @ rest / max(len(rest), 1)) + 1e-12), len(scores)).astype(
        float
    )
