"""Joint answers to a pair of items, against what each model expects."""

import streamlit as st

from personfit.charts import grids
from personfit.dashboard import diagnosing, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.session import begin, need_survey, scale_fits
from personfit.diagnostics import pairs
from personfit.reporting.sentences import pair_sentence

MOST_ITEMS = 24  # in the overview
PAIRS_PER_PAGE = 1000

workspace = begin("Heatmaps")
data, _ = need_survey(workspace)
fits = scale_fits(workspace)
top = st.container()
controls = st.container(horizontal=True)
with controls:
    fit = widgets.pick_scale(fits)
diagnosing.need_identified(fit, top)
scale = fit.scale
models = diagnosing.pair_models(workspace, fit)
overview = diagnosing.pair_misfit(workspace, fit)
keys = {side: f"{side}-{scale.items}" for side in ("first", "second")}
for side, key in keys.items():
    st.session_state.setdefault(key, int(overview[side].iloc[0]))
positions = range(len(scale.items))
first = controls.selectbox("Rows", positions, format_func=scale.titles.__getitem__, key=keys["first"])
second = controls.selectbox("Columns", positions, format_func=scale.titles.__getitem__, key=keys["second"])
if first == second:
    st.info("Choose two different items.")
    st.stop()

pair = pairs.ItemPair(fit, first, second)
titles = scale.titles[first], scale.titles[second]
observed = pair.observed()
expected = {name: pair.expected(model) for name, model in models.items()}
misfit = {name: float(pairs.g_squared(observed, counts)) for name, counts in expected.items()}
with top:
    widgets.finding(pair_sentence(misfit) if observed.any() else "Nobody answered both of these items.")

view = widgets.view("heatmaps", ["Observed and expected", "Typical and flagged", "All pairs"])
if view == "Observed and expected":
    widgets.chart(
        grids.shares(pairs.in_percent({"Observed": observed, **expected}), titles), "Joint answers in percent"
    )
    st.caption("Percent of respondents. Below, the residuals: blue for more people than expected, orange for fewer.")
    residuals = {f"{name}: G² = {misfit[name]:,.0f}": pairs.residuals(observed, expected[name]) for name in models}
    widgets.chart(grids.residuals(residuals, titles), "Residuals under each model")
elif view == "Typical and flagged":
    sides = {"Typical": pair.observed(fit.log_odds <= 0), "Flagged": pair.observed(fit.log_odds > 0)}
    tables = {f"{name} (n = {counts.sum():,.0f})": counts for name, counts in sides.items()}
    percents = pairs.in_percent(tables | {"Purely random": pair.if_random()})
    widgets.chart(grids.shares(percents, titles, size=210), "Joint answers of typical and flagged persons")
    st.caption("Percent of each group, split by the mixture at posterior 0.5 on this scale alone, not by the verdicts.")
else:

    @held_by(data)
    def open_pair(point: list[float]) -> None:
        chosen = {key: int(item) for key, item in zip(keys.values(), point)}
        st.session_state.update(chosen | {"heatmaps-view": "Observed and expected"})

    *others, last = models
    above = st.radio("Above the diagonal", others, horizontal=True) if len(others) > 1 else others[0]
    st.caption("Larger marks are pairs that a model fits worse. Click one to open it.")
    shown = pairs.among_the_worst(overview, above, MOST_ITEMS)
    widgets.chart(grids.pair_overview(shown, scale.titles, above, last), "Misfit of the item pairs", open_pair)
    worst_first = overview.sort_values(last, ascending=False)
    listed = worst_first.iloc[widgets.pick_page(len(overview), PAIRS_PER_PAGE, "Pairs", "pair-page")]
    listed = listed.assign(**{side: [scale.items[item] for item in listed[side]] for side in keys})
    widgets.table(listed, "G squared of every pair", decimals=1, hide_index=True, height=250)
numbered = {str(number): label for number, label in enumerate(scale.labels[first], 1)}
if list(numbered) != list(numbered.values()):
    st.caption(widgets.md(f"Answers are numbered in order: {', '.join(map(' = '.join, numbered.items()))}"))

widgets.method(
    "Expected counts are for the people who answered both items. The GRM and the mixture are integrated over the "
    "trait. The whole-survey model's come from 20,000 to 200,000 persons simulated from all its classes, without "
    "lapses, which adds a little noise to its G². A residual is "
    "(observed − expected) / √expected, and G² = 2 Σ observed × log(observed / expected). Random responders show as "
    "an excess in the corners where the two answers contradict each other. The page opens on the pair that the GRM "
    "fits worst."
)
