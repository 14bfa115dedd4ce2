"""How many items, and how many reversed ones, does a survey need to catch the careless?"""

from itertools import product

import numpy as np
import pandas as pd

from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire
from personfit.progress import tracked
from personfit.screening.power import pattern_power
from personfit.simulation import mirrored, spread_out
from personfit.wording import percent

LENGTHS = range(3, 49)
REVERSED_SHARES = (0.0, 0.25, 0.5)
PERSONS = 2000
ALL_PATTERNS = "all patterns"


def hit_rates(items: Items, lengths: range = LENGTHS, seed: int = 0) -> pd.DataFrame:
    """A row for each pattern, length and share of reversed items: the hit rate of a scale of items like these.

    The whole-survey model judges, with the parameters known.
    """
    forward = mirrored(items, items.slopes < 0)
    parts = []
    for length, share in tracked(list(product(lengths, REVERSED_SHARES))):
        n_reversed = round(share * length)
        is_reversed = np.isin(np.arange(length), spread_out(length, n_reversed))
        scale = mirrored(forward[np.arange(length) % len(items)], is_reversed)
        no_gaps = np.zeros((PERSONS, length), bool)
        power = pattern_power(
            Parameters(scale),
            Questionnaire.of_ratings(scale.n_categories, [length]),
            no_gaps,
            np.random.default_rng(seed),
        )
        parts.append(power.reset_index().assign(items=length, reversed=n_reversed, reversed_share=share))
    return pd.concat(parts, ignore_index=True)


def shortest_scales(rates: pd.DataFrame, target: float) -> pd.DataFrame:
    """For each pattern, and for all at once: the shortest scale that reaches the hit rate. Blank if none does."""
    by_scale = rates.pivot_table("hit_rate", ["items", "reversed"], "pattern", sort=False).sort_index()
    by_scale[ALL_PATTERNS] = by_scale.min(axis=1)
    long = by_scale.stack().rename("hit rate").reset_index()
    return long[long["hit rate"] >= target].groupby("pattern").first().reindex(by_scale.columns)


def headline(shortest: pd.DataFrame, target: float) -> str:
    """A sentence on the shortest scale that catches every pattern."""
    scale = shortest.loc[ALL_PATTERNS]
    if np.isnan(scale["items"]):
        return (
            f"No single scale of up to {LENGTHS[-1]} such items catches {percent(target)} of every "
            "pattern. Add scales, or vary the items' difficulty."
        )
    return (
        f"To catch {percent(target)} of every pattern takes {scale['items']:.0f} such items, "
        f"{scale['reversed']:.0f} of them reversed."
    )
