"""The indices that reviewers know, beside the verdict."""

from functools import partial

import numpy as np
import streamlit as st

from personfit.charts import indices as charts
from personfit.dashboard import card, tasks, widgets
from personfit.dashboard.session import begin, compute, current_outcome
from personfit.diagnostics.indices import INDICES
from personfit.reporting.sentences import overlap_sentence
from personfit.screening import accuracy
from personfit.screening.screen import MODEL_NAMES
from personfit.verdict.verdicts import ABERRANT

workspace = begin("Classical indices")
outcome = current_outcome(workspace)
result, indices, aberrant = outcome.result, outcome.result.indices, outcome.verdicts == ABERRANT
values, table = compute(workspace, *tasks.indices(indices))
moved = st.session_state.setdefault(f"cutoffs-{result.survey.digest}", {})
cutoffs = table["cutoff"].copy()
cutoffs.update(moved)
overlap = indices.overlap(aberrant, cutoffs)
keys = list(overlap.index)
widgets.finding(overlap_sentence(overlap), MODEL_NAMES[result.model])
label = {key: index.label for key, index in INDICES.items()}.__getitem__

view = widgets.view("indices", ["Overlap", "One index", "Scatter plots", "Known labels"])
if view == "Overlap":
    widgets.chart(charts.overlap(overlap), "Overlap of each index's flags with the verdict")
    shown = table.assign(cutoff=cutoffs)[["label", "catches", "suspicious", "cutoff", "rule", "n_blank"]]
    names = {"label": "index", "cutoff": "cut-off", "rule": "the literature's rule", "n_blank": "blank"}
    widgets.table(shown.rename(columns=names), "The indices and their cut-offs", hide_index=True)
elif view == "One index":
    key = st.selectbox("Index", keys, format_func=label, width=320)
    index, own, default = INDICES[key], values[key].to_numpy(), float(table.loc[key, "cutoff"])
    st.text(f"Catches {index.catches}. {index.suspicious.capitalize()} values are suspicious. Source: {index.source}.")
    ends = float(np.nanmin(own)), float(np.nanmax(own)), default, float(cutoffs[key])
    low, high = min(ends), max(ends) + 1e-6
    kept = widgets.bound(f"cutoff-{key}", float(cutoffs[key]), partial(moved.__setitem__, key))
    st.slider("Cut-off", low, high, step=(high - low) / 400, format="%.2f", **kept)
    both, others = overlap.loc[key, ["both", "index only"]].astype(int)
    st.write(f"It flags **{both + others:,}**, with **{both:,}** of the aberrant among them.")
    widgets.chart(charts.distribution(own, outcome.verdicts, key, cutoffs[key]), "The index by verdict")
    st.caption(f"The default cut-off, {default:.2f}, is explained under Method. The literature's rule: {index.rule}.")
    if blank := table.loc[key, "n_blank"]:
        st.caption(f"Blank for {blank:,} respondents. That happens where {index.blank}.")
elif view == "Scatter plots":
    usual = [key for key in ("lz_star_cleaned", "longstring", "mahalanobis") if key in keys]
    chosen = st.multiselect("The first index against up to three others", keys, usual, label, max_selections=4)
    if len(chosen) > 1:
        widgets.chart(
            charts.linked_scatter(values, outcome.verdicts, chosen),
            "Indices against each other",
            card.opener(workspace),
        )
    card.open_card(
        workspace,
        outcome,
        "Drag to highlight the same people in every panel. Click a point to open that person's card.",
    )
elif labelled := accuracy.label_columns(result.survey):
    with st.container(horizontal=True):
        column = labelled[st.selectbox("Column of known labels", list(labelled))]
        careless = st.selectbox("Its value for careless", sorted(column.counts, key=str), 1)
    widgets.chart(
        charts.roc(accuracy.roc_curves(indices.suspicion().reset_index(drop=True)[result.assessed], column, careless)),
        "ROC curves against the known labels",
    )
else:
    st.write("ROC curves need a column with two values that says who is known to be careless. This file has none.")

widgets.method(
    "Each default cut-off flags 5% of 2,000 typical respondents simulated from the cleaned model; that for time is "
    "the literature's. *Cleaned* indices use the mixture's item parameters in place of the GRM's, so the gap between "
    "the two is the calibration bias. Model-based and Guttman indices add up their sums over the scales. Every index "
    "uses the answered items only."
)
