"""What a page starts from: its visitor's workspace, and results that are waited for in view."""

import secrets
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from personfit.dashboard import frame, keys, tasks, widgets
from personfit.dashboard.ahead import prepare_pages
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.data import Data
from personfit.dashboard.jobs import Job
from personfit.dashboard.launch import LAUNCH
from personfit.dashboard.navigation import navigation, page
from personfit.dashboard.registry import Registry
from personfit.dashboard.samples import offer_samples
from personfit.dashboard.workspace import Workspace
from personfit.diagnostics.fit import ScaleFit
from personfit.progress import Cancelled
from personfit.results.outcome import Outcome
from personfit.storage.journal import Journal, default_path
from personfit.storage.reviews import Reviews
from personfit.survey.reader import file_bytes, stated_settings
from personfit.survey.survey import Survey

T = TypeVar("T")
TOKEN, COOKIE = "w", "personfit_visitor"
CHOICES_IN_WORDS = {"times": "the use of response times", "checks": "the use of attention checks"}
_REGISTRY = Registry()


def begin(title: str) -> Workspace:
    # A deep link on a cold server runs the page without app.py, until navigation has been set up once.
    if not st.session_state.get("navigated"):
        navigation()
        st.rerun()
    workspace = _attach()
    keys.listen(workspace)
    st.session_state["fit"] = workspace.fit_key
    frame.draw(workspace, title)
    return workspace


def need_survey(workspace: Workspace) -> tuple[Data, Survey]:
    if not (workspace.data and workspace.data.survey):
        st.write("This page needs a survey. Open your own, or start with a sample.")
        st.page_link(page("Data"), label="Open a file on the Data page")
        offer_samples(workspace)
        st.stop()
    return workspace.data, workspace.data.survey


def current_outcome(workspace: Workspace) -> Outcome:
    """Fitted once for the data's content and the model's choices, and shared by all pages."""
    need_survey(workspace)
    job = workspace.fit()
    prepare_pages(workspace)
    _result(workspace, job, "Fitting the model", partial(workspace.fits.forget, workspace.fit_key))
    return workspace.outcome()


def scale_fits(workspace: Workspace) -> dict[str, ScaleFit]:
    """The paper's model for each scale, which does not wait for the whole-survey model."""
    need_survey(workspace)
    return compute(workspace, *tasks.scale_fits(workspace.scale_fits()))


def compute(workspace: Workspace, label: str, work: Callable[[], T], depends_on: Hashable = None) -> T:
    """The work's result, remembered while its function, the fit and `depends_on` stay the same."""
    key = tasks.Task(label, work, depends_on).key(_unchanged_fit(workspace))
    return _result(workspace, workspace.jobs.get(key, work), label, partial(workspace.jobs.forget, key))


def choice(workspace: Workspace, name: str) -> dict[str, Any]:
    """Arguments for the widget of one of the model's choices."""
    data = need_survey(workspace)[0]

    @held_by(data)
    def store(value: Any) -> None:
        what = CHOICES_IN_WORDS.get(name, "the choice of model")
        data.change(what, choices=replace(data.document.choices, **{name: value}))
        data.queued = None  # other verdicts make another queue

    return widgets.bound(name, getattr(data.document.choices, name), store)


def wait_for(job: Job, label: str, place: DeltaGenerator) -> bool:
    """Show the job's progress in an empty place until it ends. False if it was cancelled."""
    if not wait([job.future], 0.4).done:
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0, f"{label}…")
            st.button("Cancel", key=f"cancel-{label}", on_click=setattr, args=(job.progress, "cancelled", True))
        # Each update gives Streamlit the chance to end this run when the visitor clicks something.
        while not wait([job.future], 0.15).done:
            bar.progress(min(job.progress.done, 1.0), f"{label}…")
        place.empty()
    return not isinstance(job.future.exception(), Cancelled)


def _result(workspace: Workspace, job: Job, label: str, forget: Callable[[], None]) -> Any:
    place = st.empty()
    has_finished = wait_for(job, label, place)
    _unchanged_fit(workspace)
    if not has_finished:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{label} was cancelled.")
            st.button("Start again", on_click=forget)
        st.stop()
    return job.future.result()


def _unchanged_fit(workspace: Workspace) -> Hashable:
    """The page starts again if another tab has changed the data or the model under it."""
    if workspace.fit_key != st.session_state["fit"]:
        st.rerun()
    return st.session_state["fit"]


def _attach() -> Workspace:
    """By the token in the address, in the same browser only, so that a shared link opens nobody's data."""
    state = st.session_state
    state.setdefault("visitor", _cookie() or secrets.token_hex(16))
    if not _cookie():
        script = f'<script>document.cookie = "{COOKIE}={state["visitor"]}; path=/; SameSite=Strict"</script>'
        st.sidebar.html(script, unsafe_allow_javascript=True)
    token = state.get("token") or st.query_params.get(TOKEN, "")
    workspace = _REGISTRY.find(token, state["visitor"])
    is_new = workspace is None
    if workspace is None:
        workspace = Workspace(Reviews(None if LAUNCH.served else Journal(default_path())), state["visitor"])
        token = _REGISTRY.add(workspace)
    state["token"] = token
    if st.query_params.get(TOKEN) != token:
        st.query_params[TOKEN] = token
    if is_new and LAUNCH.file:
        workspace.open(file_bytes(LAUNCH.file), LAUNCH.file.name, stated_settings(LAUNCH.settings))
    return workspace


def _cookie() -> str:
    value = st.context.cookies.get(COOKIE, "")
    return value if len(value) == 32 and value.isascii() and value.isalnum() else ""
