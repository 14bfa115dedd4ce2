"""Whether the answers bear out the categories' order."""

from personfit.errors import listed
from personfit.survey.categories import BUSY_EDGE
from personfit.survey.proposals.coding.block import Block, Order, Step
from personfit.survey.proposals.ordering import Standing
from personfit.survey.vocabulary import places_of
from personfit.wording import percent


def shows_an_order(block: Block, order: Order) -> bool:
    """False for answers such as colours, which neither the words nor the data put in order."""
    is_known = block.answers.is_numeric or block.columns[0].levels or places_of(list(block.answers.given))
    return bool(is_known or len(order) == 2 or Standing(block.codes(order), order, in_order=False).is_graded)


def check_order(block: Block) -> Step:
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
    return _ask_about_late_code(block, order, standing) if misplaced is not None or unused else None


def _ask_about_late_code(block: Block, order: Order, standing: Standing) -> Step:
    """An option added late in a survey's design gets the next free code, wherever it stands on the page."""
    used, misplaced = standing.categories, standing.misplaced_end
    unused = [code for code in order if code not in used]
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
    elif misplaced is not None or stands_apart:
        # Leaving a real answer out loses a little; ranking a "does not apply" makes honest people misfit.
        options = [no_answer, *reordered, as_coded]
    else:
        options = [as_coded, no_answer, *reordered]
    share = percent(block.answers.given[moved] / block.answers.given.total())
    cause = f"nobody chose {listed(unused)}" if misplaced is None else f"the answers contradict the place of {moved}"
    text = f"has the codes {', '.join(map(str, used))}, but {cause}, and {share} of the answers are {moved}."
    return block.ask(f"{text} In what order were they offered? An export of the answers' words would show it.", options)
