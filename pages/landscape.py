"""Can the data tell the two models apart?"""

import streamlit as st

from personfit.charts import models
from personfit.dashboard import diagnosing, tasks, widgets
from personfit.dashboard.session import begin, compute, scale_fits
from personfit.diagnostics import landscape
from personfit.reporting import sentences

workspace = begin("Landscape")
fits = scale_fits(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit = widgets.pick_scale(fits)
    view = widgets.view("landscape", ["Replicates", "Profile", "Surface"])
    counts = landscape.replication_counts(fit)
    replications = st.selectbox("Replicates of each model", counts, width=170) if view == "Replicates" else 0
diagnosing.need_identified(fit, top)
name = fit.scale.name

if view == "Replicates":
    bootstrap = compute(workspace, *tasks.replicates(fit, replications))
    sentence = sentences.bootstrap_sentence(bootstrap)
    left, right = st.columns(2)
    with left:
        widgets.chart(models.landscape(bootstrap), "Both models' log-likelihoods in replicates")
    with right:
        widgets.chart(models.landscape(bootstrap, as_gain=True), "The mixture's gain in replicates")
    st.caption(
        "Each point is a data set simulated from one model. Yours should lie in the cloud of the model that "
        f"describes them. With {replications} replicates, "
        f"p cannot fall below {1 / (replications + 1):.3f}."
    )
elif view == "Profile":
    curve = compute(workspace, "Profiling the likelihood", lambda: landscape.profile_curve(fit), name)
    sentence = sentences.profile_sentence(fit)
    widgets.chart(models.profile(curve, fit), "Profile log-likelihood of prevalence")
else:
    surface = compute(workspace, "Mapping the likelihood", lambda: landscape.surface(fit), name)
    sentence = sentences.slope_sentence(fit)
    widgets.chart(models.surface(surface, fit), "Log-likelihood over prevalence and slope")
    st.caption("Darker is a better fit. The GRM is held to the left edge, where prevalence is zero.")
with top:
    widgets.finding(sentence, "paper's model")

widgets.method(
    "**Replicates** are simulated from each fitted model, with your data's weights and missing answers, and both "
    "models are fitted to each. The p value is the share of the GRM's replicates that gain at least as much as your "
    "data. The **profile** refits the items at each prevalence. The **surface** multiplies all the mixture's slopes "
    "by one factor and holds its standardised thresholds, so the GRM's own optimum lies a little off it."
)
