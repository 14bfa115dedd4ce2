"""What answers given as words mean, from the lists in `vocabulary.toml`."""

import re
import tomllib
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from math import isnan, nan, prod
from typing import Any, NamedTuple

from personfit.survey.column import Answer, is_typo, plain
from personfit.survey.frequencies import times_a_year

NEGATING_PREFIXES = ("un", "dis", "in", "im", "ir", "il", "des", "on", "non", "me")


class Meaning(NamedTuple):
    weight: float  # the product of the modifiers; 0 for a neutral answer
    core: str  # what is left without them


@cache
def _lists() -> dict[str, Any]:
    lists = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
    valued = {
        key: {p: float(value) for value, phrases in lists[key].items() for p in phrases}
        for key in ("modifiers", "words")
    }
    return lists | valued


@cache
def _any_of(key: str) -> re.Pattern[str]:
    phrases = sorted(_lists()[key], key=len, reverse=True)
    return re.compile(rf"(?<![\w'])(?:{'|'.join(map(re.escape, phrases))})(?![\w'])")


def is_blank(answer: Answer) -> bool:
    return plain(answer) in _lists()["blank"]


def means_dont_know(answer: Answer) -> bool:
    return _has(answer, "dont_know")


def means_no_answer(answer: Answer) -> bool:
    return is_blank(answer) or _has(answer, "no_answer") or means_dont_know(answer)


def _has(answer: Answer, key: str) -> bool:
    """Unless it is graded: "does not apply at all" and "very unsure" are ends of a scale."""
    if not isinstance(answer, str) or len(answer) >= 45:
        return False
    rest, found = _any_of(key).subn(" ", str(plain(answer)))
    return (
        bool(found)
        and "at all" not in rest
        and all(_lists()["modifiers"][m] < 0 for m in _any_of("modifiers").findall(rest))
    )


def places_of(labels: Collection[Answer]) -> dict[Answer, float] | None:
    """Each label's place from low to high, or None if the words do not settle the order."""
    places = _numbered(labels) or _signed(labels) or _frequent(labels) or _worded([str(label) for label in labels])
    return dict(zip(labels, places)) if places and len(set(places)) == len(places) else None


def order_of(labels: Collection[Answer]) -> tuple[Answer, ...]:
    """From low to high; empty if the words do not settle it."""
    places = places_of(labels) or {}
    return tuple(sorted(places, key=places.__getitem__))


def rising(order: tuple[Answer, ...]) -> tuple[Answer, ...]:
    """The order or its reverse, whichever puts such words as are known, like "never", at their own end."""
    values = _lists()["words"] | {word: value for word, value in _lists()["modifiers"].items() if value < 0}
    leans = [sum(values.get(word, 0) for word in str(plain(label)).split()) for label in order]
    return order if sum(lean * (2 * at + 1 - len(order)) for at, lean in enumerate(leans)) >= 0 else order[::-1]


def opposite_end(order: tuple[Answer, ...]) -> tuple[Answer, ...] | None:
    """With the end that is missing, where "strongly agree" has no "strongly disagree" opposite it."""
    places = places_of(order)
    for words in (order, order[::-1]) if places and len(order) > 2 and not _numbered(order) else ():
        assert places
        low, high = meaning_of(str(words[0])), meaning_of(str(words[-1]))
        is_one_short = places[words[0]] * places[words[-1]] < 0 and places[words[-2]] == -places[words[0]]
        if (
            is_one_short
            and high.weight > 1
            and high.core not in ("", low.core)
            and high.core in str(words[-1]).casefold()
        ):
            completed = (str(words[-1]).casefold().replace(high.core, low.core).capitalize(), *words)
            return completed if words is order else completed[::-1]
    return None


def _numbered(labels: Iterable[Answer]) -> list[float] | None:
    """As in "1 = never", "2", "Very sensitive 10" or "disapprove (-1)", but not "18-24" or "2 times a week"."""
    number = r"(-?\d{1,3})"
    shapes = rf"{number}|AO?{number}|\(?{number}\)?\s*[-=.:)(–]\D*|{number} [A-Z]\D*|\D*?[ (\[]{number}[)\]]?"
    matches = [re.fullmatch(shapes, str(label)) for label in labels]
    return [float(next(filter(None, m.groups()))) for m in matches if m] if all(matches) else None


def _signed(labels: Collection[Answer]) -> list[float] | None:
    """As in "--", "-", "0", "+" and "++"."""
    signs = [str(label).replace("–", "-").replace("−", "-") for label in labels]
    is_signed = all(re.fullmatch(r"\++|-+|[0o±]|\+ ?/? ?-", own) for own in signs)
    return [own.count("+") - own.count("-") for own in signs] if is_signed else None


def _frequent(labels: Collection[Answer]) -> list[float] | None:
    times = [times_a_year(str(plain(label))) for label in labels]
    return [own for own in times if own is not None] if None not in times else None


def _worded(labels: list[str]) -> list[float] | None:
    meanings, words = [meaning_of(label) for label in labels], _lists()["words"]
    cores = {meaning.core for meaning in meanings if meaning.weight and meaning.core}
    if any(isnan(meaning.weight) for meaning in meanings):
        return None
    negated = {core for core in cores for other in cores if any(core == p + other for p in NEGATING_PREFIXES)}
    if len(cores - negated) <= 1:
        # An unknown word is graded by its modifiers, so it must stand in more than one label.
        if cores - words.keys() and sum(bool(meaning.core) for meaning in meanings) < 2:
            return None
        values = {core: -1.0 if core in negated else 1.0 for core in cores}
        values |= {core: words[core] for core in cores if core in words and not negated}
    else:
        # "Good idea" against "bad idea": what every label shares says nothing about the order.
        shared = set.intersection(*(set(core.split()) for core in cores))
        own = {core: " ".join(word for word in core.split() if word not in shared) for core in cores}
        values = {core: words.get(core, words.get(own[core])) for core in cores}
    if None in values.values():
        return None
    return [meaning.weight * values.get(meaning.core, 1.0) for meaning in meanings]


@lru_cache(maxsize=4096)
def meaning_of(label: str) -> Meaning:
    lists = _lists()
    text = " ".join(
        _respelled(word) for word in re.findall(r"[\w']+,?", re.sub(r"(?<=.)\(.*\)", "", str(plain(label))))
    )
    if _any_of("neutral").search(text):
        return Meaning(0.0, "")

    def bare(words: str) -> str:
        return " ".join(word for word in words.replace(",", "").split() if word not in lists["fillers"])

    if bare(text) in lists["words"]:
        return Meaning(1.0, bare(text))
    text = re.sub(r"^not? (.+) at all$", r"not at all \1", text)
    weights = [lists["modifiers"][modifier] for modifier in _any_of("modifiers").findall(text)]
    # Two intensifiers make an idiom, not a product.
    weight = nan if sum(own > 0 for own in weights) > 1 else prod(weights)
    return Meaning(weight, bare(_any_of("modifiers").sub(" ", text)))


@cache
def _known_words() -> list[str]:
    return sorted(
        {word for key in ("modifiers", "words", "neutral") for phrase in _lists()[key] for word in phrase.split()}
    )


def _respelled(word: str) -> str:
    if word in _known_words() or len(word) < 6:
        return word
    return next((known for known in _known_words() if is_typo(word, known)), word)
