"""A format's categories and missing codes, with a doubt wherever the file cannot settle them."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from personfit.errors import InputError, listed
from personfit.survey.column import answer_of, plain
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.codes import POPULAR_CODE, order_of_codes
from personfit.survey.proposals.doubts import Choice, Coding, Doubt, certain, dropping, offering
from personfit.survey.proposals.formats import Format, Order
from personfit.survey.proposals.strays import about_strays, meant_by, strays_in
from personfit.survey.proposals.traits import likely_key
from personfit.survey.settings import ScaleSettings
from personfit.survey.vocabulary import means_dont_know, means_no_answer, opposite_end, order_of, places_of, rising

SLIDER_BINS = (5, 7, 10)
POPULAR_DONT_KNOW = 0.1
MARK = r"[^\d+]{1,2}"  # as "x" in a blank box


def coding_of(format: Format, skipped: int | None = None) -> Coding:
    """`skipped` is the platform's code for an item that was passed over. An InputError says why it is no rating."""
    answers = format.answers
    strays = strays_in(answers)
    rest = replace(format, missing=(*format.missing, *strays)) if strays else format
    doubt = _categories(rest, skipped)
    if not doubt.text and not doubt.choices[0].dropped:
        doubt = _unseen_end(rest, doubt) or _popular_non_answer(rest, doubt) or doubt
    return Coding(
        tuple(answers.absent), [doubt, *([about_strays(format, strays, rest.answers.usual)] if strays else [])]
    )


def stated_coding(format: Format, scale: ScaleSettings) -> Coding:
    """Stated categories leave no room for guessing about codes. "N/A" is still no answer, and a typo is asked about."""
    stated = scale.categories or scale.key
    lists = stated.values() if isinstance(stated, Mapping) else [stated]
    offered = {plain(answer_of(category)): category for categories in lists for category in categories}
    absent = tuple(
        answer
        for answer in format.answers.absent
        if plain(answer) not in offered
        if scale.bins
        or scale.key
        or any(means_no_answer(column.labels.get(answer, answer)) for column in format.columns)
    )
    categories = [] if scale.key else list(offered.values())
    typos = tuple(word for word in format.answers.words if plain(word) not in offered and meant_by(word, categories))
    return Coding(absent, [about_strays(format, typos, categories)] if typos else [])


def key_of(format: Format) -> Doubt | None:
    """The question about a block that is answered as a multiple-choice test, with its likely key."""
    answers = format.answers
    labels = format.columns[0].labels
    options = tuple(sorted(answers.usual, key=lambda answer: (isinstance(answer, str), answer)))
    wordings = [labels.get(option, option) for option in options]
    if answers.is_slider or (any(isinstance(wording, str) for wording in wordings) and order_of(wordings)):
        return None
    key = likely_key(format.codes(options)[0], len(options))
    if key is None:
        return None
    ratings = tuple(sorted(answers.given, key=lambda answer: (isinstance(answer, str), answer)))
    choices = [
        Choice("A test, scored by the answers that its best takers favour", {"key": tuple(options[at] for at in key)}),
        Choice("Ratings", {"key": (), "categories": ratings}),
    ]
    return Doubt("is answered as a multiple-choice test, and the file has no key. What is it?", choices)


def _categories(format: Format, skipped: int | None) -> Doubt:
    answers = format.answers
    declared = format.declared
    if answers.is_slider:
        choices = [Choice(f"{bins} bins", {"bins": bins}) for bins in SLIDER_BINS]
        return Doubt("holds sliders from 0 to 100. Into how many equal bins should they be cut?", choices)
    orders = set(declared.values())
    if len(orders) > 1 and len(declared) == len(format.columns):
        return certain(declared)
    if orders and set(map(plain, answers.given)) <= set(map(plain, order := max(orders, key=len))):
        return _order_of_words(format, order)
    if answers.is_numeric:
        return order_of_codes(format, skipped)
    if order := order_of(list(answers.given)):
        return _order_of_words(format, order)
    if len(answers.given) < 3:
        return certain(rising(tuple(sorted(answers.given, key=str))))
    return _unknown_words(format)


