"""Who bears the removals: rates by group, and by level of each scale score.

Careless answers give scores of their own, mostly mid-scale, so removals are uneven over the scores even where
carelessness has nothing to do with the trait. A level is therefore set against what such answers would explain.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtrc, expit, ndtri

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, evenly
from personfit.caching import computed
from personfit.diagnostics.model_free import row_means
from personfit.diagnostics.scale_scores import keyed_answers
from personfit.results.analyses.pooling import LEVEL
from personfit.results.outcome import Outcome
from personfit.survey.proposals.names import is_paradata
from personfit.survey.survey import Survey, group_labels
from personfit.wording import percent

LEVELS = ("lowest", "low", "middle", "high", "highest")
GROUP = "column"
SCORE = "score on"
MOST_GROUPS = 60
FEWEST_TO_NAME = 20
FALSE_ALARMS = 0.05  # over all the groups and levels that are compared at once
LEAST_GAP = 0.05  # between a level's rate and a fair one
BOUND = 0.8  # the chance of a level above which a person is simply counted in it
MOST_FOLLOWED = 1000  # of the removed; the rest are taken to be like them
DRAWS = 20  # of careless answer sheets, for each of those
ITEM_BY_ITEM_DRAWS = 4000


@dataclass(frozen=True)
class Fairness:
    """Its tables have a row for each group or level that occurs.

    They give `n`, `removed`, the `rate` with Wilson's interval `low` to `high`, the rate among the `others`, the rate
    `expected` if nothing were unfair with its part `by_chance`, and the probability `p` of so many removals.
    """

    outcome: Outcome

    def by_group(self, column: str) -> pd.DataFrame:
        """Every group is expected to lose the same share."""
        rows = self.outcome.respondents
        labels = group_labels(self.outcome.result.survey.table.column(column, "a grouping"))
        levels, names = pd.factorize(labels[rows], sort=True)
        return rates(levels, names, self.outcome.removed[rows], np.bincount(levels) / len(levels))

    @computed
    def by_level(self) -> dict[str, pd.DataFrame]:
        """For each scale, in five equal parts of the score's range, so that a thin tail stays visible."""
        return {scale: self._by_level(scale) for scale in self.outcome.result.survey.scales}

    @computed
    def standing_out(self) -> pd.DataFrame:
        """Of the named group's members and all levels of scores, those that bear the removals, the clearest first."""
        group = self.outcome.result.survey.settings.group
        tables = {(GROUP, group): self.by_group(group)} if group else {}
        return uneven(tables | {(SCORE, scale): table for scale, table in self.by_level.items()})

    def headline(self) -> str:
        """Who bears the removals most clearly, or that nobody does."""
        if not self.standing_out.empty:
            return uneven_sentence(self.standing_out.iloc[0])
        if self.outcome.result.survey.settings.group:
            return "No group or level of a score stands out as bearing the removals."
        return "No level of a score stands out as bearing the removals. No group column is named."

    def _by_level(self, scale: str) -> pd.DataFrame:
        scores = self.outcome.result.scale_scores[scale].to_numpy()
        known = self.outcome.respondents & np.isfinite(scores)
        edges = np.histogram_bin_edges(scores[known], len(LEVELS))
        levels = np.searchsorted(edges[1:-1], scores)
        attentive = np.bincount(levels[known], 1 - self._carelessness[known], len(LEVELS))
        chances = self._chances(scale, edges, attentive / max(attentive.sum(), 1), known[self._followed])
        # A straight line at one end is bound to score there. Counted as chance, such people would drown the others.
        is_bound = chances > BOUND
        by_chance = np.mean(chances * ~is_bound, axis=0)
        table = rates(levels[known], LEVELS, self.outcome.removed[known], by_chance, is_bound.mean(axis=0))
        spans = {level: f"{low:.1f} to {high:.1f}" for level, low, high in zip(LEVELS, edges, edges[1:])}
        table.insert(1, "scores", table["level"].map(spans))
        return table

    def _chances(self, scale: str, edges: Floats, attentive: Floats, has_score: Bools) -> Floats:
        """(removed, levels): the most that each could be expected there if carelessness were unrelated to the trait.

        Whoever is removed though attentive scores as the attentive do, and so may one who lapsed. A careless person's
        answers could as well have gone to other questions, or were drawn from each item's usual answers. Which is not
        known, so each level is given the benefit of the likeliest.
        """
        rows = self._followed[has_score]
        if not len(rows):
            return np.zeros((1, len(LEVELS)))
        result = self.outcome.result
        items = dict(zip(result.survey.scales, result.survey.item_slices))[scale]
        keys = result.keys[items]

        def shares(codes: Codes) -> Floats:
            sheets = replace(result.survey.scales[scale], codes=codes.reshape(-1, len(keys)))
            scores = row_means(keyed_answers(sheets, keys)).reshape(codes.shape[:-1])
            is_in_level = np.equal.outer(np.searchsorted(edges[1:-1], scores), range(len(LEVELS)))
            return (is_in_level & np.isfinite(scores)[..., None]).mean(axis=-2)

        careless = np.maximum(shares(self._reshuffled[has_score, :, items]), shares(self._item_by_item[:, items]))
        # People also rate a page alike. That shows only against reversed items; without any, so does a true extreme.
        if keys.any() and not keys.all():
            within = _reshuffled(result.survey.codes[rows, items], result.survey.n_categories[items])
            careless = np.maximum(careless, shares(within))
        careless += self._lapsing[rows, None] * np.maximum(attentive - careless, 0)
        return attentive + self._carelessness[rows, None] * (careless - attentive)

    @computed
    def _lapsing(self) -> Floats:
        lapsing = np.zeros(len(self.outcome.removed))
        if (lapses := self.outcome.result.lapses) is not None:
            lapsing[lapses.index] = lapses["probability"]
        return lapsing

    @computed
    def _carelessness(self) -> Floats:
        return np.where(self.outcome.result.assessed, expit(self.outcome.result.log_odds), 0)

    @computed
    def _followed(self) -> Ints:
        has_answers = self.outcome.result.survey.answered > 0
        return evenly(np.flatnonzero(self.outcome.removed & self.outcome.respondents & has_answers), MOST_FOLLOWED)

    @computed
    def _reshuffled(self) -> Codes:
        survey = self.outcome.result.survey
        return _reshuffled(survey.codes[self._followed], survey.n_categories)

    @computed
    def _item_by_item(self) -> Codes:
        survey = self.outcome.result.survey
        rows = np.random.default_rng(0).choice(np.flatnonzero(survey.answered), (ITEM_BY_ITEM_DRAWS, len(survey.items)))
        return np.take_along_axis(survey.codes, rows, axis=0)


