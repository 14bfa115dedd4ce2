"""The GRM and the paper's mixture, side by side."""

import streamlit as st

from personfit.charts import models
from personfit.dashboard import tasks, widgets
from personfit.dashboard.session import begin, choice, compute, scale_fits
from personfit.diagnostics import comparison
from personfit.reporting.sentences import WHY_PREVALENCES_DIFFER, ratio_sentence
from personfit.screening.power import scale_power
from personfit.wording import percent

workspace = begin("Model fit")
fits = scale_fits(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit = widgets.pick_scale(fits)
    view = widgets.view("fit", ["Item parameters", "Category curves", "Fit", "All scales", "Can this scale tell?"])
name, titles = fit.scale.name, fit.scale.titles
with top:
    widgets.finding(compute(workspace, *tasks.interval(fit)), "paper's model")

if view == "Item parameters":
    table = compute(workspace, *tasks.standard_errors(fit))
    kind = st.radio("Parameter", ["slopes", "thresholds", "loadings"], horizontal=True, label_visibility="collapsed")
    widgets.chart(models.parameters(comparison.models_of(fit), titles, kind), "Item parameters under both models")
    st.caption("The GRM ignores random responders and the mixture allows for them. `shift` is what ignoring them does.")
    widgets.table(table, "Item parameters with standard errors", hide_index=True)
elif view == "Category curves":
    item = st.selectbox("Item", range(len(titles)), format_func=titles.__getitem__)
    widgets.chart(models.category_curves(comparison.category_curves(fit, item)), "Category curves under both models")
elif view == "Fit":
    widgets.table(comparison.fit_table(fit), "Fit of both models")
    st.text(f"{ratio_sentence(fit)} Lower AIC and BIC are better.\n{fit.convergence}")
    st.number_input("Starting points", 1, 100, width=160, **choice(workspace, "starts"))
elif view == "All scales":
    table = compute(workspace, "Comparing the scales", lambda: comparison.scale_table(fits))
    widgets.chart(
        models.prevalences(table, "prevalence", "Prevalence of random answering, with 95% interval"),
        "Prevalence by scale",
    )
    shown = table.rename(columns={"slope_bias": "GRM's slope bias", "bic_gain": "BIC gain", "p_value": "p"})
    widgets.table(shown, "All scales", ["prevalence", "low", "high", "flagged", "GRM's slope bias"], 3)
    st.caption(f"The verdicts' prevalence is another number. {WHY_PREVALENCES_DIFFER}")
else:
    power = compute(workspace, "Simulating respondents", lambda: scale_power(fit), name)
    share = st.slider(
        "If this many percent answered at random", 1, 50, min(max(round(100 * fit.mixture.prevalence), 1), 50)
    )
    rates = power.rates(share / 100)
    labels = {
        "hit_rate": "Random responders caught",
        "false_alarms": "Typical people flagged",
        "predictive_value": "Flags that are right",
    }
    widgets.metrics({label: percent(rates[key], 1) for key, label in labels.items()})
    st.caption("Simulated from these items, at posterior 0.5. The last is the positive predictive value.")

widgets.notes(fit.notes)
widgets.method(
    "Both models are fitted by marginal maximum likelihood. In the graded response model (GRM), "
    "P(answer ≤ k) = logistic(threshold − slope × trait). The mixture adds a class that picks every offered answer "
    "with equal chance; its share is the prevalence. The interval comes from the profile likelihood, and the test "
    "allows for zero being a boundary. With weights or clusters the errors are sandwich estimates."
)
