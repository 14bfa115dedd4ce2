"""Which cells mean no answer."""

from collections.abc import Mapping

import numpy as np

from personfit.errors import listed
from personfit.survey.categories import WIDEST_GAP
from personfit.survey.column import answer_of, plain
from personfit.survey.proposals.answers import answers_in
from personfit.survey.proposals.blocks import is_slider
from personfit.survey.proposals.coding.block import Block, Step
from personfit.survey.proposals.questions import Option
from personfit.survey.vocabulary import means_dont_know, means_no_answer, places_of

RARE_STRAYS, POPULAR_DONT_KNOW, POPULAR_CODE = 0.02, 0.1, 0.05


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
    given = block.answers.given
    if block.answers.is_numeric:
        numbers = np.array(block.answers.numbers)
        run = np.r_[0, np.diff(numbers) > WIDEST_GAP].cumsum()
        main = np.bincount(run, [given[code] for code in block.answers.numbers]).argmax()
        odd = [code for code, own in zip(block.answers.numbers, run) if own != main or code % 1]
        is_rare = sum(given[code] for code in odd) < RARE_STRAYS * given.total() and not is_slider(block.answers)
        strays = [*block.answers.words, *(odd if is_rare else ())]
    else:
        rare = [answer for answer, count in given.items() if count < RARE_STRAYS / 4 * given.total()]
        strays = rare if not places_of(list(given)) and places_of([a for a in given if a not in rare]) else []
    if not strays:
        return None
    column = next(column for column in block.columns if strays[0] in column.counts)
    where = f"column '{column.name}', row {column.first_row(strays[0])}"
    option = Option("Yes, read as no answer", {"missing": (*block.scale.missing, *strays)})
    return block.ask(f"has {listed(strays)} among its answers ({where}). Does that mean no answer?", [option], True)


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
