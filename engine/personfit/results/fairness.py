"""Who bears the removals: rates by group, and by level of each scale score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.diagnostics.model_indices import ratio
from personfit.results.impact import Impact
from personfit.survey.proposals.names import is_paradata
from personfit.survey.survey import Survey, group_labels
from personfit.wording import percent

LEVELS = ("lowest", "low", "middle", "high", "highest")
MOST_GROUPS = 60
FEWEST_TO_NAME = 20
Z = 1.96
Rates = dict[str, pd.DataFrame]  # by column or scale


def grouping_columns(survey: Survey) -> list[str]:
    """The named group first."""
    settings = survey.settings
    taken = {*survey.items, *settings.times, *settings.checks, settings.id, settings.group}
    others = [
        name
        for name, column in survey.table.columns.items()
        if name not in taken and 2 <= len(column.cells) <= min(MOST_GROUPS, len(survey) / 5) and not is_paradata(column)
    ]
    return [*filter(None, [settings.group]), *others]


def labels_in(survey: Survey, column: str) -> np.ndarray:
    return group_labels(survey.table.column(column, "a grouping"))


def rates(levels: Ints, names: Sequence[str], removed: Bools) -> pd.DataFrame:
    """For each level that occurs: the rate, Wilson's 95% interval, and the rate among everybody else."""
    n, count = (np.bincount(own, minlength=len(names)) for own in (levels, levels[removed]))
    names, n, count = np.array(names, object)[n > 0].tolist(), n[n > 0], count[n > 0]
    rate, others = count / n, ratio(count.sum() - count, n.sum() - n)
    centre, half = rate + Z**2 / (2 * n), Z * np.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    low, high = ((centre + side * half) / (1 + Z**2 / n) for side in (-1, 1))
    table = {
        "n": n,
        "removed": count,
        "rate": rate,
        "low": low.clip(0, rate),
        "high": high.clip(rate, 1),
        "others": others,
    }
    return pd.DataFrame({"level": pd.array(names, "str"), **table})


def by_group(impact: Impact, column: str) -> pd.DataFrame:
    result = impact.outcome.result
    levels, names = pd.factorize(labels_in(result.survey, column)[result.assessed], sort=True)
    return rates(levels, names, impact.outcome.removed[result.assessed])


def by_level(impact: Impact, scale: str) -> pd.DataFrame:
    """In five equal parts of the score's range, so that a thin tail stays visible."""
    scores = impact.scores[scale].to_numpy()
    known = impact.outcome.result.assessed & np.isfinite(scores)
    edges = np.histogram_bin_edges(scores[known], len(LEVELS))
    table = rates(np.searchsorted(edges[1:-1], scores[known]), LEVELS, impact.outcome.removed[known])
    spans = {level: f"{low:.1f} to {high:.1f}" for level, low, high in zip(LEVELS, edges, edges[1:])}
    table.insert(1, "scores", table["level"].map(spans))
    return table


def by_named_group(impact: Impact) -> Rates:
    name = impact.outcome.result.survey.settings.group
    return {name: by_group(impact, name)} if name else {}


def by_levels(impact: Impact) -> Rates:
    return {name: by_level(impact, name) for name in impact.scores}


def uneven(groups: Rates, levels: Rates) -> pd.DataFrame:
    """The groups and the sides of scales that are removed clearly out of proportion, the clearest first."""
    kinds = {"column": groups, "score on": levels}
    parts = [table.assign(by=by, name=name) for by, tables in kinds.items() for name, table in tables.items()]
    table = pd.concat(parts, ignore_index=True).assign(excess=lambda t: t["low"] - t["others"])
    # Twice the odds, since twice the rate is out of reach where many are removed.
    has_twice_the_odds = table["low"] * (1 - table["others"]) > 2 * table["others"] * (1 - table["low"])
    clear = has_twice_the_odds & (table["n"] >= FEWEST_TO_NAME) & (table["rate"] > table["others"] + 0.05)
    clear &= (table["by"] == "column") | (table["level"] != "middle")
    shown = ["by", "name", "level", "scores", "removed", "n", "rate", "others"]
    return table[clear].sort_values("excess", ascending=False).reindex(columns=shown)


def headline(standing_out: pd.DataFrame, has_groups: bool = True) -> str:
    if standing_out.empty:
        unnamed = "" if has_groups else " No group column is named, so no groups were compared."
        return f"No {'group or ' * has_groups}level of a score stands out as bearing the removals.{unnamed}"
    by, name, level, scores, removed, n, rate, others = standing_out.iloc[0]
    who = f"whose '{name}' is '{level}'" if by == "column" else f"who score {scores} on '{name}'"
    return (
        f"Removals fall unevenly: {removed:,} of the {n:,} {who} are removed ({percent(rate)}), against "
        f"{percent(others)} of the rest."
    )
