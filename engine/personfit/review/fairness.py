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


def uneven(impact: Impact, columns: list[str], scales: bool = True) -> pd.DataFrame:
    """The groups and the ends of scales that are removed clearly out of proportion, the clearest first."""
    parts = [by_group(impact, name).assign(by="column", name=name) for name in columns]
    parts += [
        by_level(impact, name).query("level in ('lowest', 'highest')").assign(by="score on", name=name)
        for name in (impact.scores if scales else ())
    ]
    table = pd.concat(parts, ignore_index=True).assign(excess=lambda t: t["low"] - t["others"])
    clear = (
        (table["n"] >= FEWEST_TO_NAME) & (table["excess"] > table["others"]) & (table["rate"] > table["others"] + 0.05)
    )
    return table[clear].sort_values("excess", ascending=False)[["by", "name", "level", "n", "rate", "others"]]


def headline(standing_out: pd.DataFrame) -> str:
    if standing_out.empty:
        return "No group stands out as bearing the removals."
    by, name, level, _, rate, others = standing_out.iloc[0]
    who = f"those whose '{name}' is '{level}'" if by == "column" else f"those with the {level} scores on '{name}'"
    return f"Removals fall unevenly: {percent(rate)} of {who} are removed, against {percent(others)} of the rest."
