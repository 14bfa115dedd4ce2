"""What the answers say about the order of the categories."""

from dataclasses import dataclass

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, evenly
from personfit.caching import computed
from personfit.survey.column import Answer

MOST_PERSONS = 6000
STRONG_TRAIT = 0.8
CLEAR_Z, CLEAR_GAP = 3.0, 0.1


@dataclass(frozen=True)
class Standing:
    """For each category, the mean standing on the other items of those who chose it, in standard deviations."""

    all_codes: Codes
    categories: tuple[Answer, ...]
    in_order: bool  # whether the categories' present order is worth starting from

    @computed
    def _codes(self) -> Codes:
        return evenly(self.all_codes, MOST_PERSONS)

    @computed
    def _choices(self) -> Floats:
        """(persons, categories): how often each person chose each."""
        return np.stack([(self._codes == k).sum(axis=1) for k in range(len(self.categories))], axis=1)

    @computed
    def _counts(self) -> Floats:
        return np.maximum(self._choices.sum(axis=0), 1)

    @computed
    def scores(self) -> Floats:
        """Standing is computed from the scores themselves, so the two are found in turn."""
        codes, counts, answered = self._codes, self._counts, self._codes != MISSING
        scores = np.arange(len(counts), dtype=float)
        if not self.in_order:
            # The main direction in which people's choices differ, as in correspondence analysis.
            profiles = self._choices / np.sqrt(np.outer(np.maximum(answered.sum(axis=1), 1), counts))
            scores = np.linalg.svd(profiles, full_matrices=False)[2][min(1, len(profiles) - 1)] / np.sqrt(counts)
        for _ in range(3):
            values = np.where(answered, scores[codes], 0)
            values = (values - values.sum(axis=0) / np.maximum(answered.sum(axis=0), 1)) * answered
            keys = np.linalg.eigh(values.T @ values)[1][:, -1]
            rest = (((values @ keys)[:, None] - values * keys) * np.sign(keys))[answered]
            scores = np.bincount(codes[answered], rest / (rest.std() + 1e-12), len(counts)) / counts
        inner = scores[1:-1] if len(scores) > 3 else scores
        return scores if inner[-1] >= inner[0] else -scores

    @property
    def order(self) -> tuple[Answer, ...]:
        return tuple(self.categories[at] for at in np.argsort(self.scores))

    @property
    def is_graded(self) -> bool:
        return bool(np.ptp(self.scores) > 0.4 + 4 * np.median(np.sqrt(2 / self._counts)))

    @property
    def is_clearly_last(self) -> bool:
        return bool(self._clearly_above[-1, :-1].all())

    @property
    def contradicts_its_order(self) -> bool:
        """Between the ends, and only where these stand outermost. Otherwise style rules the answers."""
        ends_are_outermost = (self.order[0], self.order[-1]) == (self.categories[0], self.categories[-1])
        return bool(
            ends_are_outermost and np.ptp(self.scores) > 2 * STRONG_TRAIT and np.triu(self._clearly_above).any()
        )

    @property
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
            others, tail = self.scores[:end], self.categories[end:]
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
