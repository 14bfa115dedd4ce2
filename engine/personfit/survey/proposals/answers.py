"""The answers that columns hold, apart from whatever plainly means no answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from personfit.caching import computed
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.vocabulary import is_on_the_scale, means_no_answer

MOST_ANSWERS = 13
LONGEST_ANSWER = 70
CUSTOMARY_CODES = {66, 77, 88, 97, 98, 99}
STRAY_SHARE = 0.1
RARE_STRAYS = 0.02


@dataclass(frozen=True)
class Answers:
    given: Counter[Answer]  # in the commonest spelling of each
    absent: Counter[Answer]  # codes and words for no answer that the file does not declare

    @computed
    def numbers(self) -> list[float]:
        return sorted(answer for answer in self.given if not isinstance(answer, str))

    @computed
    def tally(self) -> Counter[float]:
        """How often each number was given."""
        return Counter({number: self.given[number] for number in self.numbers})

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
    def is_slider(self) -> bool:
        return self.could_be_a_slider and self.numbers[-1] >= 90

    @property
    def could_be_a_slider(self) -> bool:
        """Many numbers from 0 to 100."""
        numbers = self.numbers
        return self.is_numeric and len(numbers) > MOST_ANSWERS and numbers[0] >= 0 and 20 < numbers[-1] <= 100

    @property
    def oddities(self) -> list[Answer]:
        """What a typist or an imputation left among ratings: words or fractions among codes, or long remarks."""
        if not self.is_numeric:
            remarks: list[Answer] = [word for word in self.words if len(word) > LONGEST_ANSWER]
            return remarks if self.are_few(remarks) else []
        between = [number for number in self.numbers if number % 1]
        return [*self.words, *next(odd for odd in (between, self.fractions, []) if self.are_few(odd))]

    @property
    def usual(self) -> list[Answer]:
        """All but the rare ones."""
        return [answer for answer in self.given if not self.are_few([answer], RARE_STRAYS)]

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
    """Their answers together. Only spellings that differ in case are counted as one."""
    stated = {plain(answer_of(code)) for code in stated_missing}
    spellings: Counter[Answer] = Counter()
    absent: Counter[Answer] = Counter()
    for column in columns:
        for answer, count in column.counts.items():
            if answer not in column.missing and plain(answer) not in stated:
                (absent if means_no_answer(column.labels.get(answer, answer)) else spellings)[answer] += count
    for answer in [answer for answer in absent if is_on_the_scale(answer, spellings)]:
        spellings[answer] = absent.pop(answer)
    for code in _missing_codes(sorted(answer for answer in spellings if not isinstance(answer, str))):
        absent[code] = spellings.pop(code)
    commonest: dict[Answer, Answer] = {}
    given: Counter[Answer] = Counter()
    for answer, count in spellings.most_common():
        given[commonest.setdefault(plain(answer), answer)] += count
    return Answers(given, absent)


def _missing_codes(codes: list[float]) -> list[float]:
    """Customary codes that stand well apart from the rest: -9, -99, 99, 999, or 8 and 9 after 1 to 5."""
    top = max((code for code in codes if code < 666 and code not in CUSTOMARY_CODES), default=0)
    is_one_sided_slider = len(codes) > MOST_ANSWERS and not any(-7 < code < -1 for code in codes)
    lowest = -6 if is_one_sided_slider else min(-top - 1, -6)
    inner = [code for code in codes if lowest <= code < 666 and (top > 20 or code not in CUSTOMARY_CODES)]
    low = [code for code in inner if code < 7]
    if len(low) > 1 and inner[-1] == 9 and inner[len(low)] - low[-1] > 2:
        inner = low
    is_bipolar = 0 in inner or (inner and inner[0] == -inner[-1]) or (-2 in inner and inner[-1] < 4)
    if 1 in inner and len(inner) > 2 and not is_bipolar:
        inner = [code for code in inner if code > 0]
    return sorted(set(codes) - set(inner))
