"""Who answered carelessly, and the review of those verdicts."""

import streamlit as st

from personfit.charts import persons
from personfit.dashboard import overviews, reviewing, widgets, zone
from personfit.dashboard.fields import pointed
from personfit.dashboard.session import begin, current_outcome, need_survey
from personfit.dashboard.text import md
from personfit.reporting import sentences
from personfit.screening.screen import MODEL_NAMES
from personfit.verdict.verdicts import VERDICTS

VIEWS = {"People": reviewing.people, "Review queue": reviewing.queue, "Decision log": reviewing.log}
OVERVIEWS = {
    "How many are careless?": overviews.prevalence,
    "Attention checks": overviews.checks,
    "Who gave up part way?": overviews.lapses,
    "Can this survey tell?": overviews.power,
}

workspace = begin("Flagged persons")
data, survey = need_survey(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    view = widgets.view("flagged", [*VIEWS, "The survey as a whole"])
    zone.model_controls(workspace, data, survey)
outcome = current_outcome(workspace)
result = outcome.result
with top:
    widgets.finding(sentences.headline(outcome), MODEL_NAMES[result.model])
    for warning in () if result.is_own_fit else result.notes:
        st.warning(md(pointed(warning)))

if view == "People":
    picture, numbers = st.columns([1.7, 1], gap="medium")
    with picture:
        edges = persons.edges_for(result.log_odds)
        zone.zone_slider(data, edges)
        groups = persons.by_verdict(result.log_odds, outcome.verdicts)
        histogram = persons.posteriors(groups, outcome.zone, 180, edges=edges)
        widgets.chart(histogram, "Probabilities of careless answering")
    with numbers:
        widgets.metrics({verdict.capitalize(): f"{outcome.counts[verdict]:,}" for verdict in VERDICTS[:3]})
        zone.zone_presets(data)
        widgets.caveat(" ".join(sentences.error_sentences(outcome)))
draw = VIEWS.get(view) or OVERVIEWS[widgets.view("overview", OVERVIEWS)]
draw(workspace, data, outcome)

widgets.notes(result.notes if result.is_own_fit else ())
widgets.method(
    "The **whole-survey model** gives each person one class over all scales. The attentive are typical (a graded "
    "response model for each scale, with a response style and a general factor) or of one opinion. The careless answer "
    "at random, blind to content, or mechanically. The odds from the answers are tempered, and times, attention checks "
    "and long lapses then add their evidence. It is personfit's own extension of the "
    "mixture of Braeken and van Laar (2025), and is not peer reviewed. The **paper's model** fits their mixture to "
    "each scale, and takes a person's largest probability. Exports call the probability `posterior`."
)
