"""The order of bare codes, and which of them mean no answer."""

from collections import Counter
from contextlib import suppress

import numpy as np

from personfit.errors import InputError, listed
from personfit.survey.categories import BUSY_EDGE, inferred_categories
from personfit.survey.column import Answer, answer_of, plain
from personfit.survey.proposals.answers import RARE_STRAYS
from personfit.survey.proposals.doubts import Doubt, certain, dropping, offering
from personfit.survey.proposals.formats import Format, Order
from personfit.survey.proposals.ordering import Standing
from personfit.wording import percent

POPULAR_CODE = 0.05
FEWEST_SKIPPING = 5
CUSTOMARY_ENDS = {1, 3, 4, 5, 7, 10}


def order_of_codes(format: Format, skipped: int | None) -> Doubt:
    """The categories of numeric answers, with any doubt about codes that may mean no answer."""
    given = format.answers.given
    used = tuple(format.answers.numbers)
    order: Order = used
    with suppress(InputError):  # codes in uneven steps
        absent = {plain(answer_of(code)) for code in (*format.missing, *format.answers.absent)}
        offered = inferred_categories(format.columns, absent)
        order = max(offered, key=len)
        # A rare 0, or a code beyond a gap, needs a question about the whole format, though only some items show it.
        has_rare_zero = order[0] == 0 and set(offered) == {order, order[1:]} and _is_rare_zero(given)
        if len(set(offered)) > 1 and not has_rare_zero and (order[-2] in given or not set(order) >= set(used)):
            return certain({column.name: codes for column, codes in zip(format.columns, offered)})
    if len(used) < 3:
        return certain(order)
    if set(order) - set(used) == {0} and used[0] == -used[-1]:
        return certain(used)
    standing = format.standing(used)
    if tail := standing.stray_tail:
        text = f"has the codes {listed(tail)}, which people from all over the scale chose. What do they mean?"
        return Doubt(text, [dropping(order, *tail), offering(order, "They are the highest answers")])
    doubt = _skip_code(format, order) or _low_code(format, order, standing, skipped)
    return doubt or _late_code(format, order, standing) or certain(order)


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
            choices = [dropping(order, code), offering(order, "It is an answer")]
            return Doubt(text, choices[::-1] if code in CUSTOMARY_ENDS else choices)
    return None


def _is_rare_zero(given: Counter[Answer]) -> bool:
    """Far rarer than the 1 beside it, as no end of a scale is."""
    return 0 < given[0] < given[1] / 10


def _low_code(format: Format, order: Order, standing: Standing, skipped: int | None) -> Doubt | None:
    """A 0 or -1 below the codes may be the lowest answer, or mark an item that was passed over."""
    low, *rest = standing.categories
    is_customary = rest in ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6, 7]) and standing.misplaced_end is None
    if low == skipped and standing.order[0] != low:
        return Doubt("", [dropping(order, low)])
    is_rare = low == 0 and _is_rare_zero(format.answers.given) and standing.order[0] != low
    is_odd = (
        is_rare or (low == -1 and rest[-1] != 1) or (low == standing.misplaced_end and (low == -1 or len(rest) > 3))
    )
    if not (is_odd or low == skipped or (low == 0 and is_customary)):
        return None
    choices = [dropping(order, low), offering(order, "It is the lowest answer")]
    is_no_answer = is_odd or (low in standing.order[2:] and standing.is_graded and not standing.takes_a_side(low))
    text = f"has the code {low}. Is it the lowest answer, or does it mean 'does not apply'?"
    return Doubt(text, choices if is_no_answer else choices[::-1])


def _late_code(format: Format, order: Order, standing: Standing) -> Doubt | None:
    """An option added late in a survey's design gets the next free code, wherever it stands on the page."""
    given = format.answers.given
    used = standing.categories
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
    placed = [offering(coded if placement == used else placement) for placement in standing.placements(moved)]
    stands_apart = standing.misplaced_end is not None or order[-2] in gaps
    if not stands_apart:
        placed.sort(key=lambda choice: choice.changes["categories"] != coded)
    completes_the_scale = gaps and len(used) % 2 and not format.answers.are_few([moved], POPULAR_CODE)
    is_inside = moved in standing.order[1:-1] and not standing.takes_a_side(moved)
    is_no_answer = stands_apart and is_inside and not completes_the_scale
    placed.insert(0 if is_no_answer else 1, dropping(coded, moved))
    cause = f"nobody chose {listed(gaps)}" if gaps else "their steps are uneven"
    cause = cause if standing.misplaced_end is None else f"the answers contradict the place of {moved}"
    share = f"{percent(given[moved] / given.total())} of the answers are {moved}"
    text = f"has the codes {', '.join(map(str, used))}, but {cause}, and {share}. In what order were they offered?"
    unchosen = [offering(order, f"{order[0]} to {order[-1]}, as coded")] if gaps else []
    return Doubt(f"{text} An export of the answers' words would show it.", placed + unchosen)
