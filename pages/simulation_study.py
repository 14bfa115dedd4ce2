"""The mixture paper's simulation study, computed afresh, and the planning of a survey."""

import streamlit as st

from personfit.charts import study as charts
from personfit.dashboard import study_views, studying, widgets
from personfit.dashboard.session import begin, compute
from personfit.study import planning, published
from personfit.study.runner import in_order

workspace = begin("Simulation study")
top = st.container()
part = widgets.view("study", ["Replicate the paper", "Plan a survey"])

if part == "Plan a survey":
    items = studying.items_to_plan_with(workspace)
    target = st.slider("Share to catch, in percent", 50, 99, 80, key="catch", **studying.IN_THE_ADDRESS) / 100
    like_these = items.coefficients.tobytes()
    planner = compute(workspace, "Preparing the items", lambda: planning.Planner(items), like_these)
    rates = compute(workspace, "Simulating scales", lambda: planner.hit_rates(target), (like_these, target))
    shortest = planning.shortest_scales(rates, target)
    with top:
        widgets.finding(planning.headline(shortest, target), "whole-survey model")
    widgets.chart(charts.planning(rates, target), "Hit rate by number of items")
    widgets.table(shortest, "The shortest scale for each pattern", ["hit rate"], 0, width="content")
    st.caption(
        "One scale of items like these, of which none, a quarter or half are reversed; with known parameters, if a "
        "tenth were careless. A hit is a wholly careless person judged aberrant at the default gray zone, from the "
        "answers alone. Real careless people are harder to catch."
    )
    st.stop()

design = studying.new_study(workspace)
rows = None
if study := studying.pick_study(workspace.studies):
    design = study.design
    rows = in_order(study.rows[:]) if study.rows and not study.is_running else None
if design:
    with top:
        widgets.finding(published.headline(design, rows), "paper's model")
if design and rows is not None:
    study_views.VIEWS[widgets.view("results", study_views.VIEWS)](design, rows)
    widgets.download("replications.csv", lambda: rows, "replications.csv")
elif design:
    study_views.joint_answers(design)

widgets.method(
    "Each replication simulates one scale with its own seed, fits the GRM and the mixture, and flags people by the "
    "posterior and by the traditional likelihood ratio. The default factors are those of Braeken and van Laar "
    "(2025): 36 conditions of 100 replications. A study runs on while you look at other pages."
)
