"""Which cells mean no answer."""

from collections.abc import Mapping

import numpy as np

from personfit.errors import listed
from personfit.survey.categories import BUSY_EDGE, WIDEST_GAP
from personfit.survey.column import Answer, answer_of, plain
from personfit.survey.proposals.answers import RARE_STRAYS, Answers, answers_in
from personfit.survey.proposals.blocks import is_slider
from personfit.survey.proposals.coding.block import Block, Step
from personfit.survey.proposals.questions import Option
from personfit.survey.vocabulary import means_dont_know, means_no_answer, order_of, places_of

POPULAR_DONT_KNOW, POPULAR_CODE = 0.1, 0.05
FEWEST_SKIPPING = 5
CUSTOMARY_ENDS = {1, 3, 4, 5, 7, 10}


def find_worded_no_answers(block: Block) -> Step:
    """Stated categories leave no room for guessing about codes, but "N/A" still means no answer."""
    stated = block.scale.categories or block.scale.key
    offered = {
        plain(answer_of(c)) for own in (stated.values() if isinstance(stated, Mapping) else [stated]) for c in own
    }
    absent = [a for a in block.answers.absent if plain(a) not in offered]
    is_converted = block.scale.bins or block.scale.key
    worded = [a for a in absent if is_converted or any(means_no_answer(c.labels.get(a, a)) for c in block.columns)]
    return {"missing": (*block.scale.missing, *worded)}


def find_no_answers(block: Block) -> Step:
    return {"missing": (*block.scale.missing, *block.answers.absent)}


def ask_about_strays(block: Block) -> Step:
    """A few cells that belong to no run of codes and no set of words are more likely mistakes."""
    oddities = [] if is_slider(block.answers) else block.answers.oddities
    answers = block.answers.without(oddities)
    strays = [*oddities, *(_stray_codes(answers) if answers.is_numeric else _stray_words(answers))]
    if not strays:
        return None
    column = next(column for column in block.columns if strays[0] in column.counts)
    where = f"column '{column.name}', row {column.first_row(strays[0])}"
    option = Option("Yes, read as no answer", {"missing": (*block.scale.missing, *strays)})
    return block.ask(f"has {listed(strays)} among its answers ({where}). Does that mean no answer?", [option], True)


def _stray_codes(answers: Answers) -> list[Answer]:
    codes = answers.numbers
    run = np.r_[0, np.diff(codes) > WIDEST_GAP].cumsum()
    main = np.bincount(run, [answers.given[code] for code in codes]).argmax()
    odd = [code for code, own in zip(codes, run) if own != main or code % 1]
    return [*answers.words, *(odd if answers.are_few(odd, RARE_STRAYS) and not is_slider(answers) else ())]


def _stray_words(answers: Answers) -> list[Answer]:
    """Rare ones that spoil the order, and rare codes beyond both worded ends."""
    rare = [answer for answer in answers.given if answers.are_few([answer], RARE_STRAYS / 4)]
    if not (order := order_of(list(answers.given))):
        return rare if order_of([answer for answer in answers.given if answer not in rare]) else []
    usual = [own for own in order if own not in rare or isinstance(own, str)]
    if not (isinstance(usual[0], str) and isinstance(usual[-1], str)):
        return []
    between_the_ends = order[order.index(usual[0]) : order.index(usual[-1]) + 1]
    return [own for own in rare if own not in between_the_ends]


def ask_about_skip_code(block: Block) -> Step:
    """An end code that fills whole rows, and that nobody else gave, marks those who were not asked."""
    order = block.scale.categories
    if not (isinstance(order, tuple) and min(len(order), len(block.columns)) > 2 and block.answers.is_numeric):
        return None
    codes = block.codes(order)
    for end, neighbour in ((0, 1), (len(order) - 1, len(order) - 2)):
        code, times = order[end], (codes == end).sum(axis=1)
        n_whole = np.count_nonzero(times == len(block.columns))
        stands_alone = n_whole >= FEWEST_SKIPPING and np.count_nonzero(times) <= (1 + RARE_STRAYS) * n_whole
        if stands_alone and block.answers.given[order[neighbour]] >= BUSY_EDGE and code not in block.columns[0].labels:
            text = f"has {n_whole:,} rows with the code {code} throughout, and hardly anybody else gave it. What is it?"
            options = [block.without(order, code), block.offered(order, "It is an answer")]
            return block.ask(text, options[::-1] if code in CUSTOMARY_ENDS else options)
    return None


def ask_about_dont_know(block: Block) -> Step:
    """What was taken for no answer, where it could be a point on the scale."""
    order, everything = block.scale.categories, answers_in(block.columns, block.survey_missing)
    if not isinstance(order, tuple) or block.columns[0].labels:
        return None
    shares = {a: count / everything.given.total() for a, count in everything.absent.items() if a in block.scale.missing}
    places = None if block.answers.is_numeric else places_of(order)
    for answer, share in shares.items():
        no_answer = Option("No answer", {"categories": order, "missing": block.scale.missing})
        if (
            places
            and means_dont_know(answer)
            and 2 * sum(p < 0 for p in places.values()) == len(order)
            and all(places.values())
        ):
            middle = block.offered((*order[: len(order) // 2], answer, *order[len(order) // 2 :]), "The middle answer")
            options = [middle, no_answer] if share > POPULAR_DONT_KNOW else [no_answer, middle]
            return block.ask(f"has the answer '{answer}'. Is it the middle answer, or no answer?", options)
        if block.answers.is_numeric and not isinstance(answer, str) and -7 < answer < 10 and share > POPULAR_CODE:
            counted = block.offered(tuple(sorted((*order, answer))), "An answer")
            return block.ask(
                f"has many cells with the code {answer}. Is it an answer, or no answer?", [no_answer, counted]
            )
    return None
