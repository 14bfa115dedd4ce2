"""Who bears the removals: rates by group, and by level of each scale score."""

import numpy as np
import pandas as pd

from personfit.arrays import Bools
from personfit.review.impact import Impact
from personfit.survey.survey import Survey, group_labels
from personfit.wording import percent

LEVELS = ("lowest", "low", "middle", "high", "highest")
MOST_GROUPS = 60
FEWEST_TO_NAME = 20
Z = 1.96


def grouping_columns(survey: Survey) -> list[str]:
    others = {*survey.items, *survey.settings.times, *survey.settings.checks, survey.settings.id}
    names = [
        name
        for name, c in survey.table.columns.items()
        if name not in others and 2 <= len(c.cells) <= min(MOST_GROUPS, len(survey) / 5)
    ]
    return sorted(names, key=lambda name: name != survey.settings.group)


def labels_in(survey: Survey, column: str) -> np.ndarray:
    return group_labels(survey.table.column(column, "a grouping"))


def rates(labels: pd.Series, removed: Bools) -> pd.DataFrame:
    """With Wilson's 95% intervals, and the rate among everybody else."""
    table = pd.Series(removed, labels.index).groupby(labels, observed=True).agg(n="size", removed="sum")
    n, rate = table["n"], table["removed"] / table["n"]
    centre, half = rate + Z**2 / (2 * n), Z * np.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    others = (table["removed"].sum() - table["removed"]) / (n.sum() - n)
    table = table.assign(
        rate=rate,
        low=((centre - half) / (1 + Z**2 / n)).clip(0, rate),
        high=((centre + half) / (1 + Z**2 / n)).clip(rate, 1),
        others=others,
    )
    return table.rename_axis("level").reset_index().astype({"level": str})


def by_group(impact: Impact, column: str) -> pd.DataFrame:
    result = impact.outcome.result
    return rates(pd.Series(labels_in(result.survey, column)[result.assessed]), impact.outcome.removed[result.assessed])


def by_level(impact: Impact, scale: str) -> pd.DataFrame:
    """In five equal parts of the score's range, so that a thin tail stays visible."""
    assessed = impact.outcome.result.assessed & impact.scores[scale].notna().to_numpy()
    scores = impact.scores[scale][assessed]
    levels = pd.cut(scores, len(LEVELS), labels=LEVELS) if len(scores) else scores
    return rates(levels, impact.outcome.removed[assessed])


def headline(impact: Impact, columns: list[str], scales: bool = True) -> str:
    """Names the group or the tail that is removed most clearly out of proportion."""
    parts = [
        by_group(impact, c).assign(who=lambda t, c=c: f"those whose '{c}' is '" + t["level"] + "'") for c in columns
    ]
    for scale in impact.scores if scales else ():
        tails = by_level(impact, scale).query("level in ('lowest', 'highest')")
        parts.append(tails.assign(who="those with the " + tails["level"] + f" scores on '{scale}'"))
    table = pd.concat(parts, ignore_index=True)
    uneven = table[
        (table["n"] >= FEWEST_TO_NAME) & (table["low"] > 2 * table["others"]) & (table["rate"] > table["others"] + 0.05)
    ]
    if uneven.empty:
        return f"No group{', and no end of a scale,' if scales else ''} bears the removals clearly out of proportion."
    worst = uneven.loc[(uneven["low"] - uneven["others"]).idxmax()]
    more = f" {len(uneven) - 1} more {'stands' if len(uneven) == 2 else 'stand'} out too." if len(uneven) > 1 else ""
    return (
        f"Removals fall unevenly: {percent(worst['rate'])} of {worst['who']} are removed, against "
        f"{percent(worst['others'])} of the rest.{more}"
    )
