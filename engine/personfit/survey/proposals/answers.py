"""The answers that a column holds, apart from whatever means no answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from personfit.caching import computed
from personfit.survey.column import Answer, Column, answer_of, is_typo, plain
from personfit.survey.vocabulary import meaning_of, means_no_answer

MOST_ANSWERS, LONGEST_ANSWER = 13, 70
CUSTOMARY_CODES = {66, 77, 88, 97, 98, 99}
STRAY_SHARE, RARE_STRAYS = 0.1, 0.02


@dataclass(frozen=True)
class Answers:
    given: Counter[Answer]  # in the commonest spelling of each
    absent: Counter[Answer]  # codes and words for no answer that the file does not declare

    @property
    def numbers(self) -> list[float]:
        return sorted(answer for answer in self.given if not isinstance(answer, str))

    @property
    def fractions(self) -> list[float]:
        """Finer than halves, which some scales offer."""
        return [number for number in self.numbers if number * 2 % 1]

    @property
    def words(self) -> list[str]:
        return [answer for answer in self.given if isinstance(answer, str)]

    @computed
    def is_numeric(self) -> bool:
        """Numbers, but for a few stray words."""
        return bool(self.given) and self.are_few(self.words) and not any(map(self._labels_a_number, self.words))

    @property
    def oddities(self) -> list[Answer]:
        """What a typist or an imputation left among ratings: words or fractions among codes, or long remarks."""
        if not self.is_numeric:
            remarks: list[Answer] = [word for word in self.words if len(word) > LONGEST_ANSWER]
            return remarks if self.are_few(remarks) else []
        between = [number for number in self.numbers if number % 1]
        return [*self.words, *next(own for own in (between, self.fractions, []) if self.are_few(own))]

    def without(self, answers: Collection[Answer]) -> "Answers":
        return Answers(self.given - Counter({answer: self.given[answer] for answer in answers}), self.absent)

    def are_few(self, answers: Iterable[Answer], share: float = STRAY_SHARE) -> bool:
        return sum(self.given[answer] for answer in answers) <= share * self.given.total()

    def _labels_a_number(self, word: str) -> bool:
        """As "5 Very much" stands for 5, whereas a rare "2 or 3" stands beside them."""
        named = {int(digits) for digits in re.findall(r"[0-9]{1,9}", word)} if " " in word else set()
        is_rare = self.given[word] == 1 or self.are_few([word], RARE_STRAYS)
        return bool(named) and not (is_rare and (named <= set(self.given) or len(word) > LONGEST_ANSWER))


def answers_in(columns: Sequence[Column], stated_missing: Collection[Answer] = ()) -> Answers:
    stated = {plain(answer_of(code)) for code in stated_missing}
    given: Counter[Answer] = Counter()
    absent: Counter[Answer] = Counter()
    for column in columns:
        for answer, count in column.counts.items():
            if answer not in column.missing and plain(answer) not in stated:
                (absent if means_no_answer(column.labels.get(answer, answer)) else given)[answer] += count
    for answer in [answer for answer in absent if _is_on_the_scale(answer, given)]:
        given[answer] = absent.pop(answer)
    for code in _missing_codes(sorted(answer for answer in given if not isinstance(answer, str))):
        absent[code] = given.pop(code)
    return Answers(_merged(given) if len(given) < 4 * MOST_ANSWERS else given, absent)


def _is_on_the_scale(answer: Answer, given: Collection[Answer]) -> bool:
    """As "unsure" is beside "very sure", "does not apply" beside "applies", and "--" beside "++"."""
    if mirrored := re.fullmatch("-+", str(answer)):
        return "+" * len(mirrored[0]) in given
    stems = _stems(answer)
    return bool(stems) and any(stems <= _stems(other) for other in given)


def _stems(answer: Answer) -> set[str]:
    words = meaning_of(answer).core.split() if isinstance(answer, str) else []
    return {re.sub("^un|(y|ies)$", "", word) for word in words}


def _missing_codes(codes: list[float]) -> list[float]:
    """Customary codes that stand well apart from the rest: -9, -99, 99, 999, or 8 and 9 after 1 to 5."""
    is_slider = len(codes) > 2 * MOST_ANSWERS
    inner = [c for c in codes if not (c <= -7 and -c not in codes and c + 1 not in codes[3:]) and c < 666]
    inner = [
        c
        for c in inner
        if is_slider or c not in CUSTOMARY_CODES or any(20 < o < 100 and o not in CUSTOMARY_CODES for o in inner)
    ]
    high = [c for c in inner if c >= 7]
    if high and len(inner) - len(high) > 1 and high[-1] == 9 and high[0] - inner[-len(high) - 1] > 2:
        inner = inner[: -len(high)]
    if (
        0 not in inner
        and 1 in inner
        and len(inner) > 2
        and inner[0] != -inner[-1]
        and not (-2 in inner and inner[-1] < 4)
    ):
        inner = [c for c in inner if c > 0]
    return sorted(set(codes) - set(inner))


def _merged(given: Counter[Answer]) -> Counter[Answer]:
    """Spellings that differ in case, or by a rare typo, are one answer."""
    merged: Counter[Answer] = Counter()
    for answer, count in given.most_common():
        same = (
            a
            for a in merged
            if plain(a) == plain(answer) or (is_typo(plain(answer), plain(a)) and 3 * count < merged[a])
        )
        merged[next(same, answer)] += count
    return merged
