"""A format's categories and missing codes, with a question wherever the file cannot settle them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from personfit.errors import InputError, listed
from personfit.survey.categories import BUSY_EDGE, WIDEST_GAP, inferred_categories
from personfit.survey.column import Answer, answer_of, is_typo, plain, unaccented
from personfit.survey.proposals.answers import MOST_ANSWERS, RARE_STRAYS, Answers
from personfit.survey.proposals.formats import Format, Order
from personfit.survey.proposals.ordering import Standing
from personfit.survey.proposals.traits import likely_key
from personfit.survey.settings import ScaleSettings
from personfit.survey.vocabulary import means_dont_know, means_no_answer, opposite_end, order_of, places_of, rising
from personfit.wording import percent

SLIDER_BINS = (5, 7, 10)
POPULAR_DONT_KNOW, POPULAR_CODE = 0.1, 0.05
FEWEST_SKIPPING = 5
CUSTOMARY_ENDS = {1, 3, 4, 5, 7, 10}
MARK = r"[^\d+]{1,2}"  # as "x" in a blank box


class Choice(NamedTuple):
    label: str
    changes: dict[str, Any]  # to each scale of the format
    dropped: Order = ()  # answers that it reads as no answer


class Doubt(NamedTuple):
    text: str  # follows "Scale 'x'"; empty where the only choice is sure
    choices: Sequence[Choice]  # the best first

    @property
    def needs_consent(self) -> bool:
        """Whether the best choice merges answers, or reads one as no answer."""
        return bool(self.choices[0].dropped or self.choices[0].changes.get("key"))


@dataclass(frozen=True)
class Coding:
    absent: Order  # plain non-answers
    doubts: list[Doubt]  # the first settles the categories

    @property
    def best(self) -> list[Choice]:
        return [doubt.choices[0] for doubt in self.doubts]


def coding_of(format: Format, skipped: int | None = None) -> Coding:
    """`skipped` is the platform's code for an item that was passed over. An InputError says why it is no rating."""
    answers = format.answers
    strays = _strays(answers)
    rest = replace(format, missing=(*format.missing, *strays)) if strays else format
    doubt = _categories(rest, skipped)
    if not doubt.text and not doubt.choices[0].dropped:
        doubt = _unseen_end(rest, doubt) or _popular_non_answer(rest, doubt) or doubt
    return Coding(
        tuple(answers.absent), [doubt, *([_about_strays(format, strays, rest.answers.usual)] if strays else [])]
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
    typos = tuple(word for word in format.answers.words if plain(word) not in offered and _meant(word, categories))
    return Coding(absent, [_about_strays(format, typos, categories)] if typos else [])


def key_of(format: Format) -> Doubt | None:
    """The question about a block that is answered as a multiple-choice test, with its likely key."""
    answers, labels = format.answers, format.columns[0].labels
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


def _offered(order: Order, label: str = "") -> Choice:
    return Choice(label or ", ".join(map(str, order)), {"categories": order})


def _without(order: Order, *codes: Answer) -> Choice:
    label = f"{' and '.join(map(str, codes))} {'means' if len(codes) == 1 else 'mean'} no answer"
    return Choice(label, {"categories": tuple(other for other in order if other not in codes)}, codes)


def _sure(categories: Any) -> Doubt:
    return Doubt("", [Choice("", {"categories": categories})])


def _strays(answers: Answers) -> Order:
    """A few cells that belong to no run of codes and to no set of words, and so are more likely mistakes."""
    if answers.is_slider:
        return tuple(answers.words)
    rest = answers.without(answers.oddities)
    if rest.is_numeric:
        runs = np.r_[0, np.diff(rest.numbers) > WIDEST_GAP].cumsum()
        main = np.bincount(runs, [rest.given[code] for code in rest.numbers]).argmax()
        apart = [code for code, run in zip(rest.numbers, runs) if run != main or code % 1]
        return (*answers.oddities, *(apart if rest.are_few(apart, RARE_STRAYS) else ()))
    order, usual = order_of(list(rest.given)), rest.usual
    rare = [answer for answer, _ in rest.given.most_common() if answer not in usual]
    if order:
        # Rare codes beyond both worded ends.
        inner = [at for at, answer in enumerate(order) if answer in usual or isinstance(answer, str)]
        has_worded_ends = isinstance(order[inner[0]], str) and isinstance(order[inner[-1]], str)
        return (*answers.oddities, *((*order[: inner[0]], *order[inner[-1] + 1 :]) if has_worded_ends else ()))
    if not order_of(usual):
        return (*answers.oddities, *(word for word in rare if rest.given[word] == 1 or _meant(word, usual)))
    for word in rare:
        usual += [word] if order_of([*usual, word]) else []
    return (*answers.oddities, *(word for word in rare if word not in usual))


def _meant(stray: Answer, answers: Sequence[Answer]) -> Answer | None:
    """The only answer of which it could be a misspelling."""
    form = unaccented(str(stray))
    near = [other for other in answers if form == unaccented(str(other)) or is_typo(form, unaccented(str(other)))]
    return near[0] if len(near) == 1 else None


def _about_strays(format: Format, strays: Order, usual: Sequence[Answer]) -> Doubt:
    column = next(column for column in format.columns if strays[0] in column.counts)
    text = f"has {listed(strays)} among its answers (column '{column.name}', row {column.first_row(strays[0])})."
    spellings = {stray: meant for stray in strays if isinstance(stray, str) and (meant := _meant(stray, usual))}
    if not spellings:
        return Doubt(f"{text} Does that mean no answer?", [Choice("Yes, read as no answer", {}, strays)])
    label = "; ".join(f"'{stray}' is a misspelling of '{meant}'" for stray, meant in spellings.items())
    choices = [Choice(label, {"spellings": spellings}, strays), Choice("No answer", {"spellings": {}}, strays)]
    return Doubt(f"{text} What does that mean?", choices)


def _categories(format: Format, skipped: int | None) -> Doubt:
    answers, declared = format.answers, format.declared
    if answers.is_slider:
        choices = [Choice(f"{bins} bins", {"bins": bins}) for bins in SLIDER_BINS]
        return Doubt("holds sliders from 0 to 100. Into how many equal bins should they be cut?", choices)
    orders = set(declared.values())
    if len(orders) > 1 and len(declared) == len(format.columns):
        return _sure(declared)
    if orders and set(map(plain, answers.given)) <= set(map(plain, order := max(orders, key=len))):
        return _order_of_words(format, order)
    if answers.is_numeric:
        return _codes(format, skipped)
    if order := order_of(list(answers.given)):
        return _order_of_words(format, order)
    if len(answers.given) < 3:
        return _sure(rising(tuple(sorted(answers.given, key=str))))
    return _unknown_words(format)


def _order_of_words(format: Format, order: Order) -> Doubt:
    """However the order was found, the answers must bear it out."""
    used = tuple(category for category in order if category in format.answers.given)
    if len(used) < 3 or set(order) & set(format.answers.absent):
        return _sure(order)
    standing, last = format.standing(used), used[-1]
    if standing.misplaced_end == last and not standing.takes_a_side(last):
        text = f"ends in '{format.columns[0].labels.get(last, last)}', which people from all over the scale chose."
        return Doubt(f"{text} What does it mean?", [_without(order, last), _offered(order, "It is the highest answer")])
    if standing.contradicts_its_order:
        text = "is answered as if its categories stood in another order. In what order were they offered?"
        return Doubt(text, [_offered(standing.order), _offered(order)])
    return _sure(order)


def _unknown_words(format: Format) -> Doubt:
    answers = format.answers
    _refuse_two_codings(format)
    if len(answers.given) > 2 * MOST_ANSWERS:
        raise InputError(f"It has {len(answers.given)} different answers.")
    for word in sorted(answers.words, key=answers.given.__getitem__):
        known = order_of([other for other in answers.given if other != word])
        if len(known) > 2:
            standing = format.standing((*known, word))
            placed = [_offered(order) for order in standing.placements(word)]
            has_no_room = len(known) % 2 and word in standing.order[1:-1] and not standing.takes_a_side(word)
            is_no_answer = has_no_room or re.fullmatch(MARK, word)
            placed.insert(0 if is_no_answer else 1, _without(known, word))
            return Doubt(f"has '{word}' among its answers, whose place is not known. Where does it belong?", placed)
    order = rising(format.standing(tuple(sorted(answers.given, key=str))).likeliest_order)
    if not format.standing(order).is_graded:
        raise InputError("Its answers show no order.")
    text = "has answers in words whose order is not known, so it was read from how people answered. Is it right?"
    return Doubt(text, [_offered(order), _offered(order[::-1])])


def _refuse_two_codings(format: Format) -> None:
    """Some rows in words and the others in codes, as when two exports are joined."""
    numbers, words = tuple(format.answers.numbers), tuple(format.answers.words)
    if min(len(numbers), len(words)) > 1:
        in_codes, in_words = (
            (np.hstack(format.codes(some, slice(None))) >= 0).any(axis=1) for some in (numbers, words)
        )
        if not (in_codes & in_words).any():
            rows = f"in codes in row {in_codes.argmax() + 1}, and in words in row {in_words.argmax() + 1}"
            raise InputError(f"It is answered {rows}. Export all rows in the same way.")


def _codes(format: Format, skipped: int | None) -> Doubt:
    given, used = format.answers.given, tuple(format.answers.numbers)
    order: Order = used
    with suppress(InputError):  # codes in uneven steps
        absent = {plain(answer_of(code)) for code in (*format.missing, *format.answers.absent)}
        offered = inferred_categories(format.columns, absent)
        order = max(offered, key=len)
        # A code beyond a gap needs a question about the whole format, though only some items show it.
        if len(set(offered)) > 1 and (order[-2] in given or not set(order) >= set(used)):
            return _sure({column.name: codes for column, codes in zip(format.columns, offered)})
    if len(used) < 3:
        return _sure(order)
    if set(order) - set(used) == {0} and used[0] == -used[-1]:
        return _sure(used)
    standing = format.standing(used)
    if tail := standing.stray_tail:
        text = f"has the codes {listed(tail)}, which people from all over the scale chose. What do they mean?"
        return Doubt(text, [_without(order, *tail), _offered(order, "They are the highest answers")])
    doubt = _skip_code(format, order) or _low_code(order, standing, skipped)
    return doubt or _late_code(format, order, standing) or _sure(order)


def _skip_code(format: Format, order: Order) -> Doubt | None:
    """An end code that fills whole rows, and that nobody else gave, marks those who were not asked."""
    given = format.answers.given
    for code, neighbour in ((order[0], order[1]), (order[-1], order[-2])):
        if given[code] < given[neighbour] / 100 or given[neighbour] < BUSY_EDGE:
            continue
        shares = np.hstack([(codes == 0).mean(axis=1) for codes in format.codes((code,), slice(20_000))])
        n_whole = np.count_nonzero(shares == 1)
        if n_whole >= FEWEST_SKIPPING and np.count_nonzero(shares) <= (1 + RARE_STRAYS) * n_whole:
            text = f"has {n_whole:,} rows with the code {code} throughout, and hardly anybody else gave it. What is it?"
            choices = [_without(order, code), _offered(order, "It is an answer")]
            return Doubt(text, choices[::-1] if code in CUSTOMARY_ENDS else choices)
    return None


def _low_code(order: Order, standing: Standing, skipped: int | None) -> Doubt | None:
    """A 0 or -1 below the codes may be the lowest answer, or mark an item that was passed over."""
    low, *rest = standing.categories
    is_customary = rest in ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6, 7]) and standing.misplaced_end is None
    if low == skipped and standing.order[0] != low:
        return Doubt("", [_without(order, low)])
    is_odd = (low == -1 and rest[-1] != 1) or (low == standing.misplaced_end and (low == -1 or len(rest) > 3))
    if not (is_odd or low == skipped or (low == 0 and is_customary)):
        return None
    choices = [_without(order, low), _offered(order, "It is the lowest answer")]
    is_no_answer = is_odd or (low in standing.order[2:] and standing.is_graded and not standing.takes_a_side(low))
    text = f"has the code {low}. Is it the lowest answer, or does it mean 'does not apply'?"
    return Doubt(text, choices if is_no_answer else choices[::-1])


