"""The mixture paper's simulation study, computed afresh, and the planning of a survey."""

import streamlit as st

from personfit.charts import grids
from personfit.charts import study as charts
from personfit.dashboard import studying, widgets
from personfit.dashboard.session import begin, compute
from personfit.study import planning, results

workspace = begin("Simulation study")
top = st.container()
part = widgets.view("study", ["Replicate the paper", "Plan a survey"])

if part == "Plan a survey":
    items = studying.items_to_plan_with(workspace)
    target = st.slider("Share to catch, in percent", 50, 99, 80) / 100
    planned = compute(
        workspace, "Simulating scales of each length", lambda: planning.plan(items), items.coefficients.tobytes()
    )
    designs = planning.smallest_designs(planned, target)
    with top:
        widgets.finding(planning.sentence(designs, target), "whole-survey model")
    widgets.chart(charts.planning(planned, target), "Hit rate by number of items")
    widgets.table(designs, "The shortest scale for each pattern", ["hit rate"], 0, width="content")
    st.caption("One scale of items like these, with known parameters, at posterior 0.5, if a tenth were careless.")
    st.stop()

design, rows = studying.run_controls(workspace)
with top:
    widgets.finding(results.sentence(rows), "paper's model")
view = widgets.view(
    "results", ["Beside the paper", "Figures", "Table 1", "Effect sizes"] if rows is not None else ["Figures"]
)
if view == "Figures":
    figures = {
        "Figure 1: two items' joint answers": grids.heatmaps(
            results.joint_distributions(design), ("item 1", "item 2"), size=130
        )
    }
    figures |= {} if rows is None else charts.figures(rows)
    name = st.selectbox("Figure", list(figures), width=420)
    widgets.chart(figures[name], name.split(":")[0])
    st.caption(
        "Percent of typical respondents."
        if name.startswith("Figure 1")
        else "Rows are loadings. Points are means, and lines span 90% of the replications."
        if "Figure" in name
        else "Rows are loadings."
    )
elif rows is not None and view == "Beside the paper":
    widgets.table(results.beside_the_paper(rows), "Outcomes beside the published ones", decimals=3)
    st.markdown(
        "Known differences from the paper:\n" + "\n".join(f"- {difference}" for difference in results.DIFFERENCES)
    )
elif rows is not None and view == "Table 1":
    widgets.table(
        results.table_1(design, rows), "True and estimated parameters, and the marginal cdf that each implies"
    )
elif rows is not None:
    st.caption("Percent of variance: explained by the factor alone, and lost when all its terms are dropped.")
    widgets.table(
        results.effect_sizes(rows).replace({"outcome": results.OUTCOME_NAMES}),
        "R squared effect sizes",
        decimals=0,
        hide_index=True,
    )
if rows is not None:
    widgets.download("replications.csv", lambda: rows, "replications.csv")

widgets.method(
    "Each replication simulates one scale with its own seed, fits the GRM and the mixture, and flags people by the "
    "posterior and by the traditional likelihood ratio. The default factors are those of Braeken and van Laar "
    "(2025): 36 conditions of 100 replications."
)
