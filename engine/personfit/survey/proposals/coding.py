"""A block's categories and missing codes, with a question wherever the file cannot settle them.

Each step looks at the block and returns changes to its settings, a question whose best answer is such
changes, or nothing. `settle` applies them in turn.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from personfit.arrays import Codes
from personfit.caching import computed
from personfit.errors import listed
from personfit.survey.categories import BUSY_EDGE, WIDEST_GAP, inferred_categories
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.proposals.answers import Answers, answers_in
from personfit.survey.proposals.blocks import is_slider
from personfit.survey.proposals.ordering import Standing
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.scale import scale_of
from personfit.survey.settings import ScaleSettings, shared_or_by_item
from personfit.survey.vocabulary import means_dont_know, means_no_answer, opposite_end, places_of, rising
from personfit.wording import percent

SLIDER_BINS = (5, 7, 10)
RARE_STRAYS, POPULAR_DONT_KNOW, POPULAR_CODE = 0.02, 0.1, 0.05
Order = tuple[Answer, ...]
Step = Question | Mapping[str, Any] | None


@dataclass(frozen=True)
class Block:
    name: str
    columns: Sequence[Column]
    scale: ScaleSettings
    survey_missing: Collection[Answer] = ()
    siblings: Collection[Order] = ()  # other blocks' answer sets, which may show what was offered here

    @property
    def missing(self) -> Order:
        return (*self.survey_missing, *self.scale.missing)

    @computed
    def answers(self) -> Answers:
        return answers_in(self.columns, self.missing)

    def codes(self, order: Order) -> Codes:
        return scale_of(self.name, self.columns, order, None, self.missing).codes

    def ask(self, text: str, options: Sequence[Option], blocking: bool = False) -> Question:
        return Question(f"Scale '{self.name}' {text}", tuple(options), self.name, blocking)

    def offered(self, order: Order, label: str = "") -> Option:
        kept = tuple(code for code in self.scale.missing if code not in order)
        return Option(label or ", ".join(map(str, order)), {"categories": order, "missing": kept})

    def without(self, order: Order, *codes: Answer) -> Option:
        rest = tuple(other for other in order if other not in codes)
        label = f"{' and '.join(map(str, codes))} {'means' if len(codes) == 1 else 'mean'} no answer"
        return Option(label, {"categories": rest, "missing": (*self.scale.missing, *codes)})


def settle(block: Block) -> tuple[ScaleSettings, list[Question]]:
    if block.scale.categories is not None or block.scale.key or block.scale.bins:
        steps: list[Callable[[Block], Step]] = [_worded_no_answers]
    else:
        steps = [_no_answers, _strays, _categories, _order, _unseen_end, _dont_know]
    questions: list[Question] = []
    for step in steps:
        # One question about the categories is enough: its options replace each other's changes.
        found = None if any(not question.blocking for question in questions) else step(block)
        if isinstance(found, Question):
            questions.append(found)
            found = found.options[0].changes
        block = replace(block, scale=replace(block.scale, **found)) if found else block
    return block.scale, questions


def shows_an_order(block: Block, order: Order) -> bool:
    """False for answers such as colours, which neither the words nor the data put in order."""
    is_known = block.answers.is_numeric or block.columns[0].levels or places_of(list(block.answers.given))
    return bool(is_known or len(order) == 2 or Standing(block.codes(order), order, in_order=False).is_graded)


def _worded_no_answers(block: Block) -> Step:
    """Stated categories leave no room for guessing about codes, but "N/A" still means no answer."""
    stated = block.scale.categories or block.scale.key
    offered = {
        plain(answer_of(c)) for own in (stated.values() if isinstance(stated, Mapping) else [stated]) for c in own
    }
    absent = [a for a in block.answers.absent if plain(a) not in offered]
    is_converted = block.scale.bins or block.scale.key
    worded = [a for a in absent if is_converted or any(means_no_answer(c.labels.get(a, a)) for c in block.columns)]
    return {"missing": (*block.scale.missing, *worded)}


def _no_answers(block: Block) -> Step:
    return {"missing": (*block.scale.missing, *block.answers.absent)}


def _strays(block: Block) -> Step:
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


def _categories(block: Block) -> Step:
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
    if places := places_of(list(given)):
        return {"categories": tuple(sorted(places, key=places.__getitem__))}
    words = tuple(sorted(given, key=str))
    order = rising(Standing(block.codes(words), words, in_order=False).order if len(words) > 2 else words)
    text = "has answers in words whose order is not known, so it was read from how people answered. Is it right?"
    return (
        block.ask(text, [block.offered(order), block.offered(order[::-1])]) if len(words) > 2 else {"categories": order}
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


def _order(block: Block) -> Step:
    """However the order was found, the answers must bear it out."""
    order = block.scale.categories
    if not isinstance(order, tuple):
        return None
    used = tuple(category for category in order if category in block.answers.given)
    if len(used) < 3 or len(used) < len(block.answers.given) or set(order) & set(block.answers.absent):
        return None
    standing = Standing(block.codes(used), used, in_order=True)
    is_bare = block.answers.is_numeric and not block.columns[0].labels and not block.columns[0].levels
    if is_bare:
        return _order_of_codes(block, order, standing)
    if standing.misplaced_end == used[-1] and not standing.takes_a_side(used[-1]):
        last = block.columns[0].labels.get(used[-1], used[-1])
        options = [block.without(order, used[-1]), block.offered(order, "It is the highest answer")]
        return block.ask(f"ends in '{last}', which people from all over the scale chose. What does it mean?", options)
    if not standing.contradicts_its_order:
        return None
    text = "is answered as if its categories stood in another order. In what order were they offered?"
    return block.ask(text, [block.offered(standing.order), block.offered(order)])


def _order_of_codes(block: Block, order: Order, standing: Standing) -> Step:
    used, misplaced = standing.categories, standing.misplaced_end
    unused = [code for code in order if code not in used]
    if unused == [0] and used[0] == -used[-1]:  # type: ignore[operator]
        return {"categories": used}
    if tail := standing.stray_tail:
        text = f"has the codes {listed(tail)}, which people from all over the scale chose. What do they mean?"
        return block.ask(text, [block.without(order, *tail), block.offered(order, "They are the highest answers")])
    if used[0] == -1 or (used[0] == 0 and len(used) > 4):
        is_odd = misplaced == used[0] or (used[0] == -1 and used[-1] != 1)
        if is_odd or (not misplaced and used[1:] in ((1, 2, 3, 4, 5), (1, 2, 3, 4, 5, 6, 7))):
            options = [block.without(order, used[0]), block.offered(order, "It is the lowest answer")]
            text = f"has the code {used[0]}. Is it the lowest answer, or does it mean 'does not apply'?"
            return block.ask(text, options if is_odd else options[::-1])
    if misplaced is None and not unused:
        return None
    # An option added late in a survey's design gets the next free code, wherever it stands on the page.
    is_busy = max(block.answers.given[used[-1]], block.answers.given[used[-2]] / 3) >= BUSY_EDGE
    stands_apart = order[-2] in unused and is_busy and not standing.is_clearly_last
    moved = used[-1] if misplaced is None else misplaced
    rest = [code for code in used if code != moved]
    orders = [(*rest[:at], moved, *rest[at:]) for at in range(len(used))]
    orders.sort(key=lambda own: abs(own.index(moved) - standing.order.index(moved)))
    as_coded = block.offered(order, f"{order[0]} to {order[-1]}, as coded")
    reordered, no_answer = [block.offered(own) for own in orders if own != order], block.without(used, moved)
    if misplaced is not None and standing.takes_a_side(moved):
        options = [*reordered, no_answer, as_coded]
    else:
        # Leaving a real answer out loses a little; ranking a "does not apply" makes honest people misfit.
        options = (
            [no_answer, *reordered, as_coded]
            if misplaced is not None or stands_apart
            else [as_coded, no_answer, *reordered]
        )
    share = percent(block.answers.given[moved] / block.answers.given.total())
    cause = f"nobody chose {listed(unused)}" if misplaced is None else f"the answers contradict the place of {moved}"
    text = f"has the codes {', '.join(map(str, used))}, but {cause}, and {share} of the answers are {moved}."
    return block.ask(f"{text} In what order were they offered? An export of the answers' words would show it.", options)


def _unseen_end(block: Block) -> Step:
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


def _dont_know(block: Block) -> Step:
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