def _order_of_words(format: Format, order: Order) -> Doubt:
    """However the order was found, the answers must bear it out."""
    used = tuple(category for category in order if category in format.answers.given)
    if len(used) < 3 or set(order) & set(format.answers.absent):
        return certain(order)
    standing = format.standing(used)
    last = used[-1]
    if standing.misplaced_end == last and not standing.takes_a_side(last):
        text = f"ends in '{format.columns[0].labels.get(last, last)}', which people from all over the scale chose."
        return Doubt(f"{text} What does it mean?", [dropping(order, last), offering(order, "It is the highest answer")])
    if standing.contradicts_its_order:
        text = "is answered as if its categories stood in another order. In what order were they offered?"
        return Doubt(text, [offering(standing.order), offering(order)])
    return certain(order)


def _unknown_words(format: Format) -> Doubt:
    answers = format.answers
    _refuse_two_codings(format)
    if len(answers.given) > 2 * MOST_ANSWERS:
        raise InputError(f"It has {len(answers.given)} different answers.")
    for word in sorted(answers.words, key=answers.given.__getitem__):
        known = order_of([other for other in answers.given if other != word])
        if len(known) > 2:
            standing = format.standing((*known, word))
            placed = [offering(order) for order in standing.placements(word)]
            has_no_room = len(known) % 2 and word in standing.order[1:-1] and not standing.takes_a_side(word)
            is_no_answer = has_no_room or re.fullmatch(MARK, word)
            placed.insert(0 if is_no_answer else 1, dropping(known, word))
            return Doubt(f"has '{word}' among its answers, whose place is not known. Where does it belong?", placed)
    order = rising(format.standing(tuple(sorted(answers.given, key=str))).likeliest_order)
    if not (format.is_stated or format.standing(order).is_graded):
        raise InputError("Its answers show no order.")
    text = "has answers in words whose order is not known, so it was read from how people answered. Is it right?"
    return Doubt(text, [offering(order), offering(order[::-1])])


def _refuse_two_codings(format: Format) -> None:
    """Some rows in words and the others in codes, as when two exports are joined."""
    numbers = tuple(format.answers.numbers)
    words = tuple(format.answers.words)
    if min(len(numbers), len(words)) > 1:
        in_codes, in_words = (
            (np.hstack(format.codes(some, slice(None))) >= 0).any(axis=1) for some in (numbers, words)
        )
        if not (in_codes & in_words).any():
            rows = f"in codes in row {in_codes.argmax() + 1}, and in words in row {in_words.argmax() + 1}"
            raise InputError(f"It is answered {rows}. Export all rows in the same way.")


def _unseen_end(format: Format, sure: Doubt) -> Doubt | None:
    order = sure.choices[0].changes["categories"]
    if not isinstance(order, tuple) or format.declared or len(order) < 3:
        return None
    completed = (order[0] == 2 and (1, *order)) if format.answers.is_numeric else opposite_end(order)
    if not completed:
        return None
    unseen = listed(answer for answer in completed if answer not in order)
    return Doubt(f"has no answer {unseen}. Was that offered too?", [offering(completed, "Yes"), offering(order, "No")])


def _popular_non_answer(format: Format, sure: Doubt) -> Doubt | None:
    """What was taken for no answer, where it could be a point on the scale."""
    order = sure.choices[0].changes["categories"]
    answers = format.answers
    if not isinstance(order, tuple) or format.columns[0].labels:
        return None
    places = list((places_of(order) or {}).values())
    lacks_a_middle = not answers.is_numeric and all(places) and 2 * sum(place < 0 for place in places) == len(order)
    no_answer = offering(order, "No answer")
    half = len(order) // 2
    for answer, times in answers.absent.items():
        share = times / answers.given.total()
        if lacks_a_middle and means_dont_know(answer) and answer not in order:
            middle = offering((*order[:half], answer, *order[half:]), "The middle answer")
            choices = [middle, no_answer] if share > POPULAR_DONT_KNOW else [no_answer, middle]
            return Doubt(f"has the answer '{answer}'. Is it the middle answer, or no answer?", choices)
        if answers.is_numeric and not isinstance(answer, str) and -7 < answer < 10 and share > POPULAR_CODE:
            counted = offering(tuple(sorted((*order, answer))), "An answer")
            return Doubt(f"has many cells with the code {answer}. Is it an answer, or no answer?", [no_answer, counted])
    return None
