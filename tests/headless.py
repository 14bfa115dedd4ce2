"""Runs the dashboard's pages without a browser."""

import re

from streamlit.testing.v1 import AppTest

from personfit.dashboard import session
from personfit.dashboard.launch import APP_FOLDER
from personfit.dashboard.workspace import Workspace
from personfit.survey.reader import stated_settings

NOT_A_NUMBER = r"(?i:\b(nan|inf)\b)"
MINUS_ZERO = r"(?<!\d)[-+−]0(\.0+)?(?![.\d])"
ONE_OF_MANY = r"(?<![\d.,/])\b1 (condition|item|respondent|person|replication|row|scale|answer|other|value)s\b"


def opened(samples, name):
    workspace = Workspace()
    workspace.open(
        (samples / name / "data.csv").read_bytes(), "data.csv", stated_settings(samples / name / "settings.toml")
    )
    return workspace


def page_of(workspace, title, monkeypatch):
    monkeypatch.setattr(session, "_attach", lambda: workspace)
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    app = AppTest.from_file(APP_FOLDER / "pages" / f"{title.lower().replace(' ', '_')}.py", default_timeout=120)
    app.session_state["navigated"] = True
    return app


def every_view(workspace, title, monkeypatch):
    app = page_of(workspace, title, monkeypatch)
    seen = set()

    def look_through_new_views():
        rows = [(group.key, group.options) for group in app.get("button_group") if group.label == "View"]
        for key, options in reversed([row for row in rows if row[0] not in seen]):
            seen.update(key for key, _ in rows)
            for option in options:
                app.session_state[key] = option
                assert_well_worded(app.run(), option)
                look_through_new_views()

    app.run()
    look_through_new_views()
    assert_well_worded(app, title)
    return app


def text_of(app):
    """All the prose and metrics on the page, without Markdown's escapes."""
    kinds = ("markdown", "caption", "text", "info", "warning", "error", "metric", "latex")
    return re.sub("[\\\\\u2060]", "", "\n".join(str(element.value) for kind in kinds for element in app.get(kind)))


def assert_well_worded(app, where):
    assert not app.exception, where
    assert not re.search(f".*({NOT_A_NUMBER}|{MINUS_ZERO}|{ONE_OF_MANY}).*", text_of(app)), where
