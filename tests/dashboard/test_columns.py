"""The Data page's table of columns, run without a browser."""

from pathlib import Path

from headless import page_of, text_of
from personfit.dashboard.workspace import Workspace

FILE = Path(__file__).parents[1] / "survey" / "cases" / "unnamed_check_in_skewed_scale" / "data.csv"


def test_one_click_changes_a_columns_role(monkeypatch):
    monkeypatch.setattr("personfit.dashboard.ahead.prepare_pages", lambda workspace: None)
    workspace = Workspace()
    workspace.open(FILE.read_bytes(), FILE.name)
    app = page_of(workspace, "Data", monkeypatch)
    app.session_state["data-view"] = "Columns"
    assert "Of 25 columns, 23 are screened" in text_of(app.run())

    def click(role):
        app.session_state[f"role-worry_8-{workspace.data.revision}"] = role
        return app.run().dataframe[0].value.set_index("column")["role"]["worry_8"]

    assert click("check") == "check"
    assert workspace.data.settings.checks == {"worry_8": (3,)}
    assert click("item") == "item"
    assert (workspace.data.settings.checks, len(workspace.data.survey.items)) == ({}, 24)
