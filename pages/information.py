"""How precisely a scale measures, with and without allowing for careless responders."""

import streamlit as st

from personfit.charts import grids
from personfit.charts.models import curves
from personfit.dashboard import diagnosing, widgets
from personfit.dashboard.session import begin, scale_fits
from personfit.diagnostics import comparison
from personfit.reporting.sentences import reliability_sentence

workspace = begin("Information")
fits = scale_fits(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit = widgets.pick_scale(fits)
    view = widgets.view("information", ["The scale", "Its items"])
diagnosing.need_identified(fit, top)
models = diagnosing.item_models(workspace, fit)
tables = comparison.precision_tables(comparison.information_table(models))
with top:
    widgets.finding(reliability_sentence({name: model.reliability for name, model in models.items()}))

if view == "The scale":
    for place, (title, table) in zip([*st.columns(2), *st.columns(2)], tables.items()):
        with place:
            widgets.chart(curves(table, title, height=230), title)
else:
    titles = fit.scale.titles
    widgets.item_chart(
        lambda page: grids.item_information(comparison.item_information(models, page), titles[page]),
        len(titles),
        "Each item's information",
    )
diagnosing.explain_items(workspace)
widgets.table(comparison.precision_summary(tables), "Precision along the trait")

widgets.method(
    "Information is Fisher's, about the trait, and under a mixture it is that of the typical class. The standard "
    "error is 1 / √information. Reliability is information / (information + 1), and the headline averages it over a "
    "standard normal trait. A GRM whose ratio is below 1 understates the scale's precision."
)
