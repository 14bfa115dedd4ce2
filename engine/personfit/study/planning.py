"""How many items, and how many reversed ones, does a survey need to catch the careless?"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from personfit.errors import listed
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire
from personfit.progress import taking, tracked
from personfit.screening.power import pattern_power
from personfit.simulation import mirrored, spread_out
from personfit.wording import percent

STEP = 4  # between the lengths that are tried first
FIRST_LENGTHS = range(STEP, 49, STEP)
FEWEST_ITEMS = 3
REVERSED_SHARES = (0.0, 0.25, 0.5)
PERSONS = 2000
TOGETHER = "all that can be caught"


@dataclass(frozen=True)
class Planner:
    """Scales of items like these, judged by the whole-survey model with the parameters known."""

    items: Items
    _by_length: dict[int, pd.DataFrame] = field(default_factory=dict, repr=False)

    def hit_rates(self, target: float) -> pd.DataFrame:
        """A row for each pattern, length and share of reversed items, with its `hit_rate`.

        It has every fourth length, and every length just short of one that first reaches the target.
        """
        with taking(0.7):
            first_reached = shortest_scales(self.at(FIRST_LENGTHS), target)["items"].dropna().astype(int)
        shorter = {length for reached in first_reached for length in range(max(reached - STEP, FEWEST_ITEMS), reached)}
        return self.at(sorted({*FIRST_LENGTHS, *shorter}))

    def at(self, lengths: Iterable[int]) -> pd.DataFrame:
        """The rows of these lengths."""
        wanted = list(lengths)
        for length in tracked([length for length in wanted if length not in self._by_length]):
            self._by_length[length] = pd.concat([self._simulate(length, share) for share in REVERSED_SHARES])
        return pd.concat([self._by_length[length] for length in wanted], ignore_index=True)

    def _simulate(self, length: int, reversed_share: float) -> pd.DataFrame:
        n_reversed = round(reversed_share * length)
        forward = mirrored(self.items, self.items.slopes < 0)[np.arange(length) % len(self.items)]
        scale = mirrored(forward, np.isin(np.arange(length), spread_out(length, n_reversed)))
        questionnaire = Questionnaire.of_ratings(scale.n_categories, [length])
        no_gaps = np.zeros((PERSONS, length), bool)
        power = pattern_power(Parameters(scale), questionnaire, no_gaps, np.random.default_rng(0))
        return power.reset_index().assign(items=length, reversed=n_reversed, reversed_share=reversed_share)


def shortest_scales(rates: pd.DataFrame, target: float) -> pd.DataFrame:
    """For each pattern, the shortest scale that reaches the hit rate, or blanks; then for those patterns together."""
    by_scale = rates.pivot_table("hit_rate", ["items", "reversed"], "pattern", sort=False).sort_index()
    by_scale[TOGETHER] = by_scale.loc[:, by_scale.max() >= target].min(axis=1)
    long = by_scale.stack().rename("hit rate").reset_index()
    return long[long["hit rate"] >= target].groupby("pattern").first().reindex(by_scale.columns)


def headline(shortest: pd.DataFrame, target: float) -> str:
    """Sentences on the shortest scale that catches what can be caught, and on the patterns that no scale does."""
    scale = shortest.loc[TOGETHER]
    is_missed = shortest["items"].drop(TOGETHER).isna()
    none = f"No single scale of up to {FIRST_LENGTHS[-1]} such items catches {percent(target)} of"
    if np.isnan(scale["items"]):
        return f"{none} every pattern. Add scales, or vary the items' difficulty."
    takes = f"takes {scale['items']:.0f} such items, {scale['reversed']:.0f} of them reversed"
    if not is_missed.any():
        return f"To catch {percent(target)} of every pattern {takes}."
    return (
        f"To catch {percent(target)} of {listed(is_missed.index[~is_missed])} answering {takes}. "
        f"{none} {listed(is_missed.index[is_missed])} answering, which on one scale may be honest. Add scales."
    )
