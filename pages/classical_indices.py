"""The indices that reviewers know, beside the verdict."""

import pandas as pd
import streamlit as st

from personfit.charts import indices as charts
from personfit.dashboard import card, cutting, tasks, widgets
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.diagnostics.indices import INDICES
from personfit.reporting.sentences import overlap_sentence
from personfit.screening import accuracy
from personfit.screening.screen import MODEL_NAMES
from personfit.verdict.verdicts import ABERRANT
from personfit.wording import counted, number

workspace = begin("Classical indices")
data, _ = need_survey(workspace)
outcome = current_outcome(workspace)
result = outcome.result
indices = result.indices
aberrant = outcome.verdicts == ABERRANT
values, table = compute(workspace, *tasks.indices(indices))
cutoffs = pd.Series({**table["cutoff"], **data.document.cutoffs})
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
    cutting.download_flags(workspace, "Every index's flags as CSV")
elif view == "One index":
    key = st.selectbox("Index", keys, format_func=label, width=320)
    index = INDICES[key]
    default = float(table.loc[key, "cutoff"])
    st.text(f"Catches {index.catches}. {index.suspicious.capitalize()} values are suspicious. Source: {index.source}.")
    cutting.controls(data, key, values[key], default)
    both, others = overlap.loc[key, ["both", "index only"]].astype(int)
    st.write(f"It flags **{both + others:,}**, with **{both:,}** of the aberrant among them.")
    distribution = charts.distribution(values[key].to_numpy(), outcome.verdicts, key, cutoffs[key])
    widgets.chart(distribution, "The index by verdict")
    origin = table.loc[key, "cutoff_from"]
    st.caption(f"The default cut-off, {number(default)}, is from {origin}. The literature's rule: {index.rule}.")
    if blank := table.loc[key, "n_blank"]:
        st.caption(f"Blank for {counted(blank, 'respondent')}. That happens where {index.blank}.")
    cutting.flagged(workspace, outcome, key, cutoffs)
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
elif labelled := accuracy.label_columns(result.survey, result.assessed):
    with st.container(horizontal=True):
        column = labelled[st.selectbox("Column of known labels", list(labelled))]
        careless = st.selectbox("Its value for careless", sorted(column.counts, key=str), 1)
    widgets.chart(
        charts.roc(accuracy.roc_curves(indices.suspicion(), column, careless, result.assessed)),
        "ROC curves against the known labels",
    )
else:
    st.write("ROC curves need a column with two values that says who is known to be careless. This file has none.")

widgets.method(
    "Each default cut-off flags 5% of 2,000 typical respondents simulated from the cleaned model. It is the "
    "literature's for time, and where a small sample lies wholly short of the simulated one. "
    "*Cleaned* indices use the mixture's item parameters in place of the GRM's, so the gap between "
    "the two is the calibration bias. Model-based and Guttman indices add up their sums over the scales. Every index "
    "uses the answered items only."
)
