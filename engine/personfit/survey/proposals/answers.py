"""The answers that a column holds, apart from whatever means no answer."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from personfit.survey.column import Answer, Column, answer_of, is_typo, plain
from personfit.survey.vocabulary import meaning_of, means_no_answer

MOST_ANSWERS = 13
CUSTOMARY_CODES = {66, 77, 88, 97, 98, 99}
STRAY_SHARE = 0.1


@dataclass(frozen=True)
class Answers:
    given: Counter[Answer]  # in the commonest spelling of each
    absent: Counter[Answer]  # codes and words for no answer that the file does not declare

    @property
    def numbers(self) -> list[float]:
        return sorted(answer for answer in self.given if not isinstance(answer, str))

    @property
    def words(self) -> list[str]:
        return [answer for answer in self.given if isinstance(answer, str)]

    @property
    def is_numeric(self) -> bool:
        """Numbers, but for a few stray words."""
        return (
            bool(self.given)
            and sum(self.given[word] for word in self.words) <= STRAY_SHARE * self.given.total()
            and not any(character.isdigit() for word in self.words for character in word if " " in word)
        )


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
    return [code for code in codes if code not in inner]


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
