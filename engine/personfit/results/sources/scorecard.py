"""Every source on every measure, and which sources stand out."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from personfit.arrays import Floats, Ints
from personfit.caching import computed
from personfit.results.sources.measures import MEASURES, PersonValues
from personfit.results.sources.standing_out import Pool, Spread, critical_z, shrunken

FALSE_ALARMS = 0.02  # for one column, so that a survey's two or three columns stay within 1 in 20
FEWEST_PERSONS = 5  # in a source that can be named
NO_SOURCE = -1


@dataclass(frozen=True)
class Comparison:
    """The sources on one measure. Arrays have an entry for each source, NaN where it has no value."""

    pool: Pool
    sizes: Floats
    means: Floats

    @computed
    def effects(self) -> Floats:
        return np.where(self.sizes >= FEWEST_PERSONS, self.pool.effects(self.means, self.sizes), np.nan)

    @computed
    def chance_variance(self) -> Floats:
        return self.pool.chance_variance(self.sizes)

    @computed
    def spread(self) -> Spread:
        known = np.isfinite(self.effects)
        if not known.any():
            return Spread()
        return Spread.of(self.effects[known] - np.median(self.effects[known]), self.chance_variance[known])

    @computed
    def z(self) -> Floats:
        return self.spread.z(self.effects, self.chance_variance)

    @computed
    def shrunken(self) -> Floats:
        known = np.isfinite(self.means)
        estimates = self.means.copy()
        estimates[known] = shrunken(self.means[known], self.sizes[known], self.pool)
        return estimates

    def limit(self, size: float, z: float) -> float:
        """The mean at which a source of this size reaches z; NaN if none can."""
        means = self.pool.tilted_means
        sizes = np.full(len(means), size)
        reached = self.spread.z(self.pool.effects(means, sizes), self.pool.chance_variance(sizes))
        return float(np.interp(z, reached, means, np.nan, np.nan))


@dataclass(frozen=True)
class Scorecard:
    column: str
    names: pd.Index = field(repr=False)
    sources: Ints = field(repr=False)  # each row's place in `names`, or `NO_SOURCE`
    persons: PersonValues = field(repr=False)

    false_alarms = FALSE_ALARMS

    @computed
    def sizes(self) -> Ints:
        return np.bincount(self.sources[self.sources != NO_SOURCE], minlength=len(self.names))

    @computed
    def comparisons(self) -> dict[str, Comparison]:
        """For each measure on which the respondents differ."""
        found = {}
        for key, measure in MEASURES.items():
            values = measure.values(self.persons, self.sources)
            known = np.isfinite(values) & (self.sources != NO_SOURCE)
            if known.any() and np.ptp(values[known]) > 1e-9:
                by_source = pd.Series(values[known]).groupby(self.sources[known]).agg(["count", "mean"])
                by_source = by_source.reindex(range(len(self.names))).astype(float)
                pool = Pool.of(values[known])
                found[key] = Comparison(pool, by_source["count"].to_numpy(), by_source["mean"].to_numpy())
        return found

    @computed
    def suspicion(self) -> pd.DataFrame:
        """A z for each source and measure, high where the source lies on the suspicious side."""
        return pd.DataFrame({key: MEASURES[key].sign * found.z for key, found in self.comparisons.items()}, self.names)

    @computed
    def limit(self) -> float:
        """The z above which a source is named."""
        return critical_z(self.false_alarms, int(self.suspicion.count().sum()))

    @computed
    def named(self) -> dict[str, list[str]]:
        """The sources that stand out, each with its measures; the farthest first in both."""
        suspicion = self.suspicion.loc[self._order]
        suspicion = suspicion[(suspicion > self.limit).any(axis=1)]
        return {name: [*z[z > self.limit].sort_values(ascending=False).index] for name, z in suspicion.iterrows()}

    @property
    def notable(self) -> list[str]:
        """The measures on which anything stands out; each source's farthest first."""
        farthest = [measures[0] for measures in self.named.values()]
        return list(dict.fromkeys(chain(farthest, *self.named.values())))

    def observed(self) -> pd.DataFrame:
        """Each source's mean on each measure, as it is shown."""
        return pd.DataFrame({key: MEASURES[key].shown(on.means) for key, on in self.comparisons.items()}, self.names)

    def overall(self, measure: str) -> float:
        return float(MEASURES[measure].shown(np.array(self.comparisons[measure].pool.mean)))

    def table(self, shrink: bool = True) -> pd.DataFrame:
        """A row for each source, the most suspicious first. Unless `shrink`, the means are as observed."""
        estimates = {key: MEASURES[key].shown(found.shrunken) for key, found in self.comparisons.items()}
        table = pd.DataFrame(estimates, self.names) if shrink else self.observed()
        table.insert(0, "n", self.sizes)
        table.insert(1, "stands_out_on", [", ".join(self.named.get(name, ())) for name in self.names])
        return table.loc[self._order].rename_axis(self.column)

    def funnel(self, measure: str) -> pd.Series:
        """By a source's size, the mean beyond which it is named."""
        found = self.comparisons[measure]
        largest = min(1.15 * np.nanmax(found.sizes), found.pool.n - 1)
        sizes = np.unique(np.geomspace(max(0.8 * np.nanmin(found.sizes), FEWEST_PERSONS), max(largest, 1), 30))
        limits = [found.limit(size, MEASURES[measure].sign * self.limit) for size in sizes]
        return pd.Series(MEASURES[measure].shown(np.array(limits)), sizes).dropna()

    @computed
    def _order(self) -> pd.Index:
        return self.suspicion.max(axis=1).sort_values(ascending=False, kind="stable").index
