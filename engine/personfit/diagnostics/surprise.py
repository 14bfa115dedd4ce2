"""How hard each answer was to foresee from the person's earlier ones, and so how unlikely another is to share it.

The forecast mixes the fitted items, at the trait and style seen so far, with the habits that make strangers answer
alike: repeating the last answer, favouring some answers, and going round a cycle. Bayes's rule moves each person
towards the mix that has foreseen their answers so far, so a straight line or a floor soon surprises no more.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from personfit.arrays import MISSING, Codes, Floats, Ints, consecutive
from personfit.model.items import Items
from personfit.numerics.runtime import in_threads, kernel, slices

Surprise = NDArray[np.uint8]  # (persons, items), in steps of `NATS_PER_STEP`; 0 for a missing or foreseen answer
NATS_PER_STEP = 1 / 32
TRAITS = np.linspace(-3.5, 3.5, 16)
SPREADS = np.array([0.45, 1.0, 2.2])  # response styles: the factors by which the thresholds spread
SPREAD_SHARES = np.array([0.2, 0.6, 0.2])
# A row is one mix of the four forecasts: the items, the last answer, the favourites and the cycle.
MIXES = np.array(
    [
        [0.95, 0.02, 0.03, 0.00],
        [0.55, 0.35, 0.10, 0.00],
        [0.15, 0.80, 0.05, 0.00],
        [0.01, 0.97, 0.02, 0.00],
        [0.05, 0.00, 0.95, 0.00],
        [0.03, 0.00, 0.02, 0.95],
    ]
)
MIX_SHARES = np.array([0.6, 0.15, 0.1, 0.07, 0.05, 0.03])
SWITCHING = 0.02  # the chance of taking up a new mix at any item
ZIGZAG = 0.6  # the chance that a cycle goes on as a zigzag, before it has been seen once
FORESEEN = 0.92  # a likelier answer counts for nothing, or a long enough straight line would add up to a match
LEAST = 1e-12  # keeps every trait and style possible, and clear of slow subnormal numbers
ROWS_AT_A_TIME = 2000


def surprise_of(codes: Codes, scales: Sequence[Items], order: Ints) -> Surprise:
    """Minus the log probability of each answer. `codes` go scale by scale, and were shown in this `order`."""
    sizes = [len(items) for items in scales]
    n_categories = np.concatenate([items.n_categories for items in scales]).astype(np.int64)
    table = np.zeros((sum(sizes), n_categories.max(), len(SPREADS), len(TRAITS)), np.float32)
    for items, columns in zip(scales, consecutive(sizes)):
        for style, spread in enumerate(SPREADS):
            curves = _with_spread(items, spread).curves(TRAITS)[0]
            table[columns, : curves.shape[1], style] = np.maximum(curves, 1e-4)
    scale_of = np.repeat(np.arange(len(scales)), sizes)
    shown = np.ascontiguousarray(order, np.int64)
    surprise = np.zeros(codes.shape, np.uint8)

    def fill(rows: slice) -> None:
        _forecast(np.array(codes[rows], order="C"), table, n_categories, scale_of, shown, surprise[rows])

    in_threads(fill, slices(len(codes), ROWS_AT_A_TIME))
    return surprise


def _with_spread(items: Items, spread: float) -> Items:
    middle = np.nanmedian(items.thresholds, axis=1, keepdims=True)
    return Items.of(items.slopes, middle + spread * (items.thresholds - middle))


@kernel
def _forecast(
    codes: Codes, table: np.ndarray, n_categories: Ints, scale_of: Ints, order: Ints, surprise: Surprise
) -> None:
    width = table.shape[1]
    prior = np.exp(-(TRAITS**2) / 2)
    prior /= prior.sum()
    traits = np.empty((scale_of.max() + 1, len(SPREADS), len(TRAITS)), np.float32)  # given the style
    styles = np.empty(len(SPREADS))
    mixes = np.empty(len(MIXES))
    forecasts = np.empty(MIXES.shape[1])
    times_given = np.empty(width)
    followers = np.empty((width, width), np.int8)  # what came last after each two answers
    for person in range(len(codes)):
        for scale in range(len(traits)):
            for style in range(len(SPREADS)):
                for node in range(len(TRAITS)):
                    traits[scale, style, node] = prior[node]
        for style in range(len(SPREADS)):
            styles[style] = SPREAD_SHARES[style]
        for mix in range(len(MIXES)):
            mixes[mix] = MIX_SHARES[mix]
        times_given.fill(0.0)
        followers.fill(MISSING)
        last = before_last = n_given = 0
        for item in order:
            answer = codes[person, item]
            if answer == MISSING:
                continue
            forecasts[0] = _weigh_traits(traits[scale_of[item]], styles, table[item, answer])
            follower = followers[before_last, last]
            forecasts[1] = answer == last if n_given else forecasts[0]
            forecasts[2] = (times_given[answer] + 1 / n_categories[item]) / (n_given + 1)
            forecasts[3] = answer == follower
            if follower == MISSING:
                goes_on = answer == _next_in_zigzag(before_last, last, n_categories[item])
                forecasts[3] = ZIGZAG * goes_on + (1 - ZIGZAG) / n_categories[item]
            chance = _weigh_mixes(mixes, forecasts)
            if chance < FORESEEN:
                surprise[person, item] = min(int(0.5 - np.log(chance) / NATS_PER_STEP), 255)

            followers[before_last, last] = answer
            times_given[answer] += 1
            n_given += 1
            before_last = last
            last = answer


@kernel
def _next_in_zigzag(before_last: int, last: int, n_categories: int) -> int:
    """A step further the same way; back, at the end of the scale or after a jump."""
    further = 2 * last - before_last
    goes_further = abs(last - before_last) == 1 and 0 <= further < n_categories
    return further if goes_further else min(before_last, n_categories - 1)


@kernel
def _weigh_traits(traits: np.ndarray, styles: Floats, likelihood: np.ndarray) -> float:
    """The chance of an answer under the items. Updates the posteriors of the style and of the trait given it."""
    chance = 0.0
    for style in range(len(SPREADS)):
        total = np.float32(0)
        for node in range(len(TRAITS)):
            traits[style, node] *= likelihood[style, node]
            total += traits[style, node]
        share = np.float32(1) / total
        for node in range(len(TRAITS)):
            traits[style, node] = traits[style, node] * share + np.float32(LEAST)
        styles[style] *= total
        chance += styles[style]
    for style in range(len(SPREADS)):
        styles[style] = styles[style] / chance + LEAST
    return chance


@kernel
def _weigh_mixes(mixes: Floats, forecasts: Floats) -> float:
    """The chance of an answer over all mixes. Updates their posterior."""
    chance = 0.0
    for mix in range(len(MIXES)):
        under_mix = 0.0
        for source in range(MIXES.shape[1]):
            under_mix += MIXES[mix, source] * forecasts[source]
        mixes[mix] *= under_mix
        chance += mixes[mix]
    for mix in range(len(MIXES)):
        mixes[mix] = mixes[mix] * ((1 - SWITCHING) / chance) + SWITCHING * MIX_SHARES[mix]
    return chance
