"""One scale under the GRM, the paper's mixture and the model that gives the verdicts."""

from functools import partial

import streamlit as st

from personfit.charts import models as charts
from personfit.dashboard import diagnosing, tasks, widgets
from personfit.dashboard.session import begin, choice, compute, scale_fits
from personfit.diagnostics import comparison, pairs
from personfit.errors import listed
from personfit.reporting import sentences
from personfit.screening.power import scale_power
from personfit.wording import percent

workspace = begin("Model fit")
fits = scale_fits(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit = widgets.pick_scale(fits)
    view = widgets.view("fit", ["Item parameters", "Category curves", "Fit", "All scales", "Can this scale tell?"])
if view != "All scales":
    diagnosing.need_identified(fit, top)
titles = fit.scale.titles
with top:
    widgets.finding(compute(workspace, *tasks.interval(fit)), "paper's model")

if view == "Item parameters":
    compute(workspace, *tasks.standard_errors(fit))
    models = diagnosing.item_models(workspace, fit)
    kind = st.radio("Parameter", ["Slope", "Threshold", "Loading"], horizontal=True, label_visibility="collapsed")
    estimates = comparison.estimates(models, f"{kind.lower()}s")
    widgets.item_chart(partial(charts.parameters, estimates, titles, kind), len(titles), "Item parameters by model")
    st.caption("The GRM ignores random responders and the mixture allows for them. `shift` is what ignoring them does.")
    diagnosing.explain_items(workspace)
    widgets.table(comparison.parameter_table(models), "Item parameters with standard errors", hide_index=True)
elif view == "Category curves":
    item = st.selectbox("Item", range(len(titles)), format_func=titles.__getitem__)
    curves = comparison.category_curves(diagnosing.item_models(workspace, fit), item, fit.scale.labels[item])
    widgets.chart(charts.category_curves(curves), "Category curves by model")
    diagnosing.explain_items(workspace)
elif view == "Fit":
    widgets.table(comparison.fit_table(fit), "Fit of the GRM and the mixture")
    st.text(f"{sentences.ratio_sentence(fit)} Lower AIC and BIC are better.\n{fit.convergence}")
    misfit = pairs.item_misfit(diagnosing.pair_misfit(workspace, fit))
    st.text(sentences.misfit_sentence(misfit, titles))
    widgets.item_chart(partial(charts.misfit, misfit, titles), len(titles), "Each item's misfit by model")
    st.number_input("Starting points", 1, 100, width=160, **choice(workspace, "starts"))
elif view == "All scales":
    table = compute(workspace, "Comparing the scales", lambda: comparison.scale_table(fits))
    title = "Prevalence of random answering, with 95% interval"
    widgets.chart(charts.prevalences(table, "prevalence", title), "Prevalence by scale")
    shown = table.rename(columns={"slope_bias": "GRM's slope bias", "bic_gain": "BIC gain", "p_value": "p"})
    widgets.table(shown, "All scales", ["prevalence", "low", "high", "flagged", "GRM's slope bias"], 3)
    if blank := [name for name, other in fits.items() if not other.identified]:
        st.text(f"The model is not identified on {listed(blank)}, so there is no estimate or test.")
    st.caption(f"The verdicts' prevalence is another number. {sentences.WHY_PREVALENCES_DIFFER}")
    if identified := {name: other for name, other in fits.items() if other.identified}:
        widgets.chart(
            charts.misfit(diagnosing.scale_misfit(workspace, identified), list(identified)), "Misfit by scale"
        )
else:
    power = compute(workspace, "Simulating respondents", lambda: scale_power(fit), fit.scale.name)
    estimated = min(max(round(100 * fit.mixture.prevalence), 1), 50)
    rates = power.rates(st.slider("If this many percent answered at random", 1, 50, estimated) / 100)
    labels = {
        "hit_rate": "Random responders caught",
        "false_alarms": "Typical people flagged",
        "predictive_value": "Flags that are right",
    }
    widgets.metrics({label: percent(rates[key], 1) for key, label in labels.items()})
    st.caption("Simulated from these items, at posterior 0.5. The last is the positive predictive value.")

widgets.notes(fit.notes)
widgets.method(
    "The GRM and the mixture are fitted by marginal maximum likelihood. In the graded response model (GRM), "
    "P(answer ≤ k) = logistic(threshold − slope × trait). The mixture adds a class that picks every offered answer "
    "with equal chance; its share is the prevalence. The interval comes from the profile likelihood, and the test "
    "allows for zero being a boundary. With weights or clusters the errors are sandwich estimates. The "
    "whole-survey model is fitted to all scales at once, so it has no likelihood for one. It is compared by G², the "
    "misfit of two items' joint answers, which Heatmaps shows pair by pair."
)
