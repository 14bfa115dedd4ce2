"""The Lab's controls. The address holds the lesson, and whatever has been moved from its scenario."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from personfit.dashboard import address
from personfit.dashboard.navigation import page
from personfit.dashboard.widgets import bound, download
from personfit.dashboard.workspace import Workspace
from personfit.dashboard.zone import MODELS, STOPS
from personfit.simulation import KINDS, SHAPES
from personfit.storage.document import Choices
from personfit.study.lab import FAST_ATTENTIVE, Experiment, Scenario
from personfit.study.lessons import LESSONS, TOUR_MINUTES, Lesson
from personfit.verdict.verdicts import GrayZone

FREE = "Free experiment"
SEEDS = range(1000)


class Control(NamedTuple):
    label: str
    options: Sequence[Any]
    hint: str | None = None


def _steps(low: float, high: float, step: float) -> list[float]:
    return [round(low + step * count, 2) for count in range(round((high - low) / step) + 1)]


CONTROLS = {
    "prevalence": Control("Prevalence", _steps(0.0, 0.5, 0.05), "The share who answer carelessly."),
    "loading": Control("Loading", _steps(0.3, 0.9, 0.05), "How strongly each item correlates with the trait."),
    "shape": Control("Threshold shape", SHAPES, "How honest answers spread: evenly, in the middle, or to a side."),
    "kind": Control("Careless answering", KINDS),
    "items": Control("Items", range(4, 41)),
    "reverse": Control("Reversed items", range(11), "Items worded the other way round; half of them at most."),
    "categories": Control("Categories", range(2, 8), "The answers to choose from."),
    "style_sd": Control("Response style", _steps(0.0, 0.6, 0.1), "How much honest people differ in using the ends."),
    "scales": Control("Scales", range(1, 6)),
    "difficulty_sd": Control("Spread of item difficulty", _steps(0.0, 1.0, 0.1), "How the items' means differ."),
    "times": Control("Response times", tuple(FAST_ATTENTIVE), "Only the whole-survey model uses times and checks."),
    "checks": Control("Attention checks", range(4), "The careless fail half of them, and the attentive 2%."),
    "n": Control("Respondents", (100, 350, 1000, 4000, 10000)),
    "model": Control("Model", tuple(MODELS)),
}


def pick_lesson() -> Lesson | None:
    """The way through the tour. Returns the lesson that the address names, if any."""
    stops = [FREE, *LESSONS]
    title = address.stated("lesson", LESSONS, FREE)
    place = stops.index(title)
    names = {stop: f"{number}. {stop}" if number else stop for number, stop in enumerate(stops)}
    st.selectbox(
        "Lesson",
        stops,
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **bound("lesson", title, _go),
    )
    if title == FREE:
        st.button(f"Start the {TOUR_MINUTES}-minute tour", type="primary", on_click=_step, args=(1,))
        return None
    st.button("Back", icon=":material/arrow_back:", on_click=_step, args=(-1,))
    forward = "Next" if place < len(LESSONS) else "Finish"
    st.button(
        forward, type="primary", icon=":material/arrow_forward:", icon_position="right", on_click=_step, args=(1,)
    )
    return LESSONS[title]


def _step(by: int) -> None:
    stops = [FREE, *LESSONS]
    _go(stops[(stops.index(address.stated("lesson", LESSONS, FREE)) + by) % len(stops)])


def _go(title: str) -> None:
    address.start_afresh(**({} if title == FREE else {"lesson": title}))


def scenario_of(start: Scenario) -> Scenario:
    """A scenario with the address's changes."""
    offered = {name: control.options for name, control in CONTROLS.items()} | {"seed": SEEDS}
    moved: dict[str, Any] = {
        name: address.stated(f"lab_{name}", options, getattr(start, name)) for name, options in offered.items()
    }
    return replace(start, **moved)


def controls(names: Iterable[str], start: Scenario) -> None:
    """Draw the widgets of these fields of a scenario."""
    with st.container(gap="xsmall"):
        for name in names:
            label, options, hint = CONTROLS[name]
            kept = address.kept(f"lab_{name}", options, getattr(start, name))
            if isinstance(options[0], str):
                st.selectbox(label, options, format_func=lambda option: MODELS.get(option, option), help=hint, **kept)
            else:
                st.select_slider(label, options, help=hint, **kept)


def further_controls(lesson: Lesson) -> None:
    """Drawn only while they are open: a widget out of sight would send its old value back as a change."""
    more = st.popover("More settings", icon=":material/tune:", type="tertiary", key="more", on_change="rerun")
    if more.open:
        with more:
            controls((name for name in CONTROLS if name not in lesson.controls), lesson.scenario)


def truth_and_sample(scenario: Scenario, is_revealed_at_first: bool) -> bool:
    """The switch that reveals the truth, and the button for a new sample. Returns whether it is revealed."""
    kept = address.kept("reveal", (True, False), is_revealed_at_first)
    revealed = st.toggle("Reveal", help="Show the truth behind the simulation.", **kept)
    following = (scenario.seed + 1) % len(SEEDS)
    st.button(
        "New sample", icon=":material/casino:", type="tertiary", on_click=address.state, args=("lab_seed", following, 0)
    )
    return revealed


def gray_zone() -> GrayZone:
    """The gray zone in the address."""
    usual = GrayZone()
    ends = address.stated("lab_low", STOPS, usual.low), address.stated("lab_high", STOPS, usual.high)
    return GrayZone(*sorted(ends))


def keep_gray_zone(ends: tuple[float, float]) -> None:
    """Put the gray zone's ends in the address."""
    usual = GrayZone()
    address.state("lab_low", min(ends), usual.low)
    address.state("lab_high", max(ends), usual.high)


def hand_over(workspace: Workspace, experiment: Experiment) -> None:
    """Buttons that take the simulated survey, with its model and gray zone, to the other pages or to a file."""
    with st.container(horizontal=True):
        if st.button("Send to the other pages" + " (closes your file)" * bool(workspace.data), icon=":material/send:"):
            choices = Choices(experiment.scenario.model)
            settings = experiment.simulated.settings
            workspace.open(experiment.csv(), "simulated_in_the_lab.csv", settings, choices=choices, zone=gray_zone())
            st.switch_page(page("Flagged persons"))
        download("Download the data", experiment.csv, "simulated.csv")
