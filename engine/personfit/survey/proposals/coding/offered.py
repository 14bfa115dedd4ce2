"""Which answers were offered."""

import re
from collections.abc import Iterator, Mapping

from personfit.errors import InputError, listed
from personfit.survey.categories import inferred_categories
from personfit.survey.column import Answer, answer_of, plain
from personfit.survey.proposals.blocks import is_slider
from personfit.survey.proposals.coding.block import Block, Order, Step
from personfit.survey.proposals.ordering import Standing
from personfit.survey.proposals.questions import Option
from personfit.survey.settings import shared_or_by_item
from personfit.survey.vocabulary import means_no_answer, opposite_end, order_of, rising

SLIDER_BINS = (5, 7, 10)
MARK = r"[^\d+]{1,2}"  # as "x" in a blank box


def find_categories(block: Block) -> Step:
    given = block.answers.given
    if not given:
        return None
    if is_slider(block.answers):
        options = [Option(f"{bins} bins", {"bins": bins}) for bins in SLIDER_BINS]
        return block.ask("holds sliders from 0 to 100. Into how many equal bins should they be cut?", options)
    if in_file := _listed_by_the_file(block):
        return block.offered(in_file).changes
    if block.answers.is_numeric:
        offered = inferred_categories(block.columns, {plain(answer_of(code)) for code in block.missing})
        widest = max(offered, key=len)
        # A code beyond a gap needs a question about the whole block, though only some items show it.
        if len(widest) > 2 and widest[-2] not in given and set(widest) >= set(given):
            return {"categories": widest}
        return {"categories": shared_or_by_item({column.name: own for column, own in zip(block.columns, offered)})}
    if order := order_of(list(given)):
        return {"categories": order}
    _refuse_two_codings(block)
    return _order_by_the_answers(block) if len(given) > 2 else {"categories": rising(tuple(sorted(given, key=str)))}


def _refuse_two_codings(block: Block) -> None:
    """Some rows in words and the others in codes, as when two exports are joined."""
    numbers, words = block.answers.numbers, block.answers.words
    if min(len(numbers), len(words)) < 2:
        return
    codes = block.codes((*numbers, *words))
    has_numbers, has_words = ((codes >= 0) & (codes < len(numbers))).any(axis=1), (codes >= len(numbers)).any(axis=1)
    if not (has_numbers & has_words).any():
        raise InputError(
            f"'{block.name}' is answered in codes in row {has_numbers.argmax() + 1}, and in words in row "
            f"{has_words.argmax() + 1}. Export all rows in the same way."
        )


def _order_by_the_answers(block: Block) -> Step:
    given = tuple(sorted(block.answers.given, key=str))
    order = rising(Standing(block.codes(given), given, in_order=False).order)
    as_answered, dropping = [block.offered(order), block.offered(order[::-1])], list(_options_without_a_word(block))
    if len(block.answers.words) != 1:
        text = "has answers in words whose order is not known, so it was read from how people answered. Is it right?"
        return block.ask(text, as_answered + dropping)
    (word,) = block.answers.words
    options = dropping + as_answered if re.fullmatch(MARK, word) else as_answered + dropping
    return block.ask(f"has '{word}' among its codes. Where does it belong?", options)


def _options_without_a_word(block: Block) -> Iterator[Option]:
    """For each word without which the order is known."""
    for word in block.answers.words:
        rest = [other for other in block.answers.given if other != word]
        if len(rest) > 2 and (order := order_of(rest)):
            yield block.without(order, word)


def ask_about_unseen_end(block: Block) -> Step:
    order = block.scale.categories
    if not isinstance(order, tuple) or block.columns[0].labels or block.columns[0].levels:
        return None
    if block.answers.is_numeric:
        completed = (1, *order) if order[0] == 2 and len(order) > 2 else None
    else:
        forms = set(map(plain, order))
        fuller = [own for own in block.siblings if forms < set(map(plain, own)) and len(own) <= len(order) + 3]
        completed = min(fuller, key=len) if fuller else opposite_end(order)
    if not completed:
        return None
    unseen = listed(answer for answer in completed if plain(answer) not in map(plain, order))
    return block.ask(
        f"has no answer {unseen}. Was that offered too?", [block.offered(completed, "Yes"), block.offered(order, "No")]
    )


def _listed_by_the_file(block: Block) -> Order | None:
    """Factor levels or value labels, if the items share them and they cover the answers."""
    first, answers = block.columns[0], block.answers
    if first.levels and all(column.levels == first.levels for column in block.columns):
        # R sorts levels alphabetically unless told otherwise.
        is_alphabetical = not answers.is_numeric and list(first.levels) == sorted(
            first.levels, key=lambda a: str(plain(a))
        )
        return None if is_alphabetical else _without_outer_no_answers(block, dict(zip(first.levels, first.levels)))
    labels = {
        c: label
        for c, label in sorted(first.labels.items(), key=lambda own: (isinstance(own[0], str), own[0]))
        if not isinstance(c, str)
    }
    usable = {c: label for c, label in labels.items() if c not in first.missing and (c in answers.given or 0 <= c < 50)}
    codes = _without_outer_no_answers(block, usable)  # type: ignore[arg-type]
    if len(codes) < 2 or not answers.is_numeric:
        return None
    if set(answers.given) <= set(codes):
        return codes
    low, high = int(codes[0]), int(codes[-1])
    ends_only = len(codes) <= 3 and low <= answers.numbers[0] and answers.numbers[-1] <= high
    return tuple(range(low, high + 1)) if ends_only else None


def _without_outer_no_answers(block: Block, wordings: Mapping[Answer, Answer]) -> Order:
    """A "not sure" that the file puts between other answers is a point on the scale."""
    codes = [code for code in wordings if code not in block.survey_missing]
    real = [at for at, code in enumerate(codes) if code in block.answers.given or not means_no_answer(wordings[code])]
    return tuple(codes[real[0] : real[-1] + 1]) if real else ()
