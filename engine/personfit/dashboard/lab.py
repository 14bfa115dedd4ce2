"""The Lab's controls and views. Axes are fixed, so that only the effect moves."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import streamlit as st

from personfit.charts import grids, indices, models, persons
from personfit.dashboard import widgets
from personfit.dashboard.session import compute
from personfit.dashboard.workspace import Workspace
from personfit.dashboard.zone import MODELS, slider
from personfit.diagnostics.pairs import pair_counts
from personfit.simulation import KINDS, SHAPES
from personfit.study.lab import (
    LESSONS,
    STUDENT_ITEMS,
    Experiment,
    Lesson,
    Setting,
    student_experiment,
    student_posterior,
)
from personfit.verdict.verdicts import DEFAULT_ZONE
from personfit.wording import probability

FREE = "Free experiment"
SHARED: dict[str, Any] = {"bind": "query-params"}
# A slider's lowest value, highest value and step, or a list to choose from.
CONTROLS: dict[str, tuple[str, Any, str | None]] = {
    "prevalence": ("Prevalence", (0.0, 0.5, 0.05), "The share who answer carelessly."),
    "loading": ("Loading", (0.3, 0.9, 0.05), "How strongly each item correlates with the trait."),
    "shape": (
        "Threshold shape",
        list(SHAPES),
        "How honest answers spread: evenly, around the middle (modal), or to a side.",
    ),
    "kind": ("Careless answering", list(KINDS), None),
    "items": ("Items", (4, 40, 1), None),
    "reverse": ("Reversed items", (0, 10, 1), "Items worded the other way round; half of them at most."),
    "categories": ("Categories", (2, 7, 1), "The answers to choose from."),
    "style_sd": (
        "Response style",
        (0.0, 0.6, 0.1),
        "How much honest people differ in their liking of the end answers.",
    ),
    "scales": ("Scales", (1, 5, 1), None),
    "difficulty_sd": ("Spread of item difficulty", (0.0, 1.0, 0.1), "How much the items' mean answers differ."),
    "n": ("Respondents", [100, 350, 1000, 4000, 10000], None),
    "model": ("Model", list(MODELS), None),
}


def pick_lesson() -> str:
    def preset() -> None:
        if lesson := LESSONS.get(st.session_state["lesson"]):
            st.session_state.update(
                {f"lab_{name}": value for name, value in asdict(lesson.setting).items()}
                | {"lab_view": lesson.view, "lab_zone": DEFAULT_ZONE, "reveal": False}
            )

    return st.selectbox("Lesson", [FREE, *LESSONS], key="lesson", on_change=preset, **SHARED)


def sliders(lesson: Lesson | None) -> Setting:
    default, chosen = Setting(), dict[str, Any]()
    with st.container(gap="xsmall"):
        for name in sorted(CONTROLS, key=lambda name: not lesson or name != lesson.control):
            label, choices, hint = CONTROLS[name]
            shared = {"key": f"lab_{name}", "help": hint, **SHARED}
            if isinstance(choices, list):
                is_fixed = lesson is not None and name == "model"
                chosen[name] = st.selectbox(
                    label,
                    choices,
                    choices.index(getattr(default, name)),
                    lambda own: MODELS.get(own, str(own)),
                    disabled=is_fixed,
                    **shared,
                )
            else:
                chosen[name] = st.slider(label, choices[0], choices[1], getattr(default, name), choices[2], **shared)
        chosen["seed"] = st.number_input("Sample number", 0, 10**6, 0, key="lab_seed", **SHARED)
    return replace(Setting(**chosen), model=lesson.setting.model) if lesson else Setting(**chosen)


def pick_view() -> str:
    return (
        st.segmented_control(
            "View", list(VIEWS), default="Bias", required=True, key="lab_view", label_visibility="collapsed", **SHARED
        )
        or "Bias"
    )


def next_seed() -> None:
    st.session_state["lab_seed"] = (st.session_state["lab_seed"] + 1) % 10**6


def _bias(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    items = list(experiment.fit.scale.items)[:10]
    for place, (kind, span) in zip(
        st.columns(2), {"slopes": (-4.5 if experiment.setting.reverse else 0, 4.5), "thresholds": (-8, 8)}.items()
    ):
        with place:
            widgets.chart(
                models.parameters(experiment.models(revealed), items, kind, errors=False, span=span),
                f"Estimated {kind}",
            )


def _answers(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    counts, items = pair_counts(experiment.fit, 0, 1), experiment.fit.scale.items
    tables = {name: counts[name] for name in ("Observed", "Typical", "Flagged")} | (
        experiment.true_pair() if revealed else {}
    )
    widgets.chart(
        grids.heatmaps(tables, (items[0], items[1]), size=140, top=40), "Joint answers to the first two items"
    )
    st.caption("Percent of each group, for the first two items.")


def _information(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    widgets.chart(
        models.curves(experiment.information(revealed), "Test information", 1.5 * experiment.setting.items, 360),
        "Test information",
    )


def _caught(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    counts = st.container()
    zone = slider(DEFAULT_ZONE, key="lab_zone", **SHARED)
    log_odds = experiment.result.log_odds
    groups = (
        experiment.by_truth(log_odds) if revealed else persons.by_verdict(log_odds, experiment.result.verdicts(zone))
    )
    widgets.chart(persons.posteriors(groups, zone, top=experiment.setting.n / 8), "Probabilities of careless answering")
    if revealed:
        with counts:
            widgets.metrics({name: f"{count:,}" for name, count in experiment.tally(zone).items()})


def _lz(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    lz = experiment.fit.persons["lz_star"].to_numpy()
    groups = experiment.by_truth(lz) if revealed else {"everybody": lz}
    widgets.chart(
        persons.histogram(groups, np.linspace(-8, 3, 45), "lz* (low is suspicious)", 340, experiment.setting.n / 6),
        "The person-fit statistic lz",
    )
    st.caption("Whoever gives only the most extreme answer has no lz at all.")


def _curves(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    analysis = experiment.result.reliability(experiment.fit.scale.name)
    table = analysis.persons
    for place, (name, row) in zip(st.columns(2), experiment.telling_rows(table["rasch_fit"]).items()):
        with place:
            truth = f", truly {'careless' if experiment.careless[row] else 'attentive'}" if revealed else ""
            st.caption(f"{name}{truth}: slope {table['slope'][row]:.2f}, Rasch fit {table['rasch_fit'][row]:.1f}")
            widgets.chart(indices.response_curve(analysis, row), name)


def _answer_yourself(workspace: Workspace, experiment: Experiment, revealed: bool) -> None:
    own = student_experiment(experiment.setting)
    own = compute(workspace, "Calibrating eight items", own.fitted, own.setting)
    questions, gauge = st.columns([2.6, 1])
    answers = []
    for text in STUDENT_ITEMS:
        with questions.container(horizontal=True, vertical_alignment="center"):
            st.markdown(text, width=230)
            answers.append(
                st.segmented_control(
                    text,
                    range(1, own.setting.categories + 1),
                    key=f"{text}-{own.setting.categories}",
                    label_visibility="collapsed",
                )
            )
    chance = student_posterior(own, answers)
    gauge.metric("Probability of random answering", probability(chance))
    gauge.progress(chance)
    gauge.caption(
        f"1 is 'disagree' and {own.setting.categories} is 'agree'. It starts at the share of random "
        "responders that these items were calibrated on, a tenth at least. Answer honestly, then at random."
    )


VIEWS: dict[str, Callable[[Workspace, Experiment, bool], None]] = {
    "Bias": _bias,
    "Answers": _answers,
    "Information": _information,
    "Who is caught": _caught,
    "lz": _lz,
    "Response curves": _curves,
    "Answer it yourself": _answer_yourself,
}
