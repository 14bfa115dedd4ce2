"""The likelihood that a person stopped attending at each place in the order shown, over that of never stopping."""

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.model.classes.random import chance_table
from personfit.model.grid import Grid
from personfit.model.items import category_table
from personfit.model.parameters import Parameters
from personfit.model.responses import Responses
from personfit.model.typical import style_weights, styled_coefficients
from personfit.numerics.runtime import kernel

HUGE = 1e100
TINY = np.float32(1e-25)  # keeps beliefs clear of the subnormal numbers, which are slow


def answer_log_ratios(
    parameters: Parameters, responses: Responses, grid: Grid, slips: float, odd_scales: float
) -> Floats:
    """(persons, places). Before the lapse, answers follow the typical class, with its scales joined by style alone.
    A share of `odd_scales` follows a distribution of the person's own, so that one such scale makes no lapse.

    After it, with equal chances: they are random; they come from a new distribution of the person's own; or half of
    them come from the distribution of the person's earlier answers.
    """
    questionnaire = responses.questionnaire
    items = parameters.items
    at_random = chance_table(items.n_categories, parameters.guessing)
    table = category_table(styled_coefficients(items, parameters), items.n_categories, grid.theta)[0]
    table = ((1 - slips) * table[:-1] + slips * at_random.reshape(-1, 1)).astype(np.float32)
    formats = np.unique(items.n_categories, return_inverse=True)[1]
    return _log_ratios(
        np.require(responses.codes, np.int8, ["C", "W"]),
        responses.order,
        questionnaire.scale_of_item,
        np.where(questionnaire.is_rating, formats, -1),
        table.reshape(*at_random.shape, -1, len(grid)),
        at_random,
        (1 - odd_scales) * grid.weights,
        style_weights(parameters),
    )


@kernel
def _log_ratios(
    codes: Codes,
    order: Ints,
    scale_of: Ints,
    format_of: Ints,
    table: np.ndarray,
    at_random: Floats,
    node_weights: Floats,
    style_shares: Floats,
) -> Floats:
    """`table` is (items, categories, styles, nodes). A scored item has no format, and is guessed."""
    n_items, width, n_styles, n_nodes = table.shape
    logs = np.zeros(codes.shape)
    beliefs = np.empty((scale_of.max() + 1, n_styles, n_nodes), np.float32)
    urns = np.empty((1, format_of.max() + 2, width + 1))  # the last column counts all draws
    scale_urns = np.empty((len(beliefs), urns.shape[1], width + 1))
    odd = np.empty((len(beliefs), n_styles), np.float32)
    styles = np.empty(n_styles)
    masses = np.empty((len(beliefs), n_styles), np.float32)
    if_typical = np.empty(n_items)
    by_habit = np.empty(n_items)
    for person in range(len(codes)):
        shown = order[person % len(order)]
        urns.fill(0.0)
        scale_urns.fill(0.0)
        for style in range(n_styles):
            styles[style] = style_shares[style]
        style_rescaling = 1.0
        masses.fill(1.0)
        odd.fill(1 - node_weights.sum())
        for scale in range(len(beliefs)):
            for style in range(n_styles):
                for node in range(n_nodes):
                    beliefs[scale, style, node] = node_weights[node]
        for item in shown:
            code = codes[person, item]
            if code == MISSING:
                continue
            scale = scale_of[item]
            if_odd = _drawn(scale_urns, scale, format_of[item], code, at_random[item, code])
            total = 0.0
            for style in range(n_styles):
                rescaling = masses[scale, style]
                odd[scale, style] *= if_odd * rescaling
                chance = odd[scale, style]
                for node in range(n_nodes):
                    belief = beliefs[scale, style, node] * table[item, code, style, node] * rescaling + TINY
                    beliefs[scale, style, node] = belief
                    chance += belief
                masses[scale, style] = 1 / chance
                styles[style] *= chance * style_rescaling
                total += styles[style]
            style_rescaling = 1 / total
            if_typical[item] = total
            by_habit[item] = _drawn(urns, 0, format_of[item], code, at_random[item, code])

        # An urn's draws are exchangeable, so it can be filled from the end, and serve every place at once.
        urns.fill(0.0)
        random = anew = half = 1.0
        lifted = 0.0
        for place in range(n_items - 1, -1, -1):
            item = shown[place]
            code = codes[person, item]
            if code != MISSING:
                random *= at_random[item, code] / if_typical[item]
                anew *= _drawn(urns, 0, format_of[item], code, at_random[item, code]) / if_typical[item]
                half *= (1 + by_habit[item] / if_typical[item]) / 2
            mean = (random + anew + half) / 3
            logs[person, place] = lifted + np.log(mean)
            if not 1 / HUGE < mean < HUGE:
                lifted = logs[person, place]
                random = random / mean
                anew = anew / mean
                half = half / mean
    return logs


@kernel
def _drawn(urns: Floats, group: int, urn: int, code: int, at_random: float) -> float:
    """The chance of this answer from an urn that began with one ball of each category; then add it."""
    if urn < 0:
        return at_random
    chance = (urns[group, urn, code] + 1) / (urns[group, urn, -1] + 1 / at_random)
    urns[group, urn, code] += 1
    urns[group, urn, -1] += 1
    return chance
