"""The Lab and the Simulation study, run without a browser."""

import time
from concurrent.futures import wait

import pytest

from headless import assert_well_worded, page_of, text_of
from personfit.dashboard import studies as studies_module
from personfit.dashboard.lab_views import VIEWS
from personfit.dashboard.studies import Studies
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.study.design import Design
from personfit.study.lessons import LESSONS
from personfit.study.runner import remaining_batches
from personfit.verdict.verdicts import GrayZone

TINY = Design((0.1,), (200,), (0.7,), ("modal",))
EXTREME = {"prevalence": 0.0, "loading": 0.9, "shape": "floor", "items": 4, "categories": 2, "n": 100}


def lab(workspace, monkeypatch, **address):
    app = page_of(workspace, "Lab", monkeypatch)
    app.query_params.update({name: str(value) for name, value in address.items()})
    return app.run()


@pytest.fixture
def in_this_process(monkeypatch):
    monkeypatch.setattr(studies_module, "remaining_batches", lambda *stated: remaining_batches(*stated, workers=1))


def finish(studies, design, replications):
    studies.run(design, replications)
    studies.find(design).job.future.result(60)


def test_next_leads_through_every_lesson(monkeypatch):
    app = lab(Workspace(), monkeypatch)
    for lesson in LESSONS.values():
        next(button for button in app.button if button.label.startswith(("Start", "Next"))).click().run()
        assert_well_worded(app, lesson.title)
        assert lesson.question in text_of(app)
        assert "Exercise" in text_of(app)


def test_every_view_of_the_lab_bears_an_extreme_scenario(monkeypatch):
    workspace = Workspace()
    for view in VIEWS:
        app = lab(workspace, monkeypatch, lab_view=view, **{f"lab_{name}": value for name, value in EXTREME.items()})
        assert_well_worded(app, view)
    steep = lab(workspace, monkeypatch, lesson="Bell's person response curve", lab_loading=0.9)
    assert_well_worded(steep, "a curve without a finite slope")


def test_an_address_that_is_not_offered_gives_the_default(monkeypatch):
    app = lab(Workspace(), monkeypatch, lesson="none", lab_n=10**9, lab_view="One respondent", lab_answers="9x1")
    assert_well_worded(app, "a mangled address")
    assert app.select_slider(key="lab_n").value == 4000


def test_the_lab_sends_its_model_and_gray_zone(monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page: None)
    workspace = Workspace()
    app = lab(workspace, monkeypatch, lab_n=350, lab_low=0.5)
    next(button for button in app.button if button.label.startswith("Send")).click().run()
    assert workspace.data.document.choices.model == "paper"
    assert workspace.data.document.zone == GrayZone(0.5, 0.8)


def test_a_study_is_counted_by_what_it_ran(in_this_process, monkeypatch):
    workspace = Workspace()
    finish(workspace.studies, TINY, 3)
    finish(workspace.studies, TINY, 2)
    app = page_of(workspace, "Simulation study", monkeypatch).run()
    assert "All 3 replications are done" in text_of(app)
    assert "In the 1 condition run here" in text_of(app)
    for view in ("Beside the paper", "Figures", "Table 1", "Effect sizes"):
        app.session_state["results-view"] = view
        assert_well_worded(app.run(), view)


def test_a_study_waits_for_another_visitors_and_outlives_its_cancelling(in_this_process):
    first = Studies()
    second = Studies()
    first.run(TINY, 10_000)
    while not first.find(TINY).rows and first.running:
        time.sleep(0.01)
    second.run(TINY, 1)
    assert not wait([second.find(TINY).job.future], 0.3).done
    first.cancel()
    second.find(TINY).job.future.result(60)
    assert second.find(TINY).is_complete
    assert not first.find(TINY).is_complete


def test_a_study_goes_only_when_it_is_deleted(in_this_process, monkeypatch):
    monkeypatch.setattr(studies_module, "MOST_STUDIES", 1)
    studies = Studies()
    another = Design((0.2,), (200,), (0.7,), ("modal",))
    finish(studies, TINY, 1)
    with pytest.raises(InputError, match="Delete one"):
        studies.run(another, 1)
    assert studies.find(TINY).is_complete
    studies.delete(studies.shown)
    finish(studies, another, 1)
    assert list(studies.by_number) == [2]
