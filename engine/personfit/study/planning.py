"""How many items, and how many reversed ones, does a survey need to catch the careless?"""

import numpy as np
import pandas as pd

from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.progress import tracked
from personfit.screening.power import pattern_power
from personfit.simulation import mirrored, spread_out

LENGTHS = (4, 6, 8, 12, 16, 24, 32, 48)
REVERSED_SHARES = (0.0, 0.25, 0.5)
PERSONS = 2000


def plan(items: Items, seed: int = 0) -> pd.DataFrame:
    """Hit rates for scales of items like these, under the whole-survey model with the parameters known."""
    forward, parts = mirrored(items, items.slopes < 0), []
    for length, share in tracked([(length, share) for length in LENGTHS for share in REVERSED_SHARES]):
        n_reversed = round(share * length)
        scale = mirrored(
            forward[np.arange(length) % len(items)], np.isin(np.arange(length), spread_out(length, n_reversed))
        )
        power = pattern_power(
            Parameters(scale), [length], np.zeros((PERSONS, length), bool), np.random.default_rng(seed)
        )
        parts.append(power.reset_index().assign(items=length, reversed=n_reversed, reversed_share=share))
    return pd.concat(parts, ignore_index=True)


def smallest_designs(planned: pd.DataFrame, target: float) -> pd.DataFrame:
    """For each pattern, and for all at once: the shortest scale that reaches the hit rate. Blank if none does."""
    rates = planned.pivot_table("hit_rate", ["items", "reversed"], "pattern", sort=False).sort_index()
    rates["all patterns"] = rates.min(axis=1)
    reached = {pattern: own[own >= target] for pattern, own in rates.items()}
    rows = {pattern: (*own.index[0], own.iloc[0]) if len(own) else (np.nan,) * 3 for pattern, own in reached.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=["items", "reversed", "hit rate"]).rename_axis("pattern")


def sentence(designs: pd.DataFrame, target: float) -> str:
    items, n_reversed, _ = designs.loc["all patterns"]
    if np.isnan(items):
        return (
            f"No single scale of up to {LENGTHS[-1]} such items catches {target:.0%} of every "
            "pattern. Add scales, or vary the items' difficulty."
        )
    return f"To catch {target:.0%} of every pattern takes {items:.0f} such items, {n_reversed:.0f} of them reversed."
