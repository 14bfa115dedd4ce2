"""Analyses and the scales' means as tables for a reader, worded once for the Impact page and the report."""

import pandas as pd

from personfit.results.analyses.conclusions import decimals_for
from personfit.results.analyses.estimation import Analysis
from personfit.results.analyses.samples import EVERYONE, KEPT
from personfit.results.impact import Impact
from personfit.wording import BLANK, number


def choices_table(analysis: Analysis, term: str) -> pd.DataFrame:
    """One term under each choice."""
    rows = analysis.of(term)
    decimals = decimals_for(rows.loc[EVERYONE, "se"])
    cells = {
        analysis.titles[str(key)]: {
            "n": int(row["n"]),
            "estimate": _with_interval(row, "estimate", "", decimals),
            "SE": number(row["se"], decimals),
            **_change(row, key, decimals),
        }
        for key, row in rows.iterrows()
    }
    return pd.DataFrame.from_dict(cells, "index").rename_axis("choice")


def terms_table(analysis: Analysis) -> pd.DataFrame:
    """Each term among everyone and among those kept."""
    cells = {}
    for term in analysis.terms:
        rows = analysis.of(term)
        decimals = decimals_for(rows.loc[EVERYONE, "se"])
        cells[term] = {"everyone": _with_interval(rows.loc[EVERYONE], "estimate", "", decimals)}
        if KEPT in rows.index:
            cells[term]["kept"] = _with_interval(rows.loc[KEPT], "estimate", "", decimals)
            cells[term] |= _change(rows.loc[KEPT], KEPT, decimals)
    return pd.DataFrame.from_dict(cells, "index").fillna(BLANK).rename_axis("term")


def scales_table(impact: Impact) -> pd.DataFrame:
    """Each scale's mean, spread and reliability in each sample."""
    cells = [
        {
            "scale": row["scale"],
            "respondents": impact.samples[row["sample"]].title,
            "n": row["n"],
            "mean": number(row["estimate"], 3),
            "SE": number(row["se"], 3),
            "SD": number(row["SD"]),
            "alpha": number(row["alpha"]),
            **_change(row, row["sample"], 3),
        }
        for _, row in impact.scales.iterrows()
    ]
    return pd.DataFrame(cells or {"scale": []}).set_index("scale")


def _change(row: pd.Series, sample: object, decimals: int) -> dict[str, str]:
    cells = {
        "change": _with_interval(row, "change", "change_", decimals),
        "in SEs": number(row["shift_se"], 1, signed=True),
        "in SDs": number(row["shift_sd"], signed=True),
    }
    return dict.fromkeys(cells, "") if sample == EVERYONE else cells


def _with_interval(row: pd.Series, column: str, prefix: str, decimals: int) -> str:
    value, low, high = (number(row[key], decimals, bool(prefix)) for key in (column, f"{prefix}low", f"{prefix}high"))
    return f"{value} ({low} to {high})"