def _late_code(format: Format, order: Order, standing: Standing) -> Doubt | None:
    """An option added late in a survey's design gets the next free code, wherever it stands on the page."""
    given, used = format.answers.given, standing.categories
    commonest = max(used, key=given.__getitem__)

    def is_never_offered(code: Answer) -> bool:
        towards_the_rest = order[order.index(code) :: 1 if order.index(code) < order.index(commonest) else -1]
        return given[next(other for other in towards_the_rest if given[other])] >= BUSY_EDGE

    gaps = [code for code in order if not given[code] and is_never_offered(code)]
    is_uneven = order == used and np.ptp(np.diff(used)) > 0.05 * np.diff(used).min()
    if standing.misplaced_end is None and not gaps and not is_uneven:
        return None
    moved = used[-1] if standing.misplaced_end is None else standing.misplaced_end
    coded = tuple(code for code in order if code not in gaps)
    placed = [_offered(coded if placement == used else placement) for placement in standing.placements(moved)]
    stands_apart = standing.misplaced_end is not None or order[-2] in gaps
    if not stands_apart:
        placed.sort(key=lambda choice: choice.changes["categories"] != coded)
    completes_the_scale = gaps and len(used) % 2 and not format.answers.are_few([moved], POPULAR_CODE)
    is_inside = moved in standing.order[1:-1] and not standing.takes_a_side(moved)
    is_no_answer = stands_apart and is_inside and not completes_the_scale
    placed.insert(0 if is_no_answer else 1, _without(coded, moved))
    cause = f"nobody chose {listed(gaps)}" if gaps else "their steps are uneven"
    cause = cause if standing.misplaced_end is None else f"the answers contradict the place of {moved}"
    share = f"{percent(given[moved] / given.total())} of the answers are {moved}"
    text = f"has the codes {', '.join(map(str, used))}, but {cause}, and {share}. In what order were they offered?"
    unchosen = [_offered(order, f"{order[0]} to {order[-1]}, as coded")] if gaps else []
    return Doubt(f"{text} An export of the answers' words would show it.", placed + unchosen)


