"""The Lab's views of an experiment. Axes stay fixed where they can, so that only the effect moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import streamlit as st

from personfit.charts import grids, indices, models, persons
from personfit.charts.theme import omitting, rule
from personfit.dashboard import address, lab, widgets
from personfit.dashboard.session import compute
from personfit.dashboard.workspace import Workspace
from personfit.dashboard.zone import slider
from personfit.diagnostics import comparison, pairs
from personfit.reporting.sentences import bell_sentence
from personfit.study.lab import STUDENT_ITEMS, Experiment, Scenario, Worked
from personfit.wording import number, probability

MOST_ITEMS = 10
RATIO_EDGES = np.linspace(-10, 25, 36)
LZ_EDGES = np.linspace(-8, 3, 45)
FIRST_ANSWERS = (1.0, 0.7, 1.0, 0.0, 0.7, 1.0, 0.7, 0.3)  # places on the answer scale; one is out of line
UNANSWERED = "-"


class Stage(NamedTuple):
    workspace: Workspace
    experiment: Experiment
    revealed: bool


def experiment_of(workspace: Workspace, scenario: Scenario) -> Experiment:
    """The scenario, simulated and fitted in view."""
    return compute(workspace, "Simulating and fitting", Experiment(scenario).fitted, scenario)


def _item_curves(stage: Stage) -> None:
    fit = stage.experiment.fit
    shown = {"GRM": fit.grm} | ({"Truth": stage.experiment.truth} if stage.revealed else {})
    labels = tuple(f"answer {label}" for label in fit.scale.labels[0])
    widgets.chart(models.category_curves(comparison.category_curves(shown, 0, labels)), "The first item's curves")


def _bias(stage: Stage) -> None:
    items = stage.experiment.fit.scale.items
    spans = {"Slope": (-4.5 if stage.experiment.scenario.reverse else 0, 4.5), "Threshold": (-8, 8)}
    cut = f"The first {MOST_ITEMS} of {len(items)} items." * (len(items) > MOST_ITEMS)
    for place, (kind, span) in zip(st.columns(2), spans.items()):
        estimates = comparison.estimates(stage.experiment.models(stage.revealed), f"{kind.lower()}s", intervals=False)
        with place:
            widgets.chart(omitting(models.parameters(estimates, items, kind, slice(MOST_ITEMS), span), cut), f"{kind}s")


def _information(stage: Stage) -> None:
    information = comparison.information_table(stage.experiment.models(stage.revealed))
    top = stage.experiment.scenario.items
    widgets.chart(models.curves(information, "Test information", top, 340), "Test information")


def _answers(stage: Stage) -> None:
    fit = stage.experiment.fit
    pair = pairs.ItemPair(fit, 0, 1)
    if stage.revealed:
        groups = {"Attentive": ~stage.experiment.careless, "Careless": stage.experiment.careless}
    else:
        groups = {"Not flagged": fit.log_odds <= 0}
    groups["Flagged"] = fit.log_odds > 0
    percents = pairs.in_percent({f"{name} ({among.sum():,})": pair.observed(among) for name, among in groups.items()})
    widgets.chart(grids.shares(percents, fit.scale.items[:2], size=170, top=40), "Joint answers to the first two items")
    st.caption("Percent of each group, for the first two items.")


def _one_respondent(stage: Stage) -> None:
    experiment = experiment_of(stage.workspace, stage.experiment.scenario.for_a_student())
    n_categories = experiment.scenario.categories
    row = st.container(horizontal=True, gap="medium")
    questions = row.container(width=210 + 40 * n_categories)
    sums = row.container(width=210)
    with questions:
        answers = _student_answers(n_categories)
    worked = experiment.worked(answers)
    with sums:
        st.latex(_in_latex(worked, n_categories))
        st.metric("Posterior probability", probability(worked.posterior))
        st.progress(worked.posterior)
        st.button("Clear the answers", on_click=address.state, args=("lab_answers", UNANSWERED * len(answers), ""))


def _student_answers(n_categories: int) -> list[int | None]:
    """A row of buttons for each item. The address holds a digit for each answer."""
    offered = {str(answer): answer for answer in range(1, n_categories + 1)}
    first = "".join(str(1 + round(place * (n_categories - 1))) for place in FIRST_ANSWERS)
    digits = st.query_params.get("lab_answers", first).ljust(len(STUDENT_ITEMS))[: len(STUDENT_ITEMS)]

    def keep(item: int) -> Callable[[int | None], None]:
        def store(answer: int | None) -> None:
            latest = st.query_params.get("lab_answers", first).ljust(len(STUDENT_ITEMS), UNANSWERED)
            address.state("lab_answers", f"{latest[:item]}{answer or UNANSWERED}{latest[item + 1 :]}", first)

        return store

    with st.container(gap="xxsmall"):
        st.caption(f"From 1, disagree, to {n_categories}, agree.")
        for item, (text, digit) in enumerate(zip(STUDENT_ITEMS, digits)):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(f":small[{text}]", width=195)
                kept = widgets.bound(f"answer-{item}", offered.get(digit), keep(item))
                st.segmented_control(text, offered.values(), label_visibility="collapsed", size="small", **kept)
    return [offered.get(digit) for digit in digits]


def _in_latex(worked: Worked, n_categories: int) -> str:
    shares = _fraction(f"{worked.prevalence:.3f}", f"{1 - worked.prevalence:.3f}")
    likelihoods = _fraction(f"{n_categories}^{{{-worked.n_answers}}}", _figures(worked.if_typical))
    prior = _figures(worked.prior_odds)
    factor = _figures(worked.bayes_factor)
    lines = [
        rf"\text{{prior}} &= {shares} = {prior}",
        f"BF &= {likelihoods} = {factor}",
        rf"\text{{odds}} &= {prior} \times {factor}",
        f"&= {_figures(worked.posterior_odds)}",
    ]
    return r"\small\begin{aligned}" + r"\\[0.6em]".join(lines) + r"\end{aligned}"


def _fraction(above: str, below: str) -> str:
    return rf"\frac{{{above}}}{{{below}}}"


def _figures(value: float) -> str:
    """Three significant figures, as LaTeX."""
    digits, _, power = f"{value:.3g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits


def _two_ratios(stage: Stage) -> None:
    experiment = stage.experiment
    rules = compute(stage.workspace, "Simulating the cut-offs", lambda: experiment.rules, experiment.scenario)
    for place, name in zip(st.columns(2), ("Traditional", "Mixture")):
        groups = experiment.groups(rules[name].log_ratios, stage.revealed)
        cutoff = [rule("x", min(rules[name].cutoff, RATIO_EDGES[-1]))]
        title = f"{name}: log ratio"
        chart = persons.histogram(groups, RATIO_EDGES, title, 230, experiment.scenario.n / 4, shapes=cutoff)
        with place:
            widgets.chart(
                omitting(chart, persons.in_the_end_bars(rules[name].log_ratios, RATIO_EDGES)), f"{name} ratio"
            )
    st.caption("Whoever lies to the right of the dotted cut-off is flagged.")
    widgets.table(experiment.rule_table(stage.revealed).reset_index(), "Whom each rule flags", hide_index=True)


def _caught(stage: Stage) -> None:
    experiment = stage.experiment
    counts = st.container()
    zone = lab.gray_zone()
    ends = zone.low, zone.high
    slider(ends, **widgets.bound("lab_zone", ends, lab.keep_gray_zone))
    log_odds = experiment.result.log_odds
    if stage.revealed:
        groups = experiment.groups(log_odds, revealed=True)
        with counts:
            widgets.metrics({name: f"{count:,}" for name, count in experiment.tally(zone).items()})
    else:
        groups = persons.by_verdict(log_odds, experiment.result.verdicts(zone))
    widgets.chart(
        persons.posteriors(groups, zone, top=experiment.scenario.n / 8), "Probabilities of careless answering"
    )


def _evidence(stage: Stage) -> None:
    experiment = stage.experiment
    zone = lab.gray_zone()
    steps = experiment.mounting_evidence
    if len(steps) == 1:
        st.caption("Only the answers count here. Choose the whole-survey model, and add times or checks.")
    widgets.table(
        experiment.evidence_table(zone, stage.revealed).reset_index(), "Verdicts by evidence", hide_index=True
    )
    *_, last = steps
    kept = address.kept("lab_step", steps, last)
    step = st.segmented_control("Evidence", steps, required=True, label_visibility="collapsed", size="small", **kept)
    groups = experiment.groups(steps[step or last], stage.revealed)
    widgets.chart(persons.posteriors(groups, zone, 220, experiment.scenario.n / 8), "Probabilities by evidence")


def _lz(stage: Stage) -> None:
    experiment = stage.experiment
    lz = experiment.fit.persons["lz_star"].to_numpy()
    groups = experiment.groups(lz, stage.revealed)
    chart = persons.histogram(groups, LZ_EDGES, "lz* (low is suspicious)", 340, experiment.scenario.n / 6)
    blank = f"No lz exists for the {np.isnan(lz).sum():,} who gave only the most extreme answer." * bool(
        np.isnan(lz).any()
    )
    widgets.chart(omitting(chart, persons.in_the_end_bars(lz, LZ_EDGES), blank), "The person-fit statistic lz")


def _response_curves(stage: Stage) -> None:
    experiment = stage.experiment
    for place, (name, row) in zip(st.columns(2), experiment.telling_rows().items()):
        person = experiment.bell.persons.iloc[row]
        truth = f", truly {'careless' if experiment.careless[row] else 'attentive'}" * stage.revealed
        slope = "too steep to estimate" if np.isnan(person["slope"]) else number(person["slope"])
        with place:
            st.caption(f"{name}{truth}: slope {slope}, Rasch fit {number(person['rasch_fit'], 1)}")
            widgets.chart(indices.response_curve(experiment.bell, row), name)


def _slope_and_fit(stage: Stage) -> None:
    bell = stage.experiment.bell
    groups = stage.experiment.groups(np.arange(len(bell.persons)), stage.revealed)
    widgets.chart(indices.slope_against_fit(bell.persons, groups, 320), "Slope against fit")
    st.text(bell_sentence(bell.fit_correlations(exclude=False)))


VIEWS: dict[str, Callable[[Stage], None]] = {
    "Bias": _bias,
    "Item curves": _item_curves,
    "Information": _information,
    "Answers": _answers,
    "One respondent": _one_respondent,
    "Two ratios": _two_ratios,
    "Who is caught": _caught,
    "Evidence": _evidence,
    "lz": _lz,
    "Response curves": _response_curves,
    "Slope and fit": _slope_and_fit,
}
