"""What answers given as words mean, from the lists in `vocabulary.toml`."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from math import isnan, nan, prod
from typing import Any, NamedTuple

from personfit.caching import computed
from personfit.survey.column import Answer, is_typo, unaccented
from personfit.survey.frequencies import times_a_year

SPACED_LETTER = r"(?:[^\W\u3040-\u9fff]|')"  # Chinese and Japanese put no spaces between words
LONGEST_NON_ANSWER = 45


class Meaning(NamedTuple):
    weight: float  # the product of the modifiers; 0 for a neutral answer
    core: str  # what is left without them


@dataclass(frozen=True, eq=False)
class Language:
    lists: Mapping[str, Any]

    def phrases(self, key: str) -> list[str]:
        return unaccented(self.lists[key]).split("|") if key in self.lists else []

    @computed
    def modifiers(self) -> dict[str, float]:
        return _valued(self.lists["modifiers"])

    @computed
    def words(self) -> dict[str, float]:
        return _valued(self.lists["words"])

    @computed
    def known(self) -> frozenset[str]:
        return frozenset(" ".join([*self.modifiers, *self.words, *self.phrases("neutral")]).split())

    def meaning_of(self, label: str) -> Meaning:
        without_asides = re.sub(r"(?<=.)\(.*\)|^[a-z][.)、]", "", unaccented(label))
        text = " ".join(map(self._respelled, re.findall(r"[\w']+,?", without_asides)))
        if _found(self.phrases("neutral"), text):
            return Meaning(0.0, "")
        if self._bare(text) in self.words:
            return Meaning(1.0, self._bare(text))
        text = re.sub(r"^not? (.+) at all$", r"not at all \1", text)
        weights = [self.modifiers[modifier] for modifier in _found(self.modifiers, text)]
        is_idiom = sum(weight > 0 for weight in weights) > 1  # two intensifiers make no product
        return Meaning(nan if is_idiom else prod(weights), self._bare(_without(self.modifiers, text)))

    def places(self, labels: Iterable[Answer]) -> list[float] | None:
        meanings = [self.meaning_of(str(label)) for label in labels]
        cores = {meaning.core for meaning in meanings if meaning.weight and meaning.core}
        negated = cores & {prefix + core for core in cores for prefix in self.phrases("negating")}
        values: dict[str, Any]
        if len(cores - negated) <= 1:
            # An unknown word is graded by its modifiers, so it must stand in more than one label.
            if cores - self.words.keys() and sum(bool(meaning.core) for meaning in meanings) < 2:
                return None
            values = {
                core: -1.0 if core in negated else 1.0 if negated else self.words.get(core, 1.0) for core in cores
            }
        else:
            # "Good idea" against "bad idea": what every label shares says nothing about the order.
            shared = set.intersection(*(set(core.split()) for core in cores))
            telling = {core: " ".join(word for word in core.split() if word not in shared) for core in cores}
            values = {core: self.words.get(core, self.words.get(telling[core], nan)) for core in cores}
        places = [meaning.weight * values.get(meaning.core, 1.0) for meaning in meanings]
        return None if any(map(isnan, places)) else places

    def _bare(self, text: str) -> str:
        return " ".join(word for word in text.replace(",", "").split() if word not in self.phrases("fillers"))

    def _respelled(self, word: str) -> str:
        """Only to find its place: the answer itself stays as the file has it."""
        if word in self.known or len(word) < 6:
            return word
        return next((known for known in sorted(self.known) if is_typo(word, known) and word[0] == known[0]), word)


def _valued(lists: Mapping[str, str]) -> dict[str, float]:
    return {phrase: float(value) for value, phrases in lists.items() for phrase in unaccented(phrases).split("|")}


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _languages() -> dict[str, Language]:
    return {name: Language(lists) for name, lists in _lists()["languages"].items()}


def _found(phrases: Iterable[str], text: str) -> list[str]:
    pattern = _pattern(phrases, text)
    return re.findall(pattern, text) if pattern else []


def _without(phrases: Iterable[str], text: str) -> str:
    pattern = _pattern(phrases, text)
    return re.sub(pattern, " ", text) if pattern else text


def _pattern(phrases: Iterable[str], text: str) -> str:
    """For those of the phrases that the text could hold as whole words, the longest first."""
    present = sorted((phrase for phrase in phrases if phrase in text), key=len, reverse=True)
    return rf"(?<!{SPACED_LETTER})(?:{'|'.join(map(re.escape, present))})(?!{SPACED_LETTER})" if present else ""


def is_blank(answer: Answer) -> bool:
    """Whether an answer is one of the ways in which files write an empty cell."""
    return isinstance(answer, str) and answer.casefold() in _lists()["blank"].split("|")


def means_dont_know(answer: Answer) -> bool:
    """Whether an answer says "don't know", in any known language."""
    return _says(answer, "dont_know")


def means_no_answer(answer: Answer) -> bool:
    """Whether an answer is a blank, a refusal or a "don't know"."""
    return isinstance(answer, str) and (is_blank(answer) or _says(answer, "no_answer") or means_dont_know(answer))


@cache
def _phrases_of(key: str) -> dict[Language, list[str]]:
    return {language: language.phrases(key) for language in _languages().values()}


@lru_cache(maxsize=4096)
def _says(answer: Answer, key: str) -> bool:
    """Unless it is graded: "does not apply at all" and "very unsure" are ends of a scale."""
    if not isinstance(answer, str) or len(answer) >= LONGEST_NON_ANSWER:
        return False
    text = unaccented(answer)
    for language, phrases in _phrases_of(key).items():
        if (rest := _without(phrases, text)) != text:
            is_graded = any(language.modifiers[modifier] > 0 for modifier in _found(language.modifiers, rest))
            return not is_graded and "at all" not in rest
    return False


def is_on_the_scale(answer: Answer, others: Collection[Answer]) -> bool:
    """Whether what seems no answer is one: as "unsure" beside "very sure", and "--" beside "++"."""
    if mirrored := re.fullmatch("-+", str(answer)):
        return "+" * len(mirrored[0]) in others
    stems = _stems(answer)
    is_one_of_many = isinstance(answer, str) and any(_stems(other) >= stems for other in others)
    return bool(stems) and is_one_of_many


def _stems(answer: Answer) -> set[str]:
    words = _languages()["english"].meaning_of(answer).core.split() if isinstance(answer, str) else []
    return {re.sub("^un|(y|ies)$", "", word) for word in words}


def places_of(labels: Collection[Answer]) -> dict[Answer, float] | None:
    """Each label's place from low to high, or None if the words do not settle the order."""
    places = _numbered(labels) or _signed(labels) or _frequent(labels) or _worded(tuple(labels))
    return dict(zip(labels, places)) if places and len(set(places)) == len(places) else None