def _reshuffled(codes: Codes, n_categories: Ints) -> Codes:
    """(persons, draws, items): each item that a person answered gets one of their answers to any of these items."""
    rng = np.random.default_rng(0)
    sheets = np.full((len(codes), DRAWS, len(n_categories)), MISSING, np.int8)
    for sheet, given in zip(sheets, codes):
        answered = given != MISSING
        last = n_categories[answered] - 1
        sheet[:, answered] = np.rint(rng.choice(given[answered] / last, (DRAWS, len(last))) * last)
    return sheets


def grouping_columns(survey: Survey) -> list[str]:
    """The columns that form a few groups and identify nobody, the named group first."""
    settings = survey.settings
    taken = {*survey.items, *settings.timers, *settings.checks, *survey.addresses, settings.id, settings.group}
    others = [
        name
        for name, column in survey.table.columns.items()
        if name not in taken and 2 <= len(column.cells) <= min(MOST_GROUPS, len(survey) / 5) and not is_paradata(column)
    ]
    return [*filter(None, [settings.group]), *others]


def rates(
    levels: Ints, names: Sequence[str], removed: Bools, by_chance: Floats, bound: Floats | float = 0.0
) -> pd.DataFrame:
    """A table of `Fairness`. Each level should get these shares of all removals, by chance and for certain."""
    n = np.bincount(levels, minlength=len(names))
    occurs = n > 0
    n = n[occurs]
    count = np.bincount(levels[removed], minlength=len(names))[occurs]
    shares = by_chance[occurs].clip(0, 1)
    n_bound = np.broadcast_to(bound, len(names))[occurs] * count.sum()
    rate = count / n
    z = ndtri((1 + LEVEL) / 2)
    centre = (rate + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    table = {
        "level": pd.array(np.array(names, object)[occurs].tolist(), "str"),
        "n": n,
        "removed": count,
        "rate": rate,
        "low": (centre - margin).clip(0, rate),
        "high": (centre + margin).clip(rate, 1),
        "others": np.divide(count.sum() - count, n.sum() - n, out=np.full(len(n), np.nan), where=n < n.sum()),
        "expected": ((shares * count.sum() + n_bound) / n).clip(0, 1),
        "by_chance": shares * count.sum() / n,
        "p": bdtrc(count - np.rint(n_bound) - 1, count.sum(), shares),
    }
    return pd.DataFrame(table)


def uneven(tables: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    """The rows of these tables, by kind and name, that are removed clearly out of proportion, the clearest first."""
    table = pd.concat([part.assign(by=by, name=name) for (by, name), part in tables.items()], ignore_index=True)
    table = table[table["n"] >= FEWEST_TO_NAME]
    is_group = table["by"] == GROUP
    fair = table["others"].where(is_group, table["expected"])
    # For groups twice the odds, since twice the rest's rate is out of reach where many are removed.
    has_twice_the_odds = table["rate"] * (1 - fair) > 2 * fair * (1 - table["rate"])
    is_clear = has_twice_the_odds.where(is_group, table["rate"] - fair > table["by_chance"]) & (
        table["rate"] > fair + LEAST_GAP
    )
    is_clear &= table["p"] * len(table) < FALSE_ALARMS
    shown = ["by", "name", "level", "scores", "removed", "n", "rate", "others", "expected"]
    return table[is_clear].sort_values("p").reindex(columns=shown)


def who_in_words(row: pd.Series) -> str:
    """Such as "11 of the 26 who score 1.0 to 1.6 on 'bullying'", for a row of `uneven`."""
    is_group = row["by"] == GROUP
    who = f"whose '{row['name']}' is '{row['level']}'" if is_group else f"who score {row['scores']} on '{row['name']}'"
    return f"{row['removed']:,} of the {row['n']:,} {who}"


def uneven_sentence(row: pd.Series) -> str:
    """For a row of `uneven`."""
    removed = f"Removals fall unevenly: {who_in_words(row)} are removed ({percent(row['rate'])})"
    if row["by"] == GROUP:
        return f"{removed}, against {percent(row['others'])} of the rest."
    return f"{removed}. Answers that ignore the questions would explain {percent(row['expected'])} at most."
