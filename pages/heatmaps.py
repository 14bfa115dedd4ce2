"""Joint answers to a pair of items, against what each model expects."""

import streamlit as st

from personfit.charts import grids
from personfit.dashboard import tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.session import begin, compute, need_survey, scale_fits
from personfit.diagnostics import pairs

workspace = begin("Heatmaps")
data, fits = need_survey(workspace)[0], scale_fits(workspace)
top, controls = st.container(), st.container(horizontal=True)
with controls:
    fit = widgets.pick_scale(fits)
scale = fit.scale
overview = compute(workspace, *tasks.all_pairs(fit))
keys = [f"{side}-{scale.items}" for side in ("first", "second")]
for key, side in zip(keys, ("first", "second")):
    st.session_state.setdefault(key, int(overview[side].iloc[0]))
with controls:
    first, second = (
        st.selectbox(label, range(len(scale.items)), format_func=scale.titles.__getitem__, key=key)
        for label, key in zip(("Rows", "Columns"), keys)
    )
if first == second:
    st.info("Choose two different items.")
    st.stop()

counts, axes = pairs.pair_counts(fit, first, second), (scale.items[first], scale.items[second])
models = ("GRM", "Mixture", "Random")
misfit = {name: pairs.g_squared(counts["Observed"], counts[name]) for name in models}
with top:
    widgets.finding(
        (
            f"For this pair the misfit G² is {misfit['GRM']:,.0f} under the GRM and "
            f"{misfit['Mixture']:,.0f} under the mixture; smaller is better."
        ),
        "paper's model",
    )

view = widgets.view("heatmaps", ["Observed and expected", "Typical and flagged", "All pairs"])
if view == "Observed and expected":
    widgets.chart(
        grids.heatmaps({name: counts[name] for name in ("Observed", *models)}, axes), "Joint answers in percent"
    )
    st.caption(
        "Percent of respondents. Below, the residuals: blue where there are more "
        "people than expected, orange where fewer."
    )
    residuals = {
        f"{name}: G² = {misfit[name]:,.0f}": pairs.residuals(counts["Observed"], counts[name]) for name in models
    }
    widgets.chart(grids.heatmaps(residuals, axes, "residual"), "Residuals under each model")
elif view == "Typical and flagged":
    sides = {f"{name} on this scale (n = {counts[name].sum():,.0f})": counts[name] for name in ("Typical", "Flagged")}
    widgets.chart(grids.heatmaps(sides, axes, size=280), "Joint answers of typical and flagged persons")
    st.caption(
        "Percent of each group, split at posterior 0.5 on this scale alone, so the numbers differ from the "
        "verdicts. Purely random answers would spread evenly."
    )
else:

    @held_by(data)
    def open_pair(point: list[float]) -> None:
        st.session_state.update(
            {keys[0]: int(point[0]), keys[1]: int(point[1]), "heatmaps-view": "Observed and expected"}
        )

    st.caption(
        "Larger marks are pairs that a model fits worse. Click one to open it. At "
        f"most {pairs.MOST_ITEMS} items are shown."
    )
    widgets.chart(grids.pair_overview(overview, scale.items), "Misfit of every item pair", open_pair)
numbered = {str(at): label for at, label in enumerate(scale.labels[first], 1)}
if list(numbered) != list(numbered.values()):
    st.caption(widgets.md(f"Answers are numbered in order: {', '.join(map(' = '.join, numbered.items()))}"))

widgets.method(
    "Expected counts integrate each model over the trait, for the people who answered both items. A residual is "
    "(observed − expected) / √expected, and G² = 2 Σ observed × log(observed / expected). Random responders show as "
    "an excess in the corners where the two answers contradict each other. The page opens on the pair that the GRM "
    "fits worst."
)
