"""What removal does to the results, and who bears it."""

import streamlit as st

from personfit.charts import grids, models
from personfit.charts import impact as charts
from personfit.dashboard import tasks, widgets
from personfit.dashboard.session import begin, compute, current_outcome
from personfit.results import fairness
from personfit.results.impact import EVERYONE, TREATMENTS, Comparison
from personfit.screening.screen import MODEL_NAMES

workspace = begin("Impact")
outcome = current_outcome(workspace)
survey = outcome.result.survey
scales, columns = list(survey.scales), fairness.grouping_columns(survey)
impact, sentence, uneven = compute(workspace, *tasks.impact(outcome))
widgets.finding(sentence, MODEL_NAMES[outcome.result.model])

view = widgets.view("impact", ["Scales", "Correlations", "Your comparison", "Fairness"])
if view == "Scales":
    widgets.chart(charts.shifts(impact.scales), "Change in each scale's mean")
    widgets.table(
        impact.scales.rename(columns={"shift": "change in SDs"}), "Means, SDs and reliabilities", hide_index=True
    )
    st.caption(widgets.md(impact.turned_sentence()))
elif view == "Correlations":
    treatment = st.radio("Respondents", TREATMENTS, 1, horizontal=True)
    matrix = impact.correlations[treatment]
    if treatment != EVERYONE and st.toggle("Show the change from everyone"):
        widgets.chart(grids.matrix(matrix - impact.correlations[EVERYONE], "change", 0.2), "Change in the correlations")
    else:
        widgets.chart(grids.matrix(matrix, "correlation"), "Correlations between the scales")
elif view == "Your comparison":
    with st.container(horizontal=True):
        scale = st.selectbox("Scale", scales)
        kind = st.selectbox(
            "Statistic", ["Mean", *["Correlation"] * (len(scales) > 1), *["Group difference"] * bool(columns)]
        )
        other = st.selectbox("With", [name for name in scales if name != scale]) if kind == "Correlation" else None
        groups = None
        if kind == "Group difference":
            labels = fairness.labels_in(survey, st.selectbox("Grouping", columns))
            levels = sorted(set(labels))
            groups = labels, st.selectbox("Group", levels), st.selectbox("Less group", levels, len(levels) - 1)
    comparison = Comparison(scale, other, groups)
    widgets.finding(impact.sentence(comparison))
    widgets.metrics({treatment: f"{impact.value(comparison, treatment):.2f}" for treatment in TREATMENTS})
    sweep = charts.across_cutoffs(
        impact.across_cutoffs(comparison), impact.value(comparison, EVERYONE), outcome.zone.high
    )
    widgets.chart(sweep, "The statistic across cut-offs")
else:
    choices = [*(("column", name) for name in columns), *(("score on", name) for name in scales)]
    group = survey.settings.group
    usual = 0 if group else len(columns)
    worst = choices.index(tuple(uneven.iloc[0][["by", "name"]])) if len(uneven) else usual
    by, name = st.selectbox("Removal rates by", choices, worst, format_func=" ".join, width=420)
    rates = fairness.by_group(impact, name) if by == "column" else fairness.by_level(impact, name)
    if by == "column" and name != group:
        widgets.finding(fairness.headline(fairness.uneven({name: rates}, {})))
    widgets.chart(
        models.prevalences(rates.set_index("level"), "rate", "Share removed, with 95% interval"), "Removal rates"
    )
    widgets.table(rates.drop(columns="others"), "Removal rates", ["rate", "low", "high"], hide_index=True)
    if len(uneven) > 1:
        st.caption("All that stand out:")
        widgets.table(uneven, "Groups that bear the removals", ["rate", "others"], hide_index=True)

widgets.method(
    "A score is the mean of a person's answers, with reversed items turned round. *After removal* drops the aberrant "
    "and follows your decisions. *Weighted by posterior* keeps everyone, weighted by the probability of being "
    "typical; whoever is undecided because answers cannot settle the case counts in full. Survey weights apply "
    "throughout. Reliability is Cronbach's alpha. A standardised change is called negligible below 0.05, small below "
    "0.1 and noticeable below 0.2. Removal rates are unweighted, with Wilson intervals, and stand out at "
    "clearly twice the odds of the rest; score levels are five equal "
    "parts of the score's range. Careless answers move a score too, so uneven rates are a reason to look, not proof "
    "of bias."
)