def order_of(labels: Collection[Answer]) -> tuple[Answer, ...]:
    """From low to high; empty if the words do not settle it."""
    places = places_of(labels) or {}
    return tuple(sorted(places, key=places.__getitem__))


def rising(order: tuple[Answer, ...]) -> tuple[Answer, ...]:
    """The order or its reverse, whichever puts such words as are known, like "never", at their own end."""
    language = _spoken_in(order)[0]
    values = language.words | {word: value for word, value in language.modifiers.items() if value < 0}
    leans = [sum(map(values.__getitem__, _found(values, unaccented(str(label))))) for label in order]
    return order if sum(lean * (2 * at + 1 - len(order)) for at, lean in enumerate(leans)) >= 0 else order[::-1]


def opposite_end(order: tuple[Answer, ...]) -> tuple[Answer, ...] | None:
    """With the end that is missing, where "strongly agree" has no "strongly disagree" opposite it."""
    places = places_of(order)
    if not places or len(order) < 3 or _numbered(order):
        return None
    for words in (order, order[::-1]):
        near = str(words[0]).casefold()
        far = str(words[-1]).casefold()
        is_one_short = places[words[0]] * places[words[-1]] < 0 and places[words[-2]] == -places[words[0]]
        inner = str(words[-2]).casefold()
        if is_one_short and inner in far:
            completed = (far.replace(inner, near).capitalize(), *words)
            return completed if words is order else completed[::-1]
    return None


def _numbered(labels: Iterable[Answer]) -> list[float] | None:
    """As in "1 = never", "2", "Very sensitive 10" or "disapprove (-1)", but not "18-24" or "2 times a week"."""
    number = r"([-+]?\d{1,3})"
    first = rf"{number}|AO?{number}|\(?{number}\)?\s*[-=.:)(–、]\D*|{number} [^\da-z]\D*|([-+]\d|0) \D*"
    shapes = rf"{first}|\D*?[ (\[]{number}[)\]]?"
    matches = [re.fullmatch(shapes, str(label)) for label in labels]
    return [float(next(filter(None, m.groups()))) for m in matches if m] if all(matches) else None


def _signed(labels: Collection[Answer]) -> list[float] | None:
    """As in "--", "-", "0", "+" and "++"."""
    signs = [str(label).replace("–", "-").replace("−", "-") for label in labels]
    is_signed = all(re.fullmatch(r"\++|-+|[0o±]|\+ ?/? ?-", sign) for sign in signs)
    return [sign.count("+") - sign.count("-") for sign in signs] if is_signed else None


def _frequent(labels: Collection[Answer]) -> list[float] | None:
    times = [times_a_year(unaccented(str(label))) for label in labels]
    return [count for count in times if count is not None] if None not in times else None


@lru_cache(maxsize=1024)
def _worded(labels: tuple[Answer, ...]) -> list[float] | None:
    readings = (language.places(labels) for language in _spoken_in(labels)[:2])
    return next((places for places in readings if places and len(set(places)) == len(places)), None)


def _spoken_in(labels: Iterable[Answer]) -> list[Language]:
    """The languages, first the one that knows most of the labels' letters."""
    text = unaccented("\n".join(map(str, labels)))
    return sorted(_languages().values(), key=lambda language: -len("".join(_found(language.known, text))))
