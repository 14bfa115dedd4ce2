"""Rare cells that are no category: slips, remarks and misspellings."""

from collections.abc import Sequence

import numpy as np

from personfit.errors import listed
from personfit.survey.categories import WIDEST_GAP
from personfit.survey.column import Answer, is_typo, unaccented
from personfit.survey.proposals.answers import RARE_STRAYS, Answers
from personfit.survey.proposals.doubts import Choice, Doubt
from personfit.survey.proposals.formats import Format, Order
from personfit.survey.vocabulary import order_of


def strays_in(answers: Answers) -> Order:
    """A few cells that belong to no run of codes and to no set of words, and so are more likely mistakes."""
    if answers.is_slider:
        return tuple(answers.words)
    rest = answers.without(answers.oddities)
    if rest.is_numeric:
        runs = np.r_[0, np.diff(rest.numbers) > WIDEST_GAP].cumsum()
        main = np.bincount(runs, [rest.given[code] for code in rest.numbers]).argmax()
        apart = [code for code, run in zip(rest.numbers, runs) if run != main or code % 1]
        return (*answers.oddities, *(apart if rest.are_few(apart, RARE_STRAYS) else ()))
    order = order_of(list(rest.given))
    usual = rest.usual
    rare = [answer for answer, _ in rest.given.most_common() if answer not in usual]
    if order:
        # Rare codes beyond both worded ends.
        inner = [at for at, answer in enumerate(order) if answer in usual or isinstance(answer, str)]
        has_worded_ends = isinstance(order[inner[0]], str) and isinstance(order[inner[-1]], str)
        return (*answers.oddities, *((*order[: inner[0]], *order[inner[-1] + 1 :]) if has_worded_ends else ()))
    if not order_of(usual):
        return (*answers.oddities, *(word for word in rare if rest.given[word] == 1 or meant_by(word, usual)))
    for word in rare:
        usual += [word] if order_of([*usual, word]) else []
    return (*answers.oddities, *(word for word in rare if word not in usual))


def meant_by(stray: Answer, answers: Sequence[Answer]) -> Answer | None:
    """The only answer of which it could be a misspelling."""
    form = unaccented(str(stray))
    near = [other for other in answers if form == unaccented(str(other)) or is_typo(form, unaccented(str(other)))]
    return near[0] if len(near) == 1 else None


def about_strays(format: Format, strays: Order, usual: Sequence[Answer]) -> Doubt:
    """The question whether these rare answers are misspellings, or mean no answer."""
    column = next(column for column in format.columns if strays[0] in column.counts)
    text = f"has {listed(strays)} among its answers (column '{column.name}', row {column.first_row(strays[0])})."
    spellings = {stray: meant for stray in strays if isinstance(stray, str) and (meant := meant_by(stray, usual))}
    if not spellings:
        return Doubt(f"{text} Does that mean no answer?", [Choice("Yes, read as no answer", {}, strays)])
    label = "; ".join(f"'{stray}' is a misspelling of '{meant}'" for stray, meant in spellings.items())
    choices = [Choice(label, {"spellings": spellings}, strays), Choice("No answer", {"spellings": {}}, strays)]
    return Doubt(f"{text} What does that mean?", choices)
