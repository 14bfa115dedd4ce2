"""The scorecard by day, and the day on which a measure changed."""

from dataclasses import dataclass

import numpy as np

from personfit.caching import computed
from personfit.results.sources.measures import MEASURES
from personfit.results.sources.scorecard import FALSE_ALARMS, FEWEST_PERSONS, Comparison, Scorecard
from personfit.results.sources.standing_out import Spread, critical_z


@dataclass(frozen=True)
class Change:
    measure: str
    day: str  # the first on the new level
    before: float
    after: float
    z: float  # positive if the change is for the worse


@dataclass(frozen=True)
class Days(Scorecard):
    """`names` are the days in order, as 2024-03-18."""

    false_alarms = FALSE_ALARMS / 2  # the other half goes to the changes

    @computed
    def changes(self) -> list[Change]:
        """For each measure that moved to another level, the likeliest day; the clearest change first."""
        limit = critical_z(self.false_alarms, 2 * len(self.comparisons) * (len(self.names) - 1))
        likeliest = (self._likeliest_change(key, found) for key, found in self.comparisons.items())
        changes = [change for change in likeliest if change and abs(change.z) > limit]
        return sorted(changes, key=lambda change: -abs(change.z))

    @property
    def notable(self) -> list[str]:
        """Those that changed first."""
        return list(dict.fromkeys([*(change.measure for change in self.changes), *super().notable]))

    def _likeliest_change(self, measure: str, found: Comparison) -> Change | None:
        days = np.flatnonzero(np.isfinite(found.means))
        sizes = found.sizes[days]
        pool = found.pool
        n_before = np.cumsum(sizes)[:-1]
        n_after = pool.n - n_before
        is_allowed = np.minimum(n_before, n_after) >= FEWEST_PERSONS
        if not is_allowed.any():
            return None
        before = np.cumsum(sizes * found.means[days])[:-1] / n_before
        after = (pool.n * pool.mean - n_before * before) / n_after
        effects = pool.effects(after, n_after)
        chance_variance = pool.chance_variance(n_after)
        squares_before = np.cumsum(sizes**2)[:-1]
        share = squares_before / n_before**2 + (np.sum(sizes**2) - squares_before) / n_after**2
        best = np.argmax(is_allowed * effects**2 / chance_variance)
        z = _day_to_day(found).z(effects, chance_variance, share)[best]
        shown = MEASURES[measure].shown(np.array([before[best], after[best]]))
        return Change(
            measure, self.names[days[best + 1]], float(shown[0]), float(shown[1]), MEASURES[measure].sign * float(z)
        )


def _day_to_day(found: Comparison) -> Spread:
    """From the steps between successive days, of which a change of level moves only one."""
    known = np.isfinite(found.effects)
    chance_variance = found.chance_variance[known]
    return Spread.of(np.diff(found.effects[known]) / np.sqrt(2), (chance_variance[1:] + chance_variance[:-1]) / 2)