def _unseen_end(format: Format, sure: Doubt) -> Doubt | None:
    order = sure.choices[0].changes["categories"]
    if not isinstance(order, tuple) or format.declared or len(order) < 3:
        return None
    completed = (order[0] == 2 and (1, *order)) if format.answers.is_numeric else opposite_end(order)
    if not completed:
        return None
    unseen = listed(answer for answer in completed if answer not in order)
    return Doubt(f"has no answer {unseen}. Was that offered too?", [_offered(completed, "Yes"), _offered(order, "No")])


def _popular_non_answer(format: Format, sure: Doubt) -> Doubt | None:
    """What was taken for no answer, where it could be a point on the scale."""
    order, answers = sure.choices[0].changes["categories"], format.answers
    if not isinstance(order, tuple) or format.columns[0].labels:
        return None
    places = list((places_of(order) or {}).values())
    lacks_a_middle = not answers.is_numeric and all(places) and 2 * sum(place < 0 for place in places) == len(order)
    no_answer, half = _offered(order, "No answer"), len(order) // 2
    for answer, times in answers.absent.items():
        share = times / answers.given.total()
        if lacks_a_middle and means_dont_know(answer) and answer not in order:
            middle = _offered((*order[:half], answer, *order[half:]), "The middle answer")
            choices = [middle, no_answer] if share > POPULAR_DONT_KNOW else [no_answer, middle]
            return Doubt(f"has the answer '{answer}'. Is it the middle answer, or no answer?", choices)
        if answers.is_numeric and not isinstance(answer, str) and -7 < answer < 10 and share > POPULAR_CODE:
            counted = _offered(tuple(sorted((*order, answer))), "An answer")
            return Doubt(f"has many cells with the code {answer}. Is it an answer, or no answer?", [no_answer, counted])
    return None
