"""The Simulation study page's views of a study's replications."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from personfit.charts import grids
from personfit.charts import study as charts
from personfit.dashboard import widgets
from personfit.study import published, summaries
from personfit.study.design import Design
from personfit.study.effects import effect_sizes

FIGURE_1 = "Figure 1: two items' joint answers"
FIGURES: dict[str, Callable[[pd.DataFrame], Any]] = {
    "Figure 2: bias in the loadings": lambda rows: charts.spans(summaries.loading_bias(rows), "Bias"),
    "Figure 3: bias in the GRM's thresholds": lambda rows: charts.spans(summaries.threshold_bias(rows), "Bias"),
    "Figure 4: share flagged less true share": lambda rows: charts.spans(summaries.prevalence_error(rows), "Error"),
    "Figure 5: positive predictive value": lambda rows: charts.spans(summaries.predictive_value(rows), "PPV"),
    "Information: the GRM's over the true one": lambda rows: charts.information(summaries.information_curves(rows)),
    "Landscapes: log-likelihood per person": lambda rows: charts.landscapes(summaries.log_likelihoods(rows)),
}


def joint_answers(design: Design) -> None:
    """The paper's Figure 1, which needs no replications."""
    widgets.chart(grids.shares(summaries.joint_distributions(design), ("item 1", "item 2"), size=130), "Figure 1")
    st.caption("Two items' joint answers, in percent of typical respondents, by threshold shape and loading.")


def _beside_the_paper(design: Design, rows: pd.DataFrame) -> None:
    table = published.beside_the_paper(design, rows)
    st.caption(f"{published.LIKE_WITH_LIKE} Where it can be read in two ways, both are here.")
    widgets.table(table.reset_index(), "Outcomes beside the published ones", decimals=3, hide_index=True, height=460)
    st.markdown("Where the paper and this study differ:\n" + "\n".join(f"- {line}" for line in published.DIFFERENCES))


def _figures(design: Design, rows: pd.DataFrame) -> None:
    name = st.selectbox("Figure", [FIGURE_1, *FIGURES], width=420)
    if name == FIGURE_1:
        joint_answers(design)
        return
    chart = FIGURES[name](rows)
    if chart.data.empty:
        st.write("This figure needs conditions with random responders.")
        return
    widgets.chart(chart, name.split(":")[0])
    spans = " Points are means, and lines span 90% of the replications." if name.startswith("Figure") else ""
    st.caption(f"Rows are loadings.{spans}")


def _table_1(design: Design, rows: pd.DataFrame) -> None:
    table = summaries.table_1(design, rows).reset_index()
    widgets.table(table, "True and estimated parameters, and the marginal cdf that each implies", hide_index=True)


def _effect_sizes(design: Design, rows: pd.DataFrame) -> None:
    st.caption(
        "Percent of variance: explained by the factor alone, and lost when all its terms are dropped. "
        + published.LIKE_WITH_LIKE
    )
    widgets.table(effect_sizes(design, rows), "R squared effect sizes", decimals=0, hide_index=True)


VIEWS: dict[str, Callable[[Design, pd.DataFrame], None]] = {
    "Beside the paper": _beside_the_paper,
    "Figures": _figures,
    "Table 1": _table_1,
    "Effect sizes": _effect_sizes,
}
