"""The pages under Diagnose say only what the data can bear."""

import re

import pytest

import personfit as pf
from headless import every_view, page_of, text_of
from personfit.dashboard.workspace import Workspace
from personfit.reporting.render import render_report
from personfit.storage.document import Choices


def workspace_of(simulated):
    workspace = Workspace()
    workspace.open(simulated.table.to_csv(index=False).encode(), "data.csv", simulated.settings)
    return workspace


@pytest.fixture(scope="module")
def two_items():
    return workspace_of(pf.simulate(200, scales=3, items=2, careless=0.1))


@pytest.mark.parametrize("title", ["Model fit", "Landscape", "Heatmaps", "Information"])
def test_a_scale_that_is_not_identified_gets_no_estimate(two_items, title, monkeypatch):
    text = text_of(every_view(two_items, title, monkeypatch))
    assert "not identified" in text
    assert not re.search(r"p [=<]|\d%", text)


def test_all_scales_leaves_its_row_blank(two_items, monkeypatch):
    app = page_of(two_items, "Model fit", monkeypatch)
    app.session_state["fit-view"] = "All scales"
    assert app.run().dataframe[0].value[["prevalence", "low", "high", "p"]].isna().all(axis=None)


@pytest.mark.parametrize("title", ["Model fit", "Heatmaps", "Information"])
def test_the_whole_survey_model_is_shown_while_it_decides(title, monkeypatch):
    workspace = workspace_of(pf.simulate(150, items=5, careless=0.1))
    shown = "under the whole-survey|gives the verdicts"
    assert re.search(shown, text_of(page_of(workspace, title, monkeypatch).run()))
    workspace.data.change("the model", choices=Choices("paper"))
    assert not re.search(shown, text_of(page_of(workspace, title, monkeypatch).run()))


def test_the_report_gives_it_no_prevalence_either(two_items):
    two_items.fit().future.result()
    report = render_report(two_items.outcome())
    assert report.count(">not identified<") == 3
    assert "nan%" not in report
