"""English answers that name a frequency, such as "a few times a week"."""

import re
from statistics import mean

PERIODS = {"hour": 8760, "day": 365, "dai": 365, "week": 52, "fortnight": 26, "month": 12, "year": 1}
COUNTS = {"once": 1, "one": 1, "twice": 2, "two": 2, "couple": 2.5, "three": 3, "few": 3, "several": 4, "many": 6}
QUALIFIERS = {"less than": 0.5, "less often than": 0.5, "almost": 0.8, "nearly": 0.8, "more than": 2}
KNOWN_WORDS = {
    *COUNTS,
    *" ".join(QUALIFIERS).split(),
    *["a", "of", "or", "to", "about", "around", "at", "least", "time", "times", "day", "days"],
}
UNCOUNTED = {
    r"never|not at all|(i )?(don't|do not) use( it)?( at all)?": 0.0,
    r"less (often|frequently)|rarely|(almost|hardly) n?ever": 0.01,
    r"(almost )?(constantly|all the time)": 1e6,
}


def times_a_year(label: str) -> float | None:
    """For a label in lower case."""
    for wording, times in UNCOUNTED.items():
        if re.fullmatch(wording, label):
            return times
    period = "|".join(PERIODS)
    found = re.fullmatch(
        rf"(.*)\b(?:(?:an?|per|each|every) (.*?)\b({period})s?|({period})ly)(?: or (?:more|less))?", label
    )
    if not found:
        return None
    before = found[1]
    between = found[2] or ""
    if not KNOWN_WORDS.issuperset(re.findall("[a-z]+", f"{before} {between}")):
        return None  # "30 minutes a day" is no frequency
    factor = next((factor for words, factor in QUALIFIERS.items() if words in before), 1)
    return factor * _count(before) / _count(between) * PERIODS[found[3] or found[4]]


def _count(words: str) -> float:
    counts = [COUNTS.get(word) or int(word) for word in re.findall(rf"\b(?:[1-9]\d?|{'|'.join(COUNTS)})\b", words)]
    return mean(counts or [1])
